//! What Flink logs when it runs a job's `main()`.

use serde::{Deserialize, Serialize};

use crate::attribution::is_id;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum LaunchStep {
    Began,
    Submitted {
        job: String,
    },
    /// Flink gave up, and the line has the stack trace.
    Failed,
    /// The REST handler's one-line reply. It follows `Failed`, or stands alone where Flink logs no cause.
    Refused,
    /// Flink 2 names the application just after `Failed`, on the same thread.
    Named {
        application: String,
    },
}

impl LaunchStep {
    pub fn of(logger: &str, message: &str) -> Option<Self> {
        let logger = logger.strip_prefix("org.apache.flink.")?;
        if logger.ends_with(".JarRunHandler") || logger.ends_with(".JarRunApplicationHandler") {
            let steps = [
                ("Exception occurred in REST handler", Self::Refused),
                ("Unhandled exception", Self::Failed),
            ];
            return steps.into_iter().find_map(|(start, step)| message.starts_with(start).then_some(step));
        }
        if logger.ends_with(".AbstractApplication") {
            let named = message.trim_end().strip_suffix(") switched from state RUNNING to FAILING.")?;
            return Some(Self::Named { application: named.rsplit_once('(')?.1.into() });
        }
        logger.strip_prefix("client.")?;
        let failures = [
            "Could not execute application",
            "Application failed unexpectedly",
            "Error while running the command",
        ];
        if message.starts_with("Starting program") {
            Some(Self::Began)
        } else if failures.iter().any(|start| message.starts_with(start)) {
            Some(Self::Failed)
        } else {
            let by_cluster = || message.strip_prefix("Job ")?.strip_suffix(" is submitted.");
            let by_client = || {
                message.strip_prefix("Successfully submitted job '")?.rsplit_once("' (")?.1.split(')').next()
            };
            by_cluster()
                .or_else(by_client)
                .filter(|job| is_id(job.as_bytes()))
                .map(|job| Self::Submitted { job: job.into() })
        }
    }
}
