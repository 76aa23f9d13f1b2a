//! Where each row of the window is, in pixels from the top of the list.

use std::ops::Range;

use logvane_model::RecordId;

/// The strip above the first row that says whether there is more. The style sheet agrees.
pub const HEAD_HEIGHT: f64 = 32.0;
const FOOT_HEIGHT: f64 = 8.0;
/// A row of one line, which is what a row counts as until it has been drawn.
const USUAL_HEIGHT: f64 = 22.0;

struct RowBox {
    id: RecordId,
    top: f64,
    height: f64,
}

#[derive(Default)]
pub struct Layout {
    rows: Vec<RowBox>,
}

impl Layout {
    /// The layout of `ids`, which are in order, with all that is known about their heights.
    pub fn next(&self, ids: impl Iterator<Item = RecordId>, measured: &[(RecordId, f64)]) -> Self {
        let mut known = self.rows.iter().peekable();
        let mut top = HEAD_HEIGHT;
        let row = |id| {
            while known.next_if(|row| row.id < id).is_some() {}
            let now = measured.binary_search_by_key(&id, |(id, _)| *id).ok().map(|index| measured[index].1);
            let before = known.peek().filter(|row| row.id == id).map(|row| row.height);
            let row = RowBox { id, top, height: now.or(before).unwrap_or(USUAL_HEIGHT) };
            top += row.height;
            row
        };
        Self { rows: ids.map(row).collect() }
    }

    pub fn height(&self) -> f64 {
        self.rows.last().map_or(0.0, |last| last.top + last.height + FOOT_HEIGHT)
    }

    /// The top of this row, or of the nearest that is still there.
    pub fn top_of(&self, id: RecordId) -> f64 {
        let row = self.rows.get(self.rows.partition_point(|row| row.id < id)).or(self.rows.last());
        row.map_or(HEAD_HEIGHT, |row| row.top)
    }

    /// The rows that reach into this stretch.
    pub fn between(&self, from: f64, to: f64) -> Range<usize> {
        let start = self.rows.partition_point(|row| row.top + row.height <= from);
        start..self.rows.partition_point(|row| row.top < to).max(start)
    }

    /// The scroll position nearest to `scrolled` that shows a row's start and all else of it that fits.
    pub fn showing(&self, id: RecordId, scrolled: f64, screen: f64) -> f64 {
        let row = self.rows.iter().find(|row| row.id == id);
        row.map_or(scrolled, |row| scrolled.max(row.top + row.height - screen).min(row.top))
    }

    /// The scroll position in `next` that keeps the row at `scrolled` still on the screen.
    pub fn carry(&self, scrolled: f64, next: &Self) -> f64 {
        match self.rows.get(self.between(scrolled, scrolled).start) {
            Some(anchor) => scrolled + next.top_of(anchor.id) - anchor.top,
            None => scrolled,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn id(position: u64) -> RecordId {
        RecordId { position, ..RecordId::default() }
    }

    #[test]
    fn remembers_heights_of_rows_that_are_no_longer_drawn() {
        let measured = Layout::default().next((5..10).map(id), &[(id(6), 100.0)]);
        let later = measured.next((4..10).map(id), &[]);
        assert_eq!(later.top_of(id(7)), HEAD_HEIGHT + 2.0 * USUAL_HEIGHT + 100.0);
        assert_eq!(later.between(later.top_of(id(6)) + 50.0, later.top_of(id(8))), 2..4);
    }

    #[test]
    fn scrolls_no_further_than_an_opened_row_needs() {
        let layout = Layout::default().next((0..50).map(id), &[(id(10), 100.0), (id(20), 900.0)]);
        assert_eq!(layout.showing(id(10), 0.0, 400.0), 0.0);
        assert_eq!(layout.showing(id(10), 0.0, 300.0), layout.top_of(id(11)) - 300.0);
        assert_eq!(layout.showing(id(20), 300.0, 300.0), layout.top_of(id(20)));
    }

    #[test]
    fn the_row_being_read_stays_still_when_rows_above_it_change() {
        let before = Layout::default().next((100..200).map(id), &[]);
        let scrolled = before.top_of(id(120)) + 7.0;
        for after in [before.next((0..200).map(id), &[(id(110), 64.0)]), before.next((115..300).map(id), &[])]
        {
            assert_eq!(before.carry(scrolled, &after), after.top_of(id(120)) + 7.0);
        }
    }
}
