//! The box that narrows a list by pipeline, cluster or id.

use leptos::{html, prelude::*};

use super::Icon;
use crate::{address::Key, browser, navigation::use_navigation, text::use_lang};

pub fn find_box() -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let find = navigation.value(Key::Find);
    let input = NodeRef::<html::Input>::new();
    browser::on_shortcut("/", move || _ = input.get_untracked().map(|input| input.focus()));
    // The first letter is a step that Back undoes; the rest belong to that step.
    let typed = move |event| {
        let to = navigation.address_untracked().with(Key::Find, &event_target_value(&event));
        if find.get_untracked().is_some() { navigation.replace(to) } else { navigation.push(to) }
    };
    view! {
        <label class="field find">
            {Icon::Search.view()}
            <input
                type="search"
                placeholder=t.find_pipelines()
                aria-label=t.find_pipelines()
                spellcheck="false"
                node_ref=input
                prop:value=move || find.get().unwrap_or_default()
                on:input=typed
            />
            <kbd>"/"</kbd>
        </label>
    }
    .into_any()
}
