//! One deploy, from its outcome and root cause down to its log and stack trace. It fills in live.

mod log;
mod markdown;
mod verdict;

use leptos::prelude::*;
use logvane_model::{Deploy, Outcome};
use logvane_operations as operations;

use super::way_home;
use crate::{
    Page,
    boot::take_preloaded,
    browser, format,
    frame::refresh_problem,
    navigation::use_navigation,
    poll::poll,
    text::use_lang,
    widgets::{Icon, cause_chain, error_state, labelled_copy_button, link_button, loading},
};

const PERIOD_MS: u32 = 1500;

pub fn page(id: String) -> AnyView {
    let t = use_lang();
    let id = StoredValue::new(id);
    let preloaded = take_preloaded(|preloaded| &mut preloaded.deploy);
    let polled = poll(preloaded, PERIOD_MS, move || id.get_value(), operations::deploy);
    browser::set_title(move || {
        let state = polled.value.read().as_ref().map_or(t.deploy(), |deploy| t.outcome(deploy.outcome));
        format!("{state} · {}", format::short_id(&id.read_value()))
    });
    let deploy = Memo::new(move |_| polled.value.get().unwrap_or_default());
    let is_loaded = Memo::new(move |_| polled.value.read().is_some());
    let content = move || match is_loaded.get() {
        true => untrack(|| (refresh_problem(polled.error), loaded(deploy)).into_any()),
        false => polled.error.get().map_or_else(loading, |error| error_state(error, way_home())),
    };
    content.into_any()
}

fn loaded(deploy: Memo<Deploy>) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let causes = Memo::new(move |_| deploy.get().failure.map(|it| it.causes).filter(|it| !it.is_empty()));
    let chain = move || {
        let chain = cause_chain(&causes.get()?);
        Some(view! {
            <section class="card causes">
                <h2>{t.cause_chain()} <span class="faint">{t.deepest_first()}</span></h2>
                {chain}
            </section>
        })
    };
    let whereabouts = move || {
        deploy.with(|it| {
            [&it.pipeline, &it.cluster].into_iter().flatten().cloned().collect::<Vec<_>>().join(" · ")
        })
    };
    let instance = move || {
        let id = deploy.with(|it| it.has_instance.then(|| it.id.clone()))?;
        Some(link_button(navigation.href(Page::Instance(id)), t.open_instance()))
    };
    let as_markdown = move || {
        let link = navigation.link_to(&Page::Deploy(deploy.get().id).into());
        markdown::report(&deploy.read(), &link, t)
    };
    view! {
        <div class="page deploy">
            <div class="page-head">
                <a class="crumb" href=navigation.href(Page::Deploys)>{t.deploys()}</a>
                {Icon::ChevronRight.view()}
                <h1 class="clip">{move || format::short_id(&deploy.read().id).to_owned()}</h1>
                <span class="muted">{whereabouts}</span>
                <span class="spacer"></span>
                <span hidden=move || deploy.read().outcome == Outcome::Awaited>
                    {labelled_copy_button(t.copy_markdown(), Box::new(as_markdown))}
                </span>
                {instance}
            </div>
            {move || verdict::verdict(&deploy.read())}
            {log::construction_log(deploy)}
            {chain}
        </div>
    }
    .into_any()
}
