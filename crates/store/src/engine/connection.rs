//! One socket to a Thrift1 gateway. Nothing is negotiated, so its options must be the gateway's.

use std::{
    io::{self, BufReader, Read},
    net::{TcpStream, ToSocketAddrs},
    time::Duration,
};

use hbase_thrift::hbase::HbaseSyncClient;
use thrift::{
    protocol::{
        TBinaryInputProtocol, TBinaryOutputProtocol, TCompactInputProtocol, TCompactOutputProtocol,
        TInputProtocol, TOutputProtocol,
    },
    transport::{TBufferedWriteTransport, TFramedWriteTransport},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const BUFFER_BYTES: usize = 64 << 10;

pub(crate) type Client = HbaseSyncClient<Box<dyn TInputProtocol + Send>, Box<dyn TOutputProtocol + Send>>;

#[derive(Clone, Copy, Debug)]
pub struct GatewayOptions {
    pub framed: bool,
    pub compact: bool,
    /// With HBase down, the gateway retries inside a call for 20 minutes.
    pub timeout: Duration,
}

impl Default for GatewayOptions {
    fn default() -> Self {
        Self { framed: false, compact: false, timeout: Duration::from_secs(30) }
    }
}

impl GatewayOptions {
    pub(super) fn connect(&self, address: &str) -> io::Result<Client> {
        let mut socket = Err(io::Error::other("the name has no address"));
        for address in address.to_socket_addrs()? {
            socket = socket.or_else(|_| TcpStream::connect_timeout(&address, CONNECT_TIMEOUT));
        }
        let socket = socket?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(self.timeout))?;
        socket.set_write_timeout(Some(self.timeout))?;
        let input = BufReader::with_capacity(BUFFER_BYTES, socket.try_clone()?);
        let output = TBufferedWriteTransport::with_capacity(BUFFER_BYTES, socket);
        Ok(match self.framed {
            true => self
                .client(Unframing(input.take(0)), TFramedWriteTransport::with_capacity(BUFFER_BYTES, output)),
            false => self.client(input, output),
        })
    }

    fn client(&self, input: impl Read + Send + 'static, output: impl io::Write + Send + 'static) -> Client {
        match self.compact {
            true => Client::new(
                Box::new(TCompactInputProtocol::new(input)),
                Box::new(TCompactOutputProtocol::new(output)),
            ),
            false => Client::new(
                Box::new(TBinaryInputProtocol::new(input, true)),
                Box::new(TBinaryOutputProtocol::new(output, true)),
            ),
        }
    }
}

/// Reads through frames. The library's reader would first allocate whatever length a wrong port claims.
struct Unframing(io::Take<BufReader<TcpStream>>);

impl Read for Unframing {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.0.limit() == 0 {
            let mut length = [0; 4];
            self.0.get_mut().read_exact(&mut length)?;
            self.0.set_limit(u32::from_be_bytes(length).into());
        }
        self.0.read(buffer)
    }
}
