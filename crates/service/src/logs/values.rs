//! What a field of the search language can be completed with.

use std::{
    cmp::Reverse,
    time::{Duration, Instant},
};

use logvane_model::{Error, FieldValue, LogFilter, Result, limits, query::Field};

use crate::{Caller, Right, Service};

const LISTED: usize = 50;
/// Someone is typing, so what is found by then must do.
const PATIENCE: Duration = Duration::from_millis(200);

impl Service {
    /// The most frequent values of a field that hold `holding`, in any case. The field `mdc` has the MDC's keys.
    pub async fn values(
        &self,
        caller: &Caller,
        filter: LogFilter,
        field: &str,
        holding: &str,
    ) -> Result<Vec<FieldValue>> {
        caller.require(Right::Read)?;
        let named =
            Field::named(field).filter(|field| !matches!(field, Field::Has | Field::Wording | Field::Whole));
        if named.is_none() && field != "mdc" {
            return Err(Error::invalid(format!(
                "`{field}` is not a field with values; give one such as logger, thread, exception, mdc or mdc.KEY"
            )));
        }
        let holding = holding.to_lowercase();
        self.searching(filter, move |core, selection| {
            let (search, deadline) = (selection.search()?, Instant::now() + PATIENCE);
            let counts =
                core.store.values(&search, named.as_ref(), &holding, limits::FLUME_BADGE_ROWS, deadline)?;
            let mut values: Vec<_> =
                counts.into_iter().map(|(value, count)| FieldValue { value, count }).collect();
            values.sort_by_key(|value| Reverse(value.count));
            values.truncate(LISTED);
            Ok(values)
        })
        .await
    }
}
