//! Words for the Setup page.

use logvane_model::{NextStep, Platform, Route};

use crate::format;

translations! {
    setup_detail: "How each cluster is connected, and the one step that would give you more.", "各集群的接入情况，以及下一步可以做什么。";
    no_clusters: "No cluster is watched yet. Start Logvane with:", "还没有接入任何集群。请这样启动 Logvane：";
    check_rest: "REST", "REST";
    check_logs: "Logs", "日志";
    check_layout: "Layout", "日志格式";
    check_jar: "Jar", "Jar";
    not_watched: "Not watched", "未接入";
    no_lines_yet: "None from running jobs", "运行中的作业暂无日志";
    stored_after(span: &str): "delay {span}", "延迟 {span}";
    no_jar: "Not installed", "未安装";
    jar_on(count: usize, all: usize): "On {count} of {all} TaskManagers", "{count}/{all} 个 TaskManager 已安装";
    jar_dropped(lines: &str): "Dropped {lines}.", "已丢弃 {lines}。";
    next_step_heading: "Next step", "下一步";
    show_settings: "Show the settings", "查看配置";
    next_reach_rest: "Check the cluster's URL, and that Flink is running.", "请检查集群地址，并确认 Flink 正在运行。";
    next_watch: "Watch this cluster's REST API under this same name, with --flink NAME=URL.", "请用 --flink NAME=URL 以相同的名称接入这个集群的 REST API。";
    next_match_name(name: &str): "Its jar calls it “{name}”. Make logvane.cluster and the name in --flink the same.",
        "jar 上报的集群名是“{name}”，请让 logvane.cluster 与 --flink 中的名称一致。";
    next_run_job: "Run a job. Its lines show whether logs arrive.", "请运行一个作业，以确认日志能否送达。";
    next_send_logs: "No lines arrive. Add the jar and the log4j settings.", "没有收到日志，请安装 jar 并添加 log4j 配置。";
    next_add_appender: "The jar is there, but no lines arrive. Append the log4j settings, and check the topic if they use Kafka.",
        "jar 已安装，但没有收到日志。请追加 log4j 配置；如果使用 Kafka，请检查 topic。";
    next_set_timezone: "Lines' times are hours from their arrival. Give the cluster's zone with --timezone.",
        "日志时间与送达时间相差数小时，请用 --timezone 指定集群的时区。";
    next_add_jar: "Add the jar for exact operators, build logs and the debug switch.", "安装 jar，即可精确到算子、查看构建日志并使用调试开关。";
    next_add_jar_for_switch: "Add the jar for the debug switch.", "安装 jar 即可使用调试开关。";
    next_jar_everywhere(count: usize, all: usize): "Only {count} of {all} TaskManagers have the jar. Add it to the others and restart them.",
        "{all} 个 TaskManager 中只有 {count} 个安装了 jar，请为其余的安装并重启。";
    next_upgrade_jar: "The jar cannot tell operators apart on this Flink. Upgrade the jar.", "jar 在这个 Flink 版本上无法区分算子，请升级 jar。";
    next_look_into_drops(count: &str): "{count} lines were dropped on the way. They are in Flink's own files, which Logvane can pull.",
        "传输途中丢弃了 {count} 行日志。它们仍在 Flink 自己的日志文件中，可以拉取。";
    next_nothing: "All is set up.", "已全部就绪。";
    settings: "Settings for Flink", "Flink 配置";
    runs_on: "Flink runs on", "部署方式";
    standalone: "Standalone", "Standalone";
    lines_travel: "Lines travel", "日志传输";
    route_direct: "Without Kafka", "不使用 Kafka";
    route_kafka: "Through Kafka", "经由 Kafka";
    route_kafka_no_jar: "Kafka, no jar", "Kafka，不装 jar";
    route_keyed: "Keyed layout", "Keyed 格式";
    route_direct_detail: "The jar posts lines straight to Logvane. You get exact operators, build logs and the debug switch.",
        "jar 直接把日志发给 Logvane，可精确到算子，并支持构建日志和调试开关。";
    route_kafka_detail: "The jar sends lines to Kafka, which keeps them while Logvane is away. You get exact operators, build logs and the debug switch.",
        "jar 把日志发到 Kafka，Logvane 停机期间也不会丢失。可精确到算子，并支持构建日志和调试开关。";
    route_kafka_no_jar_detail: "log4j sends lines to Kafka. They are placed on chains, not operators, and there is no debug switch.",
        "由 log4j 把日志发到 Kafka。日志只能对应到算子链，也没有调试开关。";
    route_keyed_detail: "Your jobs set the MDC key where, and their lines reach Kafka already. The jar adds the debug switch.",
        "作业已设置 MDC 键 where，日志也已发往 Kafka。安装 jar 后即可使用调试开关。";
    cluster_name: "Cluster's name", "集群名称";
    logvane_url: "Logvane's URL, as Flink reaches it", "Flink 访问 Logvane 的地址";
    jars_standalone: "Put in Flink's lib/ on every machine", "放入每台机器上 Flink 的 lib/ 目录";
    jars_yarn: "Put in Flink's lib/ on the machine that starts the cluster", "放入启动集群的机器上 Flink 的 lib/ 目录";
    jars_kubernetes: "Add to /opt/flink/lib in your image", "加入镜像的 /opt/flink/lib 目录";
    jar_source: "logvane-flink.jar is in Logvane's archive. In its source folder, make jar builds it.",
        "logvane-flink.jar 在 Logvane 的发行包中；也可以在源码目录运行 make jar 构建。";
    append_to: "Append to", "追加到";
    restart_standalone: "Restart the JobManager and the TaskManagers.", "重启 JobManager 和各个 TaskManager。";
    restart_yarn: "Start the session or application again. YARN ships lib/ and conf/ to every container.",
        "重新启动 session 或 application，YARN 会把 lib/ 和 conf/ 分发到每个容器。";
    restart_kubernetes: "Roll the pods. With Flink's operator, those two texts go in logConfiguration and flinkConfiguration.",
        "滚动重启 Pod。使用 Flink Operator 时，请把以上配置分别写入 logConfiguration 和 flinkConfiguration。";
}

impl super::Lang {
    pub(crate) fn next_step(self, step: &NextStep) -> String {
        match step {
            NextStep::ReachRest => self.next_reach_rest().into(),
            NextStep::Watch => self.next_watch().into(),
            NextStep::MatchName { jar_name } => self.next_match_name(jar_name),
            NextStep::RunJob => self.next_run_job().into(),
            NextStep::SendLogs => self.next_send_logs().into(),
            NextStep::AddAppender => self.next_add_appender().into(),
            NextStep::SetTimezone => self.next_set_timezone().into(),
            NextStep::AddJar => self.next_add_jar().into(),
            NextStep::AddJarForSwitch => self.next_add_jar_for_switch().into(),
            NextStep::JarEverywhere { with_jar, all } => self.next_jar_everywhere(*with_jar, *all),
            NextStep::UpgradeJar => self.next_upgrade_jar().into(),
            NextStep::LookIntoDrops { dropped } => self.next_look_into_drops(&format::grouped(*dropped)),
            NextStep::Nothing => self.next_nothing().into(),
        }
    }

    pub(crate) fn platform(self, platform: Platform) -> &'static str {
        match platform {
            Platform::Standalone => self.standalone(),
            Platform::Yarn => "YARN",
            Platform::Kubernetes => "Kubernetes",
        }
    }

    /// Where the jars go, and what to do at the end.
    pub(crate) fn platform_steps(self, platform: Platform) -> (&'static str, &'static str) {
        match platform {
            Platform::Standalone => (self.jars_standalone(), self.restart_standalone()),
            Platform::Yarn => (self.jars_yarn(), self.restart_yarn()),
            Platform::Kubernetes => (self.jars_kubernetes(), self.restart_kubernetes()),
        }
    }

    /// Its name, and what it gives.
    pub(crate) fn route(self, route: Route) -> (&'static str, &'static str) {
        match route {
            Route::Direct => (self.route_direct(), self.route_direct_detail()),
            Route::Kafka => (self.route_kafka(), self.route_kafka_detail()),
            Route::KafkaNoJar => (self.route_kafka_no_jar(), self.route_kafka_no_jar_detail()),
            Route::Keyed => (self.route_keyed(), self.route_keyed_detail()),
        }
    }
}
