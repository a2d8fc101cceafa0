use uobject::prelude::*;

use super::{Aura, Mend, Sampler, Scorch, scorch};

#[test]
fn getters_accept_a_base_and_refuse_a_sibling() {
    let mut effect = InstancedStruct::<Aura>::new(scorch(3));
    effect.get_mut::<Aura>().unwrap().seconds = 9.0;
    assert_eq!(effect.get::<Scorch>().unwrap().seconds, 9.0);
    assert!(effect.get::<Mend>().is_none());
    assert_eq!(effect.struct_type(), Some(Scorch::static_struct()));
    let empty = InstancedStruct::<Aura>::default();
    assert!(empty.is_empty() && empty.get::<Aura>().is_none());
}

#[test]
fn copies_are_deep_and_equality_needs_one_type() {
    let effect = InstancedStruct::<Aura>::new(scorch(3));
    let mut copy = effect.clone();
    assert_eq!(copy, effect);
    copy.get_mut::<Scorch>().unwrap().words.push('!');
    assert_eq!(effect.get::<Scorch>().unwrap().words, "hot");
    assert_ne!(copy, effect);
    assert_ne!(
        InstancedStruct::untyped(Aura::default()),
        InstancedStruct::untyped(Mend::default())
    );
}

#[test]
fn a_payload_must_derive_from_the_base() {
    assert!(InstancedStruct::<Mend>::from_value(Value::new(scorch(1))).is_err());
    assert!(InstancedStruct::<Aura>::from_value(Value::new(3)).is_err());
    let object = ValueRef::of_object(&Sampler::default()).to_value();
    assert!(InstancedStructContainer::new().push_value(object).is_err());
}

#[test]
fn payloads_are_traced() {
    let mut heap = Heap::new();
    let [single, packed, loose] = [(); 3].map(|()| heap.add(Object::default()));
    let effect = InstancedStruct::new(Scorch { source: single, ..scorch(0) });
    let mut owner = Sampler { effect, ..Sampler::default() };
    owner.packed.push(Scorch { source: packed, ..scorch(0) });
    let owner = heap.add(owner);
    heap.add_to_root(owner);
    heap.collect();
    assert_eq!([single, packed, loose].map(|object| heap.is_valid(object)), [true, true, false]);
}

#[test]
fn a_container_behaves_like_a_vector() {
    let mut random = fastrand::Rng::with_seed(3);
    let (mut packed, mut model) = (InstancedStructContainer::new(), Vec::new());
    for step in 0..300 {
        let at = random.usize(..=model.len());
        let payload = match random.u8(..3) {
            0 => InstancedStruct::untyped(scorch(step)),
            1 => InstancedStruct::untyped(Mend { amount: step as u8, ..Mend::default() }),
            _ => {
                assert_eq!(packed.remove(at), (at < model.len()).then(|| model.remove(at)));
                continue;
            }
        };
        packed.push_value(payload.clone().into_value().unwrap()).unwrap();
        model.push(payload);
        packed = packed.clone();
        assert!(packed.iter().eq(model.iter().filter_map(InstancedStruct::value)));
    }
}
