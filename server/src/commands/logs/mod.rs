//! `logvane logs`.

mod follow;
mod printer;

use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use logvane_model::{LogFilter, LogPage, Order, PageRequest, RecordId, limits};

use self::printer::Printer;
use crate::{
    cli::Logs,
    door::{Door, Missing},
};

pub async fn run(options: Logs) -> Result<()> {
    search_and_print(&options).await.map_err(|error| options.selecting.point_at_fault(error))
}

async fn search_and_print(options: &Logs) -> Result<()> {
    let filter = options.selecting.filter()?;
    let mut printer = Printer::new(options);
    if options.follow {
        return follow::run(options, &filter, &mut printer).await;
    }

    let door = Door::to(&options.target, Missing::Refuse).await?;
    if options.count {
        let count = door.count(&filter).await?;
        printer.notices(&count.notices);
        if count.at_least {
            eprintln!(
                "note: there are more; counting the Flume table stops at its limit, so narrow the times"
            );
        }
        return Ok(writeln!(io::stdout(), "{}", count.count)?);
    }
    match options.limit {
        0 => Ok(()),
        usize::MAX => print_between(&door, &filter, None, None, &mut printer).await,
        limit => {
            let newest = door.logs(&filter, request(Order::Desc, None, limit)).await?;
            let has_more = newest.next.is_some() && newest.records.len() == limit;
            print_newest(&door, &filter, newest, limit, &mut printer).await?;
            if has_more && io::stdout().is_terminal() {
                eprintln!("note: these are the newest {limit}; --limit all prints the rest too");
            }
            Ok(())
        }
    }
}

fn request(order: Order, cursor: Option<RecordId>, wanted: usize) -> PageRequest {
    PageRequest { limit: Some(wanted.min(limits::PAGE_RECORDS)), order, cursor, ..PageRequest::default() }
}

/// Prints the newest `limit` records, oldest first, given the newest page. Older pages are read
/// twice, once to find where to start, so that any number prints in little memory.
async fn print_newest(
    door: &Door,
    filter: &LogFilter,
    newest: LogPage,
    limit: usize,
    printer: &mut Printer,
) -> Result<()> {
    let mut missing = limit - newest.records.len();
    if newest.next.is_some() && missing > 0 {
        let mut start = newest.next.filter(|_| limit < usize::MAX);
        // One more than is missing, since a cursor is not part of its page.
        missing = missing.saturating_add(1);
        while start.is_some() && missing > 0 {
            let page = door.logs(filter, request(Order::Desc, start, missing)).await?;
            missing -= page.records.len();
            start = if missing == 0 { page.records.last().map(|record| record.id) } else { page.next };
        }
        print_between(door, filter, start, newest.next, printer).await?;
    }
    printer.notices(&newest.notices);
    printer.records(newest.records.iter().rev())
}

/// Prints the records after one id and before another.
async fn print_between(
    door: &Door,
    filter: &LogFilter,
    mut after: Option<RecordId>,
    before: Option<RecordId>,
    printer: &mut Printer,
) -> Result<()> {
    let is_wanted = |id: &RecordId| before.is_none_or(|before| *id < before);
    loop {
        let page = door.logs(filter, request(Order::Asc, after, usize::MAX)).await?;
        printer.notices(&page.notices);
        printer.records(page.records.iter().filter(|record| is_wanted(&record.id)))?;
        after = page.next.filter(is_wanted);
        if after.is_none() {
            return Ok(());
        }
    }
}
