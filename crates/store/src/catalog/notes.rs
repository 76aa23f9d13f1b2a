//! Picks out of passing events what belongs in the directory.

use foldhash::HashSet;
use logvane_model::{Owner, Place, Time};
use logvane_parse::{Claim, Event};

use super::{Detail, Link, OwnerDetail};
use crate::block::hash_of;

#[derive(Default)]
pub(crate) struct Notes {
    pub links: HashSet<Link>,
    pub details: HashSet<OwnerDetail>,
}

impl Notes {
    /// What follows from where an event ran is looked at only when that origin is new in its block.
    pub fn take_from(&mut self, event: &Event<'_>, _time: Time, is_new_origin: bool) {
        let owner = event.stream().owner;
        if let (true, Place::Node(node)) = (is_new_origin && !event.task.is_empty(), event.place) {
            self.add_detail(owner, Detail::NodeTask { node: node.into(), task: event.task.into() });
        }
        if let Some(claim) = event.claim {
            self.add_claim(owner, claim);
        }
    }

    fn add_claim(&mut self, owner: Owner<&str>, claim: Claim<'_>) {
        let link = match (claim, owner) {
            (Claim::Submitted { job }, Owner::Run(run)) => Link::RunJob { run: run.into(), job: job.into() },
            (Claim::Submitted { .. }, _) => return,
            (Claim::GraphOfJob { graph, job }, _) => Link::GraphJob { graph: graph.into(), job: job.into() },
            (Claim::JobName { job, name }, _) => Link::JobName { job: job.into(), name: name.into() },
            (Claim::VertexName { vertex, name }, _) => {
                return self
                    .add_detail(owner, Detail::VertexName { vertex: vertex.into(), name: name.into() });
            }
        };
        self.links.insert(link);
    }

    fn add_detail(&mut self, owner: Owner<&str>, detail: Detail) {
        self.details.insert(OwnerDetail { owner: hash_of(&owner), detail });
    }
}
