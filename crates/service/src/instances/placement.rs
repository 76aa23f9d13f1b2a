//! Matches an instance's streams to its graph. Pages, counts and the tail all go through this, so
//! they agree on whose a line is.

use std::{collections::HashMap, sync::Arc};

use logvane_flink::Plan;
use logvane_model::{
    BUILD_NODE, Chain, Error, Graph, GraphOrigin, Notice, Owner, Place, Reason, Record, Result, Stream,
};
use logvane_parse::Secrets;
use logvane_store::{Destination, Directory, FactKey, OwnerScope, Store};

use super::{
    Entry,
    drawing::{self, WhereNodes},
};

/// Names that an error lists.
const LISTED_NAMES: usize = 12;

pub struct Placement {
    pub entry: Arc<Entry>,
    /// One for each of the entry's owners.
    pub directories: Vec<Directory>,
    /// Flink's chains and what is in them.
    chains: Graph,
    registered: Option<Graph>,
    /// By job and by what a line calls the chain. `None` where two chains share the name.
    chain_ids: HashMap<(Option<String>, Place), Option<String>>,
    /// A chain's name can have a secret, which its stream keeps, since the name is in its blocks' keys.
    secrets: Secrets,
    /// Each node's chain.
    nodes: HashMap<String, Option<String>>,
    node_names: HashMap<String, String>,
}

/// Where in the graph a stream belongs, by ids. With neither it is the instance's as a whole.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Spot {
    pub chain: Option<String>,
    pub node: Option<String>,
}

/// What was selected in an instance.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Instance,
    /// The chain with its nodes.
    Chain(String),
    Node(String),
    /// An operator that no line names: the lines of its chain that name no other.
    ChainOf {
        chain: String,
        node: String,
    },
}

impl Target {
    /// The id of what was selected in the instance.
    pub fn id(&self) -> Option<&String> {
        match self {
            Self::Chain(id) | Self::Node(id) | Self::ChainOf { node: id, .. } => Some(id),
            Self::Instance => None,
        }
    }
}

impl Placement {
    pub fn load(store: &Store, entry: Arc<Entry>) -> Result<Self> {
        let directories =
            entry.owners.iter().map(|(owner, _)| store.directory_within(owner, &entry.span_of(owner)));
        let mut placement = Self {
            directories: directories.collect::<Result<_, _>>()?,
            entry: entry.clone(),
            chains: Graph::default(),
            registered: None,
            chain_ids: HashMap::new(),
            nodes: HashMap::new(),
            secrets: store.secrets(),
            node_names: HashMap::new(),
        };
        let mut plan = Plan::default();
        let mut origin = GraphOrigin::Logs;
        for job in entry.jobs.iter().cloned().map(Some).chain([None]) {
            let seen = entry.seen_jobs.iter().find(|seen| Some(&seen.id) == job.as_ref());
            let part = match seen.map(|seen| seen.plan(store)).transpose()?.flatten() {
                Some(plan) => {
                    origin = GraphOrigin::Flink;
                    plan
                }
                None => {
                    let owners = placement.directories.iter().zip(&entry.owners);
                    drawing::plan_from_logs(
                        owners.filter(|(_, (_, of))| *of == job).map(|(directory, _)| directory),
                        store.secrets(),
                    )
                }
            };
            placement.add_job(job, part, &mut plan);
        }

        let logged = placement.where_nodes();
        placement.chains = Graph { origin, ..plan.to_graph() };
        drawing::add_where_nodes(&mut placement.chains, &logged);
        placement.nodes =
            placement.chains.nodes.iter().map(|node| (node.id.clone(), node.chain.clone())).collect();
        if let Some(run) = entry.run.as_ref().filter(|_| entry.has_registered_graph) {
            placement.registered =
                store.catalog().get(&FactKey::of(run))?.map(|graph| drawing::registered(graph, &logged));
        }
        let drawn = placement.drawn_graph().nodes.iter();
        placement.node_names = drawn.map(|node| (node.id.clone(), node.name.clone())).collect();
        Ok(placement)
    }

    pub fn drawn_graph(&self) -> &Graph {
        self.registered.as_ref().unwrap_or(&self.chains)
    }

    /// Flink's chains, also where a registered graph is drawn in their place.
    pub fn chains(&self) -> &[Chain] {
        &self.chains.chains
    }

    /// Where a node or a chain is.
    pub fn spot_of(&self, id: &str) -> Spot {
        if self.chain_name(id).is_some() {
            Spot { chain: Some(id.into()), node: None }
        } else {
            Spot { chain: self.nodes.get(id).cloned().flatten(), node: Some(id.into()) }
        }
    }

    pub fn streams(&self) -> impl Iterator<Item = Stream> {
        let of_owner = |directory: &Directory| {
            let stream = |place: &Place| Stream { owner: directory.owner.clone(), place: place.clone() };
            directory.places.iter().map(stream).collect::<Vec<_>>()
        };
        self.directories.iter().flat_map(of_owner)
    }

    /// `None` for a stream of another instance.
    pub fn locate(&self, owner: &Owner, place: &Place) -> Option<Spot> {
        let (_, job) = self.entry.owners.iter().find(|(known, _)| known == owner)?;
        let chain_called = |name: Place| self.chain_ids.get(&(job.clone(), name)).cloned().flatten();
        Some(match place {
            Place::Node(node) => {
                let node = self.where_id(owner, node);
                Spot { chain: self.nodes.get(&node).cloned().flatten(), node: Some(node) }
            }
            Place::Vertex { id, operator } => {
                let chain = chain_called(Place::Vertex { id: id.clone(), operator: None });
                let node =
                    chain.as_ref().zip(*operator).map(|(chain, operator)| format!("{chain}.{operator}"));
                Spot { chain, node: node.filter(|node| self.nodes.contains_key(node)) }
            }
            Place::Task(name) => {
                Spot { chain: chain_called(Place::Task(self.secrets.treat(name).into())), node: None }
            }
            Place::Nowhere => Spot::default(),
        })
    }

    pub fn includes(&self, target: &Target, owner: &Owner, place: &Place) -> bool {
        self.locate(owner, place).is_some_and(|spot| match target {
            Target::Instance => true,
            Target::Chain(id) => spot.chain.as_ref() == Some(id),
            Target::Node(id) => spot.node.as_ref() == Some(id),
            Target::ChainOf { chain, node } => {
                spot.chain.as_ref() == Some(chain) && spot.node.is_none_or(|named| named == *node)
            }
        })
    }

    pub fn scope(&self, targets: &[Target]) -> Vec<OwnerScope> {
        let scope = |directory: &Directory| match targets {
            [Target::Instance] => OwnerScope::whole(directory),
            _ => OwnerScope::of(directory, |place| {
                targets.iter().any(|target| self.includes(target, &directory.owner, place))
            }),
        };
        let in_span = |directory: &Directory| scope(directory).within(self.entry.span_of(&directory.owner));
        self.directories.iter().map(in_span).collect()
    }

    /// Everything that an id or a name stands for. An id wins over a name, and a node over a chain.
    pub fn targets(&self, wanted: &str) -> Vec<Target> {
        let nodes = || self.drawn_graph().nodes.iter();
        let chains = || self.chains.chains.iter();
        let choices: [Vec<_>; 5] = [
            Vec::from_iter((wanted == BUILD_NODE).then(|| Target::Node(wanted.into()))),
            nodes().filter(|node| node.id == wanted).map(|node| self.node_target(&node.id)).collect(),
            chains()
                .filter(|chain| chain.id == wanted)
                .map(|chain| Target::Chain(chain.id.clone()))
                .collect(),
            nodes().filter(|node| node.name == wanted).map(|node| self.node_target(&node.id)).collect(),
            chains()
                .filter(|chain| chain.name == wanted)
                .map(|chain| Target::Chain(chain.id.clone()))
                .collect(),
        ];
        choices.into_iter().find(|targets| !targets.is_empty()).unwrap_or_default()
    }

    pub fn target(&self, wanted: &str) -> Result<Target> {
        let (mut targets, instance) = (self.targets(wanted), &self.entry.id);
        if targets.len() > 1 {
            let ids = listed(targets.iter().filter_map(Target::id));
            let message = format!("{instance} has several nodes called `{wanted}`; choose by id: {ids}");
            return Err(Error::invalid(message).because(Reason::SeveralNodes).about(wanted));
        }
        targets.pop().ok_or_else(|| {
            let names = listed(self.drawn_graph().nodes.iter().map(|node| &node.name));
            Error::not_found(format!("{instance} has no node or chain `{wanted}`; its nodes are: {names}"))
                .because(Reason::NoSuchNode)
                .about(wanted)
        })
    }

    pub fn notices(&self, target: &Target) -> impl Iterator<Item = Notice> {
        let borrowed = match target {
            // The lines of a chain with one operator are that operator's.
            Target::ChainOf { chain, .. }
                if self.nodes.values().flatten().filter(|of| *of == chain).count() > 1 =>
            {
                self.chain_name(chain).map(|chain| Notice::ChainLines { chain })
            }
            _ => None,
        };
        borrowed.into_iter().chain(self.entry.shared_job.clone().map(|job| Notice::SharedJobId { job }))
    }

    /// Fills in the fields of a record that depend on its instance.
    pub fn label(&self, stream: &Stream, record: &mut Record) {
        let spot = self.locate(&stream.owner, &stream.place).unwrap_or_default();
        let job = self
            .entry
            .owners
            .iter()
            .find(|(owner, _)| *owner == stream.owner)
            .and_then(|(_, job)| job.as_ref());
        let only_job = self.entry.jobs.first().filter(|_| self.entry.jobs.len() == 1);
        record.instance = Some(self.entry.id.clone());
        record.cluster = self.entry.cluster.clone();
        record.job = record.job.take().or(job.or(only_job).cloned());
        record.chain = spot.chain.and_then(|chain| self.chain_name(&chain)).or(record.chain.take());
        let name = spot.node.as_ref().and_then(|id| self.node_names.get(id).filter(|name| *name != id));
        (record.node_name, record.node) = (name.cloned(), spot.node);
    }

    /// The name of a node or a chain.
    pub fn name_of(&self, id: &str) -> Option<String> {
        let node = self.drawn_graph().nodes.iter().find(|node| node.id == id);
        node.map(|node| node.name.clone()).or_else(|| self.chain_name(id))
    }

    /// The id of the one chain of a job that has this name.
    pub fn chain_named(&self, job: Option<&str>, name: &str) -> Option<String> {
        self.chain_ids.get(&(job.map(Into::into), Place::Task(name.into()))).cloned().flatten()
    }

    /// Each chain's id, with its job and its vertex id, where those are known.
    pub fn vertices(&self) -> impl Iterator<Item = (&str, &str, &str)> {
        self.chain_ids.iter().filter_map(|(called, chain)| match (called, chain) {
            // A chain that is known only from a thread has its name in place of a vertex id.
            ((Some(job), Place::Vertex { id, .. }), Some(chain))
                if self.chain_name(chain).as_ref() != Some(id) =>
            {
                Some((chain.as_str(), job.as_str(), id.as_str()))
            }
            _ => None,
        })
    }

    fn chain_name(&self, id: &str) -> Option<String> {
        self.chains.chains.iter().find(|chain| chain.id == id).map(|chain| chain.name.clone())
    }

    fn node_target(&self, id: &str) -> Target {
        let own = Target::Node(id.into());
        match self.nodes.get(id).cloned().flatten() {
            Some(chain)
                if !self.streams().any(|stream| self.includes(&own, &stream.owner, &stream.place)) =>
            {
                Target::ChainOf { chain, node: id.into() }
            }
            _ => own,
        }
    }

    /// Adds a job's chains to the instance's plan.
    fn add_job(&mut self, job: Option<String>, part: Plan, plan: &mut Plan) {
        // Different jobs can have the same vertex ids.
        let prefix =
            job.as_ref().filter(|_| self.entry.jobs.len() > 1).map_or(String::new(), |job| format!("{job}-"));
        for mut vertex in part.vertices {
            let id = format!("{prefix}{}", vertex.id);
            self.chain_ids
                .insert((job.clone(), Place::Vertex { id: vertex.id, operator: None }), Some(id.clone()));
            let by_name = self.chain_ids.entry((job.clone(), Place::Task(vertex.name.clone())));
            by_name.and_modify(|known| *known = None).or_insert(Some(id.clone()));
            vertex.inputs.iter_mut().for_each(|input| input.from.insert_str(0, &prefix));
            plan.vertices.push(logvane_flink::Vertex { id, ..vertex });
        }
    }

    fn where_nodes(&self) -> WhereNodes {
        let mut nodes = WhereNodes::new();
        for directory in &self.directories {
            for place in &directory.places {
                if let Place::Node(node) = place {
                    let tasks = directory.node_tasks.get(node).into_iter().flatten();
                    let tasks = tasks.map(|task| self.secrets.treat(task).into()).collect();
                    nodes.insert(self.where_id(&directory.owner, node), tasks);
                }
            }
        }
        nodes
    }

    /// Gives back to a node's id the dotted part that its lines put in the run id.
    fn where_id(&self, owner: &Owner, node: &str) -> String {
        let inner = match (owner, &self.entry.run) {
            (Owner::Run(logged), Some(run)) => {
                logged.strip_prefix(run).and_then(|rest| rest.strip_prefix('.'))
            }
            _ => None,
        };
        inner.map_or(node.into(), |inner| format!("{inner}.{node}"))
    }
}

fn listed<'a>(names: impl Iterator<Item = &'a String>) -> String {
    let mut names: Vec<&str> = names.map(String::as_str).take(LISTED_NAMES + 1).collect();
    if let Some(extra) = names.get_mut(LISTED_NAMES) {
        *extra = "…";
    }
    if names.is_empty() { "none so far".into() } else { names.join(", ") }
}
