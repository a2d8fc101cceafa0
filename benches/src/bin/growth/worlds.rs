//! Worlds, calls and delegates.

use uobject::Result;
use uobject::prelude::*;

use crate::Case;
use crate::meter::{Cost, constant, each, whole};
use crate::types::{Item, Pawn, items, world};

#[uclass(extends = Actor)]
struct Scout {
    #[uproperty(save_game)]
    follows: ObjectPtr<Scout>,
}

/// Streams out `count` levels, in each of which an actor refers to one of the level before.
fn stream_out(count: usize, is_oldest_first: bool) -> Result<Cost> {
    let (mut heap, world, _) = world(0)?;
    let design = heap.add(Level::default());
    (0..4).try_for_each(|_| design.spawn_actor::<Scout>(&mut heap).map(drop))?;
    let (mut levels, mut previous) = (Vec::new(), ObjectPtr::null());
    for at in 0..count {
        levels.push(world.load_level_as(&mut heap, design, &format!("Cell{at}"))?);
        let scout = levels[at].actors_of::<Scout>(&heap)[0];
        heap[scout].follows = std::mem::replace(&mut previous, scout);
    }
    let level = |at| levels[if is_oldest_first { at } else { count - 1 - at }];
    each(count, |at| world.stream_out(&mut heap, level(at)))
}

pub const CASES: &[Case] = &[
    ("spawn_actor", 10_000, |n| whole(n, || world(n))),
    ("tick, and actors_of", 10_000, |n| {
        let (mut heap, world, _) = world(n)?;
        whole(n, || Ok((world.tick(&mut heap, 0.1), world.actors_of::<Pawn>(&heap))))
    }),
    ("destroy each actor, and tick", 5_000, |n| {
        let (mut heap, world, pawns) = world(n)?;
        whole(n, || {
            pawns.iter().for_each(|pawn| pawn.destroy(&mut heap));
            Ok(world.tick(&mut heap, 0.1))
        })
    }),
    ("add_component, and destroy each", 2_000, |n| {
        let (mut heap, _, pawns) = world(1)?;
        whole(n, || {
            let all = (0..n).map(|_| pawns[0].add_component::<ActorComponent>(&mut heap));
            all.collect::<Result<Vec<_>, _>>()?.iter().for_each(|it| it.destroy(&mut heap));
            Ok(())
        })
    }),
    ("destroy each inherited component, newest first", 2_000, |n| {
        let (mut heap, world, _) = world(0)?;
        let prefab = heap.add(Pawn::default());
        (0..n).try_for_each(|_| prefab.add_component::<ActorComponent>(&mut heap).map(drop))?;
        let pawn = world.spawn_actor_from(&mut heap, prefab)?;
        let all = heap[pawn].components().to_vec();
        each(n, |at| Ok(all[n - 1 - at].destroy(&mut heap)))
    }),
    ("stream_out many levels, oldest first", 500, |n| stream_out(n, true)),
    ("stream_out many levels, newest first", 500, |n| stream_out(n, false)),
    ("duplicate one actor of many", 10_000, |n| {
        let (mut heap, _, pawns) = world(n)?;
        let level = heap.outer(pawns[0]).unwrap();
        constant(|at| heap.duplicate(pawns[at], level))
    }),
    ("paste many actors", 2_000, |n| {
        let (mut heap, world, pawns) = world(n)?;
        let text =
            heap.copy_objects(&Vec::from_iter(pawns.iter().map(|&it| ObjectId::from(it))))?;
        let options = LoadOptions::new().outer(heap.outer(pawns[0]).unwrap());
        whole(n, || {
            Ok((heap.paste_objects(text.as_bytes(), &options)?, world.tick(&mut heap, 0.1)))
        })
    }),
    ("load_level and unload_level, large", 5_000, |n| {
        let (mut heap, world, _) = world(0)?;
        let design = heap.add(Level::default());
        (0..n).try_for_each(|_| design.spawn_actor::<Pawn>(&mut heap).map(drop))?;
        whole(n, || {
            let level = world.load_level(&mut heap, design)?;
            Ok(world.unload_level(&mut heap, level))
        })
    }),
    ("load_level, many times", 500, |n| {
        let (mut heap, world, _) = world(0)?;
        let design = heap.add(Level::default());
        design.spawn_actor::<Pawn>(&mut heap)?;
        each(n, |_| world.load_level(&mut heap, design))
    }),
    ("save a world, load it, and shut_down", 5_000, |n| {
        let (mut heap, world, _) = world(n)?;
        whole(n, || {
            let copy = heap.load::<World>(&heap.save(world, Format::Binary)?)?.root;
            copy.tick(&mut heap, 0.1);
            Ok(copy.shut_down(&mut heap))
        })
    }),
    ("call and exec in a large heap", 20_000, |n| {
        let (mut heap, _, all) = items(n);
        constant(|at| {
            Ok((heap.call::<()>(all[at], "charge", (1,))?, heap.exec(all[at], "charge 1")?))
        })
    }),
    ("add listeners, broadcast, and remove them", 3_000, |n| {
        let (mut heap, root, all) = items(n);
        whole(n, || {
            all.iter().for_each(|&it| heap[root].on_used.add(it, Item::FN_CHARGE));
            heap.broadcast(root, |it| &it.on_used, (1,));
            Ok(all.iter().all(|&it| heap[root].on_used.remove(it, Item::FN_CHARGE)))
        })
    }),
    ("bind and unbind listeners", 3_000, |n| {
        let (mut heap, root, all) = items(n);
        whole(n, || {
            all.iter().try_for_each(|&to| heap.bind(root, |it| &mut it.on_used, to, "charge"))?;
            all.iter().try_for_each(|&to| heap.unbind(root, |it| &mut it.on_used, to, "charge"))
        })
    }),
    ("listen with closures, broadcast, and unlisten", 3_000, |n| {
        let (mut heap, root, all) = items(n);
        whole(n, || {
            let listen = |&owner| heap.listen(root, |it| &mut it.on_used, owner, |_, _| {});
            let handles = all.iter().map(listen).collect::<Result<Vec<_>>>()?;
            heap.broadcast(root, |it| &it.on_used, (1,));
            Ok(handles.into_iter().all(|it| heap.unlisten(it)))
        })
    }),
    ("broadcast after the listeners are collected", 10_000, |n| {
        let (mut heap, root, all) = items(n);
        all.iter().for_each(|&it| heap[root].on_used.add(it, Item::FN_CHARGE));
        heap[root].others.clear();
        heap.collect();
        constant(|_| Ok(heap.broadcast(root, |it| &it.on_used, (1,))))
    }),
    ("load_level and unload_level in a large world", 5_000, |n| {
        let (mut heap, world, _) = world(n)?;
        let design = heap.add(Level::default());
        design.spawn_actor::<Pawn>(&mut heap)?;
        constant(|_| {
            let level = world.load_level(&mut heap, design)?;
            world.unload_level(&mut heap, level)
        })
    }),
    ("spawn_actor_from, and world_of", 5_000, |n| {
        let (mut heap, world, pawns) = world(n)?;
        constant(|at| {
            let pawn = world.spawn_actor_from(&mut heap, pawns[at])?;
            Ok(heap.world_of(pawn))
        })
    }),
];
