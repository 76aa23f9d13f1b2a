//! Stack traces inside messages.

use serde::{Deserialize, Serialize};

const CAUSE_MARKS: [&str; 2] = ["Caused by: ", "Suppressed: "];

/// How much of a stack trace a message holds. The order of the variants is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Trace {
    /// So [`exception_classes`] finds nothing in it.
    None,
    /// A `Caused by:` or `Suppressed:` line, but no frames.
    Cause,
    Stack,
}

impl Trace {
    pub fn of(message: &str) -> Self {
        let is_cause = |line: &str| CAUSE_MARKS.iter().any(|mark| line.trim_ascii_start().starts_with(mark));
        let is_one_line = memchr::memchr(b'\n', message.as_bytes()).is_none();
        if !is_one_line && has_stack(message) {
            Self::Stack
        } else if is_cause(message) || (!is_one_line && message.lines().any(is_cause)) {
            Self::Cause
        } else {
            Self::None
        }
    }
}

/// Whether `message` holds a Java, Python or Go stack trace.
pub fn has_stack(message: &str) -> bool {
    message.contains('\n')
        && message.lines().any(|line| is_frame(line) || starts_python(line) || starts_goroutine(line))
}

/// The classes at the head of each trace and in its `Caused by:` and `Suppressed:` lines, in order.
pub fn exception_classes(message: &str) -> impl Iterator<Item = &str> {
    let has_stack = has_stack(message);
    let next_lines = message.lines().skip(1).chain([""]);
    message.lines().zip(next_lines).filter_map(move |(line, next)| {
        if let Some(cause) = CAUSE_MARKS.iter().find_map(|mark| line.trim_ascii_start().strip_prefix(mark)) {
            return leading_class(cause).filter(|class| is_qualified(class) || is_exception_name(class));
        }
        if !has_stack || is_trace_line(line) {
            return None;
        }
        let is_before_frames = is_frame(next);
        let at_start = leading_class(line)
            .filter(|class| is_exception_name(class) || (is_before_frames && is_qualified(class)));
        // A trace can start in mid-line: after `Exception in thread "main"`, or a pattern with no `%n`.
        let further_on = || {
            let words = line.split(' ').filter_map(leading_class);
            words.filter(|_| is_before_frames).find(|class| is_qualified(class) && is_exception_name(class))
        };
        at_start.or_else(further_on)
    })
}

pub(crate) fn starts_python(line: &str) -> bool {
    line.ends_with("Traceback (most recent call last):")
}

pub(crate) fn starts_goroutine(line: &str) -> bool {
    let rest = line.strip_prefix("goroutine ");
    rest.is_some_and(|rest| rest.starts_with(|next: char| next.is_ascii_digit()) && rest.ends_with("]:"))
}

/// A line of a Java trace other than its first.
pub(crate) fn is_trace_line(line: &str) -> bool {
    let text = line.trim_ascii_start();
    let is_omission = || text.starts_with("... ") && (text.ends_with(" more") || text.ends_with(" omitted"));
    is_frame(line) || is_omission() || CAUSE_MARKS.iter().any(|mark| text.starts_with(mark))
}

/// The first line of a Java trace, such as `java.io.IOException: disk`.
pub(crate) fn is_trace_head(line: &str) -> bool {
    leading_class(line).is_some_and(|class| is_qualified(class) && is_exception_name(class))
}

pub(crate) fn is_frame(line: &str) -> bool {
    let call = || line.trim_ascii_start().strip_prefix("at ")?.split_once('(');
    line.starts_with([' ', '\t']) && call().is_some_and(|(name, _)| name.contains('.') && !name.contains(' '))
}

/// The name that `text` starts with, if a colon or nothing follows it.
pub(crate) fn leading_class(text: &str) -> Option<&str> {
    let end = text.find(|next: char| !next.is_alphanumeric() && !matches!(next, '.' | '$' | '_'));
    let (class, rest) = text.split_at(end.unwrap_or(text.len()));
    (class.starts_with(char::is_alphabetic) && (rest.is_empty() || rest.starts_with(':'))).then_some(class)
}

fn is_qualified(class: &str) -> bool {
    class.rsplit_once('.').is_some_and(|(_, name)| name.starts_with(char::is_uppercase))
}

fn is_exception_name(class: &str) -> bool {
    ["Exception", "Error", "Throwable"].iter().any(|end| class.ends_with(end) && class != "Error")
}
