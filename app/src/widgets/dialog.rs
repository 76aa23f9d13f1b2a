//! A modal box. The browser keeps the focus in it, and closes it on Esc.

use leptos::{html, prelude::*};
use web_sys::{Element, MouseEvent};

/// Its content is drawn anew each time that it opens.
pub fn dialog(class: &'static str, label: &'static str, is_open: RwSignal<bool>, content: ViewFn) -> AnyView {
    let element = NodeRef::<html::Dialog>::new();
    Effect::new(move || match (is_open.get(), element.get()) {
        (true, Some(element)) => _ = element.show_modal(),
        (false, Some(element)) => element.close(),
        _ => {}
    });
    let close_on_backdrop = move |click: MouseEvent| {
        if event_target::<Element>(&click).tag_name() == "DIALOG" {
            is_open.set(false);
        }
    };
    view! {
        <dialog
            class=class
            aria-label=label
            node_ref=element
            on:cancel=move |_: web_sys::Event| is_open.set(false)
            on:click=close_on_backdrop
        >
            {move || is_open.get().then(|| untrack(|| content.run()))}
        </dialog>
    }
    .into_any()
}
