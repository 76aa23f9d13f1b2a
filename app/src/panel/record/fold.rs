//! Reads a message for what fits on one row, and for which lines of a stack trace matter.

use logvane_model::Frame;

use crate::format::simple_class;

const HEADLINE_BYTES: usize = 600;
const CAUSE_BYTES: usize = 300;
const LEAD_BYTES: usize = 40;
const CAUSED_BY: &str = "Caused by: ";

#[derive(Debug, PartialEq, Eq)]
pub struct Folded<'a> {
    /// The start of the first line that says anything.
    pub headline: &'a str,
    pub is_clipped: bool,
    /// A stack trace's deepest cause, unless the headline is that already.
    pub cause: Option<&'a str>,
    pub lines: usize,
}

pub fn fold(message: &str) -> Folded<'_> {
    let first = message.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let headline = clip(first, HEADLINE_BYTES);
    Folded {
        headline,
        is_clipped: headline.len() < first.len(),
        cause: deepest_cause(message).filter(|cause| *cause != first).map(without_package),
        lines: message.lines().count(),
    }
}

/// At most `bytes` of `text`, ending between characters.
pub fn clip(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// An indented `Caused by` belongs to a suppressed exception, and so is not the cause.
fn deepest_cause(message: &str) -> Option<&str> {
    let first_frame = message.lines().position(|line| frame(line).is_some())?;
    let thrown = || message.lines().take(first_frame).filter(|line| names_a_class(line)).last();
    message.lines().rev().find_map(|line| line.strip_prefix(CAUSED_BY)).or_else(thrown)
}

fn frame(line: &str) -> Option<&str> {
    line.strip_prefix([' ', '\t'])?.trim_start().strip_prefix("at ")
}

fn names_a_class(line: &str) -> bool {
    let name = line.split(':').next().unwrap_or_default();
    name.contains('.')
        && name.chars().all(|letter| letter.is_alphanumeric() || "._$".contains(letter))
        && simple_class(name).starts_with(char::is_uppercase)
}

fn without_package(cause: &str) -> &str {
    let class = &cause[..cause.find(':').unwrap_or(cause.len())];
    let package = if names_a_class(class) { class.len() - simple_class(class).len() } else { 0 };
    clip(&cause[package..], CAUSE_BYTES)
}

/// A hit with a little of its own line on each side.
pub fn around(message: &str, [start, _]: [usize; 2]) -> &str {
    let start = message.floor_char_boundary(start);
    let line = message[..start].rfind('\n').map_or(0, |at| at + 1);
    let from = line.max(message.floor_char_boundary(start.saturating_sub(LEAD_BYTES)));
    clip(&message[from..], CAUSE_BYTES).lines().next().unwrap_or_default().trim()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weight {
    Plain,
    Cause,
    /// A frame of Flink or the JDK, or the jar that log4j names after a frame: seldom where the fault is.
    Framework,
}

/// The whole text, cut wherever its weight changes.
pub fn weigh(whole: &str) -> Vec<(Weight, &str)> {
    let (mut runs, mut done) = (Vec::<(Weight, &str)>::new(), 0);
    for line in whole.split_inclusive('\n') {
        let weight = match frame(line) {
            Some(place) if !Frame::is_users_call(place) => Weight::Framework,
            None if line.starts_with("\t... ") => Weight::Framework,
            None if line.starts_with(CAUSED_BY) => Weight::Cause,
            _ => Weight::Plain,
        };
        let jar = frame(line).and_then(|_| line.rfind(" ~[").or_else(|| line.rfind(" [")));
        let (line, jar) = line.split_at(jar.unwrap_or(line.len()));
        for (weight, text) in [(weight, line), (Weight::Framework, jar)] {
            done += text.len();
            match runs.last_mut() {
                _ if text.is_empty() => {}
                Some((last, run)) if *last == weight => *run = &whole[done - text.len() - run.len()..done],
                _ => runs.push((weight, text)),
            }
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    const TRACE: &str = "Cannot score order 8841\n\
        java.lang.IllegalStateException: no score\n\
        \tat com.shop.Risk.score(Risk.java:42) ~[blob_p-0dcd:?]\n\
        \tat org.apache.flink.streaming.Map.process(Map.java:38)\n\
        Caused by: java.net.SocketTimeoutException: Read timed out at 10.0.0.1\n\
        \tat java.base/java.net.Socket.read(Socket.java:1)\n\
        \t... 12 more\n\
        \tSuppressed: java.io.IOException: closing\n\
        \tCaused by: java.io.EOFException";

    #[test]
    fn a_trace_folds_to_its_message_and_deepest_cause() {
        let folded = fold(TRACE);
        assert_eq!((folded.headline, folded.lines), ("Cannot score order 8841", 9));
        assert_eq!(folded.cause, Some("SocketTimeoutException: Read timed out at 10.0.0.1"));
    }

    #[test]
    fn with_no_chain_the_exception_is_the_cause_and_is_said_once() {
        let cause = |message| fold(message).cause;
        assert_eq!(cause("Failed\na.b.Bad: x\ny\n\tat a.B.c(B.java:1)"), Some("Bad: x"));
        assert_eq!(cause("a.b.Bad: x\n\tat a.B.c(B.java:1)"), None);
        assert_eq!(cause("Plan:\nCaused by: nothing\nat noon"), None);
    }

    #[test]
    fn a_long_line_is_clipped_between_characters() {
        let message = format!("\nx{}", "订".repeat(1000));
        let folded = fold(&message);
        assert_eq!((folded.headline.len(), folded.is_clipped), (598, true));
    }

    #[test]
    fn a_hit_is_shown_within_its_own_line() {
        let at = TRACE.find("Risk.java").unwrap();
        assert_eq!(around(TRACE, [at, at + 4]), "at com.shop.Risk.score(Risk.java:42) ~[blob_p-0dcd:?]");
    }

    #[test]
    fn weighing_keeps_every_character() {
        use Weight::*;
        let (weights, runs): (Vec<_>, Vec<_>) = weigh(TRACE).into_iter().unzip();
        assert_eq!(weights, [Plain, Framework, Cause, Framework, Plain]);
        assert!(runs[0].ends_with("(Risk.java:42)"));
        assert_eq!(runs.concat(), TRACE);
    }
}
