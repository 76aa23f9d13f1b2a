//! Every limit on what users send, each with its reason. `docs/configuration.md` lists them.

/// A record's text. Kafka's default cap is 1 MiB, and a block with one such record fits an HBase cell.
pub const RECORD_BYTES: usize = 4 << 20;

/// A logger, a thread's name or an MDC entry. Some layouts put a stack trace in one.
pub const FIELD_BYTES: usize = 256 << 10;

/// All of a record's MDC entries. With its text and other fields it still fits an HBase cell.
pub const MDC_BYTES: usize = 1 << 20;

/// A run, node, process or cluster name. Longer text in their place is not an id.
pub const NAME_BYTES: usize = 512;

/// Records in one page of the API.
pub const PAGE_RECORDS: usize = 10_000;

/// Messages and fields in one page. A page that reaches it ends early and has a `next` cursor.
pub const PAGE_BYTES: usize = 16 << 20;

/// A search's text.
pub const QUERY_BYTES: usize = 4096;

/// Brackets and minus signs inside each other; the parser recurses on them.
pub const QUERY_DEPTH: usize = 32;

/// Memory for one compiled regular expression.
pub const REGEX_BYTES: usize = 4 << 20;

/// Bars in one histogram.
pub const HISTOGRAM_BUCKETS: usize = 1000;

/// Different wordings that are counted to find patterns, over all nodes. Lines of further ones go unlisted.
pub const WORDINGS: usize = 50_000;

/// Patterns in one list.
pub const LISTED_PATTERNS: usize = 500;

/// Nodes in a registered graph. Layout time grows faster than their number.
pub const GRAPH_NODES: usize = 1000;

/// Edges in a registered graph.
pub const GRAPH_EDGES: usize = 4000;

/// A JSON request's body, and a message on the tail socket.
pub const REQUEST_BYTES: usize = 2 << 20;

/// A batch posted to the ingest endpoint, as sent and again when unpacked. An import's are under 80 MiB.
pub const BATCH_BYTES: usize = 128 << 20;

/// Posts that are read into memory before they are known to be large, together. More get a 503.
pub const SMALL_POSTS_BYTES: usize = 64 << 20;

/// Larger posts that are in memory as they were sent, together. More wait.
pub const LARGE_POSTS_BYTES: usize = 2 * BATCH_BYTES;

/// How long a post waits for that memory before it gets a 503. A collector waits longer for its reply.
pub const POST_WAIT_SECONDS: u64 = 90;

/// Holes in one sender's numbering. Each costs a row, and keeps blocks from merging.
pub const NUMBERING_HOLES: usize = 1000;

/// Rows read of each node in the Flume table, which has no summaries, for a count that was asked for.
pub const FLUME_COUNT_ROWS: usize = 1_000_000;

/// And for the counts that pages show by themselves.
pub const FLUME_BADGE_ROWS: usize = 10_000;

/// How long a debug switch can stay on, so that a forgotten one does not fill the store.
pub const SWITCH_MILLIS: i64 = 86_400_000;

/// Kinds of exception that are counted apart, and as many again that failed a task. The rest are one count.
pub const PROBLEMS: usize = 500;

/// A stack trace that is stored as a fact. A longer one loses its middle.
pub const TRACE_BYTES: usize = 256 << 10;

/// Cards in a timeline. Each holds a stack trace. Restarts with further causes are only counted.
pub const LISTED_RESTARTS: usize = 50;

/// Of a card's repeats, of failed checkpoints, and of changes of a switch. Older ones are only counted.
pub const LISTED_TIMES: usize = 100;

/// How long a client may take over a request's headers, and may send or take nothing when it is its
/// turn. Each connection holds a file and buffers, and one that posts holds memory for its body.
pub const STALL_SECONDS: u64 = 30;

/// Deploys in one list.
pub const LISTED_DEPLOYS: usize = 1000;

/// Open tails on one server. Each takes a file descriptor and a little memory.
pub const FOLLOWERS: usize = 2000;

/// Searches that read messages' text at once. More wait their turn, and pages do not wait for them.
pub const RUNNING_SEARCHES: usize = 4;

/// Such searches that run or wait. More are refused, since they would wait too long to be of use.
pub const QUEUED_SEARCHES: usize = 64;
