//! The options that decide how a source's bytes are read.

use encoding_rs::Encoding;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::{pattern::Pattern, time};

/// Stored with a source when it is first read, so that reading it again gives the same records.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    /// A log4j or logback pattern, tried before the built-in layouts.
    pub layout: Option<String>,
    /// The zone of times that name none.
    pub timezone: String,
    /// UTF-8 if missing.
    pub encoding: Option<String>,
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
        let settings = Self { layout, timezone, encoding: encoding.transpose()? };
        settings.zone()?;
        Ok(settings)
    }

    /// The built-in layouts, UTC and UTF-8.
    pub fn utc() -> Self {
        Self { layout: None, timezone: "UTC".into(), encoding: None }
    }

    pub fn encoding(&self) -> &'static Encoding {
        let named = self.encoding.as_ref().and_then(|label| Encoding::for_label(label.as_bytes()));
        named.unwrap_or(encoding_rs::UTF_8)
    }

    pub(crate) fn zone(&self) -> Result<TimeZone, SettingsError> {
        time::zone_named(&self.timezone).ok_or_else(|| SettingsError::Timezone(self.timezone.clone()))
    }
}
