//! Stands in for the jar in each recorded process that had it.
//!
//! The recording was made with every debug switch on. Its debug lines are held back here unless a
//! switch covers them, and each process asks for the switches as a real one does.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex},
};

use anyhow::Result;
use logvane_model::{Level, Owner, Place, Poll, SwitchRule, SwitchTarget};
use logvane_parse::{Event, JAR_LAYOUT, Parser, Settings};
use logvane_service::{Caller, Service};
use tokio::task::JoinSet;

use super::recording::KafkaMessage;

pub struct Jars {
    /// By process.
    rules: Arc<Mutex<BTreeMap<String, Vec<SwitchRule>>>>,
    _polling: JoinSet<()>,
}

impl Jars {
    pub fn start(service: &Service, messages: &[KafkaMessage]) -> Result<Self> {
        let (mut parser, mut processes) = (Parser::new(&Settings::utc())?, BTreeMap::<_, BTreeSet<_>>::new());
        for message in messages {
            let event = parser.parse(&message.value);
            if event.layout == Some(JAR_LAYOUT) {
                let jobs = processes.entry((event.cluster.to_owned(), message.key.clone())).or_default();
                jobs.extend((!event.task.is_empty()).then(|| event.origin.job.to_owned()));
            }
        }
        let (rules, mut polling) = (Arc::<Mutex<BTreeMap<_, _>>>::default(), JoinSet::new());
        for ((cluster, process), jobs) in processes {
            let role = if jobs.is_empty() { "jobmanager" } else { "taskmanager" }.into();
            let (jar, jobs) = (env!("CARGO_PKG_VERSION").into(), jobs.into_iter().collect());
            let (service, rules, mut poll) = (
                service.clone(),
                rules.clone(),
                Poll { cluster, process, role, jar, jobs, ..Poll::default() },
            );
            polling.spawn(async move {
                while let Ok(reply) = service.poll_switches(&Caller::LOCAL, poll.clone()).await {
                    poll.version = reply.version;
                    poll.applied = reply.switches.iter().map(|rule| rule.id.clone()).collect();
                    rules.lock().into_iter().for_each(|mut rules| {
                        drop(rules.insert(poll.process.clone(), reply.switches.clone()))
                    });
                }
            });
        }
        Ok(Self { rules, _polling: polling })
    }

    pub fn lets_through(&self, event: &Event<'_>) -> bool {
        let is_switched =
            event.layout == Some(JAR_LAYOUT) && event.site.level.is_some_and(|level| level < Level::Info);
        let is_on = || {
            self.rules.lock().is_ok_and(|rules| {
                rules.get(event.origin.process).into_iter().flatten().any(|rule| covers(rule, event))
            })
        };
        !is_switched || is_on()
    }
}

fn covers(rule: &SwitchRule, event: &Event<'_>) -> bool {
    let is_target = |target: &SwitchTarget| match (target, event.owner, event.place) {
        (SwitchTarget::Job { job, vertex: None, .. }, ..) => job == event.origin.job,
        (
            SwitchTarget::Job { job, vertex: Some(vertex), operator },
            _,
            Place::Vertex { id, operator: logged },
        ) => job == event.origin.job && vertex == id && operator.is_none_or(|wanted| logged == Some(wanted)),
        (SwitchTarget::Run { run, node }, Some(Owner::Run(id)), Place::Node(logged)) => {
            run == id && node.as_ref().is_none_or(|wanted| wanted == logged)
        }
        _ => false,
    };
    event.site.level >= Some(rule.level)
        && rule.subtask.is_none_or(|wanted| event.origin.subtask == Some(wanted))
        && rule.logger.as_ref().is_none_or(|prefix| event.site.logger.starts_with(prefix))
        && rule.targets.iter().any(is_target)
}
