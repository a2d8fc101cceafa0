//! Save games of objects that are no part of a world, and point at its actors.

use super::*;

#[uclass(module = "Games")]
struct SgJournal {
    #[uproperty(save_game)]
    mobs: Vec<ObjectPtr<SgMob>>,
    #[uproperty(save_game)]
    watched: WeakObjectPtr<SgMob>,
    #[uproperty(save_game)]
    vitals: ObjectPtr<SgVitals>,
    #[uproperty(save_game)]
    world: ObjectPtr<World>,
    #[uproperty(save_game)]
    on_entry: MulticastDelegate<(i32,)>,
    #[uproperty(save_game)]
    bag: ObjectPtr<SgBag>,
}

fn played() -> (Run, ObjectPtr<SgJournal>) {
    let mut run = Run::with(&["Cave"]);
    let (placed, spawned) = (run.mob("Cave.A"), run.world.spawn_actor(&mut run.heap).unwrap());
    let (vitals, world) = (run.heap[placed].vitals, run.world);
    let (mobs, watched) = (vec![placed, spawned], placed.into());
    let journal = run.heap.add(SgJournal { mobs, watched, vitals, world, ..Default::default() });
    run.heap[journal].bag = run.heap.add_in(journal, SgBag { coins: 3 });
    run.heap[journal].on_entry.add(placed, SgMob::FN_COUNT);
    run.heap.add_to_root(journal);
    (run, journal)
}

#[track_caller]
fn expect_played(run: &mut Run, journal: ObjectPtr<SgJournal>, placed: &str) {
    let (heap, placed) = (&run.heap, run.mob(placed));
    let spawned = heap[run.world].persistent_level().actors_of(heap)[0];
    let it = &heap[journal];
    assert_eq!((&it.mobs[..], it.watched.get(heap)), (&[placed, spawned][..], Some(placed)));
    assert_eq!((it.vitals, it.world, heap[it.bag].coins), (heap[placed].vitals, run.world, 3));
    assert!(it.on_entry.contains(placed, SgMob::FN_COUNT));
}

#[test]
fn references_lead_to_the_playing_actors_also_after_a_patch() -> Result<()> {
    for format in [Format::Binary, Format::Json, Format::Text] {
        let (mut run, journal) = played();
        let world = run.save(Format::Binary);
        let save = run.heap.save_with(journal, &game(format).only_owned())?;
        run.heap[journal].mobs.clear();
        run.heap.load_with::<SgJournal>(&save, &LoadOptions::new().existing(journal).strict())?;
        expect_played(&mut run, journal, "Cave.A");

        let mut run = Run::new();
        run.heap.rename(run.heap.find::<SgMob>("/Game/Cave.Cave:A").unwrap(), "Alpha")?;
        let report = run.heap.load::<SgJournal>(&save)?.report;
        assert!(report.to_string().contains("restore its world first"), "{report}");
        run.restore(world);
        let journal = run.heap.load_with(&save, &LoadOptions::new().strict())?.root;
        expect_played(&mut run, journal, "Cave.Alpha");
    }
    Ok(())
}

#[test]
fn they_wait_for_a_level_that_is_streamed_out() -> Result<()> {
    for format in [Format::Binary, Format::Json, Format::Text] {
        for (is_out_when_saved, is_out_when_loaded) in [(true, true), (true, false), (false, true)]
        {
            let (mut old, journal) = played();
            let world = old.save(Format::Binary);
            is_out_when_saved.then(|| old.stream_out("Cave"));
            let (save, mut run) = (old.heap.save_with(journal, &game(format))?, Run::new());
            run.restore(world);
            is_out_when_loaded.then(|| run.stream_out("Cave"));
            let journal = run.heap.load_with(&save, &LoadOptions::new().strict())?.root;
            is_out_when_loaded.then(|| run.stream_in("Cave"));
            expect_played(&mut run, journal, "Cave.A");
        }
    }
    Ok(())
}

#[test]
fn an_actor_in_no_world_is_still_embedded() -> Result<()> {
    let mut heap = Heap::new();
    let mob = heap.add(SgMob { kills: 2, ..SgMob::default() });
    let journal = heap.add(SgJournal { mobs: vec![mob], ..Default::default() });
    let save = heap.save_with(journal, &game(Format::Binary))?;
    let loaded = heap.load::<SgJournal>(&save)?.root;
    let copy = heap[loaded].mobs[0];
    assert!(copy != mob && heap[copy].kills == 2);
    Ok(())
}
