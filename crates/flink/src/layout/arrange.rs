//! Fits a diagram's connected parts and its loose boxes into a wide, low pane.

use std::collections::BTreeMap;

use super::{
    drawing::{Diagram, Drawing, Link, Size},
    layered,
};

/// The usual size of the graph pane. Only its shape matters for what does not fit.
const PANE: Size = Size { width: 1400.0, height: 320.0 };

/// How boxes with no links stand.
#[derive(Clone, Copy)]
pub(super) enum Loose {
    Row,
    Grid,
}

pub(super) fn arrange(diagram: &Diagram, loose_style: Loose) -> Drawing {
    let (parts, loose) = connected_parts(diagram);
    let mut drawing = Drawing::default();
    let parts: Vec<_> = parts.iter().map(|links| layered::draw(diagram, links)).collect();
    let sizes: Vec<_> = parts.iter().map(|part| part.size).collect();
    let columns = best_columns(&sizes, diagram, |size| size);
    for (part, (x, y)) in parts.into_iter().zip(grid(&sizes, columns, diagram).0) {
        drawing.add(part, x, y);
    }

    let sizes: Vec<_> = loose.iter().map(|index| diagram.sizes[*index]).collect();
    let linked = drawing.size;
    let gap = |length: f32, gap: f32| if length > 0.0 { length + gap } else { 0.0 };
    let option = |(x, y): (f32, f32)| {
        let whole = move |grid: Size| Size {
            width: linked.width.max(x + grid.width),
            height: linked.height.max(y + grid.height),
        };
        let columns = match loose_style {
            Loose::Row => sizes.len().max(1),
            Loose::Grid => best_columns(&sizes, diagram, whole),
        };
        let (corners, size) = grid(&sizes, columns, diagram);
        (overflow(whole(size)), x, y, corners)
    };
    let below = option((0.0, gap(linked.height, diagram.gaps.rows)));
    let beside = option((gap(linked.width, diagram.gaps.columns), 0.0));
    let (_, left, top, corners) = if beside.0 < below.0 { beside } else { below };
    for (index, (x, y)) in loose.into_iter().zip(corners) {
        drawing.add_box(index, diagram.sizes[index], left + x, top + y);
    }
    drawing
}

/// How many times too large for the pane it is; 1 if it fits.
fn overflow(size: Size) -> f32 {
    (size.width / PANE.width).max(size.height / PANE.height).max(1.0)
}

/// Of the grids that fit best, the one with fewest rows. `whole` adds what else is in the pane.
fn best_columns(sizes: &[Size], diagram: &Diagram, whole: impl Fn(Size) -> Size) -> usize {
    let mut choices: Vec<_> = (1..=sizes.len()).map(|rows| sizes.len().div_ceil(rows)).collect();
    choices.dedup();
    let scored =
        choices.into_iter().map(|columns| (overflow(whole(grid(sizes, columns, diagram).1)), columns));
    scored.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(1, |(_, columns)| columns)
}

/// The top left corner of each box, in reading order, and the size of the grid.
fn grid(sizes: &[Size], columns: usize, diagram: &Diagram) -> (Vec<(f32, f32)>, Size) {
    let mut widths = vec![0.0_f32; columns];
    for (index, size) in sizes.iter().enumerate() {
        widths[index % columns] = widths[index % columns].max(size.width);
    }
    let (mut corners, mut whole, mut y) = (Vec::new(), Size::default(), 0.0);
    for row in sizes.chunks(columns) {
        let mut x = 0.0;
        for (size, column_width) in row.iter().zip(&widths) {
            corners.push((x, y));
            whole =
                Size { width: whole.width.max(x + size.width), height: whole.height.max(y + size.height) };
            x += column_width + diagram.gaps.columns;
        }
        y = whole.height + diagram.gaps.rows;
    }
    (corners, whole)
}

/// The links of each connected part, and the boxes that have none.
fn connected_parts(diagram: &Diagram) -> (Vec<Vec<Link>>, Vec<usize>) {
    let mut leaders: Vec<_> = (0..diagram.sizes.len()).collect();
    let leader_of = |leaders: &[usize], mut index: usize| {
        while leaders[index] != index {
            index = leaders[index];
        }
        index
    };
    for link in &diagram.links {
        let (from, to) = (leader_of(&leaders, link.from), leader_of(&leaders, link.to));
        leaders[from.max(to)] = from.min(to);
    }
    let mut parts = BTreeMap::<_, Vec<_>>::new();
    for link in &diagram.links {
        parts.entry(leader_of(&leaders, link.from)).or_default().push(*link);
    }
    let loose =
        (0..leaders.len()).filter(|index| !parts.contains_key(&leader_of(&leaders, *index))).collect();
    (parts.into_values().collect(), loose)
}
