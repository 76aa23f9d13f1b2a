//! A block's messages, each either plain text or rebuilt from its template when asked for.

use std::ops::Range;

use super::{Damaged, Rows, Template, Word};

/// In place of a template's number, which counts from 1.
pub(crate) const PLAIN: u32 = 0;

/// Messages one after another.
#[derive(Debug, Default)]
pub(crate) struct PlainText {
    pub text: String,
    pub ends: Vec<u32>,
}

impl PlainText {
    pub fn span(&self, index: usize) -> Range<usize> {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        start as usize..self.ends[index] as usize
    }

    pub fn get(&self, index: usize) -> &str {
        &self.text[self.span(index)]
    }
}

pub(crate) struct Messages<'a> {
    rows: &'a Rows,
    shape_of: &'a [u32],
    ordinals: &'a [u32],
    rebuilt: Vec<u8>,
}

impl Messages<'_> {
    /// A row's template, and which of that template's rows it is.
    pub fn locate(&self, row: u32) -> (u32, usize) {
        let shape = &self.rows.shapes[self.shape_of[row as usize] as usize];
        (shape.template, self.ordinals[row as usize] as usize)
    }

    pub fn get(&mut self, row: u32) -> Result<&str, Damaged> {
        let (template, index) = self.locate(row);
        if template == PLAIN {
            return Ok(self.rows.plain()?.get(index));
        }
        self.rebuilt.clear();
        self.rows.templates[template as usize - 1].write(&self.rows.packed, index, &mut self.rebuilt)?;
        str::from_utf8(&self.rebuilt).or(Err(Damaged))
    }
}

impl Rows {
    pub(crate) fn messages(&self) -> Result<Messages<'_>, Damaged> {
        let ordinals = self.ordinals.get_or_init(|| self.number_rows()).as_deref().or(Err(Damaged))?;
        Ok(Messages { rows: self, shape_of: self.shape_of()?, ordinals, rebuilt: Vec::new() })
    }

    pub(crate) fn templates(&self) -> &[Template] {
        &self.templates
    }

    /// The messages that have no template.
    pub(crate) fn plain(&self) -> Result<&PlainText, Damaged> {
        self.plain.get(|(text, lengths)| {
            let (text, mut end) = (self.packed.text(*text)?, 0_u64);
            let ends = lengths.unpack(&self.packed)?.into_iter().map(|length| {
                end = end.saturating_add(length);
                u32::try_from(end).ok().filter(|end| text.is_char_boundary(*end as usize)).ok_or(Damaged)
            });
            Ok(PlainText { ends: ends.collect::<Result<_, _>>()?, text })
        })
    }

    /// Tells `found` at least every row of a template that has a word in one of its variables.
    pub(crate) fn find_in_slots(
        &self,
        template: &Template,
        word: &Word,
        mut found: impl FnMut(usize),
    ) -> Result<(), Damaged> {
        template.slots_for(word).try_for_each(|slot| slot.find(&self.packed, word, &mut found))
    }

    fn number_rows(&self) -> Result<Vec<u32>, Damaged> {
        let mut seen = vec![0_u32; self.templates.len() + 1];
        let ordinal = |shape: &u32| {
            let seen = &mut seen[self.shapes[*shape as usize].template as usize];
            *seen += 1;
            *seen - 1
        };
        let ordinals = self.shape_of()?.iter().map(ordinal).collect();
        let stored = [self.plain_rows].into_iter().chain(self.templates.iter().map(|template| template.rows));
        stored.eq(seen.into_iter().map(|rows| rows as usize)).then_some(ordinals).ok_or(Damaged)
    }
}
