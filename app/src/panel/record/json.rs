//! Finds JSON in a message and indents it. Keys keep their order, and numbers their digits.

use serde::de::IgnoredAny;

/// Each try can read the rest of the message.
const TRIES: usize = 8;
const DEEPEST_INDENT: usize = 24;

/// The first object in the message, or list of objects.
pub fn formatted(message: &str) -> Option<String> {
    let value_at = |(start, _): (usize, &str)| {
        let rest = &message[start..];
        let mut values = serde_json::Deserializer::from_slice(rest.as_bytes()).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        Some(&rest[..values.byte_offset()]).filter(|json| json.contains('{') && json.contains(':'))
    };
    message.match_indices(['{', '[']).take(TRIES).find_map(value_at).map(indented)
}

fn indented(json: &str) -> String {
    let (mut text, mut depth) = (String::new(), 0_usize);
    let (mut in_string, mut is_escaped, mut before) = (false, false, ' ');
    for sign in json.chars() {
        if in_string {
            in_string = is_escaped || sign != '"';
            is_escaped = !is_escaped && sign == '\\';
        } else if sign.is_ascii_whitespace() {
            continue;
        } else {
            let (opened, closes) = (matches!(before, '{' | '['), matches!(sign, '}' | ']'));
            depth = depth + usize::from(opened) - usize::from(closes);
            if opened != closes || before == ',' {
                text.push('\n');
                text.push_str(&"  ".repeat(depth.min(DEEPEST_INDENT)));
            } else if before == ':' {
                text.push(' ');
            }
            (in_string, before) = (sign == '"', sign);
        }
        text.push(sign);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn indents_the_first_object_and_changes_no_value() {
        let message = r#"[main] {oops} got {"z":12345678901234567890.10, "a":[{},"{,\":"],"e":[]} in 3 ms"#;
        let expected = "{\n  \"z\": 12345678901234567890.10,\n  \"a\": [\n    {},\n    \"{,\\\":\"\n  ],\n  \"e\": []\n}";
        assert_eq!(formatted(message).as_deref(), Some(expected));
    }

    #[test]
    fn other_brackets_are_not_json() {
        for message in ["Calc[2] -> Sink[3]", "{}", "Order{id=1}", r#"cut {"a": [1, "#] {
            assert_eq!(formatted(message), None, "{message}");
        }
    }
}
