use logvane_model::{Cluster, ClusterAddress, FlinkProcess, Overview, Pull};

crate::declare::operations! {
    tag: "clusters";

    /// How this server is set up, and what is wrong with it
    overview() -> Overview {
        route: Get "/overview",
        needs: READ,
        answer: |service, caller| service.overview(caller).await,
    }

    /// The watched clusters
    clusters() -> Vec<Cluster> {
        route: Get "/clusters",
        needs: READ,
        answer: |service, caller| Ok(service.overview(caller).await?.clusters),
    }

    /// One cluster
    cluster(name: String as path) -> Cluster {
        route: Get "/clusters/{name}",
        needs: READ,
        answer: |service, caller| service.cluster(caller, &name).await,
    }

    /// Watch a cluster, or change its URL
    put_cluster(name: String as path, address: ClusterAddress as body) -> Cluster {
        route: Put "/clusters/{name}",
        needs: OPERATE,
        answer: |service, caller| service.put_cluster(caller, &name, address).await,
    }

    /// Stop watching a cluster; its instances and logs stay
    remove_cluster(name: String as path) -> () {
        route: Delete "/clusters/{name}",
        no_content: "It is no longer watched",
        needs: OPERATE,
        answer: |service, caller| service.remove_cluster(caller, &name).await,
    }

    /// A cluster's JobManager and TaskManagers, with their log files
    flink_processes(name: String as path) -> Vec<FlinkProcess> {
        route: Get "/clusters/{name}/processes",
        needs: READ,
        answer: |service, caller| service.flink_processes(caller, &name).await,
    }

    /// Start pulling a log file into the store; a later pull adds only the new part
    pull(
        name: String as path,
        /// `jobmanager`, or a TaskManager's id.
        process: String as path,
        file: String as path,
    ) -> Pull {
        route: Post "/clusters/{name}/processes/{process}/files/{file}/pull",
        needs: OPERATE,
        answer: |service, caller| service.pull(caller, &name, &process, &file).await,
    }

    /// How far the latest pull of a file has come
    pull_progress(
        name: String as path,
        /// `jobmanager`, or a TaskManager's id.
        process: String as path,
        file: String as path,
    ) -> Pull {
        route: Get "/clusters/{name}/processes/{process}/files/{file}/pull",
        needs: READ,
        answer: |service, caller| {
            let pull = service.pull_progress(caller, &name, &process, &file).await?;
            pull.ok_or(logvane_model::Error::not_found("this server has not pulled that file; POST here to start"))
        },
    }
}
