//! Takes the secrets out of a block's records: before it is stored, or as it is read if it was not.

use std::borrow::Cow;

use logvane_parse::{
    Secrets,
    secrets::{RULES, clues, mask, mask_after, mask_field, may_hold_one},
};

use super::{
    BlockBuilder, Damaged, Rows, append_to,
    messages::{PLAIN, PlainText},
    rows::Lazy,
};

impl Rows {
    pub fn treated(mut self, secrets: Secrets) -> Result<Self, Damaged> {
        if secrets == Secrets::Keep || self.masked_by >= RULES {
            return Ok(self);
        }
        if !self.templates.is_empty() && self.templates_have_secrets()? {
            self = BlockBuilder::copy_of(&self)?.finish();
        }
        if let Some(messages) = masked_messages(self.plain()?) {
            self.text_bytes = self.text_bytes - self.plain()?.text.len() + messages.text.len();
            self.plain = Lazy::ready(messages);
        }
        if may_hold_one(&self.origins.values) {
            self.origins.values = self.masked_origins()?;
        }
        self.masked_by = RULES;
        Ok(self)
    }

    /// Only the messages of a template with a clue are put together, so most blocks stay packed.
    fn templates_have_secrets(&self) -> Result<bool, Damaged> {
        let mut is_suspect = vec![false];
        for template in &self.templates {
            is_suspect.push(template.has_text_that(&self.packed, may_hold_one)?);
        }
        if !is_suspect.contains(&true) {
            return Ok(false);
        }
        let mut messages = self.messages()?;
        for row in 0..self.len {
            let (template, _) = messages.locate(row);
            if template != PLAIN
                && is_suspect[template as usize]
                && matches!(mask(messages.get(row)?), Cow::Owned(_))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn masked_origins(&self) -> Result<Vec<u8>, Damaged> {
        let mut values = Vec::new();
        for origin in self.origins()? {
            let thread = mask(origin.thread);
            let entries: Vec<_> =
                origin.mdc.iter().map(|(key, value)| (*key, mask_field(key, value))).collect();
            let mdc = entries.iter().map(|(key, value)| (*key, &**value)).collect();
            append_to(&mut values, &logvane_parse::Origin { thread: &thread, mdc, ..origin });
        }
        Ok(values)
    }
}

/// `None` if they have no secret. One pass over all of the text finds the few that need a close look.
fn masked_messages(messages: &PlainText) -> Option<PlainText> {
    let (mut changed, mut first, mut looked_at) = (Vec::new(), 0, 0);
    for clue in clues(messages.text.as_bytes()) {
        first += messages.ends[first..].partition_point(|end| *end as usize <= clue.start);
        let last = first + messages.ends[first..].partition_point(|end| (*end as usize) < clue.end);
        // The message after a clue can be its value.
        let end = messages.ends.len().min(last + 2);
        for index in first.max(looked_at)..end {
            let previous = index.checked_sub(1).map_or("", |before| messages.get(before));
            if let Cow::Owned(masked) = mask_after(previous, messages.get(index)) {
                changed.push((index, masked));
            }
        }
        looked_at = end;
    }
    if changed.is_empty() {
        return None;
    }
    let (mut masked, mut changed) = (PlainText::default(), changed.iter().peekable());
    for index in 0..messages.ends.len() {
        let message = changed.next_if(|(at, _)| *at == index).map_or(messages.get(index), |(_, text)| text);
        masked.text.push_str(message);
        masked.ends.push(masked.text.len() as u32);
    }
    Some(masked)
}
