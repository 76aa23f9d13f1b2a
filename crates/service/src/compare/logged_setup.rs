//! A deployment's configuration and chains as its JobManager's log has them, for one that was not watched.

use std::{collections::BTreeMap, sync::Arc};

use logvane_flink::{Plan, Vertex, operators_in_name};
use logvane_model::{LogFilter, Order, Result};
use logvane_parse::Lifecycle;
use logvane_store::Destination;

use crate::{
    Core,
    clusters::{VERSION_KEY, lasting_settings},
    instances::Entry,
};

const LINES: usize = 1000;
const PROPERTY: &str = " configuration property: ";

impl Core {
    /// `None` unless the log reaches back to its JobManager's start.
    pub(super) fn logged_settings(
        self: &Arc<Self>,
        entry: &Entry,
    ) -> Result<Option<BTreeMap<String, String>>> {
        let first = self.page(&lines_of(entry, "logger:JobMaster"), Order::Asc, None, 1)?.records.pop();
        let Some((time, process)) = first.and_then(|record| Some((record.time, record.process?))) else {
            return Ok(None);
        };
        let since_its_start = LogFilter {
            q: Some(r#"logger:GlobalConfiguration OR (logger:ClusterEntrypoint "(Version: ")"#.into()),
            process: Some(process),
            until: Some(time.plus_millis(1).to_string()),
            ..LogFilter::default()
        };
        let mut settings = BTreeMap::new();
        // Newest first, as a key that is loaded again replaces the one before.
        for record in self.page(&since_its_start, Order::Desc, None, LINES)?.records {
            if let Some((_, version)) = record.message.split_once("(Version: ") {
                settings.insert(VERSION_KEY.into(), version.split([',', ')']).take(1).collect());
                return Ok(Some(lasting_settings(settings, self.store.secrets())));
            }
            if let Some((key, value)) =
                record.message.split_once(PROPERTY).and_then(|(_, it)| it.split_once(", "))
            {
                settings.entry(key.to_owned()).or_insert_with(|| value.trim_end().to_owned());
            }
        }
        Ok(None)
    }

    /// Its chains with their latest parallelism, but with no inputs or descriptions.
    pub(super) fn logged_plan(self: &Arc<Self>, entry: &Entry) -> Result<Option<Plan>> {
        let first_subtasks = lines_of(entry, r#"logger:ExecutionGraph "(1/" "switched from CREATED""#);
        let mut vertices = BTreeMap::new();
        for record in self.page(&first_subtasks, Order::Desc, None, LINES)?.records {
            let step = Lifecycle::of(record.logger.as_deref().unwrap_or_default(), &record.message);
            let Some(Lifecycle::Task(task)) = step else { continue };
            // A restart of the whole job logs each chain again, and namesakes have different vertex ids.
            let vertex_id = record.message.rsplit('_').nth(2).unwrap_or_default().to_owned();
            vertices.entry((task.chain.to_owned(), vertex_id)).or_insert_with(|| Vertex {
                name: task.chain.into(),
                parallelism: Some(task.parallelism),
                operators: operators_in_name(task.chain),
                ..Vertex::default()
            });
        }
        Ok((!vertices.is_empty()).then(|| Plan { vertices: vertices.into_values().collect() }))
    }
}

fn lines_of(entry: &Entry, search: &str) -> LogFilter {
    LogFilter { q: Some(search.into()), instance: Some(entry.id.clone()), ..LogFilter::default() }
}
