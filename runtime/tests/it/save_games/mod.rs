//! Save games of worlds, levels, actors and game instances.

mod golden;
mod patches;
mod plain_roots;
mod references;
mod refusals;
mod remade;
mod renames;
mod restoring;
mod state;
mod streaming;

use std::cell::RefCell;
use std::collections::HashMap;

use uobject::prelude::*;
use uobject::serial::{NoteKind, Report};
use uobject::{ErrorKind, Result};

const FORMATS: [Format; 2] = [Format::Binary, Format::Json];

thread_local! {
    static LOG: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

fn log() -> Vec<String> {
    LOG.take()
}

#[uclass(module = "Games", extends = ActorComponent)]
struct SgVitals {
    #[uproperty(save_game, default = 100)]
    hp: i32,
}

#[uclass(module = "Games", extends = ActorComponent)]
struct SgShield {
    #[uproperty(save_game)]
    charge: i32,
}

#[uclass(module = "Games")]
struct SgBag {
    #[uproperty(save_game)]
    coins: i32,
}

#[uclass(module = "Games", extends = Actor, blueprintable)]
struct SgMob {
    #[uproperty]
    speed: i32,
    #[uproperty(blueprint_read_write, meta(expose_on_spawn))]
    team: i32,
    #[uproperty(default_subobject = SgVitals)]
    vitals: ObjectPtr<SgVitals>,
    #[uproperty]
    partner: ObjectPtr<SgMob>,
    #[uproperty(blueprint_read_write, save_game)]
    kills: i32,
    #[uproperty(save_game)]
    target: ObjectPtr<SgMob>,
    #[uproperty(save_game)]
    watched: WeakObjectPtr<SgMob>,
    #[uproperty(save_game)]
    friend: SoftObjectPtr<SgMob>,
    #[uproperty(save_game)]
    grudges: HashMap<ObjectPtr<SgMob>, i32>,
    #[uproperty(save_game)]
    bag: ObjectPtr<SgBag>,
    #[uproperty(save_game)]
    on_hit: MulticastDelegate<(i32,)>,
}

#[uclass]
impl SgMob {
    #[ufunction(override)]
    fn begin_play(this: ObjectPtr<Self>, heap: &mut Heap) {
        let how = if heap[this].was_restored() { "is back" } else { "begins" };
        let line = format!("{} {how} with {}", heap.name_of(this), heap[this].kills);
        LOG.with_borrow_mut(|log| log.push(line));
    }

    #[ufunction(override)]
    fn end_play(this: ObjectPtr<Self>, heap: &mut Heap, _reason: EndPlayReason) {
        LOG.with_borrow_mut(|log| log.push(format!("{} ends", heap.name_of(this))));
    }

    #[ufunction]
    fn count(&mut self, kills: i32) {
        self.kills += kills;
    }
}

#[uclass(module = "Games", extends = SgMob)]
struct SgModded {
    #[uproperty(save_game)]
    mana: i32,
}

#[uclass(module = "Games", extends = Actor, transient)]
struct SgSpark {}

/// One run of a game that has the designs `Cave` and `Town`, each with the mobs `A` and `B`.
struct Run {
    heap: Heap,
    world: ObjectPtr<World>,
}

impl Run {
    fn new() -> Self {
        let mut heap = Heap::new();
        let world = heap.add(World::default());
        heap.add_to_root(world);
        let mut run = Self { heap, world };
        for name in ["Cave", "Town"] {
            let package = run.heap.new_package(format!("/Game/{name}")).unwrap();
            let design =
                run.heap.create(NewObject::<Level>::new().outer(package).name(name)).unwrap();
            run.heap.add_to_root(design);
            let [a, b] = ["A", "B"].map(|name| run.spawn_in(design, name));
            (run.heap[a].speed, run.heap[a].partner) = (3, b);
        }
        log();
        run
    }

    /// A run in which these levels have been loaded, in this order.
    fn with(levels: &[&str]) -> Self {
        let mut run = Self::new();
        levels.iter().for_each(|name| _ = run.load(name));
        log();
        run
    }

    fn design(&self, name: &str) -> ObjectPtr<Level> {
        self.heap.find(format!("/Game/{name}.{name}")).unwrap()
    }

    fn load(&mut self, name: &str) -> ObjectPtr<Level> {
        let design = self.design(name);
        self.world.load_level(&mut self.heap, design).unwrap()
    }

    fn spawn_in(&mut self, level: ObjectPtr<Level>, name: &str) -> ObjectPtr<SgMob> {
        level.spawn_actor_with(&mut self.heap, NewObject::new().name(name), |_, _| Ok(())).unwrap()
    }

    fn spawn(&mut self, name: &str) -> ObjectPtr<SgMob> {
        self.spawn_in(self.heap[self.world].persistent_level(), name)
    }

    /// The object at a path inside the world, such as `Cave.A`. A bare name is that of a spawned actor.
    fn find<T: UClass>(&self, path: &str) -> Option<ObjectPtr<T>> {
        let world = self.heap.path_of(self.world);
        let spawned = || self.heap.find(format!("{world}:persistent_level.{path}"));
        self.heap.find(format!("{world}:{path}")).or_else(spawned)
    }

    #[track_caller]
    fn mob(&self, path: &str) -> ObjectPtr<SgMob> {
        self.find(path).expect(path)
    }

    #[track_caller]
    fn at(&mut self, path: &str) -> &mut SgMob {
        let mob = self.mob(path);
        &mut self.heap[mob]
    }

    fn destroy(&mut self, path: &str) {
        self.mob(path).destroy(&mut self.heap);
        self.world.tick(&mut self.heap, 0.0);
    }

    /// Each actor in the order of ticking, as its level and its name.
    fn actors(&self) -> Vec<String> {
        let heap = &self.heap;
        let path = |&it: &ObjectPtr<Actor>| {
            format!("{}.{}", heap.name_of(heap.outer(it).unwrap()), heap.name_of(it))
        };
        let paths = heap[self.world].actors().iter().map(path);
        paths.map(|it| it.replace("persistent_level.", "")).collect()
    }

    fn save(&self, format: Format) -> Vec<u8> {
        self.heap.save_with(self.world, &SaveOptions::new(format).save_game()).unwrap()
    }

    fn json(&self) -> String {
        String::from_utf8(self.save(Format::Json)).unwrap()
    }

    fn try_restore(&mut self, save: impl AsRef<[u8]>) -> Result<Report> {
        let options = LoadOptions::new().existing(self.world);
        Ok(self.heap.load_with::<World>(save.as_ref(), &options)?.report)
    }

    /// Restores a save that must fit whole, and then collects, so that a missed reference shows.
    #[track_caller]
    fn restore(&mut self, save: impl AsRef<[u8]>) {
        let report = self.try_restore(save).unwrap();
        assert!(report.is_empty(), "{report}");
        self.heap.collect();
    }

    fn stream_out(&mut self, name: &str) {
        let level = self.find(name).unwrap();
        self.world.stream_out(&mut self.heap, level).unwrap();
        self.heap.collect();
    }

    #[track_caller]
    fn stream_in(&mut self, name: &str) {
        let report = self.world.stream_in(&mut self.heap, name).unwrap().report;
        assert!(report.is_empty(), "{report}");
    }
}

fn game(format: Format) -> SaveOptions {
    SaveOptions::new(format).save_game()
}
