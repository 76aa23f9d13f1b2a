//! Writes records as text or JSON. Only records go to standard output.

use std::io::{self, Write};

use anyhow::Result;
use logvane_model::{Notice, Record};

use crate::{
    cli::Logs,
    commands::words::{LOCAL_ZONE, printable},
    record_text::TextForm,
};

pub struct Printer {
    as_json: bool,
    form: TextForm,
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
        let (shows_instance, shows_place) =
            (options.selecting.instance.is_none(), options.selecting.node.is_none());
        let form = TextForm { zone: LOCAL_ZONE.clone(), in_colour, shows_instance, shows_place };
        Self { as_json: options.json, form, told: Vec::new() }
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
                self.form.write(&mut text, record)?;
            }
            text.push(b'\n');
        }
        Ok(io::stdout().lock().write_all(&text)?)
    }
}
