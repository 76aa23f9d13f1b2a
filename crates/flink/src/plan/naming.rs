//! Finds each operator's name in its chain's name.
//!
//! Users' names can hold the marks that Flink joins them with, so the name alone is ambiguous. But the
//! tree says which mark follows each operator, and most descriptions repeat their operator's name.

use super::{
    Operator,
    chain_name::{ARROW, find_outside_brackets},
};

/// `None` where the name does not have the shape of the tree. `described` are named by description.
pub(super) fn names_of<'a>(described: &[Operator], chain_name: &'a str) -> Option<Vec<&'a str>> {
    let marks = marks_after(described);
    let (last_mark, inner_marks) = marks.split_last()?;
    let mut rest = chain_name.strip_suffix(last_mark.as_str())?;
    let mut names = Vec::new();
    let mut is_certain = true;
    for (pair, mark) in described.windows(2).zip(inner_marks) {
        let (own, next) = (&pair[0].name, &pair[1].name);
        let by_own = rest.strip_prefix(own.as_str()).is_some_and(|after| after.starts_with(mark));
        let first_mark = find_outside_brackets(rest, &[mark]).or_else(|| rest.find(mark));
        // Only a name that no later operator shares can show where this one ends.
        let by_next = || {
            let next_with_mark = format!("{mark}{next}");
            rest.find(&next_with_mark).filter(|at| rest.rfind(&next_with_mark) == Some(*at))
        };
        let is_shared = || described.iter().filter(|other| other.name == *next).count() > 1;
        let known_end = by_own.then_some(own.len()).or_else(|| by_next().filter(|_| !is_shared()));
        let end = known_end.or(first_mark)?;
        names.push(&rest[..end]);
        rest = &rest[end + mark.len()..];
        is_certain = known_end.is_some();
    }
    names.push(rest);
    let has_spare_operator = !is_certain && find_outside_brackets(rest, &[ARROW]).is_some();
    (!has_spare_operator && names.iter().all(|name| !name.is_empty())).then_some(names)
}

/// What Flink writes after each operator's name.
fn marks_after(operators: &[Operator]) -> Vec<String> {
    let mut children = vec![0; operators.len()];
    for parent in operators.iter().filter_map(|operator| operator.parent) {
        children[parent] += 1;
    }
    let mark = |index: usize| match children[index] {
        0 => {
            let next_parent = operators.get(index + 1).and_then(|next| next.parent);
            let ancestors = std::iter::successors(operators[index].parent, |above| operators[*above].parent);
            let finished = ancestors.take_while(|above| Some(*above) != next_parent);
            let closers = ")".repeat(finished.filter(|above| children[*above] > 1).count());
            closers + next_parent.map_or("", |_| ", ")
        }
        1 => ARROW.into(),
        _ => format!("{ARROW}("),
    };
    (0..operators.len()).map(mark).collect()
}
