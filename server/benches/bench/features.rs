//! Every feature that has no peer, through the API, the CLI and the browser, on either store.

use std::{fmt::Write, process::Stdio};

use anyhow::{Result, ensure};

use crate::{
    browser,
    measure::{median, median_millis, millis},
    question::time_route,
    report::{Report, Unit},
    support::{Server, logvane},
    workload::{LOUDEST_NODE, LOUDEST_RUN},
};

const INSTANCES: usize = 10_000;
const REGISTERED: usize = 150;

/// The server must hold the generated workload, and has more afterwards. `store` starts each row's name.
pub fn run(server: &Server, store: &str, report: &mut Report) -> Result<()> {
    let (instance, node) =
        (format!("instance={LOUDEST_RUN}"), format!("instance={LOUDEST_RUN}&node={LOUDEST_NODE}"));
    let count = |filter: &str| server.get(&format!("count?{filter}"))["count"].as_u64().unwrap_or(0);
    let patterns = server.get("patterns");
    ensure!(
        patterns["total"] == count("") && patterns["unlisted"] == 0,
        "the patterns do not hold every record"
    );
    for (work, route) in [
        ("an instance's newest 200", format!("logs?{instance}")),
        ("an instance's problems", format!("problems?{instance}")),
        ("a node's patterns", format!("patterns?{node}")),
        ("patterns of everything", "patterns".into()),
        ("a comparison", format!("compare?{instance}&with=run1")),
        ("a search's hits by node", format!("hits?{instance}&q=SocketTimeout")),
        ("a field's values", format!("values?{instance}&field=thread")),
    ] {
        report.state(&format!("{store}API: {work}"), Unit::Millis, time_route(server, &route)?);
    }
    for (work, filter, format) in
        [("a node as text", &node, "text"), ("an instance as JSON", &instance, "json")]
    {
        let seconds = time_route(server, &format!("export?{filter}&format={format}"))? / 1e3;
        report.state(&format!("{store}API: export {work}"), Unit::PerSecond, count(filter) as f64 / seconds);
    }

    let of_node = ["--instance", LOUDEST_RUN, "--node", LOUDEST_NODE];
    let patterns = time_command(server, &[&["patterns"], &of_node[..]].concat())?;
    report.state(&format!("{store}CLI: a node's patterns"), Unit::Millis, patterns);
    report.state(
        &format!("{store}CLI: a comparison"),
        Unit::Millis,
        time_command(server, &["compare", LOUDEST_RUN, "run1"])?,
    );
    let seconds = time_command(server, &[&["logs", "--limit", "all"], &of_node[..]].concat())? / 1e3;
    report.state(&format!("{store}CLI: all of a node"), Unit::PerSecond, count(&node) as f64 / seconds);

    with_many_instances(server, &format!("{store}10,000 instances: "), report)?;
    browser::on_workload(server, store, report)
}

fn with_many_instances(server: &Server, prefix: &str, report: &mut Report) -> Result<()> {
    let mut lines = String::new();
    for run in 0..INSTANCES {
        writeln!(
            lines,
            "past{run}.1.1798884000000.1 2027-01-02 10:00:00.000 [main] INFO  demo.Job L:1 -started"
        )?;
    }
    let (status, reply) =
        server.call("POST", "/api/v1/ingest", &[("content-type", "text/plain")], lines.as_bytes());
    ensure!(status == 200, "{reply}");
    let register = |run: usize| {
        let body = format!(r#"{{"pipeline": "pipeline-{}"}}"#, run / 5);
        millis(|| {
            let (status, reply) =
                server.call("PUT", &format!("/api/v1/instances/past{run}"), &[], body.as_bytes());
            ensure!(status == 200, "{reply}");
            Ok(())
        })
    };
    let registering = median((0..REGISTERED).map(register).collect::<Result<_>>()?);
    for (work, millis) in [
        ("registering one", registering),
        ("the pipeline list", time_route(server, "pipelines")?),
        ("finding one in it", time_route(server, "pipelines?find=past9876")?),
        (
            "a node's newest 200",
            time_route(server, &format!("logs?instance={LOUDEST_RUN}&node={LOUDEST_NODE}"))?,
        ),
        ("the newest 200 of everything", time_route(server, "logs")?),
        ("all of them, by the CLI", time_command(server, &["instances"])?),
    ] {
        report.state(&format!("{prefix}{work}"), Unit::Millis, millis);
    }
    Ok(())
}

fn time_command(server: &Server, args: &[&str]) -> Result<f64> {
    median_millis(|| {
        let status = logvane(args).args(["--server", &server.url]).stdout(Stdio::null()).status()?;
        ensure!(status.success(), "logvane {} failed", args.join(" "));
        Ok(())
    })
}
