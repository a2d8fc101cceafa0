//! Fragments with more to them than their properties show.

use super::*;

#[ustruct(module = "MassTests")]
#[derive(Debug, PartialEq)]
struct MassDye {
    #[uproperty(skip)]
    shade: u32,
}

#[ustruct(module = "MassTests")]
#[derive(Debug, PartialEq)]
struct MassCoat {
    cut: u32,
    #[uproperty]
    dyes: Vec<MassDye>,
}

#[test]
fn templates_share_a_value_only_if_every_field_is_equal() {
    let (mut heap, mass) = setup();
    let coats = [(1, 1), (2, 1), (1, 2), (1, 1)]
        .map(|(cut, shade)| MassCoat { cut, dyes: vec![MassDye { shade }] });
    let entities = coats.clone().map(|coat| {
        let template = heap.add(EntityTemplate::default());
        heap[template].shared.push(InstancedStruct::untyped(coat));
        mass.spawn_from(&mut heap, template, 1).unwrap()[0]
    });
    let shared = entities.map(|entity| heap[mass].get_shared::<MassCoat>(entity).unwrap());
    assert_eq!(shared, coats.each_ref());
    assert!(std::ptr::eq(shared[0], shared[3]));
}

#[derive(Clone, Debug)]
struct Tether(Entity);

struct NeverNull;

impl Adapter<Tether> for NeverNull {
    type Repr = Entity;

    fn to_repr(tether: &Tether) -> Entity {
        tether.0
    }

    fn from_repr(entity: Entity) -> uobject::Result<Tether> {
        if entity.is_null() {
            Err(uobject::Error::other("it is loose"))
        } else {
            Ok(Tether(entity))
        }
    }

    fn default_value() -> Tether {
        Tether(Entity::null())
    }
}

#[ustruct(module = "MassTests")]
struct MassTethered {
    #[uproperty(with = NeverNull)]
    to: Tether,
}

#[test]
fn a_restore_fails_whole_if_an_adapter_refuses_its_handles() {
    let (mut heap, mass) = setup();
    let posts = mass.spawn_batch(&mut heap, spots(0..2)).unwrap();
    mass.spawn(&mut heap, MassTethered { to: Tether(posts[0]) }).unwrap();
    mass.destroy(&mut heap, posts[0]).unwrap();
    let (snapshot, other) = (heap[mass].snapshot().unwrap(), heap.add(EntityManager::default()));
    let error = other.restore(&mut heap, snapshot).unwrap_err().to_string();
    assert!(error.contains("Tether") && error.contains("it is loose"), "{error}");
    assert!(heap[other].is_empty());
}
