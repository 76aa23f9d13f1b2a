//! Times as logs write them.

mod format;
mod moment;
mod stamp;
mod zone;

pub(crate) use format::DateFormat;
pub(crate) use moment::Moment;
pub(crate) use stamp::Stamp;
pub(crate) use zone::{Zone, local_zone_name, zone_named};

/// The value of the first `count` bytes, if they are all digits.
#[inline]
fn digits(text: &[u8], count: usize) -> Option<i64> {
    let add = |value: i64, byte: &u8| byte.is_ascii_digit().then(|| value * 10 + i64::from(byte - b'0'));
    text.get(..count)?.iter().try_fold(0, add)
}

pub(crate) fn leading_digits(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_digit()).count()
}
