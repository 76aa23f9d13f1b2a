use std::io::{self, Write};

use axum::{
    Extension,
    body::Body,
    extract::State,
    http::header,
    response::{IntoResponse, Response},
};
use futures::{StreamExt, TryStreamExt, stream};
use jiff::{fmt::temporal::DateTimeParser, tz::TimeZone};
use logvane_model::{Error, LogFilter, LogPage, Notice};
use logvane_service::{Caller, Service};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::{ErrorReply, extract::Params};
use crate::record_text::TextForm;

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Text,
    /// One object a line.
    Json,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ExportOptions {
    #[serde(default)]
    #[param(inline, required = false)]
    format: Format,
    /// The zone of a text's times, such as `Asia/Shanghai` or `+08:00`. UTC by default.
    timezone: Option<String>,
}

/// Every matching record as a file, oldest first
///
/// It is sent as it is read. If the store fails on the way, the transfer breaks off.
#[utoipa::path(get, path = "/export", tag = "logs", params(LogFilter, ExportOptions), responses((status = 200, description = "Text, or JSON lines")))]
pub async fn export(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Params(filter, ExportOptions { format, timezone }): Params<LogFilter, ExportOptions>,
) -> Result<Response, ErrorReply> {
    let (content_type, extension) = match format {
        Format::Text => ("text/plain; charset=utf-8", "log"),
        Format::Json => ("application/x-ndjson", "jsonl"),
    };
    let disposition = format!("attachment; filename=\"{}.{extension}\"", file_stem(&filter));
    let form = TextForm {
        zone: timezone.as_deref().map_or(Ok(TimeZone::UTC), zone_named)?,
        shows_zone: true,
        in_colour: false,
        shows_instance: filter.instance.is_none(),
        shows_place: true,
    };
    let mut pages = Box::pin(service.all_logs(caller, filter));
    // Read before the reply starts, so that a bad search gets its status and its message.
    let first = pages.try_next().await?;
    let mut told = Vec::new();
    let pages = stream::iter(first.map(Ok)).chain(pages);
    let chunks = pages.map(move |page| write(page.map_err(io::Error::other)?, format, &form, &mut told));
    let headers = [(header::CONTENT_TYPE, content_type.into()), (header::CONTENT_DISPOSITION, disposition)];
    Ok((headers, Body::from_stream(chunks)).into_response())
}

fn zone_named(name: &str) -> Result<TimeZone, Error> {
    DateTimeParser::new().parse_time_zone(name).map_err(|_| {
        Error::invalid(format!(
            "`{name}` is not a time zone; write one such as Asia/Shanghai, or %2B08:00 for +08:00"
        ))
    })
}

/// A notice is a line of its own, so that a file never seems more complete than it is.
fn write(page: LogPage, format: Format, form: &TextForm, told: &mut Vec<Notice>) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    for notice in page.notices {
        if !told.contains(&notice) {
            match format {
                Format::Text => writeln!(text, "note: {notice}")?,
                Format::Json => writeln!(text, "{}", serde_json::json!({ "notice": notice }))?,
            }
            told.push(notice);
        }
    }
    for record in &page.records {
        match format {
            Format::Text => form.write(&mut text, record)?,
            Format::Json => serde_json::to_writer(&mut text, record)?,
        }
        text.push(b'\n');
    }
    Ok(text)
}

/// Only characters that mean nothing in a header or a path.
fn file_stem(filter: &LogFilter) -> String {
    let mut stem = String::from("logvane");
    for name in [&filter.pipeline, &filter.instance, &filter.node, &filter.process].into_iter().flatten() {
        for word in name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
            stem.push('-');
            stem.push_str(word);
        }
    }
    stem.truncate(100);
    stem
}
