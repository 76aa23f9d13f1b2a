//! A run of ASCII letters and digits that a search needs, and whether a variable's value has it.

use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Word {
    /// In lower case.
    pub text: String,
    /// The characters around it, where the search has any. On such a side a value must end with it.
    pub before: Option<char>,
    pub after: Option<char>,
}

impl Word {
    /// `character` gives each of the value's, in lower case.
    pub(super) fn is_in(&self, len: usize, character: impl Fn(usize) -> u8) -> bool {
        self.starts(len).any(|start| self.text.bytes().zip(start..).all(|(byte, at)| byte == character(at)))
    }

    /// Tests a number that is written with so many digits, without writing it.
    pub(super) fn number_test(&self) -> impl Fn(u64, usize) -> bool {
        let power = |digits: usize| 10_u64.saturating_pow(digits as u32);
        let powers: [u64; 21] = std::array::from_fn(power);
        let (wanted, modulus) = (self.text.parse().unwrap_or(u64::MAX), power(self.text.len()));
        move |number, digits| {
            self.starts(digits)
                .any(|start| number / powers[digits - start - self.text.len()] % modulus == wanted)
        }
    }

    /// Where it can start in a value of this length.
    fn starts(&self, len: usize) -> Range<usize> {
        let Some(spare) = len.checked_sub(self.text.len()) else { return 0..0 };
        let first = if self.after.is_some() { spare } else { 0 };
        first..if self.before.is_some() { 1 } else { spare + 1 }
    }
}
