//! Picks out of passing events what belongs in the directory.

use std::collections::VecDeque;

use foldhash::HashSet;
use logvane_model::{Owner, Place, Time};
use logvane_parse::{Claim, Event, JAR_LAYOUT, LaunchStep};

use super::{Detail, Link, OwnerDetail, boundaries::Line};
use crate::block::hash_of;

/// A task follows its slot at once, and one that finds its slot tells for its whole execution graph.
const REMEMBERED_SLOTS: usize = 256;

#[derive(Default)]
pub(crate) struct Notes {
    pub links: HashSet<Link>,
    pub details: HashSet<OwnerDetail>,
    /// The latest allocation ids, each with its job.
    slots: VecDeque<(String, String)>,
}

impl Notes {
    /// What follows from where an event ran is looked at only when that origin is new in its block.
    pub fn take_from(&mut self, event: &Event<'_>, time: Time, is_new_origin: bool) {
        let owner = event.stream().owner;
        if is_new_origin {
            self.add_origin(owner, event);
        }
        if let Some(claim) = event.claim {
            self.add_claim(owner, claim);
        }
        let (logger, message) = (event.site.logger, event.message);
        if !logger.starts_with("org.apache.flink.") {
            return;
        }
        self.links.extend(Line { owner, cluster: event.cluster, time, logger, message }.links());
        if !matches!(owner, Owner::Run(_))
            && let Some(step) = LaunchStep::of(logger, message)
        {
            let (process, thread) = (event.origin.process.into(), event.origin.thread.into());
            self.links.insert(Link::Launch { process, thread, time, step });
        }
    }

    fn add_origin(&mut self, owner: Owner<&str>, event: &Event<'_>) {
        if let Some(layout) = event.layout {
            self.add_detail(owner, Detail::Layout(layout.into()));
        }
        match event.place {
            _ if event.task.is_empty() => {}
            Place::Node(node) => {
                self.add_detail(owner, Detail::NodeTask { node: node.into(), task: event.task.into() })
            }
            Place::Vertex { id, operator: Some(_) } => {
                self.add_detail(owner, Detail::VertexName { vertex: id.into(), name: event.task.into() });
            }
            _ => {}
        }
        if event.layout == Some(JAR_LAYOUT) {
            self.add_jar_links(owner, event);
        }
    }

    fn add_jar_links(&mut self, owner: Owner<&str>, event: &Event<'_>) {
        let known = |text: &str| (!text.is_empty()).then(|| String::from(text));
        let Some(run) = known(if let Owner::Run(run) = owner { run } else { event.run }) else { return };
        let alias = known(event.run).filter(|alias| *alias != run);
        self.links.extend(alias.map(|alias| Link::RunAlias { alias, run: run.clone() }));
        self.links.extend(known(event.cluster).map(|cluster| Link::RunCluster { run: run.clone(), cluster }));
        self.links.extend(known(event.origin.job).map(|job| Link::RunJob { run, job }));
    }

    fn add_claim(&mut self, owner: Owner<&str>, claim: Claim<'_>) {
        let link = match (claim, owner) {
            (Claim::Submitted { job }, Owner::Run(run)) => Link::RunJob { run: run.into(), job: job.into() },
            (Claim::Submitted { .. }, _) => return,
            (Claim::GraphOfJob { graph, job }, _) => Link::GraphJob { graph: graph.into(), job: job.into() },
            (Claim::JobName { job, name }, _) => Link::JobName { job: job.into(), name: name.into() },
            (Claim::SlotOfJob { slot, job }, _) => {
                self.slots.truncate(REMEMBERED_SLOTS - 1);
                return self.slots.push_front((slot.into(), job.into()));
            }
            (Claim::VertexName { graph, vertex, name, slot }, _) => {
                self.add_detail(owner, Detail::VertexName { vertex: vertex.into(), name: name.into() });
                // Some lines name only the graph, and `Created execution graph` may never have been collected.
                let job = match owner {
                    Owner::Job { id, .. } => Some(id),
                    _ => slot.and_then(|slot| self.job_in_slot(slot)),
                };
                let Some(job) = job else { return };
                Link::GraphJob { graph: graph.into(), job: job.into() }
            }
        };
        self.links.insert(link);
    }

    fn job_in_slot(&self, slot: &str) -> Option<&str> {
        self.slots.iter().find(|(known, _)| known == slot).map(|(_, job)| job.as_str())
    }

    fn add_detail(&mut self, owner: Owner<&str>, detail: Detail) {
        self.details.insert(OwnerDetail { owner: hash_of(&owner), detail });
    }
}
