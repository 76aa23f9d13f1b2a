//! Words for faults in a search, and for notices.

use logvane_model::{Notice, limits, query::Fault};

use crate::clock::LocalTime;

translations! {
    unclosed_quote: "This quote is never closed. Add a \" after the phrase.", "引号没有闭合，请在短语末尾补上 \"。";
    unclosed_bracket: "This bracket is never closed. Add a ), or put the text in quotes.",
        "括号没有闭合，请补上 )，或者给这段文字加上引号。";
    stray_bracket: "This bracket closes nothing. Remove it, or put the text in quotes.",
        "右括号是多余的，请删除，或者给这段文字加上引号。";
    empty_brackets: "These brackets are empty. Put a term in them.", "括号是空的，请在其中填入搜索词。";
    missing_term: "This operator lacks a term. Add one, or put the word in quotes.",
        "运算符缺少搜索词，请补上，或者给它加上引号。";
    missing_value: "This field has no value. Write one after the colon, or put the text in quotes.",
        "字段缺少取值，请在冒号后填写，或者给这段文字加上引号。";
    bad_level: "This is not a level. Write trace, debug, info, warn, error or fatal.",
        "级别无效，可用的有 trace、debug、info、warn、error 和 fatal。";
    bad_number: "This is not a number. Write one such as 3 or >0.", "这里需要数字，例如 3 或 >0。";
    bad_has: "The only thing that has: takes is stack.", "has: 后面只能是 stack。";
    bad_regex(reason: &str): "This regular expression is not valid: {reason}", "正则表达式无效：{reason}";
    too_deep(depth: usize): "The search nests more than {depth} deep. Remove some brackets.",
        "嵌套超过了 {depth} 层，请去掉一些括号。";
    too_long(bytes: usize): "The search is longer than {bytes} bytes. Shorten it.", "搜索内容超过了 {bytes} 字节，请缩短。";
    damaged_block(lines: &str, from: &str, to: &str): "A damaged block was left out: {lines} from {from} to {to}. Run logvane repair.",
        "已跳过一个损坏的数据块：{from} 至 {to} 的 {lines}日志。请运行 logvane repair。";
    chain_lines(chain: &str): "No line names this operator, so these are the lines of its chain: {chain}",
        "日志中没有标明这个算子，以下是它所在算子链的日志：{chain}";
    silent_side(instance: &str): "{instance} has no lines, so all that the other says seems to differ.",
        "{instance} 没有任何日志，因此另一个实例的所有内容都会显示为差异。";
    outliers(lines: &str, dates: &str): "The time scale leaves out {lines} dated {dates}, far from the rest.",
        "有 {lines}日志的时间为 {dates}，与其余日志相距过远，未计入时间轴。";
    shared_job_id(job: &str): "Several clusters ran job {job}. Lines that name no cluster are under that bare id.",
        "多个集群运行过作业 {job}，未标明集群的日志归在这个作业 ID 下。";
}

impl super::Lang {
    pub(crate) fn fault(self, fault: &Fault) -> String {
        match fault {
            Fault::UnclosedQuote => self.unclosed_quote().into(),
            Fault::UnclosedBracket => self.unclosed_bracket().into(),
            Fault::StrayBracket => self.stray_bracket().into(),
            Fault::EmptyBrackets => self.empty_brackets().into(),
            Fault::MissingTerm => self.missing_term().into(),
            Fault::MissingValue => self.missing_value().into(),
            Fault::BadLevel => self.bad_level().into(),
            Fault::BadNumber => self.bad_number().into(),
            Fault::BadHas => self.bad_has().into(),
            Fault::BadRegex(reason) => self.bad_regex(reason),
            Fault::TooDeep => self.too_deep(limits::QUERY_DEPTH),
            Fault::TooLong => self.too_long(limits::QUERY_BYTES),
        }
    }

    pub(crate) fn notice(self, notice: &Notice) -> String {
        let local = |time| LocalTime::of(time).date_and_time();
        match notice {
            Notice::DamagedBlock { records, from, to } => {
                self.damaged_block(&self.lines(*records, false), &local(*from), &local(*to))
            }
            Notice::ChainLines { chain } => self.chain_lines(chain),
            Notice::NothingToCompare { instance } => self.silent_side(instance),
            Notice::SharedJobId { job } => self.shared_job_id(job),
            Notice::Outliers { records, from, to } => {
                let dates =
                    if from == to { local(*from) } else { format!("{} – {}", local(*from), local(*to)) };
                self.outliers(&self.lines(*records, false), &dates)
            }
        }
    }
}
