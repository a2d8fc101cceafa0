//! The rules of the arena: the champion fights each challenger, and then the level starts again.

use uobject::asset::LoadRequest;
use uobject::mass::EntityManager;
use uobject::prelude::*;

use crate::items::{self, LootRow, Quest};
use crate::pawns::Pawn;
use crate::progress::Progress;
use crate::{CONTENT, say, swarm};

const SPECTATORS: u32 = 50_000;

/// The one root of the game.
#[uclass]
pub struct Arena {
    #[uproperty]
    pub progress: ObjectPtr<Progress>,
    #[uproperty]
    pub crowd: ObjectPtr<EntityManager>,
    #[uproperty]
    world: ObjectPtr<World>,
    #[uproperty]
    loot: DataTable<LootRow>,
    /// The level as it was authored, and the copy that is being played.
    #[uproperty]
    design: ObjectPtr<Level>,
    #[uproperty]
    level: ObjectPtr<Level>,
    /// Those who still stand, the champion first.
    #[uproperty]
    fighters: Vec<ObjectPtr<Pawn>>,
    #[uproperty]
    is_round_over: bool,
    #[uproperty]
    pub rounds: u32,
    quest: Option<LoadRequest<Quest>>,
    dice: fastrand::Rng,
}

#[uclass]
impl Arena {
    pub fn open(
        heap: &mut Heap,
        progress: ObjectPtr<Progress>,
    ) -> uobject::Result<ObjectPtr<Self>> {
        let loot = std::fs::read(format!("{CONTENT}/Loot.csv"))?;
        let world = heap.add(World::default());
        let arena = Self {
            progress,
            world,
            crowd: heap.add_in(world, EntityManager::default()),
            loot: heap.import_table(&loot, &TableOptions::new())?.value,
            design: heap.load_object("/Game/Pit.Pit")?,
            dice: fastrand::Rng::with_seed(1),
            ..Self::default()
        };
        swarm::admit(heap, arena.crowd, SPECTATORS)?;
        let arena = heap.add(arena);
        arena.start_round(heap).map(|()| arena)
    }

    #[ufunction]
    pub fn play_frame(this: ObjectPtr<Self>, heap: &mut Heap, seconds: f32) -> uobject::Result<()> {
        let Self { world, crowd, .. } = heap[this];
        world.tick(heap, seconds);
        crowd.tick(heap, seconds)?;
        if heap[this].is_round_over {
            this.settle_quest(heap)?;
            this.start_round(heap)?;
        }
        Ok(())
    }

    #[ufunction]
    fn start_round(this: ObjectPtr<Self>, heap: &mut Heap) -> uobject::Result<()> {
        let Self { world, crowd, design, level, progress, .. } = heap[this];
        if heap.is_valid(level) {
            world.unload_level(heap, level)?;
        }
        let level = world.load_level(heap, design)?;
        let fighters: Vec<_> =
            heap[level].actors().iter().filter_map(|&actor| heap.cast::<Pawn>(actor)).collect();
        for &fighter in &fighters {
            heap[fighter].on_fallen.add(this, Self::FN_NOTE_FALL);
        }
        swarm::take_sides(heap, crowd, &fighters);
        let quest = heap[progress].quest;
        let quest = (!quest.is_null()).then(|| quest.load_async(heap));

        let arena = &mut heap[this];
        (arena.level, arena.fighters, arena.quest, arena.is_round_over) =
            (level, fighters, quest, false);
        arena.rounds += 1;
        say!("\nRound {}, before {SPECTATORS} spectators", arena.rounds);
        this.pair_off(heap);
        Ok(())
    }

    #[ufunction]
    fn pair_off(this: ObjectPtr<Self>, heap: &mut Heap) {
        let [champion, challenger, ..] = heap[this].fighters[..] else {
            heap[this].is_round_over = true;
            return;
        };
        say!("{} ({}) steps up", heap.name_of(challenger), heap.class_of(challenger));
        heap[champion].foe = challenger.into();
        heap[challenger].foe = champion.into();
    }

    #[ufunction]
    fn note_fall(this: ObjectPtr<Self>, heap: &mut Heap, fallen: ObjectPtr<Pawn>) {
        let arena = &mut heap[this];
        if arena.fighters[0] == fallen {
            arena.is_round_over = true;
            return say!("The champion falls");
        }
        arena.fighters.retain(|&fighter| fighter != fallen);
        let drop = items::roll(&arena.loot, &mut arena.dice).map(|row| row.reward.clone());
        let progress = arena.progress;
        heap[progress].kills += 1;
        let found = items::grant(heap, progress, &drop.unwrap_or_default());
        say!("{} falls and drops {found}", heap.name_of(fallen));
        this.pair_off(heap);
    }

    /// The quest has had the whole round to load.
    #[ufunction]
    fn settle_quest(this: ObjectPtr<Self>, heap: &mut Heap) -> uobject::Result<()> {
        let Some(mut request) = heap[this].quest.take() else { return Ok(()) };
        let (quest, progress) = (request.wait(heap)?, heap[this].progress);
        let (title, missing) =
            (heap[quest].title.clone(), heap[quest].kills.saturating_sub(heap[progress].kills));
        if missing > 0 {
            say!("\"{title}\" needs {missing} more");
            return Ok(());
        }
        heap[progress].quest = SoftObjectPtr::null();
        let prize = items::grant(heap, progress, &heap[quest].reward.clone());
        say!("\"{title}\" is done, for {prize}");
        Ok(())
    }
}
