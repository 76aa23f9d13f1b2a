//! Draws the links of a part whose boxes have their places.

use std::collections::BTreeMap;

use logvane_model::{Point, Rect};

use super::{
    drawing::{Diagram, Drawing, Link, Route, Size},
    layered::Placement,
};

/// How far a link from a box to itself hangs below it.
const LOOP_DEPTH: f32 = 14.0;

/// The room that each linked box needs. A loop adds to both sides, which keeps the box in the centre.
pub(super) fn rooms(diagram: &Diagram, links: &[Link]) -> BTreeMap<usize, Size> {
    let ends = links.iter().flat_map(|link| [link.from, link.to]);
    let mut rooms: BTreeMap<_, _> = ends.map(|index| (index, diagram.sizes[index])).collect();
    for link in links.iter().filter(|link| link.from == link.to) {
        rooms.entry(link.from).and_modify(|room| {
            room.height += 2.0 * (LOOP_DEPTH + link.label.height / 2.0);
            room.width = room.width.max(link.label.width);
        });
    }
    rooms
}

pub(super) fn draw(diagram: &Diagram, links: &[Link], placement: &Placement) -> Drawing {
    let mut drawing = Drawing::default();
    let mut columns = Columns::default();
    for (index, centre) in &placement.centres {
        let size = diagram.sizes[*index];
        drawing.add_box(*index, size, centre.x - size.width / 2.0, centre.y - size.height / 2.0);
        columns.widen(centre.x, size.width);
    }
    let mut loop_depths = BTreeMap::new();
    for link in links {
        let (from, to) = (drawing.frames[&link.from], drawing.frames[&link.to]);
        let (points, middle) = if link.from == link.to {
            let depth = loop_depths.entry(link.from).or_insert(0.0);
            *depth += LOOP_DEPTH;
            self_loop(from, *depth)
        } else {
            let mut bends = placement.bends.get(&link.edge).cloned().unwrap_or_default();
            let has_twin = || links.iter().filter(|it| (it.from, it.to) == (link.from, link.to)).count() > 1;
            // The bend was placed for a link from the middle, and would make this one sag.
            if let (Some(exit), [bend]) = (link.exit, &mut bends[..])
                && !has_twin()
            {
                let (start, end) = (from.y + exit, to.y + to.height / 2.0);
                bend.y = bend.y.clamp(start.min(end), start.max(end));
            }
            between(from, link.exit, to, &bends, &columns)
        };
        drawing.routes.push(Route { edge: link.edge, points, middle });
    }
    fit(&mut drawing, links);
    drawing
}

/// The width of each column of boxes, by its centre.
#[derive(Default)]
struct Columns(BTreeMap<i64, f32>);

impl Columns {
    fn widen(&mut self, centre: f32, width: f32) {
        let known = self.0.entry(centre.round() as i64).or_default();
        *known = known.max(width);
    }

    fn half_width(&self, centre: f32) -> f32 {
        self.0.get(&(centre.round() as i64)).map_or(0.0, |width| width / 2.0)
    }
}

/// A route runs level through each column and turns only between them, so it crosses no box.
fn between(
    from: Rect,
    exit: Option<f32>,
    to: Rect,
    bends: &[Point],
    columns: &Columns,
) -> (Vec<Point>, Point) {
    let centre = |frame: Rect| Point { x: frame.x + frame.width / 2.0, y: frame.y + frame.height / 2.0 };
    let start = Point { y: from.y + exit.unwrap_or(from.height / 2.0), ..centre(from) };
    let end = centre(to);
    let direction = if start.x <= end.x { 1.0 } else { -1.0 };
    let ahead = |point: Point, distance: f32| Point { x: point.x + direction * distance, ..point };
    let leaving = ahead(start, columns.half_width(start.x));
    let arriving = ahead(end, -columns.half_width(end.x));
    let mut points = vec![ahead(start, from.width / 2.0), leaving];
    for bend in bends {
        let half_width = columns.half_width(bend.x);
        points.extend([ahead(*bend, -half_width), ahead(*bend, half_width)]);
    }
    points.extend([arriving, ahead(end, -to.width / 2.0)]);
    points.dedup_by(|a, b| (a.x - b.x).abs() + (a.y - b.y).abs() < 0.5);
    // Dagre keeps room for the label at the middle bend.
    let halfway = Point { x: (leaving.x + arriving.x) / 2.0, y: (leaving.y + arriving.y) / 2.0 };
    (points, bends.get(bends.len() / 2).copied().unwrap_or(halfway))
}

fn self_loop(frame: Rect, depth: f32) -> (Vec<Point>, Point) {
    let at =
        |share: f32, down: f32| Point { x: frame.x + frame.width * share, y: frame.y + frame.height + down };
    (vec![at(0.75, 0.0), at(0.75, depth), at(0.25, depth), at(0.25, 0.0)], at(0.5, depth))
}

/// Moves the drawing to the origin, and sizes it to hold every frame, route and label.
fn fit(drawing: &mut Drawing, links: &[Link]) {
    let mut corners = Vec::new();
    for frame in drawing.frames.values() {
        corners.extend([(frame.x, frame.y), (frame.x + frame.width, frame.y + frame.height)]);
    }
    for (Route { points, middle, .. }, Link { label, .. }) in drawing.routes.iter().zip(links) {
        corners.extend(points.iter().map(|point| (point.x, point.y)));
        corners
            .extend([-0.5, 0.5].map(|side| (middle.x + side * label.width, middle.y + side * label.height)));
    }
    let extreme = |pick: fn(f32, f32) -> f32| {
        corners.iter().copied().reduce(|a, b| (pick(a.0, b.0), pick(a.1, b.1))).unwrap_or_default()
    };
    let ((left, top), (right, bottom)) = (extreme(f32::min), extreme(f32::max));
    drawing.shift(-left, -top);
    drawing.size = Size { width: right - left, height: bottom - top };
}
