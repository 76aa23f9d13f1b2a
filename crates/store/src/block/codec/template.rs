//! The text that some of a block's messages share, and the slots in it where they differ.

use super::{
    UNPACKED_BYTES,
    chunks::{Layout, Packed, Packer},
    slot::Slot,
    word::Word,
};
use crate::block::Damaged;

#[derive(Debug)]
pub struct Template {
    /// The messages without their variables.
    pub text: String,
    /// How many rows have it.
    pub rows: usize,
    /// Each with its place in the text.
    slots: Vec<(usize, Slot)>,
}

/// Gives a packer a template, piece by piece.
#[derive(Default)]
pub struct TemplateWriter<'a> {
    text: Vec<u8>,
    last_slot: usize,
    values: Vec<&'a [u8]>,
}

impl<'a> TemplateWriter<'a> {
    pub fn add_text(&mut self, text: &[u8]) {
        self.text.extend(text);
    }

    /// A variable that never varies becomes part of the text.
    pub fn add_variable(&mut self, packer: &mut Packer, values: impl Iterator<Item = &'a [u8]>) {
        self.values.clear();
        self.values.extend(values);
        if self.values.iter().all(|value| *value == self.values[0]) {
            return self.text.extend(self.values[0]);
        }
        packer.put(&Some(self.text.len() - self.last_slot));
        self.last_slot = self.text.len();
        Slot::pack(packer, &self.values);
    }

    pub fn finish(self, packer: &mut Packer) {
        packer.put(&None::<usize>);
        packer.put_words(&self.text);
    }
}

impl Template {
    /// `room` is what the block's messages may still take, which bounds all that is unpacked.
    pub(super) fn take(layout: &mut Layout<'_>, packed: &Packed, room: &mut usize) -> Result<Self, Damaged> {
        let rows = layout.take_within(2..UNPACKED_BYTES)?;
        let mut spend = |bytes: usize| {
            *room = bytes.checked_mul(rows).and_then(|bytes| room.checked_sub(bytes)).ok_or(Damaged)?;
            Ok(())
        };
        let (mut slots, mut place) = (Vec::new(), 0_usize);
        while let Some(gap) = layout.take()? {
            spend(1)?;
            place = place.saturating_add(gap);
            slots.push((place, Slot::take(layout, rows)?));
        }
        let text = packed.text(layout.take_chunk()?)?;
        spend(text.len())?;
        let sound = slots.iter().all(|(place, _)| text.is_char_boundary(*place));
        sound.then_some(Self { text, rows, slots }).ok_or(Damaged)
    }

    /// The stretches of text between its slots.
    pub fn fragments(&self) -> impl Iterator<Item = &str> {
        let places = || self.slots.iter().map(|(place, _)| *place);
        let (starts, ends) = ([0].into_iter().chain(places()), places().chain([self.text.len()]));
        starts.zip(ends).map(|(start, end)| &self.text[start..end])
    }

    /// Whether `test` holds for its text, or for the words in a slot that is neither decimal nor hex.
    pub fn has_text_that(&self, packed: &Packed, test: impl Fn(&[u8]) -> bool) -> Result<bool, Damaged> {
        for (_, slot) in &self.slots {
            if slot.text(packed)?.is_some_and(&test) {
                return Ok(true);
            }
        }
        Ok(test(Vec::from_iter(self.fragments()).join("0").as_bytes()))
    }

    /// The wording that all of its messages have.
    pub fn wording(&self) -> String {
        logvane_parse::wording::wording_of(&Vec::from_iter(self.fragments()).join("0"))
    }

    /// The slots that a word can lie in, going by their type and the text around them.
    pub fn slots_for(&self, word: &Word) -> impl Iterator<Item = &Slot> {
        // Other characters can have several cases, and are left to the matcher.
        let allows = |wanted: Option<char>, found: Option<char>| {
            wanted.is_none_or(|wanted| !wanted.is_ascii() || Some(wanted) == found)
        };
        let fitting = self.slots.iter().filter(move |(place, slot)| {
            let (before, after) = self.text.split_at(*place);
            slot.can_hold(word)
                && allows(word.before, before.chars().next_back())
                && allows(word.after, after.chars().next())
        });
        fitting.map(|(_, slot)| slot)
    }

    /// Appends the message of its row of this number.
    pub fn write(&self, packed: &Packed, index: usize, out: &mut Vec<u8>) -> Result<(), Damaged> {
        let (text, mut written) = (self.text.as_bytes(), 0);
        for (place, slot) in &self.slots {
            out.extend(&text[written..*place]);
            slot.write(packed, index, out)?;
            written = *place;
        }
        out.extend(&text[written..]);
        Ok(())
    }
}
