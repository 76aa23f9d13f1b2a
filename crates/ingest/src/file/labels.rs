//! What the place of a container's log says about that container.

use std::{collections::BTreeMap, fs, path::Path};

use logvane_store::FileLabels;
use serde::Deserialize;

pub const DOCKER_CONFIG: &str = "config.v2.json";
pub const DOCKER_LOG: &str = "-json.log";
/// As `docker ps` shows an id.
const SHORT_ID: usize = 12;

/// It has no field for the environment, which holds secrets.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct DockerContainer {
    name: String,
    config: DockerConfig,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct DockerConfig {
    image: String,
    labels: Option<BTreeMap<String, String>>,
}

#[derive(Default)]
struct Container {
    name: String,
    image: String,
    namespace: String,
    pod: String,
}

pub fn is_container_log(path: &Path) -> bool {
    of_docker(path).or_else(|| of_kubelet(path)).is_some()
}

pub fn add_container(path: &Path, labels: &mut FileLabels) {
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    let Some(Container { name, image, namespace, pod }) = of_docker(&target).or_else(|| of_kubelet(&target))
    else {
        return;
    };
    labels.process = if pod.is_empty() { name.clone() } else { format!("{namespace}/{pod}/{name}") };
    labels.container = name;
    let known = [("image", image), ("namespace", namespace), ("pod", pod)].into_iter();
    labels.mdc =
        known.filter(|(_, value)| !value.is_empty()).map(|(key, value)| (key.into(), value)).collect();
}

/// `containers/<id>/<id>-json.log`. With no readable configuration beside it, the id is its name.
fn of_docker(path: &Path) -> Option<Container> {
    let (id, _) = path.file_name()?.to_str()?.split_once(DOCKER_LOG)?;
    let file = fs::read(path.with_file_name(DOCKER_CONFIG)).unwrap_or_default();
    let DockerContainer { name, config } = serde_json::from_slice(&file).unwrap_or_default();
    let mut labels = config.labels.unwrap_or_default();
    let mut label = |key| labels.remove(&format!("io.kubernetes.{key}")).unwrap_or_default();
    let names = [&label("container.name"), name.trim_start_matches('/'), id.get(..SHORT_ID).unwrap_or(id)];
    let name = names.into_iter().find(|name| !name.is_empty())?.into();
    Some(Container { name, image: config.image, namespace: label("pod.namespace"), pod: label("pod.name") })
}

/// `pods/<namespace>_<pod>_<uid>/<container>/<restarts>.log`
fn of_kubelet(path: &Path) -> Option<Container> {
    let mut names = path.iter().rev().map(|name| name.to_str());
    let (file, container, pod) = (names.next()??, names.next()??, names.next()??);
    file.split_once(".log")?.0.parse::<u32>().ok()?;
    let [namespace, pod, _uid] = <[&str; 3]>::try_from(Vec::from_iter(pod.split('_'))).ok()?;
    Some(Container {
        name: container.into(),
        namespace: namespace.into(),
        pod: pod.into(),
        ..Container::default()
    })
}
