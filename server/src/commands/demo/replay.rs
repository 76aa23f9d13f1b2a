//! Stores the whole recording as history, then plays its steady part again and again in real time.

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::{
        Arc,
        mpsc::{self, RecvTimeoutError},
    },
    time::Duration,
};

use anyhow::Result;
use logvane_ingest::Partition;
use logvane_model::Time;
use logvane_parse::Settings;
use logvane_service::Service;
use logvane_store::{SourceKind, Store, Writer};
use tokio::{sync::oneshot, task::JoinHandle};

use super::{jars::Jars, recording::KafkaMessage};

/// Marks the steady part: the recorder switches debug on once every job is deployed.
const DEBUG_LINE: &str = r#""level":"DEBUG""#;
const TICK: Duration = Duration::from_millis(250);

pub struct Replay {
    messages: Vec<KafkaMessage>,
    /// What is added to recorded times, in milliseconds.
    shift: i64,
}

pub struct RunningReplay {
    stop: mpsc::Sender<()>,
    task: JoinHandle<Result<()>>,
}

impl Replay {
    pub fn ending_now(messages: Vec<KafkaMessage>) -> Self {
        Self { shift: Time::now().millis() - messages.last().map_or(0, |last| last.at), messages }
    }

    pub fn shift(&self) -> i64 {
        self.shift
    }

    /// Returns once the history is stored.
    pub async fn start(self, store: Arc<Store>, service: Service) -> Result<RunningReplay> {
        let ((stop, stopped), (stored, has_history)) = (mpsc::channel(), oneshot::channel());
        let jars = Jars::start(&service, &self.messages)?;
        let task = tokio::task::spawn_blocking(move || self.play(&store, &service, &jars, stored, &stopped));
        if has_history.await.is_err() {
            task.await??;
            anyhow::bail!("the demo's recording is empty");
        }
        Ok(RunningReplay { stop, task })
    }

    fn play(
        mut self,
        store: &Store,
        service: &Service,
        jars: &Jars,
        stored: oneshot::Sender<()>,
        stop: &mpsc::Receiver<()>,
    ) -> Result<()> {
        let steady = self.messages.iter().position(|message| message.value.contains(DEBUG_LINE));
        let (Some(steady), Some(last)) = (steady, self.messages.last()) else { return Ok(()) };
        let round_millis = last.at - self.messages[steady].at;
        let (mut writer, mut partitions) = (Writer::new(store), HashMap::new());
        let (mut next, mut stored) = (0, Some(stored));
        loop {
            while let Some(message) =
                self.messages.get(next).filter(|due| due.at + self.shift <= Time::now().millis())
            {
                let name = (message.topic.as_str(), message.partition);
                let (partition, offset) = match partitions.entry(name) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(slot) => {
                        let source = SourceKind::Kafka.id(&name);
                        writer.begin(source, 0);
                        slot.insert((Partition::open(store, source, name, &Settings::utc(), 0)?, 0))
                    }
                };
                let (key, timestamp) = (Some(message.key.as_bytes()), Some(Time::from_millis(message.at)));
                let sent = logvane_ingest::Message {
                    offset: *offset,
                    key,
                    value: message.value.as_bytes(),
                    timestamp,
                };
                let source = partition.source();
                partition.read(&sent, |time, event| {
                    let time = time.plus_millis(self.shift);
                    if jars.lets_through(event) {
                        writer.append(source, *offset, time, event)
                    } else {
                        Ok(())
                    }
                })?;
                *offset += 1;
                next += 1;
            }
            if next == self.messages.len() {
                (next, self.shift) = (steady, self.shift + round_millis);
            }
            writer.commit(None)?;
            service.announce_stored();
            stored.take().map(|waiting| waiting.send(()));
            if stop.recv_timeout(TICK) != Err(RecvTimeoutError::Timeout) {
                return Ok(());
            }
        }
    }
}

impl RunningReplay {
    pub async fn stop(self) -> Result<()> {
        drop(self.stop);
        self.task.await?
    }
}
