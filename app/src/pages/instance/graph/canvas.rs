//! The graph as a picture: panning, zooming and fitting. The server has laid it out.

use leptos::{html, prelude::*};
use logvane_model::{Graph, Point, Rect};
use web_sys::{PointerEvent, WheelEvent};

use super::{
    Scene,
    camera::{Camera, Size, middle},
    health, shapes,
};
use crate::{browser::SizeWatch, poll::set_if_changed, text::use_lang};

const ZOOM_PER_WHEEL_PIXEL: f32 = 0.002;
const WHEEL_LINE_PIXELS: f32 = 30.0;
/// A press that moves less than this is a click.
const DRAG_PIXELS: f32 = 4.0;

#[derive(Clone, Copy)]
pub struct Viewport {
    graph: Memo<Size>,
    /// The height at which the graph's leftmost box is.
    start: Memo<f32>,
    /// Unknown until the browser has measured it.
    pane: RwSignal<Option<Size>>,
    /// Until the reader moves it, the camera follows the sizes of the graph and the pane.
    pub moved: RwSignal<Option<Camera>>,
}

impl Viewport {
    pub fn of(drawn: Memo<Graph>) -> Self {
        let graph = Memo::new(move |_| drawn.with(|it| Size { width: it.width, height: it.height }));
        let start = Memo::new(move |_| {
            let graph = drawn.read();
            let frames = graph.chains.iter().map(|it| it.frame).chain(graph.nodes.iter().map(|it| it.frame));
            frames.min_by(|a, b| a.x.total_cmp(&b.x)).map_or(0.0, |frame| middle(frame).y)
        });
        Self { graph, start, pane: RwSignal::new(None), moved: RwSignal::new(None) }
    }

    /// Styles shrink an unmeasured graph into the pane, which looks just as fitting it will.
    fn pane(self) -> Size {
        self.pane.get().unwrap_or_else(|| self.graph.get().with_margin())
    }

    fn fitted(self) -> Camera {
        Camera::fit(self.graph.get(), self.pane())
    }

    fn opening(self) -> Camera {
        Camera::opening(self.graph.get(), self.pane(), self.start.get())
    }

    fn camera(self) -> Camera {
        self.moved.get().unwrap_or_else(|| self.opening())
    }

    pub fn fit(self) {
        self.moved.set(Some(self.fitted()).filter(|fitted| *fitted != self.opening()));
    }

    pub fn zoom(self, factor: f32, pivot: Point) {
        self.moved.set(Some(self.camera().zoom(factor, pivot, self.fitted())));
    }

    pub fn reveal(self, frame: Rect) {
        if let Some(camera) = self.camera().reveal(frame, self.pane()) {
            self.moved.set(Some(camera));
        }
    }
}

pub(super) fn canvas(scene: Scene) -> AnyView {
    let (t, viewport) = (use_lang(), scene.viewport);
    let pane = NodeRef::<html::Div>::new();
    let watch = StoredValue::new_local(None);
    Effect::new(move || {
        let Some(element) = pane.get() else { return };
        watch.set_value(SizeWatch::new(&[&element.clone()], move || {
            let (width, height) = (element.client_width() as f32, element.client_height() as f32);
            if width > 0.0 && height > 0.0 {
                set_if_changed(viewport.pane, Some(Size { width, height }));
            }
        }));
    });

    // What was selected by name or with the keys may be anywhere in a large graph.
    let is_measured = Memo::new(move |_| viewport.pane.read().is_some());
    let selected = Memo::new(move |_| scene.selected_frame().filter(|_| is_measured.get()));
    Effect::new(move || {
        if let Some(frame) = selected.get() {
            untrack(|| viewport.reveal(frame));
        }
    });

    let at = |pointer: &PointerEvent| Point { x: pointer.client_x() as f32, y: pointer.client_y() as f32 };
    let grip = StoredValue::new(None);
    let press = move |pointer: PointerEvent| grip.set_value((pointer.button() == 0).then(|| at(&pointer)));
    let drag = move |pointer: PointerEvent| {
        let (Some(from), Some(element)) = (grip.get_value(), pane.get_untracked()) else { return };
        if pointer.buttons() == 0 {
            return grip.set_value(None);
        }
        let (to, id) = (at(&pointer), pointer.pointer_id());
        let (x, y) = (to.x - from.x, to.y - from.y);
        // Capturing also keeps the drag from ending as a click on a node.
        if element.has_pointer_capture(id)
            || (x.abs() + y.abs() > DRAG_PIXELS && element.set_pointer_capture(id).is_ok())
        {
            grip.set_value(Some(to));
            viewport.moved.set(Some(viewport.camera().pan(x, y)));
        }
    };
    let wheel = move |wheel: WheelEvent| {
        wheel.prevent_default();
        let Some(area) = pane.get_untracked().map(|element| element.get_bounding_client_rect()) else {
            return;
        };
        let unit = if wheel.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { WHEEL_LINE_PIXELS };
        let (x, y) = (wheel.delta_x() as f32 * unit, wheel.delta_y() as f32 * unit);
        if x.abs() > y.abs() {
            return viewport.moved.set(Some(viewport.camera().pan(-x, 0.0)));
        }
        let pivot = Point {
            x: (f64::from(wheel.client_x()) - area.left() - area.width() / 2.0) as f32,
            y: (f64::from(wheel.client_y()) - area.top() - area.height() / 2.0) as f32,
        };
        viewport.zoom((-y * ZOOM_PER_WHEEL_PIXEL).exp(), pivot);
    };
    let view_box = move || {
        let Rect { x, y, width, height } = viewport.camera().view(viewport.pane());
        format!("{x} {y} {width} {height}")
    };
    view! {
        <div
            class="graph"
            node_ref=pane
            on:pointerdown=press
            on:pointermove=drag
            on:pointerup=move |_| grip.set_value(None)
            on:wheel=wheel
        >
            <svg
                role="group"
                aria-label=t.graph()
                viewBox=view_box
                width=move || viewport.pane().width
                height=move || viewport.pane().height
            >
                {move || shapes::draw(scene)}
                {move || scene.drawn.read().chains.iter().map(|it| health::footer(it, scene.health)).collect_view()}
            </svg>
        </div>
    }
    .into_any()
}
