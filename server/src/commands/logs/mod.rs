//! `logvane logs`.

mod follow;
mod printer;

use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use logvane_model::{LogFilter, LogPage, Order, PageRequest, RecordId, limits};
use logvane_operations as operations;

use self::printer::Printer;
use crate::{
    cli::Logs,
    client::{Client, IfNoStore},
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

    let client = Client::connect(&options.target, IfNoStore::Refuse).await?;
    if options.count {
        let count = client.call(operations::count(filter)).await?;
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
        usize::MAX => print_between(&client, &filter, None, None, &mut printer).await,
        limit => {
            let newest = read_page(&client, &filter, Order::Desc, None, limit).await?;
            let has_more = newest.next.is_some() && newest.records.len() == limit;
            print_newest(&client, &filter, newest, limit, &mut printer).await?;
            if has_more && io::stdout().is_terminal() {
                eprintln!("note: these are the newest {limit}; --limit all prints the rest too");
            }
            Ok(())
        }
    }
}

async fn read_page(
    client: &Client,
    filter: &LogFilter,
    order: Order,
    cursor: Option<RecordId>,
    wanted: usize,
) -> Result<LogPage> {
    let limit = Some(wanted.min(limits::PAGE_RECORDS));
    let page = PageRequest { limit, order, cursor, ..PageRequest::default() };
    Ok(client.call(operations::logs(filter.clone(), page)).await?)
}

/// Prints the newest `limit` records, oldest first, given the newest page. Older pages are read
/// twice, once to find where to start, so that any number prints in little memory.
async fn print_newest(
    client: &Client,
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
            let page = read_page(client, filter, Order::Desc, start, missing).await?;
            missing -= page.records.len();
            start = if missing == 0 { page.records.last().map(|record| record.id) } else { page.next };
        }
        print_between(client, filter, start, newest.next, printer).await?;
    }
    printer.notices(&newest.notices);
    printer.records(newest.records.iter().rev())
}

/// Prints the records after one id and before another.
async fn print_between(
    client: &Client,
    filter: &LogFilter,
    mut after: Option<RecordId>,
    before: Option<RecordId>,
    printer: &mut Printer,
) -> Result<()> {
    let is_wanted = |id: &RecordId| before.is_none_or(|before| *id < before);
    loop {
        let page = read_page(client, filter, Order::Asc, after, usize::MAX).await?;
        printer.notices(&page.notices);
        printer.records(page.records.iter().filter(|record| is_wanted(&record.id)))?;
        after = page.next.filter(is_wanted);
        if after.is_none() {
            return Ok(());
        }
    }
}
