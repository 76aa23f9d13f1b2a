//! A record as a line of text, for a terminal or an export.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use jiff::tz::TimeZone;
use logvane_model::{Level, Record};

use crate::commands::printable;

pub struct TextForm {
    pub zone: TimeZone,
    /// A file is read elsewhere and later, so its times say their offset.
    pub shows_zone: bool,
    pub in_colour: bool,
    /// Each can be left out where the reader has named it.
    pub shows_instance: bool,
    pub shows_place: bool,
}

impl TextForm {
    /// Without the last newline.
    pub fn write(&self, text: &mut Vec<u8>, record: &Record) -> io::Result<()> {
        let styled = |style: Style| if self.in_colour { style } else { Style::new() };
        let dim = styled(Style::new().dimmed());
        let loud = styled(match record.level {
            Some(Level::Error | Level::Fatal) => AnsiColor::Red.on_default().bold(),
            Some(Level::Warn) => AnsiColor::Yellow.on_default(),
            Some(Level::Info) => AnsiColor::Green.on_default(),
            _ => Style::new().dimmed(),
        });
        let offset = self.zone.to_offset(record.time.timestamp());
        let time = offset.to_datetime(record.time.timestamp());
        write!(text, "{dim}{} {:.3}", time.date(), time.time())?;
        if self.shows_zone {
            let (sign, minutes) = (if offset.is_negative() { '-' } else { '+' }, offset.seconds().abs() / 60);
            write!(text, "{sign}{:02}:{:02}", minutes / 60, minutes % 60)?;
        }
        let level = record.level.map_or("-", Level::name);
        write!(text, "{dim:#} {loud}{level:<5}{loud:#}{dim}")?;

        let owner = record.instance.as_ref().filter(|_| self.shows_instance);
        let process = record.process.as_ref().filter(|_| record.instance.is_none());
        let node = record.node_name.as_ref().or(record.node.as_ref());
        let place = node.or(record.chain.as_ref()).filter(|_| self.shows_place);
        if let Some(name) = owner.or(process) {
            write!(text, " {}", printable(name))?;
        }
        match (place.map(|name| printable(name)), record.subtask) {
            (Some(place), Some(subtask)) => write!(text, " [{place} #{subtask}]")?,
            (Some(place), None) => write!(text, " [{place}]")?,
            (None, Some(subtask)) => write!(text, " [#{subtask}]")?,
            (None, None) => {}
        }
        if let Some(class) = record.logger.as_ref().and_then(|logger| logger.rsplit('.').next()) {
            write!(text, " {}", printable(class))?;
        }
        write!(text, "{dim:#}  {}", record.message)
    }
}
