//! Search text to an [`Expr`], by recursive descent.
//!
//! People paste stack frames, paths and arrows, so a sign is syntax only where it cannot be text:
//! `run(A.java:1)`, `/tmp/flink` and `->` are plain words.

use super::{
    Expr, Fault, QueryError, Regex,
    field::{Field, Value},
};
use crate::limits;

pub fn parse(text: &str) -> Result<Expr, QueryError> {
    if text.len() > limits::QUERY_BYTES {
        let start = text.char_indices().take_while(|(at, _)| *at < limits::QUERY_BYTES).count();
        return Err(QueryError { fault: Fault::TooLong, start, end: text.chars().count() });
    }
    let mut parser = Parser { chars: text.chars().collect(), at: 0, depth: 0 };
    let expr = parser.any()?;
    match parser.peek() {
        None => Ok(expr.unwrap_or(Expr::All(Vec::new()))),
        Some(_) => Err(fault_at(Fault::StrayBracket, parser.at, 1)),
    }
}

struct Parser {
    chars: Vec<char>,
    at: usize,
    depth: usize,
}

/// `None` where the text holds no term.
type Parsed = Result<Option<Expr>, QueryError>;

impl Parser {
    fn any(&mut self) -> Parsed {
        let mut parts = Vec::from_iter(self.all()?);
        while let Some(operator) = self.keyword("OR") {
            let right = self.all()?.filter(|_| !parts.is_empty());
            parts.push(right.ok_or(operator)?);
        }
        Ok(join(parts, Expr::Any))
    }

    fn all(&mut self) -> Parsed {
        let mut parts = Vec::new();
        loop {
            let operator = self.keyword("AND");
            match (self.term()?, operator) {
                (Some(_), Some(operator)) if parts.is_empty() => return Err(operator),
                (Some(term), _) => parts.push(term),
                (None, Some(operator)) => return Err(operator),
                (None, None) => return Ok(join(parts, Expr::All)),
            }
        }
    }

    fn term(&mut self) -> Parsed {
        self.skip_spaces();
        if self.keyword_ahead("OR") || self.keyword_ahead("AND") {
            return Ok(None);
        }
        if let Some(operator) = self.keyword("NOT").or_else(|| self.minus()) {
            let inner = self.nested(Self::term)?.ok_or(operator)?;
            return Ok(Some(Expr::Not(Box::new(inner))));
        }
        match self.peek() {
            None | Some(')') => Ok(None),
            Some('(') => self.group().map(Some),
            Some(_) => self.leaf().map(Some),
        }
    }

    fn group(&mut self) -> Result<Expr, QueryError> {
        let start = self.at;
        self.at += 1;
        let inner = self.nested(Self::any)?;
        if self.peek() != Some(')') {
            return Err(fault_at(Fault::UnclosedBracket, start, 1));
        }
        self.at += 1;
        inner.ok_or(fault_at(Fault::EmptyBrackets, start, self.at - start))
    }

    fn nested(&mut self, inner: fn(&mut Self) -> Parsed) -> Parsed {
        if self.depth == limits::QUERY_DEPTH {
            return Err(fault_at(Fault::TooDeep, self.at - 1, 1));
        }
        self.depth += 1;
        let parsed = inner(self);
        self.depth -= 1;
        parsed
    }

    fn leaf(&mut self) -> Result<Expr, QueryError> {
        let start = self.at;
        let Some(field) = self.field() else {
            return Ok(match self.value()? {
                Value::Bare(text) | Value::Quoted(text) => Expr::Text(text),
                Value::Regex(regex) => Expr::Regex(regex),
            });
        };
        let value_start = self.at;
        field.with(self.value()?).map_err(|fault| {
            let start = if self.at == value_start { start } else { value_start };
            fault_at(fault, start, self.at - start)
        })
    }

    fn field(&mut self) -> Option<Field> {
        let rest = &self.chars[self.at..];
        let colon = rest.iter().take_while(|c| !c.is_whitespace()).position(|c| *c == ':')?;
        let field = Field::named(&String::from_iter(&rest[..colon]))?;
        // Logs do say `pattern:x`, and a pattern is always quoted.
        if field == Field::Wording && rest.get(colon + 1) != Some(&'"') {
            return None;
        }
        self.at += colon + 1;
        Some(field)
    }

    fn value(&mut self) -> Result<Value, QueryError> {
        match self.peek() {
            // A Chinese input method types curly quotes.
            Some('"') => self.quoted('"').map(Value::Quoted),
            Some('“') => self.quoted('”').map(Value::Quoted),
            _ => Ok(self.regex().map_or_else(|| Value::Bare(self.word()), Value::Regex)),
        }
    }

    fn quoted(&mut self, close: char) -> Result<String, QueryError> {
        let start = self.at;
        let mut text = String::new();
        self.at += 1;
        while let Some(c) = self.peek() {
            self.at += 1;
            match self.peek() {
                _ if c == close => return Ok(text),
                Some(next) if c == '\\' && (next == close || next == '\\') => {
                    text.push(next);
                    self.at += 1;
                }
                _ => text.push(c),
            }
        }
        Err(fault_at(Fault::UnclosedQuote, start, self.at - start))
    }

    /// Reads `/.../` if the next unescaped slash ends the term.
    fn regex(&mut self) -> Option<Regex> {
        self.peek().filter(|c| *c == '/')?;
        let start = self.at + 1;
        let mut end = start;
        while *self.chars.get(end)? != '/' {
            end += if self.chars[end] == '\\' { 2 } else { 1 };
        }
        if end == start || !self.ends_term(end + 1) {
            return None;
        }
        self.at = end + 1;
        Some(Regex { source: String::from_iter(&self.chars[start..end]), start })
    }

    /// Reads up to a space, or up to a closing bracket that the word did not open.
    fn word(&mut self) -> String {
        let (start, mut open) = (self.at, 0_usize);
        while let Some(c) = self.peek().filter(|c| !c.is_whitespace()) {
            match c {
                '(' => open += 1,
                ')' if open == 0 => break,
                ')' => open -= 1,
                _ => {}
            }
            self.at += 1;
        }
        String::from_iter(&self.chars[start..self.at])
    }

    /// Takes an operator, and returns the error to give if it lacks its term.
    fn keyword(&mut self, word: &str) -> Option<QueryError> {
        self.skip_spaces();
        self.keyword_ahead(word).then(|| self.take_operator(word.len()))
    }

    fn minus(&mut self) -> Option<QueryError> {
        let is_text = self.ends_term(self.at + 1) || matches!(self.chars[self.at + 1], '>' | '-');
        (self.peek() == Some('-') && !is_text).then(|| self.take_operator(1))
    }

    fn take_operator(&mut self, length: usize) -> QueryError {
        self.at += length;
        fault_at(Fault::MissingTerm, self.at - length, length)
    }

    fn keyword_ahead(&self, word: &str) -> bool {
        let end = self.at + word.len();
        self.chars[self.at..].iter().copied().take(word.len()).eq(word.chars())
            && (self.ends_term(end) || self.chars[end] == '(')
    }

    fn ends_term(&self, at: usize) -> bool {
        self.chars.get(at).is_none_or(|c| c.is_whitespace() || *c == ')')
    }

    fn skip_spaces(&mut self) {
        while self.peek().is_some_and(char::is_whitespace) {
            self.at += 1;
        }
    }

    fn peek(&self) -> Option<char> {
        self.chars.get(self.at).copied()
    }
}

fn join(mut parts: Vec<Expr>, combine: fn(Vec<Expr>) -> Expr) -> Option<Expr> {
    if parts.len() > 1 { Some(combine(parts)) } else { parts.pop() }
}

fn fault_at(fault: Fault, start: usize, length: usize) -> QueryError {
    QueryError { fault, start, end: start + length }
}
