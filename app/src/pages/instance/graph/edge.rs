//! An edge: its route as a smooth line, its arrow and its label.

use leptos::{prelude::*, svg};
use logvane_model::{Edge, Point};

use crate::text::use_lang;

const ARROW_LENGTH: f32 = 6.0;
const ARROW_HALF_WIDTH: f32 = 3.5;
/// The most that rounding takes from a leg. More would cut the corners of boxes that a route passes.
const BEND_LENGTH: f32 = 20.0;

pub fn edge(edge: &Edge, is_from_chain: bool) -> AnyView {
    let label =
        edge.label.clone().zip(edge.label_at).map(|(label, at)| view! { <text x=at.x y=at.y>{label}</text> });
    // A line that has no dot on a frame only passes it.
    let dot = edge
        .points
        .first()
        .map(|at| view! { <circle cx=at.x cy=at.y r=if is_from_chain { "3" } else { "2" } /> });
    view! {
        <g class="edge" class:from-chain=is_from_chain>
            {is_from_chain.then(|| svg::title().child(use_lang().edge_from_chain()))}
            <path class="line" d=curve(&edge.points) />
            <path class="arrow" d=arrow(&edge.points) />
            {dot}
            {label}
        </g>
    }
    .into_any()
}

/// Rounds each bend.
fn curve(points: &[Point]) -> String {
    let [first, .., last] = points else { return String::new() };
    let mut path = format!("M{} {}", first.x, first.y);
    for bend in points.windows(3) {
        let (from, to) = (end_of_bend(bend[1], bend[0]), end_of_bend(bend[1], bend[2]));
        path += &format!("L{} {}Q{} {} {} {}", from.x, from.y, bend[1].x, bend[1].y, to.x, to.y);
    }
    path + &format!("L{} {}", last.x, last.y)
}

fn end_of_bend(corner: Point, towards: Point) -> Point {
    let (x, y) = (towards.x - corner.x, towards.y - corner.y);
    let share = (BEND_LENGTH / (x * x + y * y).sqrt()).min(0.5);
    Point { x: corner.x + x * share, y: corner.y + y * share }
}

fn arrow(points: &[Point]) -> Option<String> {
    let tip = points.last()?;
    let before = points.iter().rfind(|point| *point != tip)?;
    let (x, y) = (tip.x - before.x, tip.y - before.y);
    let length = (x * x + y * y).sqrt();
    let (x, y) = (x / length, y / length);
    let base = Point { x: tip.x - x * ARROW_LENGTH, y: tip.y - y * ARROW_LENGTH };
    let (side_x, side_y) = (-y * ARROW_HALF_WIDTH, x * ARROW_HALF_WIDTH);
    Some(format!(
        "M{} {}L{} {}L{} {}Z",
        tip.x,
        tip.y,
        base.x + side_x,
        base.y + side_y,
        base.x - side_x,
        base.y - side_y
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_route_keeps_its_ends_and_its_arrow_points_along_the_last_leg() {
        let route = [(0.0, 0.0), (10.0, 20.0), (30.0, 20.0), (30.0, 20.0)].map(|(x, y)| Point { x, y });
        assert_eq!(curve(&route[..3]), "M0 0L5 10Q10 20 20 20L30 20");
        assert_eq!(arrow(&route).as_deref(), Some("M30 20L24 23.5L24 16.5Z"));
        assert_eq!((curve(&route[..1]), arrow(&route[..1])), (String::new(), None));
    }

    #[test]
    fn a_long_leg_keeps_to_its_lane() {
        let route = [(0.0, 0.0), (320.0, 0.0), (320.0, 160.0)].map(|(x, y)| Point { x, y });
        assert_eq!(curve(&route), "M0 0L300 0Q320 0 320 20L320 160");
    }
}
