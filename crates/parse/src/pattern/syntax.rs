//! Cuts a pattern's text into literals, conversions and lookups.

/// A part of the pattern's text, and where it starts in the whole.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    pub text: &'a str,
    pub at: usize,
}

pub(super) struct Problem {
    pub at: usize,
    pub text: String,
}

pub(super) enum Token<'a> {
    Char(char),
    Conversion(Conversion<'a>),
    /// What is inside `${...}`.
    Lookup(Piece<'a>),
}

/// `%-5.10word(group){option}{option}`.
pub(super) struct Conversion<'a> {
    pub word: Piece<'a>,
    pub pads_right: bool,
    pub min_width: usize,
    pub max_width: Option<usize>,
    pub group: Option<Piece<'a>>,
    pub options: Vec<Piece<'a>>,
}

impl<'a> Conversion<'a> {
    pub fn option(&self, index: usize) -> &'a str {
        self.options.get(index).map_or("", |option| option.text.trim())
    }
}

impl<'a> Piece<'a> {
    pub fn problem(self, text: impl Into<String>) -> Problem {
        Problem { at: self.at, text: text.into() }
    }

    pub fn next_token(&mut self) -> Result<Option<Token<'a>>, Problem> {
        let escapes = [
            ("%%", '%'),
            ("\\n", '\n'),
            ("\\r", '\r'),
            ("\\t", '\t'),
            ("\\\\", '\\'),
            ("\\(", '('),
            ("\\)", ')'),
            ("\\%", '%'),
        ];
        if let Some((_, escaped)) = escapes.into_iter().find(|(escape, _)| self.eat(escape)) {
            return Ok(Some(Token::Char(escaped)));
        }
        if self.text.starts_with("${") || self.text.starts_with("$${") {
            self.take_while(|next| next == '$');
            return Ok(self.enclosed('{', '}')?.map(Token::Lookup));
        }
        if self.eat("%") {
            return Ok(Some(Token::Conversion(self.conversion()?)));
        }
        let next = self.text.chars().next();
        self.take(next.map_or(0, char::len_utf8));
        Ok(next.map(Token::Char))
    }

    fn conversion(&mut self) -> Result<Conversion<'a>, Problem> {
        let pads_right = self.eat("-");
        let min_width = self.number().unwrap_or(0);
        let max_width = self.eat(".").then(|| {
            self.eat("-");
            self.number()
        });
        let word = self.take_while(|next| next.is_ascii_alphabetic());
        // After any other word, as in `%M(%F:%L)`, a bracket is plain text.
        let takes_group = word.text.is_empty() || super::words::is_wrapper(word.text);
        let group = if takes_group { self.enclosed('(', ')')? } else { None };
        if word.text.is_empty() && group.is_none() {
            return Err(word.problem("a conversion word must follow `%`; write `%%` for a percent sign"));
        }
        let mut options = Vec::new();
        while let Some(option) = self.enclosed('{', '}')? {
            options.push(option);
        }
        Ok(Conversion { word, pads_right, min_width, max_width: max_width.flatten(), group, options })
    }

    /// What is between `open`, if the text starts with it, and the `close` that pairs with it.
    fn enclosed(&mut self, open: char, close: char) -> Result<Option<Self>, Problem> {
        if !self.text.starts_with(open) {
            return Ok(None);
        }
        let (mut depth, mut is_escaped) = (0, false);
        for (index, next) in self.text.char_indices() {
            if !is_escaped {
                depth += i32::from(next == open) - i32::from(next == close);
            }
            is_escaped = next == '\\' && !is_escaped;
            if depth == 0 {
                let whole = self.take(index + 1);
                return Ok(Some(Self { text: &whole.text[1..index], at: whole.at + 1 }));
            }
        }
        Err(self.problem(format!("this `{open}` is not closed; add `{close}`")))
    }

    fn number(&mut self) -> Option<usize> {
        self.take_while(|next| next.is_ascii_digit()).text.parse().ok()
    }

    fn eat(&mut self, start: &str) -> bool {
        let is_there = self.text.starts_with(start);
        self.take(if is_there { start.len() } else { 0 });
        is_there
    }

    fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> Self {
        self.take(self.text.find(|next| !is_wanted(next)).unwrap_or(self.text.len()))
    }

    pub fn take(&mut self, length: usize) -> Self {
        let (head, tail) = self.text.split_at(length);
        let taken = Self { text: head, at: self.at };
        *self = Self { text: tail, at: self.at + length };
        taken
    }
}
