//! One problem: its cause, where it happens, how often, and the way to its lines.

use leptos::prelude::*;
use logvane_model::{Problem, ProblemPlace};

use crate::{
    Address, Page,
    address::Key,
    format,
    navigation::use_navigation,
    text::use_lang,
    widgets::{age, link_button, root_cause, sparkline, trace_on_request},
};

const LISTED_PLACES: usize = 3;
const LISTED_SUBTASKS: usize = 6;

/// Its figures change with every poll, so each part is drawn anew only when it has changed itself.
pub fn row(problem: Memo<Problem>, at_least: Memo<bool>) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let failure = Memo::new(move |_| problem.read().failure.clone());
    let times = Memo::new(move |_| problem.with(|it| (it.first, it.last)));
    let link = Memo::new(move |_| problem.read().lines.as_ref().map(|filter| navigation.href(filter)));
    let lines = move || match link.get() {
        Some(href) => link_button(href, t.show_lines()),
        None => view! { <span class="faint">{t.only_in_flink()}</span> }.into_any(),
    };
    view! {
        <li class="problem" class:fatal=move || { problem.read().failures > 0 }>
            <div class="problem-text">
                {move || root_cause(&failure.read())}
                {move || whereabouts(&problem.read())}
            </div>
            <div class="problem-trend">
                {move || sparkline(&problem.read().sparkline)}
                <p>{t.first_seen()} " " {move || age(Some(times.get().0))}</p>
                <p>{t.last_seen()} " " {move || age(Some(times.get().1))}</p>
            </div>
            <strong class="problem-count number" title=t.occurrences()>
                {move || format::or_more(format::grouped(problem.read().count), at_least.get())}
            </strong>
            <div class="problem-lines">{lines}</div>
            {trace_on_request(Signal::derive(move || failure.get().causes))}
        </li>
    }
    .into_any()
}

fn whereabouts(problem: &Problem) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let instance = Address::from(Page::Instance(problem.instances.first().cloned().unwrap_or_default()));
    let lines = problem.lines.as_ref().map_or(instance.clone(), Address::from);
    let place = |place: &ProblemPlace| {
        let href = navigation.href(lines.clone().with(Key::Node, &place.id));
        view! { <a class="tag clip" href=href title=place.name.clone()>{place.name.clone()}</a> }
    };
    let failures = (problem.failures > 0).then(|| {
        let href = navigation.href(instance.clone().with(Key::Tab, "timeline"));
        view! { <a class="tag error" href=href>{t.failed_tasks(problem.failures)}</a> }
    });
    let mut subtasks: Vec<_> = problem.subtasks.iter().take(LISTED_SUBTASKS).map(u32::to_string).collect();
    subtasks.extend((problem.subtasks.len() > LISTED_SUBTASKS).then(|| "…".into()));
    let remarks = [
        (problem.places.len() > LISTED_PLACES).then(|| t.more_places(problem.places.len() - LISTED_PLACES)),
        (!subtasks.is_empty()).then(|| t.subtask_number(&subtasks.join(", "))),
        (problem.instances.len() > 1).then(|| t.in_instances(problem.instances.len())),
    ];
    view! {
        <div class="whereabouts">
            {problem.is_new.then(|| view! { <span class="tag warning" title=t.new_problem_detail()>{t.new_problem()}</span> })}
            {failures}
            {problem.places.iter().take(LISTED_PLACES).map(place).collect_view()}
            <span>{remarks.into_iter().flatten().collect::<Vec<_>>().join(" · ")}</span>
        </div>
    }
    .into_any()
}
