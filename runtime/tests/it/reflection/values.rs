use std::collections::VecDeque;

use uobject::prelude::*;
use uobject::reflect::{View, ViewMut, type_of};

use super::{Aura, Outline, Sampler, sampler, scorch};

#[test]
fn a_copy_of_an_object_is_equal_and_has_no_unreflected_state() {
    let original = sampler();
    let copy = ValueRef::of_object(&original).to_value();
    assert_eq!(copy.as_ref(), ValueRef::of_object(&original));
    let copy = copy.take::<Sampler>().unwrap();
    assert_eq!((copy.scratch, &copy.queue, &copy.effect), (0, &original.queue, &original.effect));
}

#[test]
fn a_difference_in_any_property_is_seen() {
    let original = sampler();
    let blank = Sampler::default();
    let fields = ValueRef::of_object(&blank).as_struct().unwrap().fields();
    for (property, default) in fields.filter(|(of, _)| !["next", "watched"].contains(&of.name())) {
        let mut changed = sampler();
        let mut field = ValueMut::of_object(&mut changed).field(property.name()).unwrap();
        field.replace(default.to_value()).unwrap();
        assert_ne!(ValueRef::of_object(&changed), ValueRef::of_object(&original), "{property:?}");
    }
    assert_ne!(Value::new(0.0), Value::new(-0.0));
    assert_ne!(Value::new(1_u8), Value::new(1_i8));
}

#[test]
fn debug_output_reads_like_derived_output() {
    let value = (
        vec![Outline::Point, Outline::Circle { radius: 1.0 }, Outline::Label("x".into(), 2)],
        Some('c'),
    );
    assert_eq!(format!("{:?}", ValueRef::new(&value)), format!("{value:?}"));
    assert_eq!(format!("{:#?}", ValueRef::new(&value)), format!("{value:#?}"));
    let expected = r#"Scorch { seconds: 1.5, damage: 3, words: "hot", source: null }"#;
    assert_eq!(format!("{:?}", Value::new(scorch(3))), expected);
    assert_eq!(format!("{:?}", Value::new(sampler().seen)), "{1, 2, 3}");
}

#[test]
fn a_write_of_the_wrong_type_changes_nothing() {
    let mut aura = Aura::default();
    let error = ValueMut::new(&mut aura).replace(Value::new(1_u8)).unwrap_err();
    assert_eq!(error.to_string(), "expected a value of type `Aura`, but got `u8`");
    assert!(ValueMut::new(&mut aura).copy_from(ValueRef::new(&scorch(1))).is_err());
    assert_eq!(aura, Aura::default());
    assert!(ValueRef::new(&aura).downcast_ref::<f32>().is_none());
}

/// Runs seeded edits on a reflected list and on a plain one.
fn list_matches_a_vec<L: Reflect + Default + IntoIterator<Item = String>>(seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut list, mut model) = (L::default(), Vec::<String>::new());
    for step in 0..400 {
        let ViewMut::List(mut view) = ValueMut::new(&mut list).view() else { panic!("a list") };
        let (at, to) = (random.usize(..=model.len() + 1), random.usize(..=model.len()));
        match random.u8(..5) {
            0 | 1 => match view.insert(at, step.to_string().into()) {
                Ok(()) => model.insert(at, step.to_string()),
                Err(_) => assert!(at > model.len()),
            },
            2 => match view.remove(at) {
                Ok(removed) => assert_eq!(removed, Value::new(model.remove(at))),
                Err(_) => assert!(at >= model.len()),
            },
            3 => match view.move_element(at, to) {
                Ok(()) => {
                    let moved = model.remove(at);
                    model.insert(to, moved);
                }
                Err(_) => assert!(at.max(to) >= model.len()),
            },
            _ => {
                view.push_default().unwrap().set("new").unwrap();
                model.push("new".into());
            }
        }
        assert!(view.push(Value::new(1)).is_err());
        assert_eq!(list.clone().into_iter().collect::<Vec<_>>(), model);
    }
}

#[test]
fn lists_behave_like_vectors() {
    list_matches_a_vec::<Vec<String>>(1);
    list_matches_a_vec::<VecDeque<String>>(2);
}

#[test]
fn a_wrapped_deque_is_read_in_order() {
    let queue = sampler().queue;
    assert!(!queue.as_slices().1.is_empty());
    let View::List(list) = ValueRef::new(&queue).view() else { panic!("a list") };
    assert!(list.iter().map(|element| element.downcast_ref::<String>().unwrap()).eq(&queue));
}

#[test]
fn arrays_keep_their_length() {
    let mut value = Value::default_of(type_of::<[Option<String>; 40]>());
    let ViewMut::List(mut array) = value.as_mut().view() else { panic!("an array") };
    assert!(array.push_default().is_err() && array.remove(0).is_err() && array.clear().is_err());
    array.get(39).unwrap().set("last").unwrap();
    assert_eq!(value.take::<[Option<String>; 40]>().unwrap()[39].as_deref(), Some("last"));
}

#[uenum(module = "Reflection")]
#[derive(Debug, PartialEq)]
enum Sparse {
    Low = -5,
    Next,
    High = 70_000,
}

#[test]
fn every_variant_can_be_made_and_recognised() {
    let made: Vec<_> =
        Sparse::static_enum().variants().iter().map(|it| it.to_value().take().unwrap()).collect();
    assert_eq!([Sparse::Low, Sparse::Next, Sparse::High][..], made);
    assert_eq!(format!("{:?}", ValueRef::new(&made)), "[Low, Next, High]");

    let mut outline = Outline::Label("old".into(), 1);
    let ViewMut::Enum(mut view) = ValueMut::new(&mut outline).view() else { panic!("an enum") };
    assert!(view.set_variant(&Sparse::static_enum().variants()[0]).is_err());
    view.set_variant(Outline::static_enum().variant("circle").unwrap()).unwrap();
    assert_eq!(outline, Outline::Circle { radius: 0.0 });
}

#[ustruct(module = "Reflection")]
#[repr(align(256))]
struct Aligned {
    #[uproperty]
    byte: u8,
}

#[test]
fn over_aligned_values_are_aligned() {
    let value = Value::new(Aligned { byte: 3 }).clone();
    let aligned = value.downcast_ref::<Aligned>().unwrap();
    assert!(std::ptr::from_ref(aligned).is_aligned() && aligned.byte == 3);

    let mut packed = InstancedStructContainer::new();
    packed.push(scorch(1));
    packed.push(Aligned { byte: 4 });
    packed.remove(0);
    let aligned = packed.get::<Aligned>(0).unwrap();
    assert!(std::ptr::from_ref(aligned).is_aligned() && aligned.byte == 4);
}

#[test]
fn hashed_keys_compare_by_their_spelling() {
    let set = |names: [&str; 2]| Value::new(std::collections::HashSet::from(names.map(Name::from)));
    assert_eq!(set(["fire", "Ice"]), set(["Ice", "fire"]));
    assert_ne!(set(["fire", "Ice"]), set(["fire", "ice"]));
}

/// Equal by its `id` alone.
#[ustruct(module = "Reflection")]
struct Stack {
    #[uproperty]
    id: u8,
    #[uproperty]
    count: u8,
}

impl PartialEq for Stack {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Stack {}

impl std::hash::Hash for Stack {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

#[test]
fn hashed_keys_compare_exactly_whatever_their_own_eq_says() {
    use std::collections::{HashMap, HashSet};
    let set = |count| Value::new(HashSet::from([Stack { id: 1, count }]));
    let map = |count| Value::new(HashMap::from([(Stack { id: 1, count }, 0)]));
    let names = |name: &str| Value::new(HashSet::from([(Name::from(name), 0)]));
    assert_eq!((set(1), map(1), names("Fire")), (set(1), map(1), names("Fire")));
    assert_ne!(set(1), set(50));
    assert_ne!(map(1), map(50));
    assert_ne!(names("Fire"), names("FIRE"));
}
