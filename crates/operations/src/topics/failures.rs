use logvane_model::{Deploy, DeployFilter, DeployList, Health, ProblemFilter, ProblemList, Timeline};

crate::declare::operations! {
    tag: "failures";

    /// Every attempt to deploy a job
    deploys(filter: DeployFilter as query_group) -> DeployList {
        route: Get "/deploys",
        needs: READ,
        answer: |service, caller| service.deploys(caller, filter).await,
    }

    /// One deploy, with its root cause if it failed
    ///
    /// An id that is not known yet gives the outcome `awaited`.
    deploy(id: String as path) -> Deploy {
        route: Get "/deploys/{id}",
        needs: READ,
        answer: |service, caller| service.deploy(caller, &id).await,
    }

    /// The exceptions of an instance or a pipeline, grouped by cause
    problems(filter: ProblemFilter as query_group) -> ProblemList {
        route: Get "/problems",
        needs: READ,
        answer: |service, caller| service.problems(caller, filter).await,
    }

    /// An instance's restarts, failed checkpoints and debug switches
    timeline(id: String as path) -> Timeline {
        route: Get "/instances/{id}/timeline",
        needs: READ,
        answer: |service, caller| service.timeline(caller, &id).await,
    }

    /// How often each instance of this one's pipeline has restarted, by its id
    restart_counts(id: String) -> Vec<(String, usize)> {
        needs: READ,
        answer: |service, caller| {
            let mut counts = Vec::new();
            for sibling in service.instance(caller, &id).await?.siblings {
                let count = service.restart_count(caller, &sibling.id).await?;
                counts.push((sibling.id, count));
            }
            Ok(counts)
        },
    }

    /// The state and load of an instance's chains
    health(id: String as path) -> Health {
        route: Get "/instances/{id}/health",
        needs: READ,
        answer: |service, caller| service.health(caller, &id).await,
    }
}
