//! Seals a writer's blocks on other threads, while the writer goes on parsing.

use std::{
    collections::VecDeque,
    mem,
    sync::{LazyLock, mpsc},
};

use logvane_parse::Secrets;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{
    BlockBuilder, Result, StoreError,
    block::{Block, Damaged},
};

/// Waking a thread costs more than a small block does, so small ones go together.
const JOB_BYTES: usize = 256 << 10;
/// With more jobs than this under way, the writer waits, which bounds its memory.
const JOBS: usize = 12;

/// Searches have rayon's global pool, so that none of them can hold up ingest.
static SEALERS: LazyLock<Option<ThreadPool>> =
    LazyLock::new(|| ThreadPoolBuilder::new().thread_name(|number| format!("seal-{number}")).build().ok());

#[derive(Default)]
pub(crate) struct Sealing {
    secrets: Secrets,
    next_job: Vec<BlockBuilder>,
    next_job_bytes: usize,
    under_way: VecDeque<mpsc::Receiver<Result<Vec<Block>, Damaged>>>,
    sealed: Vec<Result<Vec<Block>, Damaged>>,
}

impl Sealing {
    pub fn new(secrets: Secrets) -> Self {
        Self { secrets, ..Self::default() }
    }

    pub fn push(&mut self, builder: BlockBuilder) {
        self.next_job_bytes += builder.bytes();
        self.next_job.push(builder);
        if let Some(sealers) = (self.next_job_bytes >= JOB_BYTES).then(|| SEALERS.as_ref()).flatten() {
            let (builders, (done, outcome)) = (mem::take(&mut self.next_job), mpsc::channel());
            self.next_job_bytes = 0;
            let secrets = self.secrets;
            // Nobody listens if the writer has failed meanwhile.
            sealers.spawn(move || drop(done.send(seal(builders, secrets))));
            self.under_way.push_back(outcome);
            self.wait_until(JOBS);
        }
    }

    /// The blocks that are ready, without waiting for the others.
    pub fn take_sealed(&mut self) -> Result<Vec<Block>> {
        while let Some(Ok(outcome)) = self.under_way.front().map(mpsc::Receiver::try_recv) {
            self.under_way.pop_front();
            self.sealed.push(outcome);
        }
        let sealed: Result<Vec<_>, _> = self.sealed.drain(..).collect();
        Ok(sealed.or(Err(StoreError::Damaged("a new block".into())))?.into_iter().flatten().collect())
    }

    pub fn finish(&mut self) -> Result<Vec<Block>> {
        let last = seal(mem::take(&mut self.next_job), self.secrets);
        self.next_job_bytes = 0;
        self.wait_until(0);
        self.sealed.push(last);
        self.take_sealed()
    }

    fn wait_until(&mut self, jobs: usize) {
        let due = self.under_way.drain(..self.under_way.len().saturating_sub(jobs));
        self.sealed.extend(due.map(|outcome| outcome.recv().unwrap_or(Err(Damaged))));
    }
}

fn seal(builders: Vec<BlockBuilder>, secrets: Secrets) -> Result<Vec<Block>, Damaged> {
    builders.into_iter().map(|builder| Block::of(&builder.finish().treated(secrets)?)).collect()
}
