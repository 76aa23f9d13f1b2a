//! The wrappers that container runtimes put around each piece of output: Docker's json-file and CRI.

use std::borrow::Cow;

use logvane_model::{Stdio, Time};
use memchr::memchr2;
use serde::Deserialize;

use crate::time::{Stamp, Zone};

const DOCKER_START: &[u8] = br#"{"log":""#;
/// Lines looked at to tell a container's file, since its first ones may be damaged.
const SAMPLED_LINES: usize = 6;

/// What a wrapper says about its piece of output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wrapper {
    pub stdio: Stdio,
    pub time: Option<Time>,
}

pub struct Unwrapper {
    /// For a time that names no zone, which no runtime writes.
    utc: Zone,
}

impl Default for Unwrapper {
    fn default() -> Self {
        Self { utc: Zone::new(jiff::tz::TimeZone::UTC) }
    }
}

#[derive(Deserialize)]
struct DockerLine<'a> {
    #[serde(borrow)]
    log: Cow<'a, str>,
    stream: Stdio,
    time: Option<&'a str>,
}

impl Unwrapper {
    /// Replaces `content` with what one line of the file wraps. That ends in a newline unless the
    /// next piece of its stream continues it, and can end inside a character.
    pub fn read(&self, line: &[u8], content: &mut Vec<u8>) -> Option<Wrapper> {
        content.clear();
        match line.first()? {
            b'{' => self.read_as_docker_writes(line, content).or_else(|| self.read_any_json(line, content)),
            _ => self.read_cri(line, content),
        }
    }

    /// Where a whole Docker line starts in a damaged one: after a crash the next follows a torn one.
    pub fn next_start(line: &[u8]) -> Option<usize> {
        memchr::memmem::rfind(line, DOCKER_START).filter(|at| *at > 0)
    }

    /// Whether a file that starts like this is a container's. `None` if only more of it can tell.
    pub fn recognises(&self, start: &[u8]) -> Option<bool> {
        let (mut whole, mut wrapped, mut content) = (0, 0, Vec::new());
        let lines = start.split_inclusive(|byte| *byte == b'\n').map(|line| (line, Self::trim(line)));
        for (raw, line) in lines.filter(|(_, line)| !line.is_empty()).take(SAMPLED_LINES) {
            let is_wrapped = self.read(line, &mut content).is_some();
            if !is_wrapped && !raw.ends_with(b"\n") {
                if whole == 0 {
                    return (!may_become_wrapped(line)).then_some(false);
                }
                break;
            }
            whole += 1;
            wrapped += usize::from(is_wrapped);
        }
        Some(wrapped > 0 && wrapped * 2 >= whole)
    }

    /// A line without its end, a byte-order mark, and the NULs that a crash leaves before it.
    #[inline]
    pub fn trim(line: &[u8]) -> &[u8] {
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        let line = &line[line.iter().take_while(|byte| **byte == 0).count()..];
        line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line)
    }

    /// Docker's own spelling, which is several times quicker to read than JSON at large.
    fn read_as_docker_writes(&self, line: &[u8], content: &mut Vec<u8>) -> Option<Wrapper> {
        let rest = unescape(line.strip_prefix(DOCKER_START)?, content)?;
        let (stdio, rest) = read_stdio(rest.strip_prefix(br#","stream":""#)?)?;
        let (time, rest) = self.read_time(rest.strip_prefix(br#"","time":""#)?)?;
        (rest == br#""}"#).then_some(Wrapper { stdio, time: Some(time) })
    }

    fn read_any_json(&self, line: &[u8], content: &mut Vec<u8>) -> Option<Wrapper> {
        let line = String::from_utf8_lossy(line);
        let DockerLine { log, stream, time } = serde_json::from_str(&line).ok()?;
        content.clear();
        content.extend(log.as_bytes());
        Some(Wrapper { stdio: stream, time: time.and_then(|time| Some(self.read_time(time.as_bytes())?.0)) })
    }

    fn read_cri(&self, line: &[u8], content: &mut Vec<u8>) -> Option<Wrapper> {
        let (time, rest) = self.read_time(line)?;
        let (stdio, rest) = read_stdio(rest.strip_prefix(b" ")?)?;
        let mut parts = rest.strip_prefix(b" ")?.splitn(2, |byte| *byte == b' ');
        let end: &[u8] = match parts.next()? {
            [b'F'] | [b'F', b':', ..] => b"\n",
            [b'P'] | [b'P', b':', ..] => b"",
            _ => return None,
        };
        content.extend(parts.next().unwrap_or_default());
        content.extend(end);
        Some(Wrapper { stdio, time: Some(time) })
    }

    #[inline]
    fn read_time<'a>(&self, text: &'a [u8]) -> Option<(Time, &'a [u8])> {
        let mut stamp = Stamp::default();
        let length = stamp.read_iso(text)?;
        Some((stamp.time(&self.utc)?.time, &text[length..]))
    }
}

#[inline]
fn read_stdio(text: &[u8]) -> Option<(Stdio, &[u8])> {
    match text.split_first_chunk()? {
        (b"stdout", rest) => Some((Stdio::Stdout, rest)),
        (b"stderr", rest) => Some((Stdio::Stderr, rest)),
        _ => None,
    }
}

/// Copies a JSON string, and returns what follows its closing quote. It gives up on rare escapes.
#[inline]
fn unescape<'a>(mut text: &'a [u8], out: &mut Vec<u8>) -> Option<&'a [u8]> {
    loop {
        let (plain, rest) = text.split_at(memchr2(b'"', b'\\', text)?);
        out.extend_from_slice(plain);
        let (character, length) = match rest {
            [b'"', after @ ..] => return Some(after),
            [_, b'n', ..] => ('\n', 2),
            [_, b't', ..] => ('\t', 2),
            [_, b'r', ..] => ('\r', 2),
            [_, same @ (b'"' | b'\\' | b'/'), ..] => (char::from(*same), 2),
            [_, b'u', digits @ ..] => {
                let add = |code, digit: &u8| Some(code * 16 + char::from(*digit).to_digit(16)?);
                (char::from_u32(digits.get(..4)?.iter().try_fold(0, add)?)?, 6)
            }
            _ => return None,
        };
        match u8::try_from(character) {
            Ok(byte @ ..0x80) => out.push(byte),
            _ => out.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
        text = &rest[length..];
    }
}

/// Whether an unfinished line is the start of a wrapper.
fn may_become_wrapped(line: &[u8]) -> bool {
    let agrees = |text: &[u8], form: &[u8]| {
        text.iter().zip(form).all(|(byte, form)| byte == form || (*form == b'0' && byte.is_ascii_digit()))
    };
    let after_time = line.splitn(2, |byte| *byte == b' ').nth(1).unwrap_or_default();
    let is_cri = agrees(line, b"0000-00-00T00:00:00")
        && after_time.len() <= "stdout ".len()
        && (agrees(after_time, b"stdout ") || agrees(after_time, b"stderr "));
    is_cri || agrees(line, DOCKER_START)
}
