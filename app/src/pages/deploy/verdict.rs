//! The first thing on the page: the outcome, the cause, what to do, and how far it got.

use leptos::prelude::*;
use logvane_model::{Deploy, Outcome, Step, StepState};

use crate::{
    Page,
    navigation::use_navigation,
    text::use_lang,
    widgets::{Icon, moment, outcome, root_cause},
};

pub fn verdict(deploy: &Deploy) -> AnyView {
    let t = use_lang();
    let has_failed = matches!(deploy.outcome, Outcome::Failed | Outcome::LikelyFailed);
    let cause = deploy
        .failure
        .as_ref()
        .map(|failure| ((!has_failed).then(|| view! { <h3>{t.latest_setback()}</h3> }), root_cause(failure)));
    let next_steps = deploy.steps.iter().skip(1).map(Some).chain([None]);
    let steps = deploy.steps.iter().zip(next_steps).map(|(it, next)| step(it, next)).collect_view();
    view! {
        <section class="card verdict" class:failed=has_failed>
            <header aria-live="polite">
                <h2>{outcome(deploy.outcome)}</h2>
                <p class="muted">{t.outcome_detail(deploy.outcome, deploy.evidence)}</p>
            </header>
            {cause}
            {deploy.cause_is_missing.then(|| how_to_report(&deploy.id))}
            <ol class="steps" aria-label=t.steps()>{steps}</ol>
        </section>
    }
    .into_any()
}

fn how_to_report(id: &str) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let path = Page::Instance(id.into());
    let path = crate::Address::from(path).href(&format!("{}/api/v1", navigation.base()));
    view! {
        <p class="root-cause"><strong>{t.cause_missing()}</strong></p>
        <p class="muted">{t.cause_missing_detail()}</p>
        <pre class="command">{format!("PUT {path}\n{{\"error\": <{}>}}", t.flinks_reply())}</pre>
    }
    .into_any()
}

fn step(step: &Step, next: Option<&Step>) -> AnyView {
    let t = use_lang();
    let (class, icon) = match step.state {
        StepState::NotReached => ("ahead", None),
        StepState::Current => ("current", None),
        StepState::Done => ("done", Some(Icon::Check)),
        StepState::Failed => ("failed", Some(Icon::Close)),
    };
    let took = || Some(next?.time?.millis() - step.time?.millis()).filter(|millis| *millis > 0);
    let remark = match step.state {
        StepState::Failed => Some(t.failed_here().into()),
        _ => took().map(|millis| t.duration(millis)),
    };
    view! {
        <li class=class aria-current=(step.state == StepState::Current).then_some("step")>
            <span class="step-sign">{icon.map(Icon::view)}</span>
            <strong>{t.step(step.kind)}</strong>
            <span class="step-time">{step.time.map(moment)} <span>{remark}</span></span>
        </li>
    }
    .into_any()
}
