//! Lines that a sender posts and numbers itself, as the jar does, so that a resend adds nothing.

use std::collections::BTreeMap;

use logvane_model::{Time, limits};
use logvane_parse::Parser;
use logvane_store::{Fact, FactKey, Progress, Result, Source, SourceKind, Store, Writer};

/// Stores each line of `text` as one record, the first at `position`, and returns how many there are.
/// The sender numbers its lines from 0 with no holes, and has one request in flight.
pub fn store_numbered(
    store: &Store,
    parser: &mut Parser,
    sender: &str,
    position: u64,
    text: &str,
) -> Result<u64> {
    let (catalog, id) = (store.catalog(), SourceKind::Pushed.id(&sender));
    let source = match catalog.get(&FactKey::ALL.number(id.0))? {
        Some(source) => source,
        None => {
            let source = Source { id, name: format!("http:{sender}"), first_seen: Time::now() };
            catalog.put(&source)?;
            source
        }
    };
    // One row covers all of the sender's requests, however many there are.
    let start = Progress { source: id, from: 0, next: 0, days: BTreeMap::new() };
    let mut progress = catalog.get(&start.key())?.unwrap_or(start);

    let (mut writer, mut records) = (Writer::new(store), 0);
    let process = &sender[..sender.floor_char_boundary(limits::NAME_BYTES)];
    for (position, line) in (position..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let event = parser.parse(line).in_process(process);
        let time = event.time.unwrap_or(source.first_seen);
        writer.append(id, position, time, &event)?;
        progress.next = progress.next.max(position + 1);
        progress.days.entry(time.day()).and_modify(|last| *last = position.max(*last)).or_insert(position);
        records += 1;
    }
    writer.commit(None)?;
    catalog.put(&progress)?;
    Ok(records)
}
