//! A list under a text field, which the arrow keys move through while the focus stays in the field.

use leptos::prelude::*;
use web_sys::{KeyboardEvent, MouseEvent};

#[derive(Clone, PartialEq)]
pub struct Choice {
    pub label: String,
    pub detail: String,
    /// What picking it means to whoever offered it.
    pub value: String,
}

#[derive(Clone, Copy)]
pub struct Choices {
    /// The list's element id.
    pub id: &'static str,
    offered: Memo<Vec<Choice>>,
    active: RwSignal<Option<usize>>,
    pick: Callback<String>,
}

impl Choices {
    /// With `first_is_active`, Enter picks the first choice unless the reader has moved.
    pub fn new(
        id: &'static str,
        offered: Memo<Vec<Choice>>,
        first_is_active: bool,
        pick: Callback<String>,
    ) -> Self {
        let active = RwSignal::new(None);
        // Choices are renewed while the reader moves through them.
        Effect::new(move |before: Option<Vec<Choice>>| {
            let offered = offered.get();
            let was = active
                .get_untracked()
                .filter(|at| *at > 0 || !first_is_active)
                .and_then(|at| before?.into_iter().nth(at));
            let still = was.and_then(|was| offered.iter().position(|choice| choice.value == was.value));
            active.set(still.or((first_is_active && !offered.is_empty()).then_some(0)));
            offered
        });
        Self { id, offered, active, pick }
    }

    /// For the field's `aria-activedescendant`.
    pub fn active_id(self) -> Option<String> {
        self.active.get().map(|at| format!("{}-{at}", self.id))
    }

    pub fn on_key(self, key: &KeyboardEvent) {
        let (count, active) = (self.offered.read_untracked().len(), self.active.get_untracked());
        if count == 0 || key.is_composing() {
            return;
        }
        match (key.key().as_str(), active) {
            ("ArrowDown", _) => self.move_to(active.map_or(0, |at| at + 1) % count),
            ("ArrowUp", _) => self.move_to((active.unwrap_or(0) + count - 1) % count),
            ("Enter" | "Tab", Some(at)) => self.choose(at),
            _ => return,
        }
        key.prevent_default();
    }

    fn move_to(self, at: usize) {
        self.active.set(Some(at));
        if let Some(option) = document().get_element_by_id(&format!("{}-{at}", self.id)) {
            option.scroll_into_view_with_bool(false);
        }
    }

    fn choose(self, at: usize) {
        if let Some(choice) = self.offered.get_untracked().into_iter().nth(at) {
            self.pick.run(choice.value);
        }
    }

    pub fn view(self, label: &'static str) -> AnyView {
        let option = move |(at, choice): (usize, Choice)| {
            view! {
                <li
                    id=format!("{}-{at}", self.id)
                    role="option"
                    aria-selected=(self.active.get() == Some(at)).to_string()
                    on:click=move |_| self.choose(at)
                >
                    <span class="clip">{choice.label}</span>
                    <span class="clip faint">{choice.detail}</span>
                </li>
            }
            .into_any()
        };
        view! {
            <ul
                class="choices"
                id=self.id
                role="listbox"
                aria-label=label
                hidden=move || self.offered.read().is_empty()
                // The field must not lose the focus, which would close the list under the click.
                on:mousedown=|press: MouseEvent| press.prevent_default()
            >
                {move || self.offered.get().into_iter().enumerate().map(option).collect_view()}
            </ul>
        }
        .into_any()
    }
}
