//! The one table, in Markdown.

use std::fmt;

use serde::Deserialize;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Millis,
    Megabytes,
    CpuSeconds,
    MegabytesPerSecond,
    PerSecond,
    PerCpuSecond,
    Percent,
}

impl Unit {
    fn show(self, value: f64) -> String {
        match self {
            Self::Millis => format!("{value:.1} ms"),
            Self::Megabytes if value < 10.0 => format!("{value:.2} MB"),
            Self::Megabytes => format!("{value:.1} MB"),
            Self::CpuSeconds => format!("{value:.1} CPU-s"),
            Self::MegabytesPerSecond => format!("{value:.0} MB/s"),
            Self::Percent => format!("{value:.1}%"),
            Self::PerSecond => format!("{:.0}k/s", value / 1e3),
            Self::PerCpuSecond => format!("{:.0}k/CPU-s", value / 1e3),
        }
    }
}

#[derive(Default)]
pub struct Report {
    rows: Vec<[String; 6]>,
    peer: &'static str,
}

impl Report {
    /// Names what the next rows are compared with.
    pub fn against(&mut self, peer: &'static str) {
        self.peer = peer;
    }

    /// `target` is how many times better than the peer Logvane should be.
    pub fn compare(&mut self, work: &str, unit: Unit, ours: f64, theirs: Option<f64>, target: Option<f64>) {
        let more_is_better = matches!(unit, Unit::MegabytesPerSecond | Unit::PerSecond | Unit::PerCpuSecond);
        let ratio = theirs.map(|theirs| if more_is_better { ours / theirs } else { theirs / ours });
        let verdict = ratio.zip(target).map(|(ratio, target)| if ratio >= target { "met" } else { "MISSED" });
        self.add([
            work.into(),
            unit.show(ours),
            format!("{}: {}", self.peer, theirs.map_or("not run".into(), |theirs| unit.show(theirs))),
            ratio.map(|ratio| format!("{ratio:.2}x")).unwrap_or_default(),
            target.map(|target| format!("{target:.2}x")).unwrap_or_default(),
            verdict.unwrap_or_default().into(),
        ]);
    }

    /// A figure that must stay under a limit.
    pub fn within(&mut self, work: &str, unit: Unit, ours: f64, limit: f64) {
        let verdict = if ours <= limit { "met" } else { "MISSED" };
        self.add([
            work.into(),
            unit.show(ours),
            String::new(),
            String::new(),
            unit.show(limit),
            verdict.into(),
        ]);
    }

    /// A figure with no peer.
    pub fn state(&mut self, work: &str, unit: Unit, ours: f64) {
        let mut row: [String; 6] = Default::default();
        (row[0], row[1]) = (work.into(), unit.show(ours));
        self.add(row);
    }

    fn add(&mut self, row: [String; 6]) {
        eprintln!("{}: {}", row[0], row[1]);
        self.rows.push(row);
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header = ["Work", "Logvane", "Beside it", "Times better", "Target", ""].map(String::from);
        let widest = |column| self.rows.iter().chain([&header]).map(|row| String::len(&row[column])).max();
        let widths: [usize; 6] = std::array::from_fn(|column| widest(column).unwrap_or(0).max(3));
        for row in [&header, &widths.map(|width| "-".repeat(width))].into_iter().chain(&self.rows) {
            row.iter().zip(widths).try_for_each(|(cell, width)| write!(f, "| {cell:width$} "))?;
            writeln!(f, "|")?;
        }
        Ok(())
    }
}
