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

use super::recording::RestReply;

/// Returns each cluster's name and address. Times are moved by `shift` milliseconds.
pub async fn serve(replies: Vec<RestReply>, shift: i64) -> Result<Vec<(String, ClusterAddress)>> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let address = listener.local_addr()?;
    let names = BTreeSet::from_iter(replies.iter().map(|reply| reply.cluster.clone()));

    let mut bodies = HashMap::new();
    for RestReply { cluster, path, mut body } in replies {
        shift_times(&mut body, shift);
        bodies.insert(format!("/{cluster}/{}", path.split('?').next().unwrap_or_default()), body);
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

/// Flink writes a time as milliseconds under many names, and no other figure of its is that large.
fn shift_times(value: &mut Value, shift: i64) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| shift_times(item, shift)),
        Value::Object(fields) => fields.values_mut().for_each(|field| shift_times(field, shift)),
        _ => {
            if let Some(millis @ 1_500_000_000_000..4_000_000_000_000) = value.as_i64() {
                *value = (millis + shift).into();
            }
        }
    }
}
