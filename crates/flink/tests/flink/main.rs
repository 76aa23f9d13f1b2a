//! The crate through its public API. `replies/` holds replies of real Flink 1.20.5 and 2.3.0.

mod client;
mod faults;
mod layout;
mod plans;
mod runtime;
mod secured;

use axum::{Router, routing::get};
use logvane_flink::{Client, Plan};
use tokio::net::TcpListener;

fn captured(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/flink/replies/{name}.json", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

/// Serves `router` on loopback until the test ends, and gives its `host:port`.
async fn serve(router: Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    tokio::spawn(async { axum::serve(listener, router).await });
    address
}

async fn client_of(router: Router) -> Client {
    Client::new(&serve(router).await).unwrap()
}

async fn plan_of(details: String) -> Plan {
    client_of(Router::new().route("/jobs/j", get(details))).await.plan("j").await.unwrap()
}
