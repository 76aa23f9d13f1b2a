//! The types that one parameter of a URL's query can have.

use std::{fmt::Display, str::FromStr};

use utoipa::PartialSchema;

pub trait Parameter: Sized {
    /// What the URL holds when the parameter is given.
    type Value: FromStr<Err: Display> + Display + PartialSchema + Into<Self>;

    /// `None` if it must be given.
    fn when_left_out() -> Option<Self>;

    fn value(&self) -> Option<&Self::Value>;
}

impl Parameter for String {
    type Value = Self;

    fn when_left_out() -> Option<Self> {
        None
    }

    fn value(&self) -> Option<&Self> {
        Some(self)
    }
}

impl Parameter for bool {
    type Value = Self;

    fn when_left_out() -> Option<Self> {
        Some(false)
    }

    fn value(&self) -> Option<&Self> {
        Some(self)
    }
}

impl<T: FromStr<Err: Display> + Display + PartialSchema> Parameter for Option<T> {
    type Value = T;

    fn when_left_out() -> Option<Self> {
        Some(None)
    }

    fn value(&self) -> Option<&T> {
        self.as_ref()
    }
}
