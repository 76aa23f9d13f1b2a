//! The options that decide how a source's bytes are read.

use encoding_rs::Encoding;
use jiff::tz::TimeZone;
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::{JarRecord, pattern::Pattern, time};

/// Stored with a source when it is first read, so that reading it again gives the same records.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    /// A log4j or logback pattern, tried before the built-in layouts.
    pub layout: Option<String>,
    /// The zone of times that name none.
    pub timezone: String,
    /// UTF-8 if missing.
    pub encoding: Option<String>,
    /// A regular expression for how an event's first line starts, in place of the automatic rules.
    pub line_start: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SettingsError {
    /// `column` counts characters from 1.
    #[error("--layout cannot be read at character {column}: {problem}\n  {pattern}\n  {:>column$}", "^")]
    Layout { pattern: String, column: usize, problem: String },
    #[error("--timezone `{0}` is not a time zone; write a name such as Asia/Shanghai, UTC or +08:00")]
    Timezone(String),
    #[error("--encoding `{0}` is not an encoding; write a label such as utf-8, gbk, utf-16le or latin1")]
    Encoding(String),
    #[error("--line-start is not a regular expression; put a backslash before a plain [ or (\n{0}")]
    LineStart(String),
}

impl Settings {
    /// Checks all three options. A missing zone becomes this machine's.
    pub fn new(
        layout: Option<String>,
        timezone: Option<&str>,
        encoding: Option<&str>,
    ) -> Result<Self, SettingsError> {
        layout.as_deref().map(Pattern::compile).transpose()?;
        let encoding = encoding.map(|label| match Encoding::for_label_no_replacement(label.as_bytes()) {
            Some(encoding) => Ok(encoding.name().to_owned()),
            None => Err(SettingsError::Encoding(label.into())),
        });
        let timezone = timezone.map_or_else(time::local_zone_name, |zone| zone.trim().into());
        let settings = Self { layout, timezone, encoding: encoding.transpose()?, line_start: None };
        settings.zone()?;
        Ok(settings)
    }

    pub fn with_line_start(self, line_start: Option<String>) -> Result<Self, SettingsError> {
        let settings = Self { line_start, ..self };
        settings.line_start()?;
        Ok(settings)
    }

    /// The built-in layouts, UTC and UTF-8.
    pub fn utc() -> Self {
        Self { layout: None, timezone: "UTC".into(), encoding: None, line_start: None }
    }

    pub fn encoding(&self) -> &'static Encoding {
        let named = self.encoding.as_ref().and_then(|label| Encoding::for_label(label.as_bytes()));
        named.unwrap_or(encoding_rs::UTF_8)
    }

    /// The encoding of one message or post. The jar writes UTF-8 whatever the other senders do.
    pub fn encoding_of(&self, bytes: &[u8]) -> &'static Encoding {
        if JarRecord::starts(bytes) { encoding_rs::UTF_8 } else { self.encoding() }
    }

    pub(crate) fn line_start(&self) -> Result<Option<Regex>, SettingsError> {
        // It is compiled alone first, so that an error quotes what the user wrote.
        let anchored = |text| Regex::new(text).and_then(|_| Regex::new(&format!("^(?:{text})")));
        let compiled = self.line_start.as_deref().map(anchored).transpose();
        compiled.map_err(|error| SettingsError::LineStart(error.to_string()))
    }

    pub(crate) fn zone(&self) -> Result<TimeZone, SettingsError> {
        time::zone_named(&self.timezone).ok_or_else(|| SettingsError::Timezone(self.timezone.clone()))
    }
}
