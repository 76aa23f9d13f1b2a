//! Finds and follows the log file of a `flink` client, where the lines of `main()` go.

use std::{
    env,
    ffi::OsStr,
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

use logvane_model::limits;

pub struct ClientLog {
    /// `None` where there is no file to follow, or the jar sends the same lines.
    folder: Option<PathBuf>,
    /// The client puts it in the file's name, which keeps deploys that run at once apart.
    ident: String,
    file: Option<File>,
}

impl ClientLog {
    pub fn of(program: &OsStr, ident: &str) -> Self {
        let on_path = env::var_os("PATH")
            .into_iter()
            .flat_map(|path| Vec::from_iter(env::split_paths(&path)))
            .map(|folder| folder.join(program));
        let is_path = Path::new(program).components().count() > 1;
        let script =
            if is_path { Some(program.into()) } else { on_path.into_iter().find(|path| path.is_file()) };
        let script = script
            .and_then(|path: PathBuf| path.canonicalize().ok())
            .filter(|path| path.ends_with("bin/flink"));
        let home = script
            .and_then(|script| Some(script.parent()?.parent()?.to_owned()))
            .or(env::var_os("FLINK_HOME").map(Into::into));
        let has_jar = home.as_ref().is_some_and(|home| home.join("lib/logvane-flink.jar").exists());
        let folder = env::var_os("FLINK_LOG_DIR").map(Into::into).or(home.map(|home| home.join("log")));
        Self { folder: folder.filter(|_| !has_jar), ident: ident.into(), file: None }
    }

    pub fn variable(&self) -> Option<(&'static str, &str)> {
        self.folder.as_ref().map(|_| ("FLINK_IDENT_STRING", self.ident.as_str()))
    }

    pub fn take_new(&mut self) -> Vec<u8> {
        if self.file.is_none() {
            let prefix = format!("flink-{}-client-", self.ident);
            let mut entries = self.folder.iter().flat_map(fs::read_dir).flatten().flatten();
            let found = entries.find(|entry| {
                entry
                    .file_name()
                    .to_str()
                    .is_some_and(|name| name.starts_with(&prefix) && name.ends_with(".log"))
            });
            self.file = found.and_then(|entry| File::open(entry.path()).ok());
        }
        let mut text = Vec::new();
        if let Some(file) = &self.file {
            // What cannot be read stays in the file, which is all that a deploy without Logvane has.
            let _ = file.take(limits::RECORD_BYTES as u64).read_to_end(&mut text);
        }
        text
    }
}
