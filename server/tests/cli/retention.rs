//! What a server drops, and what it says about that.

use std::{thread, time::Duration};

use logvane_model::Time;
use logvane_store::{Fact, FactKey, Store};
use rand::{Rng, SeedableRng, distr::Alphanumeric, rngs::StdRng};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::*;

const DAY: i64 = 86_400_000;

fn line(days_ago: i64, text: &str) -> String {
    let time = Time::now().millis() - days_ago * DAY;
    format!("run.1.{time}.1 2020-01-01 00:00:00.000 [Map (1/2)#0] INFO   demo.Job L:7 -{text}\n")
}

#[track_caller]
fn eventually(mut holds: impl FnMut() -> bool) {
    for _ in 0..600 {
        if holds() {
            return;
        }
        thread::sleep(Duration::from_millis(100));
    }
    panic!("it never came about");
}

fn warnings(server: &Server) -> Value {
    server.get("overview")["store_warnings"].clone()
}

/// The store's memory of its last upkeep. Setting it back is the same as setting the clock ahead.
#[derive(Serialize, Deserialize)]
struct Tended(Value);

impl Fact for Tended {
    const KIND: &'static str = "tended";

    fn key(&self) -> FactKey {
        FactKey::ALL
    }
}

fn tended_a_year_ago(folder: &Folder, doubted: Option<Duration>) {
    let store = Store::embedded(folder.path("data").as_ref()).unwrap();
    store
        .catalog()
        .put(&Tended(json!({"now": Time::now().plus_millis(-365 * DAY), "doubted": doubted})))
        .unwrap();
}

#[test]
fn a_clock_a_year_ahead_drops_nothing_until_it_is_believed() {
    let nearly_a_week = Duration::from_secs(7 * 86_400 - 2);
    for (doubted, more) in [(None, &["--trust-clock"][..]), (Some(nearly_a_week), &[])] {
        let folder = Folder::new();
        folder.write("tm.log", line(500, "old by any clock") + &line(366, "recent"));
        folder.out(&["import", "tm.log"]);
        tended_a_year_ago(&folder, None);
        for _ in 0..2 {
            let mut command = folder.command(&["serve", "--retention", "30d"]);
            command.stderr(fs::File::create(folder.path("log")).unwrap());
            let server = Server::of(command);
            eventually(|| folder.messages(&[])[0] == "recent");
            assert_eq!(warnings(&server)["held_back"]["days"], 1);
            assert!(server.call("GET", "/", &[], b"").1.contains("--trust-clock"));
            assert!(fs::read_to_string(folder.path("log")).unwrap().contains("--trust-clock"));
            // What is stored under the wrong clock must not speak for it at the next start.
            let stamped =
                server.call("POST", "/api/v1/ingest?source=curl", &[], line(366, "posted").as_bytes());
            assert_eq!(stamped.0, 200);
        }

        tended_a_year_ago(&folder, doubted);
        let mut command = folder.command(&[&["serve", "--retention", "30d"], more].concat());
        command.stderr(fs::File::create(folder.path("log")).unwrap());
        let server = Server::of(command);
        eventually(|| folder.messages(&[]).is_empty() && warnings(&server)["held_back"].is_null());
        let day = &Time::now().plus_millis(-366 * DAY).to_string()[..10];
        assert!(
            fs::read_to_string(folder.path("log")).unwrap().contains(&format!("dropping the logs of {day}"))
        );
    }
}

#[test]
fn expired_files_leave_the_listings_and_can_be_imported_again() {
    let folder = Folder::new();
    (0..20).for_each(|pod| folder.write(&format!("logs/pod-{pod}.log"), line(10, &format!("pod {pod}"))));
    folder.write("logs/living.log", line(0, "today"));
    folder.out(&["import", "logs"]);
    let mut server = folder.serve(&["--retention", "3d"]);
    eventually(|| folder.out(&["sources", "--json"]).lines().count() == 1);
    let processes = server.get("processes").to_string();
    assert!(processes.contains("living") && !processes.contains("pod-"), "{processes}");
    assert!(server.process.stop());
    folder.out(&["import", "logs"]);
    assert_eq!(folder.messages(&[]).len(), 21);
}

/// Posts 100 lines, which take about 300 KB however they are packed.
fn post_noise(server: &Server, random: &mut StdRng, days_ago: i64) -> (u16, String) {
    let noise =
        |_| line(days_ago, &String::from_iter((0..4000).map(|_| random.sample(Alphanumeric) as char)));
    server.call("POST", "/api/v1/ingest?source=curl", &[], String::from_iter((0..100).map(noise)).as_bytes())
}

#[test]
fn lines_dated_ahead_do_not_keep_todays_out_of_a_full_store() {
    let (folder, mut random) = (Folder::new(), StdRng::seed_from_u64(2));
    let server = folder.serve(&["--max-disk", "1MB"]);
    let mut post = |days_ago| post_noise(&server, &mut random, days_ago).0;
    assert_eq!([-365, -365, -365, -365, 0, 0].map(&mut post), [200; 6]);
    let tomorrow = Time::now().plus_millis(DAY);
    eventually(|| server.get("count")["count"].as_u64() < Some(400));
    assert_eq!(server.get(&format!("count?until={tomorrow}"))["count"], 200);
}

#[test]
fn max_disk_drops_the_oldest_days_and_then_refuses() {
    let (folder, mut random) = (Folder::new(), StdRng::seed_from_u64(1));
    let server = folder.serve(&["--max-disk", "1MB"]);
    let mut post = |days_ago| post_noise(&server, &mut random, days_ago);
    assert_eq!([4, 3, 2, 1].map(|days_ago| post(days_ago).0), [200; 4]);
    eventually(|| server.get("count")["count"] == 300);
    assert_eq!(server.get("count?since=84h")["count"], 300);

    let mut accepted = 0;
    eventually(|| {
        let (status, message) = post(0);
        accepted += if status == 200 { 100 } else { 0 };
        status == 503 && message.contains("--max-disk")
    });
    assert_eq!(server.get("count")["count"], accepted, "all of today stays, and nothing else");
    eventually(|| warnings(&server)["at_max_disk"] == true);
    assert!(server.call("GET", "/metrics", &[], b"").1.contains("logvane_store_at_max_disk 1"));
    folder.out(&["forget", "--instance", "run", "--yes"]);
    assert_eq!(post(0).0, 200);
}

#[test]
fn a_bad_max_disk_is_refused() {
    let folder = Folder::new();
    assert!(folder.refusal(&["serve", "--max-disk", "50"]).contains("50GB"));
    assert!(
        folder.refusal(&["serve", "--max-disk", "5GB", "--hbase", "localhost:1"]).contains("use --retention")
    );
    folder.write("logvane.toml", "max-disk = \"much\"\n");
    assert!(folder.refusal(&["serve", "--config", "logvane.toml"]).contains("--max-disk much"));
}
