//! Instances that break a rule of their generic declaration. No heap can be made in a program that
//! has them, so this is one of its own.

use std::marker::PhantomData;

use uobject::prelude::*;

#[uclass]
struct Item;

#[ustruct]
struct Clamped<T> {
    #[uproperty(meta(clamp_min = 0))]
    value: T,
}

#[ustruct]
struct Switched<T> {
    #[uproperty]
    switch: T,
    #[uproperty(meta(edit_condition = switch))]
    value: u8,
}

#[derive(Clone, Default)]
struct Id<T>(PhantomData<T>);

#[ustruct]
struct Cache<T> {
    recent: Vec<T>,
    id: Option<Id<T>>,
    #[uproperty(untraced)]
    stale: Vec<T>,
}

#[ustruct]
struct Holder {
    #[uproperty]
    item: ObjectPtr<Item>,
}

#[ustruct]
struct Uses {
    #[uproperty]
    good: (Clamped<f32>, Switched<bool>, Cache<WeakObjectPtr<Item>>),
    #[uproperty]
    bad: (Clamped<String>, Switched<u8>, Cache<Holder>),
}

#[test]
fn start_up_names_each_instance_and_its_cure() {
    let error = registry().validate().unwrap_err();
    let faults: Vec<_> = error.faults().iter().map(ToString::to_string).collect();
    let expected = [
        ["Cache</Script/invalid_instances.Holder>", "`recent`", "add `#[uproperty]`"],
        ["Clamped<String>", "`value`", "has type `String`; remove the clamp"],
        ["Switched<u8>", "invalid_instances.rs:", "compare it, as in `switch > 0`"],
    ];
    assert_eq!(faults.len(), expected.len(), "{error}");
    for (fault, parts) in faults.iter().zip(expected) {
        assert!(parts.iter().all(|part| fault.contains(part)), "{fault}");
    }
}
