//! Says so while the server takes calls and does not answer them, as when it is paused or cut off.

use leptos::prelude::*;

use crate::{
    frame::use_overview,
    text::use_lang,
    widgets::{Tone, banner},
};

/// The overview is a call that a server in good health answers at once.
pub fn notice() -> AnyView {
    let (t, overview) = (use_lang(), use_overview());
    // The frame shows a call that has failed.
    let is_silent = Memo::new(move |_| overview.is_late.get() && overview.error.read().is_none());
    let notice = move || {
        let notice = banner(Tone::Error, t.server_unreachable(), t.server_silent_detail());
        view! { <div class="silence">{notice}</div> }
    };
    (move || is_silent.get().then(notice)).into_any()
}
