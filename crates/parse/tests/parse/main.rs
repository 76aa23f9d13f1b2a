//! The parser through its public API.

mod attribution;
mod json;
mod layouts;
mod patterns;
mod properties;
mod secrets;
mod settings;
mod splitting;
mod stacks;

use logvane_parse::{Event, Parser, Settings};

const JOB: &str = "7d4fdb2757a9f643c16e2981ed453a9a";
const HEADER: &str = "2026-03-01 10:00:00,123 ERROR demo.Job [] - ";

/// Excerpts of real Flink logs, with their traces shortened.
const SAMPLES: [(&str, &str); 3] = [
    ("stock", include_str!("samples/stock.txt")),
    ("job-id", include_str!("samples/job-id.txt")),
    ("keyed", include_str!("samples/keyed.txt")),
];

fn parser() -> Parser {
    Parser::new(&Settings::utc()).unwrap()
}

/// The parser is leaked, so that a test can keep the event.
fn parse_with(layout: Option<&str>, text: &str) -> Event<'static> {
    let settings = Settings::new(layout.map(Into::into), Some("UTC"), None).unwrap();
    Box::leak(Box::new(Parser::new(&settings).unwrap())).parse(text.to_owned().leak())
}

fn parse(text: &str) -> Event<'static> {
    parse_with(None, text)
}

fn time_of(event: &Event) -> String {
    event.time.map(|time| time.to_string()).unwrap_or_default()
}

fn split<T>(text: &str, view: impl Fn(Event) -> T) -> Vec<T> {
    let mut records = Vec::new();
    parser().split(text, true, |_, event| records.push(view(event)));
    records
}

fn messages(text: &str) -> Vec<String> {
    split(text, |event| event.message.to_owned())
}
