//! Numbers and names, shortened for the screen.

/// Like `12,345`.
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// At most four characters, like `1.2k`. It rounds down, so a `+` after it stays true.
pub fn compact(number: u64) -> String {
    let units = [(1_000_000_000, 'G'), (1_000_000, 'M'), (1000, 'k')];
    match units.into_iter().find(|(size, _)| number >= *size) {
        Some((size, unit)) => format!("{}{unit}", in_units(number, size)),
        None => number.to_string(),
    }
}

pub fn bytes(number: u64) -> String {
    let units = [(1 << 30, "GB"), (1 << 20, "MB"), (1 << 10, "KB")];
    match units.into_iter().find(|(size, _)| number >= *size) {
        Some((size, unit)) => format!("{} {unit}", in_units(number, size)),
        None => format!("{number} B"),
    }
}

pub fn in_units(number: u64, size: u64) -> String {
    match (number / size, number % size * 10 / size) {
        (whole @ ..10, tenths @ 1..) => format!("{whole}.{tenths}"),
        (whole, _) => whole.to_string(),
    }
}

/// Like `9:41`, or `1:09:41`.
pub fn countdown(seconds: u64) -> String {
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}

/// Two dates with their times of day. The second date is left out if it is the first.
pub fn time_range(from: &str, to: &str) -> String {
    let on_the_same_day = to.split_once(' ').filter(|(day, _)| from.starts_with(day));
    format!("{from} – {}", on_the_same_day.map_or(to, |(_, time)| time))
}

/// A slow stream keeps one decimal, so that it does not look stopped.
pub fn rate(per_second: f64) -> String {
    match (per_second * 10.0).round() as u64 {
        tenths @ ..100 => in_units(tenths, 10),
        tenths => compact(tenths / 10),
    }
}

pub fn percent(share: f64) -> String {
    format!("{}%", (share * 100.0).round() as u64)
}

/// Marks a count that stopped at a limit.
pub fn or_more(count: String, at_least: bool) -> String {
    if at_least { count + "+" } else { count }
}

/// A Flink job id is known by its start, and a later deployment of one by its time; a run id is kept whole.
pub fn short_id(id: &str) -> &str {
    let is_job_id = |id: &str| id.len() == 32 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    match id.split_once('-') {
        Some((job, time)) if is_job_id(job) && time.len() == "20270102-091500".len() => time,
        _ if is_job_id(id) => &id[..8],
        _ => id,
    }
}

/// A class without its package.
pub fn simple_class(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_numbers() {
        assert_eq!([0, 999, 1000, 1_234_567].map(grouped), ["0", "999", "1,000", "1,234,567"]);
        assert_eq!([999, 1000, 1299, 20_999, 3_400_000].map(compact), ["999", "1k", "1.2k", "20k", "3.4M"]);
        assert_eq!([12, 1536, 50 << 20].map(bytes), ["12 B", "1.5 KB", "50 MB"]);
    }

    #[test]
    fn writes_rates_and_countdowns() {
        assert_eq!([0.0, 0.48, 12.6, 4120.0].map(rate), ["0", "0.5", "12", "4.1k"]);
        assert_eq!([5, 581, 4181].map(countdown), ["0:05", "9:41", "1:09:41"]);
    }

    #[test]
    fn a_range_names_each_of_its_days_once() {
        let from = "2027-01-02 23:00:00";
        assert_eq!(time_range(from, "2027-01-02 23:30:00"), "2027-01-02 23:00:00 – 23:30:00");
        assert_eq!(time_range(from, "2027-01-03 23:00:00"), "2027-01-02 23:00:00 – 2027-01-03 23:00:00");
    }

    #[test]
    fn shortens_only_job_ids() {
        assert_eq!(short_id("0123456789abcdef0123456789abcdef"), "01234567");
        assert_eq!(short_id("0123456789abcdef0123456789abcdef-20270102-091500"), "20270102-091500");
        assert_eq!(short_id("risk-scoring-east-20270102-00001"), "risk-scoring-east-20270102-00001");
    }
}
