//! The rules of the arena: the champion fights each challenger, and then the level starts again.

use uobject::mass::EntityManager;
use uobject::prelude::*;

use crate::items::{self, LootRow};
use crate::pawns::Pawn;
use crate::progress::Progress;
use crate::records::Records;
use crate::swarm;

const SPECTATORS: u32 = 50_000;

/// One playing of the level.
#[ustruct]
pub struct Round {
    #[uproperty(save_game)]
    pub number: u32,
    #[uproperty(save_game)]
    level: ObjectPtr<Level>,
    /// Those who still stand, the champion first.
    #[uproperty(save_game)]
    fighters: Vec<ObjectPtr<Pawn>>,
}

/// The one root of the game. A save game of it holds its world, and what is marked here.
#[uclass(extends = GameInstance)]
pub struct Arena {
    #[uproperty(save_game)]
    pub progress: ObjectPtr<Progress>,
    #[uproperty(save_game)]
    pub round: Round,
    #[uproperty(save_game)]
    world: ObjectPtr<World>,
    #[uproperty(save_game)]
    crowd: ObjectPtr<EntityManager>,
    #[uproperty]
    loot: DataTable<LootRow>,
    /// The level as it was authored. Each round plays a copy.
    #[uproperty]
    pit: ObjectPtr<Level>,
    /// The seed of the next roll for loot.
    #[uproperty(save_game, default = 1)]
    luck: u64,
}

#[uclass]
impl Arena {
    pub fn open(
        heap: &mut Heap,
        progress: ObjectPtr<Progress>,
    ) -> uobject::Result<ObjectPtr<Self>> {
        let arena = Self {
            progress,
            loot: heap.load_table("/Game/Loot.csv")?.value,
            pit: heap.load_object("/Game/Pit.Pit")?,
            ..Self::default()
        };
        let arena = heap.add(arena);
        let world = arena.create_world(heap)?;
        (heap[arena].world, heap[arena].crowd) = (world, swarm::admit(heap, world, SPECTATORS)?);
        Ok(arena)
    }

    #[ufunction]
    pub fn play_frame(this: ObjectPtr<Self>, heap: &mut Heap, seconds: f32) -> uobject::Result<()> {
        let world = heap[this].world;
        if heap[this].round.is_over() {
            this.start_round(heap)?;
        }
        world.tick(heap, seconds);
        if heap[this].round.is_over() {
            this.end_round(heap)?;
        }
        Ok(())
    }

    #[ufunction]
    pub fn outcome(this: ObjectPtr<Self>, heap: &mut Heap) -> String {
        let Self { progress, world, .. } = heap[this];
        let records = world.subsystem::<Records>(heap);
        format!("{}, after {}", progress.describe(heap), heap[records].describe())
    }

    #[ufunction]
    fn start_round(this: ObjectPtr<Self>, heap: &mut Heap) -> uobject::Result<()> {
        let Self { world, crowd, pit, .. } = heap[this];
        let number = heap[this].round.number + 1;
        say!("\nRound {number}, before {SPECTATORS} spectators");

        let level = world.load_level(heap, pit)?;
        let fighters = level.actors_of::<Pawn>(heap);
        for &fighter in &fighters {
            heap[fighter].on_fallen.add(this, Self::FN_NOTE_FALL);
        }
        swarm::take_sides(heap, crowd, &fighters);
        heap[this].round = Round { number, level, fighters };
        this.pair_off(heap);
        Ok(())
    }

    #[ufunction]
    fn pair_off(this: ObjectPtr<Self>, heap: &mut Heap) {
        if let [champion, challenger, ..] = heap[this].round.fighters[..] {
            say!("{} ({}) steps up", heap.name_of(challenger), heap.class_of(challenger));
            heap[champion].foe = challenger.into();
            heap[challenger].foe = champion.into();
        }
    }

    #[ufunction]
    fn note_fall(this: ObjectPtr<Self>, heap: &mut Heap, fallen: ObjectPtr<Pawn>) {
        let Self { progress, round, loot, luck, .. } = &mut heap[this];
        if round.fighters.first() == Some(&fallen) {
            round.fighters.clear();
            return say!("The champion falls");
        }
        round.fighters.retain(|&fighter| fighter != fallen);
        let mut dice = fastrand::Rng::with_seed(*luck);
        let (progress, reward) = (*progress, items::roll(loot, &mut dice));
        *luck = dice.get_seed();
        heap[progress].kills += 1;
        let found = progress.receive(heap, reward);
        say!("{} falls and drops {found}", heap.name_of(fallen));
        this.pair_off(heap);
    }

    #[ufunction]
    fn end_round(this: ObjectPtr<Self>, heap: &mut Heap) -> uobject::Result<()> {
        let Self { world, crowd, progress, round: Round { level, .. }, .. } = heap[this];
        say!("{} spectators still have someone to cheer", swarm::cheering(heap, crowd));
        progress.settle_quest(heap)?;
        world.unload_level(heap, level)
    }
}

impl Round {
    pub fn is_over(&self) -> bool {
        self.fighters.len() < 2
    }
}
