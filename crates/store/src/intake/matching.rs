//! Tells which lines of a file are also among those that a process sent.

use std::{cmp::Reverse, collections::BTreeMap, mem, ops::RangeInclusive};

use foldhash::{HashMap, HashSet};
use logvane_model::{SourceId, Time};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::processes::Logged;
use crate::{
    Rows, SourceKind,
    block::{Damaged, Part},
};

/// A container's line has the time at which its output was read, which is this late at most.
pub const CONTAINER_DELAY_MILLIS: i64 = 1000;
/// Routes print stack traces and cut long lines in their own ways, so only a line's start is compared.
const COMPARED_BYTES: usize = 1024;

/// One record, as far as it takes to tell a repeat.
#[derive(Clone, Copy)]
pub struct Line {
    /// A hash of its level and its first line.
    text: u64,
    time: Time,
    /// Of all of it but its stack frames.
    detail: u64,
    position: u64,
    is_container: bool,
}

/// Who wrote some lines: the process, its host, and for a file the source.
pub type Author = (String, String, Option<SourceId>);

pub fn add_lines(
    rows: &Rows,
    part: &Part,
    logged: &Logged,
    times: &RangeInclusive<Time>,
    lines: &mut BTreeMap<Author, Vec<Line>>,
) -> Result<(), Damaged> {
    let origins = rows.origins()?;
    if !origins.iter().any(|origin| logged.contains_key(origin.process)) {
        return Ok(());
    }
    let (sites, shape_of, origin_of) = (rows.sites()?, rows.shape_of()?, rows.origin_of()?);
    let (id_of, mut messages) = (rows.ids()?, rows.messages()?);
    let mut by_origin: HashMap<u32, Vec<Line>> = HashMap::default();
    for row in 0..rows.len() {
        let (id, origin) = (id_of(row), origin_of[row as usize]);
        if times.contains(&id.time) && part.positions.contains(&id.position) {
            let mut texts = messages.get(row)?.trim().lines().map(|line| line.trim_end().as_bytes());
            let first_line = texts.next().unwrap_or_default();
            let level = sites[shape_of[row as usize] as usize].level.map_or(0, |level| level as u64 + 1);
            let text = xxh3_64_with_seed(&first_line[..first_line.len().min(COMPARED_BYTES)], level);
            let causes = texts.filter(|line| line.first().is_some_and(|byte| !byte.is_ascii_whitespace()));
            let detail =
                causes.fold(xxh3_64_with_seed(first_line, level), |hash, line| xxh3_64_with_seed(line, hash));
            let is_container = origins[origin as usize].stdio.is_some();
            by_origin.entry(origin).or_default().push(Line {
                text,
                time: id.time,
                detail,
                position: id.position,
                is_container,
            });
        }
    }
    for (origin, found) in by_origin {
        let origin = &origins[origin as usize];
        // A container's host is the machine, and the jar's is the container.
        let host = if origin.stdio.is_some() { "" } else { origin.host };
        if logged.contains_key(origin.process) {
            let source = SourceKind::is_file(rows.source).then_some(rows.source);
            lines.entry((origin.process.into(), host.into(), source)).or_default().extend(found);
        }
    }
    Ok(())
}

/// The files' lines that a sender has too, by source and position. Each sent line stands for one.
pub fn repeats_among(
    files: &BTreeMap<Author, Vec<Line>>,
    mut senders: BTreeMap<Author, Vec<Line>>,
) -> HashSet<(SourceId, u64)> {
    let mut pairs = Vec::new();
    for (file, lines) in files {
        let candidates = senders.iter().filter(|(sender, _)| may_share_a_host(file, sender));
        let mut scores = Vec::from_iter(
            candidates
                .map(|(sender, sent)| (matches(lines, sent).len(), most_in_common(lines, sent), sender)),
        );
        scores.sort_unstable();
        // Names can be alike by chance. One process agrees with itself on most lines, and more than any other does.
        if let Some((score, most, sender)) = scores.pop()
            && 2 * score >= most
            && scores.last().is_none_or(|(second, ..)| *second < score)
        {
            pairs.push((Reverse(score), file, sender.clone()));
        }
    }
    pairs.sort_unstable();
    let mut repeats = HashSet::default();
    for (_, file, sender) in pairs {
        let (Some(source), Some(sent)) = (file.2, senders.get_mut(&sender)) else { continue };
        let (positions, taken): (Vec<_>, HashSet<_>) = matches(&files[file], sent).into_iter().unzip();
        repeats.extend(positions.into_iter().map(|position| (source, position)));
        *sent = (0..sent.len()).filter(|index| !taken.contains(index)).map(|index| sent[index]).collect();
    }
    repeats
}

/// How many lines the one with fewer has, in the time that both have reached.
fn most_in_common(file: &[Line], sent: &[Line]) -> usize {
    let lines_within = |lines: &[Line], other: &[Line]| {
        let times = || other.iter().map(|line| line.time);
        let span = times().min()..=times().max();
        lines.iter().filter(|line| span.contains(&Some(line.time))).count()
    };
    lines_within(file, sent).min(lines_within(sent, file))
}

/// A collector may run outside the container that the sender runs in, whose name the file then has.
fn may_share_a_host((process, host, _): &Author, (_, other, _): &Author) -> bool {
    let [host, other] = [host, other].map(|name| name.split('.').next().unwrap_or_default());
    host.is_empty() || host.eq_ignore_ascii_case(other) || process.contains(other)
}

/// For each line of a file that was also sent, its position and the sent line's index.
///
/// Lines that agree in every detail pair first, so that of two failures the one that was not sent stays.
fn matches(file: &[Line], sent: &[Line]) -> Vec<(u64, usize)> {
    let (mut file, mut sent) = (file.to_vec(), Vec::from_iter(sent.iter().copied().zip(0..)));
    let mut found = Vec::new();
    for key in [|line: &Line| line.detail, |line: &Line| line.text] {
        file.sort_unstable_by_key(|line| (key(line), line.time, line.position));
        sent.sort_unstable_by_key(|(line, index)| (key(line), line.time, *index));
        let (mut others, mut passed_over) = (mem::take(&mut sent).into_iter().peekable(), Vec::new());
        file.retain(|line| {
            // A shipper rounds the time that a collector cuts off.
            let (before, after) = if line.is_container { (CONTAINER_DELAY_MILLIS, 1) } else { (0, 0) };
            let (earliest, latest) = (line.time.plus_millis(-before), line.time.plus_millis(after));
            while let Some(other) =
                others.next_if(|(other, _)| (key(other), other.time) < (key(line), earliest))
            {
                passed_over.push(other);
            }
            let same = others.next_if(|(other, _)| key(other) == key(line) && other.time <= latest);
            found.extend(same.map(|(_, index)| (line.position, index)));
            same.is_none()
        });
        sent = passed_over.into_iter().chain(others).collect();
    }
    found
}
