//! Words for problems, the timeline, and a chain's health.

use logvane_model::SwitchChange;

translations! {
    // Problems
    problems: "Problems", "问题";
    problems_detail: "Exceptions at any level, from the logs and from Flink, grouped by root cause.",
        "来自日志和 Flink 的各级别异常，按根本原因归类。";
    pipeline_problems_detail: "Exceptions of this pipeline's newest instances, grouped by root cause.",
        "这条流水线最近各实例的异常，按根本原因归类。";
    all_instances: "In all instances", "查看全部实例";
    no_problems: "No exceptions", "没有异常";
    no_problems_detail: "Neither the logs nor Flink's history hold one.", "日志和 Flink 的异常历史中都没有记录。";
    problems_at_least: "Only the newest rows of the Flume table were read, so these counts are lower bounds.",
        "只读取了 Flume 表中最近的行，实际次数可能更多。";
    unlisted_exceptions(count: u64): "Not listed: {count} exceptions of further kinds.", "另有 {count} 个其他种类的异常未列出。";
    new_problem: "New", "新出现";
    new_problem_detail: "The instances before this one did not have it.", "之前的实例中没有出现过。";
    failed_tasks_once: "Failed a task", "导致任务失败";
    failed_tasks_often(count: u64): "Failed a task {count} times", "导致任务失败 {count} 次";
    occurrences: "Times that it happened", "发生次数";
    first_seen: "first", "首次";
    last_seen: "last", "最近";
    more_places(count: usize): "+{count} more", "另有 {count} 处";
    in_instances(count: usize): "in {count} instances", "涉及 {count} 个实例";
    show_lines: "Show its lines", "查看日志";
    only_in_flink: "Only in Flink's history", "仅见于 Flink 异常历史";

    // Timeline
    timeline: "Timeline", "时间线";
    one_restart: "1 restart", "重启 1 次";
    many_restarts(count: usize): "{count} restarts", "重启 {count} 次";
    quiet_timeline: "Nothing is known yet", "暂无记录";
    quiet_timeline_detail: "The story comes from the JobManager's log, or from a watched cluster.",
        "时间线来自 JobManager 的日志或被监视的集群。";
    job_submitted: "Submitted", "已提交";
    all_running: "Every task runs", "所有任务开始运行";
    restored_savepoint: "Restored from a savepoint", "从保存点恢复";
    restored_checkpoint(id: u64): "Restored from checkpoint #{id}", "从检查点 #{id} 恢复";
    savepoint_taken: "Savepoint taken", "已生成保存点";
    rescaled: "Rescaled", "并行度调整";
    chain_rescaled(chain: &str, from: u32, to: u32): "{chain} from {from} to {to}", "{chain} 从 {from} 调整为 {to}";
    chains_rescaled(count: usize, from: u32, to: u32): "{count} chains from {from} to {to}", "{count} 条算子链从 {from} 调整为 {to}";
    earlier_deploy: "Earlier deploy", "更早的部署";
    job_manager_lost: "JobManager lost", "JobManager 失联";
    job_manager_failover: "JobManager failover", "JobManager 故障转移";
    also_failed: "Also", "同时";
    restored_from: "Restored checkpoint", "恢复所用的检查点";
    checkpoints_failed(count: u64, first: u64, last: u64): "{count} checkpoints failed, #{first} to #{last}",
        "{count} 个检查点失败（#{first} 至 #{last}）";
    checkpoint_recovered(id: u64): "Checkpoints complete again, from #{id}", "检查点自 #{id} 起恢复正常";
    after_span(span: &str): "after {span}", "历时 {span}";
    restart: "Restart", "重启";
    job_failed: "The job failed", "作业失败";
    task_manager_lost: "TaskManager lost", "TaskManager 失联";
    failed_first: "Failed first", "最先失败";
    whole_job: "The whole job", "整个作业";
    last_good_checkpoint: "Last good checkpoint", "最近成功的检查点";
    checkpoint_before(id: u64, span: &str): "#{id}, {span} before", "#{id}，失败前 {span}";
    none_known: "None known", "无记录";
    time_to_recover: "Time to recover", "恢复用时";
    not_seen_to_recover: "Not seen to recover", "未观察到恢复";
    never_recovered: "It did not recover", "未能恢复";
    followers: "Tasks stopped with it", "连带停止的任务";
    lines_before: "Its lines just before", "失败前的日志";
    last_lines: "Its last lines", "最后的日志";
    no_lines_before: "No lines from there had arrived.", "没有收到此前的日志。";
    earlier_lines: "Read on in the log", "在日志中继续查看";
    one_outage: "1 outage", "中断 1 次";
    many_outages(count: usize): "{count} outages", "中断 {count} 次";
    repeats(outages: &str): "{outages} before this with the same cause", "此前因相同原因{outages}";
    unlisted_times(count: usize): "and {count} earlier", "以及更早的 {count} 次";
    unlisted_outages(outages: &str): "Not listed: {outages} with other causes, all older than these.", "更早还因其他原因{outages}，未列出。";
    unlisted_events(count: usize): "Older events not listed: {count}", "另有 {count} 条更早的事件未列出";
    checkpoint_failed(id: u64): "Checkpoint #{id} failed", "检查点 #{id} 失败";
    switched_on(level: &str, place: &str): "{level} switched on: {place}", "开启 {level}：{place}";
    switched_off(place: &str): "Debug switched off: {place}", "关闭调试：{place}";

    // Health
    per_second(rate: &str): "{rate}/s", "{rate}/秒";
    busy(share: &str): "busy {share}", "繁忙 {share}";
    back_pressure(share: &str): "back pressure {share}", "反压 {share}";
    records_per_second(rate: &str): "{rate} records a second", "每秒 {rate} 条";
    state_size(size: &str): "checkpointed state {size}", "检查点状态 {size}";
    deploying: "Deploying", "部署中";
    health_old(span: &str): "Flink does not answer; these figures are {span} old", "无法连接 Flink，以下是 {span}前的数据";
    health_missing: "Flink does not answer, so there are no figures", "无法连接 Flink，暂无运行指标";
}

impl super::Lang {
    pub(crate) fn restarts(self, count: usize) -> String {
        if count == 1 { self.one_restart().into() } else { self.many_restarts(count) }
    }

    pub(crate) fn outages(self, count: usize) -> String {
        if count == 1 { self.one_outage().into() } else { self.many_outages(count) }
    }

    pub(crate) fn failed_tasks(self, count: u64) -> String {
        if count == 1 { self.failed_tasks_once().into() } else { self.failed_tasks_often(count) }
    }

    pub(crate) fn switch_change(self, change: &SwitchChange) -> String {
        let place = change.name.as_deref().or(change.node.as_deref()).unwrap_or(self.whole_instance());
        change.level.map_or_else(|| self.switched_off(place), |level| self.switched_on(level.name(), place))
    }

    /// Flink's word for the state of a chain's tasks.
    pub(crate) fn task_state(self, state: &str) -> &str {
        match state {
            "CREATED" | "SCHEDULED" => self.created(),
            "DEPLOYING" => self.deploying(),
            "INITIALIZING" => self.initializing(),
            "RUNNING" => self.running(),
            "FINISHED" => self.finished(),
            "CANCELING" => self.cancelling(),
            "CANCELED" => self.canceled(),
            "FAILED" => self.failed(),
            "RECONCILING" => self.reconciling(),
            other => other,
        }
    }
}
