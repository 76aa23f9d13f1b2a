//! Words for moving about with the keyboard.

translations! {
    sections: "Sections", "栏目";
    jump: "Jump to", "跳转";
    jump_placeholder: "A node, a pipeline, an id or a page", "节点、流水线、ID 或页面";
    more_nodes(count: usize): "Show more nodes ({count})", "显示更多节点（{count}）";
    page: "Page", "页面";
    keys: "Keys", "快捷键";
    key_jump: "Jump to a node, an instance or a page", "跳转到节点、实例或页面";
    key_search: "Search; ↓ lists the fields", "搜索；按 ↓ 列出字段";
    key_node: "Previous and next node", "上一个、下一个节点";
    key_line: "Next and previous line", "下一行、上一行";
    key_open: "Open or close the line", "展开或收起当前行";
    key_error: "Next and previous error", "下一个、上一个错误";
    key_warning: "Next and previous warning", "下一个、上一个警告";
    key_follow: "Follow the newest lines", "跟随最新日志";
    key_patterns: "Lines or patterns", "切换日志与模式";
    key_table: "Graph or table", "切换拓扑图与表格";
    key_back: "Close, or show the whole instance", "关闭，或显示整个实例";
    key_help: "This list", "显示本列表";
    no_further_error: "No further error that way", "这个方向没有更多错误了";
    no_further_warning: "No further warning that way", "这个方向没有更多警告了";
}
