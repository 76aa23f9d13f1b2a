//! A part of a message, with the search's hits marked.

use std::ops::Range;

use leptos::prelude::*;

/// The hits that reach into `part`, counted from its start. It must be a slice of `message`.
pub fn hits_in(message: &str, part: &str, highlights: &[[usize; 2]]) -> Vec<Range<usize>> {
    let offset = part.as_ptr().addr().saturating_sub(message.as_ptr().addr());
    let within = |at: usize| at.saturating_sub(offset).min(part.len());
    highlights.iter().map(|[start, end]| within(*start)..within(*end)).filter(|hit| !hit.is_empty()).collect()
}

pub fn marked(message: &str, part: &str, highlights: &[[usize; 2]]) -> AnyView {
    let text = |range: Range<usize>| part.get(range).unwrap_or_default().to_owned();
    let (mut pieces, mut done) = (Vec::new(), 0);
    for hit in hits_in(message, part, highlights) {
        pieces.push(text(done..hit.start).into_any());
        done = hit.end;
        pieces.push(view! { <mark>{text(hit)}</mark> }.into_any());
    }
    (pieces, text(done..part.len())).into_any()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hits_are_cut_to_the_part() {
        let message = "one\ntwo three\nfour";
        assert_eq!(hits_in(message, &message[4..13], &[[0, 2], [3, 6], [8, 15], [16, 17]]), [0..2, 4..9]);
    }
}
