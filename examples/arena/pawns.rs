//! Fighters. `Pawns.blueprint.json` adds the berserker. `Beasts.uobj` has a prefab of a rat and a
//! spiny variant of it, and `Pit.uobj` places both.

use uobject::prelude::*;

use crate::records::Records;

/// Hit points.
#[uclass(extends = ActorComponent, blueprint_type)]
pub struct Health {
    #[uproperty(edit_anywhere, blueprint_read_only, save_game, default = 30, meta(clamp_min = 1))]
    pub points: i32,
    /// Gives the damage, and who dealt it.
    #[uproperty(blueprint_assignable)]
    pub on_damaged: MulticastDelegate<(i32, ObjectPtr<Pawn>)>,
}

#[uclass]
impl Health {
    #[ufunction]
    pub fn damage(this: ObjectPtr<Self>, heap: &mut Heap, amount: i32, attacker: ObjectPtr<Pawn>) {
        if heap[this].points > 0 {
            heap[this].points -= amount;
            heap.broadcast(this, |health| &health.on_damaged, (amount, attacker));
        }
    }
}

/// Anything that fights.
#[uclass(extends = Actor, blueprintable)]
pub struct Pawn {
    #[uproperty(visible_anywhere, blueprint_read_only, default_subobject = Health)]
    pub health: ObjectPtr<Health>,
    #[uproperty(edit_anywhere, blueprint_read_only, category = "Combat", default = 6)]
    pub strength: i32,
    /// Whether half of each blow goes back to its dealer.
    #[uproperty(edit_anywhere, blueprint_read_only, category = "Combat")]
    pub has_thorns: bool,
    /// Seconds between blows.
    #[uproperty(edit_anywhere, category = "Combat", default = 1.0, meta(units = "s"))]
    pub recovery: f32,
    #[uproperty(edit_anywhere)]
    pub position: [f32; 2],
    /// Weak, so that a fallen foe can be collected.
    #[uproperty(save_game)]
    pub foe: WeakObjectPtr<Pawn>,
    #[uproperty(save_game)]
    pub on_fallen: MulticastDelegate<(ObjectPtr<Pawn>,)>,
}

#[uclass]
impl Pawn {
    /// How hard the next blow is.
    #[ufunction(blueprint_native_event)]
    pub fn blow(&self) -> i32 {
        self.strength
    }

    #[ufunction(override)]
    fn begin_play(this: ObjectPtr<Self>, heap: &mut Heap) {
        let Self { health, .. } = heap[this];
        // A closure is not saved, so a restored pawn binds it again here.
        let react = move |heap: &mut Heap, (amount, attacker)| this.react(heap, amount, attacker);
        heap.listen(health, |it| &mut it.on_damaged, this, react).expect("a pawn has its health");
        // After a restore, this leaves the timer that was saved as it is.
        let (world, recovery) = (heap.world_of(this).unwrap_or_default(), heap[this].recovery);
        world.set_looping_timer(heap, this, Self::FN_SWING, recovery);
        this.set_tick_enabled(heap, false);
    }

    #[ufunction]
    fn swing(this: ObjectPtr<Self>, heap: &mut Heap) {
        if let Some(foe) = heap[this].foe.get(heap) {
            let blow = this.blow(heap);
            say!("{} strikes {} for {blow}", heap.name_of(this), heap.name_of(foe));
            this.strike(heap, foe, blow);
        }
    }

    #[ufunction]
    fn strike(this: ObjectPtr<Self>, heap: &mut Heap, foe: ObjectPtr<Pawn>, amount: i32) {
        let Self { health, .. } = heap[foe];
        Records::note_blow(heap, this, amount);
        health.damage(heap, amount, this);
    }

    /// Two pawns with thorns call back into each other from here, until the damage dies away.
    #[ufunction]
    fn react(this: ObjectPtr<Self>, heap: &mut Heap, amount: i32, attacker: ObjectPtr<Pawn>) {
        if heap[heap[this].health].points <= 0 {
            this.destroy(heap);
            heap.broadcast(this, |pawn| &pawn.on_fallen, (this,));
        } else if heap[this].has_thorns && amount > 1 {
            say!("  thorns of {} return {}", heap.name_of(this), amount / 2);
            this.strike(heap, attacker, amount / 2);
        }
    }
}
