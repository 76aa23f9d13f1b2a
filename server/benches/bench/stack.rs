//! A Kafka, an HBase and a Flume of the benchmark's own, from `end2end/stack`.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Result, ensure};
use tempfile::TempDir;

use crate::measure::{cpu_seconds, megabytes_under};

/// The stack's JVMs are set to be light. A fair race needs the optimising compiler and room.
const JAVA_OPTIONS: &str = "-XX:TieredStopAtLevel=4 -Xmx2g -Xmn512m";

/// Stopped and deleted when dropped.
pub struct Stack {
    folder: TempDir,
    port: u64,
}

impl Stack {
    pub fn start(port: u64) -> Result<Self> {
        let stack = Self { folder: TempDir::new()?, port };
        stack.command(&["start", "kafka", "hbase"])?;
        Ok(stack)
    }

    pub fn command(&self, args: &[&str]) -> Result<()> {
        let server = Path::new(env!("CARGO_MANIFEST_DIR"));
        let status = Command::new(server.join("../end2end/stack/stack.sh"))
            .args(args)
            .env("LOGVANE_STACK_DIR", self.folder.path())
            .env("LOGVANE_STACK_PORT", self.port.to_string())
            .env("LOGVANE_STACK_FLUME", server.join("benches/bench/flume-tuned.properties"))
            .env("_JAVA_OPTIONS", JAVA_OPTIONS)
            .status()?;
        ensure!(status.success(), "stack.sh {} failed", args.join(" "));
        Ok(())
    }

    pub fn kafka(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    pub fn hbase(&self) -> String {
        format!("127.0.0.1:{}", self.port + 10)
    }

    /// What these of its processes have used so far.
    pub fn cpu_seconds(&self, processes: &[&str]) -> Result<f64> {
        let of = |name| cpu_seconds(fs::read_to_string(self.path("pids").join(name))?.trim().parse()?);
        processes.iter().map(of).sum()
    }

    /// A table's own files, without the write-ahead log.
    pub fn table_megabytes(&self, table: &str) -> f64 {
        let (namespace, name) = table.split_once(':').unwrap_or(("default", table));
        megabytes_under(&self.path("hbase/data/hbase/data").join(namespace).join(name))
    }

    fn path(&self, inside: &str) -> PathBuf {
        self.folder.path().join(inside)
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        let _ = self.command(&["clean"]);
    }
}
