//! Writes records as text or JSON. Only records go to standard output.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use logvane_model::{Level, Notice, Record};

use crate::{
    cli::Logs,
    commands::words::{LOCAL_ZONE, printable},
};

pub struct Printer {
    as_json: bool,
    in_colour: bool,
    /// Each is left out where the options have named it.
    shows_instance: bool,
    shows_place: bool,
    told: Vec<Notice>,
}

impl Printer {
    pub fn new(options: &Logs) -> Self {
        let in_colour = match options.color {
            clap::ColorChoice::Auto => {
                anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
            }
            choice => choice == clap::ColorChoice::Always,
        };
        let (shows_instance, shows_place) = (options.instance.is_none(), options.node.is_none());
        Self { as_json: options.json, in_colour, shows_instance, shows_place, told: Vec::new() }
    }

    /// Says each notice once.
    pub fn notices(&mut self, notices: &[Notice]) {
        for notice in notices {
            if !self.told.contains(notice) {
                eprintln!("note: {}", printable(&notice.to_string()));
                self.told.push(notice.clone());
            }
        }
    }

    pub fn records<'a>(&self, records: impl Iterator<Item = &'a Record>) -> Result<()> {
        let mut text = Vec::new();
        for record in records {
            if self.as_json {
                serde_json::to_writer(&mut text, record)?;
            } else {
                self.write_text(&mut text, record)?;
            }
            text.push(b'\n');
        }
        Ok(io::stdout().lock().write_all(&text)?)
    }

    fn write_text(&self, text: &mut Vec<u8>, record: &Record) -> io::Result<()> {
        let styled = |style: Style| if self.in_colour { style } else { Style::new() };
        let dim = styled(Style::new().dimmed());
        let loud = styled(match record.level {
            Some(Level::Error | Level::Fatal) => AnsiColor::Red.on_default().bold(),
            Some(Level::Warn) => AnsiColor::Yellow.on_default(),
            Some(Level::Info) => AnsiColor::Green.on_default(),
            _ => Style::new().dimmed(),
        });
        let time = LOCAL_ZONE.to_datetime(record.time.timestamp());
        let level = record.level.map_or("-", Level::name);
        write!(text, "{dim}{} {:.3}{dim:#} {loud}{level:<5}{loud:#}{dim}", time.date(), time.time())?;

        let owner = record.instance.as_ref().filter(|_| self.shows_instance);
        let process = record.process.as_ref().filter(|_| record.instance.is_none());
        let place = record.node.as_ref().or(record.chain.as_ref()).filter(|_| self.shows_place);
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
