//! A value in a line whose end is known only from what follows it.

use memchr::memchr;

pub(crate) struct Field {
    pub role: Role,
    pub(super) shape: Shape,
    /// The width that the pattern cuts it to.
    pub(super) max_width: Option<usize>,
    /// What logback prints when there is no value.
    pub(super) default: String,
    /// The bytes that can follow it; `None` if any can.
    pub(super) stops: Option<Vec<u8>>,
    /// Nothing distinctive follows, so an end inside brackets is the last resort.
    pub(super) prefers_balance: bool,
}

#[derive(PartialEq)]
pub(crate) enum Role {
    Thread,
    Logger,
    Class,
    Line,
    Host,
    /// One MDC key, or another value that is kept under a key.
    Key(String),
    /// The whole MDC.
    Map,
    Ndc,
    Unused,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    /// Anything.
    Text,
    /// No spaces.
    Word,
    /// No spaces and no dots.
    Name,
    /// Digits, or the `?` or nothing that stands for an unknown number.
    Number,
    /// A short name, so that a key's time is never taken for it.
    Subtask,
    /// 32 hex digits, or nothing.
    JobId,
}

impl Field {
    pub(super) fn new(role: Role, shape: Shape) -> Self {
        Self { role, shape, max_width: None, default: String::new(), stops: None, prefers_balance: false }
    }

    /// Whether `value` may be only a part of the real one, and so names nothing.
    pub fn may_be_cut(&self, value: &str) -> bool {
        // The cut may have left a space at the edge, which went with the padding.
        self.max_width.is_some_and(|width| value.encode_utf16().count() + 1 >= width)
    }

    pub fn is_unset(&self, value: &str) -> bool {
        value.is_empty() || value == self.default
    }

    /// Whether this field could have printed `value`.
    #[inline]
    pub(super) fn accepts(&self, value: &[u8]) -> bool {
        match (&self.role, self.shape) {
            (Role::Logger | Role::Class, _) => !value.starts_with(b"["),
            (Role::Ndc, _) => {
                (!value.starts_with(b"[") || value.ends_with(b"]")) && !value.windows(2).any(|w| w == b"] ")
            }
            (Role::Map, _) if value.starts_with(b"{") => value.ends_with(b"}"),
            (Role::Map, _) => value.is_empty() || (value.contains(&b'=') && !value.ends_with(b",")),
            (_, Shape::Name) => memchr(b'.', value).is_none(),
            (_, Shape::Subtask) => value.len() < 10 && !value.contains(&b'.'),
            _ => true,
        }
    }
}

pub(super) fn is_balanced(value: &[u8]) -> bool {
    let change = |byte: &u8| match byte {
        b'[' | b'(' => 1,
        b']' | b')' => -1,
        _ => 0,
    };
    value.iter().map(change).sum::<isize>() <= 0
}
