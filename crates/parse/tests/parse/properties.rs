use logvane_parse::{Parser, Settings, Unwrapper, exception_classes, has_stack};
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

use crate::{HEADER, JOB, SAMPLES, parser};

#[rustfmt::skip]
const WRAPPER_FRAGMENTS: &[&[u8]] = &[
    br#"{"log":""#, br#"{"log":""#, br#"","stream":"stdout","time":""#, br#""}"#, b"2027-01-02T10:00:00.123456789Z",
    b" stderr ", b"F ", b"P", b"\\", b"\\n", b"\\u", b"\\ud83d", b"\\ude00", b"\xff", b"\xe4\xb8", b"\0", b"\r", b"\n", b"text",
];

const FRAGMENTS: &[&str] = &[
    HEADER,
    JOB,
    "\n",
    "\n",
    "\n",
    "\r\n",
    " ",
    "\0",
    "\u{feff}",
    "\x1b[31m",
    "\x1b",
    "中",
    "\u{a0}",
    "2026-03-01\u{a0}10:00:00,123 INFO a.B – ",
    "Traceback (most recent call last):\n",
    "panic: ",
    "[",
    "] ",
    " (1/2)#0",
    "_1",
    ".",
    ", ",
    "=",
    "{",
    "-",
    "+0",
    "INFO",
    "\tat a.B.m(B.java:1)\n",
    "java.lang.Error: x\n",
    "Caused by: ",
    "2026-03-01 10:00:00",
    "1798871705590",
    "{\"@timestamp\":\"2026-03-01T10:00:00Z\",\"log.level\":\"INFO\",\"message\":\"m\"}\n",
];

const PATTERN_FRAGMENTS: &[&str] = &[
    "%d",
    "%d{yy年M a z}",
    "%d{'",
    "%-5p",
    "%.1p",
    "%t",
    "%9.9c",
    "%L",
    "%X",
    "%X{where}",
    "%x",
    "%m",
    "%m",
    "%n",
    "%ex",
    "%notEmpty{[%t] }",
    "%notEmpty{%m%n}",
    "%notEmpty{}",
    "%-9(%c.%M)",
    "${a}",
    "%",
    "{",
    "(",
    "\\",
    " ",
    " ",
    "[",
    "] ",
    "中",
    "-",
];

/// Real lines, whole and torn, among the marks that the parser looks for.
fn log_text() -> impl Strategy<Value = String> {
    let real = || select(SAMPLES.iter().flat_map(|(_, text)| text.split_inclusive('\n')).collect::<Vec<_>>());
    let torn = (real(), 0..300_usize).prop_map(|(line, end)| &line[..line.floor_char_boundary(end)]);
    vec(prop_oneof![5 => select(FRAGMENTS), 1 => real(), 1 => torn], 0..30).prop_map(|parts| parts.concat())
}

/// Each record's offset, line and event, when the text from `start` on arrives in chunks.
fn records(text: &str, mut start: usize, mut line: u64, chunks: &[usize]) -> Vec<(usize, u64, String)> {
    let (mut parser, mut records, mut end) = (parser(), Vec::new(), start);
    for chunk in chunks.iter().map(Some).chain([None]) {
        end = chunk.map_or(text.len(), |chunk| text.floor_char_boundary(end + chunk));
        let consumed = parser.split(&text[start..end], chunk.is_none(), |span, event| {
            records.push((start + span.start, line + span.line, format!("{event:?}")));
        });
        (start, line) = (start + consumed.bytes, line + consumed.lines);
    }
    records
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn chunks_and_starting_points_change_nothing(text in log_text(), chunks in vec(0..200_usize, 0..40)) {
        let whole = records(&text, 0, 0, &[]);
        prop_assert_eq!(&records(&text, 0, 0, &chunks), &whole);
        for (index, (start, line, _)) in whole.iter().enumerate() {
            prop_assert_eq!(&records(&text, *start, *line, &[])[..], &whole[index..]);
        }
    }

    #[test]
    fn a_record_reads_the_same_alone_as_in_its_file(text in log_text()) {
        let (in_file, mut parser) = (records(&text, 0, 0, &[]), parser());
        let ends = in_file.iter().skip(1).map(|(start, ..)| *start).chain([text.len()]);
        for ((start, _, event), end) in in_file.iter().zip(ends) {
            prop_assert_eq!(&format!("{:?}", parser.parse(&text[*start..end])), event);
        }
    }

    #[test]
    fn no_pattern_or_text_panics(pattern in vec(select(PATTERN_FRAGMENTS), 0..8), text in log_text()) {
        for pattern in [pattern.concat(), pattern.concat() + "%m"] {
            match Parser::new(&Settings { layout: Some(pattern), ..Settings::utc() }) {
                Ok(mut parser) => {
                    parser.split(&text, true, |_, event| assert!(event.message.len() <= text.len()));
                    prop_assert!(parser.parse(&text).message.len() <= text.len());
                }
                Err(error) => prop_assert!(error.to_string().starts_with("--layout")),
            }
        }
        prop_assert!(exception_classes(&text).all(|class| text.contains(class)));
        prop_assert!(!has_stack(&text) || text.contains("at ") || text.contains("Traceback"));
    }

    #[test]
    fn no_container_line_panics(pieces in vec(select(WRAPPER_FRAGMENTS), 0..14), cut in 0..200_usize) {
        let whole = pieces.concat();
        let (line, unwrapper) = (Unwrapper::trim(&whole[..cut.min(whole.len())]), Unwrapper::default());
        let mut content = Vec::new();
        if unwrapper.read(line, &mut content).is_some() {
            prop_assert!(content.len() <= 3 * line.len());
        }
        prop_assert!(Unwrapper::next_start(line).is_none_or(|start| start <= line.len()));
        unwrapper.recognises(&whole);
    }
}
