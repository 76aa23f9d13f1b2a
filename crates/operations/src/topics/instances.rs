use logvane_model::{
    Forgotten, Graph, Instance, InstanceCounts, InstanceView, PipelineFilter, PipelineList, Registration,
};

crate::declare::operations! {
    tag: "instances";

    /// Pipelines and their instances
    pipelines(filter: PipelineFilter as query_group) -> PipelineList {
        route: Get "/pipelines",
        needs: READ,
        answer: |service, caller| service.pipelines(caller, filter).await,
    }

    /// An instance and its graph, by run id or job id
    instance(id: String as path) -> InstanceView {
        route: Get "/instances/{id}",
        needs: READ,
        answer: |service, caller| service.instance(caller, &id).await,
    }

    /// Register a run: its pipeline, cluster, job and graph
    register(id: String as path, registration: Registration as body) -> Instance {
        route: Put "/instances/{id}",
        needs: OPERATE,
        answer: |service, caller| service.register(caller, &id, registration).await,
    }

    /// Remove an instance and its records for good
    forget_instance(
        id: String as path,
        /// Only count what would be removed.
        dry_run: bool as query,
    ) -> Forgotten {
        route: Delete "/instances/{id}",
        needs: OPERATE,
        answer: |service, caller| service.forget_instance(caller, &id, dry_run).await,
    }

    /// An instance's records by node, chain and level
    instance_counts(id: String as path) -> InstanceCounts {
        route: Get "/instances/{id}/counts",
        needs: READ,
        answer: |service, caller| service.instance_counts(caller, &id).await,
    }

    /// An instance's graph with each chain closed
    folded_graph(id: String) -> Graph {
        needs: READ,
        answer: |service, caller| service.folded_graph(caller, &id).await,
    }
}
