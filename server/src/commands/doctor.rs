//! `logvane doctor`.

use std::{
    io::{self, Write},
    process::ExitCode,
    sync::Arc,
    time::Duration,
};

use anyhow::Result;
use logvane_model::{Cluster, ClusterCheck, Overview, RecipeRequest, StoreWarnings};
use logvane_operations as operations;
use logvane_service::{Duties, Service};
use logvane_store::Store;

use super::words::{counted, local_time, printable};
use crate::{
    cli::{Doctor, FlinkClusters},
    client::{Client, IfNoStore},
};

/// After a cluster's first answer, its jobs are stored within this time.
const SETTLE: Duration = Duration::from_millis(300);

pub async fn run(options: Doctor) -> Result<ExitCode> {
    let client = Client::connect(&options.target, IfNoStore::Create).await?;
    let mut lines = Vec::new();
    let mut is_healthy = true;
    if let Some(route) = options.settings {
        let url = options.target.server.clone();
        let request = RecipeRequest { platform: options.platform, route, cluster: options.cluster, url };
        let recipe = client.call(operations::recipe(request)).await?;
        lines.push(format!("# Put in lib/: {}", recipe.jars.join(", ")));
        for file in &recipe.files {
            lines.push(format!("\n# ---- Append to {}:\n{}", file.path, file.text.trim()));
        }
        lines.push("\n# Then restart the cluster.".into());
    } else {
        let (overview, checks) = match &client {
            Client::Local(_, store) => check_without_server(store, options.flink).await?,
            Client::Remote(_) => check(&client).await?,
        };
        lines.push(row(
            "Server",
            client.url().unwrap_or("none was asked, so Kafka is not checked; name one with --server"),
        ));
        if !overview.topics.is_empty() {
            let reading = format!("reading {}", overview.topics.join(", "));
            lines.push(row("Kafka", overview.ingest_problem.as_ref().unwrap_or(&reading)));
        }
        if let Some(records) = overview.ingest_behind {
            lines.push(row("Ingest", &format!("{} behind", counted(records, "record"))));
        }
        if overview.missed_records > 0 {
            let missed = counted(overview.missed_records, "record");
            lines.push(row("Ingest", &format!("{missed} expired in Kafka before they were read")));
        }
        let warnings = &overview.store_warnings;
        lines.extend(describe_store(warnings).map(|problem| row("Store", &problem)));
        if checks.is_empty() {
            lines.push(row("Clusters", "none; watch one with `logvane serve --flink URL`"));
        }
        lines.extend(checks.iter().flat_map(describe));
        is_healthy = overview.ingest_problem.is_none()
            && warnings.damage.is_none()
            && !warnings.at_max_disk
            && !checks.iter().any(|check| check.next.is_fault());
    }
    writeln!(io::stdout(), "{}", lines.join("\n"))?;
    Ok(if is_healthy { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn check(client: &Client) -> Result<(Overview, Vec<ClusterCheck>)> {
    Ok((client.call(operations::overview()).await?, client.call(operations::checkup()).await?))
}

async fn check_without_server(
    store: &Arc<Store>,
    flink: FlinkClusters,
) -> Result<(Overview, Vec<ClusterCheck>)> {
    let service =
        Service::start(store.clone(), Duties { clusters: flink.addresses()?, ..Duties::default() }).await?;
    let client = Client::Local(service.clone(), store.clone());
    let is_unasked = |cluster: &Cluster| cluster.seen.is_none() && cluster.problem.is_none();
    // Every poll has a time limit, so this ends.
    while client.call(operations::clusters()).await?.iter().any(is_unasked) {
        tokio::time::sleep(SETTLE).await;
    }
    tokio::time::sleep(SETTLE).await;
    let checked = check(&client).await?;
    service.stop().await;
    Ok(checked)
}

fn describe_store(warnings: &StoreWarnings) -> impl Iterator<Item = String> {
    let problems = [
        warnings.damage.as_ref().map(|damage| format!("{damage}; stop Logvane and run `logvane repair`")),
        warnings.at_max_disk.then(|| StoreWarnings::AT_MAX_DISK.into()),
        warnings.held_back.map(|held_back| held_back.to_string()),
        warnings.disk_full_in_days.map(StoreWarnings::disk_will_fill),
    ];
    problems.into_iter().flatten()
}

fn describe(check: &ClusterCheck) -> [String; 5] {
    let rest = match &check.rest {
        None => "not watched".into(),
        Some(cluster) => cluster.problem.clone().unwrap_or_else(|| {
            let task_managers = counted(check.task_managers.unwrap_or(0) as u64, "TaskManager");
            format!("Flink {} at {}, {task_managers}", cluster.version.as_deref().unwrap_or("?"), cluster.url)
        }),
    };
    let logs = match (check.last_line, check.layouts.join(", ")) {
        (_, layouts) if layouts.is_empty() => "none for its running jobs".into(),
        (None, layouts) => format!("{layouts} layout, from the Flume table"),
        (Some(time), layouts) => {
            let delay = check
                .delay_ms
                .map_or(String::new(), |millis| format!(", stored {:.1} s later", millis as f64 / 1000.0));
            format!("{layouts} layout; the last at {}{delay}", local_time(time))
        }
    };
    let fallback =
        check.jars.iter().find_map(|jar| Some(format!("; on {}: {}", jar.process, jar.problem.as_ref()?)));
    let jar = check.jars.first().map_or("not there".into(), |jar| {
        format!("{} in {} of its processes{}", jar.version, check.jars.len(), fallback.unwrap_or_default())
    });
    let name = if check.name.is_empty() { "(no logvane.cluster set)" } else { &check.name };
    [
        format!("\n{}", printable(name)),
        row("  REST", &rest),
        row("  Logs", &logs),
        row("  Jar", &jar),
        row("  Next", &check.next.to_string()),
    ]
}

fn row(label: &str, text: &str) -> String {
    format!("{label:<9}{}", printable(text))
}
