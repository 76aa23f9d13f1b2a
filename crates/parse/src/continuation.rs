//! Which lines continue a record that has no header: those of a Java, Python or Go stack trace.

use crate::stack;

/// What the lines of a record so far have been.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Within {
    Text,
    Java,
    PythonFrames,
    /// After the line that names the exception.
    PythonEnd,
    /// After the sentence between two chained tracebacks.
    PythonChain,
    Go,
}

const PYTHON_LINKS: [&str; 2] =
    ["During handling of the above exception", "The above exception was the direct cause"];
const GO_LINES: [&str; 5] =
    ["\t", "[signal ", "created by ", "runtime stack:", "...additional frames elided"];

impl Within {
    pub fn first_line(line: &str) -> Self {
        if stack::starts_python(line) {
            Self::PythonFrames
        } else if starts_go_crash(line) || stack::starts_goroutine(line) {
            Self::Go
        } else if stack::is_trace_line(line) || stack::is_trace_head(line) {
            Self::Java
        } else {
            Self::Text
        }
    }

    /// `None` if `line` starts a record. `so_far` is the record's text.
    pub fn next_line(self, line: &str, so_far: &str) -> Option<Self> {
        let when = |holds: bool, next| holds.then_some(next);
        match self {
            Self::Text if stack::starts_python(line) => when(announces_failure(so_far), Self::PythonFrames),
            Self::Text if stack::starts_goroutine(line) => Some(Self::Go),
            Self::Text => when(stack::is_trace_line(line) || stack::is_trace_head(line), Self::Java),
            // A second trace is a second event.
            Self::Java => when(stack::is_trace_line(line), self),
            Self::PythonFrames if line.starts_with([' ', '\t']) => Some(self),
            Self::PythonFrames => when(stack::leading_class(line).is_some(), Self::PythonEnd),
            Self::PythonEnd => {
                when(PYTHON_LINKS.iter().any(|link| line.starts_with(link)), Self::PythonChain)
            }
            Self::PythonChain => when(stack::starts_python(line), Self::PythonFrames),
            Self::Go => when(is_go_line(line), self),
        }
    }
}

/// The Go runtime's last words, which no logger wrote.
pub(crate) fn starts_go_crash(line: &str) -> bool {
    line.starts_with("panic: ") || line.starts_with("fatal error: ")
}

/// An uncaught Python exception follows whatever was printed last, and does not belong to it.
fn announces_failure(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    line.trim_end().ends_with(':') || ["error", "exception", "fail"].iter().any(|word| line.contains(word))
}

fn is_go_line(line: &str) -> bool {
    let is_call = line.ends_with(')') && line.split_once('(').is_some_and(|(name, _)| !name.contains(' '));
    is_call || stack::starts_goroutine(line) || GO_LINES.iter().any(|start| line.starts_with(start))
}
