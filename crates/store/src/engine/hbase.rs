//! The engine on HBase: one table, with heads and bodies in separate column families.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
    sync::Arc,
};

use hbase_thrift::hbase::{BatchMutation, ColumnDescriptor, Mutation, THbaseSyncClient};

use super::{
    Engine, Entry, Gateway, Row, Space,
    gateway::{Scan, only_cell},
    prefix_range,
};
use crate::{Result, StoreError};

const FAMILIES: [&str; 2] = ["b", "h"];
const BODY: &str = "b:v";
const HEAD: &str = "h:v";

const CALL_ROWS: usize = 2000;
/// Opening and closing a scanner costs about as much as reading this many heads.
const ROWS_PER_SCANNER: usize = 32;

pub struct Hbase {
    gateway: Arc<Gateway>,
    table: String,
}

impl Hbase {
    /// Creates the table if it is missing.
    pub fn open(gateway: Arc<Gateway>, table: &str) -> Result<Self> {
        let engine = Self { gateway, table: table.into() };
        match engine.gateway.families(table)? {
            None => engine.create()?,
            Some(families) if families == FAMILIES => {}
            Some(_) => {
                return Err(StoreError::Misconfigured(format!(
                    "HBase table {table} is not Logvane's; name another with --hbase-table, \
                     or read a Flume table with --flume-table"
                )));
            }
        }
        Ok(engine)
    }

    fn create(&self) -> Result<()> {
        // Bodies are compressed already, and every read asks for rows that exist.
        let family = |name: &str| ColumnDescriptor {
            name: Some(format!("{name}:").into()),
            max_versions: Some(1),
            compression: Some("NONE".into()),
            in_memory: Some(false),
            bloom_filter_type: Some("ROW".into()),
            bloom_filter_vector_size: Some(0),
            bloom_filter_nb_hashes: Some(0),
            block_cache_enabled: Some(true),
            time_to_live: Some(i32::MAX),
        };
        let created =
            self.gateway.call(|client| client.create_table(self.name(), FAMILIES.map(family).into()));
        match created {
            // Another server may have been quicker.
            Err(_) if self.gateway.families(&self.table)?.is_some() => Ok(()),
            Err(error) if error.to_string().contains("NamespaceNotFound") => {
                Err(StoreError::Misconfigured(format!(
                    "the namespace of {} does not exist, and Thrift cannot make one; \
                 run create_namespace in the HBase shell, or change --hbase-table",
                    self.table
                )))
            }
            created => created,
        }
    }

    fn name(&self) -> Vec<u8> {
        self.table.clone().into()
    }

    fn mutate(&self, rows: impl Iterator<Item = (Vec<u8>, Vec<Mutation>)>) -> Result<()> {
        let mut rows = rows.peekable();
        while rows.peek().is_some() {
            let (mut call, mut bytes) = (Vec::new(), 0);
            while let Some((key, cells)) =
                rows.next_if(|_| bytes < self.gateway.call_bytes() && call.len() < CALL_ROWS)
            {
                bytes += key.len() + cells.iter().flat_map(|cell| &cell.value).map(Vec::len).sum::<usize>();
                call.push(BatchMutation::new(key, cells));
            }
            self.gateway.call(|client| client.mutate_rows(self.name(), call.clone(), BTreeMap::new()))?;
        }
        Ok(())
    }

    fn heads(&self, scan: Scan<'_>) -> Result<Vec<Entry>> {
        let entries = self.gateway.scan(&self.table, &Scan { column: HEAD, ..scan })?;
        Ok(entries.into_iter().map(|(key, head)| (key.into_iter().skip(1).collect(), head)).collect())
    }

    fn cells(&self, space: Space, keys: &[Vec<u8>], column: &str) -> Result<Vec<Option<Vec<u8>>>> {
        let rows: Vec<_> = keys.iter().map(|key| row_key(space, key)).collect();
        let found = self.gateway.call(|client| {
            client.get_rows_with_columns(self.name(), rows.clone(), vec![column.into()], BTreeMap::new())
        })?;
        let mut found: HashMap<_, _> = found.into_iter().map(only_cell).collect();
        Ok(rows.iter().map(|row| found.remove(row)).collect())
    }
}

impl Engine for Hbase {
    fn put(&self, rows: Vec<Row>) -> Result<()> {
        // `Mutation::default()` would skip the write-ahead log.
        let cell = |column: &str, value| Mutation::new(false, Vec::from(column), value, true);
        self.mutate(rows.into_iter().map(|row| {
            let body = row.body.map(|body| cell(BODY, body));
            (row_key(row.space, &row.key), body.into_iter().chain([cell(HEAD, row.head)]).collect())
        }))
    }

    fn put_if_absent(&self, row: Row) -> Result<()> {
        let (key, cell) =
            (row_key(row.space, &row.key), Mutation::new(false, Vec::from(HEAD), row.head, true));
        // An empty value stands for no cell.
        let put = |client: &mut super::connection::Client| {
            client.check_and_put(
                self.name(),
                key.clone(),
                HEAD.into(),
                Vec::new(),
                cell.clone(),
                BTreeMap::new(),
            )
        };
        self.gateway.call(put).map(drop)
    }

    fn scan(&self, space: Space, keys: Range<Vec<u8>>) -> Result<Vec<Entry>> {
        let (start, stop) = (row_key(space, &keys.start), row_key(space, &keys.end));
        self.heads(Scan { start, stop, ..Scan::default() })
    }

    fn scan_back(&self, space: Space, keys: Range<Vec<u8>>, limit: usize) -> Result<Vec<Entry>> {
        let (start, stop) = (row_key(space, &keys.end), row_key(space, &keys.start));
        self.heads(Scan { start, stop, reversed: true, limit: Some(limit), ..Scan::default() })
    }

    /// Reads on past a range for as long as that reaches further ones for less than a scanner each.
    fn scan_each(&self, space: Space, ranges: &[Range<Vec<u8>>]) -> Result<Vec<Vec<Entry>>> {
        let (mut found, mut limit) = (Vec::new(), ROWS_PER_SCANNER);
        while let rest @ [next, .., last] = &ranges[found.len()..] {
            let (start, stop) = (row_key(space, &next.start), row_key(space, &last.end));
            let entries = self.heads(Scan { start, stop, limit: Some(limit), ..Scan::default() })?;
            let cut_at = entries.get(limit - 1).map(|(key, _)| key);
            let whole = rest.partition_point(|keys| cut_at.is_none_or(|key| keys.end <= *key));
            let at = |bound: &Vec<u8>| entries.partition_point(|(key, _)| key < bound);
            found.extend(rest[..whole].iter().map(|keys| entries[at(&keys.start)..at(&keys.end)].to_vec()));
            if whole == 0 {
                found.push(self.scan(space, next.clone())?);
            }
            limit = (whole.max(1) * ROWS_PER_SCANNER).min(CALL_ROWS);
        }
        if let Some(last) = ranges.get(found.len()) {
            found.push(self.scan(space, last.clone())?);
        }
        Ok(found)
    }

    fn head(&self, space: Space, key: &[u8]) -> Result<Option<Vec<u8>>> {
        Ok(self.cells(space, &[key.into()], HEAD)?.pop().flatten())
    }

    fn bodies(&self, space: Space, keys: &[Vec<u8>]) -> Result<Vec<Option<Vec<u8>>>> {
        self.cells(space, keys, BODY)
    }

    fn delete(&self, space: Space, keys: Vec<Vec<u8>>) -> Result<()> {
        let cells = FAMILIES.map(|family| Mutation::new(true, Vec::from(family), None, true));
        self.mutate(keys.iter().map(|key| (row_key(space, key), cells.to_vec())))
    }

    fn drop_day(&self, day: u32, prefixes: &[Vec<u8>]) -> Result<()> {
        let space = Space::Day(day);
        prefixes.iter().try_for_each(|prefix| {
            let rows = self.scan(space, prefix_range(prefix))?;
            self.delete(space, rows.into_iter().map(|(key, _)| key).collect())
        })
    }

    /// Whatever its name, the gateway runs a minor compaction, which may leave the files as they are.
    fn purge(&self, _spaces: &[Space]) -> Result<()> {
        self.gateway.call(|client| client.major_compact(self.name()))
    }

    fn is_shared(&self) -> bool {
        true
    }
}

/// Days share one tag, so that a block's key starts with its owner's hash and spreads over regions.
fn row_key(space: Space, key: &[u8]) -> Vec<u8> {
    [if space == Space::Catalog { b"c" } else { b"d" }, key].concat()
}
