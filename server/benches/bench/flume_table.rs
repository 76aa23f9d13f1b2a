//! The table that Flume fills, read straight through the Thrift gateway as its users read it.

use std::{collections::BTreeMap, net::TcpStream};

use anyhow::{Context, Result, bail, ensure};
use hbase_thrift::hbase::{HbaseSyncClient, THbaseSyncClient, TScan};
use thrift::{
    protocol::{TBinaryInputProtocol, TBinaryOutputProtocol},
    transport::{TBufferedReadTransport, TBufferedWriteTransport},
};

use crate::{
    measure::median_millis,
    question::{Answer, PAGE, Question},
    workload::{LOUDEST_NODE, LOUDEST_RUN},
};

pub const TABLE: &str = "xz:_log_flink";

pub struct Gateway(
    HbaseSyncClient<
        TBinaryInputProtocol<TBufferedReadTransport<TcpStream>>,
        TBinaryOutputProtocol<TBufferedWriteTransport<TcpStream>>,
    >,
);

impl Gateway {
    pub fn connect(address: &str) -> Result<Self> {
        let socket = TcpStream::connect(address)?;
        socket.set_nodelay(true)?;
        let input = TBufferedReadTransport::with_capacity(64 << 10, socket.try_clone()?);
        let output = TBinaryOutputProtocol::new(TBufferedWriteTransport::new(socket), true);
        Ok(Self(HbaseSyncClient::new(TBinaryInputProtocol::new(input, true), output)))
    }

    pub fn create_like_flumes(&mut self, table: &str) -> Result<()> {
        let families = self.0.get_column_descriptors(TABLE.into())?.into_values().collect();
        Ok(self.0.create_table(table.into(), families)?)
    }

    /// How many of these rows are written.
    pub fn count_present(&mut self, table: &str, keys: &[String]) -> Result<usize> {
        let keys = keys.iter().map(|key| key.clone().into()).collect();
        Ok(self.0.get_rows(table.into(), keys, BTreeMap::new())?.len())
    }

    /// Thrift1 has no call for this, but a table is flushed when it is disabled.
    pub fn flush(&mut self, table: &str) -> Result<()> {
        self.0.disable_table(table.into())?;
        Ok(self.0.enable_table(table.into())?)
    }

    /// Checks the answer of a reversed scan, filtered on the server, then times it.
    pub fn time(&mut self, question: &Question, expected: &Answer) -> Result<f64> {
        let Question::Newest { only_errors, text, .. } = question else { bail!("a scan cannot answer this") };
        let wanted = if *only_errors { Some("] ERROR ") } else { text.as_deref() };
        let filter = wanted.map(|text| format!("ValueFilter(=, 'substring:{text}')"));
        let mut answer = Answer::new();
        for key in self.newest_keys(&filter)? {
            let millis = String::from_utf8(key)?.split('.').nth(2).context("a key has no time")?.parse()?;
            *answer.entry((millis, String::new())).or_default() += 1;
        }
        ensure!(answer == *expected, "the Flume table gave {answer:?}, not {expected:?}");
        median_millis(|| self.newest_keys(&filter).map(drop))
    }

    fn newest_keys(&mut self, filter: &Option<String>) -> Result<Vec<Vec<u8>>> {
        let scan = TScan {
            start_row: Some(format!("{LOUDEST_RUN}.{LOUDEST_NODE}/").into()),
            stop_row: Some(format!("{LOUDEST_RUN}.{LOUDEST_NODE}.").into()),
            timestamp: None,
            columns: Some(vec!["logInfo:body".into()]),
            caching: Some(PAGE as i32),
            filter_string: filter.clone().map(Into::into),
            batch_size: None,
            sort_columns: None,
            reversed: Some(true),
            cache_blocks: None,
        };
        let scanner = self.0.scanner_open_with_scan(TABLE.into(), scan, BTreeMap::new())?;
        let rows = self.0.scanner_get_list(scanner, PAGE as i32)?;
        self.0.scanner_close(scanner)?;
        Ok(rows.into_iter().filter_map(|row| row.row).collect())
    }
}
