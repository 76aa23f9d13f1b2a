//! A vertex's description: by default a tree with a line for each operator, escaped as HTML.

use super::{Operator, chain_name};

const LINE_BREAK: &str = "<br/>";

/// The operators, each named by its description.
pub(super) fn operators_in(description: &str) -> Vec<Operator> {
    let lines: Vec<_> =
        description.split_terminator(LINE_BREAK).map(html_escape::decode_html_entities).collect();
    let is_tree =
        description.ends_with(LINE_BREAK) || lines.iter().skip(1).any(|line| branch(line).is_some());
    if !is_tree {
        // `pipeline.vertex-description-mode: CASCADING`
        return chain_name::operators_between(&lines.join("\n"), " , ");
    }
    let mut operators: Vec<Operator> = Vec::new();
    // The operators from the head to the latest one.
    let mut path = Vec::new();
    for line in &lines {
        let (depth, text) =
            match (branch(line).filter(|(depth, _)| *depth <= path.len()), operators.last_mut()) {
                (Some(branch), _) => branch,
                (None, None) => (0, &**line),
                (None, Some(latest)) => {
                    // An operator's own description can have several lines.
                    latest.name.extend(["\n", line]);
                    continue;
                }
            };
        path.truncate(depth);
        operators.push(Operator { name: text.into(), description: None, parent: path.last().copied() });
        path.push(operators.len() - 1);
    }
    operators
}

/// The depth and text of a line such as `:  +- Sink`.
fn branch(mut line: &str) -> Option<(usize, &str)> {
    let mut depth = 1;
    loop {
        match line.split_at_checked(3)? {
            ("+- " | ":- ", text) => return Some((depth, text)),
            ("   " | ":  ", rest) => (depth, line) = (depth + 1, rest),
            _ => return None,
        }
    }
}
