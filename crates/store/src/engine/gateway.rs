//! Connections to HBase's Thrift1 gateway, and the scan that both of its users need.

use std::{
    collections::BTreeMap,
    io,
    net::{TcpStream, ToSocketAddrs},
    time::Duration,
};

use hbase_thrift::hbase::{HbaseSyncClient, IOError, IllegalArgument, THbaseSyncClient, TRowResult, TScan};
use parking_lot::Mutex;
use thrift::{
    protocol::{TBinaryInputProtocol, TBinaryOutputProtocol},
    transport::{TBufferedReadTransport, TBufferedWriteTransport},
};

use super::Entry;
use crate::{Result, StoreError};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// With HBase down, the gateway retries inside a call for 20 minutes.
const CALL_TIMEOUT: Duration = Duration::from_secs(30);
const BUFFER_BYTES: usize = 64 << 10;
/// Each open socket holds one of the gateway's threads.
const IDLE_CONNECTIONS: usize = 8;
const ROWS_PER_FETCH: usize = 2000;

pub(crate) type Client = HbaseSyncClient<
    TBinaryInputProtocol<TBufferedReadTransport<TcpStream>>,
    TBinaryOutputProtocol<TBufferedWriteTransport<TcpStream>>,
>;

pub struct Gateway {
    address: String,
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
    /// Connects on first use.
    pub fn new(address: &str) -> Self {
        Self { address: address.into(), idle: Mutex::default() }
    }

    /// Runs `request`, and once more on a new socket if a pooled one turns out to be closed.
    pub(crate) fn call<T>(&self, request: impl Fn(&mut Client) -> thrift::Result<T>) -> Result<T> {
        let pooled = self.idle.lock().pop();
        if let Some(client) = pooled {
            match self.attempt(client, &request) {
                // The gateway closes silent sockets, and all of them when it restarts.
                Err(thrift::Error::Transport(_)) => self.idle.lock().clear(),
                reply => return reply.map_err(|error| self.explain(error)),
            }
        }
        let client = self.connect().map_err(|error| {
            StoreError::Unavailable(format!(
                "cannot reach HBase's Thrift gateway at {}: {error}; check that it runs, and --hbase HOST:PORT",
                self.address
            ))
        })?;
        self.attempt(client, &request).map_err(|error| self.explain(error))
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

    fn connect(&self) -> io::Result<Client> {
        let mut socket = Err(io::Error::other("the name has no address"));
        for address in self.address.to_socket_addrs()? {
            socket = socket.or_else(|_| TcpStream::connect_timeout(&address, CONNECT_TIMEOUT));
        }
        let socket = socket?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(CALL_TIMEOUT))?;
        socket.set_write_timeout(Some(CALL_TIMEOUT))?;
        let input = TBufferedReadTransport::with_capacity(BUFFER_BYTES, socket.try_clone()?);
        let output = TBufferedWriteTransport::with_capacity(BUFFER_BYTES, socket);
        Ok(HbaseSyncClient::new(
            TBinaryInputProtocol::new(input, true),
            TBinaryOutputProtocol::new(output, true),
        ))
    }

    fn explain(&self, error: thrift::Error) -> StoreError {
        let address = &self.address;
        StoreError::Unavailable(match (java_exception(&error), &error) {
            (Some(exception), _) => format!("HBase at {address} answered: {exception}"),
            (_, thrift::Error::Application(error)) => {
                format!("HBase at {address} answered: {}", error.message)
            }
            _ => format!(
                "no Thrift reply came from {address}; check that HBase is up and that this is its Thrift1 \
                 gateway, unframed, with the binary protocol and no Kerberos"
            ),
        })
    }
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
