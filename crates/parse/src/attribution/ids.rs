//! Flink's ids: 32 hex digits.

pub(crate) const ID_LENGTH: usize = 32;

#[inline]
fn is_id_digit(byte: u8) -> bool {
    byte.is_ascii_digit() | (b'a'..=b'f').contains(&byte)
}

#[inline]
pub(crate) fn is_id(text: &[u8]) -> bool {
    text.len() == ID_LENGTH && text.iter().fold(true, |all, byte| all & is_id_digit(*byte))
}

/// Where each id in `text` starts.
pub(super) fn id_starts(text: &str) -> impl Iterator<Item = usize> {
    let text = text.as_bytes();
    // An id covers one of every 32 bytes, so the rest need no look.
    (ID_LENGTH - 1..text.len()).step_by(ID_LENGTH).filter_map(move |probe| {
        let up_to_probe = text[..=probe].iter().rev().take(ID_LENGTH);
        let start = probe + 1 - up_to_probe.take_while(|byte| is_id_digit(**byte)).count();
        let is_edge = |byte: Option<&u8>| !byte.is_some_and(u8::is_ascii_alphanumeric);
        let is_whole = is_edge(text[..start].last()) && is_edge(text.get(start + ID_LENGTH));
        (start <= probe && is_whole && is_id(text.get(start..start + ID_LENGTH)?)).then_some(start)
    })
}

/// One attempt of one subtask: `<graph>_<vertex>_<subtask>_<attempt>`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Execution<'a> {
    pub graph: &'a str,
    pub vertex: &'a str,
    pub subtask: u32,
    pub attempt: u32,
}

impl<'a> Execution<'a> {
    /// Reads the one that `text` starts with, and gives the text after it.
    pub fn read(text: &'a str) -> Option<(Self, &'a str)> {
        let (graph, rest) = text.split_at_checked(ID_LENGTH)?;
        let (vertex, rest) = rest.strip_prefix('_')?.split_at_checked(ID_LENGTH)?;
        let (subtask, rest) = next_number(rest)?;
        let (attempt, rest) = next_number(rest)?;
        is_id(vertex.as_bytes()).then_some((Self { graph, vertex, subtask, attempt }, rest))
    }
}

fn next_number(text: &str) -> Option<(u32, &str)> {
    let text = text.strip_prefix('_')?;
    let (number, rest) = text.split_at(crate::time::leading_digits(text.as_bytes()));
    Some((number.parse().ok()?, rest))
}
