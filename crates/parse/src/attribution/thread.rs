//! Task names, and the threads that Flink names after them.

/// What Flink puts before a task's name for the threads that work for it.
const HELPER_THREADS: [&str; 9] = [
    "Legacy Source Thread - ",
    "Source Data Fetcher for ",
    "Time Trigger for ",
    "System Time Trigger for ",
    "OutputFlusher for ",
    "Canceler for ",
    "Canceler/Interrupts for ",
    "Cancellation Watchdog for ",
    "Channel state writer ",
];

/// `<name> (<subtask from 1>/<parallelism>)#<attempt>`.
pub(super) struct Task<'a> {
    pub name: &'a str,
    /// Counted from 0.
    pub subtask: u32,
    /// The JobManager leaves it out.
    pub attempt: Option<u32>,
}

impl<'a> Task<'a> {
    /// Reads from the right, since the name can hold anything.
    pub fn read(text: &'a str) -> Option<Self> {
        let (text, attempt) =
            last_number(text, "#").map_or((text, None), |(rest, number)| (rest, Some(number)));
        let (text, parallelism) = last_number(text.strip_suffix(')')?, "/")?;
        let (name, from_one) = last_number(text, " (")?;
        let subtask = from_one.checked_sub(1).filter(|subtask| *subtask < parallelism)?;
        (!name.is_empty()).then_some(Self { name, subtask, attempt })
    }
}

pub(super) fn task_of(thread: &str) -> Option<Task<'_>> {
    // The cancelling threads end in ` (<execution id>).`
    let without_id = || Some(thread.strip_suffix(").")?.rsplit_once(" (")?.0);
    let mut task = Task::read(without_id().unwrap_or(thread)).filter(|task| task.attempt.is_some())?;
    while let Some(name) = HELPER_THREADS.iter().find_map(|helper| task.name.strip_prefix(helper)) {
        task.name = name;
    }
    (!task.name.is_empty()).then_some(task)
}

/// The number that `text` ends with, and the text before its `mark`.
#[inline]
fn last_number<'a>(text: &'a str, mark: &str) -> Option<(&'a str, u32)> {
    let digits = text.bytes().rev().take_while(u8::is_ascii_digit).count();
    let (before, number) = text.split_at(text.len() - digits);
    Some((before.strip_suffix(mark)?, number.parse().ok()?))
}
