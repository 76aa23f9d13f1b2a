//! A menu's panel, kept on the screen wherever its button has ended up.

use std::ops::Range;

use leptos::{html, prelude::*};
use web_sys::HtmlElement;

use crate::browser::{SizeWatch, set_style};

/// The least room between a panel and the edge of the page, in pixels.
const MARGIN: f64 = 6.0;

pub fn popover(content: AnyView) -> AnyView {
    let panel = NodeRef::<html::Div>::new();
    let watch = StoredValue::new_local(None);
    Effect::new(move || {
        let (Some(panel), Some(page)) = (panel.get(), document().body()) else { return };
        watch.set_value(SizeWatch::new(&[&panel.clone(), &page], move || _ = place(&panel)));
    });
    view! { <div class="popover" node_ref=panel>{content}</div> }.into_any()
}

/// The styles put it below its button. It goes above if only that has room, and is then pushed into the page.
fn place(panel: &HtmlElement) -> Option<()> {
    set_style(panel, "translate", "none");
    let page = panel.closest(".content").ok()??.get_bounding_client_rect();
    let (area, button) =
        (panel.get_bounding_client_rect(), panel.parent_element()?.get_bounding_client_rect());
    let above = button.top() - (area.top() - button.bottom()) - area.height();
    let goes_above = area.bottom() > page.bottom() - MARGIN && above > page.top() + MARGIN;
    let top = if goes_above { above } else { area.top() };
    let right = pushed_into(page.left()..page.right(), area.left(), area.width()) - area.left();
    let down = pushed_into(page.top()..page.bottom(), top, area.height()) - area.top();
    set_style(panel, "translate", &format!("{}px {}px", right.round() as i32, down.round() as i32));
    Some(())
}

/// The nearest start at which `length` fits in `room`. Of what is too long, the start is shown.
fn pushed_into(room: Range<f64>, start: f64, length: f64) -> f64 {
    start.min(room.end - MARGIN - length).max(room.start + MARGIN)
}
