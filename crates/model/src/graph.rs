//! An instance's graph, laid out from left to right, in CSS pixels.

use serde::{Deserialize, Serialize};

/// The node that holds a job's construction log. It is never drawn.
pub const BUILD_NODE: &str = "0";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Graph {
    pub origin: GraphOrigin,
    pub chains: Vec<Chain>,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    pub width: f32,
    pub height: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum GraphOrigin {
    /// A platform registered it.
    Registered,
    /// Flink's plan.
    Flink,
    /// Only the nodes and chains seen in the logs, with no edges.
    #[default]
    Logs,
}

/// Operators that run on one thread: Flink's vertex.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Chain {
    pub id: String,
    pub name: String,
    /// The name, shortened to fit a frame that has no nodes in it.
    #[serde(default)]
    pub label: String,
    pub parallelism: Option<u32>,
    pub frame: Rect,
}

impl Chain {
    /// The strip at the top of a chain's frame, for its label and counts.
    pub const HEADER_HEIGHT: f32 = 26.0;
    /// The strip at the bottom, for its health and for the badges of the nodes above it.
    pub const FOOTER_HEIGHT: f32 = 28.0;
    /// The space between a chain's frame and its nodes, at the sides.
    pub const PADDING: f32 = 10.0;
    /// Wide enough for the header's label and counts.
    pub const MIN_WIDTH: f32 = 176.0;
}

/// One operator.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Node {
    pub id: String,
    pub name: String,
    /// The name, shortened to fit the frame.
    pub label: String,
    /// What Flink says that it does, where that is more than the name.
    pub description: Option<String>,
    /// The id of the chain that holds it.
    pub chain: Option<String>,
    /// In the graph's coordinates, not the chain's.
    pub frame: Rect,
}

impl Node {
    pub const HEIGHT: f32 = 34.0;
    /// The width of a Latin letter in a label; a Chinese one takes two.
    pub const COLUMN_WIDTH: f32 = 7.2;
    /// The space on each side of the label.
    pub const PADDING: f32 = 12.0;
    /// Wide enough for both count badges, which sit on the frame's bottom edge.
    pub const MIN_WIDTH: f32 = 84.0;
    /// A label's greatest length, in columns.
    pub const LABEL_COLUMNS: usize = 26;
}

/// Joins two nodes, or two chains: Flink does not say which of a chain's operators feeds the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Edge {
    pub from: String,
    pub to: String,
    /// How records are shipped, such as `hash`.
    pub label: Option<String>,
    /// The label's centre.
    pub label_at: Option<Point>,
    /// The route, from the border of one frame to the border of the other.
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

/// `x` and `y` are the top left corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Rect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}
