//! Every word on the screen, in English and Simplified Chinese.
//!
//! Each entry is a method of [`Lang`], so a missing translation, a missing argument and an unused
//! entry are all found by the compiler. Components call their `Lang` `t`.

use leptos::prelude::expect_context;
use serde::{Deserialize, Serialize};

/// `name: "English", "中文";`, or `name(argument: Type): "{argument}", "{argument}";`.
macro_rules! translations {
    ($($name:ident $(($($argument:ident: $type:ty),+))?: $english:literal, $chinese:literal;)+) => {
        impl super::Lang {
            $(translations!(@entry $name $(($($argument: $type),+))? $english $chinese);)+
        }
    };
    (@entry $name:ident $english:literal $chinese:literal) => {
        pub(crate) const fn $name(self) -> &'static str {
            match self {
                Self::English => $english,
                Self::Chinese => $chinese,
            }
        }
    };
    (@entry $name:ident ($($argument:ident: $type:ty),+) $english:literal $chinese:literal) => {
        pub(crate) fn $name(self, $($argument: $type),+) -> String {
            match self {
                Self::English => format!($english, $($argument = $argument),+),
                Self::Chinese => format!($chinese, $($argument = $argument),+),
            }
        }
    };
}

mod banners;
mod common;
mod compare;
mod debug;
mod deploys;
mod errors;
mod faults;
mod keys;
mod pages;
mod panel;
mod problems;
mod setup;
#[cfg(feature = "ssr")]
mod sign_in;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Lang {
    English,
    Chinese,
}

pub fn use_lang() -> Lang {
    expect_context()
}

impl Lang {
    pub const fn tag(self) -> &'static str {
        match self {
            Self::English => "en",
            Self::Chinese => "zh-CN",
        }
    }

    pub const fn other(self) -> Self {
        match self {
            Self::English => Self::Chinese,
            Self::Chinese => Self::English,
        }
    }

    pub fn from_tag(tag: &str) -> Option<Self> {
        match tag.trim().split('-').next()?.to_ascii_lowercase().as_str() {
            "en" => Some(Self::English),
            "zh" => Some(Self::Chinese),
            _ => None,
        }
    }

    /// The best of ours for an `Accept-Language` header.
    pub fn negotiate(header: &str) -> Self {
        let offers = header.split(',').filter_map(|offer| {
            let (tag, weight) = offer.split_once(';').unwrap_or((offer, "q=1"));
            let weight: f32 = weight.trim().strip_prefix("q=")?.parse().ok()?;
            Some((Self::from_tag(tag)?, weight))
        });
        offers.fold((Self::English, 0.0), |best, offer| if offer.1 > best.1 { offer } else { best }).0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_the_language_that_the_browser_wants_most() {
        assert_eq!(Lang::negotiate("zh-CN,zh;q=0.9,en;q=0.8"), Lang::Chinese);
        assert_eq!(Lang::negotiate("de, en;q=0.5, ZH-tw;q=0.7"), Lang::Chinese);
        assert_eq!(Lang::negotiate("en-GB,zh"), Lang::English);
        assert_eq!(Lang::negotiate("zh;q=0"), Lang::English);
        assert_eq!(Lang::negotiate(""), Lang::English);
    }
}
