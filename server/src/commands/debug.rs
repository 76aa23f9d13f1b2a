//! `logvane debug`.

use std::time::Duration;

use anyhow::Result;
use logvane_model::{Obstacle, Switch, SwitchRequest};
use logvane_operations as operations;

use super::{
    table::print,
    words::{counted, local_time, printable},
};
use crate::{
    cli::{Debug, DebugAction},
    client::{Client, IfNoStore},
};

/// TaskManagers answer within a second.
const CONFIRM_TRIES: usize = 20;
const CONFIRM_EVERY: Duration = Duration::from_millis(100);

pub async fn run(Debug { action, target }: Debug) -> Result<()> {
    let client = Client::connect(&target, IfNoStore::Refuse).await?;
    match action {
        DebugAction::On { instance, node, level, duration, subtask, logger, flink_loggers: flink, rate } => {
            let request =
                SwitchRequest { instance, node, level: Some(level), duration, subtask, logger, flink, rate };
            let switch = confirmed(&client, client.call(operations::switch_on(request)).await?).await?;
            let (level, until) = (switch.rule.level.name(), local_time(switch.until));
            let effect =
                if switch.is_in_doubt() { "but may let no line through".into() } else { applied(&switch) };
            println!(
                "{level} is on for {} until {until}, {effect}.",
                target_name(&switch.instance, &switch.name)
            );
            if let Some(obstacle) = switch.obstacle {
                eprintln!("note: {}", printable(&obstacle.to_string()));
            }
        }
        DebugAction::Off { instance, node } => {
            let changes = client.call(operations::switch_off(Some(instance), node)).await?;
            for change in &changes {
                println!("Switched off {}.", target_name(&change.instance, &change.name));
            }
            if changes.is_empty() {
                println!("No switch was on there.");
            }
        }
        DebugAction::List { instance, json } => {
            let header = ["INSTANCE", "NODE", "LEVEL", "UNTIL", "BY", "STATE"];
            let switches = client.call(operations::switches(instance)).await?;
            print(&switches, json, header, |switch| {
                let state = switch.obstacle.as_ref().map_or(applied(switch), ToString::to_string);
                let (level, until) = (switch.rule.level.name().into(), local_time(switch.until));
                [
                    Some(switch.instance.clone()),
                    switch.name.clone(),
                    Some(level),
                    Some(until),
                    Some(switch.by.clone()),
                    Some(state),
                ]
            })?;
        }
    }
    Ok(())
}

async fn confirmed(client: &Client, mut switch: Switch) -> Result<Switch> {
    for _ in 0..CONFIRM_TRIES {
        if !matches!(switch.obstacle, Some(Obstacle::Waiting { .. })) {
            break;
        }
        tokio::time::sleep(CONFIRM_EVERY).await;
        let switches = client.call(operations::switches(Some(switch.instance.clone()))).await?;
        switch = switches.into_iter().find(|now| now.rule.id == switch.rule.id).unwrap_or(switch);
    }
    Ok(switch)
}

fn target_name(instance: &str, node: &Option<String>) -> String {
    printable(&node.as_ref().map_or(format!("all of {instance}"), |node| format!("{node} of {instance}")))
        .into()
}

fn applied(switch: &Switch) -> String {
    format!("applied on {} of {}", switch.applied, counted(switch.needed as u64, "TaskManager"))
}
