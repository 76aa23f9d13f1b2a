//! The process that a log file's name stands for.

use std::path::Path;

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

#[cfg(test)]
mod tests {
    use super::*;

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
