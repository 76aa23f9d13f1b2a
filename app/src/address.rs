//! A page and its state, as a URL.

use std::collections::BTreeMap;

use logvane_model::{DeployFilter, LogFilter, PipelineFilter};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b':');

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
    Node,
    /// The name that `Node` had in the instance that the reader came from.
    NodeName,
    Process,
    Search,
    Level,
    Subtask,
    Since,
    Until,
}

impl Key {
    const NAMES: [(Self, &str); 18] = [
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
        (Self::Node, "node"),
        (Self::NodeName, "name"),
        (Self::Process, "process"),
        (Self::Search, "q"),
        (Self::Level, "level"),
        (Self::Subtask, "subtask"),
        (Self::Since, "since"),
        (Self::Until, "until"),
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
        let page = path.strip_prefix(base).map_or(Page::NotFound, page_at);
        query.split('&').filter_map(|pair| pair.split_once('=')).fold(
            page.into(),
            |address, (name, value)| match Key::NAMES.iter().find(|(_, known)| *known == name) {
                Some((key, _)) => address.with(*key, &decode(&value.replace('+', " "))),
                None => address,
            },
        )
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

    /// An empty value removes the parameter.
    pub fn with(mut self, key: Key, value: &str) -> Self {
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
mod tests {
    use super::*;

    #[test]
    fn finds_pages_only_under_the_base_path() {
        let page = |url| Address::parse("/lv", url).page;
        assert_eq!(page("/lv"), Page::Pipelines);
        assert_eq!(page("/lv/?find=a"), Page::Pipelines);
        assert_eq!(page("/lv/explore/"), Page::Explore);
        assert_eq!(page("/lv/instances/a%2Fb+c"), Page::Instance("a/b+c".into()));
        assert_eq!(page("/lv/clusters/east"), Page::Cluster("east".into()));
        for url in ["/", "/explore", "/lvx", "/lv/instances/", "/lv/instances/a/b"] {
            assert_eq!(page(url), Page::NotFound, "{url}");
        }
    }

    #[test]
    fn any_text_survives_the_round_trip() {
        for text in ["a b+c", "100%25 &q=#?", "订单 \"超时\"", "/took \\d+/"] {
            let address = Address::from(Page::Instance(text.into())).with(Key::Search, text);
            assert_eq!(Address::parse("/lv", &address.href("/lv")), address);
        }
    }

    #[test]
    fn a_filter_leads_to_the_page_that_shows_its_lines() {
        let of_process = LogFilter { process: Some("tm".into()), ..LogFilter::default() };
        assert_eq!(Address::from(&of_process).href(""), "/explore?process=tm");
        let of_subtask = LogFilter { instance: Some("r".into()), subtask: Some(0), ..LogFilter::default() };
        assert_eq!(Address::from(&of_subtask).href(""), "/instances/r?subtask=0");
    }

    #[test]
    fn writes_one_tidy_form() {
        let address = Address::parse("", "/explore?level=warn&junk=1&since=&q=read+timed&process=tm:1");
        assert_eq!(address.href(""), "/explore?process=tm:1&q=read%20timed&level=warn");
        assert_eq!(address.without(&Key::FILTERS).href(""), "/explore?process=tm:1");
    }

    #[test]
    fn reads_filters_and_ignores_a_number_that_is_none() {
        let filter = |url| Address::parse("", url).log_filter();
        assert_eq!(filter("/explore?subtask=3").subtask, Some(3));
        assert_eq!(filter("/explore?subtask=x"), LogFilter::default());
        assert_eq!(filter("/explore?since=15m").since.as_deref(), Some("15m"));
    }
}
