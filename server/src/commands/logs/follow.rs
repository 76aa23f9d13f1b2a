//! `logvane logs --follow`: a tail that resumes from its marks whenever it is cut.

use std::time::Duration;

use anyhow::Result;
use futures::StreamExt;
use logvane_model::{Error, ErrorKind, LogFilter, Marks, TailMessage, TailRequest, limits};

use super::{Printer, print_newest};
use crate::{
    cli::Logs,
    client::{Client, IfNoStore},
    commands::words::local_time,
};

const RETRY_AFTER: Duration = Duration::from_secs(1);

pub async fn run(options: &Logs, filter: &LogFilter, printer: &mut Printer) -> Result<()> {
    let mut follower = Follower { options, filter, printer, marks: None, is_cut: false };
    loop {
        if let Err(error) = follower.connect().await {
            let may_pass =
                error.downcast_ref::<Error>().is_some_and(|error| error.kind == ErrorKind::Unavailable);
            if follower.marks.is_none() || !may_pass {
                return Err(error);
            }
            if !std::mem::replace(&mut follower.is_cut, true) {
                eprintln!("note: {error}; trying again");
            }
        }
        tokio::time::sleep(RETRY_AFTER).await;
    }
}

struct Follower<'a> {
    options: &'a Logs,
    filter: &'a LogFilter,
    printer: &'a mut Printer,
    marks: Option<Marks>,
    is_cut: bool,
}

impl Follower<'_> {
    async fn connect(&mut self) -> Result<()> {
        let client = Client::connect(&self.options.target, IfNoStore::Refuse).await?;
        let backlog = self.options.limit.min(limits::PAGE_RECORDS);
        let mut messages = client
            .tail(TailRequest {
                filter: self.filter.clone(),
                backlog,
                resume: self.marks.clone(),
                ..TailRequest::default()
            })
            .await?;
        while let Some(message) = messages.next().await.transpose()? {
            match message {
                TailMessage::Failed { error } => return Err(error.into()),
                TailMessage::History { page, marks } => {
                    print_newest(&client, self.filter, page, self.options.limit, self.printer).await?;
                    self.marks = Some(marks);
                }
                TailMessage::Records { records, marks, skipped_until, notices, .. } => {
                    if let Some(time) = skipped_until {
                        eprintln!(
                            "note: too many records came at once; some up to {} are only in history",
                            local_time(time)
                        );
                    }
                    self.printer.notices(&notices);
                    self.printer.records(records.iter())?;
                    self.marks.get_or_insert_default().extend(marks);
                }
            }
            self.is_cut = false;
            // Nothing could add to the store while this holds it, so it lets go between looks.
            if client.locks_store() {
                break;
            }
        }
        Ok(())
    }
}
