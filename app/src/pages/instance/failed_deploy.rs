//! Says so when an instance never ran because its deploy failed.

use leptos::prelude::*;
use logvane_model::{JobState, Outcome};
use logvane_operations as operations;

use super::Shown;
use crate::{
    Page,
    navigation::use_navigation,
    poll::poll_while,
    text::use_lang,
    widgets::{Tone, banner},
};

const PERIOD_MS: u32 = 4000;

pub(super) fn notice(shown: Shown) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let is_in_doubt = move || matches!(shown.view.read().instance.state, None | Some(JobState::Failed));
    let deploy =
        poll_while(None, PERIOD_MS, move || is_in_doubt().then(|| shown.id.get_value()), operations::deploy);
    let notice = move || {
        let deploy = deploy.value.get().filter(|_| deploy.is_current.get())?;
        let heading = match deploy.outcome {
            Outcome::Failed => t.instance_never_ran(),
            Outcome::LikelyFailed => t.instance_likely_never_ran(),
            _ => return None,
        };
        let detail = view! {
            <span class="clip grow">{deploy.failure.map(|failure| failure.headline)}</span>
            <a class="link" href=navigation.href(Page::Deploy(deploy.id))>{t.see_why()}</a>
        };
        Some(banner(Tone::Error, heading, detail))
    };
    notice.into_any()
}
