//! Finds the templates of a block's messages.
//!
//! A variable is a longest run of ASCII letters and digits that has a digit. Messages that are the
//! same apart from their variables share a template.

use std::ops::Range;

use foldhash::HashMap;

use super::{chunks::Packer, template::TemplateWriter};
use crate::block::messages::{PLAIN, PlainText};

/// A rarer template costs more to store and to search than its messages do as plain text.
const LEAST_ROWS: usize = 8;
/// Stands for a variable in a skeleton. UTF-8 never has it.
const MARK: u8 = 0xff;

const IS_ALPHANUMERIC: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 256 {
        table[byte] = (byte as u8).is_ascii_alphanumeric();
        byte += 1;
    }
    table
};

pub struct Mined<'a> {
    text: &'a [u8],
    /// Each message with a mark for each variable, one after another.
    skeletons: Vec<u8>,
    variables: Vec<Range<u32>>,
    templates: Vec<Group>,
    /// For each row [`PLAIN`], or its template counted from 1.
    pub template_of: Vec<u32>,
}

struct Group {
    skeleton: Range<usize>,
    /// For each of its rows, where in `variables` that row's start.
    first_variables: Vec<u32>,
}

impl<'a> Mined<'a> {
    pub fn of(messages: &'a PlainText) -> Self {
        let (text, len) = (messages.text.as_bytes(), messages.ends.len());
        let (mut skeletons, mut variables) = (Vec::with_capacity(text.len()), Vec::new());
        let split = |row| {
            let (start, first_variable) = (skeletons.len(), variables.len() as u32);
            split(text, messages.span(row), &mut skeletons, &mut variables);
            (start..skeletons.len(), first_variable)
        };
        let rows: Vec<_> = (0..len).map(split).collect();

        let (mut known, mut sizes) = (HashMap::<&[u8], usize>::default(), Vec::new());
        let group = |(skeleton, _): &(Range<usize>, u32)| {
            let group = *known.entry(&skeletons[skeleton.clone()]).or_insert(sizes.len());
            sizes.resize(sizes.len().max(group + 1), 0);
            sizes[group] += 1;
            group
        };
        let group_of: Vec<_> = rows.iter().map(group).collect();

        let (mut templates, mut numbers) = (Vec::new(), vec![PLAIN; sizes.len()]);
        let template = |(group, (skeleton, first_variable)): (usize, (Range<usize>, u32))| {
            if sizes[group] >= LEAST_ROWS {
                if numbers[group] == PLAIN {
                    templates.push(Group { skeleton, first_variables: Vec::with_capacity(sizes[group]) });
                    numbers[group] = templates.len() as u32;
                }
                templates[numbers[group] as usize - 1].first_variables.push(first_variable);
            }
            numbers[group]
        };
        let template_of = group_of.into_iter().zip(rows).map(template).collect();
        Self { text, skeletons, variables, templates, template_of }
    }

    pub fn len(&self) -> usize {
        self.templates.len()
    }

    pub fn pack_templates(&self, packer: &mut Packer) {
        for Group { skeleton, first_variables } in &self.templates {
            packer.put(&first_variables.len());
            let mut template = TemplateWriter::default();
            let mut fragments = self.skeletons[skeleton.clone()].split(|byte| *byte == MARK);
            template.add_text(fragments.next().unwrap_or_default());
            for (slot, fragment) in fragments.enumerate() {
                let spans = first_variables.iter().map(|first| &self.variables[*first as usize + slot]);
                let values = spans.map(|span| &self.text[span.start as usize..span.end as usize]);
                template.add_variable(packer, values);
                template.add_text(fragment);
            }
            template.finish(packer);
        }
    }
}

fn split(text: &[u8], message: Range<usize>, skeletons: &mut Vec<u8>, variables: &mut Vec<Range<u32>>) {
    let is_boundary = |byte: &u8| !IS_ALPHANUMERIC[usize::from(*byte)];
    let Range { start: mut done, end } = message;
    while let Some(digit) = next_digit(text, done..end) {
        let start = text[done..digit].iter().rposition(is_boundary).map_or(done, |at| done + at + 1);
        skeletons.extend(&text[done..start]);
        skeletons.push(MARK);
        done = text[digit..end].iter().position(is_boundary).map_or(end, |at| digit + at);
        variables.push(start as u32..done as u32);
    }
    skeletons.extend(&text[done..end]);
}

/// Looks at eight bytes at a time, since this is where sealing spends most.
fn next_digit(text: &[u8], Range { mut start, end }: Range<usize>) -> Option<usize> {
    const EACH: u64 = u64::MAX / 0xff;
    while start < end {
        let Some(word) = text[start..].first_chunk() else {
            return text[start..end].iter().position(u8::is_ascii_digit).map(|at| start + at);
        };
        // Digits become 0 to 9, and every other byte gets its top bit set.
        let shifted = u64::from_le_bytes(*word) ^ (EACH * u64::from(b'0'));
        let digits = !(((shifted & (EACH * 0x7f)) + EACH * (0x80 - 10)) | shifted) & (EACH * 0x80);
        if digits != 0 {
            return Some(start + digits.trailing_zeros() as usize / 8).filter(|at| *at < end);
        }
        start += 8;
    }
    None
}
