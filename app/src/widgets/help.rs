//! The list of keys, which `?` opens.

use leptos::prelude::*;

use super::{Icon, dialog, icon_button};
use crate::{browser, text::use_lang};

#[derive(Clone, Copy)]
pub struct Help(RwSignal<bool>);

pub fn use_help() -> Help {
    expect_context()
}

impl Help {
    pub fn provide() -> Self {
        let help = Self(RwSignal::new(false));
        provide_context(help);
        browser::on_shortcut("?", move || help.open());
        help
    }

    pub fn open(self) {
        self.0.set(true);
    }

    pub fn view(self) -> AnyView {
        dialog("help", use_lang().keys(), self.0, ViewFn::from(move || self.content()))
    }

    fn content(self) -> AnyView {
        let t = use_lang();
        let keys: [(&[&'static str], _); 12] = [
            (&["Ctrl K"], t.key_jump()),
            (&["/"], t.key_search()),
            (&["[", "]"], t.key_node()),
            (&["j", "k"], t.key_line()),
            (&["Enter"], t.key_open()),
            (&["e", "E"], t.key_error()),
            (&["w", "W"], t.key_warning()),
            (&["End"], t.key_follow()),
            (&["p"], t.key_patterns()),
            (&["t"], t.key_table()),
            (&["Esc"], t.key_back()),
            (&["?"], t.key_help()),
        ];
        let row = |(keys, meaning): (&[&'static str], &'static str)| {
            view! { <dt>{keys.iter().map(|key| view! { <kbd>{*key}</kbd> }).collect_view()}</dt> <dd>{meaning}</dd> }
        };
        view! {
            <div class="dialog-head">
                <h2>{t.keys()}</h2>
                {icon_button(Icon::Close, t.dismiss(), move || self.0.set(false))}
            </div>
            <dl>{keys.into_iter().map(row).collect_view()}</dl>
        }
        .into_any()
    }
}
