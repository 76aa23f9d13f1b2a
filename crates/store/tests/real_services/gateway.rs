//! The real gateway behind a proxy that closes sockets, as the gateway does when they are idle.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    thread,
};

use logvane_store::{
    Engine, Store,
    engine::{Gateway, Hbase, Row, Space},
};
use parking_lot::Mutex;

use crate::{contract::fixtures::*, hbase, new_table};

#[derive(Default)]
struct Proxy {
    sockets: Mutex<Vec<TcpStream>>,
    /// If not 0, the next reply is cut after this many bytes.
    cut_after: AtomicU64,
}

impl Proxy {
    fn start() -> (Arc<Self>, String) {
        let (proxy, listener) = (Arc::new(Self::default()), TcpListener::bind("127.0.0.1:0").unwrap());
        let handle = (proxy.clone(), listener.local_addr().unwrap().to_string());
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let (proxy, server) = (proxy.clone(), TcpStream::connect(hbase()).unwrap());
                proxy.sockets.lock().push(client.try_clone().unwrap());
                let (mut from, mut to) = (client.try_clone().unwrap(), server.try_clone().unwrap());
                thread::spawn(move || io::copy(&mut from, &mut to));
                thread::spawn(move || proxy.pass_replies(server, client));
            }
        });
        handle
    }

    fn pass_replies(&self, mut server: TcpStream, mut client: TcpStream) -> io::Result<()> {
        let mut buffer = [0; 4096];
        loop {
            let length = server.read(&mut buffer)?;
            let count_down = |left: u64| (left > 0).then(|| left.saturating_sub(length as u64));
            let left = self.cut_after.fetch_update(Ordering::SeqCst, Ordering::SeqCst, count_down);
            if length == 0 || left.is_ok_and(|left| left <= length as u64) {
                return client.shutdown(Shutdown::Both);
            }
            client.write_all(&buffer[..length])?;
        }
    }
}

#[test]
fn reads_and_writes_go_on_after_idle_sockets_are_closed() {
    let (proxy, address) = Proxy::start();
    let store = Store::hbase(&address, &new_table(), None).unwrap();
    let close_all =
        || proxy.sockets.lock().drain(..).for_each(|socket| drop(socket.shutdown(Shutdown::Both)));
    close_all();
    write(&store, 1, 0, &[Line::new("run", "1", DAY, "once")]).unwrap();
    close_all();
    assert_eq!(all_lines(&store), ["once"]);
}

#[test]
fn a_scan_that_is_cut_is_never_short() {
    let (proxy, address) = Proxy::start();
    let engine = Hbase::open(Arc::new(Gateway::new(&address)), &new_table()).unwrap();
    let row = |number: u16| Row {
        space: Space::Catalog,
        key: number.to_be_bytes().into(),
        head: vec![0; 100],
        body: None,
    };
    engine.put((0..5000).map(row).collect()).unwrap();
    proxy.cut_after.store(400_000, Ordering::SeqCst);
    assert_eq!(engine.scan(Space::Catalog, vec![0]..vec![0xff]).unwrap().len(), 5000);
    assert_eq!(proxy.cut_after.load(Ordering::SeqCst), 0, "the scan was cut");
}

#[test]
fn a_port_that_is_not_thrift_is_named() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let web_server =
        thread::spawn(move || listener.accept().unwrap().0.write_all(b"HTTP/1.1 400 Bad Request\r\n\r\n"));
    let problem = || Store::hbase(&address, "logvane", None).err().unwrap().to_string();
    assert!(problem().contains("no Thrift reply came from"));
    web_server.join().unwrap().unwrap();
    assert!(problem().contains("cannot reach HBase's Thrift gateway"));
}
