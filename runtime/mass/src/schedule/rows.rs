//! Choosing the rows that a processor runs on.

use super::Node;
use crate::Entity;
use crate::query::Copies;
use crate::store::{Span, Store};

/// Adds a row to spans that are sorted by archetype, and then by row.
fn push(spans: &mut Vec<Span>, archetype: usize, row: usize) {
    match spans.last_mut() {
        Some(last) if last.archetype == archetype && last.rows.end >= row => {
            last.rows.end = row + 1
        }
        _ => spans.push(Span { archetype, rows: row..row + 1 }),
    }
}

/// The rows of the live ones among `entities`, each once.
pub(super) fn of_entities(store: &Store, entities: &[Entity]) -> Vec<Span> {
    let locations = entities.iter().filter_map(|&entity| store.slots.location(entity));
    let mut rows: Vec<_> = locations.map(|it| (it.archetype, it.row)).collect();
    rows.sort_unstable();
    let mut spans = Vec::new();
    rows.into_iter()
        .for_each(|(archetype, row)| push(&mut spans, archetype as usize, row as usize));
    spans
}

/// The places among the store's watches of those for the filters of `node`.
fn watches(node: &Node, store: &mut Store) -> Vec<usize> {
    let mut all: Vec<_> =
        node.query.filters.iter().map(|&it| store.watch(node.class, it)).collect();
    all.sort_unstable();
    all.dedup();
    all
}

/// Those of the rows of `spans` that pass every `Added` and `Changed` of `node`. All count as seen.
pub(super) fn changed(node: &Node, store: &mut Store, spans: &[Span]) -> Vec<Span> {
    let (watches, mut passed, mut counts) = (watches(node, store), Vec::new(), Vec::new());
    for Span { archetype: id, rows } in spans {
        let archetype = &store.archetypes[*id];
        counts.clear();
        for &at in &watches {
            let watch = &mut store.watches[at];
            if !watch.is_current(*id, archetype) {
                counts.resize(rows.len(), 0);
                watch.see(archetype, rows.clone(), |row| counts[row - rows.start] += 1);
                if rows.len() == archetype.entities.len() {
                    watch.set_current(*id, archetype);
                }
            }
        }
        let all = rows.clone().zip(&counts).filter(|(_, count)| **count == watches.len());
        all.for_each(|(row, _)| push(&mut passed, *id, row));
    }
    passed
}

/// Runs after the chunks of `node`, so that what they wrote to `spans` is no change to itself.
pub(super) fn accept_own_writes(
    node: &Node,
    store: &mut Store,
    spans: &[Span],
    has_seen_all: bool,
) {
    for at in watches(node, store) {
        let watch = &mut store.watches[at];
        if watch.filter.compare.is_some() && node.query.writes(watch.filter.ty) {
            for Span { archetype: id, rows } in spans {
                watch.see(&store.archetypes[*id], rows.clone(), |_| {});
                if has_seen_all {
                    watch.set_current(*id, &store.archetypes[*id]);
                }
            }
        }
    }
}

/// Copies the columns that `node` is about to write in `spans`, and also looks up.
pub(super) fn copy_looked_up(node: &Node, store: &Store, spans: &[Span]) -> Copies {
    let mut copies = Copies::default();
    if node.query.conflict(&node.lookup).is_none() {
        return copies;
    }
    for id in spans.chunk_by(|a, b| a.archetype == b.archetype).map(|it| it[0].archetype) {
        let archetype = &store.archetypes[id];
        if (node.entry.lookup.matches)(&archetype.signature) {
            for (at, &ty) in archetype.signature.own().iter().enumerate() {
                let clone = node.lookup.cloner(ty).filter(|_| node.query.writes(ty));
                copies.extend(clone.map(|clone| ((id, at), clone(&archetype.columns[at]))));
            }
        }
    }
    copies
}
