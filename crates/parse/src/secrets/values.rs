//! Where the value that follows a name starts and ends, in the ways that settings are written.

use std::ops::Range;

use super::run;

const SCHEMES: [&str; 7] = ["basic", "bearer", "digest", "negotiate", "token", "apikey", "aws4-hmac-sha256"];
/// Flink's line for each of its settings has a comma where others have `=`.
const FLINK_SETTING: &str = "property: ";

/// How a name is joined to its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Joint {
    Assignment,
    /// A colon after a bare word, as in a sentence.
    Colon,
    /// The value is the rest of the line.
    Line,
}

/// How the value is joined to the name, and where in `after` it starts.
pub fn joint(before: &str, name: &str, after: &str) -> Option<(Joint, usize)> {
    let spaces = |at: usize| at + run(&after[at..], |byte| byte == b' ' || byte == b'\t');
    let closed = run(after, |byte| b"\\\"'`]".contains(&byte));
    if let Some(field) = value_field(before, after, closed) {
        return joint("", "value", &after[field..]).map(|(_, start)| (Joint::Assignment, field + start));
    }
    let (mark, is_flag) = (spaces(closed), name.starts_with('-') && !name.starts_with("-D"));
    let rest = &after[mark..];
    let signs = ["==", "::", "://", "=>", "->", "=", "%3D", ":", "：", ","];
    let sign = signs.into_iter().find(|it| rest.starts_with(it));
    let mut start = spaces(mark + sign.map_or(0, str::len));
    if sign == Some("=") && after[start..].trim_start().starts_with(['\'', '"']) {
        start = after.len() - after[start..].trim_start().len();
    }
    let next_word = || &after[start..][..run(&after[start..], |byte| !byte.is_ascii_whitespace())];
    let joint = match sign {
        Some("==" | "::" | "://") => return None,
        Some(",") if before.ends_with(FLINK_SETTING) => Joint::Line,
        Some(",") | None if is_flag && start > closed && !after[start..].starts_with('-') => {
            Joint::Assignment
        }
        Some(",") if is_pair(before, &after[start..], closed > 0, start == 1) => Joint::Assignment,
        // SQL's `PASSWORD 'x'`.
        None if closed == 0
            && mark > 0
            && rest.starts_with('\'')
            && name.eq_ignore_ascii_case("password") =>
        {
            Joint::Assignment
        }
        Some(",") | None => return None,
        Some(":" | "：") if closed == 0 => Joint::Colon,
        // In `password= user=x` it is empty.
        Some("=") if mark == 0 && start > 1 && next_word().trim_end_matches('=').contains('=') => {
            return None;
        }
        Some(_) => Joint::Assignment,
    };
    Some((joint, start))
}

/// Where `value` ends in the likes of `{"name": "password", "value": "x"}`, as Kubernetes and Flink's REST API write.
fn value_field(before: &str, after: &str, closed: usize) -> Option<usize> {
    let label = before.trim_end_matches(['\\', '"', '\'', ' ', ':', '=']);
    let field =
        after[closed..].trim_start_matches([',', '\\', '"', '\'', ' ', '\t', '\n']).strip_prefix("value")?;
    (label.ends_with("name") || label.ends_with("key")).then_some(after.len() - field.len())
}

/// Python's `('password', 'x')` or a Tuple's `(password,x)`, and not a list of columns.
fn is_pair(before: &str, value: &str, is_quoted: bool, is_tight: bool) -> bool {
    let length = if is_quoted {
        quoted(value, 0).map(|inside| inside.end + 1)
    } else {
        is_tight.then(|| bare_length(value))
    };
    before.trim_end_matches(['\'', '"']).ends_with('(')
        && length
            .and_then(|length| value.split_at_checked(length))
            .is_some_and(|(value, rest)| rest.starts_with(')') && (is_quoted || !value.contains(',')))
}

/// The inside of the quotes at `start`, which may be escaped or doubled for a string around them.
pub fn quoted(text: &str, start: usize) -> Option<Range<usize>> {
    let rest = &text[start..];
    let is_doubled = rest.strip_prefix("''").is_some_and(|inner| inner.starts_with(char::is_alphanumeric));
    let marks = ["\\\\\\\"", "\\\"", "\\'", if is_doubled { "''" } else { "'" }, "\"", "`", "[\""];
    let opening = marks.into_iter().find(|mark| rest.starts_with(mark))?;
    let (inner, closing) = (&rest.as_bytes()[opening.len()..], opening.trim_start_matches('[').as_bytes());
    let mut length = 0;
    while length < inner.len() && inner[length] != b'\n' {
        let is_escaped = closing.len() == 1 && [b'\\', closing[0]].contains(&inner[length]);
        if is_escaped && inner[length + 1..].starts_with(closing) {
            length += 2;
        } else if inner[length..].starts_with(closing) {
            break;
        } else {
            length += 1;
        }
    }
    Some(start + opening.len()..start + opening.len() + length)
}

/// A password can have any punctuation, so it ends only at some that is followed by the next setting.
pub fn bare_length(text: &str) -> usize {
    let starts_setting = |rest: &str| {
        let name = run(rest, is_in_name);
        name > 0 && rest[name..].starts_with('=')
    };
    let ends_here = |(at, next): &(usize, char)| {
        let rest = &text[at + next.len_utf8()..];
        match next {
            '&' | ';' | ',' => starts_setting(rest),
            '"' | '\'' => !rest.starts_with(char::is_alphanumeric),
            // An `&` in a URL that is inside another.
            '%' => {
                rest.strip_prefix("26").is_some_and(|rest| rest[run(rest, is_in_name)..].starts_with("%3D"))
            }
            '\\' => rest.starts_with('"'),
            '，' | '；' | '。' => true,
            next => next.is_whitespace(),
        }
    };
    let mut value = &text[..text.char_indices().find(ends_here).map_or(text.len(), |(at, _)| at)];
    // What closes the list that it is in stays, but not the end of `[hidden]` or `${NAME}`.
    let opening =
        [(')', '('), (']', '['), ('}', '{')].map(|(closing, opening)| (closing, value.contains(opening)));
    value = value.trim_end_matches(|last| matches!(last, ',' | ';') || opening.contains(&(last, false)));
    value.len()
}

pub fn is_scheme(word: &str) -> bool {
    SCHEMES.iter().any(|scheme| scheme.eq_ignore_ascii_case(word.trim_start_matches('[')))
}

/// A scheme such as Digest has several parameters, which take the rest of the line.
pub fn after_scheme(text: &str, scheme: Range<usize>) -> Range<usize> {
    let start = scheme.end + run(&text[scheme.end..], |byte| byte == b' ');
    let has_parameters =
        ["digest", "aws4-hmac-sha256"].iter().any(|it| it.eq_ignore_ascii_case(&text[scheme.clone()]));
    let rest = &text[start..];
    start..start + if has_parameters { run(rest, |byte| byte != b'\n') } else { bare_length(rest) }
}

/// `<password>x</password>`, or Hadoop's `<name>password</name><value>x</value>`.
pub fn in_xml(before: &str, after: &str) -> Option<Range<usize>> {
    let value = match after.strip_prefix("</name>") {
        Some(rest) => rest.trim_start().strip_prefix("<value>")?,
        None => after.strip_prefix('>').filter(|_| before.ends_with('<'))?,
    };
    let (start, length) = (after.len() - value.len(), run(value, |byte| byte != b'<' && byte != b'\n'));
    value[length..].starts_with("</").then_some(start..start + length)
}

pub fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b".-_".contains(&byte)
}
