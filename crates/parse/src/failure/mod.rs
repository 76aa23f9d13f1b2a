//! Takes a stack trace apart: its chain of causes, the deepest one, and the user's frame nearest to it.

mod advice;
mod blame;
mod signature;

use logvane_model::{Cause, Failure, Frame};

pub use self::{
    blame::{Blame, follows_from_a_stop},
    signature::{Signature, signature_of},
};
use crate::stack::{exception_classes, has_stack, is_frame, is_trace_head, leading_class};

const HEADLINE_CHARS: usize = 300;
const HEADLINE_ITEMS: usize = 10;

/// Flink's stand-in for an exception whose class it may not have. Its message starts with the real one.
const STAND_IN: &str = "org.apache.flink.util.SerializedThrowable";

/// Text with no Java trace gives a failure with only a headline.
pub fn failure_in(text: &str) -> Failure {
    let causes = causes_in(text);
    let headline = match causes.last() {
        Some(Cause { class, message, .. }) => {
            let name = class.rsplit('.').next().unwrap_or(class);
            match gist_of(message) {
                gist if gist.is_empty() => name.into(),
                gist => format!("{name}: {gist}"),
            }
        }
        None => headline_without_causes(text).trim().into(),
    };
    let mut nearest_first = causes.iter().rev().flat_map(|cause| &cause.frames);
    Failure {
        headline: match headline.char_indices().nth(HEADLINE_CHARS) {
            Some((end, _)) => format!("{}…", &headline[..end]),
            None => headline,
        },
        user_frame: nearest_first.find(|frame| frame.is_users).map(|frame| frame.text.clone()),
        advice: advice::advice_for(&causes, text),
        causes,
    }
}

/// Whether a log message holds an exception. The JVM and Flink leave out the frames of some.
pub fn has_exception(message: &str) -> bool {
    message.contains('\n') && (has_stack(message) || message.lines().skip(1).any(is_trace_head))
}

/// A trace that is too long keeps its start and its end, where the deepest cause is.
pub fn shortened_trace(text: &str, most_bytes: usize) -> String {
    if text.len() <= most_bytes {
        return text.into();
    }
    let half = most_bytes / 2;
    let (start, end) =
        (&text[..text.floor_char_boundary(half)], &text[text.ceil_char_boundary(text.len() - half)..]);
    format!("{start}\n\t... {} bytes left out\n{end}", text.len() - start.len() - end.len())
}

/// A message's first line. One that only announces a list, as `Validation failed:` does, gets the list.
fn gist_of(message: &str) -> String {
    let mut lines = message.lines().map(str::trim).filter(|line| !line.is_empty());
    let first = lines.next().unwrap_or_default();
    if !first.ends_with([':', '：']) {
        return first.into();
    }
    let items = lines.take(HEADLINE_ITEMS).map(|line| line.trim_start_matches(['-', '*', '•', ' ']));
    format!("{first} {}", Vec::from_iter(items).join("; ")).trim_end().into()
}

/// Python ends a trace with its cause, and Go starts one with it.
fn headline_without_causes(text: &str) -> &str {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    let panic = lines.clone().find(|line| line.starts_with("panic: "));
    let is_python = has_stack(text) && text.contains("Traceback (most recent call last):");
    panic.or_else(|| if is_python { lines.next_back() } else { lines.next() }).unwrap_or_default()
}

fn causes_in(text: &str) -> Vec<Cause> {
    let Some(start) = trace_start(text) else { return Vec::new() };
    let mut lines = text[start..].lines();
    let mut causes = Vec::from_iter(lines.next().and_then(cause_from));
    let mut is_suppressed = false;
    for line in lines {
        if let Some(cause) = line.strip_prefix("Caused by: ").and_then(cause_from) {
            causes.push(cause);
            is_suppressed = false;
            continue;
        }
        let Some(cause) = causes.last_mut() else { continue };
        let trimmed = line.trim();
        is_suppressed |= trimmed.starts_with("Suppressed: ");
        if is_frame(line) {
            // log4j adds the jar, as ` ~[flink-dist.jar:1.20]`.
            let call = &trimmed["at ".len()..];
            let call = call.find(')').map_or(call, |end| &call[..=end]);
            cause
                .frames
                .push(Frame { text: call.into(), is_users: !is_suppressed && Frame::is_users_call(call) });
        } else if is_suppressed || trimmed.starts_with("... ") {
            cause.frames.push(Frame { text: trimmed.into(), is_users: false });
        } else if cause.frames.is_empty() {
            cause.message.extend(["\n", line]);
        }
    }
    causes.iter_mut().for_each(|cause| cause.message = cause.message.trim().into());
    causes
}

/// Where the first exception's class stands. What a log call said comes before it.
fn trace_start(text: &str) -> Option<usize> {
    // Flink reports some exceptions, such as a lost TaskManager's, with no frames at all.
    let alone = text.lines().find(|line| is_trace_head(line)).and_then(leading_class);
    let class = exception_classes(text).next().into_iter().chain(alone).min_by_key(|class| class.as_ptr())?;
    Some(class.as_ptr().addr() - text.as_ptr().addr())
}

fn cause_from(line: &str) -> Option<Cause> {
    let class = leading_class(line)?;
    let message = line[class.len()..].trim_start_matches([':', ' ']);
    let real = leading_class(message).filter(|real| class == STAND_IN && real.contains('.'));
    let (class, message) =
        real.map_or((class, message), |real| (real, message[real.len()..].trim_start_matches([':', ' '])));
    Some(Cause { class: class.into(), message: message.into(), frames: Vec::new() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_that_announces_a_list_gets_it_in_the_headline() {
        let trace =
            "a.BadException: Validation failed:\n - amount is negative\n - no currency\n\tat a.B.c(B.java:1)";
        assert_eq!(
            failure_in(trace).headline,
            "BadException: Validation failed: amount is negative; no currency"
        );
    }

    #[test]
    fn an_exception_needs_no_frames() {
        let logged = "cannot price order 7\njava.lang.NullPointerException";
        assert!(has_exception(logged) && !has_exception("caught java.lang.NullPointerException"));
        assert_eq!(failure_in(logged).headline, "NullPointerException");
    }
}
