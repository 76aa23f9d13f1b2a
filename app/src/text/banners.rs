//! Words for the banners about the store.

translations! {
    store_damaged: "The store is damaged, so some lines may be missing.", "存储已损坏，部分日志可能缺失。";
    store_damaged_advice: "Stop Logvane and run", "请停止 Logvane，然后运行";
    held_back: "Old logs are being kept, as the clock has leapt ahead.", "时钟向前跳变，旧日志暂不删除。";
    held_back_detail(clock: &str, expected: &str, until: &str):
        "It says {clock}, where {expected} was expected. Set it right before {until}, when they will be dropped. To drop them now, start once with",
        "时钟显示 {clock}，而预期是 {expected}。请在 {until} 之前校准时钟，届时这些日志将被删除。如需立即删除，请在启动时加一次";
    disk_fills_today: "The disk will be full within a day.", "磁盘将在一天内写满。";
    disk_fills: "The disk will be full within a week.", "磁盘将在一周内写满。";
    disk_fills_pace(days: u32): "At this pace it has about {days} days left.", "按目前的速度，大约还剩 {days} 天。";
    disk_fills_advice: "Free some space, or have the oldest days dropped with", "请释放空间，或用以下选项自动删除最旧的日志：";
    at_max_disk: "New lines are being refused.", "新日志目前被拒收。";
    at_max_disk_advice: "Today's logs alone fill the store's limit. Forget an instance, or raise",
        "仅今天的日志就已达到存储上限。请删除某个实例，或调高";
}
