//! Words for patterns, and for comparing two instances.

translations! {
    patterns: "Patterns", "模式";
    patterns_detail: "Group these lines by their level and wording (p)", "按级别和文本模式归并日志（p）";
    only_this_pattern: "Show only these lines", "只看这类日志";
    hide_pattern: "Hide these lines", "隐藏这类日志";
    cannot_hide: "The search cannot hold more. Show only one pattern, or narrow it another way.", "搜索内容已达长度上限，请改为只看某一类日志，或用其他条件缩小范围。";
    syntax_whole: "This value, but not a longer one", "完整匹配这个值";
    more_patterns(count: usize): "Show more patterns ({count})", "显示更多模式（{count}）";
    unlisted(lines: &str): "Rarer patterns hold another {lines}. Hide the common ones or narrow the search to see them.",
        "另有 {lines}属于更少见的模式。隐藏常见模式或缩小搜索范围后即可看到。";
    compare: "Compare", "对比";
    compared_with: "How this instance differs from", "本实例与以下实例的差异";
    choose_instance: "Choose an instance", "选择实例";
    nothing_to_compare: "No other instance of this pipeline has run", "这条流水线没有其他运行过的实例";
    nothing_to_compare_detail: "Deploy this pipeline again, or on another cluster, and its differences are listed here.",
        "再次部署这条流水线，或将其部署到另一个集群后，这里会列出差异。";
    no_differences: "They say the same", "两个实例的日志一致";
    no_differences_detail: "No pattern or problem is new, gone, or four times as frequent in one of them. Numbers, ids and names are not compared.",
        "没有新增、消失或频率相差四倍以上的模式和问题。数字、ID 和名称不参与对比。";
    inconclusive: "These cannot be compared in full", "无法完整对比";
    inconclusive_detail: "No difference was found in what could be counted, but they may still differ.", "已统计的部分没有发现差异，但两者仍可能不同。";
    on_no_node: "Lines on no node", "不属于任何节点的日志";
    comparison_at_least: "Counts stopped at a limit, so a change may be missed, and something rare may only seem new or gone.",
        "计数已达上限，可能遗漏变化，少见的内容可能被误判为新增或消失。";
    change: "Change", "变化";
    pattern_or_problem: "Pattern or problem", "模式或问题";
    problem: "Problem", "问题";
    trend_new: "New", "新增";
    trend_more: "More", "增多";
    trend_gone: "Gone", "消失";
    trend_less: "Less", "减少";
    more_changes(count: usize): "Show more changes ({count})", "显示更多变化（{count}）";
    lesser_changes(count: usize): "Lesser changes not listed: {count}", "另有 {count} 项次要变化未列出";
    alike_in(names: &str): "Alike in both: {names}", "两边一致：{names}";
    this_one: "This one", "本实例";
    the_other: "The other", "对比实例";
    logs_alike: "Their logs say the same.", "两个实例的日志一致。";
    logs_inconclusive: "Their logs cannot be compared in full.", "两个实例的日志无法完整对比。";
    setup_changed: "Deployed differently", "部署差异";
    setup_operators: "Operators", "算子";
    setup_connections: "Connections", "连接";
    setup_parallelism: "Parallelism", "并行度";
    setup_settings: "Configuration", "配置";
    setup_not_set: "not set", "未设置";
    setup_empty: "empty", "空";
    setup_present: "present", "有";
    setup_absent: "absent", "无";
    same_setup: "Both have the same plan, parallelism and configuration. Secrets, ports and folders for temporary files are not compared.",
        "两个实例的执行计划、并行度和配置相同。密钥、端口和临时目录不参与对比。";
    settings_unknown: "Configuration is not compared. For that, watch both clusters, or import both JobManagers' logs from their start.",
        "未对比配置。如需对比，请接入两个实例的集群，或导入两个 JobManager 自启动以来的日志。";
    plan_unknown: "Plans and parallelism are not compared, since one of the two has shown no plan.", "其中一个实例没有执行计划，因此未对比执行计划和并行度。";
    setup_unknown: "Plans and configuration are not compared. For that, watch both clusters, or import both JobManagers' logs.",
        "未对比执行计划和配置。如需对比，请接入两个实例的集群，或导入两个 JobManager 的日志。";
    every_instance: "every instance", "全部实例";
    node_in_every_instance: "This node in every instance", "在全部实例中查看此节点";
    lines_of_every_instance: "Every instance together", "合并查看全部实例";
}
