//! Tells Logvane what a deploy command says and how it ends. After one failure it says so and stops.

use std::{collections::HashMap, time::Duration};

use anyhow::{Context, Result};
use logvane_model::{BUILD_NODE, Registration, ReportedOutcome, Time};
use logvane_operations as operations;
use logvane_parse::{JarRecord, Parser, Settings};
use logvane_service::Numbering;

use crate::{
    cli::StoreOrServer,
    client::{Client, IfNoStore},
};

const CALL_LIMIT: Duration = Duration::from_secs(15);
const SUBMITTED: &str = "Job has been submitted with JobID ";

pub struct Reporter {
    /// `None` once it has failed.
    target: Option<StoreOrServer>,
    run: String,
    url: Option<String>,
    numbering: Numbering,
    parser: Parser,
    /// For each output, the bytes of its unfinished record.
    unfinished: HashMap<&'static str, Vec<u8>>,
    /// From then on the command's output is the job's results, which can have no end.
    has_submitted: bool,
}

impl Reporter {
    pub fn new(target: StoreOrServer, run: &str) -> Result<Self> {
        Ok(Self {
            target: Some(target),
            run: run.into(),
            url: None,
            numbering: Numbering { source: format!("deploy-{:016x}", rand::random::<u64>()), position: 0 },
            parser: Parser::new(&Settings::new(None, None, None)?)?,
            unfinished: HashMap::new(),
            has_submitted: false,
        })
    }

    /// Where to see the deploy, if Logvane took it.
    pub fn link(&self) -> Option<String> {
        let store = self.target.as_ref()?.store.as_flag();
        let path = format!("/deploys/{}", percent_encoding::utf8_percent_encode(&self.run, NOT_IN_PATH));
        Some(
            self.url
                .as_ref()
                .map_or(format!("Run `logvane serve{store}` and open {path}"), |url| format!("{url}{path}")),
        )
    }

    pub async fn register(&mut self, registration: Registration) {
        let run = self.run.clone();
        self.call(async move |client| client.call(operations::register(run, registration)).await.map(drop))
            .await;
    }

    /// Takes what each output has added, and stores it as the run's construction log.
    pub async fn forward(&mut self, outputs: [(&'static str, Vec<u8>); 3], has_ended: bool) {
        let (mut lines, mut jobs) = (Vec::new(), Vec::new());
        for (name, new) in outputs {
            let bytes = self.unfinished.entry(name).or_default();
            // A record that has stopped growing is whole.
            let is_whole = has_ended || (new.is_empty() && bytes.ends_with(b"\n"));
            bytes.extend(new);
            let whole_lines = if is_whole {
                bytes.len()
            } else {
                bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1)
            };
            let text = String::from_utf8_lossy(&bytes[..whole_lines]).into_owned();
            let consumed = self.parser.split(&text, is_whole, |_, event| {
                jobs.extend(event.message.strip_prefix(SUBMITTED).map(|job| job.trim().to_owned()));
                if !(self.has_submitted && name == "stdout") {
                    let logger = if event.site.logger.is_empty() { name } else { event.site.logger };
                    let mut event = event.in_process("flink-client");
                    (event.time, event.site.logger) = (event.time.or(Some(Time::now())), logger);
                    lines.push(JarRecord::line_of(&event, &format!("{}.{BUILD_NODE}", self.run)));
                }
            });
            let used = if is_whole { text.len() } else { consumed.bytes };
            bytes.splice(..whole_lines, text.bytes().skip(used));
        }
        if !lines.is_empty() {
            let numbering =
                Numbering { source: self.numbering.source.clone(), position: self.numbering.position };
            self.numbering.position += lines.len() as u64;
            self.call(async move |client| client.ingest_lines(numbering, lines.join("\n")).await.map(drop))
                .await;
        }
        for job in jobs {
            self.has_submitted = true;
            self.register(Registration {
                job: Some(job),
                outcome: Some(ReportedOutcome::Submitted),
                ..Registration::default()
            })
            .await;
        }
    }

    /// The store is opened for each call, since the command can run for days.
    async fn call(&mut self, action: impl AsyncFnOnce(&Client) -> logvane_model::Result<()>) {
        let Some(target) = &self.target else { return };
        let call = async {
            let client = Client::connect(target, IfNoStore::Create).await?;
            action(&client).await?;
            anyhow::Ok(client.url().map(String::from))
        };
        match tokio::time::timeout(CALL_LIMIT, call).await.context("it did not answer").flatten() {
            Ok(url) => self.url = url,
            Err(error) => {
                eprintln!("note: the deploy goes on, but Logvane is not told about it: {error:#}");
                self.target = None;
            }
        }
    }
}

const NOT_IN_PATH: &percent_encoding::AsciiSet =
    &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
