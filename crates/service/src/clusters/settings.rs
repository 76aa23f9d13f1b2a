//! A deployment's configuration, as far as it says something about that deployment.

use std::collections::BTreeMap;

use logvane_flink::JobConfiguration;
use logvane_parse::{Secrets, secrets::mask_field};

/// Flink's version is listed as one more setting.
pub const VERSION_KEY: &str = "flink.version";

/// Global job parameters that carry a run id.
pub(super) const RUN_PARAMETERS: [&str; 2] = ["logvane.run", "runUid"];

/// Flink, YARN, Kubernetes or a platform sets the keys with these starts and ends anew on every start.
const PASSING_STARTS: [&str; 6] = [
    "$internal.",
    "internal.",
    "pipeline.jars",
    "pipeline.classpaths",
    "kubernetes.internal.",
    "yarn.application.id",
];
const PASSING_ENDS: [&str; 13] = [
    ".port",
    "-port",
    "rest.address",
    ".rpc.address",
    ".bind-address",
    ".bind-host",
    "taskmanager.host",
    ".tmpdir",
    ".tmp.dirs",
    ".pid.dir",
    ".upload.dir",
    ".resource-id",
    ".cluster-id",
];

/// An application's entry class and arguments, which Flink keeps among its internal keys.
const APPLICATION: &str = "$internal.application.";
const ARGUMENTS: &str = "application.program-args";
/// The keys that say what job runs, and how. None of them depends on the JobManager that runs it.
const DEFINING_STARTS: [&str; 10] = [
    "job.",
    "parameter.",
    "application.",
    "pipeline.",
    "execution.",
    "state.",
    "table.",
    "parallelism.",
    "taskmanager.memory.",
    "kubernetes.container.image",
];

const MOST_SETTINGS: usize = 1000;
const VALUE_BYTES: usize = 1000;

/// With secrets masked, and without the keys that differ on every start.
pub fn lasting_settings(
    settings: impl IntoIterator<Item = (String, String)>,
    secrets: Secrets,
) -> BTreeMap<String, String> {
    let mut lasting = BTreeMap::new();
    for (key, value) in settings.into_iter().filter(|(key, _)| !is_passing(key)).take(MOST_SETTINGS) {
        let key = key.strip_prefix(APPLICATION).map_or(key.clone(), |rest| format!("application.{rest}"));
        let value = if key == ARGUMENTS { as_command_line(&value) } else { value };
        let value = if secrets == Secrets::Mask { mask_field(&key, &value).into_owned() } else { value };
        lasting.insert(shortened(key), shortened(value));
    }
    lasting
}

/// A job's own settings go by `job.` and `parameter.`, beside its cluster's.
pub(super) fn settings_of(
    cluster: BTreeMap<String, String>,
    job: JobConfiguration,
    secrets: Secrets,
) -> BTreeMap<String, String> {
    let execution = job.execution.into_iter().map(|(key, value)| (format!("job.{key}"), value));
    let parameters = job.parameters.into_iter().filter(|(key, _)| !RUN_PARAMETERS.contains(&&**key));
    let parameters = parameters.map(|(key, value)| (format!("parameter.{key}"), value));
    lasting_settings(cluster.into_iter().chain(execution).chain(parameters), secrets)
}

pub(super) fn has_high_availability(settings: &BTreeMap<String, String>) -> bool {
    let kind = ["high-availability.type", "high-availability"].iter().find_map(|key| settings.get(*key));
    kind.is_some_and(|kind| !kind.eq_ignore_ascii_case("none"))
}

pub(super) fn names_savepoint(settings: &BTreeMap<String, String>) -> bool {
    ["execution.state-recovery.path", "execution.savepoint.path"]
        .iter()
        .any(|key| settings.contains_key(*key))
}

pub(super) fn define_same_job(settings: [&BTreeMap<String, String>; 2]) -> bool {
    let is_defining =
        |(key, _): &(&String, &String)| DEFINING_STARTS.iter().any(|start| key.starts_with(start));
    settings[0].iter().filter(is_defining).eq(settings[1].iter().filter(is_defining))
}

/// Flink writes a list as `a;b` or `[a, b]`. A secret's flag is known for one only with a space after it.
fn as_command_line(list: &str) -> String {
    let arguments: Vec<_> = match list.strip_prefix('[').and_then(|list| list.strip_suffix(']')) {
        Some(items) => items.split(", ").collect(),
        None => list.split(';').collect(),
    };
    let unquoted = |argument| {
        if str::starts_with(argument, "'-") { str::trim_matches(argument, '\'') } else { argument }
    };
    Vec::from_iter(arguments.into_iter().map(unquoted)).join(" ")
}

fn is_passing(key: &str) -> bool {
    if key.starts_with(APPLICATION) {
        return !key.ends_with(".main") && !key.ends_with(ARGUMENTS);
    }
    // A job's parameter such as `db.port` is the user's to change.
    let has_passing_end = !key.starts_with("parameter.") && PASSING_ENDS.iter().any(|end| key.ends_with(end));
    has_passing_end || PASSING_STARTS.iter().any(|start| key.starts_with(start)) || key == RUN_PARAMETERS[0]
}

/// A digest stands for the rest, so that a change there still shows.
fn shortened(text: String) -> String {
    if text.len() <= VALUE_BYTES {
        return text;
    }
    format!("{}… ({:.8})", &text[..text.floor_char_boundary(VALUE_BYTES)], crate::digest(&[&text]))
}
