//! Deploys: every attempt to start a job, and why one failed.

mod evidence;
mod verdict;

use std::{cmp::Reverse, sync::Arc};

use logvane_model::{Deploy, DeployFilter, DeployList, Error, ErrorKind, Reason, Result, limits};

use self::evidence::Dossier;
use crate::{
    Caller, Right, Service, check_name,
    instances::{Entry, Launch},
};

const LISTED: usize = 50;

enum Attempt<'a> {
    Instance(&'a Arc<Entry>),
    /// It failed, and its lines name no run.
    Launch(&'a Launch),
}

impl Service {
    /// Any id has a deploy, so that a platform can hand out the link first. It is then awaited.
    pub async fn deploy(&self, caller: &Caller, id: &str) -> Result<Deploy> {
        caller.require(Right::Read)?;
        check_name("run id", id)?;
        let id = id.to_owned();
        self.blocking(move |core| {
            let dossier = match core.find_instance(&id) {
                Ok((index, entry)) => Dossier::of_instance(core, &index, &entry)?,
                Err(error) if error.kind == ErrorKind::NotFound => {
                    let index = core.index()?;
                    let launch =
                        index.launches.iter().find(|launch| launch.job.is_none() && launch.id() == id);
                    launch.map_or(Ok(Dossier::awaiting(&id)), |launch| Dossier::of_launch(core, launch))?
                }
                Err(error) => return Err(error),
            };
            Ok(dossier.verdict())
        })
        .await
    }

    pub async fn deploys(&self, caller: &Caller, filter: DeployFilter) -> Result<DeployList> {
        caller.require(Right::Read)?;
        let limit = filter.limit.unwrap_or(LISTED);
        if limit > limits::LISTED_DEPLOYS {
            return Err(Error::invalid(format!(
                "a list has at most {} deploys; narrow it with `find`",
                limits::LISTED_DEPLOYS
            ))
            .because(Reason::ListTooLong)
            .about(limits::LISTED_DEPLOYS));
        }
        self.blocking(move |core| {
            let (index, find) = (core.index()?, filter.find.unwrap_or_default().trim().to_lowercase());
            let instances = index.entries().filter(|entry| entry.mentions(&find));
            let is_wanted = |launch: &&Launch| {
                launch.job.is_none()
                    && launch.application.as_ref().is_none_or(|id| index.find(id).is_none())
                    && (find.split_whitespace()).all(|word| {
                        launch.process.to_lowercase().contains(word) || launch.id().contains(word)
                    })
            };
            let launches = index.launches.iter().filter(is_wanted);
            let mut attempts: Vec<_> = (instances.map(|entry| (entry.started, Attempt::Instance(entry))))
                .chain(launches.map(|launch| (launch.began.or(Some(launch.ended)), Attempt::Launch(launch))))
                .collect();
            attempts.sort_by_key(|(started, _)| Reverse(*started));

            let mut deploys = Vec::new();
            for (_, attempt) in attempts.iter().take(limit) {
                let mut deploy = match attempt {
                    Attempt::Instance(entry) => Dossier::of_instance(core, &index, entry)?.verdict(),
                    Attempt::Launch(launch) => Dossier::of_launch(core, launch)?.verdict(),
                };
                deploy.failure.iter_mut().for_each(|failure| failure.causes.clear());
                deploys.push(deploy);
            }
            deploys.sort_by_key(|deploy| Reverse(deploy.started));
            Ok(DeployList { deploys, total: attempts.len() })
        })
        .await
    }
}
