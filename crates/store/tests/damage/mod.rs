//! Damage to the embedded engine's files is harmless or reported, and a repair saves every whole body.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use logvane_model::{Order, Owner};
use logvane_store::{
    Engine, Fact, FactKey, Search, Store, StoreError,
    engine::{Embedded, Space},
    repair::{self, Finding},
};
use rand::{Rng, SeedableRng, rngs::StdRng};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::contract::fixtures::*;

const DAYS: i64 = 6;

/// Stands for what only the catalog knows, such as a token.
#[derive(Serialize, Deserialize)]
struct Note(String);

impl Fact for Note {
    const KIND: &'static str = "note";

    fn key(&self) -> FactKey {
        FactKey::of(&self.0)
    }
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files =
        Vec::from_iter(entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }));
    files.sort();
    files
}

/// A copy of an open store is what a kill leaves.
fn copy_of(folder: &Path) -> TempDir {
    let copy = TempDir::new().unwrap();
    for file in files_under(folder) {
        let to = copy.path().join(file.strip_prefix(folder).unwrap());
        fs::create_dir_all(to.parent().unwrap()).unwrap();
        fs::copy(file, to).unwrap();
    }
    copy
}

fn any_file_holds(folder: &Path, bytes: &[u8]) -> bool {
    files_under(folder).iter().any(|file| memchr::memmem::find(&fs::read(file).unwrap(), bytes).is_some())
}

fn lines_of(day: i64) -> Vec<Line> {
    (0..40).map(|at| Line::new("run", "1", day * DAY + at, format!("day {day} line {at}"))).collect()
}

fn messages_of(days: impl Iterator<Item = i64>) -> Vec<String> {
    days.flat_map(lines_of).map(|line| line.message).collect()
}

/// A store with one block a day, the last of them merged from four that linger.
struct Sample {
    closed: TempDir,
    killed: TempDir,
    bodies: Vec<Vec<u8>>,
}

impl Sample {
    fn new() -> Self {
        let closed = TempDir::new().unwrap();
        let engine = Arc::new(Embedded::open(closed.path()).unwrap());
        let store = Store::on(engine.clone()).unwrap();
        let write_day = |day| write(&store, 1, day as u64 * 40, &lines_of(day)).unwrap();
        (0..3).for_each(write_day);
        write(&store, 2, 0, &[Line::new("private", "1", DAY, "forgotten")]).unwrap();
        store.forget_owners(&[Owner::Run("private".into())]).unwrap();
        (3..DAYS - 1).for_each(write_day);
        for (at, lines) in (200..).step_by(10).zip(lines_of(DAYS - 1).chunks(10)) {
            write(&store, 1, at, lines).unwrap();
        }
        (0..2).for_each(|_| merge(&store));
        ["kept", "revoked"].iter().for_each(|text| store.catalog().put(&Note((*text).into())).unwrap());
        store.catalog().remove(&FactKey::ALL, |note: &Note| note.0 == "revoked").unwrap();
        let body = |day| {
            let [(key, _)] = &engine.scan(Space::Day(day), vec![0]..vec![0xff; 9]).unwrap()[..] else {
                panic!()
            };
            engine.bodies(Space::Day(day), std::slice::from_ref(key)).unwrap().remove(0).unwrap()
        };
        let (bodies, killed) = ((0..DAYS as u32).map(body).collect(), copy_of(closed.path()));
        Self { closed, killed, bodies }
    }

    #[track_caller]
    fn check(&self, folder: &Path, what: &str) {
        let whole = (0..DAYS).filter(|day| any_file_holds(folder, &self.bodies[*day as usize]));
        let (saved, all) = (messages_of(whole), messages_of(0..DAYS));
        match read(copy_of(folder).path()) {
            Ok(None) => {}
            Ok(Some(messages)) => assert_eq!(messages, all, "{what} went unsaid"),
            Err(error) => assert!(error.to_string().contains("logvane repair"), "{what}: {error}"),
        }

        let findings = repair::embedded(folder).unwrap_or_else(|error| panic!("{what}: {error}"));
        let messages = read(folder).unwrap().unwrap_or_else(|| panic!("{what} is not mended"));
        assert!(saved.iter().all(|message| messages.contains(message)), "{what} cost a whole body");
        assert!(messages.iter().eq(all.iter().filter(|it| messages.contains(it))), "{what} added records");
        let Some(&Finding::Summary { records, lost }) = findings.last() else { panic!("{findings:?}") };
        let is_unsure = findings.iter().any(|finding| matches!(finding, Finding::Unreadable { .. }));
        assert_eq!(records as usize, messages.len(), "{what}");
        assert!(is_unsure || (records + lost) as usize == all.len(), "{what}: {findings:?}");
        assert_eq!(repair::embedded(folder).unwrap(), [Finding::Summary { records, lost: 0 }], "{what}");
    }
}

/// Every message, or `None` if the store says that it is damaged.
fn read(folder: &Path) -> Result<Option<Vec<String>>, StoreError> {
    let store = Store::embedded(folder)?;
    let notes = store.catalog().list::<Note>(&FactKey::ALL)?;
    assert!(notes.iter().map(|note| &note.0).eq(["kept"]), "the catalog changed");
    let found = store.page(&Search::of(store.everything()?), Order::Asc, None, 1000)?;
    let is_sound = found.notices.is_empty() && store.damage().is_none();
    Ok(is_sound.then(|| found.hits.into_iter().map(|hit| hit.record.message).collect()))
}

#[test]
fn a_flipped_bit_anywhere_is_harmless_or_reported_and_mended() {
    let (sample, mut random) = (Sample::new(), StdRng::seed_from_u64(15));
    for (round, original) in (0..100).zip([&sample.closed, &sample.killed].into_iter().cycle()) {
        let copy = copy_of(original.path());
        // Most go to the logs, and none to the files that only version 0.1 reads.
        let files = files_under(copy.path())
            .into_iter()
            .filter(|file| !file.starts_with(copy.path().join("store/index")));
        let is_log = |file: &PathBuf| file.file_name().unwrap().to_str().unwrap().starts_with("000");
        let files = Vec::from_iter(files.filter(|file| is_log(file) == (round % 4 < 2)));
        let file = &files[random.random_range(0..files.len())];
        let mut bytes = fs::read(file).unwrap();
        let (at, bit) = (random.random_range(0..bytes.len()), random.random_range(0..8));
        bytes[at] ^= 1 << bit;
        fs::write(file, bytes).unwrap();
        sample.check(copy.path(), &format!("round {round}, bit {bit} of byte {at} of {}", file.display()));
    }
}

#[test]
fn any_file_removed_or_halved_is_harmless_or_reported_and_mended() {
    let sample = Sample::new();
    for original in [&sample.closed, &sample.killed] {
        for file in files_under(original.path()) {
            let name = file.strip_prefix(original.path()).unwrap();
            let copy = copy_of(original.path());
            fs::remove_file(copy.path().join(name)).unwrap();
            sample.check(copy.path(), &format!("removing {}", name.display()));
            if !name.starts_with("store/index") {
                let (copy, bytes) = (copy_of(original.path()), fs::read(&file).unwrap());
                fs::write(copy.path().join(name), &bytes[..bytes.len() / 2]).unwrap();
                sample.check(copy.path(), &format!("halving {}", name.display()));
            }
        }
    }
}

#[test]
fn both_indexes_are_rebuilt_and_a_body_outlives_its_frame_and_its_neighbour() {
    let sample = Sample::new();
    let store = sample.closed.path().join("store");
    ["blocks/index", "catalog/index"].iter().for_each(|name| fs::remove_dir_all(store.join(name)).unwrap());
    let file = files_under(&store.join("blocks")).remove(0);
    let mut bytes = fs::read(&file).unwrap();
    let start_of = |day: usize| memchr::memmem::find(&bytes, &sample.bodies[day]).unwrap();
    for at in [start_of(1) - 20, start_of(2) - 20, start_of(2)] {
        bytes[at] ^= 1;
    }
    fs::write(&file, &bytes).unwrap();
    sample.check(sample.closed.path(), "all that");
    assert_eq!(read(sample.closed.path()).unwrap(), Some(messages_of([0, 1, 3, 4, 5].into_iter())));
    assert!(any_file_holds(sample.closed.path(), &bytes), "the damaged file is kept");
}

#[test]
fn a_write_that_a_kill_cut_short_is_no_damage() {
    let sample = Sample::new();
    let store = Store::embedded(sample.closed.path()).unwrap();
    let before = copy_of(sample.closed.path());
    write(&store, 1, 240, &lines_of(0)).unwrap();
    let name = files_under(&before.path().join("store/blocks")).remove(0);
    let name = name.strip_prefix(before.path()).unwrap();
    let (old, new) = [&before, &sample.closed].map(|it| fs::read(it.path().join(name)).unwrap()).into();
    for len in (old.len() + 1..new.len()).step_by(37) {
        let copy = copy_of(before.path());
        fs::write(copy.path().join(name), &new[..len]).unwrap();
        assert_eq!(read(copy.path()).unwrap(), Some(messages_of(0..DAYS)));
        assert_eq!(repair::embedded(copy.path()).unwrap(), [Finding::Summary { records: 240, lost: 0 }]);
    }
}

#[test]
fn what_is_forgotten_leaves_every_file() {
    let sample = Sample::new();
    assert!(any_file_holds(sample.closed.path(), b"revoked"));
    Store::embedded(sample.closed.path()).unwrap().forget_owners(&[Owner::Run("run".into())]).unwrap();
    let texts = [&b"revoked"[..], b"private", b"\"run\""].into_iter();
    for gone in texts.chain(sample.bodies.iter().map(Vec::as_slice)) {
        assert!(!any_file_holds(sample.closed.path(), gone), "{}", String::from_utf8_lossy(gone));
    }
}
