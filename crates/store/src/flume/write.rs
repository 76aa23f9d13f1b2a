//! Goes on writing the Flume table after Flume has gone, for other programs that read it.

use std::{collections::BTreeMap, mem};

use hbase_thrift::hbase::{BatchMutation, Mutation, THbaseSyncClient};

use super::COLUMN;
use crate::{Result, Store, StoreError};

/// HBase refuses a longer key, and with it the whole call.
const KEY_BYTES: usize = 32_767;
/// Under the 2 MiB that a framed gateway takes.
const CALL_BYTES: usize = 1 << 20;
/// What Thrift adds to each row.
const ROW_OVERHEAD: usize = 50;

/// Rows on their way to the table. Writing one twice changes nothing.
#[derive(Default)]
pub struct FlumeRows {
    rows: Vec<BatchMutation>,
    bytes: usize,
}

impl FlumeRows {
    /// The key is the bytes before the first space, a dot and the offset; the cell is the rest.
    /// Flume writes no row for a message with no such key.
    pub fn add(&mut self, store: &Store, message: &[u8], offset: u64) -> Result<()> {
        let Some(space @ 1..) = memchr::memchr(b' ', message) else { return Ok(()) };
        let key = format!("{}.{offset}", String::from_utf8_lossy(&message[..space]));
        if key.len() > KEY_BYTES {
            return Ok(());
        }
        if self.bytes + message.len() > CALL_BYTES {
            self.write(store)?;
        }
        self.bytes += message.len() + ROW_OVERHEAD;
        let cell = Mutation::new(false, Vec::from(COLUMN), message[space + 1..].to_vec(), true);
        self.rows.push(BatchMutation::new(key.into_bytes(), vec![cell]));
        Ok(())
    }

    /// Returns once the rows are durable.
    pub fn write(&mut self, store: &Store) -> Result<()> {
        let Self { rows, .. } = mem::take(self);
        if rows.is_empty() {
            return Ok(());
        }
        let table = store
            .flume
            .as_ref()
            .ok_or(StoreError::Misconfigured("no --flume-table is given to write to".into()))?;
        table
            .gateway
            .call(|client| client.mutate_rows(table.name.clone().into(), rows.clone(), BTreeMap::new()))
    }
}
