//! Line icons on a grid of 16, and the logo.

use leptos::prelude::*;

#[derive(Clone, Copy)]
pub enum Icon {
    ArrowDown,
    Bulb,
    Chain,
    Check,
    ChevronDown,
    ChevronRight,
    Clock,
    Close,
    Copy,
    Download,
    External,
    Fit,
    Fold,
    Graph,
    Help,
    Hide,
    Info,
    Lines,
    Minus,
    More,
    Node,
    Patterns,
    Plus,
    Search,
    Server,
    Table,
    Theme,
    Warning,
}

impl Icon {
    const fn path(self) -> &'static str {
        match self {
            Self::ArrowDown => "M8 3v10M4 9l4 4 4-4",
            Self::Bulb => "M6 11.5c0-2-2-2.4-2-5.3a4 4 0 018 0c0 2.9-2 3.3-2 5.3zM6.7 14h2.6",
            Self::Chain => "M1.5 5.5h4.5v5H1.5zM10 5.5h4.5v5H10zM6 8h4",
            Self::Check => "M3.5 8.5l3 3 6-7",
            Self::ChevronDown => "M4.5 6.5L8 10l3.5-3.5",
            Self::ChevronRight => "M6.5 4.5L10 8l-3.5 3.5",
            Self::Clock => "M8 2a6 6 0 100 12A6 6 0 008 2zM8 5v3.2l2 1.3",
            Self::Close => "M4.5 4.5l7 7M11.5 4.5l-7 7",
            Self::Copy => "M6 6h7.5v7.5H6zM3.5 10h-1V2.5H10v1",
            Self::Download => "M8 2.5V10M5 7.2l3 3 3-3M3 13.5h10",
            Self::External => "M5 11l6-6M6 5h5v5",
            Self::Fit => "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
            Self::Fold => "M1.5 8H6M4 5.5L6.5 8 4 10.5M14.5 8H10M12 5.5L9.5 8l2.5 2.5",
            Self::Graph => "M1.5 6h4v4h-4zM10.5 2h4v4h-4zM10.5 10h4v4h-4zM5.5 8H8M10.5 4H8v8h2.5",
            Self::Help => "M8 2a6 6 0 100 12A6 6 0 008 2zM6.4 6.5A1.6 1.6 0 118 8.1v.6M8 11h.01",
            Self::Hide => {
                "M1.8 8C3.2 5.3 5.4 4 8 4s4.8 1.3 6.2 4c-1.4 2.7-3.6 4-6.2 4S3.2 10.7 1.8 8zM3 13L13 3"
            }
            Self::Info => "M8 2a6 6 0 100 12A6 6 0 008 2zM8 7.5V11M8 5.2h.01",
            Self::Lines => "M2.5 4h11M2.5 8h7M2.5 12h9",
            Self::Minus => "M3.5 8h9",
            Self::More => {
                "M3.5 7.5a.5.5 0 100 1 .5.5 0 000-1zM8 7.5a.5.5 0 100 1 .5.5 0 000-1zM12.5 7.5a.5.5 0 100 1 .5.5 0 000-1z"
            }
            Self::Node => "M4 4.5h8a2 2 0 012 2v3a2 2 0 01-2 2H4a2 2 0 01-2-2v-3a2 2 0 012-2z",
            Self::Patterns => "M2.5 4h5M10 4h3.5M2.5 8h2M7 8h6.5M2.5 12h6.5M11.5 12h2",
            Self::Plus => "M3.5 8h9M8 3.5v9",
            Self::Search => "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zM10.4 10.4l3.1 3.1",
            Self::Server => "M2.5 2.5h11v4.5h-11zM2.5 9h11v4.5h-11zM5 4.75h.01M5 11.25h.01",
            Self::Table => "M2.5 3h11v10h-11zM2.5 6.3h11M2.5 9.7h11M6.5 3v10",
            Self::Theme => "M8 2a6 6 0 100 12A6 6 0 008 2zM8 2v12M8 5.5l2.7-2.7M8 9l4.7-4.7M8 12.5l5.9-5.9",
            Self::Warning => "M8 2.3l6.2 11H1.8zM8 6.5v3M8 11.4h.01",
        }
    }

    pub fn view(self) -> AnyView {
        view! {
            <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
                <path d=self.path() />
            </svg>
        }
        .into_any()
    }
}

/// Three log lines that fly from a mast like a wind vane. `public/favicon.svg` has the same shape.
pub fn logo() -> AnyView {
    view! {
        <svg class="logo" viewBox="0 0 32 32" aria-hidden="true">
            <rect width="32" height="32" rx="8" />
            <path d="M9.5 7.5v17M14 9.5h5M14 14h10M14 18.5h5" />
        </svg>
    }
    .into_any()
}
