//! `logvane patterns`.

use anyhow::Result;
use logvane_operations as operations;

use super::{table::print, words::printable};
use crate::{
    cli::Patterns,
    client::{Client, IfNoStore},
};

pub async fn run(Patterns { selecting, listing }: Patterns) -> Result<()> {
    let list = async {
        let filter = selecting.filter()?;
        let client = Client::connect(&listing.target, IfNoStore::Refuse).await?;
        anyhow::Ok(client.call(operations::patterns(filter)).await?)
    };
    let list = list.await.map_err(|error| selecting.point_at_fault(error))?;
    list.notices.iter().for_each(|notice| eprintln!("note: {}", printable(&notice.to_string())));
    if list.unlisted > 0 {
        eprintln!("note: {} records are in rarer patterns; narrow the search to see them", list.unlisted);
    }
    print(&list.patterns, listing.json, ["RECORDS", "LEVEL", "PATTERN"], |pattern| {
        [
            Some(format!("{}{}", pattern.levels.total(), if list.at_least { "+" } else { "" })),
            pattern.level.map(|level| level.name().into()),
            Some(pattern.text.clone()),
        ]
    })
}
