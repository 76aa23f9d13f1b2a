//! What each conversion word and lookup of log4j 1, log4j 2 and logback prints.

use std::cmp::Reverse;

use jiff::tz::TimeZone;
use logvane_model::Level;

use super::{
    Field, Role, Step,
    field::Shape,
    syntax::{Conversion, Problem},
};
use crate::{
    attribution::{JOB_KEY, SUBTASK_KEY, WHERE_KEY},
    time::{DateFormat, zone_named},
};

/// Words that print the pattern inside them, at most coloured or escaped.
pub(super) fn is_wrapper(word: &str) -> bool {
    let colours = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white", "gray"];
    let wrappers = ["highlight", "style", "clr", "replace", "enc", "encode", "maxLen", "maxLength"];
    let colour = word.strip_prefix("bold").unwrap_or(word);
    wrappers.contains(&word) || colours.iter().any(|name| name.eq_ignore_ascii_case(colour))
}

/// Words that print the pattern inside them, or nothing.
pub(super) fn is_optional(word: &str) -> bool {
    matches!(word, "notEmpty" | "varsNotEmpty" | "variablesNotEmpty")
}

/// The step for a word that holds no pattern. A date that names its zone sets `zone`.
pub(super) fn step_for(conversion: &Conversion, zone: &mut Option<TimeZone>) -> Result<Step, Problem> {
    let kept_as = |key: &str, shape| Field::new(Role::Key(key.into()), shape);
    let mut field = match conversion.word.text {
        "d" | "date" => return date(conversion, zone),
        "p" | "le" | "level" => return Ok(level(conversion.option(0), conversion.max_width)),
        "m" | "msg" | "message" => return Ok(Step::Message),
        "n" => return Ok(Step::Newline),
        "ex" | "exception" | "throwable" | "xEx" | "xException" | "xThrowable" | "rEx" | "rException"
        | "rThrowable" | "rootException" | "wEx" | "wex" | "xwEx" | "nopex" | "nopexception" | "caller" => {
            return Ok(Step::Exception);
        }
        "t" | "tn" | "thread" | "threadName" => Field::new(Role::Thread, Shape::Text),
        "c" | "lo" | "logger" => Field::new(Role::Logger, Shape::Word),
        "C" | "class" => Field::new(Role::Class, Shape::Word),
        "L" | "line" => Field::new(Role::Line, Shape::Number),
        "X" | "mdc" | "MDC" => mdc(conversion.option(0), conversion.max_width.is_some()),
        "x" | "NDC" | "ndc" => Field::new(Role::Ndc, Shape::Text),
        "M" | "method" => kept_as("method", Shape::Name),
        "F" | "file" => kept_as("file", Shape::Word),
        "l" | "location" => kept_as("location", Shape::Word),
        "pid" | "processId" => kept_as("pid", Shape::Word),
        "T" | "tid" | "threadId" => kept_as("threadId", Shape::Word),
        "marker" | "markerSimpleName" => kept_as("marker", Shape::Text),
        "K" | "map" | "MAP" | "kvp" => kept_as("map", Shape::Text),
        "cn" | "contextName" => kept_as("context", Shape::Text),
        "property" | "properties" => kept_as(conversion.option(0), Shape::Text),
        "r" | "relative" | "sn" | "sequenceNumber" | "lsn" | "N" | "nano" | "tp" | "threadPriority"
        | "ms" | "micros" => Field::new(Role::Unused, Shape::Number),
        "u" | "uuid" | "fqcn" | "endOfBatch" => Field::new(Role::Unused, Shape::Word),
        "equals" | "equalsIgnoreCase" | "repeat" | "R" => kept_as("text", Shape::Text),
        word => {
            let remedy = "the usual ones are %d %p %t %c %L %X{key} %m %n";
            return Err(conversion.word.problem(format!("`%{word}` is not a conversion word; {remedy}")));
        }
    };
    field.max_width = conversion.max_width;
    Ok(Step::Field(field))
}

/// The step for what is inside `${...}`.
pub(super) fn step_for_lookup(lookup: &str) -> Result<Step, String> {
    let name = lookup.split_once(":-").map_or(lookup, |(name, _)| name);
    Ok(Step::Field(match name.split_once(':').unwrap_or(("", name)) {
        ("event", "Timestamp") => return DateFormat::compile("UNIX_MILLIS").map(Step::Date),
        ("event", "Level") => return Ok(level("", None)),
        ("event", "Message") => return Ok(Step::Message),
        ("event", "Logger") => Field::new(Role::Logger, Shape::Word),
        ("event", "ThreadName") => Field::new(Role::Thread, Shape::Text),
        ("date", format) => return DateFormat::compile(format).map(Step::Date),
        ("ctx", _) => mdc(&lookup["ctx:".len()..], false),
        (_, "hostName" | "HOSTNAME") => Field::new(Role::Host, Shape::Word),
        (_, key) => Field::new(Role::Key(key.into()), Shape::Text),
    }))
}

fn mdc(option: &str, is_cut: bool) -> Field {
    let (key, default) = option.split_once(":-").unwrap_or((option, ""));
    if key.is_empty() || key.contains(',') {
        return Field::new(Role::Map, Shape::Text);
    }
    let shape = match key {
        JOB_KEY if default.is_empty() && !is_cut => Shape::JobId,
        JOB_KEY | WHERE_KEY => Shape::Word,
        SUBTASK_KEY => Shape::Subtask,
        _ => Shape::Text,
    };
    Field { default: default.into(), ..Field::new(Role::Key(key.into()), shape) }
}

fn date(conversion: &Conversion, zone: &mut Option<TimeZone>) -> Result<Step, Problem> {
    let option = conversion.option(0);
    // Spring Boot writes the format as a property with a default.
    let default = || option.strip_prefix("${")?.strip_suffix('}')?.split_once(":-");
    let option = default().map_or(option, |(_, format)| format);
    // Log4j gives the zone as a second option, and logback after a comma.
    let (format, zone_name) = match option.rsplit_once(',') {
        Some((format, name)) if zone_named(unquote(name)).is_some() && unquote(name) != "Z" => (format, name),
        _ => (option, conversion.option(1)),
    };
    let place = |index: usize| conversion.options.get(index).copied().unwrap_or(conversion.word);
    if !zone_name.is_empty() {
        let unknown = || format!("`{zone_name}` is not a time zone; write Asia/Shanghai, UTC or GMT+8");
        *zone = Some(zone_named(unquote(zone_name)).ok_or_else(|| place(1).problem(unknown()))?);
    }
    DateFormat::compile(unquote(format)).map(Step::Date).map_err(|problem| place(0).problem(problem))
}

fn unquote(option: &str) -> &str {
    option.trim().trim_matches('"')
}

/// `options` is log4j 2's list of other names, such as `WARN=Warning, length=1`.
fn level(options: &str, max_width: Option<usize>) -> Step {
    let option = |key: &str| {
        let mut pairs = options.split(',').filter_map(|pair| pair.split_once('='));
        pairs.find(|(name, _)| name.trim().eq_ignore_ascii_case(key)).map(|(_, value)| value.trim())
    };
    let length = option("length").and_then(|length| length.parse().ok()).or(max_width).unwrap_or(usize::MAX);
    let written = |level: Level| match option(level.name()) {
        Some(name) => (name.to_owned(), level),
        None => (level.name().chars().take(length).collect(), level),
    };
    let mut names = Vec::from(Level::ALL.map(written));
    names.push(("WARNING".into(), Level::Warn));
    names.retain(|(name, _)| !name.is_empty());
    names.sort_by_key(|(name, _)| Reverse(name.len()));
    Step::Level(names)
}
