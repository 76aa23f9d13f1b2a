//! What makes two exceptions the same problem, and the search that finds its lines.

use logvane_model::{Failure, query::quoted};
use xxhash_rust::xxh3::xxh3_64;

/// Frames further out tell who called, which one bug can be reached by in many ways.
const FRAMES: usize = 3;
/// Less of a message than this would narrow a search by chance only.
const SEARCHABLE_BYTES: usize = 8;

pub struct Signature {
    /// The same in every instance and release.
    pub id: u64,
    pub search: String,
}

/// The root cause's class and the user's frames nearest to it, with no line numbers. Where there
/// are no such frames, its message with no ids.
pub fn signature_of(failure: &Failure) -> Signature {
    let class = failure.causes.last().map_or("", |root| &root.class);
    let frames = failure.causes.iter().rev().flat_map(|cause| &cause.frames).filter(|frame| frame.is_users);
    let mut methods: Vec<&str> = Vec::new();
    for method in frames.filter_map(|frame| frame.text.split('(').next()?.rsplit('/').next()) {
        if methods.len() < FRAMES && !methods.contains(&method) {
            methods.push(method);
        }
    }
    let message = failure
        .causes
        .last()
        .map_or(failure.headline.as_str(), |root| root.message.lines().next().unwrap_or_default());
    let (parts, terms): (Vec<String>, Vec<String>) = if methods.is_empty() {
        let pieces = without_ids(message);
        let longest =
            pieces.iter().max_by_key(|piece| piece.len()).filter(|piece| piece.len() >= SEARCHABLE_BYTES);
        (pieces.clone(), longest.into_iter().map(|piece| quoted(piece)).collect())
    } else {
        methods.into_iter().map(without_numbering).unzip()
    };
    let has_frames = failure.causes.iter().any(|cause| !cause.frames.is_empty());
    let kind = match class {
        "" => "has:stack".into(),
        _ if has_frames => format!("exception:{class}"),
        _ => quoted(class),
    };
    let id = xxh3_64(format!("{class}\0{}", parts.join("\n")).as_bytes());
    Signature { id, search: [vec![kind], terms].concat().join(" ") }
}

/// The compiler numbers lambdas and anonymous classes anew with every change, as in `Job$1.run`.
/// Returns a method without those numbers, and a search term that finds it with any.
fn without_numbering(method: &str) -> (String, String) {
    let parts: Vec<_> =
        method.split('$').map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit())).collect();
    let plain = parts.join("$");
    let shared = method.bytes().zip(plain.bytes()).take_while(|(a, b)| a == b).count();
    let term = if plain == method { format!("{method}(") } else { method[..shared].into() };
    (plain, quoted(&term))
}

/// The stretches of text between words that hold a digit.
fn without_ids(message: &str) -> Vec<String> {
    let words: Vec<_> = message.split(' ').collect();
    let stretches = words.split(|word| word.contains(|c: char| c.is_ascii_digit()));
    stretches.filter(|stretch| !stretch.is_empty()).map(|stretch| stretch.join(" ")).collect()
}
