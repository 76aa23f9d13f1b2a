//! Whether a switch can let any line through. One that cannot is refused, and one that may not gets a hint.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use logvane_model::{
    Error, Obstacle, Reason, Result, SwitchRequest, SwitchRule, limits,
    query::{Field, NumberField, TextField},
};
use logvane_store::Search;

use crate::{
    Core,
    instances::{Entry, Placement, Target},
};

/// How long the newest lines are read for their loggers or subtasks.
const PATIENCE: Duration = Duration::from_millis(200);
const LOGGER: Field = Field::Text(TextField::Logger);
const SUBTASK: Field = Field::Number(NumberField::Subtask);

impl Core {
    pub(super) fn check_aim(
        &self,
        placement: &Placement,
        target: &Target,
        request: &SwitchRequest,
    ) -> Result<()> {
        let instance = &placement.entry.id;
        if has_ended(&placement.entry) {
            let error = Error::invalid(format!("{instance} has ended; switch an instance that runs"));
            return Err(error.because(Reason::JobEnded));
        }
        if let Some((subtask, subtasks)) = request.subtask.zip(parallelism(placement, target))
            && subtask >= subtasks
        {
            let last = subtasks - 1;
            let error =
                Error::invalid(format!("there is no subtask {subtask} there; give one from 0 to {last}"));
            return Err(error.because(Reason::NoSuchSubtask).about(last));
        }
        let Some(prefix) = &request.logger else { return Ok(()) };
        let loggers = self.values_in(placement, &Target::Instance, &LOGGER, prefix)?;
        if !loggers.iter().any(|name| name.starts_with(prefix))
            && let Some(meant) = loggers.iter().find(|name| name.contains(&format!(".{prefix}")))
        {
            let error = Error::invalid(format!(
                "no logger's name starts with `{prefix}`; give the start of a full name, such as {meant}"
            ));
            return Err(error.because(Reason::ShortLogger).about(meant));
        }
        Ok(())
    }

    /// A logger that has only DEBUG lines is unheard of until the switch works, so this is asked again and again.
    pub(super) fn doubt(
        &self,
        entry: &Arc<Entry>,
        node: Option<&str>,
        rule: &SwitchRule,
    ) -> Result<Option<Obstacle>> {
        if rule.logger.is_none() && rule.subtask.is_none() {
            return Ok(None);
        }
        let doubt = self.switchboard.doubts.get_or(&rule.id, || {
            let placement = Placement::load(&self.store, entry.clone())?;
            let target = node.and_then(|id| placement.targets(id).pop()).unwrap_or(Target::Instance);
            if let Some(subtask) = rule.subtask {
                let number = subtask.to_string();
                let exists = match parallelism(&placement, &target) {
                    Some(subtasks) => subtask < subtasks,
                    None => self.values_in(&placement, &target, &SUBTASK, &number)?.contains(&number),
                };
                if !exists {
                    return Ok(Some(Obstacle::UnheardSubtask { subtask }));
                }
            }
            let Some(prefix) = &rule.logger else { return Ok(None) };
            let loggers = self.values_in(&placement, &target, &LOGGER, prefix)?;
            let is_heard = loggers.iter().any(|name| name.starts_with(prefix));
            Ok((!is_heard).then(|| Obstacle::UnheardLogger { logger: prefix.clone() }))
        })?;
        Ok(Option::clone(&doubt))
    }

    fn values_in(
        &self,
        placement: &Placement,
        target: &Target,
        field: &Field,
        holding: &str,
    ) -> Result<Vec<String>> {
        let search = Search::of(placement.scope(std::slice::from_ref(target)));
        let (holding, deadline) = (holding.to_lowercase(), Instant::now() + PATIENCE);
        let counts = self.store.values(&search, Some(field), &holding, limits::FLUME_BADGE_ROWS, deadline)?;
        Ok(counts.into_keys().collect())
    }
}

pub fn has_ended(entry: &Entry) -> bool {
    entry.is_replaced() || entry.state().is_some_and(|state| state.is_final())
}

/// The most subtasks that a target has, if Flink has said so for each chain that it may be in.
fn parallelism(placement: &Placement, target: &Target) -> Option<u32> {
    let own = target.id().and_then(|id| placement.spot_of(id).chain);
    let chains = placement.chains().iter().filter(|chain| own.as_ref().is_none_or(|id| chain.id == *id));
    let each = chains.map(|chain| chain.parallelism).collect::<Option<Vec<_>>>()?;
    each.into_iter().max().filter(|subtasks| *subtasks > 0)
}
