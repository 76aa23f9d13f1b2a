//! Where digests are kept: in rows beside the blocks of a day, which go when it does, and in memory.

use std::{any::Any, collections::BTreeSet, sync::Arc};

use logvane_model::Owner;
use logvane_parse::{Secrets, secrets};
use quick_cache::{Weighter, sync::Cache};
use serde::Serialize;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::Digest;
use crate::{
    Destination, Result, Store,
    block::{BlockKey, append_to, hash_of},
    engine::{Row, Space, prefix_range},
    remove::Removal,
};

const CACHE_BYTES: u64 = 48 << 20;
const TYPICAL_BYTES: u64 = 4 << 10;
/// How much more a digest takes in memory than encoded.
const MEMORY_PER_BYTE: u64 = 6;
/// A larger one would not fit an HBase cell.
const ROW_BYTES: usize = 8 << 20;
/// Stands where a block's key has its place. The key is too short to be taken for a block's.
const MARK: &[u8] = b"\xff\xffdigest";

/// Changes with anything that would give another digest.
pub(super) type Stamp = u128;

#[derive(Clone, Copy)]
pub(super) enum Period {
    Hour(u8),
    Day,
    /// From this day on, up to the one that the row's head names.
    Past,
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub owner: u64,
    pub day: u32,
    pub period: Period,
}

impl Slot {
    pub fn key<D: Digest>(self) -> Vec<u8> {
        let period = match self.period {
            Period::Hour(hour) => hour,
            Period::Day => 24,
            Period::Past => 25,
        };
        [&BlockKey::owner_prefix(self.owner, self.day), MARK, &[D::KIND, period]].concat()
    }
}

pub(crate) fn is_digest_key(key: &[u8]) -> bool {
    let start = BlockKey::owner_prefix(0, 0).len();
    key.len() == start + MARK.len() + 2 && key[start..].starts_with(MARK)
}

type Cached = (Arc<dyn Any + Send + Sync>, u64);

#[derive(Clone)]
struct ByBytes;

impl Weighter<Stamp, Cached> for ByBytes {
    fn weight(&self, _: &Stamp, (_, bytes): &Cached) -> u64 {
        *bytes
    }
}

/// Nothing in it ever goes out of date: other blocks have another stamp.
pub(crate) struct DigestCache(Cache<Stamp, Cached, ByBytes>);

impl Default for DigestCache {
    fn default() -> Self {
        Self(Cache::with_weighter((CACHE_BYTES / TYPICAL_BYTES) as usize, CACHE_BYTES, ByBytes))
    }
}

impl DigestCache {
    pub(super) fn get<D: Digest>(&self, stamp: Stamp) -> Option<Arc<D>> {
        self.0.get(&stamp)?.0.downcast().ok()
    }

    pub(super) fn insert<D: Digest>(&self, stamp: Stamp, digest: &Arc<D>) {
        let encoded = postcard::experimental::serialized_size(&**digest).unwrap_or_default();
        self.0.insert(stamp, (digest.clone(), size_of::<D>() as u64 + encoded as u64 * MEMORY_PER_BYTE));
    }
}

impl Store {
    /// The edition of the rules that mask what a digest quotes, or 0.
    pub(super) fn masking_rules(&self) -> u8 {
        if self.secrets() == Secrets::Mask { secrets::RULES } else { 0 }
    }

    pub(super) fn stamp<D: Digest>(&self, covered: &impl Serialize) -> Stamp {
        let mut bytes = vec![D::KIND, D::RULES, self.masking_rules()];
        append_to(&mut bytes, covered);
        xxh3_128(&bytes)
    }

    /// The stamp of a stored digest, and the day that it ends before.
    pub(super) fn digest_head<D: Digest>(&self, slot: Slot) -> Result<Option<(Stamp, u32)>> {
        let head = self.engine.head(Space::Day(slot.day), &slot.key::<D>())?;
        Ok(head.and_then(|head| postcard::from_bytes(&head).ok()))
    }

    /// One that is missing, stale or damaged is `None`.
    pub(super) fn stored_digest<D: Digest>(&self, slot: Slot, stamp: Stamp) -> Result<Option<Arc<D>>> {
        let body = self.engine.bodies(Space::Day(slot.day), &[slot.key::<D>()])?.pop().flatten();
        let decode = |body: Vec<u8>| {
            let (checksum, packed) = body.split_first_chunk()?;
            let is_wanted = u128::from_le_bytes(*checksum) == checksum_of(stamp, packed);
            let bytes = is_wanted.then(|| zstd::decode_all(packed).ok())??;
            postcard::from_bytes(&bytes).ok()
        };
        Ok(body.and_then(decode).map(Arc::new))
    }

    /// Stores a digest of blocks that were listed after `removal_before`.
    pub(super) fn store_digest<D: Digest>(
        &self,
        slot: Slot,
        head: (Stamp, u32),
        digest: &D,
        removal_before: &Option<Removal>,
    ) -> Result<()> {
        let (mut head_bytes, mut bytes) = (Vec::new(), Vec::new());
        append_to(&mut head_bytes, &head);
        append_to(&mut bytes, digest);
        let packed = zstd::bulk::compress(&bytes, zstd::DEFAULT_COMPRESSION_LEVEL);
        let Some(packed) = packed.ok().filter(|packed| packed.len() <= ROW_BYTES) else { return Ok(()) };
        let body = [&checksum_of(head.0, &packed).to_le_bytes()[..], &packed].concat();
        let (space, key) = (Space::Day(slot.day), slot.key::<D>());
        self.engine.put_merged(vec![Row { space, key: key.clone(), head: head_bytes, body: Some(body) }])?;

        // It may quote what was forgotten meanwhile.
        if Removal::last_of(&self.catalog, Removal::ANYTHING)? != *removal_before {
            self.engine.delete(space, vec![key])?;
            self.engine.purge(&[space])?;
        }
        Ok(())
    }

    /// Deletes the digests that an owner has in these days, with the text that they quote.
    pub(crate) fn delete_digests(&self, owner: &Owner, days: &BTreeSet<u32>) -> Result<()> {
        for &day in days {
            let prefix = [&BlockKey::owner_prefix(hash_of(owner), day), MARK].concat();
            let rows = self.engine.scan(Space::Day(day), prefix_range(&prefix))?;
            let keys = Vec::from_iter(rows.into_iter().map(|(key, _)| key).filter(|key| is_digest_key(key)));
            if !keys.is_empty() {
                self.engine.delete(Space::Day(day), keys)?;
            }
        }
        Ok(())
    }
}

fn checksum_of(stamp: Stamp, packed: &[u8]) -> u128 {
    stamp ^ u128::from(xxh3_64(packed))
}
