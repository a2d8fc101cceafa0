//! Subsystems. Every world of the tests would get these, so they take only owners of their own classes.

use super::*;

#[uclass(module = "Services", extends = World)]
pub(super) struct SvWorld {}

#[uclass(module = "Services", extends = GameInstance)]
struct SvGame {}

#[uclass(module = "Services", extends = WorldSubsystem, blueprintable, abstract)]
pub(super) struct SvService {}

#[uclass]
impl SvService {
    #[ufunction(override)]
    fn should_create(&self, heap: &Heap, owner: ObjectPtr<Object>) -> bool {
        heap.cast::<SvWorld>(owner).is_some()
    }
}

#[uclass(module = "Services", extends = SvService)]
pub(super) struct SvScore {
    #[uproperty(blueprint_read_write, save_game)]
    pub(super) points: i32,
    #[uproperty(save_game)]
    leader: ObjectPtr<SvBell>,
}

#[uclass]
impl SvScore {
    #[ufunction(override)]
    fn initialize(this: ObjectPtr<Self>, heap: &mut Heap) {
        say(format!("score begins with {}", heap[this].points));
        heap.world_of(this).unwrap().set_looping_timer(heap, this, Self::FN_AWARD, 10.0);
    }

    #[ufunction]
    fn award(&mut self) {
        self.points += 1;
    }

    #[ufunction(override)]
    fn deinitialize(&mut self) {
        say("score ends");
    }
}

/// It stands in for its base.
#[uclass(module = "Services", extends = SvScore)]
struct SvTeamScore {}

#[uclass(module = "Services", extends = SvService)]
struct SvBoard {}

/// It is made before the score, which it needs.
#[uclass(module = "Services", extends = SvBoard)]
struct SvBigBoard {}

#[uclass]
impl SvBoard {
    #[ufunction(override)]
    fn initialize(this: ObjectPtr<Self>, heap: &mut Heap) {
        heap.world_of(this).unwrap().subsystem::<SvScore>(heap);
        say("board begins");
    }

    #[ufunction(override)]
    fn tick(&mut self, delta_seconds: f32) {
        say(format!("board {delta_seconds}"));
    }

    #[ufunction(override)]
    fn deinitialize(&mut self) {
        say("board ends");
    }
}

#[uclass(module = "Services", extends = GameInstanceSubsystem)]
struct SvProfile {
    #[uproperty(save_game)]
    seconds: f32,
}

#[uclass]
impl SvProfile {
    #[ufunction(override)]
    fn should_create(&self, heap: &Heap, owner: ObjectPtr<Object>) -> bool {
        heap.cast::<SvGame>(owner).is_some()
    }

    #[ufunction(override)]
    fn tick(&mut self, delta_seconds: f32) {
        self.seconds += delta_seconds;
    }

    #[ufunction(override)]
    fn deinitialize(&mut self) {
        say("profile ends");
    }
}

#[uclass(module = "Services", extends = Actor)]
struct SvJudge {
    #[uproperty(save_game)]
    score: ObjectPtr<SvScore>,
}

pub(super) fn served() -> Run {
    let mut run = Run::new();
    run.heap.mark_as_garbage(run.world);
    run.heap.collect();
    run.world = run.heap.add(SvWorld::default()).upcast();
    run.heap.add_to_root(run.world);
    assert_eq!(heard(), "score begins with 0, board begins");
    run
}

impl Run {
    fn score(&mut self) -> &mut SvScore {
        let score = self.world.subsystem::<SvScore>(&mut self.heap);
        &mut self.heap[score]
    }
}

#[test]
fn they_are_made_tick_and_end_with_their_world() -> Result<()> {
    let mut run = served();
    let (world, score) = (run.world, run.world.subsystem::<SvScore>(&mut run.heap));
    run.heap.collect();
    assert_eq!(run.heap.class_of(score), SvTeamScore::class());
    assert_eq!(run.heap.objects::<SvService>().count(), 2);
    assert!(run.heap.create(NewObject::<SvScore>::new().outer(world)).is_err());

    run.ringing("a", 1.0, TimerMode::Once);
    world.set_time_dilation(&mut run.heap, 2.0)?;
    assert_eq!(run.tick(0.5), "a, board 1");
    world.set_paused(&mut run.heap, true);
    assert_eq!(run.tick(0.5), "");

    world.shut_down(&mut run.heap);
    assert_eq!(heard(), "board ends, score ends");
    assert!(!run.heap.is_valid(score) && world.subsystem::<SvScore>(&mut run.heap).is_null());
    assert!(run.heap.add(World::default()).subsystem::<SvScore>(&mut run.heap).is_null());
    Ok(())
}

#[test]
fn a_save_game_holds_them_and_their_timers() -> Result<()> {
    for format in FORMATS {
        let mut run = served();
        (run.score().points, run.score().leader) = (5, run.spawn("a"));
        run.tick(6.0);
        let save = run.save(format);
        run.tick(60.0);

        let mut made = Run::new();
        made.world = made.heap.load::<World>(&save)?.root;
        assert_eq!(made.tick(0.0), "score begins with 5, board begins, board 0");
        assert!(made.score().was_restored());
        let mut runs = [run, served(), made];
        for run in &mut runs[..2] {
            let score = run.world.subsystem::<SvScore>(&mut run.heap);
            run.restore(&save);
            assert_eq!((heard(), run.world.subsystem(&mut run.heap)), (String::new(), score));
        }
        for mut run in runs {
            run.tick(10.0);
            assert_eq!((run.score().points, run.score().leader), (6, run.bell("a")));
            assert_eq!(run.heap.objects::<SvService>().count(), 2);
        }
    }
    Ok(())
}

#[test]
fn one_that_the_save_lacks_starts_afresh_and_a_mod_may_be_off() {
    let mut run = served();
    run.score().points = 5;
    let save = String::from_utf8(run.save(Format::Json)).unwrap();
    assert!(run.try_restore(save.replace("Services.SvTeamScore", "Mod.Gone")).has_losses());
    assert_eq!((heard(), run.score().points), ("score ends, score begins with 0".into(), 0));

    let mut off = Run::new();
    let plain = save.replace("Services.SvWorld", "Engine.World");
    assert!(off.try_restore(plain.replace("Services.Sv", "Mod.Gone")).has_losses());
    let kept = String::from_utf8(off.save(Format::Json)).unwrap();
    run.restore(kept.replace("Mod.Gone", "Services.Sv"));
    assert_eq!(run.score().points, 5);
}

#[test]
fn a_level_refers_to_them_and_does_not_hold_them() -> Result<()> {
    let mut run = served();
    let level = run.world.add_level(&mut run.heap, "Court")?;
    let judge = level.spawn_actor::<SvJudge>(&mut run.heap)?;
    let score = run.world.subsystem(&mut run.heap);
    run.heap[judge].score = score;
    let save = run.heap.save_with(level, &SaveOptions::new(Format::Binary).save_game())?;
    (run.score().points, run.heap[judge].score) = (5, ObjectPtr::null());
    run.heap.load_with::<Level>(&save, &LoadOptions::new().existing(level))?;
    run.world.stream_out(&mut run.heap, level)?;
    let level = run.world.stream_in(&mut run.heap, "Court")?.root;
    let judge = level.actors_of::<SvJudge>(&run.heap)[0];
    assert_eq!((run.heap[judge].score, run.score().points), (score, 5));
    Ok(())
}

#[test]
fn a_full_save_and_a_copy_have_their_own() -> Result<()> {
    let mut run = served();
    run.score().points = 5;
    let (original, save) = (run.world, run.heap.save(run.world, Format::Json)?);
    let copy = run.heap.duplicate(original, run.heap.outer(original).unwrap())?;
    assert_eq!(heard(), "score begins with 5, board begins");
    let loaded = run.heap.load::<World>(&save)?.root;
    run.heap.load_with::<World>(&save, &LoadOptions::new().existing(copy))?;
    assert_eq!(heard(), "board ends, score ends");
    run.heap.load_with::<World>(&save, &LoadOptions::new().existing(original))?;
    assert_eq!(heard(), "board ends, score ends");
    for world in [copy, loaded, original] {
        run.world = world;
        assert_eq!(run.tick(1.0), "score begins with 5, board begins, board 1");
    }
    assert_eq!(run.heap.objects::<SvService>().count(), 6);
    Ok(())
}

#[test]
fn those_of_a_game_tick_once_a_frame_and_outlast_its_worlds() -> Result<()> {
    let mut heap = Heap::new();
    let game = heap.add(SvGame::default());
    let profile = game.subsystem::<SvProfile>(&mut heap);
    let worlds = [game.create_world(&mut heap)?, game.create_world(&mut heap)?];
    worlds[0].set_paused(&mut heap, true);
    [0, 1, 0, 1, 1].into_iter().for_each(|at| worlds[at].tick(&mut heap, 1.0));
    worlds[1].shut_down(&mut heap);
    worlds[0].tick(&mut heap, 0.0);
    let save = heap.save_with(game, &SaveOptions::new(Format::Binary).save_game())?;
    game.shut_down(&mut heap);
    assert!(heard() == "profile ends" && !heap.is_valid(worlds[0]) && !heap.is_valid(game));

    let mut heap = Heap::new();
    let game = heap.add(SvGame::default());
    let restored = game.subsystem::<SvProfile>(&mut heap);
    heap.load_with::<GameInstance>(&save, &LoadOptions::new().existing(game).strict())?;
    assert_eq!((heap[restored].seconds, heap.is_valid(profile)), (3.0, false));
    Ok(())
}
