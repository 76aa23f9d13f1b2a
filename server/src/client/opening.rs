//! Opens the store that the options name. Only one process can have an embedded store, so a server
//! leaves its address in the folder for commands that find it taken.

use std::{
    fs,
    io::Write,
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use logvane_store::{Store, StoreError, engine::Embedded};

use crate::cli::StoreChoice;

const ADDRESS_FILE: &str = "server-url";

/// Another command usually lets go of the store within this time.
const LOCK_WAIT: Duration = Duration::from_secs(10);

/// What to do when the folder holds no store.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IfNoStore {
    Create,
    Refuse,
}

pub enum Opened {
    Here(Arc<Store>),
    /// A server has it.
    Served {
        url: String,
        token: String,
    },
}

pub async fn open(choice: &StoreChoice, if_no_store: IfNoStore) -> Result<Opened> {
    let choice = choice.clone();
    tokio::task::spawn_blocking(move || match choice.gateway() {
        Some(gateway) => {
            ready(Store::through(gateway, &choice.hbase_table, choice.flume_table.as_deref())?, &choice)
        }
        None => open_embedded(&choice, if_no_store),
    })
    .await?
}

fn ready(store: Store, choice: &StoreChoice) -> Result<Opened> {
    let store = store.with_secrets(choice.masking.secrets());
    // Reading must work on a disk that is full.
    if let Err(error) = store.mark_earlier_pulls() {
        tracing::warn!("lines that 0.1 pulled may show twice until the next start: {error}");
    }
    Ok(Opened::Here(store.into()))
}

fn open_embedded(choice: &StoreChoice, if_no_store: IfNoStore) -> Result<Opened> {
    let folder = &choice.folder()?;
    if if_no_store == IfNoStore::Refuse && !Embedded::exists_in(folder) {
        bail!(
            "{} holds no logs; run `logvane import` or `logvane serve` first, or name another place \
             with --data, --hbase or --server",
            folder.display()
        );
    }
    let (began, address_file) = (Instant::now(), folder.join(ADDRESS_FILE));
    loop {
        match Store::embedded(folder) {
            Ok(store) => {
                // One that is there was left by a server that was killed.
                let _ = fs::remove_file(address_file);
                return ready(store, choice);
            }
            Err(StoreError::Locked(_)) if began.elapsed() < LOCK_WAIT => {
                match read_address_file(&address_file) {
                    Some(served) => return Ok(served),
                    _ => std::thread::sleep(Duration::from_millis(20)),
                }
            }
            Err(error) => return Err(error.into()),
        }
    }
}

/// `None` until the file is whole.
fn read_address_file(file: &Path) -> Option<Opened> {
    let text = fs::read_to_string(file).ok()?;
    let (url, token) = text.strip_suffix('\n')?.split_once('\n')?;
    Some(Opened::Served { url: url.into(), token: token.into() })
}

/// A server's address in its data folder, for as long as this lives. It comes with a token, since
/// whoever can read that folder has the logs anyway.
pub struct AddressFile(PathBuf);

impl AddressFile {
    pub fn new(folder: &Path, url: &str, token: &str) -> Result<Self> {
        let file = folder.join(ADDRESS_FILE);
        let created = fs::File::options().write(true).create_new(true).mode(0o600).open(&file);
        created
            .and_then(|mut opened| opened.write_all(format!("{url}\n{token}\n").as_bytes()))
            .with_context(|| format!("cannot write {}", file.display()))?;
        Ok(Self(file))
    }
}

impl Drop for AddressFile {
    fn drop(&mut self) {
        // If it stays, the next process that opens the store removes it.
        let _ = fs::remove_file(&self.0);
    }
}
