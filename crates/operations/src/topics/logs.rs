use logvane_model::{
    Comparison, Count, FieldValue, Histogram, Hits, LogFilter, LogPage, Marks, PageRequest, PatternList,
};

crate::declare::operations! {
    tag: "logs";

    /// One page of matching records
    logs(filter: LogFilter as query_group, page: PageRequest as query_group) -> LogPage {
        route: Get "/logs",
        needs: READ,
        answer: |service, caller| service.logs(caller, filter, page).await,
    }

    /// One page of matching records, once history has what a tail has passed
    logs_once_stored(filter: LogFilter, page: PageRequest, passed: Marks) -> LogPage {
        needs: READ,
        answer: |service, caller| {
            service.await_stored(caller, passed).await?;
            service.logs(caller, filter, page).await
        },
    }

    /// How many records match
    count(filter: LogFilter as query_group) -> Count {
        route: Get "/count",
        needs: READ,
        answer: |service, caller| service.count(caller, filter).await,
    }

    /// Matching records by level over time
    histogram(
        filter: LogFilter as query_group,
        /// The most buckets to return: 60 unless given, 1,000 at most.
        buckets: Option<usize> as query,
    ) -> Histogram {
        route: Get "/histogram",
        needs: READ,
        answer: |service, caller| service.histogram(caller, filter, buckets).await,
    }

    /// Matching records, grouped by their level and the wording of their first line
    patterns(filter: LogFilter as query_group) -> PatternList {
        route: Get "/patterns",
        needs: READ,
        answer: |service, caller| service.patterns(caller, filter).await,
    }

    /// How many records match on each node and chain of an instance
    hits(filter: LogFilter as query_group) -> Hits {
        route: Get "/hits",
        needs: READ,
        answer: |service, caller| service.hits(caller, filter).await,
    }

    /// The 50 most frequent values of a field, among the matching records that 200 ms reach
    values(
        filter: LogFilter as query_group,
        /// As a search names it, such as `logger` or `mdc.orderId`. `mdc` alone gives the MDC's keys.
        field: String as query,
        /// Only values that hold this text, in any case.
        holding: Option<String> as query,
    ) -> Vec<FieldValue> {
        route: Get "/values",
        needs: READ,
        answer: |service, caller| service.values(caller, filter, &field, &holding.unwrap_or_default()).await,
    }

    /// How one instance's patterns and problems differ from another's, node by node
    compare(
        /// A run id or a Flink job id.
        instance: String as query,
        /// The instance to compare it with. Unless given, a twin that runs or else an earlier deploy that ran.
        with: Option<String> as query,
    ) -> Comparison {
        route: Get "/compare",
        needs: READ,
        answer: |service, caller| service.compare(caller, &instance, &with.unwrap_or_default()).await,
    }

    /// The processes that have records
    processes() -> Vec<String> {
        route: Get "/processes",
        needs: READ,
        answer: |service, caller| service.processes(caller).await,
    }
}
