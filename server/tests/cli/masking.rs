//! Secrets in logs reach no reader, and no search confirms one.

use serde_json::json;

use crate::{posts::*, *};

const SECRET: &str = "hunter2x";

/// Enough lines of one wording for a template, a plain one, and one with the secret in its MDC.
fn log() -> String {
    let line = |text: String| {
        format!("run.1.1577836800000.1 2020-01-01 00:00:00.000 [main] ERROR  a.B L:1 -{text}\n")
    };
    let mut log = as_lines([
        json!({"@timestamp": "2020-01-01T00:00:00Z", "level": "INFO", "message": "m", "db.password": SECRET}),
    ]);
    log.extend((0..20).map(|n| line(format!("open jdbc:mysql://db/x?password={SECRET}{n}&ssl=1"))));
    log + &line(format!(
        "failed\njava.sql.SQLException: WITH ('password' = '{SECRET}')\n\tat a.B.m(B.java:1)"
    ))
}

#[track_caller]
fn assert_masked(server: &Server, copies: usize) {
    for route in [
        "logs",
        "patterns",
        "problems?instance=run",
        "values?field=mdc.db.password",
        "export?format=text",
        "instances/run/timeline",
    ] {
        let (status, reply) = server.call("GET", &format!("/api/v1/{route}"), &[], b"");
        assert!(status == 200 && !reply.contains("hunter"), "{route}: {reply}");
    }
    for search in ["hunter", "hunter2x7", "/hunte./", "mdc.db.password:hunter2x", "password%3Dh"] {
        assert_eq!(server.get(&format!("count?q={search}"))["count"], 0, "{search}");
    }
    let opened = field(&records(server, "q=jdbc"), "message");
    assert_eq!(opened, vec!["open jdbc:mysql://db/x?password=******&ssl=1"; 20 * copies]);
}

#[test]
fn every_way_in_masks_before_storing() {
    let folder = Folder::new();
    let mut server = folder.serve(&[]);
    stored(&server, "", "text/plain", log());
    folder.write("a.log", log());
    folder.out(&["import", "a.log"]);
    // As a collector of 0.1 does, this one sends them as they are.
    folder.write("b.log", "banner\n".to_owned() + &log());
    folder.out(&[
        "collect",
        "--once",
        "--keep-secrets",
        "--state",
        "state",
        "--server",
        &server.url,
        "b.log",
    ]);
    let failure =
        json!({"outcome": "failed", "error": format!("java.sql.SQLException: x://app:{SECRET}@db")});
    assert_eq!(server.call("PUT", "/api/v1/instances/other", &[], failure.to_string().as_bytes()).0, 200);
    assert!(server.process.stop());

    let server = folder.serve(&["--keep-secrets"]);
    assert_masked(&server, 3);
    assert!(server.get("deploys/other").to_string().contains("x://app:******@db"));
    assert!(!folder.out(&["collect", "--once", "--stdout", "a.log"]).contains("hunter"));
}

#[test]
fn what_was_stored_with_its_secrets_is_masked_as_it_is_read() {
    let folder = Folder::new();
    let mut server = folder.serve(&["--keep-secrets"]);
    stored(&server, "", "text/plain", log());
    let failure =
        json!({"outcome": "failed", "error": format!("java.sql.SQLException: x://app:{SECRET}@db")});
    server.call("PUT", "/api/v1/instances/other", &[], failure.to_string().as_bytes());
    assert_eq!(server.get("count?q=hunter")["count"], 21);
    assert!(server.get("deploys/other").to_string().contains(SECRET));
    assert!(server.process.stop());

    let server = folder.serve(&[]);
    assert_masked(&server, 1);
    assert!(server.get("deploys/other").to_string().contains("x://app:******@db"));
}

#[test]
fn a_chain_that_is_named_after_its_url_shows_no_secret_and_keeps_its_lines() {
    let (folder, job) = (Folder::new(), "a".repeat(32));
    let server = folder.serve(&[]);
    let line =
        format!("2020-01-01 00:00:00,000 INFO  [Sink: x://app:{SECRET}@db (1/1)#0] [{job}] a.B [] - m\n");
    stored(&server, "", "text/plain", line);
    for route in ["logs".into(), format!("instances/{job}"), format!("instances/{job}/counts")] {
        assert!(!server.get(&route).to_string().contains("hunter"), "{route}");
    }
    assert_eq!(
        field(&records(&server, &format!("instance={job}&node=Sink:+x://app:******@db")), "message"),
        ["m"]
    );
}

#[test]
fn the_argument_after_a_secrets_flag_is_masked_though_flink_logs_it_by_itself() {
    let folder = Folder::new();
    let arguments = |value| {
        ["****** (sensitive information)", value, "--api-key", value, "--port", "80"]
            .map(|it| format!("    {it}"))
    };
    let line = |message| {
        format!(
            "2020-01-01 00:00:00,000 INFO  org.apache.flink.runtime.entrypoint.ClusterEntrypoint [] - {message}\n"
        )
    };
    folder.write("jm.log", String::from_iter(arguments(SECRET).map(line)));
    folder.out(&["import", "jm.log"]);
    assert_eq!(folder.messages(&[]), arguments("******"));
}
