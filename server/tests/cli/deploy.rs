//! `deploy`, `debug` and `doctor`. The browser tests run them on real Flink.

use std::os::unix::fs::PermissionsExt;

use crate::*;

const JOB: &str = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa";

/// Stands in for `bin/flink`, which names its log file the same way.
fn flink_script(folder: &Folder, body: &str) {
    let log = r#"mkdir -p flink/log; echo "$(date '+%F %T,000') INFO  demo.Job [] - 读取配置" > "flink/log/flink-$FLINK_IDENT_STRING-client-host.log""#;
    folder.write("flink/bin/flink", format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{log}\n{body}"));
    fs::set_permissions(folder.path("flink/bin/flink"), fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn deploy_passes_output_and_exit_code_through_and_names_the_cause() {
    let folder = Folder::new();
    let server = folder.serve(&[]);
    let trace = " The program finished with the following exception:\n\norg.apache.flink.client.program.ProgramInvocationException: x\n\
        \tat org.apache.flink.A.b(A.java:1)\nCaused by: java.io.NotSerializableException: demo.Pool\n\tat demo.Job.main(Job.java:9)\n";
    flink_script(&folder, &format!("printf 'no newline'; printf '{trace}' >&2; exit 3"));
    let output =
        folder.command(&["deploy", "--run", "夜间 1", "--", "flink/bin/flink", "run"]).output().unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(3), &b"no newline"[..]));
    let ours = String::from_utf8(output.stderr).unwrap().strip_prefix(trace).unwrap().to_owned();
    let link = format!("{}/deploys/%E5%A4%9C%E9%97%B4%201", server.url);
    for part in
        ["Failed: NotSerializableException: demo.Pool", "at demo.Job.main(Job.java:9)", "transient", &link]
    {
        assert!(ours.contains(part), "{ours}");
    }
    let deploy = server.get("deploys/%E5%A4%9C%E9%97%B4%201");
    assert_eq!(
        (&deploy["outcome"], &deploy["failure"]["advice"]["class"]),
        (&"failed".into(), &"demo.Pool".into())
    );
    let log = folder.messages(&["--instance", "夜间 1", "--node", "0"]);
    assert!(log.contains(&"读取配置".into()) && log.contains(&"no newline".into()), "{log:?}");

    let refusal =
        "JAR file does not exist: nope.jar\n\nUse the help option (-h or --help) to get help on the command.";
    flink_script(&folder, &format!("echo '{refusal}'; echo 'WARNING: Unknown module' >&2; exit 1"));
    let outcome = folder.feed(&["deploy", "--", "flink/bin/flink", "run", "nope.jar"], "");
    assert!(outcome.err.contains("status: 1: JAR file does not exist: nope.jar"), "{}", outcome.err);

    flink_script(&folder, &format!("echo 'Job has been submitted with JobID {JOB}'"));
    folder.out(&["deploy", "--pipeline", "orders", "--", "flink/bin/flink", "run"]);
    let deploy = server.get(&format!("deploys/{JOB}"));
    assert_eq!((&deploy["outcome"], &deploy["pipeline"]), (&"submitted".into(), &"orders".into()));
    assert_eq!(folder.command(&["deploy", "--", "./absent"]).output().unwrap().status.code(), Some(127));
}

#[test]
fn a_deploy_goes_on_when_logvane_is_away() {
    let folder = Folder::new();
    let mut server = folder.serve(&[]);
    assert!(server.process.stop());
    flink_script(&folder, "echo deployed");
    let outcome = folder.feed(&["deploy", "--server", &server.url, "--", "flink/bin/flink"], "");
    assert!(outcome.succeeded && outcome.out == "deployed\n");
    assert_eq!(outcome.err.matches("Logvane is not told").count(), 1, "{}", outcome.err);
}

#[test]
fn debug_and_doctor_say_what_is_missing() {
    let folder = Folder::new();
    folder.feed(&["import", "-"], &numbered(0..4));
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let flink = format!("east=http://{}", silent.local_addr().unwrap());
    let report = folder.feed(&["doctor", "--flink", &flink], "");
    assert!(!report.succeeded && report.out.contains("Next   check the cluster's URL"), "{}", report.out);

    let _server = folder.serve(&[]);
    let on = folder.feed(&["debug", "on", "--instance", "run", "--node", "2", "--for", "5m"], "");
    assert!(
        on.out.starts_with("DEBUG is on for 2 of run until") && on.err.contains("has Logvane's jar"),
        "{}{}",
        on.out,
        on.err
    );
    assert!(folder.out(&["debug", "list", "--json"]).contains(r#""targets":[{"run":"run","node":"2"}]"#));
    assert_eq!(folder.out(&["debug", "off", "--instance", "run"]), "Switched off 2 of run.\n");
    assert_eq!(folder.out(&["debug", "list", "--json"]), "");

    let settings =
        folder.out(&["doctor", "--settings", "kafka", "--platform", "kubernetes", "--cluster", "it's"]);
    for part in
        ["kafka-clients.jar", "conf/log4j-console.properties", "logvane.cluster: 'it''s'", "= flink-logs"]
    {
        assert!(settings.contains(part) && !settings.contains('@'), "{settings}");
    }
}
