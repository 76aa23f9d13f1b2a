//! An owner's records of a span of time are read and removed apart from the others, which share their blocks.

use std::{ops::Range, sync::Arc};

use logvane_model::{Order, Owner, Place, Time};
use logvane_store::{Engine, OwnerScope, Search, Store};

use super::fixtures::*;

const SPAN: Range<i64> = 20..DAY + 20;

fn span() -> Range<Time> {
    Time::from_millis(SPAN.start)..Time::from_millis(SPAN.end)
}

/// Both ends of the span fall within blocks, which a replay and a merge have made overlap.
fn filled(engine: Arc<dyn Engine>) -> (Store, Owner) {
    let store = Store::on(engine).unwrap();
    let places =
        [("a", 10), ("a", 19), ("early", 19), ("a", 20), ("inner", 30), ("a", DAY + 19), ("a", DAY + 20)];
    let lines = places.map(|(node, time)| Line::new("run", node, time, format!("{node} {}", time % DAY)));
    write(&store, 1, 0, &lines[..2]).unwrap();
    write(&store, 1, 2, &lines[2..]).unwrap();
    merge(&store);
    write(&store, 1, 1, &lines[1..]).unwrap();
    (store, Owner::Run("run".into()))
}

pub fn a_scope_with_a_span_has_just_its_records_and_places(engine: Arc<dyn Engine>) {
    let (store, owner) = filled(engine);
    let directory = store.directory_within(&owner, &span()).unwrap();
    assert_eq!(directory.places, ["a", "inner"].map(|node| Place::Node(node.into())).into());
    for scope in [OwnerScope::whole(&directory), OwnerScope::of(&directory, |_| true)] {
        let search = Search::of(vec![scope.within(span())]);
        for order in [Order::Asc, Order::Desc] {
            let messages = read_all(&store, &search, order, 2).into_iter().map(|record| record.message);
            assert_eq!(Vec::from_iter(messages), ["a 20", "inner 30", "a 19"]);
        }
        assert_eq!(count(&store, &search), 3);
    }
}

pub fn forgetting_a_span_leaves_the_rest_of_its_blocks(engine: Arc<dyn Engine>) {
    let (store, owner) = filled(engine);
    store.forget_span(&owner, &span()).unwrap();
    for _ in 0..2 {
        assert_eq!(all_lines(&store), ["a 10", "a 19", "early 19", "a 20"]);
        merge(&store);
    }
    assert_eq!(
        store.directory(&owner).unwrap().places,
        ["a", "early"].map(|node| Place::Node(node.into())).into()
    );
}
