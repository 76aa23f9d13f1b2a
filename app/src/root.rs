//! The whole dashboard: the present page, inside the frame.

use leptos::prelude::*;

use crate::{
    Boot,
    clock::{self, Clock},
    frame,
    navigation::Navigation,
    pages,
    widgets::keyed,
};

#[component]
pub fn App(boot: Boot) -> impl IntoView {
    provide_context(boot.preferences.lang);
    let preferences = RwSignal::new(boot.preferences);
    provide_context(preferences);
    provide_context(StoredValue::new(boot.preloaded));
    Clock::provide(boot.now);
    let navigation = Navigation::provide(boot.base, &boot.url);
    let page = Memo::new(move |_| navigation.address().page);
    let drawn = Memo::new(move |_| (page.get(), preferences.read().in_utc));
    let draw = |(page, in_utc)| {
        clock::show_utc(in_utc);
        pages::draw(page)
    };
    frame::around(page, || keyed(drawn, draw))
}
