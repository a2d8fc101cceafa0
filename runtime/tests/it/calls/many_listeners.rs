//! Delegates with more listeners than a plain list serves.

use uobject::prelude::*;

#[uclass(module = "Calls")]
pub struct Siren {
    #[uproperty]
    pub on_wail: MulticastDelegate,
    #[uproperty]
    pub nested: Vec<MulticastDelegate>,
    #[uproperty]
    pub kept: Vec<ObjectPtr<Citizen>>,
    pub woken: Vec<ObjectId>,
}

#[uclass(module = "Calls")]
pub struct Citizen;

#[uclass]
impl Citizen {
    #[ufunction]
    fn wake(this: ObjectPtr<Self>, heap: &mut Heap) {
        let siren = heap.typed_outer::<Siren>(this).unwrap();
        heap[siren].woken.push(this.into());
    }
}

fn town(size: usize) -> (Heap, ObjectPtr<Siren>, Vec<ObjectPtr<Citizen>>) {
    let mut heap = Heap::new();
    let siren = heap.add(Siren::default());
    heap.add_to_root(siren);
    let citizens = (0..size).map(|_| heap.add_in(siren, Citizen)).collect();
    (heap, siren, citizens)
}

fn wail(heap: &mut Heap, siren: ObjectPtr<Siren>) -> Vec<ObjectId> {
    heap.broadcast(siren, |it| &it.on_wail, ());
    std::mem::take(&mut heap[siren].woken)
}

#[test]
fn collected_listeners_are_dropped() {
    let (mut heap, siren, citizens) = town(100_000);
    citizens.iter().for_each(|&it| heap[siren].on_wail.add(it, Citizen::FN_WAKE));
    heap[siren].nested = vec![heap[siren].on_wail.clone()];
    heap[siren].kept.push(citizens[7]);
    assert_eq!(heap[siren].on_wail.bindings().len(), 100_000);
    heap.collect();
    assert_eq!(wail(&mut heap, siren), [citizens[7].into()]);
    heap.broadcast(siren, |it| &it.nested[0], ());
    let Siren { on_wail, nested, .. } = &heap[siren];
    assert_eq!((on_wail.bindings().len(), nested[0].bindings().len()), (1, 1));
}

#[test]
fn a_delegate_that_is_never_broadcast_does_not_grow_for_ever() {
    // One stays, so that the heap keeps its page of slots.
    let (mut heap, siren, stays) = town(1);
    heap[siren].kept = stays;
    for round in 0..200 {
        for _ in 0..100 {
            let citizen = heap.add_in(siren, Citizen);
            heap[siren].on_wail.add(citizen, Citizen::FN_WAKE);
        }
        heap.collect();
        assert!(heap[siren].on_wail.len() <= 400, "in round {round}");
    }
    let last = heap.add_in(siren, Citizen);
    heap.bind(siren, |it| &mut it.on_wail, last, "wake").unwrap();
    assert_eq!(heap[siren].on_wail.len(), 1);
}

#[test]
fn a_destroyed_listener_that_undo_brings_back_still_listens() {
    let (mut heap, siren, citizens) = town(100);
    citizens.iter().for_each(|&it| heap[siren].on_wail.add(it, Citizen::FN_WAKE));
    heap.transact("end", |heap| citizens.iter().for_each(|&it| heap.mark_as_garbage(it))).unwrap();
    assert!(wail(&mut heap, siren).is_empty() && heap.undo());
    assert_eq!(wail(&mut heap, siren).len(), 100);
}

#[test]
fn any_order_of_changes_keeps_the_order_of_calls() {
    let (mut heap, siren, citizens) = town(300);
    heap[siren].kept.clone_from(&citizens);
    let (mut model, mut seed) = (Vec::<ObjectId>::new(), 1_u64);
    for step in 0..20_000 {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let (citizen, dice) = (citizens[(seed >> 33) as usize % 300], (seed >> 20) % 100);
        let was_bound = model.contains(&citizen.into());
        assert_eq!(heap[siren].on_wail.contains(citizen, Citizen::FN_WAKE), was_bound);
        // It fills and empties by turns.
        if dice < [90, 2][step / 2_000 % 2] {
            match step % 3 {
                0 => heap[siren].on_wail.add(citizen, Citizen::FN_WAKE),
                1 => heap.bind(siren, |it| &mut it.on_wail, citizen, "wake").unwrap(),
                _ => heap.bind_property(siren, "on_wail", citizen, "wake").unwrap(),
            }
            model.extend((!was_bound).then_some(ObjectId::from(citizen)));
        } else {
            match step % 3 {
                0 => assert_eq!(heap[siren].on_wail.remove(citizen, Citizen::FN_WAKE), was_bound),
                1 => heap.unbind(siren, |it| &mut it.on_wail, citizen, "wake").unwrap(),
                _ => heap[siren].on_wail.remove_all(citizen),
            }
            model.retain(|&known| known != citizen.into());
        }
        assert_eq!(heap[siren].on_wail.len(), model.len());
        if step % 97 == 0 {
            assert!(heap[siren].on_wail.bindings().iter().map(|it| it.target()).eq(model.clone()));
            assert_eq!(wail(&mut heap, siren), model);
        }
    }
}

#[test]
fn what_is_saved_does_not_show_what_was_removed() {
    let saved = |removes: bool| {
        let (mut heap, siren, citizens) = town(200);
        heap[siren].kept.clone_from(&citizens);
        let added = citizens.iter().enumerate().filter(|(at, _)| removes || at % 5 != 0);
        added.for_each(|(_, &it)| heap[siren].on_wail.add(it, Citizen::FN_WAKE));
        citizens.iter().step_by(5).for_each(|&it| heap[siren].on_wail.remove_all(it));
        let copy = heap.duplicate(siren, heap.transient()).unwrap();
        assert_eq!(wail(&mut heap, copy).len(), 160);
        heap.save(siren, Format::Binary).unwrap()
    };
    assert_eq!(saved(true), saved(false));
}
