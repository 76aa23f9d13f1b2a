//! Runs the real binary, for tests and benchmarks.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::Value;

/// The binary, with none of this shell's settings, in UTC.
pub fn logvane(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_logvane"));
    command.env_clear().env("TZ", "UTC").args(args).stdin(Stdio::null());
    command
}

/// Killed when dropped.
pub struct Process(pub Child);

impl Process {
    /// Asks it to stop, and says whether it did so cleanly.
    pub fn stop(&mut self) -> bool {
        kill(Pid::from_raw(self.0.id() as i32), Signal::SIGTERM).unwrap();
        self.0.wait().unwrap().success()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Server {
    pub process: Process,
    pub url: String,
    agent: ureq::Agent,
}

impl Server {
    /// Takes a free port unless the arguments name one.
    pub fn start(args: &[&str]) -> Self {
        Self::of(logvane(args))
    }

    pub fn of(mut command: Command) -> Self {
        let mut child = command.env("LOGVANE_LISTEN", "127.0.0.1:0").stdout(Stdio::piped()).spawn().unwrap();
        let mut greeting = String::new();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut greeting).unwrap();
        let url = greeting
            .split_whitespace()
            .find(|word| word.starts_with("http"))
            .expect("the server did not start");
        let agent = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(None)
            // A server closes a connection whose body it refused unread, and reuse would race with that.
            .max_idle_connections(0)
            .build()
            .into();
        Self { url: url.trim_end_matches([',', '/']).into(), process: Process(child), agent }
    }

    /// Returns the status and the body.
    pub fn call(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &[u8]) -> (u16, String) {
        let mut request = ureq::http::Request::builder().method(method).uri(format!("{}{path}", self.url));
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        let mut reply = self.agent.run(request.body(body).unwrap()).unwrap();
        (
            reply.status().as_u16(),
            reply.body_mut().with_config().limit(u64::MAX).lossy_utf8(true).read_to_string().unwrap(),
        )
    }

    /// A route of `/api/v1` that must succeed.
    pub fn get(&self, route: &str) -> Value {
        let (status, body) = self.call("GET", &format!("/api/v1/{route}"), &[], b"");
        assert_eq!(status, 200, "{route}: {body}");
        serde_json::from_str(&body).unwrap()
    }
}
