//! A stack trace, taken apart so that its cause can be read at a glance.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Failure {
    /// The deepest cause in one line, such as `SocketTimeoutException: Read timed out`.
    pub headline: String,
    /// The user's own frame nearest to that cause, such as `com.acme.Risk.score(Risk.java:52)`.
    pub user_frame: Option<String>,
    pub advice: Option<Advice>,
    /// From the outermost to the deepest. Empty where there was only a message.
    pub causes: Vec<Cause>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Cause {
    pub class: String,
    pub message: String,
    pub frames: Vec<Frame>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Frame {
    /// Without the leading `at`. It can also be `... 9 more`, or a line of a suppressed exception.
    pub text: String,
    /// It is not Flink's, the JDK's or another framework's.
    pub is_users: bool,
}

impl Frame {
    /// `call` is such as `java.base/java.lang.Thread.run(Thread.java:840)`.
    pub fn is_users_call(call: &str) -> bool {
        const FRAMEWORKS: [&str; 17] = [
            "java.",
            "javax.",
            "jdk.",
            "sun.",
            "com.sun.",
            "scala.",
            "kotlin.",
            "akka.",
            "org.apache.",
            "io.netty.",
            "org.codehaus.",
            "org.rocksdb.",
            "com.esotericsoftware.",
            "com.fasterxml.",
            "com.google.",
            "com.googlecode.aviator.",
            "dev.logvane.",
        ];
        let method = call.split('(').next().unwrap_or_default();
        let method = method.rsplit('/').find(|part| part.starts_with(char::is_alphabetic)).unwrap_or(method);
        // Flink generates classes with no package for SQL, such as `StreamExecCalc$12`.
        let is_generated = method
            .split('.')
            .next()
            .is_some_and(|class| class.contains('$') && class.ends_with(|c: char| c.is_ascii_digit()));
        method.contains(".examples.")
            || !(is_generated || FRAMEWORKS.iter().any(|prefix| method.starts_with(prefix)))
    }
}

/// What to do about a well-known cause.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Advice {
    #[error("Class {class} is in neither the job's jar nor Flink's lib/; bundle the dependency that has it.")]
    MissingClass { class: String },
    #[error("The jar has no entry class {class}; check its name, or the jar's manifest.")]
    MissingEntryClass { class: String },
    #[error("Correct the SQL statement at line {line}, column {column}.")]
    BadSql { line: u32, column: u32 },
    #[error(
        "The cluster has too few free slots; add TaskManagers, stop another job, or lower the parallelism."
    )]
    NoSlots,
    #[error(
        "The savepoint has state that fits no operator of this job; keep each operator's uid(), or allow non-restored state to drop it."
    )]
    SavepointDoesNotFit,
    #[error(
        "A function holds a {class}, which cannot be serialised; make that field transient and create it in open()."
    )]
    NotSerializable { class: String },
    #[error("main() returned without starting a job; call env.execute() at its end.")]
    NoExecute,
}
