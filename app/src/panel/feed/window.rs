//! The records that the browser holds: a bounded stretch of the log, in order, with no gap in it.

use std::{cmp::Reverse, sync::Arc};

use logvane_model::{LogPage, Record, RecordId, Time};

const MOST_RECORDS: usize = 3000;
const MOST_BYTES: usize = 32 << 20;
/// More rows than a screen and its margins hold. They stay however long they are, or the list would
/// drop what it is showing and ask for it again.
const ROWS_IN_VIEW: usize = 150;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Older,
    Newer,
}

#[derive(Debug, Default)]
pub struct Window {
    records: Vec<Arc<Record>>,
    /// Records before this are left to history. Missing if there are none.
    start: Option<RecordId>,
    /// Records after this are left to history. Missing while the window reaches the live end.
    end: Option<RecordId>,
}

impl Window {
    /// From the newest page of the log.
    pub fn new(page: LogPage) -> Self {
        let mut window = Self { start: page.next, ..Self::default() };
        window.insert(page.records);
        window
    }

    /// Empty, with its older cursor just after a record and its newer one on it.
    pub fn at(id: RecordId) -> Self {
        let after = RecordId { position: id.position.saturating_add(1), ..id };
        Self { records: Vec::new(), start: Some(after), end: Some(id) }
    }

    pub fn position_of(&self, id: RecordId) -> Option<usize> {
        self.records.binary_search_by_key(&id, |record| record.id).ok()
    }

    pub fn records(&self) -> &[Arc<Record>] {
        &self.records
    }

    /// Where the next page on this side starts, if there is more.
    pub fn cursor(&self, side: Side) -> Option<RecordId> {
        match side {
            Side::Older => self.start,
            Side::Newer => self.end,
        }
    }

    /// Adds the page that was asked for at `cursor`, unless that edge has moved since.
    pub fn extend(&mut self, side: Side, cursor: RecordId, page: LogPage) {
        if self.cursor(side) != Some(cursor) {
            return;
        }
        let (edge, far_side) = match side {
            Side::Older => (&mut self.start, Side::Newer),
            Side::Newer => (&mut self.end, Side::Older),
        };
        *edge = page.next;
        let keep = page.records.len() + ROWS_IN_VIEW;
        self.insert(page.records);
        self.trim(far_side, keep);
    }

    /// Adds records from the tail and returns how many were new. A reader who is `following` keeps
    /// the newest; any other keeps what they are reading.
    pub fn add_live(&mut self, records: Vec<Record>, following: bool) -> usize {
        let beyond = records.iter().filter(|record| self.end.is_some_and(|end| record.id > end)).count();
        let added = self.insert(records);
        self.trim(if following { Side::Older } else { Side::Newer }, ROWS_IN_VIEW);
        added + beyond
    }

    /// Whether a newest page overlaps what is held, so that no record lies between them.
    pub fn meets(&self, page: &LogPage) -> bool {
        // The last record proves nothing: it may be dated ahead of all that is yet to come.
        let reaches = |next| {
            self.position_of(next).is_some() || self.records.first().is_some_and(|first| next < first.id)
        };
        page.next.is_none_or(reaches)
    }

    /// Leaves everything up to `time` to history.
    pub fn restart_after(&mut self, time: Time) {
        let start = RecordId::first_at(time.plus_millis(1));
        self.records.retain(|record| record.id >= start);
        self.start = self.start.max(Some(start));
    }

    /// Whether it holds or leads to records from before `time`.
    pub fn reaches_before(&self, time: Time) -> bool {
        self.start.or(self.records.first().map(|first| first.id)).is_some_and(|oldest| oldest.time < time)
    }

    /// For a range of time that has moved on, so that nothing before `time` is in it.
    pub fn expire_before(&mut self, time: Time) {
        self.records.retain(|record| record.id.time >= time);
        self.start.take_if(|start| start.time < time);
    }

    /// Leaves everything after the last record to history. That includes records dated after `present`,
    /// since what was missed lies before those.
    pub fn leave_live_end(&mut self, present: Time) {
        if self.end.is_none() {
            self.records.retain(|record| record.id.time <= present);
        }
        self.end = self.end.or(self.records.last().map(|last| last.id)).or(Some(RecordId::default()));
    }

    fn insert(&mut self, records: Vec<Record>) -> usize {
        let (before, start, end) = (self.records.len(), self.start, self.end);
        let is_inside = |record: &Record| Some(record.id) >= start && end.is_none_or(|end| record.id <= end);
        self.records.extend(records.into_iter().filter(is_inside).map(Arc::new));
        // Of two with one id the longer stays: a file's last record can grow.
        self.records.sort_by_key(|record| (record.id, Reverse(record.message.len())));
        self.records.dedup_by_key(|record| record.id);
        self.records.len() - before
    }

    fn trim(&mut self, side: Side, keep_at_least: usize) {
        let mut bytes = 0;
        let fits = |record: &&Arc<Record>| {
            bytes += record.message.len();
            bytes <= MOST_BYTES
        };
        let fitting = match side {
            Side::Older => self.records.iter().rev().take_while(fits).count(),
            Side::Newer => self.records.iter().take_while(fits).count(),
        };
        let keep = fitting.min(MOST_RECORDS).max(keep_at_least);
        if keep >= self.records.len() {
            return;
        }
        match side {
            Side::Older => {
                self.records.drain(..self.records.len() - keep);
                self.start = self.records.first().map(|first| first.id);
            }
            Side::Newer => {
                self.records.truncate(keep);
                self.end = self.records.last().map(|last| last.id);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const A_YEAR: i64 = 365 * 86_400_000;

    fn id(millis: i64) -> RecordId {
        RecordId { time: Time::from_millis(millis), position: 1, ..RecordId::default() }
    }

    fn records(times: impl IntoIterator<Item = i64>) -> Vec<Record> {
        times.into_iter().map(|millis| Record { id: id(millis), ..Record::default() }).collect()
    }

    /// A page of a log that has one record in each millisecond below `length`.
    fn page(length: i64, side: Side, cursor: Option<RecordId>) -> LogPage {
        let mut rest: Vec<_> = match side {
            Side::Older => (0..length).rev().filter(|time| cursor.is_none_or(|it| id(*time) < it)).collect(),
            Side::Newer => (0..length).filter(|time| Some(id(*time)) > cursor).collect(),
        };
        let next = (rest.len() > 200).then(|| id(rest[199]));
        rest.truncate(200);
        LogPage { records: records(rest), next, ..LogPage::default() }
    }

    fn times(window: &Window) -> Vec<i64> {
        window.records().iter().map(|record| record.id.time.millis()).collect()
    }

    fn scroll_to_the_end(window: &mut Window, length: i64, side: Side) {
        while let Some(cursor) = window.cursor(side) {
            window.extend(side, cursor, page(length, side, Some(cursor)));
            assert!(window.records().len() <= MOST_RECORDS);
            assert!(times(window).windows(2).all(|pair| pair[0] + 1 == pair[1]));
        }
    }

    #[test]
    fn scrolls_both_ways_through_more_than_it_holds() {
        let mut window = Window::new(page(5000, Side::Older, None));
        scroll_to_the_end(&mut window, 5000, Side::Older);
        assert_eq!((times(&window)[0], window.cursor(Side::Newer)), (0, Some(id(2999))));
        scroll_to_the_end(&mut window, 5000, Side::Newer);
        assert_eq!(times(&window).last(), Some(&4999));
    }

    #[test]
    fn opens_around_a_record() {
        let mut window = Window::at(id(500));
        for side in [Side::Older, Side::Newer] {
            let cursor = window.cursor(side).unwrap();
            window.extend(side, cursor, page(1000, side, Some(cursor)));
        }
        assert_eq!(times(&window), (301..=700).collect::<Vec<_>>());
    }

    #[test]
    fn late_records_go_in_order_and_repeats_are_dropped() {
        let mut window =
            Window::new(LogPage { records: records([30, 10]), next: Some(id(10)), ..LogPage::default() });
        assert_eq!(window.add_live(records([40, 20, 30, 5]), true), 2);
        assert_eq!(times(&window), [10, 20, 30, 40]);
    }

    #[test]
    fn a_record_that_has_grown_replaces_the_shorter_one() {
        let saying = |message: &str| vec![Record { id: id(1), message: message.into(), ..Record::default() }];
        let mut window = Window::default();
        let added =
            ["failed", "failed\ntrace", "failed"].map(|message| window.add_live(saying(message), true));
        assert_eq!((added, window.records()[0].message.as_str()), ([1, 0, 0], "failed\ntrace"));
    }

    #[test]
    fn what_a_moving_range_has_passed_is_neither_held_nor_asked_for() {
        let mut window = Window::new(page(1000, Side::Older, None));
        assert!(
            !window.reaches_before(Time::from_millis(800)) && window.reaches_before(Time::from_millis(801))
        );
        window.expire_before(Time::from_millis(998));
        assert_eq!((times(&window), window.cursor(Side::Older)), (vec![998, 999], None));
    }

    #[test]
    fn a_flood_never_takes_away_what_a_paused_reader_sees() {
        let mut window = Window::new(page(100, Side::Older, None));
        assert_eq!(window.add_live(records(100..4000), false), 3900);
        assert_eq!(window.add_live(records(4000..4010), false), 10);
        assert_eq!(times(&window), (0..3000).collect::<Vec<_>>());
        scroll_to_the_end(&mut window, 4010, Side::Newer);
        assert_eq!(times(&window).last(), Some(&4009));
    }

    #[test]
    fn a_page_for_an_edge_that_has_moved_is_ignored() {
        let mut window = Window::new(page(1000, Side::Older, None));
        let cursor = window.cursor(Side::Older).unwrap();
        window.add_live(records(1000..5000), true);
        window.extend(Side::Older, cursor, page(5000, Side::Older, Some(cursor)));
        assert_eq!(times(&window), (2000..5000).collect::<Vec<_>>());
    }

    #[test]
    fn a_skipped_stretch_is_refilled_from_history() {
        let mut following = Window::new(page(100, Side::Older, None));
        following.restart_after(Time::from_millis(499));
        following.add_live(records(450..600), true);
        scroll_to_the_end(&mut following, 600, Side::Older);
        assert_eq!(times(&following), (0..600).collect::<Vec<_>>());

        let mut paused = Window::new(page(100, Side::Older, None));
        paused.add_live(records([A_YEAR]), false);
        paused.leave_live_end(Time::from_millis(600));
        paused.add_live(records(500..600), false);
        scroll_to_the_end(&mut paused, 600, Side::Newer);
        assert_eq!(times(&paused), (0..600).collect::<Vec<_>>());
    }

    #[test]
    fn knows_when_a_backlog_does_not_reach_back() {
        let mut window = Window::new(page(1000, Side::Older, None));
        window.add_live(records([A_YEAR]), true);
        assert!(window.meets(&page(1199, Side::Older, None)));
        assert!(!window.meets(&page(1201, Side::Older, None)));
    }

    #[test]
    fn long_records_are_bounded_by_bytes() {
        let mut long = records(0..400);
        long.iter_mut().for_each(|record| record.message = "x".repeat(MOST_BYTES / 256));
        let mut window = Window::default();
        window.add_live(long, true);
        assert_eq!(times(&window), (144..400).collect::<Vec<_>>());
    }
}
