use logvane_parse::{Parser, Settings, SettingsError};

use crate::time_of;

#[test]
fn the_zone_applies_only_to_times_that_name_none() {
    for (zone, time, utc) in [
        ("Asia/Shanghai", "2026-03-01 10:00:00", "2026-03-01T02:00"),
        ("+08:00", "2026-03-01 10:00:00", "2026-03-01T02:00"),
        ("-05:30", "2026-03-01 10:00:00Z", "2026-03-01T10:00"),
        ("Europe/Berlin", "2026-07-01 10:00:00", "2026-07-01T08:00"),
        ("Europe/Berlin", "2026-10-25 02:30:00", "2026-10-25T00:30"),
    ] {
        let mut parser = Parser::new(&Settings::new(None, Some(zone), None).unwrap()).unwrap();
        assert_eq!(time_of(&parser.parse(&format!("{time} INFO a.B [] - m"))), format!("{utc}:00.000Z"));
    }
}

#[test]
fn stored_settings_make_a_parser_for_any_thread() {
    let settings = Settings::new(None, None, Some("gb2312")).unwrap();
    let stored: Settings = serde_json::from_str(&serde_json::to_string(&settings).unwrap()).unwrap();
    assert_eq!((&stored, stored.encoding()), (&settings, encoding_rs::GBK));
    let mut parser = Parser::new(&stored).unwrap();
    assert!(std::thread::spawn(move || parser.parse("m").message == "m").join().unwrap());
}

#[test]
fn errors_name_the_option() {
    let error = |zone, encoding| Settings::new(None, zone, encoding).unwrap_err().to_string();
    for zone in ["Mars/Base", "", "+99:00", "+08:00x"] {
        assert!(error(Some(zone), None).starts_with("--timezone"), "{zone}");
    }
    assert!(error(None, Some("klingon")).starts_with("--encoding `klingon`"));
}

#[test]
fn a_bad_pattern_is_pointed_at() {
    let error = |pattern: &str| Settings::new(Some(pattern.into()), None, None).unwrap_err();
    assert!(error("%d %lvl %m").to_string().ends_with("\n  %d %lvl %m\n      ^"));
    for (pattern, place) in [("%d{ %m", 3), ("%d{qq} %m", 4), ("%d{}{Mars} %m", 6), ("%m %", 5), ("%d %p", 6)]
    {
        assert!(
            matches!(error(pattern), SettingsError::Layout { column, .. } if column == place),
            "{pattern}"
        );
    }
}
