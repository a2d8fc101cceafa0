//! The rules of the arena: the champion fights each challenger, and then the level starts again.

use uobject::mass::EntityManager;
use uobject::prelude::*;

use crate::items::{self, LootRow};
use crate::pawns::Pawn;
use crate::progress::Progress;
use crate::swarm;

const SPECTATORS: u32 = 50_000;

/// One playing of the level.
#[ustruct]
pub struct Round {
    #[uproperty]
    pub number: u32,
    #[uproperty]
    level: ObjectPtr<Level>,
    /// Those who still stand, the champion first.
    #[uproperty]
    fighters: Vec<ObjectPtr<Pawn>>,
}

/// The one root of the game.
#[uclass]
pub struct Arena {
    #[uproperty]
    pub progress: ObjectPtr<Progress>,
    #[uproperty]
    pub round: Round,
    #[uproperty]
    world: ObjectPtr<World>,
    #[uproperty]
    crowd: ObjectPtr<EntityManager>,
    #[uproperty]
    loot: DataTable<LootRow>,
    /// The level as it was authored. Each round plays a copy.
    #[uproperty]
    pit: ObjectPtr<Level>,
    dice: fastrand::Rng,
}

#[uclass]
impl Arena {
    pub fn open(
        heap: &mut Heap,
        progress: ObjectPtr<Progress>,
    ) -> uobject::Result<ObjectPtr<Self>> {
        let world = heap.add(World::default());
        let arena = Self {
            progress,
            world,
            crowd: swarm::admit(heap, world, SPECTATORS)?,
            loot: heap.load_table("/Game/Loot.csv")?.value,
            pit: heap.load_object("/Game/Pit.Pit")?,
            dice: fastrand::Rng::with_seed(1),
            ..Self::default()
        };
        Ok(heap.add(arena))
    }

    #[ufunction]
    pub fn play_frame(this: ObjectPtr<Self>, heap: &mut Heap, seconds: f32) -> uobject::Result<()> {
        let Self { world, crowd, .. } = heap[this];
        if heap[this].round.is_over() {
            this.start_round(heap)?;
        }
        world.tick(heap, seconds);
        crowd.tick(heap, seconds)?;
        if heap[this].round.is_over() {
            this.end_round(heap)?;
        }
        Ok(())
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
        let Self { progress, round, loot, dice, .. } = &mut heap[this];
        if round.fighters.first() == Some(&fallen) {
            round.fighters.clear();
            return say!("The champion falls");
        }
        round.fighters.retain(|&fighter| fighter != fallen);
        let (progress, reward) = (*progress, items::roll(loot, dice));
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
