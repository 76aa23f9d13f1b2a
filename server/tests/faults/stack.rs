//! A Kafka and an HBase of this test's own, since it stops them.

use std::process::Command;

use tempfile::TempDir;

pub struct Stack {
    pub kafka: String,
    pub hbase: String,
    folder: TempDir,
}

impl Stack {
    pub fn start() -> Self {
        let mut stack = Self { kafka: String::new(), hbase: String::new(), folder: TempDir::new().unwrap() };
        let addresses = stack.run(&["env"]);
        let address =
            |name: &str| addresses.lines().find_map(|line| line.split_once(name)).unwrap().1.to_owned();
        (stack.kafka, stack.hbase) = (address("_KAFKA="), address("_HBASE="));
        stack.run(&["start", "kafka", "hbase"]);
        stack
    }

    pub fn run(&self, args: &[&str]) -> String {
        let output = self.command(args).output().unwrap();
        assert!(output.status.success(), "{args:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn command(&self, args: &[&str]) -> Command {
        // The hundred ports after those of the other tests' stack.
        let port =
            std::env::var("LOGVANE_STACK_PORT").map_or(19_000, |text| text.parse::<u16>().unwrap()) + 100;
        let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../end2end/stack/stack.sh"));
        command
            .args(args)
            .env("LOGVANE_STACK_PORT", port.to_string())
            .env("LOGVANE_STACK_DIR", self.folder.path());
        command
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        let _ = self.command(&["stop"]).output();
    }
}
