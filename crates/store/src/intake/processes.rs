//! Finds the processes whose lines come both in a file and by another route, going by their names.
//!
//! | A file's process | Is the sender that calls itself |
//! |---|---|
//! | `tm.log`, or `cluster/tm.log` when pulled | `host:/any/folder/tm.log`, `tm.log` or `tm` |
//! | `container_01/taskmanager.log` | `container_01` |
//! | `namespace/pod/container` | that, or `pod:` and anything |

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::RangeInclusive,
    time::{Duration, Instant},
};

use foldhash::HashMap;
use logvane_model::{Owner, Time};

use super::directory::process_rows;
use crate::{FactKey, Result, Store, block::Block, catalog::ProcessOwner};

/// What other servers have added is loaded this often, and so seldom that it takes little of the time.
const RELOAD_EVERY: Duration = Duration::from_secs(1);
const RELOAD_REST: u32 = 100;
/// YARN's first container, which runs the JobManager.
const FIRST_CONTAINER: &str = "_000001";

#[derive(Default)]
pub(super) struct Processes {
    /// By each alias, those in files and those that send.
    by_alias: HashMap<String, [Logged; 2]>,
    /// When it was loaded, and how long that took.
    loaded: Option<(Instant, Duration)>,
}

/// Processes, with the owners that each has logged for.
pub(super) type Logged = BTreeMap<String, BTreeSet<Owner>>;

/// Files and senders that may be one process, and the times of one day in which either has new records.
pub(super) struct Overlap {
    pub files: Logged,
    pub senders: Logged,
    pub times: RangeInclusive<Time>,
}

impl Processes {
    pub fn outdate(&mut self) {
        self.loaded = None;
    }

    fn add(&mut self, row: &ProcessOwner) {
        for alias in aliases(row) {
            let [files, senders] = self.by_alias.entry(alias).or_default();
            let side = if row.by_file { files } else { senders };
            side.entry(row.process.clone()).or_default().insert(row.owner.clone());
        }
    }
}

impl Store {
    pub(super) fn overlaps_of(&self, blocks: &[Block]) -> Result<Vec<Overlap>> {
        let spans = blocks.iter().flat_map(|block| process_rows(block).map(|row| (row, block.times())));
        self.overlaps_in(&Vec::from_iter(spans))
    }

    /// Each span lies within one day.
    pub(super) fn overlaps_in(&self, spans: &[(ProcessOwner, RangeInclusive<Time>)]) -> Result<Vec<Overlap>> {
        let mut known = self.intake.processes.lock();
        let is_stale = |(at, took): (Instant, Duration)| at.elapsed() > RELOAD_EVERY.max(took * RELOAD_REST);
        if !spans.is_empty() && known.loaded.is_none_or(|loaded| self.is_shared() && is_stale(loaded)) {
            let (began, mut fresh) = (Instant::now(), Processes::default());
            self.catalog.list(&FactKey::ALL)?.iter().for_each(|row| fresh.add(row));
            *known = Processes { loaded: Some((Instant::now(), began.elapsed())), ..fresh };
        }
        spans.iter().for_each(|(row, _)| known.add(row));

        // By a file's process and a day.
        let mut overlaps: BTreeMap<(&String, u32), Overlap> = BTreeMap::new();
        for (row, times) in spans {
            for [files, senders] in aliases(row).iter().filter_map(|alias| known.by_alias.get(alias)) {
                let touched = files.iter().filter(|(name, _)| !row.by_file || **name == row.process);
                for (name, owners) in touched.filter(|_| !senders.is_empty()) {
                    let overlap = overlaps.entry((name, times.start().day())).or_insert_with(|| Overlap {
                        files: [(name.clone(), owners.clone())].into(),
                        senders: known.senders_like(name),
                        times: times.clone(),
                    });
                    let (start, end) = overlap.times.clone().into_inner();
                    overlap.times = start.min(*times.start())..=end.max(*times.end());
                }
            }
        }
        Ok(overlaps.into_values().collect())
    }
}

impl Processes {
    fn senders_like(&self, file: &str) -> Logged {
        let sides = file_aliases(file).into_iter().filter_map(|alias| self.by_alias.get(&alias));
        sides.flat_map(|[_, senders]| senders.clone()).collect()
    }
}

fn aliases(row: &ProcessOwner) -> Vec<String> {
    if row.by_file { file_aliases(&row.process) } else { sender_aliases(&row.process) }
}

fn file_aliases(process: &str) -> Vec<String> {
    match Vec::from_iter(process.split('/'))[..] {
        _ if process.ends_with(".log") => log_aliases(process),
        [_, host, _] | [host] => vec![process.into(), format!("@{host}")],
        _ => vec![process.into()],
    }
}

fn sender_aliases(process: &str) -> Vec<String> {
    let mut aliases = if process.ends_with(".log") { log_aliases(process) } else { vec![process.into()] };
    aliases.extend(process.split_once(':').map(|(host, _)| format!("@{host}")));
    aliases.extend(process.ends_with(FIRST_CONTAINER).then(|| "jobmanager".into()));
    aliases
}

/// A log file's name, and its folder where every container has a file of that name.
fn log_aliases(path: &str) -> Vec<String> {
    let mut parts = path.trim_end_matches(".log").rsplit(['/', '\\']);
    let name = parts.next().and_then(|name| name.rsplit(':').next()).unwrap_or_default();
    let folder = parts.next().filter(|_| matches!(name, "taskmanager" | "jobmanager"));
    [name].into_iter().chain(folder).map(Into::into).collect()
}
