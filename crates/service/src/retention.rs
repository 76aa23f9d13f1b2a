//! Drops the days that are too old or do not fit, and says so.

use std::{
    collections::{BTreeSet, HashSet},
    ops::Range,
    time::{Duration, Instant},
};

use logvane_model::{HeldBack, Owner, Result, StoreWarnings, Time};
use logvane_store::{
    Boundary, BoundaryKind, FactKey, Link, Source, Store,
    engine::{Disk, DiskLimit},
};

use crate::{
    Core,
    instances::Entry,
    room,
    trusted_time::{TrustedTime, millis},
};

/// Old records can arrive at any time, so days are looked over this often, and not only at midnight.
const SWEEP_EVERY: Duration = Duration::from_secs(600);
/// Deleted rows are cleared before any day is dropped for room, if they are one part in this many.
const WASTE_WORTH_CLEARING: u64 = 4;
/// A day that was dropped for room is not taken again while under one part in this many of the limit is left.
const NEARLY_FULL: u64 = 20;

/// What a server keeps.
#[derive(Clone, Copy, Default)]
pub struct Keeping {
    pub retention: Option<Duration>,
    pub max_disk: Option<u64>,
}

pub struct Keeper {
    keeping: Keeping,
    time: TrustedTime,
    /// When `time` was right.
    timed: Instant,
    swept: Option<Instant>,
    /// The days before this one were dropped for room.
    first_that_fitted: u32,
    warnings: StoreWarnings,
}

impl Keeper {
    /// Call it before anything is stored, which a wrong clock would stamp too.
    pub fn start(core: &Core, keeping: Keeping, trusts_clock: bool) -> Result<Self> {
        let time = if trusts_clock {
            TrustedTime::at(Time::now())
        } else {
            TrustedTime::remembered_by(&core.store)?
        };
        let mut keeper = Self {
            keeping,
            time,
            timed: Instant::now(),
            swept: None,
            first_that_fitted: 0,
            warnings: Default::default(),
        };
        keeper.read_clock();
        keeper.remember_time(&core.store);
        keeper.note_held_back(&core.store.days()?);
        keeper.publish(core)?;
        Ok(keeper)
    }

    /// It costs little unless something is due.
    pub fn tend(&mut self, core: &Core) -> Result<()> {
        let (first_kept, was_doubted) = (self.first_kept_day(), self.time.doubted.is_some());
        self.read_clock();
        let has_changed = (first_kept, was_doubted) != (self.first_kept_day(), self.time.doubted.is_some());
        if has_changed || self.swept.is_none_or(|last| last.elapsed() >= SWEEP_EVERY) {
            self.swept = None;
            self.remember_time(&core.store);
            let days = core.store.days()?;
            self.note_held_back(&days);
            if let Some(cutoff) = self.cutoff(self.time.now) {
                log_drop(&days, 0..cutoff.day(), "they are older than --retention");
                core.expire(cutoff)?;
            }
            self.swept = Some(Instant::now());
        }
        self.make_room(core)?;
        self.publish(core)
    }

    fn read_clock(&mut self) {
        let before = std::mem::replace(&mut self.timed, Instant::now());
        self.time = self.time.after(self.timed - before, Time::now(), self.keeping.retention);
    }

    /// A full disk must not keep retention from freeing it.
    fn remember_time(&self, store: &Store) {
        if let Err(error) = store.catalog().put(&self.time) {
            tracing::debug!("the time of this upkeep is not remembered: {error}");
        }
    }

    fn cutoff(&self, now: Time) -> Option<Time> {
        self.keeping.retention.map(|retention| now.plus_millis(-millis(retention)))
    }

    fn first_kept_day(&self) -> u32 {
        self.cutoff(self.time.now).map_or(0, Time::day)
    }

    /// Room goes by the machine's clock. After a long stop the trusted time lags, and its "today" would never be dropped.
    fn limit(&self) -> Option<DiskLimit> {
        self.keeping.max_disk.map(|bytes| DiskLimit { bytes, today: Time::now().day() })
    }

    fn note_held_back(&mut self, days: &BTreeSet<u32>) {
        let (clock, time) = (Time::now(), self.time);
        let by_clock = self.cutoff(clock).filter(|_| time.doubted.is_some()).map_or(0, Time::day);
        let days = days.range(self.first_kept_day()..).take_while(|day| **day < by_clock).count() as u32;
        let held_back = HeldBack { days, clock, expected: time.now, until: time.believed_from(clock) };
        let held_back = (days > 0).then_some(held_back);
        if let (Some(held_back), None) = (held_back, self.warnings.held_back) {
            tracing::warn!("{held_back}");
        }
        self.warnings.held_back = held_back;
    }

    fn make_room(&mut self, core: &Core) -> Result<()> {
        let Some(limit) = self.limit() else { return Ok(()) };
        let Some(disk) = core.store.disk()?.filter(|disk| disk.bytes > limit.bytes) else { return Ok(()) };
        if disk.waste > disk.bytes / WASTE_WORTH_CLEARING {
            core.store.clear_waste()?;
        }
        let disk = core.store.disk()?.unwrap_or(disk);
        let [past, ahead] = room::days_to_drop(&disk, limit);
        let days = disk.days.into_keys().collect();
        if !past.is_empty() {
            log_drop(&days, past.clone(), "the store is larger than --max-disk");
            self.first_that_fitted = past.end;
            core.expire(Time::start_of_day(past.end))?;
        }
        if !ahead.is_empty() {
            log_drop(&days, ahead.clone(), "they are dated ahead, and the store is larger than --max-disk");
            core.store.drop_days(ahead)?;
            core.forgot()?;
        }
        Ok(())
    }

    fn publish(&mut self, core: &Core) -> Result<()> {
        let (disk, limit) = (core.store.disk()?, self.limit());
        let mut first_kept = self.first_kept_day();
        if let Some(disk) = &disk {
            self.note_disk(disk);
        }
        if let Some((disk, limit)) = disk.as_ref().zip(limit) {
            core.store.limit_disk(limit);
            if disk.bytes > limit.bytes - limit.bytes / NEARLY_FULL {
                first_kept = first_kept.max(self.first_that_fitted);
            }
        }
        core.store.keep_from(first_kept);
        let mut probe = core.probe.lock();
        (probe.warnings, probe.store_bytes) = (self.warnings.clone(), disk.map(|disk| disk.bytes));
        Ok(())
    }

    fn note_disk(&mut self, disk: &Disk) {
        let full_in_days =
            room::days_until_full(disk, Time::now(), self.first_kept_day(), self.keeping.max_disk);
        let at_max_disk = self.limit().is_some_and(|limit| limit.is_reached(disk));
        if let (Some(days), None) = (full_in_days, self.warnings.disk_full_in_days) {
            tracing::warn!("{}", StoreWarnings::disk_will_fill(days));
        }
        if at_max_disk && !self.warnings.at_max_disk {
            tracing::warn!("{}", StoreWarnings::AT_MAX_DISK);
        }
        (self.warnings.disk_full_in_days, self.warnings.at_max_disk) = (full_in_days, at_max_disk);
    }
}

fn log_drop(days: &BTreeSet<u32>, dropped: Range<u32>, why: &str) {
    for day in days.range(dropped) {
        tracing::info!("dropping the logs of {:.10}: {why}", Time::start_of_day(*day).to_string());
    }
}

impl Core {
    fn expire(&self, cutoff: Time) -> Result<()> {
        self.store.expire(cutoff)?;
        let topics = self.kafka.lock().as_ref().map(|kafka| kafka.topics().to_vec()).unwrap_or_default();
        // A consumer names its partition, and pins its settings, only when it is given it.
        let is_being_read =
            |source: &Source| topics.iter().any(|topic| source.name.starts_with(&format!("kafka:{topic}/")));
        self.store.expire_sources(cutoff, is_being_read)?;
        let catalog = self.store.catalog();
        catalog.remove(&FactKey::ALL, |link| matches!(link, Link::Launch { time, .. } if *time < cutoff))?;
        let with_records: HashSet<Owner> =
            self.store.owners_and_links()?.0.into_iter().map(|known| known.owner).collect();
        let (mut unlinked, mut thinned) = (Vec::new(), Vec::new());
        for entry in self.fresh_index()?.entries() {
            // A job that Flink still lists stays, however quiet.
            let last_heard = match entry.leading_job() {
                Some(job) if self.clusters.job_page(job).is_some() => continue,
                Some(job) => job.ended.or(Some(job.seen)),
                None => entry.started,
            };
            if last_heard.is_none_or(|time| time < cutoff) && !self.has_records(entry, &with_records)? {
                self.forget_facts(entry)?;
                let (shared, own) = entry.shared_and_own_owners();
                unlinked.extend(own);
                thinned.extend(shared);
            }
        }
        self.store.remove_links(&unlinked)?;

        let index = self.fresh_index()?;
        thinned.retain(|owner| index.sharing(owner).next().is_none());
        let has_instance = HashSet::<&String>::from_iter(index.entries().flat_map(|entry| &entry.jobs));
        let is_spent = |link: &Link| match link {
            Link::Boundary(Boundary { job, time, kind, .. }) if *time < cutoff => {
                *kind == BoundaryKind::Forgotten { had_job_id: false } || !has_instance.contains(job)
            }
            _ => false,
        };
        catalog.remove(&FactKey::ALL, is_spent)?;
        if !thinned.is_empty() {
            self.store.remove_links(&thinned)?;
        }
        self.forgot()
    }

    fn has_records(&self, entry: &Entry, with_records: &HashSet<Owner>) -> Result<bool> {
        for (owner, _) in entry.owners.iter().filter(|(owner, _)| with_records.contains(owner)) {
            let Some(span) = entry.spans.get(owner) else { return Ok(true) };
            if !self.store.directory_within(owner, span)?.places.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
