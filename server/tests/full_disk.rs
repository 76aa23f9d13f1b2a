//! A real disk that fills up. It mounts one, so it runs in namespaces of its own: see `make trials`.

#[allow(dead_code, reason = "other tests use the rest")]
mod support;

use std::{fs, process::Command, thread, time::Duration};

use rand::{Rng, SeedableRng, distr::Alphanumeric, rngs::StdRng};
use support::Server;

const LINES: usize = 500;

#[test]
fn a_full_disk_pauses_ingest_and_loses_nothing() {
    let disk = tempfile::tempdir().unwrap();
    let mounted =
        Command::new("mount").args(["-t", "tmpfs", "-o", "size=160m", "tmpfs"]).arg(disk.path()).status();
    assert!(mounted.unwrap().success(), "run this with `unshare --map-root-user --mount`");
    fs::write(disk.path().join("ballast"), vec![1; 80 << 20]).unwrap();
    let server = Server::start(&["serve", "--data", &disk.path().join("data").display().to_string()]);
    let send = |batch: usize| {
        let random = &mut StdRng::seed_from_u64(batch as u64);
        let noise =
            |_| random.sample_iter(Alphanumeric).take(4000).map(char::from).collect::<String>() + "\n";
        let route = format!("/api/v1/ingest?source=sender&position={}", batch * LINES);
        server.call("POST", &route, &[], String::from_iter((0..LINES).map(noise)).as_bytes())
    };

    let refused = (0..100).find(|batch| send(*batch).0 != 200).unwrap();
    let (status, message) = send(refused);
    assert!(refused > 0 && status == 503 && message.contains("is full"), "{status} {message}");
    assert_eq!(server.get("count")["count"], refused * LINES);
    let is_announced = |_| {
        thread::sleep(Duration::from_millis(100));
        server.get("overview")["store_warnings"]["disk_full_in_days"] == 1
    };
    assert!((0..600).any(is_announced));

    fs::remove_file(disk.path().join("ballast")).unwrap();
    assert_eq!([refused - 1, refused, refused + 1].map(|batch| send(batch).0), [200; 3]);
    // A search reads every body, where a bare count would trust the summaries.
    assert_eq!(server.get("count?q=/./")["count"], (refused + 2) * LINES);
    drop(server);
    assert!(Command::new("umount").arg(disk.path()).status().unwrap().success());
}
