//! Boxes and links before and after they have a place. Chains and nodes look alike here.

use std::collections::BTreeMap;

use logvane_model::{Point, Rect};

#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    pub width: f32,
    pub height: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Gaps {
    pub columns: f32,
    pub rows: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    /// Its index among the graph's edges.
    pub edge: usize,
    pub from: usize,
    pub to: usize,
    pub label: Size,
    /// How far below the top of `from` it leaves, where that is not at the middle.
    pub exit: Option<f32>,
}

/// Boxes are known by their index in `sizes`.
pub(super) struct Diagram {
    pub sizes: Vec<Size>,
    pub links: Vec<Link>,
    pub gaps: Gaps,
}

impl Diagram {
    pub fn new(gaps: Gaps) -> Self {
        Self { sizes: Vec::new(), links: Vec::new(), gaps }
    }
}

pub(super) struct Route {
    pub edge: usize,
    pub points: Vec<Point>,
    /// Where a label goes.
    pub middle: Point,
}

/// Some of a diagram's boxes and links, placed.
#[derive(Default)]
pub(super) struct Drawing {
    pub frames: BTreeMap<usize, Rect>,
    pub routes: Vec<Route>,
    pub size: Size,
}

impl Drawing {
    pub fn shift(&mut self, right: f32, down: f32) {
        for frame in self.frames.values_mut() {
            (frame.x, frame.y) = (frame.x + right, frame.y + down);
        }
        for point in
            self.routes.iter_mut().flat_map(|route| route.points.iter_mut().chain([&mut route.middle]))
        {
            (point.x, point.y) = (point.x + right, point.y + down);
        }
    }

    /// Takes in `other`, with its top left corner at `x` and `y`.
    pub fn add(&mut self, mut other: Self, x: f32, y: f32) {
        other.shift(x, y);
        self.size.width = self.size.width.max(x + other.size.width);
        self.size.height = self.size.height.max(y + other.size.height);
        self.frames.extend(other.frames);
        self.routes.extend(other.routes);
    }

    pub fn add_box(&mut self, index: usize, Size { width, height }: Size, x: f32, y: f32) {
        self.size.width = self.size.width.max(x + width);
        self.size.height = self.size.height.max(y + height);
        self.frames.insert(index, Rect { x, y, width, height });
    }
}
