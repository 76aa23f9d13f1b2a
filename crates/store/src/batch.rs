//! What a writer hands over at once, and its form on the way to a server.

use std::ops::RangeInclusive;

use logvane_model::{Owner, Time, limits};
use serde::{Deserialize, Serialize};

use crate::{
    FileCheckpoint, Link, Progress, Result, Source, SourceKind, StoreError,
    block::{Block, append_to},
    catalog::OwnerDetail,
};

/// Starts a batch on the wire; the last byte is its format.
const MAGIC: &[u8] = b"LOGVANE\x01";

/// Storing a batch twice adds nothing.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    pub(crate) blocks: Vec<Block>,
    pub(crate) facts: Facts,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Facts {
    pub sources: Vec<Source>,
    pub links: Vec<Link>,
    pub details: Vec<OwnerDetail>,
    /// These two are stored last, since they say that the blocks are durable.
    pub progress: Vec<Progress>,
    pub checkpoints: Vec<FileCheckpoint>,
    /// Its records were stored before, and only those that were lost since are wanted.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_reread: bool,
}

impl Batch {
    pub const MEDIA_TYPE: &str = "application/vnd.logvane.batch";

    pub fn records(&self) -> u64 {
        self.blocks.iter().map(|block| block.summary.counts.total()).sum()
    }

    /// The owner and the times of each block.
    pub fn contents(&self) -> impl Iterator<Item = (&Owner, RangeInclusive<Time>)> {
        let filled = self.blocks.iter().filter(|block| block.summary.counts.total() > 0);
        filled.map(|block| (&block.stream.owner, block.times()))
    }

    /// Whether all that it says is of files. Other sources are numbered by the server, or checked by it.
    pub fn is_of_files(&self) -> bool {
        let Facts { sources, progress, .. } = &self.facts;
        let named =
            sources.iter().map(|source| source.id).chain(progress.iter().map(|stretch| stretch.source));
        named.chain(self.blocks.iter().map(|block| block.key.source)).all(SourceKind::is_file)
    }

    /// Adds a batch that is to be stored after this one.
    pub fn append(&mut self, other: Self) {
        let Facts { sources, links, details, progress, checkpoints, is_reread: _ } = other.facts;
        self.blocks.extend(other.blocks);
        self.facts.sources.extend(sources);
        self.facts.links.extend(links);
        self.facts.details.extend(details);
        self.facts.progress.extend(progress);
        self.facts.checkpoints.extend(checkpoints);
    }

    /// Returns how many records that leaves out.
    pub fn drop_days_before(&mut self, day: u32) -> u64 {
        let expired = self.blocks.extract_if(.., |block| block.key.day() < day);
        expired.map(|block| block.summary.counts.total()).sum()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let facts = serde_json::to_string(&self.facts).expect("facts are plain data");
        let bodies: Vec<&[u8]> = self.blocks.iter().map(|block| &block.body[..]).collect();
        let mut bytes = MAGIC.to_vec();
        append_to(&mut bytes, &(facts, bodies));
        bytes
    }

    /// Its wire form as batches of at most `most` bytes, to be stored in this order.
    /// Only a single block or fact can be larger.
    pub fn into_pieces(mut self, most: usize) -> Vec<Vec<u8>> {
        let bytes = self.to_bytes();
        let Facts { sources, links, details, progress, checkpoints, is_reread } = &mut self.facts;
        let count =
            [sources.len(), links.len(), details.len(), self.blocks.len(), progress.len(), checkpoints.len()];
        let mut left = count.iter().sum::<usize>() / 2;
        if bytes.len() <= most || left == 0 {
            return vec![bytes];
        }
        let (sources, links, details) =
            (front(sources, &mut left), front(links, &mut left), front(details, &mut left));
        let blocks = front(&mut self.blocks, &mut left);
        let (progress, checkpoints) = (front(progress, &mut left), front(checkpoints, &mut left));
        let first = Self {
            blocks,
            facts: Facts { sources, links, details, progress, checkpoints, is_reread: *is_reread },
        };
        [first, self].into_iter().flat_map(|half| half.into_pieces(most)).collect()
    }

    /// Tells a batch of any format from a log line.
    pub fn is_one(bytes: &[u8]) -> bool {
        let name = &MAGIC[..MAGIC.len() - 1];
        bytes.strip_prefix(name).and_then(<[u8]>::first).is_some_and(|format| *format < b'\t')
    }

    /// Whether it is a batch in a format that only a later Logvane reads.
    pub fn is_newer(bytes: &[u8]) -> bool {
        Self::is_one(bytes) && bytes[..MAGIC.len()] > *MAGIC
    }

    /// Keys and summaries are worked out from the bodies, so a sender cannot make them disagree.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let bad = StoreError::BadBatch;
        if Self::is_newer(bytes) {
            // The collector keeps its lines and tries again.
            return Err(StoreError::Unavailable(
                "this batch is from a later Logvane; upgrade this server".into(),
            ));
        }
        let content =
            bytes.strip_prefix(MAGIC).ok_or(bad("it does not start as one; check both versions"))?;
        let (facts, bodies): (&str, Vec<&[u8]>) =
            postcard::from_bytes(content).or(Err(bad("it is cut short; send it again")))?;
        let (mut blocks, mut unpacked) = (Vec::new(), 0);
        for body in bodies {
            let block =
                Block::from_body(body.into()).or(Err(bad("a block in it is damaged; send it again")))?;
            unpacked += block.summary.bytes;
            if unpacked > limits::BATCH_BYTES as u64 {
                return Err(bad("it is too large when unpacked; send smaller batches"));
            }
            blocks.push(block);
        }
        Ok(Self {
            blocks,
            facts: serde_json::from_str(facts).or(Err(bad("its facts are damaged; send it again")))?,
        })
    }
}

/// Takes up to `left` items, and counts them off.
fn front<T>(items: &mut Vec<T>, left: &mut usize) -> Vec<T> {
    let count = items.len().min(*left);
    *left -= count;
    items.drain(..count).collect()
}
