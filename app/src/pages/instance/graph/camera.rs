//! Which part of the graph is in view.

use logvane_model::{Point, Rect};

/// Room around the graph for badges and the controls, in the graph's units.
const MARGIN: f32 = 32.0;
const LARGEST_SCALE: f32 = 2.5;
/// Zooming out stops here, or at half the fitted size if that is smaller.
const SMALL_SCALE: f32 = 0.25;
const UNREADABLE_SCALE: f32 = 0.45;
const READABLE_SCALE: f32 = 0.85;
/// The least at which a graph that does not fit is opened. A node is then 24 px high, enough to click.
const OPENING_SCALE: f32 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size {
    pub width: f32,
    pub height: f32,
}

impl Size {
    pub fn with_margin(self) -> Self {
        Self { width: self.width + 2.0 * MARGIN, height: self.height + 2.0 * MARGIN }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The point of the graph that is in the middle of the pane.
    pub centre: Point,
    pub scale: f32,
}

impl Camera {
    /// Shows the whole graph, never enlarged.
    pub fn fit(graph: Size, pane: Size) -> Self {
        let needed = graph.with_margin();
        let scale = (pane.width / needed.width).min(pane.height / needed.height).clamp(0.001, 1.0);
        Self { centre: Point { x: graph.width / 2.0, y: graph.height / 2.0 }, scale }
    }

    /// Shows the whole graph if it can then be read, and otherwise its left end, at the height `start`.
    pub fn opening(graph: Size, pane: Size, start: f32) -> Self {
        let fitted = Self::fit(graph, pane);
        if fitted.scale >= UNREADABLE_SCALE {
            return fitted;
        }
        let scale = (pane.height / graph.with_margin().height).clamp(OPENING_SCALE, READABLE_SCALE);
        // As near to `wanted` as wastes no room beside the graph.
        let centre = |wanted: f32, length: f32, pane: f32| {
            let half = (pane / scale / 2.0 - MARGIN / 2.0).min(length / 2.0);
            wanted.max(half).min(length - half)
        };
        let (x, y) = (centre(0.0, graph.width, pane.width), centre(start, graph.height, pane.height));
        Self { centre: Point { x, y }, scale }
    }

    pub fn view(self, pane: Size) -> Rect {
        let (width, height) = (pane.width / self.scale, pane.height / self.scale);
        Rect { x: self.centre.x - width / 2.0, y: self.centre.y - height / 2.0, width, height }
    }

    /// Moves the picture by this many pixels.
    pub fn pan(self, x: f32, y: f32) -> Self {
        Self {
            centre: Point { x: self.centre.x - x / self.scale, y: self.centre.y - y / self.scale },
            ..self
        }
    }

    /// Keeps in place what is under `pivot`, which is in pixels from the pane's middle.
    pub fn zoom(self, factor: f32, pivot: Point, fitted: Self) -> Self {
        let scale = (self.scale * factor).clamp(SMALL_SCALE.min(fitted.scale / 2.0), LARGEST_SCALE);
        Self { scale, ..self.pan(-pivot.x, -pivot.y) }.pan(pivot.x, pivot.y)
    }

    /// A camera on `frame`, if its middle is out of view or it is too small to read.
    pub fn reveal(self, frame: Rect, pane: Size) -> Option<Self> {
        let (view, centre) = (self.view(pane), middle(frame));
        if self.scale < UNREADABLE_SCALE {
            return Some(Self { centre, scale: READABLE_SCALE });
        }
        let is_seen = (view.x..view.x + view.width).contains(&centre.x)
            && (view.y..view.y + view.height).contains(&centre.y);
        (!is_seen).then_some(Self { centre, ..self })
    }
}

pub fn middle(frame: Rect) -> Point {
    Point { x: frame.x + frame.width / 2.0, y: frame.y + frame.height / 2.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PANE: Size = Size { width: 800.0, height: 300.0 };

    #[test]
    fn fits_a_large_graph_and_leaves_a_small_one_its_size() {
        let view = Camera::fit(Size { width: 4000.0, height: 200.0 }, PANE).view(PANE);
        assert!(view.x < 0.0 && view.x + view.width > 4000.0);
        assert_eq!(Camera::fit(Size { width: 100.0, height: 40.0 }, PANE).scale, 1.0);
    }

    #[test]
    fn a_graph_that_is_too_large_to_read_opens_at_its_start() {
        let small = Size { width: 1000.0, height: 200.0 };
        assert_eq!(Camera::opening(small, PANE, 0.0), Camera::fit(small, PANE));

        let long = Camera::opening(Size { width: 15_000.0, height: 60.0 }, PANE, 30.0);
        assert_eq!((long.scale, long.view(PANE).x.round(), long.centre.y), (READABLE_SCALE, -16.0, 30.0));
        let tall = Camera::opening(Size { width: 200.0, height: 9000.0 }, PANE, 4000.0);
        assert_eq!(tall, Camera { centre: Point { x: 100.0, y: 4000.0 }, scale: OPENING_SCALE });
    }

    #[test]
    fn zooming_keeps_the_point_under_the_pointer() {
        let camera = Camera { centre: Point { x: 100.0, y: 50.0 }, scale: 1.0 };
        let zoomed = camera.zoom(2.0, Point { x: 200.0, y: -40.0 }, camera);
        assert_eq!(zoomed, Camera { centre: Point { x: 200.0, y: 30.0 }, scale: 2.0 });
        assert_eq!(camera.zoom(1000.0, Point::default(), camera).scale, LARGEST_SCALE);
    }

    #[test]
    fn moves_only_for_what_is_out_of_view() {
        let camera = Camera { centre: Point::default(), scale: 1.0 };
        let at = |x| Rect { x, y: -10.0, width: 20.0, height: 20.0 };
        assert_eq!(camera.reveal(at(100.0), PANE), None);
        assert_eq!(camera.reveal(at(900.0), PANE).map(|it| it.centre), Some(Point { x: 910.0, y: 0.0 }));
        assert_eq!(
            Camera { scale: 0.1, ..camera }.reveal(at(100.0), PANE).map(|it| it.scale),
            Some(READABLE_SCALE)
        );
    }
}
