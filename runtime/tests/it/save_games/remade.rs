//! Unmarked pointers to objects that have ended, and that a restore makes anew.

use super::*;

#[uclass(module = "Games")]
struct SgPortrait {
    #[uproperty]
    mob: ObjectPtr<SgMob>,
    #[uproperty]
    vitals: WeakObjectPtr<SgVitals>,
}

fn portrait(run: &mut Run, mob: ObjectPtr<SgMob>) -> ObjectPtr<SgPortrait> {
    let portrait = run.heap.add(SgPortrait { mob, vitals: run.heap[mob].vitals.into() });
    run.heap.add_to_root(portrait);
    portrait
}

/// The kills of the mob that it shows, whose own vitals it must show too.
fn shown(run: &Run, portrait: ObjectPtr<SgPortrait>) -> Option<i32> {
    let SgPortrait { mob, vitals } = &run.heap[portrait];
    let mob = run.heap.get(*mob)?;
    assert_eq!(vitals.get(&run.heap), Some(mob.vitals));
    Some(mob.kills)
}

#[test]
fn they_lead_to_spawned_and_placed_actors_and_their_components() -> Result<()> {
    let mut run = Run::with(&["Cave", "Town"]);
    let unnamed = run.world.spawn_actor::<SgMob>(&mut run.heap)?;
    let mobs = [unnamed, run.spawn("Named"), run.mob("Cave.A"), run.mob("Town.A")];
    mobs.iter().zip(0..).for_each(|(&mob, kills)| run.heap[mob].kills = kills);
    let (portraits, save) = (mobs.map(|it| portrait(&mut run, it)), run.save(Format::Binary));
    for _ in 0..3 {
        portraits[..3].iter().for_each(|&it| { run.heap[it].mob }.destroy(&mut run.heap));
        let town = run.find("Town").unwrap();
        run.world.unload_level(&mut run.heap, town)?;
        run.world.tick(&mut run.heap, 0.0);
        run.heap.collect();
        assert_eq!(portraits.map(|it| shown(&run, it)), [None; 4]);
        run.restore(&save);
        assert_eq!(portraits.map(|it| shown(&run, it)), [0, 1, 2, 3].map(Some));
    }
    Ok(())
}

#[test]
fn they_do_not_lead_to_a_later_actor_of_the_same_name() {
    let mut run = Run::with(&["Cave"]);
    let cave = run.find("Cave").unwrap();
    let first = run.spawn_in(cave, "Boss");
    let portrait = portrait(&mut run, first);
    run.save(Format::Binary);
    run.destroy("Cave.Boss");
    run.spawn_in(cave, "Boss");
    run.stream_out("Cave");
    run.stream_in("Cave");
    let save = run.save(Format::Binary);
    run.restore(&save);
    run.destroy("Cave.Boss");
    run.restore(&save);
    assert_eq!(shown(&run, portrait), None);
}

#[test]
fn they_outlast_many_saves_of_short_lived_actors() -> Result<()> {
    let mut run = Run::new();
    let hero = run.spawn("Hero");
    let (portrait, save) = (portrait(&mut run, hero), run.save(Format::Binary));
    run.destroy("Hero");
    for _ in 0..5 {
        let bullets = (0..500).map(|_| run.world.spawn_actor::<Actor>(&mut run.heap));
        let bullets: Vec<_> = bullets.collect::<Result<_>>()?;
        run.save(Format::Binary);
        bullets.iter().for_each(|it| it.destroy(&mut run.heap));
        run.world.tick(&mut run.heap, 0.0);
        run.heap.collect();
    }
    run.restore(save);
    assert_eq!(shown(&run, portrait), Some(0));
    Ok(())
}
