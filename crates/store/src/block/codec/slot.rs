//! The values that one variable of a template takes, stored by their type.

use std::sync::OnceLock;

use memchr::{memchr_iter, memmem};
use serde::{Deserialize, Serialize};

use super::{
    UNPACKED_BYTES,
    chunks::{Chunk, Layout, Packed, Packer},
    numbers::Numbers,
    word::Word,
};
use crate::block::Damaged;

/// Any number of this many digits fits 64 bits.
const DECIMAL_DIGITS: usize = 19;
const HEX_DIGITS: &[u8; 16] = b"0123456789abcdef";
const NOT_HEX: u8 = 0xff;
const HEX_VALUES: [u8; 256] = {
    let (mut values, mut digit) = ([NOT_HEX; 256], 0);
    while digit < 16 {
        values[HEX_DIGITS[digit] as usize] = digit as u8;
        digit += 1;
    }
    values
};
/// Ends each value of a text slot.
const SEPARATOR: u8 = b' ';

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Kind {
    /// With no leading zeros.
    Decimal,
    /// Decimal and all of one width.
    Padded,
    /// Lower case and all of one width, two digits to a byte.
    Hex,
    Text,
}

#[derive(Debug)]
pub struct Slot {
    kind: Kind,
    /// Of the longest value.
    width: usize,
    len: usize,
    numbers: Numbers,
    bytes: Chunk,
    values: OnceLock<Result<Values, Damaged>>,
}

#[derive(Debug)]
enum Values {
    Numbers(Vec<u64>),
    Hex(Vec<u8>),
    /// With where each value starts, and where one more would.
    Text(Vec<u8>, Vec<u32>),
}

impl Slot {
    pub fn pack(packer: &mut Packer, values: &[&[u8]]) {
        let width = values.iter().map(|value| value.len()).max().unwrap_or(0);
        let is_fixed = values.iter().all(|value| value.len() == width);
        if let Some(numbers) = decimals(values, is_fixed) {
            packer.put(&(if is_fixed { Kind::Padded } else { Kind::Decimal }, width));
            Numbers::pack(packer, &numbers);
        } else if let Some(bytes) = is_fixed.then(|| pack_hex(values, width)).flatten() {
            packer.put(&(Kind::Hex, width));
            packer.put_binary(&bytes);
        } else {
            let mut text = values.join(&SEPARATOR);
            text.push(SEPARATOR);
            packer.put(&(Kind::Text, width));
            packer.put_text(&text);
        }
    }

    pub fn take(layout: &mut Layout<'_>, len: usize) -> Result<Self, Damaged> {
        let kind = layout.take()?;
        let is_number = matches!(kind, Kind::Decimal | Kind::Padded);
        let width = layout.take_within(1..if is_number { DECIMAL_DIGITS + 1 } else { UNPACKED_BYTES })?;
        let (numbers, bytes) = if is_number {
            (Numbers::take(layout, len)?, Chunk::default())
        } else {
            (Numbers::default(), layout.take_chunk()?)
        };
        Ok(Self { kind, width, len, numbers, bytes, values: OnceLock::new() })
    }

    /// Appends the value that it has in the template's row of this number.
    pub fn write(&self, packed: &Packed, index: usize, out: &mut Vec<u8>) -> Result<(), Damaged> {
        match self.values(packed)? {
            Values::Numbers(numbers) => write_decimal(numbers[index], self.digits_of(numbers[index]), out),
            Values::Hex(bytes) => {
                let (stride, end) = (self.width.div_ceil(2), out.len() + self.width);
                out.extend(bytes[index * stride..][..stride].iter().flat_map(|byte| hex_digits(*byte)));
                out.truncate(end);
            }
            Values::Text(text, starts) => out.extend(text_value(text, starts, index)),
        }
        Ok(())
    }

    /// All of its values, unless they are numbers.
    pub fn text(&self, packed: &Packed) -> Result<Option<&[u8]>, Damaged> {
        let values = (self.kind == Kind::Text).then(|| self.values(packed)).transpose()?;
        Ok(if let Some(Values::Text(text, _)) = values { Some(text) } else { None })
    }

    /// Whether its type and width allow a value with this word in it.
    pub fn can_hold(&self, word: &Word) -> bool {
        let mut bytes = word.text.bytes();
        let is_whole = word.before.is_some() && word.after.is_some();
        let fits_fixed_width = !is_whole || word.text.len() == self.width;
        word.text.len() <= self.width
            && match self.kind {
                Kind::Decimal => bytes.all(|byte| byte.is_ascii_digit()),
                Kind::Padded => fits_fixed_width && bytes.all(|byte| byte.is_ascii_digit()),
                Kind::Hex => fits_fixed_width && bytes.all(|byte| byte.is_ascii_hexdigit()),
                Kind::Text => true,
            }
    }

    /// Tells `found` at least every row whose value has the word.
    pub fn find(&self, packed: &Packed, word: &Word, mut found: impl FnMut(usize)) -> Result<(), Damaged> {
        if self.kind == Kind::Hex && word.text.len() >= 4 {
            let (bytes, stride) = (packed.bytes(self.bytes)?, self.width.div_ceil(2));
            // The word starts on either half of a byte, unless it is as wide as the values.
            for skipped in 0..=usize::from(word.text.len() < self.width) {
                let digits = &word.text.as_bytes()[skipped..];
                let digits = &digits[..digits.len() / 2 * 2];
                let needle = pack_hex(&[digits], digits.len()).unwrap_or_default();
                let (finder, mut from) = (memmem::Finder::new(&needle), 0);
                while let Some(at) = bytes.get(from..).and_then(|rest| finder.find(rest)) {
                    let index = (from + at) / stride;
                    found(Some(index).filter(|index| *index < self.len).ok_or(Damaged)?);
                    from = (index + 1) * stride;
                }
            }
            return Ok(());
        }
        let rows = 0..self.len;
        match self.values(packed)? {
            Values::Numbers(numbers) => {
                let has_word = word.number_test();
                rows.filter(|row| has_word(numbers[*row], self.digits_of(numbers[*row]))).for_each(found);
            }
            Values::Hex(bytes) => {
                let stride = self.width.div_ceil(2);
                let digit = |row, at: usize| hex_digits(bytes[row * stride + at / 2])[at % 2];
                rows.filter(|row| word.is_in(self.width, |at| digit(*row, at))).for_each(found);
            }
            Values::Text(text, starts) => {
                let has_word = |value: &[u8]| word.is_in(value.len(), |at| value[at].to_ascii_lowercase());
                rows.filter(|row| has_word(text_value(text, starts, *row))).for_each(found);
            }
        }
        Ok(())
    }

    fn digits_of(&self, number: u64) -> usize {
        let needed = number.checked_ilog10().unwrap_or(0) as usize + 1;
        if self.kind == Kind::Padded { needed.max(self.width) } else { needed }
    }

    fn values(&self, packed: &Packed) -> Result<&Values, Damaged> {
        self.values.get_or_init(|| self.unpack(packed)).as_ref().or(Err(Damaged))
    }

    fn unpack(&self, packed: &Packed) -> Result<Values, Damaged> {
        if matches!(self.kind, Kind::Decimal | Kind::Padded) {
            return self.numbers.unpack(packed).map(Values::Numbers);
        }
        let bytes = packed.bytes(self.bytes)?.into_owned();
        if self.kind == Kind::Hex {
            let sound = Some(bytes.len()) == self.len.checked_mul(self.width.div_ceil(2));
            return sound.then_some(Values::Hex(bytes)).ok_or(Damaged);
        }
        let after_separators = memchr_iter(SEPARATOR, &bytes).map(|at| at as u32 + 1);
        let starts = Vec::from_iter([0].into_iter().chain(after_separators));
        (starts.len() == self.len + 1).then_some(Values::Text(bytes, starts)).ok_or(Damaged)
    }
}

fn decimals(values: &[&[u8]], is_fixed: bool) -> Option<Vec<u64>> {
    let mut numbers = Vec::with_capacity(values.len());
    for value in values {
        if value.len() > DECIMAL_DIGITS || (!is_fixed && matches!(value, [b'0', _, ..])) {
            return None;
        }
        let add_digit =
            |number: u64, byte: &u8| byte.is_ascii_digit().then(|| number * 10 + u64::from(byte - b'0'));
        numbers.push(value.iter().try_fold(0, add_digit)?);
    }
    Some(numbers)
}

/// A value of odd width ends with a spare zero.
fn pack_hex(values: &[&[u8]], width: usize) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(values.len() * width.div_ceil(2));
    for value in values {
        let ((pairs, odd), mut all_bits) = (value.as_chunks::<2>(), 0);
        let mut pack = |pair: [u8; 2]| {
            let [high, low] = pair.map(|digit| HEX_VALUES[usize::from(digit)]);
            all_bits |= high | low;
            high << 4 | low
        };
        bytes.extend(pairs.iter().map(|pair| pack(*pair)));
        bytes.extend(odd.first().map(|digit| pack([*digit, b'0'])));
        if all_bits == NOT_HEX {
            return None;
        }
    }
    Some(bytes)
}

fn hex_digits(byte: u8) -> [u8; 2] {
    [byte >> 4, byte & 15].map(|digit| HEX_DIGITS[usize::from(digit)])
}

fn text_value<'a>(text: &'a [u8], starts: &[u32], index: usize) -> &'a [u8] {
    &text[starts[index] as usize..starts[index + 1] as usize - 1]
}

fn write_decimal(mut number: u64, digits: usize, out: &mut Vec<u8>) {
    let start = out.len();
    // Appending a fixed length and cutting it back is quicker than appending a varying one.
    out.extend([b'0'; DECIMAL_DIGITS + 1]);
    out.truncate(start + digits);
    for digit in out[start..].iter_mut().rev() {
        *digit += (number % 10) as u8;
        number /= 10;
    }
}
