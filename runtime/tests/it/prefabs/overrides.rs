//! What makes an override, and what ends one.

use uobject::ErrorKind;

use super::*;

const FIELDS: [(&str, &str); 5] = [
    ("speed", "tier"),
    ("stats.attack", "stats.defence"),
    ("effect.attack", "effect.defence"),
    ("vitals.hp", "vitals.mana"),
    ("perks[1].power", "perks[1].tag"),
];

#[test]
fn an_edit_overrides_one_field_until_a_reset_even_if_it_equals_the_base() {
    for (path, sibling) in FIELDS {
        let (mut heap, [base, elite, placed]) = family();
        let same = number(&heap, base, path);
        heap.edit_property(elite, path, same).unwrap();
        assert_eq!(heap.overrides(elite), [path]);
        assert!(heap.is_overridden(elite, path) && !heap.is_overridden(elite, sibling));
        assert!(heap.field(elite, path).unwrap().is_changed(&mut heap));

        heap.edit_property(base, path, 7).unwrap();
        heap.edit_property(base, sibling, 8).unwrap();
        assert_eq!([path, sibling].map(|it| number(&heap, placed, it)), [same, 8], "{path}");
        assert!(heap.overrides(placed).is_empty());

        heap.edit(elite, path, Edit::Reset).unwrap();
        assert_eq!((number(&heap, placed, path), heap.overrides(elite).len()), (7, 0));
        heap.edit_property(base, path, 9).unwrap();
        assert_eq!(number(&heap, placed, path), 9);
    }
}

#[test]
fn a_mark_is_an_override_and_a_reset_of_the_object_ends_all() {
    let (mut heap, [base, elite, _]) = family();
    for (path, _) in FIELDS {
        heap.set_overridden(elite, path, true).unwrap();
    }
    heap.edit_property(base, "speed", 4).unwrap();
    assert_eq!((heap[elite].speed, heap.overrides(elite).len()), (0, FIELDS.len()));
    assert!(["stats", "vitals", "perks"].iter().all(|it| heap.is_overridden(elite, *it)));
    heap.set_overridden(elite, "stats.attack", false).unwrap();
    assert!(!heap.is_overridden(elite, "stats"));

    heap.edit(elite, "", Edit::Reset).unwrap();
    assert_eq!((heap[elite].speed, heap.overrides(elite)), (4, vec![]));
    for path in ["", "sped", "perks[9].power"] {
        assert!(
            heap.set_overridden(elite, path, true).is_err() && !heap.is_overridden(elite, path)
        );
    }
}

#[test]
fn a_reset_of_one_field_of_an_overridden_struct_leaves_the_others() {
    let (mut heap, [base, elite, _]) = family();
    heap.edit_property(elite, "stats", PrefabStats { attack: 1, defence: 0 }).unwrap();
    heap.edit(elite, "stats.attack", Edit::Reset).unwrap();
    heap.edit_property(base, "stats", PrefabStats { attack: 5, defence: 6 }).unwrap();
    assert_eq!((heap[elite].stats.attack, heap[elite].stats.defence), (5, 0));
}

#[test]
fn a_plain_write_overrides_while_it_differs_from_what_was_inherited() {
    let (mut heap, [base, elite, placed]) = family();
    heap[placed].speed = 3;
    assert_eq!(heap.overrides(placed), ["speed"]);
    heap[placed].speed = 0;
    heap.edit_property(base, "speed", 1).unwrap();
    assert_eq!(heap[placed].speed, 1);

    // The base catches up with it and moves on.
    heap[elite].speed = 2;
    heap.edit_property(base, "speed", 2).unwrap();
    heap.edit_property(base, "speed", 3).unwrap();
    assert_eq!(heap[elite].speed, 2);
    (0..2).for_each(|_| assert!(heap.undo()));
    assert_eq!((heap[base].speed, heap[elite].speed), (1, 2));
}

#[test]
fn a_plain_write_to_the_base_makes_no_override() {
    let (mut heap, [base, elite, placed]) = family();
    (heap[base].speed, heap[base].tier) = (5, 1);
    heap[base].perks.pop();
    let later = instance(&mut heap, base);
    heap[base].speed = 6;
    assert_eq!([elite, later].map(|it| heap[it].speed), [0, 5]);
    assert!([elite, later].iter().all(|&it| heap.overrides(it).is_empty()));

    heap.edit_property(base, "speed", 7).unwrap();
    assert_eq!([elite, later, placed].map(|it| heap[it].speed), [7; 3]);
    assert_eq!((heap[elite].tier, heap.overrides(elite)), (0, vec![]));
    heap.undo();
    assert!([elite, later, placed].iter().all(|&it| heap.overrides(it).is_empty()));
    add_perk(&mut heap, base, 4);
    assert_eq!(tags(&heap, placed), [1, 2, 4]);
}

#[test]
fn other_containers_are_overridden_whole() {
    let (mut heap, [base, elite, placed]) = family();
    heap.edit_property(base, "levels", vec![1, 2]).unwrap();
    heap.edit_property(placed, "levels[0]", 5).unwrap();
    heap.edit_property(base, "levels[1]", 6).unwrap();
    assert_eq!((&heap[elite].levels[..], &heap[placed].levels[..]), (&[1, 6][..], &[5, 2][..]));
    assert_eq!(heap.overrides(placed), ["levels"]);
}

#[test]
fn a_new_payload_in_the_base_keeps_the_overrides_that_fit_it() {
    let (mut heap, [base, elite, placed]) = family();
    heap.edit_property(elite, "effect.defence", 4).unwrap();
    heap.edit_property(elite, "effect.attack", 5).unwrap();
    let ward = InstancedStruct::untyped(PrefabWard { defence: 1, radius: 2 });
    heap.edit_property(base, "effect", Value::new(ward)).unwrap();
    assert_eq!(["effect.defence", "effect.radius"].map(|it| number(&heap, placed, it)), [4, 2]);
    assert_eq!(heap.overrides(elite), ["effect.defence"]);
    heap.undo();
    assert_eq!((number(&heap, placed, "effect.attack"), heap.overrides(elite).len()), (5, 2));
}

#[test]
fn a_value_has_a_source() {
    let (mut heap, [base, elite, placed]) = family();
    heap.edit_property(base, "speed", 1).unwrap();
    heap.edit_property(elite, "stats.attack", 2).unwrap();
    heap.edit_property(elite, "vitals.hp", 3).unwrap();
    heap[placed].post = 4;
    let (defaults, vitals) = (heap.default_object::<PrefabMob>(), heap[elite].vitals);
    for (path, source) in [
        ("speed", ObjectId::from(base)),
        ("stats.attack", elite.into()),
        ("stats.defence", defaults.into()),
        ("vitals.hp", vitals.into()),
        ("post", placed.into()),
    ] {
        assert_eq!(ObjectId::from(heap.value_source(placed, path).unwrap()), source, "{path}");
    }
}

#[test]
fn a_duplicate_shares_the_template_and_the_overrides() {
    let (mut heap, [base, elite, placed]) = family();
    heap.edit_property(placed, "speed", 0).unwrap();
    heap.edit(placed, "perks[0]", Edit::Remove).unwrap();
    let [copy, sibling] = [placed, elite].map(|it| heap.duplicate(it, heap.transient()).unwrap());
    assert_eq!(heap.overrides(copy), ["speed", "perks"]);
    assert!(heap.is_template(sibling) && !heap.is_template(copy));

    heap.edit_property(placed, "post", 1).unwrap();
    heap.edit_property(elite, "tier", 2).unwrap();
    heap.edit_property(base, "speed", 3).unwrap();
    add_perk(&mut heap, base, 4);
    assert_eq!((heap[copy].post, heap[copy].tier, heap[copy].speed), (0, 2, 0));
    assert_eq!((heap[sibling].tier, heap[sibling].speed, tags(&heap, copy)), (0, 3, vec![2, 3, 4]));
}

#[test]
fn prefabs_nest_and_a_cycle_is_refused() {
    let (mut heap, [base, elite, placed]) = family();
    let wolf = heap.create(NewObject::<PrefabMob>::new().as_template()).unwrap();
    let pet = instance(&mut heap, wolf);
    heap.edit_property(base, "pet", pet).unwrap();
    heap.edit_property(elite, "pet.speed", 2).unwrap();
    heap.edit_property(wolf, "speed", 5).unwrap();
    heap.edit_property(wolf, "vitals.hp", 6).unwrap();
    add_perk(&mut heap, wolf, 7);
    assert_eq!([base, placed].map(|it| number(&heap, it, "pet.speed")), [5, 2]);
    assert_eq!(
        (number(&heap, placed, "pet.vitals.hp"), tags(&heap, heap[placed].pet)),
        (6, vec![7])
    );

    for (holder, template) in [(wolf, wolf), (wolf, elite), (base, elite)] {
        let (inner, before) = (instance(&mut heap, template), heap[holder].pet);
        let error = heap.edit_property(holder, "pet", inner).unwrap_err();
        assert_eq!((error.kind(), heap[holder].pet), (ErrorKind::NotAllowed, before));
        let error = heap.create(NewObject::from_template(template).outer(holder)).unwrap_err();
        assert!(error.to_string().contains("contain itself"), "{error}");
    }
}

#[test]
fn a_cycle_that_code_has_made_does_not_grow() {
    let (mut heap, [base, ..]) = family();
    let inner = instance(&mut heap, base);
    heap.reparent(inner, base).unwrap();
    heap[base].pet = inner;
    heap.edit_property(base, "speed", 2).unwrap();
    assert!(heap[inner].speed == 2 && heap[inner].pet.is_null());
}

#[test]
fn an_instance_keeps_its_templates_alive() {
    let (mut heap, [base, _, placed]) = family();
    heap.gc_settings_mut().verify = true;
    heap.add_to_root(placed);
    heap.collect();
    assert!(heap.why_alive(base).unwrap().to_string().contains("(template)"));
    heap.remove_from_root(placed);
    heap.collect();
    assert!(!heap.is_valid(base));
}
