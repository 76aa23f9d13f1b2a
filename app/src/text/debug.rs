//! Words for the debug switch.

use logvane_model::Obstacle;

translations! {
    debug: "Debug", "调试";
    debug_options: "Debug options", "调试选项";
    debug_on_hint(place: &str): "Log DEBUG lines for 10 minutes, with no restart: {place}", "无需重启，输出 10 分钟 DEBUG 日志：{place}";
    debug_needs_operator: "Only operators can switch debug, and you are signed in as a viewer.", "只有操作员可以切换调试，你当前是查看者。";
    debug_needs_job: "This job has ended, so there is nothing to switch.", "作业已结束，无法切换调试。";
    switch_on: "Switch on", "开启";
    switch_off: "Switch off", "关闭";
    switch_all_off: "Switch all off", "全部关闭";
    switch_off_wider(place: &str): "On by a wider switch. Switch that off: {place}", "已由范围更大的开关开启，点击将其关闭：{place}";
    switch_failed: "The switch did not change.", "调试开关切换失败。";
    option_level: "Level", "级别";
    option_time: "For", "时长";
    option_subtask: "Subtask", "子任务";
    option_logger: "Logger prefix", "Logger 前缀";
    option_all: "All", "全部";
    option_flink: "Include Flink's own loggers", "包含 Flink 自身的 Logger";
    with_flink: "with Flink's loggers", "含 Flink 自身日志";
    time_left(time: &str): "{time} left", "剩余 {time}";
    switched_by(name: &str): "by {name}", "操作人 {name}";
    applied_on_one: "Applied on 1 of 1 TaskManager", "已在 1/1 个 TaskManager 上生效";
    applied_on_many(applied: usize, needed: usize): "Applied on {applied} of {needed} TaskManagers",
        "已在 {applied}/{needed} 个 TaskManager 上生效";
    obstacle_no_jar: "No TaskManager here has Logvane's jar, so only a job that reads the switches itself obeys.",
        "该集群的 TaskManager 都没有安装 Logvane 的 jar，只有自行读取开关的作业才会响应。";
    obstacle_not_running: "No TaskManager is running this instance now. It applies as soon as one does.",
        "目前没有 TaskManager 在运行这个实例，一旦运行即会生效。";
    obstacle_waiting(processes: &str): "Waiting for {processes}.", "正在等待 {processes}。";
    obstacle_chains_only(process: &str, problem: &str): "The jar on {process} cannot tell operators apart, so switch the whole chain or instance: {problem}",
        "{process} 上的 jar 无法区分算子，请改为对整个算子链或实例开启：{problem}";
    obstacle_subtask(subtask: u32): "No recent line here is from subtask {subtask}. Check its number, counted from 0.",
        "最近没有来自子任务 {subtask} 的日志，请检查编号（从 0 开始）。";
    obstacle_logger(logger: &str): "No recent line here is from a logger whose full name starts with {logger}. Check the name.",
        "最近没有完整名称以 {logger} 开头的 Logger 输出日志，请检查名称。";
    add_the_jar: "Add the jar", "安装 jar";
}

impl super::Lang {
    pub(crate) fn applied_on(self, applied: usize, needed: usize) -> String {
        if (applied, needed) == (1, 1) {
            self.applied_on_one().into()
        } else {
            self.applied_on_many(applied, needed)
        }
    }

    pub(crate) fn obstacle(self, obstacle: &Obstacle) -> String {
        match obstacle {
            Obstacle::NoJar => self.obstacle_no_jar().into(),
            Obstacle::NotRunning => self.obstacle_not_running().into(),
            Obstacle::Waiting { processes } => self.obstacle_waiting(&processes.join(", ")),
            Obstacle::ChainsOnly { process, problem } => self.obstacle_chains_only(process, problem),
            Obstacle::Ended => self.debug_needs_job().into(),
            Obstacle::UnheardSubtask { subtask } => self.obstacle_subtask(*subtask),
            Obstacle::UnheardLogger { logger } => self.obstacle_logger(logger),
        }
    }
}
