//! What a server is given to reach Flink and Kafka comes out nowhere.

use std::{
    io::Read,
    net::{TcpListener, TcpStream},
    thread,
    time::Duration,
};

use crate::*;

/// Refuses whatever comes, as a cluster and as a broker.
fn refusing() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let refuse = |mut socket: TcpStream| {
        let _ = socket.read(&mut [0; 4096]);
        let _ =
            socket.write_all(b"HTTP/1.1 401 Unauthorized\r\ncontent-length: 0\r\nconnection: close\r\n\r\n");
    };
    thread::spawn(move || listener.incoming().flatten().for_each(refuse));
    address
}

#[test]
fn no_secret_reaches_a_page_the_api_a_command_or_the_log() {
    let (folder, address) = (Folder::new(), refusing());
    let (east, west) =
        (format!("east=http://me:hunter2a@{address}/?key=hunter2b"), format!("west={address}"));
    let mut command =
        folder.command(&["serve", "--flink", &east, "--flink", &west, "--flink-token", "west=hunter2c"]);
    command
        .args(["--kafka", &address])
        .env("LOGVANE_LOG", "debug")
        .stderr(fs::File::create(folder.path("log")).unwrap());
    for option in [
        "security.protocol=SASL_PLAINTEXT",
        "sasl.mechanism=PLAIN",
        "sasl.username=me",
        "sasl.password=hunter2d",
    ] {
        command.args(["--kafka-option", option]);
    }
    let mut server = Server::of(command);
    let north = format!(r#"{{"url": "http://me:hunter2e@{address}", "token": "hunter2f"}}"#);
    let mut said = server.call("PUT", "/api/v1/clusters/north", &[], north.as_bytes()).1;
    let has_met_all = || {
        let overview = server.get("overview");
        overview["ingest_problem"].is_string()
            && (0..3).all(|at| overview["clusters"][at]["problem"].is_string())
    };
    assert!((0..300).any(|_| has_met_all() || (thread::sleep(Duration::from_millis(100)), false).1));

    let api = [
        "overview",
        "clusters",
        "clusters/north",
        "clusters/east/processes",
        "setup",
        "setup/settings?route=kafka",
    ];
    let pages = ["/", "/setup", "/clusters/east", "/metrics"].map(String::from);
    for path in api.map(|route| format!("/api/v1/{route}")).into_iter().chain(pages) {
        said += &server.call("GET", &path, &[], b"").1;
    }
    let doctor = folder.feed(&["doctor"], "");
    assert!(server.process.stop());
    said.extend([doctor.out, doctor.err, fs::read_to_string(folder.path("log")).unwrap()]);
    assert!(said.contains("refused access") && said.contains("librdkafka"));
    assert_eq!(said.lines().find(|line| line.contains("hunter2")), None);
}
