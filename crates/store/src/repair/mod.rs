//! Mending a store: first its engine's files, then every block and the rows that lead to it.

mod check;
mod report;
mod salvage;

use std::{path::Path, sync::Arc};

use logvane_model::Time;

pub use self::report::Finding;
pub(crate) use self::{report::Report, salvage::whole_blocks_in};
use crate::{
    Catalog, Engine, FactKey, Progress, Result, Source, block::Block, catalog::DayOwner, engine::Embedded,
    remove::Removal,
};

/// Mends the embedded store, which no other process may have open. The files that it replaces are kept
/// in a folder beside the store. The last finding is the summary.
pub fn embedded(data_folder: &Path) -> Result<Vec<Finding>> {
    let data_folder = std::path::absolute(data_folder).unwrap_or(data_folder.into());
    let name = format!("replaced-{}", Time::now().to_string().replace(':', ""));
    let mut report = Report::keeping(data_folder.join(Embedded::SUBFOLDER), data_folder.join(name));
    let engine = Arc::new(Embedded::load(&data_folder, Some(&mut report))?);
    check::check(engine.clone(), &mut report)?;
    engine.end_repair()?;
    Ok(report.into_findings())
}

/// Mends a store on an engine that looks after its own files. Servers may go on using it meanwhile.
pub fn on(engine: Arc<dyn Engine>) -> Result<Vec<Finding>> {
    let mut report = Report::default();
    check::check(engine, &mut report)?;
    Ok(report.into_findings())
}

/// Whether a block is what an interrupted removal left behind. Had its owner, day or source come back
/// since, their rows would have been written before it.
pub(crate) fn was_forgotten(catalog: &Catalog, block: &Block) -> Result<bool> {
    let was_removed = |subject| Ok::<_, crate::StoreError>(Removal::last_of(catalog, subject)?.is_some());
    let (day, source) = (u64::from(block.key.day()), FactKey::ALL.number(block.key.source.0));
    if (was_removed(block.key.stream.owner)? || was_removed(day)?)
        && catalog.get::<DayOwner>(&FactKey::ALL.number(day).and(&block.stream.owner))?.is_none()
    {
        return Ok(true);
    }
    Ok(was_removed(block.key.source.0)?
        && catalog.get::<Source>(&source)?.is_none()
        && catalog.list::<Progress>(&source)?.is_empty())
}
