//! What a log file's name says: its process, and whether it was rotated.

use std::{
    cmp::Reverse,
    path::{Path, PathBuf},
};

/// Names that every container uses, so that only their folder tells them apart.
const SHARED_NAMES: [&str; 5] = ["jobmanager", "taskmanager", "stdout", "stderr", "output"];

/// The file's name without what rotation adds to it, so that all of a process's files go together.
pub fn process_of(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut name = name.strip_suffix(".gz").unwrap_or(&name);
    if let Some(end) = name.rfind(".log").map(|start| start + ".log".len())
        && name[end..].chars().all(|c| c.is_ascii_digit() || ".-_".contains(c))
    {
        name = &name[..end];
    }
    let stem = name.split('.').next().unwrap_or_default();
    let is_shared = SHARED_NAMES.contains(&stem) || stem.chars().all(|c| c.is_ascii_digit());
    match path.parent().and_then(Path::file_name).filter(|_| is_shared) {
        Some(folder) => format!("{}/{name}", folder.to_string_lossy()),
        None => name.into(),
    }
}

/// The path that a file had before it was rotated.
pub fn unrotated(path: &Path) -> PathBuf {
    let Some(name) = path.file_name().and_then(|name| name.to_str()) else { return path.into() };
    let name = name.strip_suffix(".gz").unwrap_or(name);
    let is_date = |suffix: &str| suffix.bytes().filter(u8::is_ascii_digit).count() >= "20270102".len();
    let (base, suffix) = split_suffix(name);
    if suffix.starts_with('.') || is_date(suffix) {
        return path.with_file_name(base);
    }
    match name.rsplit_once('.').map(|(stem, extension)| (split_suffix(stem), extension)) {
        Some(((base, date), extension)) if is_date(date) => {
            path.with_file_name(format!("{base}.{extension}"))
        }
        _ => path.with_file_name(name),
    }
}

pub fn is_rotated(path: &Path) -> bool {
    unrotated(path) != path
}

/// Sorts the files of one log from the oldest to the one that is being written.
pub fn age_order(path: &Path) -> impl Ord + use<> {
    let name = path.to_string_lossy();
    let name = name.strip_suffix(".gz").unwrap_or(&name).to_owned();
    let shifts = name.rsplit_once('.').and_then(|(_, number)| number.parse::<u16>().ok());
    (!is_rotated(path), Reverse(shifts), name)
}

/// Splits off the digits and separators that end a name, such as `.3` or `-2027-01-02`.
fn split_suffix(name: &str) -> (&str, &str) {
    const SEPARATORS: [char; 3] = ['.', '-', '_'];
    let run = name.trim_end_matches(|c: char| c.is_ascii_digit() || SEPARATORS.contains(&c)).len();
    let start = name[run..].find(SEPARATORS).map(|at| run + at).filter(|start| *start > 0);
    name.split_at(start.unwrap_or(name.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rotated_files_lead_back_to_their_log_and_sort_by_age() {
        for log in [
            ["a/c-json.log.10.gz", "a/c-json.log.2.gz", "a/c-json.log.1", "a/c-json.log"],
            ["0.log.20270101-235959.gz", "0.log.20270102-000001.gz", "0.log.20270102-100000", "0.log"],
            ["tm2-2027-01-01-1.log.gz", "tm2-2027-01-02-1.log", "tm2-2027-01-02-2.log", "tm2.log"],
        ] {
            assert_eq!(log.map(|path| unrotated(Path::new(path))), [log[3]; 4].map(PathBuf::from));
            assert!(log.is_sorted_by_key(|path| age_order(Path::new(path))), "{log:?}");
        }
        assert!(!is_rotated(Path::new("flink-taskexecutor-0.log")) && !is_rotated(Path::new("worker-1")));
    }

    #[test]
    fn rotated_files_share_a_process_and_containers_do_not() {
        let process = |path| process_of(Path::new(path));
        assert_eq!(process("log/flink-taskexecutor-0.log"), "flink-taskexecutor-0.log");
        assert_eq!(process("log/flink-taskexecutor-0.log.3.gz"), "flink-taskexecutor-0.log");
        assert_eq!(process("app.log-20270102"), "app.log");
        assert_eq!(process("my.logger.txt"), "my.logger.txt");
        assert_eq!(process("container_01_000002/taskmanager.log.1"), "container_01_000002/taskmanager.log");
    }
}
