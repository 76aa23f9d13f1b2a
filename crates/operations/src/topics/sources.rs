use logvane_model::{Forgotten, SourceInfo};

crate::declare::operations! {
    tag: "sources";

    /// The files and Kafka partitions that were read
    sources() -> Vec<SourceInfo> {
        route: Get "/sources",
        needs: READ,
        answer: |service, caller| service.sources(caller).await,
    }

    /// Remove a source and its records for good
    forget_source(
        id: String as path,
        /// Only count what would be removed.
        dry_run: bool as query,
    ) -> Forgotten {
        route: Delete "/sources/{id}",
        needs: OPERATE,
        answer: |service, caller| service.forget_source(caller, id.parse()?, dry_run).await,
    }
}
