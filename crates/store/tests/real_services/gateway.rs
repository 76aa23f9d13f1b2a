//! The real gateway behind a proxy that closes sockets, as the gateway does when they are idle.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    process::Command,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    thread,
    time::Duration,
};

use logvane_store::{
    Engine, Store,
    engine::{Gateway, GatewayOptions, Hbase, Row, Space},
};
use parking_lot::Mutex;
use rand::{Rng, SeedableRng, distr::Alphanumeric, rngs::StdRng};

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

#[test]
fn a_gateway_that_is_gone_or_hangs_is_passed_over() {
    let (gone, hanging) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    let hanging_address = hanging.local_addr().unwrap().to_string();
    let gone_address = gone.local_addr().unwrap();
    thread::spawn(move || gone.incoming().for_each(drop));
    let options = GatewayOptions { timeout: Duration::from_secs(10), ..GatewayOptions::default() };
    let gateway = Gateway::with(&format!("{gone_address}, {hanging_address},{}", hbase()), options);
    let store = Store::through(gateway, &new_table(), None).unwrap();
    write(&store, 1, 0, &[Line::new("run", "1", DAY, "once")]).unwrap();
    assert_eq!(all_lines(&store), ["once"]);
    hanging.set_nonblocking(true).unwrap();
    assert_eq!(hanging.incoming().map_while(Result::ok).count(), 1, "it is not tried again");

    let impatient =
        Gateway::with(&hanging_address, GatewayOptions { timeout: Duration::from_secs(1), ..options });
    assert!(
        Store::through(impatient, "logvane", None)
            .err()
            .unwrap()
            .to_string()
            .contains("--hbase-timeout (1 s)")
    );
}

#[test]
fn each_transport_works_with_its_option_and_names_it_without() {
    let stack = |action| {
        let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../end2end/stack/stack.sh"));
        assert!(command.args([action, "gateways"]).status().unwrap().success());
    };
    stack("start");
    let port: u16 = hbase().rsplit(':').next().unwrap().parse().unwrap();
    let [framed, compact, half_sync, http, kerberos] =
        [4, 5, 6, 7, 8].map(|offset| format!("127.0.0.1:{}", port + offset));
    let table = new_table();
    let open = |address: &str, framed, compact, seconds| {
        Store::through(
            Gateway::with(address, GatewayOptions { framed, compact, timeout: Duration::from_secs(seconds) }),
            &table,
            None,
        )
    };
    // Together they pass a framed gateway's 2 MiB, and do not compress.
    let mut random = StdRng::seed_from_u64(1);
    let mut noise = |bytes| String::from_iter((0..bytes).map(|_| random.sample(Alphanumeric) as char));
    let lines = ["1", "2", "3", "4", "5"].map(|node| Line::new("run", node, DAY, noise(900_000)));
    for (number, (address, is_framed, is_compact)) in
        (1..).zip([(&framed, true, false), (&compact, false, true), (&half_sync, true, false)])
    {
        let store = open(address, is_framed, is_compact, 30).unwrap();
        write(&store, number, 0, &lines).unwrap();
        assert_eq!(all_lines(&store).len() as u64, 5 * number);
        assert!(
            open(address, false, false, 2)
                .err()
                .unwrap()
                .to_string()
                .contains("--hbase-framed and --hbase-compact")
        );
    }
    let too_large = write(
        &open(&framed, true, false, 30).unwrap(),
        9,
        0,
        &[Line::new("run", "1", DAY, noise(4_000_000))],
    );
    assert!(too_large.unwrap_err().to_string().contains("max_frame_size_in_mb"));
    for (address, setting) in
        [(&http, "hbase.regionserver.thrift.http"), (&kerberos, "hbase.thrift.security.qop")]
    {
        for is_framed in [false, true] {
            assert!(open(address, is_framed, false, 2).err().unwrap().to_string().contains(setting));
        }
    }
    stack("stop");
}
