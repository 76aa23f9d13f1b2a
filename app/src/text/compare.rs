//! Words for patterns, and for comparing two instances.

translations! {
    patterns: "Patterns", "模式";
    patterns_detail: "Group these lines by their wording (p)", "按文本模式归并日志（p）";
    only_this_pattern: "Show only these lines", "只看这类日志";
    hide_pattern: "Hide these lines", "隐藏这类日志";
    more_patterns(count: usize): "Show more patterns ({count})", "显示更多模式（{count}）";
    unlisted(lines: &str): "Rarer patterns hold another {lines}. Hide the common ones or narrow the search to see them.",
        "另有 {lines}属于更少见的模式。隐藏常见模式或缩小搜索范围后即可看到。";
    compare: "Compare", "对比";
    compared_with: "How this instance differs from", "本实例与以下实例的差异";
    nothing_to_compare: "There is no other instance to compare with", "没有可对比的实例";
    nothing_to_compare_detail: "Deploy this pipeline again, or on another cluster, and its differences are listed here.",
        "再次部署这条流水线，或将其部署到另一个集群后，这里会列出差异。";
    no_differences: "They say the same", "两个实例的日志一致";
    no_differences_detail: "No pattern or problem is new, gone, or four times as frequent in one of them.",
        "没有新增、消失或频率相差四倍以上的模式和问题。";
    comparison_at_least: "Counts stopped at a limit, so something rare may only seem new or gone.",
        "计数已达上限，少见的内容可能被误判为新增或消失。";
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
    every_instance: "every instance", "全部实例";
    node_in_every_instance: "This node in every instance", "在全部实例中查看此节点";
    lines_of_every_instance: "Every instance together", "合并查看全部实例";
}
