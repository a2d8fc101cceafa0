//! Templates, variants and their overrides.

mod applying;
mod history;
mod lists;
mod overrides;
mod spawning;

use uobject::prelude::*;

#[ustruct(module = "Prefabs")]
pub struct PrefabStats {
    #[uproperty(edit_anywhere)]
    pub attack: i32,
    #[uproperty(edit_anywhere)]
    pub defence: i32,
}

#[ustruct(module = "Prefabs")]
pub struct PrefabWard {
    #[uproperty(edit_anywhere)]
    pub defence: i32,
    #[uproperty(edit_anywhere)]
    pub radius: i32,
}

#[uclass(module = "Prefabs")]
pub struct PrefabVitals {
    #[uproperty(edit_anywhere, default = 100)]
    pub hp: i32,
    #[uproperty(edit_anywhere)]
    pub mana: i32,
}

#[uclass(module = "Prefabs", default_to_instanced, edit_inline_new)]
pub struct PrefabPerk {
    #[uproperty(edit_anywhere)]
    pub tag: i32,
    #[uproperty(edit_anywhere)]
    pub power: i32,
    #[uproperty(edit_anywhere)]
    pub extras: Vec<ObjectPtr<PrefabPerk>>,
}

#[uclass(module = "Prefabs", extends = PrefabPerk)]
pub struct PrefabAura {}

#[uclass(module = "Prefabs", extends = Actor, edit_inline_new)]
pub struct PrefabMob {
    #[uproperty(edit_anywhere)]
    pub speed: i32,
    #[uproperty(edit_defaults_only)]
    pub tier: i32,
    #[uproperty(edit_instance_only)]
    pub post: i32,
    #[uproperty(edit_anywhere)]
    pub stats: PrefabStats,
    #[uproperty(edit_anywhere)]
    pub effect: InstancedStruct,
    #[uproperty(edit_anywhere)]
    pub levels: Vec<i32>,
    #[uproperty(edit_anywhere, default_subobject = PrefabVitals)]
    pub vitals: ObjectPtr<PrefabVitals>,
    #[uproperty(edit_anywhere)]
    pub perks: Vec<ObjectPtr<PrefabPerk>>,
    #[uproperty(edit_anywhere)]
    pub best: WeakObjectPtr<PrefabPerk>,
    #[uproperty(edit_anywhere, instanced)]
    pub pet: ObjectPtr<PrefabMob>,
    #[uproperty(edit_anywhere)]
    pub rival: ObjectPtr<PrefabMob>,
}

type Mob = ObjectPtr<PrefabMob>;

fn variant(heap: &mut Heap, base: Mob) -> Mob {
    heap.create(NewObject::from_template(base).as_template()).unwrap()
}

fn instance(heap: &mut Heap, base: Mob) -> Mob {
    heap.create(NewObject::from_template(base)).unwrap()
}

/// A template with the perks 1, 2 and 3, a variant of it, and an instance of that.
fn family() -> (Heap, [Mob; 3]) {
    let mut heap = Heap::new();
    let base = heap.create(NewObject::<PrefabMob>::new().as_template()).unwrap();
    (1..=3).for_each(|tag| add_perk(&mut heap, base, tag));
    heap[base].effect = InstancedStruct::untyped(PrefabStats::default());
    heap.clear_undo_history();
    let elite = variant(&mut heap, base);
    let placed = instance(&mut heap, elite);
    (heap, [base, elite, placed])
}

fn add_perk(heap: &mut Heap, mob: Mob, tag: i32) {
    let perk = heap.add(PrefabPerk { tag, ..PrefabPerk::default() });
    heap.edit(mob, "perks", Edit::Push(perk.into())).unwrap();
}

#[track_caller]
fn tags(heap: &Heap, mob: Mob) -> Vec<i32> {
    assert!(heap[mob].perks.iter().all(|&it| heap.outer(it) == Some(mob.upcast())));
    heap[mob].perks.iter().map(|&it| heap[it].tag).collect()
}

#[track_caller]
fn number(heap: &Heap, mob: Mob, path: &str) -> i32 {
    *heap.property(mob, path).unwrap()
}
