//! Words for the frame around every page, and for what several pages show.

use logvane_model::{JobState, Role};

use crate::format;

translations! {
    own_name: "English", "中文";
    toggle_theme: "Switch between light and dark", "切换浅色 / 深色";
    pipelines: "Pipelines", "流水线";
    explore: "Explore", "日志检索";
    deploys: "Deploys", "部署";
    setup: "Setup", "接入";
    sign_out: "Sign out", "退出登录";
    role_viewer: "viewer", "查看者";
    role_agent: "agent", "采集端";
    role_operator: "operator", "操作员";
    milliseconds(count: u64): "{count} ms", "{count} 毫秒";
    seconds(count: &str): "{count} s", "{count} 秒";
    minutes(count: &str): "{count} min", "{count} 分钟";
    hours(count: &str): "{count} h", "{count} 小时";
    span_of_days(count: &str): "{count} d", "{count} 天";
    recording: "This is a recording.", "这是一段录制回放。";
    recording_detail: "Logvane is replaying what real Flink clusters logged. To watch your own, run",
        "Logvane 正在回放真实 Flink 集群的日志。要查看自己的集群，请运行";
    ingest_problem: "New lines from Kafka are not being stored.", "来自 Kafka 的新日志目前无法写入存储。";
    ingest_behind: "Logvane is behind Kafka.", "Logvane 落后于 Kafka。";
    ingest_behind_detail(lines: &str): "Waiting to be stored: {lines}.", "等待写入存储：{lines}。";
    missed: "Some lines are lost.", "部分日志已丢失。";
    missed_detail(lines: &str): "Kafka deleted {lines} before Logvane read them. Raise the topic's retention.",
        "有 {lines}在 Logvane 读取之前已被 Kafka 删除。请延长该主题的保留时间。";
    store_problem: "The store cannot be read.", "目前无法读取存储。";
    page_not_found: "There is no such page", "页面不存在";
    page_not_found_detail: "The link may be mistyped or out of date.", "链接可能有误，或者已经失效。";
    back_to_pipelines: "Go to Pipelines", "返回流水线列表";
    loading: "Loading…", "加载中…";
    open_in_flink: "Open in Flink", "在 Flink 中打开";
    copy: "Copy", "复制";
    copied: "Copied", "已复制";
    clear: "Clear", "清除";
    state_unknown: "No job seen", "未发现作业";
    state_unknown_detail: "No watched cluster has shown this job.", "已接入的集群中没有出现过这个作业。";
    stale: "stale", "已过时";
    stale_detail: "Flink no longer confirms this state.", "Flink 已无法确认此状态。";
    stale_since(ago: &str): "Flink last confirmed this state {ago}.", "Flink 最后一次确认此状态是在{ago}。";
    gone: "gone", "已不存在";
    gone_detail: "Flink no longer has this job", "Flink 中已没有这个作业";
    gone_since(ago: &str): "Flink no longer has this job. It last confirmed this state {ago}.", "Flink 中已没有这个作业，最后一次确认此状态是在{ago}。";
    just_now: "just now", "刚刚";
    minutes_ago(count: u64): "{count} min ago", "{count} 分钟前";
    hours_ago(count: u64): "{count} h ago", "{count} 小时前";
    days_ago(count: u64): "{count} d ago", "{count} 天前";
    one_line: "1 line", "1 行";
    many_lines(count: &str): "{count} lines", "{count} 行";
    initializing: "Initializing", "初始化中";
    created: "Created", "已创建";
    running: "Running", "运行中";
    failing: "Failing", "即将失败";
    failed: "Failed", "已失败";
    cancelling: "Cancelling", "取消中";
    canceled: "Canceled", "已取消";
    finished: "Finished", "已完成";
    restarting: "Restarting", "重启中";
    suspended: "Suspended", "已挂起";
    reconciling: "Reconciling", "恢复中";
    unknown: "Unknown", "未知";
}

impl super::Lang {
    pub(crate) fn ago(self, seconds: u64) -> String {
        match seconds / 60 {
            0 => self.just_now().into(),
            minutes @ ..60 => self.minutes_ago(minutes),
            minutes @ ..2880 => self.hours_ago(minutes / 60),
            minutes => self.days_ago(minutes / 1440),
        }
    }

    pub(crate) fn duration(self, millis: i64) -> String {
        match millis.unsigned_abs() {
            millis @ ..1000 => self.milliseconds(millis),
            millis @ ..60_000 => self.seconds(&format::in_units(millis, 1000)),
            millis @ ..3_600_000 => self.minutes(&format::in_units(millis, 60_000)),
            millis @ ..172_800_000 => self.hours(&format::in_units(millis, 3_600_000)),
            millis => self.span_of_days(&format::in_units(millis, 86_400_000)),
        }
    }

    pub(crate) fn role(self, role: Role) -> &'static str {
        match role {
            Role::Viewer => self.role_viewer(),
            Role::Agent => self.role_agent(),
            Role::Operator => self.role_operator(),
        }
    }

    pub(crate) fn lines(self, count: u64, at_least: bool) -> String {
        match (count, at_least) {
            (1, false) => self.one_line().into(),
            _ => self.many_lines(&format::or_more(format::grouped(count), at_least)),
        }
    }

    pub(crate) fn job_state(self, state: JobState) -> &'static str {
        match state {
            JobState::Initializing => self.initializing(),
            JobState::Created => self.created(),
            JobState::Running => self.running(),
            JobState::Failing => self.failing(),
            JobState::Failed => self.failed(),
            JobState::Cancelling => self.cancelling(),
            JobState::Canceled => self.canceled(),
            JobState::Finished => self.finished(),
            JobState::Restarting => self.restarting(),
            JobState::Suspended => self.suspended(),
            JobState::Reconciling => self.reconciling(),
            JobState::Unknown => self.unknown(),
        }
    }
}
