//! A page and its state, as a URL.

use std::collections::BTreeMap;

use logvane_model::{DeployFilter, LogFilter, PipelineFilter, query};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b':');

/// Between the base path and an embedded page's own.
pub const EMBED: &str = "/embed";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Page {
    Pipelines,
    Instance(String),
    /// Of the pipeline that [`Key::Pipeline`] names.
    Problems,
    Deploys,
    Deploy(String),
    Explore,
    Setup,
    Cluster(String),
    NotFound,
}

impl Page {
    pub fn can_be_embedded(&self) -> bool {
        matches!(self, Self::Instance(_) | Self::Deploy(_))
    }
}

/// A query parameter. URLs list them in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Find,
    Pipelines,
    Instances,
    Limit,
    Pipeline,
    Platform,
    Route,
    Cluster,
    Url,
    Tab,
    /// The instance to compare with.
    With,
    /// How the graph is shown.
    Graph,
    Node,
    /// The name that `Node` had in the instance that the reader came from.
    NodeName,
    Process,
    Search,
    Level,
    Subtask,
    Since,
    Until,
    /// What the panel shows in place of lines.
    View,
    /// The record that the panel opens at.
    Line,
    Lang,
    Theme,
}

impl Key {
    const NAMES: [(Self, &str); 24] = [
        (Self::Find, "find"),
        (Self::Pipelines, "pipelines"),
        (Self::Instances, "instances"),
        (Self::Limit, "limit"),
        (Self::Pipeline, "pipeline"),
        (Self::Platform, "platform"),
        (Self::Route, "route"),
        (Self::Cluster, "cluster"),
        (Self::Url, "url"),
        (Self::Tab, "tab"),
        (Self::With, "with"),
        (Self::Graph, "graph"),
        (Self::Node, "node"),
        (Self::NodeName, "name"),
        (Self::Process, "process"),
        (Self::Search, "q"),
        (Self::Level, "level"),
        (Self::Subtask, "subtask"),
        (Self::Since, "since"),
        (Self::Until, "until"),
        (Self::View, "view"),
        (Self::Line, "line"),
        (Self::Lang, "lang"),
        (Self::Theme, "theme"),
    ];

    /// What narrows the log panel, apart from the node or process that it is about.
    pub const FILTERS: [Self; 5] = [Self::Search, Self::Level, Self::Subtask, Self::Since, Self::Until];
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub page: Page,
    values: BTreeMap<Key, String>,
}

impl From<Page> for Address {
    fn from(page: Page) -> Self {
        Self { page, values: BTreeMap::new() }
    }
}

/// The page that shows the lines that a filter selects.
impl From<&LogFilter> for Address {
    fn from(filter: &LogFilter) -> Self {
        let values = [
            (Key::Pipeline, &filter.pipeline),
            (Key::Node, &filter.node),
            (Key::Process, &filter.process),
            (Key::Search, &filter.q),
            (Key::Level, &filter.level),
            (Key::Subtask, &filter.subtask.map(|number| number.to_string())),
            (Key::Since, &filter.since),
            (Key::Until, &filter.until),
        ];
        let page = filter.instance.clone().map_or(Page::Explore, Page::Instance);
        values
            .into_iter()
            .fold(page.into(), |to, (key, value)| to.with(key, value.as_deref().unwrap_or_default()))
    }
}

impl Address {
    /// Reads a path with its query.
    pub fn parse(base: &str, url: &str) -> Self {
        let (path, query) = url.split_once('?').unwrap_or((url, ""));
        let page = embedded_page(base, path).or(path.strip_prefix(base).map(page_at));
        let value = |pair: &str| {
            let (name, value) = pair.split_once('=').filter(|(_, value)| !value.is_empty())?;
            let (key, _) = Key::NAMES.iter().find(|(_, known)| *known == name)?;
            Some((*key, decode(&value.replace('+', " "))))
        };
        let mut values = BTreeMap::new();
        values.extend(query.split('&').filter_map(value));
        Self { page: page.unwrap_or(Page::NotFound), values }
    }

    /// Whether a URL is that of a page's view for another site's frame.
    pub fn is_embedded(base: &str, url: &str) -> bool {
        embedded_page(base, url.split('?').next().unwrap_or(url)).is_some()
    }

    pub fn href(&self, base: &str) -> String {
        let mut href = match &self.page {
            Page::Pipelines | Page::NotFound => format!("{base}/"),
            Page::Instance(id) => format!("{base}/instances/{}", utf8_percent_encode(id, ESCAPED)),
            Page::Problems => format!("{base}/problems"),
            Page::Deploys => format!("{base}/deploys"),
            Page::Deploy(id) => format!("{base}/deploys/{}", utf8_percent_encode(id, ESCAPED)),
            Page::Explore => format!("{base}/explore"),
            Page::Setup => format!("{base}/setup"),
            Page::Cluster(name) => format!("{base}/clusters/{}", utf8_percent_encode(name, ESCAPED)),
        };
        let pairs = Key::NAMES.iter().filter_map(|(key, name)| Some((name, self.get(*key)?)));
        for (index, (name, value)) in pairs.enumerate() {
            let separator = if index == 0 { '?' } else { '&' };
            href += &format!("{separator}{name}={}", utf8_percent_encode(value, ESCAPED));
        }
        href
    }

    pub fn get(&self, key: Key) -> Option<&str> {
        self.values.get(&key).map(String::as_str)
    }

    /// An empty value removes the parameter. Another choice of lines starts at the newest again.
    pub fn with(mut self, key: Key, value: &str) -> Self {
        if Key::FILTERS.contains(&key) || matches!(key, Key::Node | Key::Process | Key::Pipeline) {
            self.values.remove(&Key::Line);
        }
        if value.is_empty() {
            self.values.remove(&key);
        } else {
            self.values.insert(key, value.to_owned());
        }
        self
    }

    pub fn without(self, keys: &[Key]) -> Self {
        keys.iter().fold(self, |address, key| address.with(*key, ""))
    }

    /// With a term added to its search.
    pub fn narrowed(self, term: &str) -> Self {
        let search = query::narrowed(self.get(Key::Search).unwrap_or_default(), term);
        self.with(Key::Search, &search)
    }

    /// The same state on another page.
    pub fn on(self, page: Page) -> Self {
        Self { page, ..self }
    }

    pub fn is_filtered(&self) -> bool {
        Key::FILTERS.iter().any(|key| self.values.contains_key(key))
    }

    /// The panel's filters. The page adds the instance, node or process that they apply to.
    pub fn log_filter(&self) -> LogFilter {
        let text = |key| self.get(key).map(str::to_owned);
        LogFilter {
            q: text(Key::Search),
            level: text(Key::Level),
            subtask: self.get(Key::Subtask).and_then(|number| number.parse().ok()),
            since: text(Key::Since),
            until: text(Key::Until),
            ..LogFilter::default()
        }
    }

    pub fn deploy_filter(&self) -> DeployFilter {
        DeployFilter {
            find: self.get(Key::Find).map(str::to_owned),
            limit: self.get(Key::Limit).and_then(|number| number.parse().ok()),
        }
    }

    pub fn pipeline_filter(&self) -> PipelineFilter {
        let number = |key| self.get(key).and_then(|number| number.parse().ok());
        PipelineFilter {
            find: self.get(Key::Find).map(str::to_owned),
            pipelines: number(Key::Pipelines),
            instances: number(Key::Instances),
        }
    }
}

fn embedded_page(base: &str, path: &str) -> Option<Page> {
    Some(page_at(path.strip_prefix(base)?.strip_prefix(EMBED)?)).filter(Page::can_be_embedded)
}

fn page_at(path: &str) -> Page {
    match path.trim_end_matches('/').split('/').collect::<Vec<_>>()[..] {
        [""] => Page::Pipelines,
        ["", "problems"] => Page::Problems,
        ["", "deploys"] => Page::Deploys,
        ["", "deploys", id] => Page::Deploy(decode(id)),
        ["", "explore"] => Page::Explore,
        ["", "setup"] => Page::Setup,
        ["", "instances", id] => Page::Instance(decode(id)),
        ["", "clusters", name] => Page::Cluster(decode(name)),
        _ => Page::NotFound,
    }
}

fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

#[cfg(test)]
mod tests;
