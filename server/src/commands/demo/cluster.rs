//! Answers as the recorded clusters did.

use std::{
    collections::{BTreeSet, HashMap},
    net::Ipv4Addr,
};

use anyhow::Result;
use axum::{
    Json, Router,
    http::{StatusCode, Uri},
};
use logvane_model::ClusterAddress;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::recording::Reply;

/// Returns each cluster's name and address. Job times are moved by `shift` milliseconds.
pub async fn serve(replies: Vec<Reply>, shift: i64) -> Result<Vec<(String, ClusterAddress)>> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let address = listener.local_addr()?;
    let names = BTreeSet::from_iter(replies.iter().map(|reply| reply.cluster.clone()));

    let mut bodies = HashMap::new();
    for Reply { cluster, path, mut body } in replies {
        for job in body.get_mut("jobs").and_then(Value::as_array_mut).into_iter().flatten() {
            job["start-time"] = job["start-time"].as_i64().map(|time| time + shift).into();
        }
        bodies.insert(format!("/{cluster}/{path}"), body);
    }
    let answer = move |uri: Uri| {
        let missing = (
            StatusCode::NOT_FOUND,
            Json(json!({"errors": ["This cluster is a recording, with no log files."]})),
        );
        std::future::ready(bodies.get(uri.path()).cloned().map(Json).ok_or(missing))
    };
    tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
    Ok(names
        .into_iter()
        .map(|name| (name.clone(), ClusterAddress::at(format!("http://{address}/{name}"))))
        .collect())
}
