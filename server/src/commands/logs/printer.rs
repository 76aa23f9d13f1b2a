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
    last: Option<Record>,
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
        let form =
            TextForm { zone: LOCAL_ZONE.clone(), shows_zone: false, in_colour, shows_instance, shows_place };
        Self { as_json: options.json, form, told: Vec::new(), last: None }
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

    /// A followed file's last record can come again, longer. Text goes on where it ended if it can.
    pub fn records<'a>(&mut self, records: impl Iterator<Item = &'a Record>) -> Result<()> {
        let mut text = Vec::new();
        let mut last = self.last.as_ref();
        for record in records {
            let earlier = last.replace(record).filter(|earlier| earlier.id == record.id);
            match earlier.and_then(|earlier| record.message.strip_prefix(&earlier.message)) {
                Some("") => continue,
                _ if self.as_json => serde_json::to_writer(&mut text, record)?,
                Some(more) if more.starts_with('\n') => text.extend(&more.as_bytes()[1..]),
                _ => self.form.write(&mut text, record)?,
            }
            text.push(b'\n');
        }
        self.last = last.cloned();
        Ok(io::stdout().lock().write_all(&text)?)
    }
}
