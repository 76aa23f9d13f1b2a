//! The filter that a command's options stand for.

use anyhow::anyhow;
use logvane_model::{Error, LogFilter, Result, Time, query};
use unicode_width::UnicodeWidthStr;

use super::words::LOCAL_ZONE;
use crate::cli::SearchOptions;

impl SearchOptions {
    pub fn filter(&self) -> Result<LogFilter> {
        let search = self.query.join(" ");
        query::parse(&search)?;
        // Fixed here, so that `15m` means the same on every page, and a bare time is this machine's.
        let now = Time::now();
        let moment = |text: &Option<String>| {
            text.as_ref()
                .map(|text| Time::from_user(text, now, &LOCAL_ZONE).map(|time| time.to_string()))
                .transpose()
        };
        Ok(LogFilter {
            q: Some(search),
            instance: self.instance.clone(),
            pipeline: self.pipeline.clone(),
            node: self.node.clone(),
            process: self.process.clone(),
            since: moment(&self.since)?,
            until: moment(&self.until)?,
            ..LogFilter::default()
        })
    }

    /// Adds the search to an error that is about a part of it, with that part marked.
    pub fn point_at_fault(&self, error: anyhow::Error) -> anyhow::Error {
        let fault = error.downcast_ref::<Error>().and_then(|error| error.query.as_ref());
        let Some(fault) = fault.filter(|fault| fault.fault != query::Fault::TooLong) else { return error };
        let search = self.query.join(" ");
        let width = |from, to| String::from_iter(search.chars().take(to).skip(from)).width();
        let (indent, marks) =
            (" ".repeat(width(0, fault.start)), "^".repeat(width(fault.start, fault.end).max(1)));
        anyhow!("{error}\n  {search}\n  {indent}{marks}")
    }
}
