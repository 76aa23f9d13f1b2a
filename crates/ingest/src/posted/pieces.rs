//! Cuts a post into JSON objects and the text between them, so that a bad line costs only itself.

use serde::de::IgnoredAny;

#[derive(Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    /// One record. It can have several lines.
    Object(&'a str),
    /// Lines, to be cut into records as a file's are.
    Text(&'a str),
}

pub struct Pieces<'a> {
    rest: &'a str,
    /// In a body that starts as text, an object may be part of a message.
    is_json: bool,
    is_array: bool,
    /// While more than this is left, objects are sought on one line: a search across lines got
    /// this far and failed, and trying it from each line again would take quadratic time.
    searched_to: usize,
    /// How much is left after the present line, once that was looked for.
    after_line: usize,
}

impl<'a> Pieces<'a> {
    pub fn of(body: &'a str) -> Self {
        let start = body.trim_start();
        let inside = start.strip_prefix('[').map(str::trim_start);
        let is_array = inside.is_some_and(|inside| inside.trim_end() == "]" || object_length(inside).is_ok());
        let is_json = is_array || start.starts_with('{');
        Self { rest: body, is_json, is_array, searched_to: usize::MAX, after_line: usize::MAX }
    }

    fn take_object(&mut self) -> Option<&'a str> {
        let rest = self.rest;
        if self.after_line >= rest.len() {
            self.after_line = rest.find('\n').map_or(0, |end| rest.len() - end);
        }
        let is_narrowed = rest.len() > self.searched_to;
        match object_length(if is_narrowed { &rest[..rest.len() - self.after_line] } else { rest }) {
            Ok(length) => {
                let next = rest[length..].trim_start_matches([' ', '\t', '\r']).chars().next();
                let stands_alone = matches!(next, None | Some('\n' | '{')) || self.is_array;
                stands_alone.then(|| self.take(length))
            }
            Err(lines) if !is_narrowed => {
                let read: usize = rest.split_inclusive('\n').take(lines).map(str::len).sum();
                self.searched_to = rest.len() - read;
                None
            }
            Err(_) => None,
        }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }
}

impl<'a> Iterator for Pieces<'a> {
    type Item = Piece<'a>;

    fn next(&mut self) -> Option<Piece<'a>> {
        if !self.is_json {
            return Some(self.take(self.rest.len())).filter(|text| !text.trim().is_empty()).map(Piece::Text);
        }
        self.rest =
            self.rest.trim_start_matches(|c: char| c.is_whitespace() || (self.is_array && "[,]".contains(c)));
        if self.rest.is_empty() {
            return None;
        }
        if let Some(object) = self.take_object() {
            return Some(Piece::Object(object));
        }
        let is_structure =
            |line: &str| line.trim_start().starts_with('{') || (self.is_array && line.trim() == "]");
        let mut lines = self.rest.split_inclusive('\n');
        let first = lines.next().map_or(0, str::len);
        let length = first + lines.take_while(|line| !is_structure(line)).map(str::len).sum::<usize>();
        Some(Piece::Text(self.take(length)))
    }
}

/// The length of the object that `text` starts with, or else how many whole lines were read in vain.
fn object_length(text: &str) -> Result<usize, usize> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    match text.starts_with('{').then(|| values.next()).flatten() {
        Some(Ok(_)) => Ok(values.byte_offset()),
        Some(Err(error)) => Err(error.line().saturating_sub(1)),
        None => Err(0),
    }
}

#[cfg(test)]
mod tests {
    use super::{Piece::*, *};

    #[test]
    fn objects_are_found_around_lines_that_are_none() {
        let pieces = |body| Vec::from_iter(Pieces::of(body));
        assert_eq!(
            pieces("{\"a\":\n{\"b\":1}\n{\"c\"\n{\n\"d\":2\n}{}"),
            [Text("{\"a\":\n"), Object("{\"b\":1}"), Text("{\"c\"\n"), Object("{\n\"d\":2\n}"), Object("{}")]
        );
        assert_eq!(
            pieces(" [ {},\n {\"a\n {\"b\":[1]}\n]\n"),
            [Object("{}"), Text("{\"a\n"), Object("{\"b\":[1]}")]
        );
        assert_eq!(pieces("{} said\nso\n{}"), [Text("{} said\nso\n"), Object("{}")]);
        assert_eq!(pieces("[{main}] said\n{}"), [Text("[{main}] said\n{}")]);
        assert_eq!([pieces("[ ]\n"), pieces("\n")], [[], []]);
    }
}
