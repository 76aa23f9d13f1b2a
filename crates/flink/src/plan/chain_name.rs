//! Chains written with arrows: `A -> B -> (C, D -> E)`.

use super::Operator;

pub(super) const ARROW: &str = " -> ";

/// The operators of a chain that is known only by its name. An arrow in a user's own name splits it.
pub fn operators_in_name(chain_name: &str) -> Vec<Operator> {
    operators_between(without_index(chain_name), ", ")
}

/// `comma` is what separates the branches of a fork.
pub(super) fn operators_between(text: &str, comma: &str) -> Vec<Operator> {
    if text.is_empty() {
        return Vec::new();
    }
    let whole = || vec![Operator { name: text.into(), ..Operator::default() }];
    read(text, Some(comma)).or_else(|| read(text, None)).unwrap_or_else(whole)
}

/// Drops the `[vertex-3]` of `pipeline.vertex-name-include-index-prefix`.
pub(super) fn without_index(chain_name: &str) -> &str {
    let split = chain_name.strip_prefix("[vertex-").and_then(|rest| rest.split_once(']'));
    split.filter(|(index, _)| index.parse::<u32>().is_ok()).map_or(chain_name, |(_, name)| name)
}

/// Without `comma`, every bracket is part of a name.
fn read(mut rest: &str, comma: Option<&str>) -> Option<Vec<Operator>> {
    let mut operators = Vec::new();
    // Each open fork's operator, and whether it has had a second branch.
    let mut forks: Vec<(usize, bool)> = Vec::new();
    let mut parent = None;
    loop {
        let ends = match comma {
            Some(comma) if !forks.is_empty() => &[ARROW, comma, ")"][..],
            _ => &[ARROW],
        };
        let (name, after) = rest.split_at(find_outside_brackets(rest, ends).unwrap_or(rest.len()));
        operators.push(Operator {
            name: Some(name).filter(|name| !name.is_empty())?.into(),
            description: None,
            parent,
        });
        let index = operators.len() - 1;
        rest = after;
        if let Some(next) = rest.strip_prefix(ARROW) {
            let branches = next.strip_prefix('(').filter(|_| comma.is_some());
            forks.extend(branches.map(|_| (index, false)));
            (rest, parent) = (branches.unwrap_or(next), Some(index));
            continue;
        }
        while let Some(next) = rest.strip_prefix(')') {
            forks.pop().filter(|(_, has_branched)| *has_branched)?;
            rest = next;
        }
        let Some((fork, has_branched)) = forks.last_mut() else {
            return rest.is_empty().then_some(operators);
        };
        (rest, parent, *has_branched) = (rest.strip_prefix(comma?)?, Some(*fork), true);
    }
}

/// The first of `marks` that no bracket encloses. A closer of the wrong kind is taken for SQL text.
pub(super) fn find_outside_brackets(text: &str, marks: &[&str]) -> Option<usize> {
    let mut closers = Vec::new();
    for (at, next) in text.char_indices() {
        if closers.is_empty() && marks.iter().any(|mark| text[at..].starts_with(mark)) {
            return Some(at);
        }
        match next {
            '(' => closers.push(')'),
            '[' => closers.push(']'),
            _ => drop(closers.pop_if(|closer| *closer == next)),
        }
    }
    None
}
