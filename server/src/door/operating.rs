//! The calls of `debug`, `token`, `doctor` and `deploy`.

use logvane_model::{
    ClusterCheck, Count, Instance, Overview, Recipe, RecipeRequest, Registration, Result, Switch,
    SwitchChange, SwitchRequest, Token, TokenRequest, is_dot_segment,
};
use logvane_service::Numbering;
use reqwest::Method;

use super::{Door, ME};

impl Door {
    pub async fn switches(&self, instance: Option<&str>) -> Result<Vec<Switch>> {
        match self {
            Self::Local(service, _) => service.switches(ME, instance).await,
            Self::Remote(remote) => remote.get(&["debug"], &[("instance", instance)]).await,
        }
    }

    pub async fn switch_on(&self, request: SwitchRequest) -> Result<Switch> {
        match self {
            Self::Local(service, _) => service.switch_on(ME, request).await,
            Self::Remote(remote) => remote.send(remote.request(Method::PUT, &["debug"]).json(&request)).await,
        }
    }

    pub async fn switch_off(&self, instance: &str, node: Option<&str>) -> Result<Vec<SwitchChange>> {
        match self {
            Self::Local(service, _) => service.switch_off(ME, instance, node).await,
            Self::Remote(remote) => {
                remote
                    .send(
                        remote
                            .request(Method::DELETE, &["debug"])
                            .query(&[("instance", Some(instance)), ("node", node)]),
                    )
                    .await
            }
        }
    }

    pub async fn tokens(&self) -> Result<Vec<Token>> {
        match self {
            Self::Local(service, _) => service.tokens(ME).await,
            Self::Remote(remote) => remote.get(&["tokens"], &()).await,
        }
    }

    pub async fn create_token(&self, request: TokenRequest) -> Result<Token> {
        match self {
            Self::Local(service, _) => service.create_token(ME, request).await,
            Self::Remote(remote) => {
                remote.send(remote.request(Method::POST, &["tokens"]).json(&request)).await
            }
        }
    }

    pub async fn revoke_token(&self, name: &str) -> Result<()> {
        match self {
            Self::Local(service, _) => service.revoke_token(ME, name).await,
            Self::Remote(remote) if is_dot_segment(name) => {
                remote.send(remote.request(Method::DELETE, &["tokens"]).query(&[("name", name)])).await
            }
            Self::Remote(remote) => remote.send(remote.request(Method::DELETE, &["tokens", name])).await,
        }
    }

    pub async fn overview(&self) -> Result<Overview> {
        match self {
            Self::Local(service, _) => service.overview(ME).await,
            Self::Remote(remote) => remote.get(&["overview"], &()).await,
        }
    }

    pub async fn checkup(&self) -> Result<Vec<ClusterCheck>> {
        match self {
            Self::Local(service, _) => service.checkup(ME).await,
            Self::Remote(remote) => remote.get(&["setup"], &()).await,
        }
    }

    pub async fn recipe(&self, request: RecipeRequest) -> Result<Recipe> {
        match self {
            Self::Local(service, _) => service.recipe(ME, request).await,
            Self::Remote(remote) => remote.get(&["setup", "settings"], &request).await,
        }
    }

    pub async fn register(&self, run: &str, registration: Registration) -> Result<Instance> {
        match self {
            Self::Local(service, _) => service.register(ME, run, registration).await,
            Self::Remote(remote) => {
                remote.send(remote.request(Method::PUT, &["instances", run]).json(&registration)).await
            }
        }
    }

    pub async fn ingest_lines(&self, numbering: Numbering, lines: String) -> Result<u64> {
        match self {
            Self::Local(service, _) => Ok(service.post_lines(ME, numbering, lines).await?.count),
            Self::Remote(remote) => {
                let numbers = [("source", numbering.source), ("position", numbering.position.to_string())];
                let request = remote
                    .request(Method::POST, &["ingest"])
                    .query(&numbers)
                    .header("content-type", "application/x-ndjson");
                Ok(remote.send::<Count>(request.body(lines)).await?.count)
            }
        }
    }
}
