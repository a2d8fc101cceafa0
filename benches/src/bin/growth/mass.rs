//! Entities.

use uobject::Result;
use uobject::mass::{Entity, EntityManager, Shared};
use uobject::prelude::*;

use crate::Case;
use crate::meter::{constant, each, whole};
use crate::types::{Row, items};

#[ustruct]
#[derive(PartialEq)]
struct Squad {
    #[uproperty]
    number: usize,
}

fn entities(count: usize) -> Result<(Heap, ObjectPtr<EntityManager>, Vec<Entity>)> {
    let mut heap = Heap::new();
    let mass = heap.add(EntityManager::default());
    heap.add_to_root(mass);
    let all = mass.spawn_batch(&mut heap, (0..count).map(|_| Row::default()))?;
    Ok((heap, mass, all))
}

pub const CASES: &[Case] = &[
    ("Mass spawn, add, remove and destroy one", 20_000, |n| {
        let (mut heap, mass, all) = entities(n)?;
        constant(|at| {
            mass.spawn(&mut heap, Row::default())?;
            mass.add(&mut heap, all[at], Squad::default())?;
            mass.remove::<Squad>(&mut heap, all[at])?;
            mass.destroy(&mut heap, all[at])
        })
    }),
    ("Mass add_batch and destroy_batch", 20_000, |n| {
        let (mut heap, mass, all) = entities(n)?;
        whole(n, || {
            mass.add_batch(&mut heap, all.iter().map(|&it| (it, Squad::default())))?;
            mass.destroy_batch(&mut heap, &all)
        })
    }),
    ("Mass, many distinct shared values", 500, |n| {
        let (mut heap, mass, all) = entities(n)?;
        each(n, |number| mass.add(&mut heap, all[number], Shared(Squad { number })))
    }),
    ("Mass queued commands, and tick", 10_000, |n| {
        let (mut heap, mass, all) = entities(n)?;
        whole(n, || {
            all.iter().for_each(|&it| heap[mass].defer().destroy(it));
            mass.tick(&mut heap, 0.1)
        })
    }),
    ("Mass snapshot and restore", 10_000, |n| {
        let (mut heap, mass, _) = entities(n)?;
        whole(n, || {
            let snapshot = heap[mass].snapshot()?;
            mass.restore(&mut heap, snapshot)
        })
    }),
    ("Mass add_all, query and remove_batch", 20_000, |n| {
        let (mut heap, mass, all) = entities(n)?;
        whole(n, || {
            mass.add_all::<&Row>(&mut heap, Squad::default())?;
            assert_eq!(heap[mass].query::<&Squad>().count(), n);
            mass.remove_batch::<Squad>(&mut heap, &all)
        })
    }),
    ("Mass load of one entity in a large heap", 20_000, |n| {
        let (mut saved, mass, _) = entities(1)?;
        let bytes = mass.save(&mut saved, Format::Binary)?;
        let (mut heap, ..) = items(n);
        let mass = heap.add(EntityManager::default());
        constant(|_| mass.load(&mut heap, &bytes))
    }),
];
