//! Where times and counts fall on the histogram.

use std::fmt::Write;

use logvane_model::{Bucket, Histogram, LevelCounts, Time};

/// The height of the tallest bar, in the units of [`layers`].
pub const HEIGHT: f32 = 100.0;
/// One error among a million lines must still be seen.
const LEAST_HEIGHT: f32 = 6.0;

/// The times that the bars cover.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeAxis {
    pub start: Time,
    pub step_ms: i64,
    pub bars: usize,
}

impl TimeAxis {
    pub fn of(histogram: &Histogram) -> Option<Self> {
        let start = histogram.buckets.first()?.time;
        Some(Self { start, step_ms: histogram.step_ms, bars: histogram.buckets.len() })
    }

    /// Where a bar starts, or the last one ends.
    pub fn edge(self, bar: usize) -> Time {
        self.start.plus_millis(self.step_ms * bar as i64)
    }

    /// The bar at a share of the width, or the nearest.
    pub fn bar_at(self, share: f64) -> usize {
        ((share * self.bars as f64) as usize).min(self.bars - 1)
    }

    pub fn percent_at(self, time: Time) -> Option<f32> {
        let share = (time.millis() - self.start.millis()) as f32 / (self.step_ms * self.bars as i64) as f32;
        (0.0..=1.0).contains(&share).then_some(share * 100.0)
    }
}

/// From the bottom up, so that the gravest levels share a baseline.
pub const CLASSES: [&str; 4] = ["error", "warning", "info", "debug"];

fn by_class(levels: LevelCounts) -> [u64; 4] {
    [levels.errors(), levels.warn, levels.info + levels.none, levels.debug + levels.trace]
}

/// A path for each of [`CLASSES`]. Each bar is one unit wide.
pub fn layers(buckets: &[Bucket]) -> [String; 4] {
    let most = buckets.iter().map(|bucket| bucket.count).max().unwrap_or(0) as f32;
    let mut paths = [const { String::new() }; 4];
    for (index, bucket) in buckets.iter().enumerate() {
        let mut floor = HEIGHT;
        for (path, count) in paths.iter_mut().zip(by_class(bucket.levels)).filter(|(_, count)| *count > 0) {
            let top = (floor - (count as f32 / most * HEIGHT).max(LEAST_HEIGHT)).max(0.0).round();
            _ = write!(path, "M{index}.08 {floor}V{top}h.84V{floor}z");
            floor = top;
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_error_shows_under_a_flood() {
        let levels = LevelCounts { error: 1, info: 999_999, ..LevelCounts::default() };
        let paths = layers(&[Bucket { time: Time::MIN, count: levels.total(), levels }]);
        assert_eq!(paths, ["M0.08 100V94h.84V100z", "", "M0.08 94V0h.84V94z", ""]);
    }

    #[test]
    fn a_drag_past_either_end_stops_there() {
        let span = TimeAxis { start: Time::from_millis(1000), step_ms: 100, bars: 10 };
        assert_eq!([-0.5, 0.55, 1.5].map(|share| span.bar_at(share)), [0, 5, 9]);
        assert_eq!([999, 1500].map(|millis| span.percent_at(Time::from_millis(millis))), [None, Some(50.0)]);
    }
}
