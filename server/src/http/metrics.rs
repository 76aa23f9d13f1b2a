//! `/metrics`, for Prometheus. `docs/operating.md` lists them.

use std::{sync::Arc, time::Instant};

use axum::{
    Extension,
    extract::{MatchedPath, Request, State},
    http::header,
    middleware::Next,
    response::{IntoResponse, Response},
};
use logvane_model::Error;
use logvane_service::{Caller, Service, Vitals};
use prometheus_client::{
    encoding::text::encode,
    metrics::{
        counter::ConstCounter,
        family::Family,
        gauge::{ConstGauge, Gauge},
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};

use super::api::ErrorReply;

type Labels = Vec<(&'static str, String)>;

/// How long requests took, by route and status.
pub struct RequestTimes(Family<Labels, Histogram>);

impl Default for RequestTimes {
    fn default() -> Self {
        // From a millisecond to about a minute.
        Self(Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 3.0, 11))))
    }
}

pub async fn measure(State(requests): State<Arc<RequestTimes>>, request: Request, next: Next) -> Response {
    // A route's pattern rather than its path, so that there are few of them.
    let route = request.extensions().get::<MatchedPath>().map_or("page", MatchedPath::as_str).to_owned();
    let began = Instant::now();
    let response = next.run(request).await;
    let labels = vec![("route", route), ("status", response.status().as_str().into())];
    requests.0.get_or_create(&labels).observe(began.elapsed().as_secs_f64());
    response
}

pub async fn serve(
    State((requests, service)): State<(Arc<RequestTimes>, Service)>,
    Extension(caller): Extension<Caller>,
) -> Result<Response, ErrorReply> {
    let Vitals { overview, kafka, store_bytes, followers, searches } = service.vitals(&caller).await?;
    let mut registry = Registry::with_prefix("logvane");
    registry.register("request_seconds", "How long requests took", requests.0.clone());
    let mut gauge = |name, help, value: u64| registry.register(name, help, ConstGauge::new(value as i64));
    gauge("store_up", "Whether the store answers", overview.store_problem.is_none().into());
    let warnings = &overview.store_warnings;
    gauge("store_damaged", "Whether the store needs a repair", warnings.damage.is_some().into());
    let held_back = warnings.held_back.map_or(0, |held_back| held_back.days);
    gauge("retention_held_days", "Days kept since the clock has leapt ahead", held_back.into());
    if let Some(bytes) = store_bytes {
        gauge("store_bytes", "The size of the embedded store", bytes);
        gauge("store_at_max_disk", "Whether today's logs alone fill --max-disk", warnings.at_max_disk.into());
        gauge(
            "disk_filling",
            "Whether the disk will be full within a week",
            warnings.disk_full_in_days.is_some().into(),
        );
    }
    gauge("followers", "Open tails", followers as u64);
    gauge("searches", "Searches that run or wait", searches as u64);
    if let Some(kafka) = kafka {
        gauge("kafka_up", "Whether Kafka's records are being stored", kafka.problem.is_none().into());
        gauge("kafka_lag", "Messages not read yet in this server's partitions", kafka.lag);
        gauge("kafka_missed", "Messages that expired unread in the last week", overview.missed_records);
        registry.register("kafka_stored", "Messages stored", ConstCounter::new(kafka.stored));
        registry.register(
            "kafka_failures",
            "Times that reading had to start over",
            ConstCounter::new(kafka.failures),
        );
    }
    let clusters = Family::<Labels, Gauge>::default();
    for cluster in overview.clusters {
        clusters
            .get_or_create(&vec![("cluster", cluster.name)])
            .set((cluster.seen.is_some() && cluster.problem.is_none()).into());
    }
    registry.register("cluster_up", "Whether a cluster's REST API answers", clusters);

    let mut text = String::new();
    encode(&mut text, &registry).map_err(|error| Error::internal(error.to_string()))?;
    Ok(([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text)
        .into_response())
}
