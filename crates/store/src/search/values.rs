//! The values that a field of the search language has.

use std::{borrow::Cow, collections::BTreeMap, ops::ControlFlow, time::Instant};

use logvane_model::{
    Level,
    query::{Field, NumberField, TextField},
};
use logvane_parse::{Origin, Trace, exception_classes};

use super::Search;
use crate::{Result, Rows, Store, block::Damaged};

/// A field such as an order's id has a value for each record.
const MOST_VALUES: usize = 10_000;
/// Of each block. Reading an exception's class means rebuilding its message.
const TRACES_READ: usize = 200;

type Counts = BTreeMap<String, u64>;

impl Store {
    /// The values that hold this lower-case text, with their counts in what was read by `deadline`.
    /// With no field, the values are the keys of the MDC.
    pub fn values(
        &self,
        search: &Search,
        field: Option<&Field>,
        holding: &str,
        flume_rows: usize,
        deadline: Instant,
    ) -> Result<Counts> {
        let read = |rows: &Rows, selected: &[u32]| {
            let mut counts = Counts::new();
            each_value(rows, selected, field, |value, count| {
                if count > 0 && !value.is_empty() && value.to_lowercase().contains(holding) {
                    *counts.entry(value.into()).or_default() += count;
                }
            })?;
            Ok(counts)
        };
        let mut all = Counts::new();
        self.visit(search, flume_rows, read, |_, counts| {
            counts.into_iter().for_each(|(value, count)| *all.entry(value).or_default() += count);
            let is_enough = all.len() > MOST_VALUES || Instant::now() > deadline;
            if is_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(all)
    }
}

fn each_value(
    rows: &Rows,
    selected: &[u32],
    field: Option<&Field>,
    mut found: impl FnMut(&str, u64),
) -> Result<(), Damaged> {
    let uses = |column: &[u32], values: usize| {
        let mut uses = vec![0; values];
        selected.iter().for_each(|row| uses[column[*row as usize] as usize] += 1);
        uses
    };
    match field {
        Some(Field::Has | Field::Wording) => {}
        Some(Field::Exception) => {
            let (shape_of, mut messages) = (rows.shape_of()?, rows.messages()?);
            let has_trace = |row: &&u32| rows.shapes[shape_of[**row as usize] as usize].trace != Trace::None;
            for row in selected.iter().rev().filter(has_trace).take(TRACES_READ) {
                exception_classes(messages.get(*row)?).for_each(|class| found(class, 1));
            }
        }
        Some(Field::Level | Field::Text(TextField::Logger)) => {
            for (site, count) in rows.sites()?.iter().zip(uses(rows.shape_of()?, rows.shapes.len())) {
                let is_level = field == Some(&Field::Level);
                found(if is_level { site.level.map_or("", Level::name) } else { site.logger }, count);
            }
        }
        _ => {
            let origins = rows.origins()?;
            for (origin, count) in origins.iter().zip(uses(rows.origin_of()?, origins.len())) {
                let value = match field {
                    Some(Field::Number(field)) => {
                        number_in(origin, *field).map(|it| Cow::from(it.to_string()))
                    }
                    Some(Field::Text(field)) => text_in(origin, field).map(Cow::from),
                    _ => {
                        origin.mdc.iter().for_each(|(key, _)| found(key, count));
                        None
                    }
                };
                found(&value.unwrap_or_default(), count);
            }
        }
    }
    Ok(())
}

pub(super) fn number_in(origin: &Origin<'_>, field: NumberField) -> Option<u32> {
    match field {
        NumberField::Subtask => origin.subtask,
        NumberField::Attempt => origin.attempt,
    }
}

pub(super) fn text_in<'a>(origin: &Origin<'a>, field: &TextField) -> Option<&'a str> {
    let value = match field {
        TextField::Thread => origin.thread,
        TextField::Process => origin.process,
        TextField::Host => origin.host,
        TextField::Container => origin.container,
        TextField::Stream => origin.stdio?.name(),
        TextField::Mdc(key) => origin.mdc.iter().find(|(name, _)| name == key)?.1,
        TextField::Logger => "",
    };
    Some(value).filter(|value| !value.is_empty())
}
