//! References among an object and its children follow copies, templates and replacements.

use std::collections::{HashMap, HashSet};

use uobject::ErrorKind;
use uobject::prelude::*;

#[uclass(module = "Kin", edit_inline_new)]
struct KinPart {
    #[uproperty(edit_anywhere)]
    n: i32,
    #[uproperty(edit_anywhere)]
    peer: ObjectPtr<KinPart>,
    #[uproperty(edit_anywhere, instanced)]
    inner: ObjectPtr<KinPart>,
}

#[uclass(module = "Kin", extends = KinPart)]
struct KinGear {}

#[ustruct(module = "Kin")]
struct KinSlot {
    #[uproperty(edit_anywhere)]
    count: i32,
    #[uproperty(transient)]
    cache: i32,
}

#[uclass(module = "Kin", edit_inline_new)]
struct KinRig {
    #[uproperty(edit_anywhere)]
    focus: ObjectPtr<KinPart>,
    #[uproperty(edit_anywhere)]
    watched: WeakObjectPtr<KinPart>,
    #[uproperty(edit_anywhere, instanced)]
    one: ObjectPtr<KinPart>,
    #[uproperty(edit_anywhere, instanced)]
    parts: Vec<ObjectPtr<KinPart>>,
    #[uproperty(edit_anywhere, default_subobject = KinPart)]
    body: ObjectPtr<KinPart>,
    #[uproperty(edit_anywhere, instanced)]
    bag: HashSet<ObjectPtr<KinPart>>,
    #[uproperty(edit_anywhere)]
    wear: HashMap<ObjectPtr<KinPart>, i32>,
    #[uproperty(edit_anywhere)]
    slots: Vec<KinSlot>,
    #[uproperty(edit_anywhere, duplicate_transient)]
    serial: i32,
    #[uproperty(edit_anywhere, meta(clamp_max = 10))]
    marks: HashSet<i32>,
    #[uproperty(edit_anywhere)]
    label: String,
}

#[uclass(module = "Kin", extends = KinRig)]
struct KinCrane {
    #[uproperty(edit_anywhere)]
    reach: i32,
}

#[uclass(module = "Kin")]
struct KinYard {
    #[uproperty(edit_anywhere, instanced)]
    rig: ObjectPtr<KinRig>,
}

/// Fills a rig with children that refer to each other, forwards and backwards.
fn furnish(heap: &mut Heap, rig: ObjectPtr<KinRig>) {
    let [one, first, second, bagged] =
        [1, 2, 3, 4].map(|n| heap.add_in(rig, KinPart { n, ..KinPart::default() }));
    (heap[one].peer, heap[first].peer, heap[second].peer) = (first, second, one);
    let it = &mut heap[rig];
    (it.one, it.parts, it.focus, it.watched) = (one, vec![first, second], first, it.body.into());
    (it.bag, it.wear) = ([bagged].into(), [(second, 7)].into());
}

fn rig(heap: &mut Heap) -> ObjectPtr<KinRig> {
    let rig = heap.add(KinRig::default());
    furnish(heap, rig);
    rig
}

#[track_caller]
fn assert_is_furnished(heap: &Heap, rig: ObjectPtr<KinRig>) {
    let it = &heap[rig];
    let (one, first, second) = (it.one, it.parts[0], it.parts[1]);
    assert!([one, first, second, it.body].iter().all(|&part| heap.is_inside(part, rig)));
    assert_eq!([one, first, second].map(|part| heap[part].n), [1, 2, 3]);
    assert_eq!([one, first, second].map(|part| heap[part].peer), [first, second, one]);
    assert_eq!((it.focus, it.watched.get(heap)), (first, Some(it.body)));
    assert_eq!((it.wear.get(&second), heap.name_of(it.body).as_str()), (Some(&7), "body"));
}

fn changed(heap: &mut Heap, rig: ObjectPtr<KinRig>) -> Vec<String> {
    let fields = heap.field(rig, "").unwrap().children(heap);
    fields.iter().filter(|field| field.is_changed(heap)).map(|it| it.path().to_string()).collect()
}

#[test]
fn a_pasted_object_refers_to_its_own_children() {
    let mut heap = Heap::new();
    let (source, empty) = (rig(&mut heap), heap.add(KinRig { serial: 9, ..KinRig::default() }));
    let text = heap.field(source, "").unwrap().copy(&heap).unwrap();
    for target in [empty, source] {
        heap.edit(target, "", Edit::Paste(text.clone())).unwrap();
        assert_is_furnished(&heap, target);
    }
    assert_eq!(heap[empty].serial, 9);

    // This child is owned only by its Outer.
    heap[source].focus = heap.add_in(source, KinPart { n: 8, ..KinPart::default() });
    let text = heap.field(source, "").unwrap().copy(&heap).unwrap();
    heap.edit(empty, "", Edit::Paste(text)).unwrap();
    assert!(heap.is_inside(heap[empty].focus, empty) && heap[heap[empty].focus].n == 8);
}

#[test]
fn an_instance_refers_to_its_own_children_and_follows_its_template() {
    let mut heap = Heap::new();
    let template = rig(&mut heap);
    heap[template].slots.push(KinSlot { count: 1, cache: 5 });
    let instance = heap.create(NewObject::from_template(template)).unwrap();
    assert_eq!(changed(&mut heap, instance), [""; 0]);

    for list in ["parts", "slots"] {
        heap.edit(template, list, Edit::Add).unwrap();
    }
    assert_eq!((heap[instance].parts.len(), heap[instance].slots.len()), (3, 2));
    assert_is_furnished(&heap, instance);

    let (second, body) = (heap[template].parts[1], heap[template].body);
    heap.edit_property(template, "focus", second).unwrap();
    heap.edit_property(template, "one.peer", body).unwrap();
    let it = &heap[instance];
    assert_eq!((it.focus, heap[it.one].peer), (it.parts[1], it.body));
    assert_eq!(changed(&mut heap, instance), [""; 0]);
}

#[test]
fn a_reset_keeps_references_among_children() {
    for path in ["", "parts"] {
        let mut heap = Heap::new();
        let template = rig(&mut heap);
        let instance = heap.create(NewObject::from_template(template)).unwrap();
        heap.edit_property(instance, "parts[0].n", 50).unwrap();
        heap.edit(instance, "focus", Edit::Clear).unwrap();
        heap.edit(instance, "focus", Edit::Reset).unwrap();
        let before = heap[instance].parts[0];
        assert_eq!(heap[instance].focus, before);

        heap.edit(instance, path, Edit::Reset).unwrap();
        assert_is_furnished(&heap, instance);
        assert_eq!(changed(&mut heap, instance), [""; 0]);
        heap.undo();
        assert_eq!((heap[instance].focus, heap[before].n), (before, 50));
    }
}

#[test]
fn a_default_subobject_keeps_its_name() {
    let mut heap = Heap::new();
    let rig = heap.new_object::<KinRig>(heap.transient());
    let body = heap[rig].body;
    heap.edit_property(rig, "body.n", 5).unwrap();
    heap.edit(rig, "body", Edit::Reset).unwrap();
    assert_eq!((heap[rig].body, heap[body].n), (body, 0));
    for edit in [Edit::SetClass(KinGear::class()), Edit::Reset] {
        heap.edit(rig, "body", edit).unwrap();
        assert_eq!(heap.find_child(rig, "body"), Some(heap[rig].body.upcast()));
    }
    heap.undo();
    heap.undo();
    assert_eq!((heap[rig].body, heap.find_child(rig, "body")), (body, Some(body.upcast())));
}

#[test]
fn a_new_class_carries_references_among_children() {
    let mut heap = Heap::new();
    let yard = heap.add(KinYard::default());
    let old = heap.add_in(yard, KinRig::default());
    heap[yard].rig = old;
    furnish(&mut heap, old);
    heap.edit(yard, "rig", Edit::SetClass(KinCrane::class())).unwrap();
    assert_ne!(heap[yard].rig, old);
    assert_is_furnished(&heap, heap[yard].rig);
}

#[test]
fn an_inline_object_that_has_an_owner_is_copied() {
    let mut heap = Heap::new();
    let (a, b) = (rig(&mut heap), heap.add(KinRig::default()));
    let (taken, free) = (heap[a].one, heap.add(KinPart::default()));
    heap.edit_property(b, "one", taken).unwrap();
    let copy = heap[b].one;
    assert!(heap.is_inside(copy, b) && heap[copy].n == 1);
    for part in [copy, free] {
        heap.edit(b, "parts", Edit::Push(part.into())).unwrap();
    }
    assert!(heap[b].parts[0] != copy && heap[b].parts[1] == free);
    let reversed = Vec::from_iter(heap[b].parts.iter().rev().copied());
    heap.edit_property(b, "parts", Value::new(reversed.clone())).unwrap();
    assert_eq!(heap[b].parts, reversed);
}

#[test]
fn a_class_default_reaches_what_a_template_of_a_base_lacks() {
    let mut heap = Heap::new();
    let template = rig(&mut heap);
    let crane = heap.create(NewObject::<KinCrane>::new().template(template)).unwrap();
    let defaults = heap.default_object::<KinCrane>();
    heap.edit_property(defaults, "reach", 5).unwrap();
    heap.edit_property(defaults, "label", "crane").unwrap();
    assert_eq!((heap[crane].reach, &*heap[crane].label), (5, ""));
}

#[test]
fn a_long_chain_of_inline_objects_is_compared() {
    let mut heap = Heap::new();
    let template = heap.add(KinRig::default());
    for _ in 0..20_000 {
        let inner = heap[template].one;
        heap[template].one = heap.add_in(template, KinPart { inner, ..KinPart::default() });
    }
    let instance = heap.create(NewObject::from_template(template)).unwrap();
    assert_eq!(changed(&mut heap, instance), [""; 0]);
}

#[test]
fn an_edit_loses_nothing_by_the_way() {
    let mut heap = Heap::new();
    let (rig, gone) = (rig(&mut heap), heap.add(KinPart::default()));
    heap.mark_as_garbage(gone);
    assert_eq!(
        heap.edit_property(rig, "focus", gone).unwrap_err().kind(),
        ErrorKind::InvalidHandle
    );
    let marks = Value::new(HashSet::from([20, 30]));
    assert_eq!(heap.edit_property(rig, "marks", marks).unwrap_err().kind(), ErrorKind::OutOfRange);
    heap[rig].label = "old".into();
    heap.edit(rig, "label", Edit::Clear).unwrap();
    assert_eq!(heap[rig].label, "");
}
