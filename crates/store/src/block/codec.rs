//! A block's body: the format byte, a checksum, then its columns and its text as two zstd frames.

use std::{cell::RefCell, sync::Arc};

use logvane_model::{SourceId, Stream, limits};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;
use zstd::bulk::{Compressor, Decompressor};

use super::{BLOCK_FORMAT, Damaged, Extent, FULL_BYTES, Rows, append_to, rows::Dictionary};

/// Level 3 gains under 3% on Flink's logs.
const ZSTD_LEVEL: i32 = 1;

/// No block unpacks to more: merging can double a full one, and its last record may be the largest.
const UNPACKED_BYTES: usize = 4 * (FULL_BYTES + limits::RECORD_BYTES);

thread_local! {
    // Setting up a context costs more than a small block does.
    static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::new(Compressor::new(ZSTD_LEVEL).unwrap_or_default());
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

#[derive(Serialize, Deserialize)]
struct Frames<'a> {
    columns_len: usize,
    columns: &'a [u8],
    text: &'a [u8],
}

/// Times and positions are differences from the row before.
#[derive(Serialize, Deserialize)]
struct Columns<'a> {
    stream: Arc<Stream>,
    source: u64,
    extent: Extent,
    times: Vec<i64>,
    positions: Vec<u64>,
    lengths: Vec<u32>,
    #[serde(borrow)]
    sites: (u32, &'a [u8], Vec<u32>),
    #[serde(borrow)]
    origins: (u32, &'a [u8], Vec<u32>),
}

pub(super) fn encode(rows: &Rows) -> Result<Vec<u8>, Damaged> {
    let columns = Columns {
        stream: rows.stream.clone(),
        source: rows.source.0,
        extent: rows.extent,
        times: differences(&rows.times, i64::wrapping_sub),
        positions: differences(&rows.positions, u64::wrapping_sub),
        lengths: differences(&rows.ends, u32::wrapping_sub),
        sites: (rows.sites.len, &rows.sites.values, rows.sites.indexes.clone()),
        origins: (rows.origins.len, &rows.origins.values, rows.origins.indexes.clone()),
    };
    let mut plain = Vec::new();
    append_to(&mut plain, &columns);
    let pack = |bytes| COMPRESSOR.with_borrow_mut(|zstd| zstd.compress(bytes)).or(Err(Damaged));
    let (columns, text) = (pack(&plain)?, pack(rows.text()?.as_bytes())?);
    let mut frames = Vec::with_capacity(columns.len() + text.len() + 16);
    append_to(&mut frames, &Frames { columns_len: plain.len(), columns: &columns, text: &text });
    Ok([&[BLOCK_FORMAT][..], &xxh3_64(&frames).to_be_bytes(), &frames].concat())
}

pub(super) fn decode(body: &[u8]) -> Result<Rows, Damaged> {
    let (checksum, frames) =
        body.strip_prefix(&[BLOCK_FORMAT]).and_then(<[u8]>::split_first_chunk).ok_or(Damaged)?;
    if u64::from_be_bytes(*checksum) != xxh3_64(frames) {
        return Err(Damaged);
    }
    let frames: Frames<'_> = postcard::from_bytes(frames).or(Err(Damaged))?;
    let plain = unpack(frames.columns, frames.columns_len)?;
    let columns: Columns<'_> = postcard::from_bytes(&plain).or(Err(Damaged))?;
    let len = columns.times.len();
    let dictionary = |(count, values, indexes): (u32, &[u8], Vec<u32>)| {
        let sound = indexes.len() == len && indexes.iter().all(|index| *index < count);
        sound.then(|| Dictionary { values: values.into(), len: count, indexes }).ok_or(Damaged)
    };
    if columns.positions.len() != len || columns.lengths.len() != len {
        return Err(Damaged);
    }
    Ok(Rows {
        stream: columns.stream,
        source: SourceId(columns.source),
        extent: columns.extent,
        times: running_sums(columns.times, i64::wrapping_add),
        positions: running_sums(columns.positions, u64::wrapping_add),
        sites: dictionary(columns.sites)?,
        origins: dictionary(columns.origins)?,
        ends: running_sums(columns.lengths, u32::saturating_add),
        text: Default::default(),
        packed_text: frames.text.into(),
    })
}

pub(super) fn unpack_text(rows: &Rows) -> Result<String, Damaged> {
    let text = String::from_utf8(unpack(&rows.packed_text, rows.text_len())?).or(Err(Damaged))?;
    rows.ends.iter().all(|end| text.is_char_boundary(*end as usize)).then_some(text).ok_or(Damaged)
}

fn unpack(frame: &[u8], len: usize) -> Result<Vec<u8>, Damaged> {
    DECOMPRESSOR.with_borrow_mut(|zstd| zstd.decompress(frame, len.min(UNPACKED_BYTES))).or(Err(Damaged))
}

fn differences<T: Copy + Default>(values: &[T], minus: impl Fn(T, T) -> T) -> Vec<T> {
    let mut before = T::default();
    values.iter().map(|value| minus(*value, std::mem::replace(&mut before, *value))).collect()
}

fn running_sums<T: Copy + Default>(mut values: Vec<T>, plus: impl Fn(T, T) -> T) -> Vec<T> {
    let mut sum = T::default();
    for value in &mut values {
        sum = plus(sum, *value);
        *value = sum;
    }
    values
}
