//! The digest of an owner's day: stored whole, or put together from its hours and its small blocks.

use std::{collections::BTreeMap, sync::Arc};

use logvane_model::{Notice, Time};

use super::{
    Digest,
    kept::{Period, Slot, Stamp},
};
use crate::{
    block::{Damaged, FULL_BYTES},
    engine::Space,
    remove::Removal,
    search::{
        Search,
        listing::{Candidate, Interrupted, Pass, WAVE_BYTES, wave_len},
    },
};

pub(super) const HOUR_MILLIS: i64 = 3_600_000;

/// Why a day is read.
#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    /// What is worked out stays in memory for the next answer.
    Answer,
    /// What is worked out is stored, if it ended before `closed` and has at least `worth_bytes` of records.
    Keep { closed: Time, worth_bytes: u64, removal_before: &'a Option<Removal> },
}

/// One owner's blocks of one day.
pub(super) struct DayBlocks<'a> {
    pass: &'a Pass<'a>,
    purpose: Purpose<'a>,
    slot: Slot,
    blocks: Vec<Candidate>,
    pub notices: Vec<Notice>,
}

impl<'a> DayBlocks<'a> {
    /// The search of `pass` has one owner and all of its places.
    pub fn list(pass: &'a Pass<'a>, day: u32, purpose: Purpose<'a>) -> Result<Self, Interrupted> {
        let slot = Slot { owner: pass.search.scope[0].owner, day, period: Period::Day };
        Ok(Self {
            pass,
            purpose,
            slot,
            blocks: pass.candidates(day, &Search::ALL_TIME)?,
            notices: Vec::new(),
        })
    }

    pub fn digest<D: Digest>(&mut self) -> Result<Arc<D>, Interrupted> {
        let blocks = std::mem::take(&mut self.blocks);
        let end = Time::start_of_day(self.slot.day + 1);
        self.stored_or(Period::Day, end, &blocks, |day| {
            let (hours, small) = by_hour(&blocks);
            let mut sum = day.read::<D>(&small)?;
            for (hour, blocks) in &hours {
                sum.add(&*day.hour::<D>(*hour, blocks)?);
            }
            Ok(sum)
        })
    }

    /// Stores what is due and missing, and reads no more than that takes.
    pub fn keep_up<D: Digest>(&mut self) -> Result<(), Interrupted> {
        let end = Time::start_of_day(self.slot.day + 1);
        if self.is_due(Period::Day, end, &self.blocks) {
            return if self.has::<D>(Period::Day, &self.blocks)? {
                Ok(())
            } else {
                self.digest::<D>().map(drop)
            };
        }
        for (hour, blocks) in by_hour(&self.blocks).0 {
            let period = Period::Hour(hour);
            if self.is_due(period, self.end_of(hour), &blocks) && !self.has::<D>(period, &blocks)? {
                self.hour::<D>(hour, &blocks)?;
            }
        }
        Ok(())
    }

    fn hour<D: Digest>(&mut self, hour: u8, blocks: &[Candidate]) -> Result<Arc<D>, Interrupted> {
        self.stored_or(Period::Hour(hour), self.end_of(hour), blocks, |day| day.read(blocks))
    }

    fn stored_or<D: Digest>(
        &mut self,
        period: Period,
        end: Time,
        blocks: &[Candidate],
        work_out: impl FnOnce(&mut Self) -> Result<D, Interrupted>,
    ) -> Result<Arc<D>, Interrupted> {
        let (store, slot, stamp) = (self.pass.store, Slot { period, ..self.slot }, self.stamp::<D>(blocks));
        let is_due = self.is_due(period, end, blocks);
        // A digest would count the records of a body that is lost.
        let may_be_kept = end <= Time::now() && !store.engine.is_damaged(slot.day);
        if let Some(digest) = store.digests.get(stamp).filter(|_| may_be_kept && !is_due) {
            return Ok(digest);
        }
        let known = if may_be_kept { store.stored_digest(slot, stamp)? } else { None };
        let (notices_before, is_new) = (self.notices.len(), known.is_none());
        let digest = match known {
            Some(digest) => digest,
            None => {
                let mut digest = work_out(self)?;
                digest.settle();
                Arc::new(digest)
            }
        };
        match self.purpose {
            _ if !may_be_kept || self.notices.len() > notices_before => {}
            Purpose::Answer => store.digests.insert(stamp, &digest),
            Purpose::Keep { removal_before, .. } if is_due && is_new => {
                store.store_digest(slot, (stamp, slot.day + 1), &*digest, removal_before)?;
                if matches!(period, Period::Day) {
                    self.delete_hours::<D>()?;
                }
            }
            Purpose::Keep { .. } => {}
        }
        Ok(digest)
    }

    fn read<D: Digest>(&mut self, blocks: &[Candidate]) -> Result<D, Interrupted> {
        let (store, mut sum, mut unread) = (self.pass.store, D::default(), Vec::new());
        let is_sound = !store.engine.is_damaged(self.slot.day);
        for block in blocks {
            match store.digests.get::<D>(self.block_stamp::<D>(block)).filter(|_| is_sound) {
                Some(digest) => sum.add(&digest),
                None => unread.push(block.clone()),
            }
        }
        // A day that has ended is remembered whole.
        let is_open = Time::now().day() <= self.slot.day;
        let mut rest = &unread[..];
        while let Some(wave) = rest.split_off(..wave_len(rest, WAVE_BYTES)).filter(|wave| !wave.is_empty()) {
            let digests = self.pass.open(self.slot.day, wave, |rows, selected, _| D::of(&rows, &selected))?;
            for (block, digest) in wave.iter().zip(digests) {
                match digest {
                    Ok(digest) => {
                        sum.add(&digest);
                        if is_open && matches!(self.purpose, Purpose::Answer) {
                            store.digests.insert(self.block_stamp::<D>(block), &Arc::new(digest));
                        }
                    }
                    Err(Damaged) => self.notices.push(block.damage()),
                }
            }
        }
        Ok(sum)
    }

    fn is_due(&self, period: Period, end: Time, blocks: &[Candidate]) -> bool {
        let Purpose::Keep { closed, worth_bytes, .. } = self.purpose else { return false };
        // Two instances can share a day, and would take its row from each other.
        let is_own = matches!(period, Period::Hour(_))
            || self.pass.search.scope[0].whole_days_before(u32::MAX).contains(&self.slot.day);
        end <= closed && is_own && blocks.iter().map(bytes_of).sum::<u64>() >= worth_bytes
    }

    fn has<D: Digest>(&self, period: Period, blocks: &[Candidate]) -> Result<bool, Interrupted> {
        let head = self.pass.store.digest_head::<D>(Slot { period, ..self.slot })?;
        Ok(head.is_some_and(|(stamp, _)| stamp == self.stamp::<D>(blocks)))
    }

    fn delete_hours<D: Digest>(&self) -> Result<(), Interrupted> {
        let (engine, space) = (&self.pass.store.engine, Space::Day(self.slot.day));
        let key = |period| Slot { period, ..self.slot }.key::<D>();
        let hours = engine.scan(space, key(Period::Hour(0))..key(Period::Day))?;
        if !hours.is_empty() {
            engine.delete(space, hours.into_iter().map(|(key, _)| key).collect())?;
        }
        Ok(())
    }

    fn end_of(&self, hour: u8) -> Time {
        Time::start_of_day(self.slot.day).plus_millis((i64::from(hour) + 1) * HOUR_MILLIS)
    }

    fn stamp<D: Digest>(&self, blocks: &[Candidate]) -> Stamp {
        self.pass.store.stamp::<D>(&Vec::from_iter(blocks.iter().map(|block| self.block_stamp::<D>(block))))
    }

    /// The counts change when lines are marked as repeats, which leaves the key as it is.
    fn block_stamp<D: Digest>(&self, Candidate { block, window }: &Candidate) -> Stamp {
        let (times, positions) = (&window.times, &window.positions);
        let window = (times.start.millis(), times.end.millis(), positions.start, positions.end);
        let summary = block.summary.map(|summary| (summary.counts, summary.bytes));
        self.pass.store.stamp::<D>(&(block.key.to_bytes(), window, summary))
    }
}

/// The large blocks by the hour in which they end, and the small ones, which merging may still move.
fn by_hour(blocks: &[Candidate]) -> (BTreeMap<u8, Vec<Candidate>>, Vec<Candidate>) {
    let (mut hours, mut small) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for block in blocks {
        let hour = (block.block.key.latest.millis() / HOUR_MILLIS % 24) as u8;
        let is_large = bytes_of(block) >= FULL_BYTES as u64 / 2;
        if is_large { hours.entry(hour).or_default() } else { &mut small }.push(block.clone());
    }
    (hours, small)
}

fn bytes_of(block: &Candidate) -> u64 {
    block.block.summary.map_or(0, |summary| summary.bytes)
}
