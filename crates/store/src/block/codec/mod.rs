//! A block's body: its columns, and its messages as templates with typed variables.
//! `docs/storage.md` has the layout.

mod chunks;
mod mining;
mod numbers;
mod slot;
mod template;
#[cfg(test)]
mod tests;
mod word;

use std::sync::OnceLock;

use foldhash::HashMap;
use logvane_model::{SourceId, limits};

pub(super) use self::{
    chunks::{Chunk, Packed},
    numbers::Numbers,
};
use self::{
    chunks::{Layout, Packer},
    mining::Mined,
};
pub(crate) use self::{template::Template, word::Word};
use super::{
    Damaged, FULL_BYTES, Rows,
    messages::PLAIN,
    rows::{Dictionary, Lazy, ROW_BYTES, Shape},
};

/// No block unpacks to more: merging can double a full one, and its last record may be the largest.
const UNPACKED_BYTES: usize = 4 * (FULL_BYTES + limits::RECORD_BYTES);

/// Takes rows straight from a builder, whose messages are all plain.
pub(super) fn encode(rows: &Rows) -> Result<Vec<u8>, Damaged> {
    let (messages, mut packer) = (rows.plain()?, Packer::default());
    let mined = Mined::of(messages);
    packer.put(&(&rows.stream, rows.source.0, rows.extent));
    packer.put(&(rows.len, rows.text_bytes, mined.len()));
    packer.put(&rows.sites.len);
    packer.put_text(&rows.sites.values);
    packer.put(&rows.origins.len);
    packer.put_text(&rows.origins.values);

    // One column for site and template together, since either nearly settles the other.
    let (mut shapes, mut known) = (Vec::new(), HashMap::default());
    let shape_of = rows.shape_of()?.iter().zip(&mined.template_of).map(|(shape, template)| {
        *known.entry((*shape, *template)).or_insert_with(|| {
            shapes.push(Shape { template: *template, ..rows.shapes[*shape as usize] });
            shapes.len() as u32 - 1
        })
    });
    let shape_of: Vec<_> = shape_of.collect();
    packer.put(&shapes);
    Numbers::pack_indexes(&mut packer, &shape_of);
    Numbers::pack_indexes(&mut packer, rows.origin_of()?);
    Numbers::pack(&mut packer, rows.times()?);
    Numbers::pack(&mut packer, rows.positions()?);

    mined.pack_templates(&mut packer);
    let (mut text, mut lengths) = (String::new(), Vec::new());
    for (row, _) in mined.template_of.iter().enumerate().filter(|(_, template)| **template == PLAIN) {
        text.push_str(messages.get(row));
        lengths.push(messages.span(row).len() as u64);
    }
    packer.put_text(text.as_bytes());
    Numbers::pack(&mut packer, &lengths);

    packer.put(&(rows.masked_by, !rows.repeats.is_empty()));
    if !rows.repeats.is_empty() {
        Numbers::pack_indexes(&mut packer, &Vec::from_iter(rows.repeats.iter().copied().map(u32::from)));
    }
    Ok(packer.finish())
}

/// Reads the layout. Columns are unpacked, and checked, on first use.
pub(super) fn decode(body: Vec<u8>) -> Result<Rows, Damaged> {
    let packed = Packed::open(body)?;
    let layout = &mut packed.layout()?;
    let (stream, source, extent) = layout.take()?;
    let len = layout.take_within(0..UNPACKED_BYTES / ROW_BYTES)?;
    let text_bytes = layout.take_within(0..UNPACKED_BYTES)?;
    let template_count = layout.take_within(0..len + 1)?;
    let (sites, origins) = (dictionary(layout, &packed, len)?, dictionary(layout, &packed, len)?);

    let shapes = (0..layout.take_within(0..len + 1)?).map(|_| layout.take());
    let shapes: Vec<Shape> = shapes.collect::<Result<_, _>>()?;
    if shapes.iter().any(|shape| shape.site >= sites.len || shape.template as usize > template_count) {
        return Err(Damaged);
    }
    let (shape_of, origin_of) = (Numbers::take(layout, len)?, Numbers::take(layout, len)?);
    let (times, positions) = (Numbers::take(layout, len)?, Numbers::take(layout, len)?);

    let mut room = text_bytes;
    let templates = (0..template_count).map(|_| Template::take(layout, &packed, &mut room));
    let templates: Vec<_> = templates.collect::<Result<_, _>>()?;
    let plain_rows = len.checked_sub(templates.iter().map(|template| template.rows).sum()).ok_or(Damaged)?;
    let plain = (layout.take_chunk()?, Numbers::take(layout, plain_rows)?);

    // The layouts of 0.1 end here.
    let (masked_by, has_repeats) = if layout.is_at_end() { (0, false) } else { layout.take()? };
    let repeats =
        if has_repeats { Numbers::take(layout, len)?.unpack_indexes(&packed, 2)? } else { Vec::new() };
    Ok(Rows {
        masked_by,
        repeats: repeats.into_iter().map(|flag| flag == 1).collect(),
        stream,
        source: SourceId(source),
        extent,
        len: len as u32,
        text_bytes,
        sites,
        origins,
        shapes,
        templates,
        plain_rows,
        shape_of: Lazy::packed(shape_of),
        origin_of: Lazy::packed(origin_of),
        times: Lazy::packed(times),
        positions: Lazy::packed(positions),
        plain: Lazy::packed(plain),
        ordinals: OnceLock::new(),
        packed,
    })
}

fn dictionary(layout: &mut Layout<'_>, packed: &Packed, rows: usize) -> Result<Dictionary, Damaged> {
    let len = layout.take_within(0..rows + 1)? as u32;
    Ok(Dictionary { len, values: packed.bytes(layout.take_chunk()?)?.into_owned() })
}
