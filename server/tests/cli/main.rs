//! The binary as users meet it: commands, options and the API.

mod access;
mod api;
mod collect;
mod commands;
mod connections;
mod deploy;
mod follow;
mod masking;
mod once;
mod options;
mod posts;
mod repair;
mod retention;
mod secrets;
#[path = "../support/mod.rs"]
mod support;
mod upgrade;
mod viewing;

use std::{fs, io::Write, process::Stdio};

use support::{Server, logvane};
use tempfile::TempDir;

/// A scratch folder to run commands in, with its store in `data`.
struct Folder(TempDir);

struct Outcome {
    succeeded: bool,
    out: String,
    err: String,
}

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn command(&self, args: &[&str]) -> std::process::Command {
        let mut command = logvane(args);
        command.current_dir(self.0.path()).env("LOGVANE_DATA", self.path("data"));
        command
    }

    fn feed(&self, args: &[&str], input: &str) -> Outcome {
        let mut child = self
            .command(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // A command that fails early does not read it.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome { succeeded: output.status.success(), out: text(output.stdout), err: text(output.stderr) }
    }

    #[track_caller]
    fn out(&self, args: &[&str]) -> String {
        let outcome = self.feed(args, "");
        assert!(outcome.succeeded, "{args:?}: {}", outcome.err);
        outcome.out
    }

    #[track_caller]
    fn refusal(&self, args: &[&str]) -> String {
        let outcome = self.feed(args, "");
        assert!(!outcome.succeeded, "{args:?} printed {}", outcome.out);
        outcome.err
    }

    /// The messages that `logvane logs` prints with these arguments.
    #[track_caller]
    fn messages(&self, args: &[&str]) -> Vec<String> {
        self.out(&[&["logs", "--json"], args].concat()).lines().map(message_of).collect()
    }

    fn serve(&self, args: &[&str]) -> Server {
        Server::start(&[&["serve", "--data", &self.path("data")], args].concat())
    }
}

fn message_of(json: &str) -> String {
    serde_json::from_str::<serde_json::Value>(json).unwrap()["message"].as_str().unwrap().into()
}

/// Line `n` is from second `n` of 2020, on node `1 + n % 2` of run `run`, and every tenth is an error.
fn numbered(numbers: std::ops::Range<u64>) -> String {
    let line = |n: u64| {
        let (node, time, level) =
            (1 + n % 2, 1_577_836_800_000 + n * 1000, if n.is_multiple_of(10) { "ERROR" } else { "INFO " });
        format!("run.{node}.{time}.1 2020-01-01 00:00:00.000 [Map (1/2)#0] {level}  demo.Job L:7 -行 {n}\n")
    };
    numbers.map(line).collect()
}

fn lines(numbers: impl IntoIterator<Item = u64>) -> Vec<String> {
    numbers.into_iter().map(|n| format!("行 {n}")).collect()
}
