//! When a difference in counts is worth a reader's time.

use logvane_model::Trend;
use logvane_store::Usage;

/// A rate must differ this many times, over at least so many lines.
const TIMES: u128 = 4;
const LEAST_LINES: u64 = 10;
/// A burst that is shorter has no rate to speak of.
const SHORTEST_SPAN_MS: i64 = 10_000;

pub fn trend(usages: &[Usage; 2], spans_ms: [i64; 2]) -> Option<Trend> {
    let counts = usages.map(|usage| usage.levels.total());
    let is_much_more = |more: usize, less: usize| {
        let weight = |side: usize, other: usize| {
            u128::from(counts[side]) * spans_ms[other].max(SHORTEST_SPAN_MS) as u128
        };
        // What a job says as it starts and stops is as much in a minute's run as in a week's.
        let once_a_run = counts[more] < TIMES as u64 * counts[less] && is_at_the_ends(&usages[less]);
        counts[more] >= LEAST_LINES && weight(more, less) >= TIMES * weight(less, more) && !once_a_run
    };
    match counts {
        [_, 0] => Some(Trend::New),
        [0, _] => Some(Trend::Gone),
        _ if is_much_more(0, 1) => Some(Trend::More),
        _ if is_much_more(1, 0) => Some(Trend::Less),
        _ => None,
    }
}

fn is_at_the_ends(usage: &Usage) -> bool {
    let [_, middle @ .., _] = usage.sparkline;
    middle.iter().all(|count| *count == 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MINUTE: i64 = 60_000;

    fn lines(count: u64, step: usize) -> Usage {
        let mut usage = Usage::default();
        (usage.levels.info, usage.sparkline[step]) = (count, count);
        usage
    }

    #[test]
    fn rates_count_and_not_totals() {
        let of =
            |ours, theirs, minutes| trend(&[lines(ours, 5), lines(theirs, 5)], [MINUTE, minutes * MINUTE]);
        assert_eq!([of(1, 0, 1), of(0, 1, 1)], [Some(Trend::New), Some(Trend::Gone)]);
        assert_eq!([of(100, 6000, 60), of(39, 10, 1), of(9, 1, 1)], [None; 3]);
        assert_eq!([of(100, 200, 60), of(10, 40, 1)], [Some(Trend::More), Some(Trend::Less)]);
    }

    #[test]
    fn a_short_run_does_not_start_more_often_than_a_long_one() {
        assert_eq!(trend(&[lines(200, 3), lines(200, 0)], [MINUTE, 10_000 * MINUTE]), None);
        assert_eq!(trend(&[lines(800, 3), lines(200, 0)], [MINUTE, 10_000 * MINUTE]), Some(Trend::More));
    }
}
