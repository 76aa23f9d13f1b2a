//! Importing files again and again, as they grow, rotate and are saved in other forms.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use logvane_ingest::{FileError, Import, LogFile, ReadOptions};
use logvane_model::{FileOutcome, Order, Stream, Time};
use logvane_store::{MergeRules, Search, SourceKind, Store};
use rand::{Rng, SeedableRng, rngs::StdRng};
use tempfile::TempDir;

const BANNER: &str = "---- Flink starts ----\n";
const LOG: &str = "\
2027-01-02 23:59:59,100 INFO  demo.Job [] - 收到订单
2027-01-02 23:59:59,200 ERROR demo.Job [] - cannot book
java.io.IOException: disk
\tat demo.A.run(A.java:1)
2027-01-03 00:00:00,300 INFO  org.apache.flink.runtime.taskmanager.Task [] - Map (1/2)#0 (41136649999c48acef6a3355b7554011_3e65492339ce1c059e67ce4026fd4b2f_0_0) switched from CREATED to DEPLOYING.
2027-01-03 00:00:00,250 WARN  demo.Job [] - late
2027-01-03 00:00:00,250 WARN  demo.Job [] - late
";

struct Setup {
    store: Store,
    options: ReadOptions,
    _folder: TempDir,
}

impl Setup {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let options = ReadOptions { timezone: Some("UTC".into()), ..ReadOptions::default() };
        Self { store: Store::embedded(folder.path()).unwrap(), options, _folder: folder }
    }

    fn try_import(&self, content: impl AsRef<[u8]>) -> Result<FileOutcome, FileError> {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(content.as_ref()).unwrap();
        let log = LogFile {
            file,
            name: "tm.log".into(),
            process: "tm.log".into(),
            kind: SourceKind::File,
            zone: None,
        };
        Import { destination: &self.store, options: &self.options, on_progress: &|_| {} }.read(&log)
    }

    /// Returns how many records were new.
    fn import(&self, content: impl AsRef<[u8]>) -> u64 {
        self.try_import(content).unwrap().records
    }

    fn records(&self) -> Vec<(Time, Stream, String)> {
        let search = Search::of(self.store.everything().unwrap());
        let hits = self.store.page(&search, Order::Asc, None, 100_000).unwrap().hits;
        assert_eq!(self.store.tally(&search, None, 0).unwrap().total().total(), hits.len() as u64);
        hits.into_iter()
            .map(|hit| (hit.record.time, Stream::clone(&hit.stream), hit.record.message))
            .collect()
    }
}

fn imported_at_once(content: impl AsRef<[u8]>) -> Vec<(Time, Stream, String)> {
    let setup = Setup::new();
    setup.import(content);
    setup.records()
}

fn gzip(content: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(content.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_file_imported_as_it_grows_equals_one_imported_whole() {
    let expected = imported_at_once(LOG);
    assert_eq!(expected.len(), 5);
    let at_once = MergeRules { enough_blocks: 2, quiet: Default::default(), grace: Default::default() };
    for seed in 0..12 {
        let (setup, mut random) = (Setup::new(), StdRng::seed_from_u64(seed));
        // The first run cuts at every byte: inside headers, characters, ids and stack traces.
        let mut cuts = (1..LOG.len()).filter(|_| seed == 0 || random.random_ratio(1, 40));
        for cut in cuts.by_ref().chain([LOG.len()]) {
            setup.import(&LOG.as_bytes()[..cut]);
            if seed % 2 == 1 {
                setup.store.merge(&at_once, || false).unwrap();
            }
        }
        assert_eq!(setup.records(), expected, "seed {seed}");
    }
}

#[test]
fn rotation_adds_only_the_new_part() {
    let setup = Setup::new();
    let early = &LOG[..LOG.find("2027-01-03").unwrap()];
    assert_eq!(setup.import(early), 2);
    assert_eq!(setup.import(early), 0);
    assert_eq!(setup.import(gzip(LOG)), 3);
    assert_eq!(setup.import(LOG), 0);
    assert_eq!(setup.import(early), 0, "an older copy");
    assert_eq!(setup.import("2027-01-03 00:00:01,000 INFO  demo.Job [] - the next file\n"), 1);
    assert_eq!(setup.records().len(), 6);
}

#[test]
fn two_files_with_one_banner_stay_two() {
    let setup = Setup::new();
    let (one, two) = (format!("{BANNER}{LOG}"), format!("{BANNER}{}", LOG.replace("late", "tard")));
    assert_eq!(
        [setup.import(&one), setup.import(&two), setup.import(&one), setup.import(&two)],
        [6, 6, 0, 0]
    );
    let records = setup.records();
    assert_eq!(records.len(), 12);
    assert_eq!(
        (records[0].0.to_string().as_str(), records[0].2.as_str()),
        ("2027-01-02T23:59:59.100Z", BANNER.trim())
    );
}

#[test]
fn files_that_differ_only_after_the_first_chunk_stay_two() {
    let (setup, start) = (Setup::new(), LOG.repeat(3000));
    let (one, two) = (format!("{start}{LOG}"), format!("{start}{}", LOG.replace("late", "tard")));
    assert_eq!([setup.import(&one), setup.import(&two), setup.import(&two)], [15_005, 15_005, 0]);
    assert_eq!(setup.records().len(), 30_010);
}

#[test]
fn other_ways_of_saving_give_the_same_records() {
    let expected = imported_at_once(LOG);
    let utf16: Vec<u8> = format!("\u{feff}{LOG}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(imported_at_once(utf16), expected);
    assert_eq!(imported_at_once(format!("\u{feff}{}", LOG.replace('\n', "\r\n"))), expected);
    assert_eq!(imported_at_once(format!("\n\n{}\n\n", LOG.replace("\n2027", "\n\n2027"))), expected);
    assert_eq!(imported_at_once(LOG.trim_end()), expected);
    assert_eq!(imported_at_once(LOG.replace('\n', "\r")), expected);
    assert_eq!(imported_at_once(LOG.replace('\n', "\r") + "\n"), expected);
    assert_eq!(imported_at_once(LOG.replace(' ', "\u{a0}")), expected);
    assert_eq!(imported_at_once(LOG.replace(" - ", " – ")), expected);
}

#[test]
fn another_encoding_is_named_and_can_be_put_right() {
    let mut setup = Setup::new();
    let gbk = encoding_rs::GBK.encode(LOG).0;
    let outcome = setup.try_import(&gbk).unwrap();
    assert!(outcome.warnings[0].contains("--encoding"), "{outcome:?}");
    assert_eq!(outcome.records, 5);

    setup.options.encoding = Some("gbk".into());
    assert!(setup.try_import(&gbk).unwrap().warnings[0].contains("replaced"));
    assert_eq!(setup.records(), imported_at_once(LOG));
    setup.options = ReadOptions::default();
    assert_eq!(setup.import(&gbk), 0, "options that are left out keep their value");

    let utf16: Vec<u8> = LOG.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(matches!(setup.try_import(utf16), Err(FileError::NotText)));
}

#[test]
fn lines_that_fit_no_layout_are_kept_and_the_option_is_named() {
    let setup = Setup::new();
    let outcome = setup.try_import("one\ntwo\nthree\n").unwrap();
    assert_eq!((outcome.records, outcome.unparsed), (3, 3));
    assert!(outcome.warnings[0].contains("--layout"));
    assert_eq!(
        Vec::from_iter(setup.records().into_iter().map(|(.., message)| message)),
        ["one", "two", "three"]
    );
}

#[test]
fn a_gzip_file_that_is_still_being_written_is_finished_later() {
    let (setup, log) = (
        Setup::new(),
        String::from_iter((0..9000).map(|at| format!("2027-01-02 10:00:00,000 INFO  a.B [] - {at}\n"))),
    );
    let whole = gzip(&log);
    let outcome = setup.try_import(&whole[..whole.len() / 2]).unwrap();
    assert!(outcome.warnings[0].contains("only its first part"), "{outcome:?}");
    setup.import(whole);
    assert_eq!(setup.records(), imported_at_once(log));
}
