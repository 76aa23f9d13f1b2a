//! Calls to HBase's Thrift1 gateways, with failover, and the scan that both of their users need.

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicUsize, Ordering},
    time::Instant,
};

use hbase_thrift::hbase::{IOError, IllegalArgument, THbaseSyncClient, TRowResult, TScan};
use parking_lot::Mutex;

use super::{Entry, GatewayOptions, connection::Client};
use crate::{Result, StoreError};

/// Each open socket holds one of the gateway's threads.
const IDLE_CONNECTIONS: usize = 8;
const ROWS_PER_FETCH: usize = 2000;

pub struct Gateway {
    addresses: Vec<String>,
    /// The one that answered last. All calls go there until it fails.
    current: AtomicUsize,
    options: GatewayOptions,
    idle: Mutex<Vec<Client>>,
}

/// One column of a range of rows. `start` is the first row read, so it is the higher key when
/// `reversed`; `stop` is never read.
#[derive(Default)]
pub(crate) struct Scan<'a> {
    pub column: &'a str,
    pub start: Vec<u8>,
    pub stop: Vec<u8>,
    pub reversed: bool,
    pub limit: Option<usize>,
    pub filter: Option<&'a str>,
}

impl Gateway {
    pub fn new(addresses: &str) -> Self {
        Self::with(addresses, GatewayOptions::default())
    }

    /// Takes one `host:port` or several with commas between them, and connects on first use.
    pub fn with(addresses: &str, options: GatewayOptions) -> Self {
        let addresses = addresses.split(',').map(|address| address.trim().into()).collect();
        Self { addresses, current: AtomicUsize::new(0), options, idle: Mutex::default() }
    }

    /// How much to send in one call, so that one more large row still fits. The gateway holds a whole
    /// call in memory, and a framed one takes 2 MiB at most.
    pub(crate) fn call_bytes(&self) -> usize {
        if self.options.framed { 512 << 10 } else { 4 << 20 }
    }

    /// Runs `request` on a pooled socket, and if that is closed on a new one to each gateway in turn.
    /// Every request is safe to repeat.
    pub(crate) fn call<T>(&self, request: impl Fn(&mut Client) -> thrift::Result<T>) -> Result<T> {
        let (first, count) = (self.current.load(Ordering::Relaxed), self.addresses.len());
        let pooled = self.idle.lock().pop();
        if let Some(client) = pooled {
            match self.attempt(client, &request) {
                // The gateway closes silent sockets, and all of them when it restarts.
                Err(thrift::Error::Transport(_) | thrift::Error::Protocol(_)) => self.idle.lock().clear(),
                reply => return reply.map_err(|error| refusal(&self.addresses[first], &error)),
            }
        }
        let mut problems = Vec::new();
        for index in (first..first + count).map(|index| index % count) {
            let (address, began) = (&self.addresses[index], Instant::now());
            problems.push(match self.options.connect(address).map(|client| self.attempt(client, &request)) {
                Err(error) => format!("cannot reach HBase's Thrift gateway at {address}: {error}; check that it runs, and --hbase HOST:PORT"),
                Ok(Err(thrift::Error::Transport(_) | thrift::Error::Protocol(_))) => self.silence(address, began),
                Ok(reply) => {
                    self.current.store(index, Ordering::Relaxed);
                    return reply.map_err(|error| refusal(address, &error));
                }
            });
        }
        Err(StoreError::Unavailable(problems.join("; ")))
    }

    /// A scanner lives within one call, since its id means nothing after the gateway restarts.
    pub(crate) fn scan(&self, table: &str, scan: &Scan<'_>) -> Result<Vec<Entry>> {
        // HBase would read equal keys as a get of that row.
        if scan.start == scan.stop {
            return Ok(Vec::new());
        }
        let limit = scan.limit.unwrap_or(usize::MAX);
        let fetch = limit.min(ROWS_PER_FETCH);
        // `TScan::default()` would send a time range that matches nothing.
        let request = TScan {
            start_row: Some(scan.start.clone()),
            stop_row: Some(scan.stop.clone()),
            timestamp: None,
            columns: Some(vec![scan.column.into()]),
            caching: Some(fetch as i32),
            filter_string: scan.filter.map(Into::into),
            batch_size: None,
            sort_columns: None,
            reversed: Some(scan.reversed),
            cache_blocks: None,
        };
        self.call(|client| {
            let scanner = client.scanner_open_with_scan(table.into(), request.clone(), BTreeMap::new())?;
            let mut entries = Vec::new();
            while entries.len() < limit {
                let wanted = fetch.min(limit - entries.len());
                let rows = client.scanner_get_list(scanner, wanted as i32)?;
                let ended = rows.len() < wanted;
                entries.extend(rows.into_iter().map(only_cell));
                if ended {
                    break;
                }
            }
            client.scanner_close(scanner)?;
            Ok(entries)
        })
    }

    /// A table's column families, or `None` if there is no such table.
    pub(crate) fn families(&self, table: &str) -> Result<Option<Vec<String>>> {
        let legal = |c: char| c.is_ascii_alphanumeric() || "_.-:".contains(c);
        if table.is_empty() || !table.chars().all(legal) {
            return Err(StoreError::Misconfigured(format!(
                "`{table}` is not an HBase table name; write NAME or NAMESPACE:NAME with letters, digits and _"
            )));
        }
        self.call(|client| match client.get_column_descriptors(table.into()) {
            Ok(families) => {
                let name = |key: Vec<u8>| String::from_utf8_lossy(&key).trim_end_matches(':').into();
                Ok(Some(families.into_keys().map(name).collect()))
            }
            Err(error) if java_exception(&error).is_some_and(|text| text.contains("NotFoundException")) => {
                Ok(None)
            }
            Err(error) => Err(error),
        })
    }

    fn attempt<T>(
        &self,
        mut client: Client,
        request: &impl Fn(&mut Client) -> thrift::Result<T>,
    ) -> thrift::Result<T> {
        // After an error the socket may be in the middle of a reply, so it is dropped.
        let reply = request(&mut client)?;
        let mut idle = self.idle.lock();
        if idle.len() < IDLE_CONNECTIONS {
            idle.push(client);
        }
        Ok(reply)
    }

    /// A gateway that is set up otherwise hangs or hangs up, and never says why.
    fn silence(&self, address: &str, began: Instant) -> String {
        let GatewayOptions { framed, timeout, .. } = self.options;
        let check = if began.elapsed() >= timeout {
            format!(" within --hbase-timeout ({} s); check that HBase is up, and", timeout.as_secs())
        } else if framed {
            "; if it fails only on large records, raise its hbase.regionserver.thrift.framed.max_frame_size_in_mb. Otherwise check".into()
        } else {
            "; check".into()
        };
        format!(
            "no Thrift reply came from {address}{check} that this is a Thrift1 gateway with the same \
             --hbase-framed and --hbase-compact. One with Kerberos (hbase.thrift.security.qop) or HTTP \
             (hbase.regionserver.thrift.http) cannot be used; start another without"
        )
    }
}

fn refusal(address: &str, error: &thrift::Error) -> StoreError {
    let reason = match error {
        thrift::Error::Application(error) => &error.message,
        error => java_exception(error).unwrap_or("an error with no message"),
    };
    StoreError::Unavailable(format!("HBase at {address} answered: {reason}"))
}

/// The first line of the Java stack trace in one of HBase's own errors.
pub(crate) fn java_exception(error: &thrift::Error) -> Option<&str> {
    let thrift::Error::User(error) = error else { return None };
    let trace = match error.downcast_ref::<IOError>() {
        Some(error) => &error.message,
        None => &error.downcast_ref::<IllegalArgument>()?.message,
    };
    trace.as_deref()?.lines().next()
}

pub(crate) fn only_cell(row: TRowResult) -> Entry {
    let value = row.columns.and_then(|columns| columns.into_values().next()).and_then(|cell| cell.value);
    (row.row.unwrap_or_default(), value.unwrap_or_default())
}
