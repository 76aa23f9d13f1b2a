//! Places one connected part in columns, from left to right.

use std::{collections::BTreeMap, thread};

use dagre::{
    EdgeLabel, LayoutOptions, NodeLabel, RankDir, Ranker,
    graph::{Graph, GraphOptions},
    layout::types::LabelPos,
};
use logvane_model::Point;

use super::{
    drawing::{Diagram, Drawing, Gaps, Link, Size},
    routes,
};

/// Dagre's time grows faster than the number of columns that links cross, summed over all links.
const DAGRE_CROSSINGS: usize = 2500;
/// The ranking that gives the shortest links takes seconds on large, tangled graphs.
const BEST_RANKING_LINKS: usize = 300;
/// Dagre recurses along paths.
const DAGRE_STACK_BYTES: usize = 64 << 20;

/// The centre of each box, and the bends of each link between two boxes.
pub(super) struct Placement {
    pub centres: BTreeMap<usize, Point>,
    /// By edge. A link that has none is drawn straight.
    pub bends: BTreeMap<usize, Vec<Point>>,
}

pub(super) fn draw(diagram: &Diagram, links: &[Link]) -> Drawing {
    let rooms = routes::rooms(diagram, links);
    let between: Vec<_> = links.iter().filter(|link| link.from != link.to).copied().collect();
    let columns = columns(&rooms, &between);
    let crossings: usize = between.iter().map(|link| columns[&link.from].abs_diff(columns[&link.to])).sum();
    let by_dagre = || {
        // A thread of its own gives dagre a deep stack, and keeps its panics in.
        thread::scope(|scope| {
            let builder = thread::Builder::new().stack_size(DAGRE_STACK_BYTES);
            builder.spawn_scoped(scope, || with_dagre(&rooms, &between, diagram.gaps)).ok()?.join().ok()?
        })
    };
    let placement = (crossings <= DAGRE_CROSSINGS).then(by_dagre).flatten();
    let placement = placement.unwrap_or_else(|| in_grid(&rooms, &between, &columns, diagram.gaps));
    routes::draw(diagram, links, &placement)
}

fn with_dagre(rooms: &BTreeMap<usize, Size>, links: &[Link], gaps: Gaps) -> Option<Placement> {
    let mut graph = Graph::with_options(GraphOptions { directed: true, multigraph: true, compound: false });
    for (index, room) in rooms {
        let node = NodeLabel { width: room.width.into(), height: room.height.into(), ..NodeLabel::default() };
        graph.set_node(index.to_string(), Some(node));
    }
    for link in links {
        let (width, height) = (link.label.width.into(), link.label.height.into());
        let edge = EdgeLabel { width, height, labelpos: LabelPos::Center, ..EdgeLabel::default() };
        graph.set_edge(link.from.to_string(), link.to.to_string(), Some(edge), Some(&link.edge.to_string()));
    }
    let options = LayoutOptions {
        rankdir: RankDir::LR,
        ranksep: gaps.columns.into(),
        nodesep: gaps.rows.into(),
        edgesep: (gaps.rows / 2.0).into(),
        ranker: if links.len() <= BEST_RANKING_LINKS { Ranker::NetworkSimplex } else { Ranker::TightTree },
        tie_keep_first: true,
        ..LayoutOptions::default()
    };
    dagre::layout(&mut graph, Some(options));

    let point = |x: f64, y: f64| (x + y).is_finite().then_some(Point { x: x as f32, y: y as f32 });
    let centre = |index: &usize| {
        let node = graph.node(&index.to_string())?;
        Some((*index, point(node.x?, node.y?)?))
    };
    let bends = |link: &Link| {
        let edge = graph.edge(&link.from.to_string(), &link.to.to_string(), Some(&link.edge.to_string()))?;
        let [_, bends @ .., _] = &edge.points[..] else { return None };
        Some((link.edge, bends.iter().map(|bend| point(bend.x, bend.y)).collect::<Option<_>>()?))
    };
    Some(Placement {
        centres: rooms.keys().map(centre).collect::<Option<_>>()?,
        bends: links.iter().map(bends).collect::<Option<_>>()?,
    })
}

/// The plain way: each box in its column, from the top down.
fn in_grid(
    rooms: &BTreeMap<usize, Size>,
    links: &[Link],
    columns: &BTreeMap<usize, usize>,
    gaps: Gaps,
) -> Placement {
    let label_width = links.iter().map(|link| link.label.width).fold(0.0, f32::max);
    let mut members = BTreeMap::<_, Vec<_>>::new();
    for (index, column) in columns {
        members.entry(column).or_default().push(*index);
    }
    let (mut centres, mut left) = (BTreeMap::new(), 0.0);
    for column in members.values() {
        let width = column.iter().map(|index| rooms[index].width).fold(0.0, f32::max);
        let mut top = 0.0;
        for index in column {
            centres.insert(*index, Point { x: left + width / 2.0, y: top + rooms[index].height / 2.0 });
            top += rooms[index].height + gaps.rows;
        }
        left += width + label_width + gaps.columns;
    }
    Placement { centres, bends: BTreeMap::new() }
}

/// Each box's column: the length of the longest path to it. A cycle is entered at its first box.
fn columns(rooms: &BTreeMap<usize, Size>, links: &[Link]) -> BTreeMap<usize, usize> {
    let mut columns: BTreeMap<_, _> = rooms.keys().map(|index| (*index, 0)).collect();
    let mut inputs_left = columns.clone();
    let mut outputs = BTreeMap::<_, Vec<_>>::new();
    for link in links {
        *inputs_left.entry(link.to).or_default() += 1;
        outputs.entry(link.from).or_default().push(link.to);
    }
    let mut ready: Vec<_> =
        inputs_left.extract_if(.., |_, left| *left == 0).map(|(index, _)| index).collect();
    while let Some(index) = ready.pop().or_else(|| Some(inputs_left.pop_first()?.0)) {
        for next in outputs.get(&index).into_iter().flatten() {
            let Some(left) = inputs_left.get_mut(next) else { continue };
            columns.insert(*next, columns[next].max(columns[&index] + 1));
            *left -= 1;
            if *left == 0 {
                inputs_left.remove(next);
                ready.push(*next);
            }
        }
    }
    columns
}
