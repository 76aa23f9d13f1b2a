//! Words for deploys, and for the causes of failures.

use logvane_model::{Advice, Evidence, Outcome, StepKind};

translations! {
    deploy: "Deploy", "部署";
    pipeline: "Pipeline", "流水线";
    open_deploy: "Open its deploy", "查看部署";
    open_instance: "Open the instance", "查看实例";
    outcome_heading: "Outcome", "结果";
    root_cause: "Root cause", "根本原因";
    no_deploys: "No deploys yet", "还没有部署记录";
    no_deploys_detail: "Every attempt on a watched cluster appears here. To include a failure in the client, put this before your command:",
        "已接入集群上的每次部署都会显示在这里。要记录客户端的失败，请这样运行命令：";
    more_deploys(count: usize): "Show more deploys ({count})", "显示更多部署（{count}）";
    copy_markdown: "Copy as Markdown", "复制为 Markdown";
    awaited: "Awaited", "等待部署";
    under_way: "Under way", "部署中";
    succeeded: "Succeeded", "部署成功";
    deploy_failed: "Failed", "部署失败";
    likely_failed: "Likely failed", "可能失败";
    submitted: "Submitted", "已提交";
    awaited_detail: "Nothing is known of this id yet. This page fills in as soon as the deploy begins.",
        "还没有这个 ID 的任何信息。部署一开始，本页就会自动更新。";
    under_way_detail: "Its tasks are not running yet. This page follows it.", "任务尚未开始运行，本页会持续更新。";
    succeeded_detail: "Its tasks ran. What happened later is on the instance's page.", "任务已经运行起来，之后的情况请查看实例页面。";
    likely_failed_detail: "Its log ends with this exception and no job followed, but nothing says outright that it failed.",
        "日志以这个异常结束，之后也没有出现作业，但没有任何记录明确表示部署失败。";
    cancelled_detail: "It was cancelled before its tasks ran.", "任务运行之前，作业已被取消。";
    submitted_detail: "Flink accepted the job, but no watched cluster shows whether it ran.",
        "Flink 已接受作业，但无法从已接入的集群确认它是否运行。";
    unknown_detail: "It began and then fell silent. Nothing says how it ended.", "部署开始后就没有了消息，无法确定结果。";
    says_log: "According to its log.", "依据：日志。";
    says_report: "As reported by whoever deployed it.", "依据：部署方的上报。";
    says_flink: "According to Flink's REST API.", "依据：Flink REST API。";
    latest_setback: "Latest setback", "最近一次异常";
    cause_missing: "The cause was not logged", "日志中没有记录原因";
    cause_missing_detail: "Flink names some causes, such as a missing class, only in its reply to the caller. Send that reply here and this page shows it:",
        "有些原因（例如缺少类）Flink 只会在给调用方的响应中说明。把该响应上报到这里，本页即可显示：";
    flinks_reply: "Flink's reply", "Flink 的响应";
    steps: "Steps", "步骤";
    step_submitted: "Submitted", "提交";
    step_building: "Building", "构建";
    step_scheduling: "Scheduling", "调度";
    step_running: "Running", "运行";
    failed_here: "failed here", "在此失败";
    log_is_shared: "This is all that its process logged at the time, so lines of other deploys may be among them.",
        "这是该进程在这段时间内的全部日志，其中可能混有其他部署的内容。";
    no_build_log_detail: "No line from its main() has arrived. The jar or `logvane deploy` collects those.",
        "还没有收到 main() 的日志。安装 jar 或使用 `logvane deploy` 即可收集。";
    cause_chain: "Cause chain", "异常链";
    deepest_first: "deepest first", "从根因开始";
    framework_frames(count: usize): "{count} framework frames", "{count} 个框架栈帧";
    stack_trace: "Stack trace", "异常堆栈";
    instance_never_ran: "This instance did not come up: its deploy failed.", "部署失败，这个实例未能正常运行。";
    instance_likely_never_ran: "This instance did not come up: its deploy likely failed.", "这个实例未能正常运行，部署可能已失败。";
    see_why: "See why", "查看原因";
    advice_missing_class(class: &str): "Class {class} is in neither the job's jar nor Flink's lib/. Bundle the dependency that has it.",
        "作业 jar 和 Flink 的 lib/ 中都没有类 {class}，请把包含它的依赖打进 jar。";
    advice_missing_entry_class(class: &str): "The jar has no entry class {class}. Check its name, or the jar's manifest.",
        "jar 中没有入口类 {class}，请检查类名或 jar 的 manifest。";
    advice_bad_sql(line: u32, column: u32): "Correct the SQL statement at line {line}, column {column}.",
        "请修改 SQL 语句的第 {line} 行第 {column} 列。";
    advice_no_slots: "The cluster has too few free slots. Add TaskManagers, stop another job, or lower the parallelism.",
        "集群的空闲 slot 不足，请增加 TaskManager、停止其他作业，或降低并行度。";
    advice_savepoint: "The savepoint has state that fits no operator of this job. Keep each operator's uid(), or allow non-restored state to drop it.",
        "Savepoint 中有状态无法对应到本作业的算子。请保持各算子的 uid() 不变，或允许跳过无法恢复的状态。";
    advice_not_serializable(class: &str): "A function holds a {class}, which cannot be serialised. Make that field transient and create it in open().",
        "函数持有无法序列化的 {class}，请把该字段声明为 transient，并在 open() 中创建。";
    advice_no_execute: "main() returned without starting a job. Call env.execute() at its end.",
        "main() 没有启动作业就返回了，请在末尾调用 env.execute()。";
}

impl super::Lang {
    pub(crate) fn outcome(self, outcome: Outcome) -> &'static str {
        match outcome {
            Outcome::Awaited => self.awaited(),
            Outcome::UnderWay => self.under_way(),
            Outcome::Succeeded => self.succeeded(),
            Outcome::Failed => self.deploy_failed(),
            Outcome::LikelyFailed => self.likely_failed(),
            Outcome::Cancelled => self.canceled(),
            Outcome::Submitted => self.submitted(),
            Outcome::Unknown => self.unknown(),
        }
    }

    /// What an outcome means, or for a failure, what it rests on.
    pub(crate) fn outcome_detail(self, outcome: Outcome, evidence: Option<Evidence>) -> &'static str {
        match (outcome, evidence) {
            (Outcome::Awaited, _) => self.awaited_detail(),
            (Outcome::UnderWay, _) => self.under_way_detail(),
            (Outcome::Succeeded, _) => self.succeeded_detail(),
            (Outcome::Failed, Some(Evidence::Log)) => self.says_log(),
            (Outcome::Failed, Some(Evidence::Report)) => self.says_report(),
            (Outcome::Failed, Some(Evidence::Flink) | None) => self.says_flink(),
            (Outcome::LikelyFailed, _) => self.likely_failed_detail(),
            (Outcome::Cancelled, _) => self.cancelled_detail(),
            (Outcome::Submitted, _) => self.submitted_detail(),
            (Outcome::Unknown, _) => self.unknown_detail(),
        }
    }

    pub(crate) fn step(self, kind: StepKind) -> &'static str {
        match kind {
            StepKind::Submitted => self.step_submitted(),
            StepKind::Building => self.step_building(),
            StepKind::Scheduling => self.step_scheduling(),
            StepKind::Running => self.step_running(),
        }
    }

    pub(crate) fn advice(self, advice: &Advice) -> String {
        match advice {
            Advice::MissingClass { class } => self.advice_missing_class(class),
            Advice::MissingEntryClass { class } => self.advice_missing_entry_class(class),
            Advice::BadSql { line, column } => self.advice_bad_sql(*line, *column),
            Advice::NoSlots => self.advice_no_slots().into(),
            Advice::SavepointDoesNotFit => self.advice_savepoint().into(),
            Advice::NotSerializable { class } => self.advice_not_serializable(class),
            Advice::NoExecute => self.advice_no_execute().into(),
        }
    }
}
