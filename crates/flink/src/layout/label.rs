//! The room that text takes.

use logvane_model::Node;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::drawing::Size;

const EDGE_LABEL_HEIGHT: f32 = 14.0;

/// `name` on one line of at most [`Node::LABEL_COLUMNS`].
pub(super) fn shorten(name: &str) -> String {
    let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
    if name.width() <= Node::LABEL_COLUMNS {
        return name;
    }
    // Flink's SQL names differ only in the number at their end.
    let number = name.rfind('[').map(|at| &name[at..]).filter(|end| {
        end.strip_suffix(']').is_some_and(|number| number.len() < 8 && number[1..].parse::<u32>().is_ok())
    });
    let end = format!("…{}", number.unwrap_or_default());
    let mut columns = end.width();
    let fits = |next: &char| {
        columns += next.width().unwrap_or(0);
        columns <= Node::LABEL_COLUMNS
    };
    name.chars().take_while(fits).collect::<String>().trim_end().to_owned() + &end
}

pub(super) fn width(label: &str) -> f32 {
    (label.width() as f32 * Node::COLUMN_WIDTH).ceil()
}

pub(super) fn edge_size(label: &str) -> Size {
    Size { width: width(label), height: EDGE_LABEL_HEIGHT }
}
