//! The declarations, in a file for each of the OpenAPI document's tags.

pub mod clusters;
pub mod debug;
pub mod failures;
pub mod instances;
pub mod logs;
pub mod setup;
pub mod sources;

#[cfg(feature = "server")]
pub fn visit_all(visitor: &mut impl crate::Visitor) {
    clusters::visit(visitor);
    debug::visit(visitor);
    failures::visit(visitor);
    instances::visit(visitor);
    logs::visit(visitor);
    setup::visit(visitor);
    sources::visit(visitor);
}
