//! Rows that a released version wrote. Never write them again: a new format adds a file of its own.

use std::sync::Arc;

use logvane_model::{Level, Order};
use logvane_store::{
    Engine, Store,
    engine::{Row, Space},
};

use super::fixtures::*;

/// The day, which the catalog lacks, then the key, the head and the body.
type SavedRow = (Option<u32>, Vec<u8>, Vec<u8>, Option<Vec<u8>>);

/// What the rows were written from: two days, with a merged block and a replay among them.
fn lines() -> Vec<Line> {
    let line = |at: i64| {
        let texts = [
            format!("order {at} of 用户-{} costs {}.50", at % 7, at * 31),
            format!("session {:032x} from 10.0.0.{} ended", at * 0x1234_5677, at % 256),
            format!("failed\njava.io.IOException: disk {at}\n\tat a.B.c(B.java:12)"),
        ];
        Line {
            level: [Some(Level::Info), Some(Level::Error), None][at as usize % 3],
            logger: "demo.Job",
            ..Line::new(
                "run",
                ["1", "10"][at as usize % 2],
                2 * DAY - 2000 + at * 10,
                &texts[at as usize % 3],
            )
        }
    };
    (0..600).map(line).collect()
}

pub fn rows_of_format_1_read_whole(engine: Arc<dyn Engine>) {
    let saved: Vec<SavedRow> = postcard::from_bytes(include_bytes!("format-1.rows")).unwrap();
    let row = |(day, key, head, body): SavedRow| Row {
        space: day.map_or(Space::Catalog, Space::Day),
        key,
        head,
        body,
    };
    engine.put(saved.into_iter().map(row).collect()).unwrap();

    let store = Store::on(engine).unwrap();
    let records = read_all(&store, &everything(&store), Order::Asc, 1000);
    let read = records.into_iter().map(|it| (it.time.millis(), it.level, it.logger.unwrap(), it.message));
    let written = lines().into_iter().map(|it| (it.time, it.level, it.logger.to_owned(), it.message));
    assert_eq!(Vec::from_iter(read), Vec::from_iter(written));
    assert_eq!(count(&store, &everything(&store)), 600);
}
