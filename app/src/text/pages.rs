//! Words for the pages.

translations! {
    // Pipelines
    find_pipelines: "Find a pipeline, cluster or id", "查找流水线、集群或 ID";
    clusters: "Clusters", "集群";
    cluster_connecting: "Connecting…", "连接中…";
    cluster_unreachable: "Unreachable", "无法连接";
    cluster_last_seen(ago: &str): "Last answered {ago}.", "上次响应：{ago}。";
    flink_version(version: &str): "Flink {version}", "Flink {version}";
    log_files: "Log files", "日志文件";
    instance: "Instance", "实例";
    cluster: "Cluster", "集群";
    state: "State", "状态";
    started: "Started", "启动时间";
    line_count: "Lines", "日志行数";
    warnings: "Warnings", "警告";
    errors: "Errors", "错误";
    only_in_logs: "Known only from logs", "仅见于日志";
    only_in_logs_detail: "No watched cluster or platform has named these runs.", "已接入的集群和平台都没有这些运行的记录。";
    more_instances(count: usize): "Show more instances ({count})", "显示更多实例（{count}）";
    more_pipelines(count: usize): "Show more pipelines ({count})", "显示更多流水线（{count}）";
    nothing_found(text: &str): "Nothing matches “{text}”", "没有与“{text}”匹配的结果";
    nothing_found_detail: "Logvane looked at pipeline names, clusters, run ids and job ids.",
        "已查找流水线名称、集群、运行 ID 和作业 ID。";
    welcome: "Connect your first logs", "接入第一份日志";
    welcome_detail: "Any one of these is enough. Pipelines appear here as soon as Logvane sees them.",
        "任选一种方式即可。Logvane 发现流水线后，会立即显示在这里。";
    no_jobs: "No pipelines yet", "还没有流水线";
    no_jobs_detail: "Submit a job and it appears here. Lines that name no job are in Explore.",
        "提交作业后会显示在这里。不属于任何作业的日志可以在“日志检索”中查看。";
    connect_flink: "Watch a Flink cluster", "接入 Flink 集群";
    connect_flink_detail: "See its jobs and pull its log files, with no change to the cluster.",
        "查看作业和拓扑图，按需拉取日志文件，集群无需任何改动。";
    connect_kafka: "Follow logs through Kafka", "通过 Kafka 实时查看";
    connect_kafka_detail: "Read what log4j's Kafka appender sends, live and placed on the graph.",
        "实时读取 log4j Kafka appender 发送的日志，并对应到拓扑图上。";
    connect_files: "Import log files", "导入日志文件";
    connect_files_detail: "Search files, folders and .gz archives that you already have.",
        "检索手头已有的文件、目录和 .gz 压缩包。";
    open_explore: "Open Explore", "打开日志检索";

    // Instance
    switch_instance: "Switch instance", "切换实例";
    no_such_instance: "There is no such instance", "实例不存在";
    no_such_instance_detail(id: &str): "No cluster, platform or log line has named {id}. This page fills in when one does.",
        "集群、平台和日志中都还没有出现过 {id}。一旦出现，本页会自动显示。";
    graph: "Graph", "拓扑图";
    build_log: "Build log", "构建日志";
    chain: "Chain", "算子链";
    whole_instance: "Whole instance", "整个实例";
    show_whole_instance: "Show the whole instance (Esc)", "显示整个实例（Esc）";
    node: "Node", "节点";
    load: "Load", "负载";
    hits: "Hits", "命中";
    found(lines: &str): "Found: {lines}", "找到 {lines}";
    last: "last", "最后";
    last_in(name: &str): "the last in {name}", "最后出现在 {name}";
    find_node: "Find a node (Ctrl+K)", "查找节点（Ctrl+K）";
    fold_chains: "Fold chains", "折叠算子链";
    show_as_table: "Show as a table (t)", "以表格显示（t）";
    zoom_in: "Zoom in", "放大";
    zoom_out: "Zoom out", "缩小";
    zoom_to_fit: "Fit the whole graph", "适应窗口";
    edge_from_chain: "From this chain. Flink does not say which of its operators sends these records, or whether as a side output.",
        "来自这个算子链。Flink 没有说明这些记录由其中哪个算子发出，也没有说明是否为侧输出。";
    resize_graph: "Resize the graph", "调整拓扑图高度";
    place_counts(errors: &str, warnings: &str): "Errors: {errors}, warnings: {warnings}", "错误 {errors}，警告 {warnings}";
    no_graph: "No graph yet: no watched cluster has shown this job, and its lines name no node.",
        "暂无拓扑图：已接入的集群中没有这个作业，日志中也没有标明节点。";
    graph_from_logs: "Nodes as seen in the logs", "节点来自日志";
    graph_from_logs_detail: "Edges appear once the job's cluster is watched, or a platform registers its graph.",
        "接入作业所在的集群，或由平台注册拓扑图后，即可显示连线。";
    unplaced(lines: &str): "{lines} on no node", "{lines}不属于任何节点";
    unplaced_detail: "Lines about the job as a whole. They are shown with the whole instance.",
        "这些是作业整体的日志，查看整个实例时可以看到。";
    unclaimed(lines: &str): "{lines} with no job id", "{lines}未标明作业";
    unclaimed_detail: "They come from threads named like this instance's chains, but may be another instance's. Read them by process:",
        "它们的线程名与本实例的算子链相同，但也可能来自其他实例。请按进程查看：";
    instance_silent: "No lines from this instance", "这个实例还没有日志";
    instance_silent_without_kafka: "This server reads no Kafka topic, so lines come only from files. Pull the cluster's log files, or import your own.",
        "本服务器没有接入 Kafka，日志只能来自文件。请拉取集群的日志文件，或者自行导入。";
    instance_silent_with_kafka(topics: &str): "Nothing on {topics} names this job. Check that the cluster logs there, with the job id in its layout, or pull its log files.",
        "{topics} 中没有属于这个作业的日志。请确认集群已将日志发往该处，且日志格式包含作业 ID；也可以直接拉取日志文件。";
    pull_from(cluster: &str): "Pull log files from {cluster}", "从 {cluster} 拉取日志文件";
    files_of(cluster: &str): "Log files of {cluster}", "{cluster} 的日志文件";
    node_silent: "Nothing logged here yet", "这里还没有日志";
    node_silent_detail: "Other parts of this instance have lines. New ones from here appear as they arrive.",
        "本实例的其他部分已有日志。这里一有新日志就会显示。";
    build_silent: "No build log", "没有构建日志";
    build_silent_detail: "It holds what is logged while the job is being built, under the MDC key where=<run>.0. This instance logged nothing that way.",
        "构建日志是作业构建期间带有 MDC 键 where=<run>.0 的日志，这个实例没有输出过。";
    see_whole_instance: "Show the whole instance", "查看整个实例";

    // Explore
    all_processes: "All processes", "全部进程";
    process_silent: "No lines from this process", "这个进程没有日志";
    store_empty: "No lines are stored yet", "还没有任何日志";
    store_empty_detail: "Pull a cluster's log files, connect Kafka, or import files.", "请拉取集群的日志文件、接入 Kafka，或者导入文件。";

    // Cluster
    cluster_detail: "Pull a file to make it searchable. Pulling it again adds only the new part.",
        "拉取后即可检索。再次拉取只会追加新增的部分。";
    pull_needs_operator: "Only operators can pull a file to make it searchable.", "只有操作员可以拉取文件，拉取后才能检索。";
    recording_has_no_files: "A recording has no log files", "录制回放中没有日志文件";
    recording_has_no_files_detail: "On a real cluster, this page lists the files of the JobManager and each TaskManager, and one click makes any of them searchable.",
        "接入真实集群后，这里会列出 JobManager 和各个 TaskManager 的日志文件，点击即可拉取并检索。";
    job_manager: "JobManager", "JobManager";
    task_manager: "TaskManager", "TaskManager";
    no_files: "Flink lists no log files for this process.", "Flink 没有列出这个进程的日志文件。";
    files_unlisted: "Its files could not be listed.", "无法列出日志文件。";
    pull: "Pull", "拉取";
    pull_again: "Pull again", "再次拉取";
    pulling: "Pulling…", "拉取中…";
    pull_added(lines: &str): "Added {lines}.", "新增 {lines}。";
    pull_added_nothing: "Nothing new.", "没有新内容。";
    pull_unparsed(lines: &str): "No layout fitted {lines}; kept as plain text.", "其中 {lines}不符合任何日志格式，已按原文保留。";
    pull_failed: "The pull failed.", "拉取失败。";
    read_in_explore: "Read in Explore", "在日志检索中查看";
}
