//! Hooks on remote calls, and tick callbacks.

use std::sync::Mutex;

use uobject::call::HookAction;
use uobject::prelude::*;
use uobject::script::{FunctionDef, TypeBuilder, TypeDef};
use uobject::{Error, Extension, Result};

use super::assert_error;

#[uclass(blueprintable)]
struct HookedGun {
    #[uproperty]
    on_trigger: MulticastDelegate<(i32,)>,
    shots: Vec<i32>,
}

#[uclass]
impl HookedGun {
    #[ufunction(server, reliable)]
    fn fire(&mut self, power: i32) {
        self.shots.push(power);
    }

    #[ufunction(virtual, client, reliable)]
    fn recoil(&mut self, power: i32) {
        self.shots.push(-power);
    }

    #[ufunction]
    fn dry_fire(&mut self) {
        self.shots.push(0);
    }
}

#[uclass(extends = HookedGun)]
struct HookedCannon;

#[uclass]
impl HookedCannon {
    #[ufunction(override)]
    fn recoil(this: ObjectPtr<Self>, heap: &mut Heap, power: i32) {
        Self::super_recoil(this, heap, power * 10);
    }
}

#[derive(Default)]
struct Outbox(Mutex<Vec<(&'static str, Vec<Value>)>>);

impl Extension for Outbox {}

/// Sends `server` calls away, and only notes the others.
fn send(heap: &Heap, function: &Function, _: ObjectId, arguments: &[Value]) -> Result<HookAction> {
    if arguments == [Value::new(13)] {
        return Err(Error::other("unlucky"));
    }
    heap.extension::<Outbox>()
        .unwrap()
        .0
        .lock()
        .unwrap()
        .push((function.name(), arguments.to_vec()));
    let is_sent = function.flags().contains(FunctionFlags::SERVER);
    Ok(if is_sent { HookAction::Skip } else { HookAction::Run })
}

fn hooked_heap() -> Heap {
    let mut heap = Heap::new();
    heap.extension_mut::<Outbox>();
    heap.add_call_hook(send);
    heap
}

fn sent(heap: &mut Heap) -> Vec<(&'static str, Vec<Value>)> {
    std::mem::take(heap.extension_mut::<Outbox>().0.get_mut().unwrap())
}

#[test]
fn a_hook_takes_remote_calls_by_every_route() -> Result<()> {
    let burst = FunctionDef::new("burst");
    let burst = burst.body(|mut heap, this, _| heap.get_mut()?.call(this, "fire", (5,)));
    let builder =
        TypeBuilder::new("/Built/Guns").with(TypeDef::class("Rifle", "HookedGun").function(burst));
    let mut client = hooked_heap();
    let gun = client.create(NewObject::of(builder.register()?.subclass::<HookedGun>("Rifle")?))?;
    client[gun].on_trigger.add(gun, HookedGun::FN_FIRE);

    gun.fire(&mut client, 1);
    client.call::<()>(gun, "fire", (2,))?;
    client.call::<()>(gun, "fire", CallArgs::new().named("power", 3_u8))?;
    client.broadcast(gun, |gun| &gun.on_trigger, (4,));
    client.call::<()>(gun, "burst", ())?;
    gun.dry_fire(&mut client);
    assert_eq!(client[gun].shots, [0]);

    let mut server = Heap::new();
    let twin = server.add(HookedGun::default());
    for (name, arguments) in sent(&mut client) {
        server.call::<()>(twin, name, arguments)?;
    }
    twin.fire(&mut server, 6);
    assert_eq!(server[twin].shots, [1, 2, 3, 4, 5, 6]);
    Ok(())
}

#[test]
fn a_call_of_the_parents_version_is_not_a_new_call() {
    let mut heap = hooked_heap();
    let cannon = heap.add(HookedCannon::default());
    cannon.recoil(&mut heap, 2);
    assert_eq!(heap[cannon].shots, [-20]);
    assert_eq!(sent(&mut heap), [("recoil", vec![Value::new(2)])]);
}

#[test]
fn a_hooks_error_fails_the_call_before_the_body() {
    let mut heap = hooked_heap();
    let gun = heap.add(HookedGun::default());
    assert_error(heap.call::<()>(gun, "recoil", (13,)), &["unlucky"]);
    gun.recoil(&mut heap, 13);
    assert!(heap[gun].shots.is_empty());
}

#[test]
fn each_tick_callback_runs_once_a_tick() {
    #[derive(Default)]
    struct Ticks(Vec<(ObjectPtr<World>, f32)>);

    impl Extension for Ticks {}

    let mut heap = Heap::new();
    let worlds = [(); 2].map(|()| heap.add(World::default()));
    let callback: uobject::world::TickCallback =
        |heap, world, seconds| heap.extension_mut::<Ticks>().0.push((world, seconds));
    heap.on_world_tick(callback);
    heap.on_world_tick(callback);
    worlds[0].tick(&mut heap, 0.5);
    worlds[1].tick(&mut heap, 0.25);
    assert_eq!(heap.extension_mut::<Ticks>().0, [(worlds[0], 0.5), (worlds[1], 0.25)]);
}
