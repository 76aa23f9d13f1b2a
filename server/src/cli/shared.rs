//! Groups of options that several commands take.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::{ArgMatches, Args};
use logvane_ingest::ReadOptions;
use logvane_model::Time;
use logvane_parse::Secrets;
use logvane_store::engine::{Gateway, GatewayOptions};

#[derive(Args)]
pub struct ListenOptions {
    /// The address to serve on
    #[arg(long, value_name = "ADDR", env = "LOGVANE_LISTEN", default_value = "127.0.0.1:8090")]
    pub listen: String,

    /// Serve everything under this path, such as /tools/logvane
    #[arg(long, value_name = "PATH", env = "LOGVANE_BASE_PATH")]
    pub base_path: Option<String>,

    #[command(flatten)]
    pub access: AccessOptions,
}

#[derive(Args)]
pub struct AccessOptions {
    /// Ask for tokens on loopback too, as is needed behind a reverse proxy
    #[arg(long, env = "LOGVANE_REQUIRE_TOKEN", help_heading = "Access", default_value = "false")]
    pub require_token: bool,

    /// The address or network of a proxy that signs users in; can be repeated
    #[arg(
        long,
        value_name = "CIDR",
        env = "LOGVANE_TRUSTED_PROXY",
        help_heading = "Access",
        value_delimiter = ','
    )]
    pub trusted_proxy: Vec<String>,

    /// The header in which that proxy names the user
    #[arg(
        long,
        value_name = "NAME",
        env = "LOGVANE_PROXY_HEADER",
        help_heading = "Access",
        default_value = "x-forwarded-user"
    )]
    pub proxy_header: String,

    /// One of its users who is an operator, or * for all; the others are viewers
    #[arg(
        long,
        value_name = "USER",
        env = "LOGVANE_PROXY_OPERATOR",
        help_heading = "Access",
        value_delimiter = ','
    )]
    pub proxy_operator: Vec<String>,

    /// A site whose pages may show an instance or a deploy in a frame; can be repeated
    #[arg(
        long,
        value_name = "ORIGIN",
        env = "LOGVANE_EMBED_ORIGIN",
        help_heading = "Access",
        value_delimiter = ','
    )]
    pub embed_origin: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Reading logs")]
pub struct ReadingOptions {
    /// A log4j or logback pattern, for logs in none of the built-in layouts
    #[arg(long, value_name = "PATTERN", env = "LOGVANE_LAYOUT", allow_hyphen_values = true)]
    layout: Option<String>,

    /// The zone of log times that name none [default: this machine's]
    #[arg(long, value_name = "ZONE", env = "LOGVANE_TIMEZONE", allow_hyphen_values = true)]
    timezone: Option<String>,

    /// The encoding of logs with no byte-order mark, such as gbk [default: utf-8]
    #[arg(long, value_name = "LABEL", env = "LOGVANE_ENCODING")]
    encoding: Option<String>,

    /// How the first line of each event in a file starts, such as '\[' [default: found from the lines]
    #[arg(long, value_name = "REGEX", env = "LOGVANE_LINE_START", allow_hyphen_values = true)]
    line_start: Option<String>,
}

impl ReadingOptions {
    pub fn checked(self) -> Result<ReadOptions> {
        let Self { layout, timezone, encoding, line_start } = self;
        let options = ReadOptions { layout, timezone, encoding, line_start };
        options.settings()?;
        Ok(options)
    }
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Store")]
pub struct StoreChoice {
    /// The folder of the embedded store [default: logvane in your data folder]
    #[arg(long, value_name = "DIR", env = "LOGVANE_DATA", global = true)]
    data: Option<PathBuf>,

    /// Keep logs in HBase, through these Thrift1 gateways, with commas between them
    #[arg(long, value_name = "HOST:PORT", env = "LOGVANE_HBASE", global = true)]
    pub hbase: Option<String>,

    /// The gateway runs with -framed, -nonblocking, -hsha or -threadedselector
    #[arg(long, env = "LOGVANE_HBASE_FRAMED", global = true, default_value = "false")]
    hbase_framed: bool,

    /// The gateway runs with -compact
    #[arg(long, env = "LOGVANE_HBASE_COMPACT", global = true, default_value = "false")]
    hbase_compact: bool,

    /// How long to wait for the gateway's reply
    #[arg(long, value_name = "TIME", env = "LOGVANE_HBASE_TIMEOUT", global = true, default_value = "30s", value_parser = Time::span_from_user)]
    hbase_timeout: i64,

    /// Logvane's own table, which it creates
    #[arg(long, value_name = "NAME", env = "LOGVANE_HBASE_TABLE", global = true, default_value = "logvane")]
    pub hbase_table: String,

    /// Also read this table that Flume wrote; only --keep-flume-table changes it
    #[arg(long, value_name = "NAME", env = "LOGVANE_FLUME_TABLE", global = true)]
    pub flume_table: Option<String>,

    #[command(flatten)]
    pub masking: MaskingOptions,
}

#[derive(Args, Clone, Copy)]
pub struct MaskingOptions {
    /// Do not mask passwords, keys and tokens; a server masks them unless it has this too
    #[arg(long, env = "LOGVANE_KEEP_SECRETS", global = true, default_value = "false")]
    keep_secrets: bool,
}

impl MaskingOptions {
    pub fn secrets(self) -> Secrets {
        if self.keep_secrets { Secrets::Keep } else { Secrets::Mask }
    }
}

#[derive(Args, Clone)]
pub struct StoreOrServer {
    #[command(flatten)]
    pub store: StoreChoice,

    /// Go through a running server, such as http://127.0.0.1:8090
    #[arg(long, value_name = "URL", env = "LOGVANE_SERVER", global = true, help_heading = "Store")]
    pub server: Option<String>,

    /// The token for a server that needs one; the variable keeps it out of the process list
    #[arg(long, env = "LOGVANE_TOKEN", global = true, hide_env_values = true, help_heading = "Store")]
    pub token: Option<String>,
}

impl StoreChoice {
    pub fn folder(&self) -> Result<PathBuf> {
        let default = || dirs::data_local_dir().map(|folder| folder.join("logvane"));
        self.data.clone().or_else(default).context("this user has no data folder; name one with --data")
    }

    pub fn gateway(&self) -> Option<Gateway> {
        let timeout = std::time::Duration::from_millis(self.hbase_timeout.max(1).unsigned_abs());
        let options = GatewayOptions { framed: self.hbase_framed, compact: self.hbase_compact, timeout };
        self.hbase.as_ref().map(|addresses| Gateway::with(addresses, options))
    }

    /// The option that leads another command to this store.
    pub fn as_flag(&self) -> String {
        match (&self.hbase, &self.data) {
            (Some(address), _) => format!(" --hbase {address} --hbase-table {}", self.hbase_table),
            (None, Some(folder)) => format!(" --data {}", folder.display()),
            (None, None) => String::new(),
        }
    }

    /// Keeps one of `--data`, `--hbase` and `--server`, so that a flag can overrule a variable or the file.
    pub(super) fn keep_strongest(&mut self, server: &mut Option<String>, given: &ArgMatches) -> Result<()> {
        let set =
            [("data", self.data.is_some()), ("hbase", self.hbase.is_some()), ("server", server.is_some())];
        let ranked =
            set.iter().filter(|(_, is_set)| *is_set).map(|(name, _)| (given.value_source(name), *name));
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort();
        let strongest = ranked.pop();
        if let Some(((source, one), (other_source, other))) = strongest.zip(ranked.pop())
            && source == other_source
        {
            bail!("--{other} and --{one} both say where the logs are; give one of them");
        }
        let keeps = |name| strongest.is_some_and(|(_, kept)| kept == name);
        if self.flume_table.is_some() && self.hbase.is_none() {
            bail!("--flume-table is a table in HBase; add --hbase HOST:PORT");
        }
        self.data.take_if(|_| !keeps("data"));
        self.hbase.take_if(|_| !keeps("hbase"));
        server.take_if(|_| !keeps("server"));
        Ok(())
    }
}
