//! Prints rows as a table, or as one JSON object a line.

use std::io::{self, Write};

use anyhow::Result;
use serde::Serialize;
use tabwriter::TabWriter;

use super::words::printable;

pub fn print<T: Serialize, const COLUMNS: usize>(
    rows: &[T],
    as_json: bool,
    header: [&str; COLUMNS],
    cells: impl Fn(&T) -> [Option<String>; COLUMNS],
) -> Result<()> {
    if as_json {
        return rows
            .iter()
            .try_for_each(|row| Ok(writeln!(io::stdout(), "{}", serde_json::to_string(row)?)?));
    }
    let mut table = TabWriter::new(io::stdout().lock());
    writeln!(table, "{}", header.join("\t"))?;
    for row in rows {
        writeln!(
            table,
            "{}",
            cells(row).map(|cell| printable(cell.as_deref().unwrap_or("-")).into_owned()).join("\t")
        )?;
    }
    Ok(table.flush()?)
}
