//! Completes the last term of a search: a field's name, and then the values that the lines have.

use leptos::prelude::*;
use logvane_model::{FieldValue, LogFilter, query};
use logvane_operations as operations;

use crate::{
    format,
    poll::poll_while,
    text::{Lang, use_lang},
    widgets::Choice,
};

const PERIOD_MS: u32 = 30_000;

/// The last term of a search that is being typed.
#[derive(Clone, Debug, PartialEq)]
struct Term {
    /// All that comes before it, a minus or a bracket included.
    before: String,
    /// Set once it has a colon. `mdc` stands for a key of the MDC that is not whole yet.
    field: Option<String>,
    typed: String,
}

impl Term {
    fn last_of(search: &str) -> Option<Self> {
        let term = search.rsplit(' ').next()?.trim_start_matches(['-', '(']);
        let before = &search[..search.len() - term.len()];
        if before.matches('"').count() % 2 == 1 {
            return None;
        }
        let (field, typed) = match (term.split_once(':'), term.strip_prefix("mdc.")) {
            (Some((field, typed)), _) => (Some(field), typed.trim_start_matches('"')),
            (None, Some(key)) => (Some("mdc"), key),
            (None, None) => (None, term),
        };
        Some(Self { before: before.into(), field: field.map(Into::into), typed: typed.into() })
    }
}

fn fields(t: Lang) -> [(&'static str, &'static str); 11] {
    [
        ("level:", t.syntax_level()),
        ("logger:", t.field_logger()),
        ("exception:", t.syntax_exception()),
        ("has:stack ", t.syntax_stack()),
        ("thread:", t.field_thread()),
        ("subtask:", t.field_subtask()),
        ("attempt:", t.field_attempt()),
        ("process:", t.field_process()),
        ("host:", t.field_host()),
        ("container:", t.field_container()),
        ("mdc.", t.syntax_mdc()),
    ]
}

/// Each value is the whole search with the choice in it. One that ends in a space is ready to run.
pub fn completions(
    filter: Memo<LogFilter>,
    typed: RwSignal<String>,
    is_open: RwSignal<bool>,
) -> Memo<Vec<Choice>> {
    let t = use_lang();
    let term = Memo::new(move |_| Term::last_of(&typed.read()).filter(|_| is_open.get()));
    let asked = move || {
        let Term { field, typed, .. } = term.get()?;
        let has_values = |name: &String| {
            name == "mdc"
                || name.starts_with("mdc.")
                || name == "stream"
                || fields(t).iter().any(|(known, _)| known.strip_suffix(':') == Some(name))
        };
        Some((LogFilter { q: None, ..filter.get() }, field.filter(has_values)?, typed))
    };
    let values = poll_while(None, PERIOD_MS, asked, |(filter, field, typed)| {
        operations::values(filter, field, Some(typed))
    });
    Memo::new(move |_| {
        let Some(Term { before, field, typed }) = term.get() else { return Vec::new() };
        let choice = |label: &str, detail: String, term: &str| Choice {
            label: label.into(),
            detail,
            value: format!("{before}{term}"),
        };
        let name = |(name, meaning): (&str, &str)| {
            let detail =
                if name.starts_with(&meaning.to_lowercase()) { String::new() } else { meaning.into() };
            choice(name, detail, name)
        };
        let value = |FieldValue { value, count }: &FieldValue| match field.as_deref() {
            Some("mdc") => choice(value, format::compact(*count), &format!("mdc.{value}:")),
            field => choice(
                value,
                format::compact(*count),
                &(query::field_term(field.unwrap_or_default(), value) + " "),
            ),
        };
        match field.as_deref() {
            None => fields(t).into_iter().filter(|(name, _)| name.starts_with(&typed)).map(name).collect(),
            Some("has") => {
                fields(t).into_iter().filter(|(name, _)| name.starts_with("has")).map(name).collect()
            }
            Some(_) if values.is_current.get() => values.value.read().iter().flatten().map(value).collect(),
            Some(_) => Vec::new(),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_term_that_is_being_typed() {
        let parts = |search| {
            Term::last_of(search).map(|term| (term.before, term.field.unwrap_or_default(), term.typed))
        };
        let own = |before: &str, field: &str, typed: &str| Some((before.into(), field.into(), typed.into()));
        assert_eq!(parts("订单 -(log"), own("订单 -(", "", "log"));
        assert_eq!(parts("a thread:\"Ma"), own("a ", "thread", "Ma"));
        assert_eq!(parts("mdc.or"), own("", "mdc", "or"));
        assert_eq!(parts("mdc.order:8"), own("", "mdc.order", "8"));
        assert_eq!(parts("\"read lev"), None);
    }
}
