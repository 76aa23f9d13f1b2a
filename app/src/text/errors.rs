//! Words for errors. The server's own are English, and speak to programs and the command line.

use logvane_model::{Error, ErrorKind, Reason, Role};

translations! {
    server_unreachable: "The Logvane server does not answer.", "无法连接 Logvane 服务器。";
    server_silent_detail: "What this page shows may be out of date. It catches up by itself.",
        "本页内容可能已经过时，连接恢复后会自动更新。";
    error_invalid: "This request is not valid", "请求无效";
    error_not_found: "Not found", "未找到";
    error_forbidden: "You are not allowed to do this", "没有权限执行此操作";
    error_too_large: "This request is too large", "请求过大";
    error_unavailable: "Not available right now", "暂时不可用";
    error_internal: "Something went wrong in Logvane", "Logvane 内部出错";
    reason_no_instance(id: &str): "No instance has the id “{id}”.", "没有 ID 为“{id}”的实例。";
    reason_instances(ids: &str): "Several instances ran this job. Open one of them: {ids}",
        "多个实例运行过这个作业，请打开其中一个：{ids}";
    reason_no_node(name: &str): "There is no node or chain “{name}” here.", "这里没有节点或算子链“{name}”。";
    reason_nodes(name: &str): "Several nodes are called “{name}”. Select one on the graph.",
        "有多个节点名为“{name}”，请在拓扑图中选择一个。";
    reason_no_pipeline(name: &str): "No pipeline is called “{name}”.", "没有名为“{name}”的流水线。";
    reason_no_cluster(name: &str): "No cluster is called “{name}”. To watch it, start Logvane with --flink {name}=URL.",
        "没有名为“{name}”的集群。要接入它，请在启动 Logvane 时加上 --flink {name}=URL。";
    reason_no_file(name: &str): "Flink no longer lists the file “{name}”.", "Flink 已不再列出文件“{name}”。";
    reason_no_processes: "This cluster lists no processes. A History Server keeps no log files; use logvane import on saved ones.",
        "这个集群没有列出任何进程。History Server 不保存日志文件，请用 logvane import 导入已保存的文件。";
    reason_time(text: &str): "“{text}” is not a time. Write 15m, 2h, 7d, 2027-01-02 or 2027-01-02T10:00:00Z.",
        "“{text}”不是有效的时间，请写成 15m、2h、7d、2027-01-02 或 2027-01-02T10:00:00Z。";
    reason_level(text: &str): "“{text}” is not a level. Write trace, debug, info, warn, error or fatal.",
        "“{text}”不是有效的级别，可用的有 trace、debug、info、warn、error 和 fatal。";
    reason_long_list(most: &str): "A list has at most {most} rows. Narrow it with the search box.",
        "列表最多显示 {most} 行，请用搜索框缩小范围。";
    reason_role(role: &str): "This needs the role {role}.", "此操作需要“{role}”角色。";
    reason_subtask(last: &str): "Subtasks here are numbered from 0 to {last}.", "这里的子任务编号是 0 到 {last}。";
    reason_logger(name: &str): "A switch needs the start of a logger's full name, such as {name}.",
        "请填写 Logger 完整名称的开头，例如 {name}。";
    reason_ended: "This job has ended, so there is nothing to switch.", "作业已结束，无法切换调试。";
    reason_no_ids: "Flink's ids for this are not known, so the jar could not find it. Watch its cluster with --flink.",
        "尚不知道它在 Flink 中的 ID，jar 无法定位。请用 --flink 接入它所在的集群。";
    reason_session: "Your session has ended. Sign in again.", "会话已结束，请重新登录。";
    reason_busy: "The server is busy. Try again in a moment.", "服务器繁忙，请稍后重试。";
    reason_stopping: "The server is stopping.", "服务器正在停止。";
    reason_flink(cause: &str): "{cause}", "访问 Flink 失败，请确认集群正在运行且地址无误。原始错误：{cause}";
    reason_store(cause: &str): "{cause}", "存储出错。原始错误：{cause}";
    reason_own_fault: "The server's log has the details.", "详情见服务器日志。";
}

impl super::Lang {
    pub(crate) fn error_kind(self, kind: ErrorKind) -> &'static str {
        match kind {
            ErrorKind::Invalid => self.error_invalid(),
            ErrorKind::NotFound => self.error_not_found(),
            ErrorKind::Forbidden => self.error_forbidden(),
            ErrorKind::TooLarge => self.error_too_large(),
            ErrorKind::Unavailable => self.error_unavailable(),
            ErrorKind::Internal => self.error_internal(),
        }
    }

    /// What went wrong and what to do. An error with no reason has only the server's own words.
    pub(crate) fn error(self, error: &Error) -> String {
        if let Some(query) = &error.query {
            return self.fault(&query.fault);
        }
        let subject = error.subject.as_deref().unwrap_or_default();
        match error.reason.unwrap_or(Reason::Other) {
            Reason::NoSuchInstance => self.reason_no_instance(subject),
            Reason::SeveralInstances => self.reason_instances(subject),
            Reason::NoSuchNode => self.reason_no_node(subject),
            Reason::SeveralNodes => self.reason_nodes(subject),
            Reason::NoSuchPipeline => self.reason_no_pipeline(subject),
            Reason::NoSuchCluster => self.reason_no_cluster(subject),
            Reason::NoSuchFile => self.reason_no_file(subject),
            Reason::NoProcesses => self.reason_no_processes().into(),
            Reason::BadTime => self.reason_time(subject),
            Reason::BackwardsTimes => self.range_backwards().into(),
            Reason::BadLevel => self.reason_level(subject),
            Reason::ListTooLong => self.reason_long_list(subject),
            Reason::NeedsRole => {
                let role = Role::ALL.into_iter().find(|role| role.name() == subject);
                self.reason_role(role.map_or(subject, |role| self.role(role)))
            }
            Reason::NoSuchSubtask => self.reason_subtask(subject),
            Reason::ShortLogger => self.reason_logger(subject),
            Reason::JobEnded => self.reason_ended().into(),
            Reason::NoFlinkIds => self.reason_no_ids().into(),
            Reason::SessionEnded => self.reason_session().into(),
            Reason::Busy => self.reason_busy().into(),
            Reason::Stopping => self.reason_stopping().into(),
            Reason::NoAnswer => self.server_unreachable().into(),
            Reason::FlinkFailed => self.reason_flink(subject),
            Reason::StoreFailed => self.reason_store(subject),
            Reason::OwnFault => self.reason_own_fault().into(),
            Reason::Other => error.message.clone(),
        }
    }
}
