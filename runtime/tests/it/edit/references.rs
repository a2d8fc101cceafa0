//! References among an object and its children follow copies, templates and replacements.

use std::collections::{HashMap, HashSet};

use uobject::ErrorKind;
use uobject::prelude::*;

#[uclass(module = "References", edit_inline_new)]
struct RefPart {
    #[uproperty(edit_anywhere)]
    n: i32,
    #[uproperty(edit_anywhere)]
    peer: ObjectPtr<RefPart>,
    #[uproperty]
    gear: ObjectPtr<RefGear>,
    #[uproperty(edit_anywhere, instanced)]
    inner: ObjectPtr<RefPart>,
}

#[uclass(module = "References", extends = RefPart)]
struct RefGear {}

#[ustruct(module = "References")]
struct RefSlot {
    #[uproperty(edit_anywhere)]
    count: i32,
    #[uproperty(transient)]
    cache: i32,
}

#[uclass(module = "References", edit_inline_new)]
struct RefRig {
    #[uproperty(edit_anywhere)]
    focus: ObjectPtr<RefPart>,
    #[uproperty(edit_anywhere)]
    watched: WeakObjectPtr<RefPart>,
    #[uproperty(edit_anywhere, instanced)]
    one: ObjectPtr<RefPart>,
    #[uproperty(edit_anywhere, instanced)]
    parts: Vec<ObjectPtr<RefPart>>,
    #[uproperty(edit_anywhere, default_subobject = RefPart)]
    body: ObjectPtr<RefPart>,
    #[uproperty(edit_anywhere, instanced)]
    bag: HashSet<ObjectPtr<RefPart>>,
    #[uproperty(edit_anywhere)]
    wear: HashMap<ObjectPtr<RefPart>, i32>,
    #[uproperty(edit_anywhere)]
    slots: Vec<RefSlot>,
    #[uproperty(edit_anywhere, duplicate_transient)]
    serial: i32,
    #[uproperty(edit_anywhere, meta(clamp_max = 10))]
    marks: HashSet<i32>,
    #[uproperty(edit_anywhere)]
    label: String,
}

#[uclass(module = "References", extends = RefRig)]
struct RefCrane {
    #[uproperty(edit_anywhere)]
    reach: i32,
}

#[uclass(module = "References")]
struct RefYard {
    #[uproperty(edit_anywhere, instanced)]
    rig: ObjectPtr<RefRig>,
}

/// Fills a rig with children that refer to each other, forwards and backwards.
fn furnish(heap: &mut Heap, rig: ObjectPtr<RefRig>) {
    let [one, first, second, bagged] =
        [1, 2, 3, 4].map(|n| heap.add_in(rig, RefPart { n, ..RefPart::default() }));
    (heap[one].peer, heap[first].peer, heap[second].peer) = (first, second, one);
    let it = &mut heap[rig];
    (it.one, it.parts, it.focus, it.watched) = (one, vec![first, second], first, it.body.into());
    (it.bag, it.wear) = ([bagged].into(), [(second, 7)].into());
}

fn rig(heap: &mut Heap) -> ObjectPtr<RefRig> {
    let rig = heap.add(RefRig::default());
    furnish(heap, rig);
    rig
}

#[track_caller]
fn assert_is_furnished(heap: &Heap, rig: ObjectPtr<RefRig>) {
    let it = &heap[rig];
    let (one, first, second) = (it.one, it.parts[0], it.parts[1]);
    assert!([one, first, second, it.body].iter().all(|&part| heap.is_inside(part, rig)));
    assert_eq!([one, first, second].map(|part| heap[part].n), [1, 2, 3]);
    assert_eq!([one, first, second].map(|part| heap[part].peer), [first, second, one]);
    assert_eq!((it.focus, it.watched.get(heap)), (first, Some(it.body)));
    assert_eq!((it.wear.get(&second), heap.name_of(it.body).as_str()), (Some(&7), "body"));
}

fn changed(heap: &mut Heap, rig: ObjectPtr<RefRig>) -> Vec<String> {
    let fields = heap.field(rig, "").unwrap().children(heap);
    fields.iter().filter(|field| field.is_changed(heap)).map(|it| it.path().to_string()).collect()
}

#[test]
fn a_pasted_object_refers_to_its_own_children() {
    let mut heap = Heap::new();
    let (source, empty) = (rig(&mut heap), heap.add(RefRig { serial: 9, ..RefRig::default() }));
    let text = heap.field(source, "").unwrap().copy(&heap).unwrap();
    for target in [empty, source] {
        heap.edit(target, "", Edit::Paste(text.clone())).unwrap();
        assert_is_furnished(&heap, target);
    }
    assert_eq!(heap[empty].serial, 9);

    // This child is owned only by its Outer.
    heap[source].focus = heap.add_in(source, RefPart { n: 8, ..RefPart::default() });
    let text = heap.field(source, "").unwrap().copy(&heap).unwrap();
    heap.edit(empty, "", Edit::Paste(text)).unwrap();
    assert!(heap.is_inside(heap[empty].focus, empty) && heap[heap[empty].focus].n == 8);
}

#[test]
fn an_instance_refers_to_its_own_children_and_follows_its_template() {
    let mut heap = Heap::new();
    let template = rig(&mut heap);
    heap[template].slots.push(RefSlot { count: 1, cache: 5 });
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
    let rig = heap.new_object::<RefRig>(heap.transient());
    let body = heap[rig].body;
    heap.edit_property(rig, "body.n", 5).unwrap();
    heap.edit(rig, "body", Edit::Reset).unwrap();
    assert_eq!((heap[rig].body, heap[body].n), (body, 0));
    let template = heap.add(RefPart::default());
    let other = heap.create(NewObject::from_template(template).outer(rig)).unwrap();
    for edit in [Edit::SetClass(RefGear::class()), Edit::Set(other.into()), Edit::Reset] {
        heap.edit(rig, "body", edit).unwrap();
        assert_eq!(heap.find_child(rig, "body"), Some(heap[rig].body.upcast()));
    }
    assert_ne!(heap[rig].body, other);
    (0..3).for_each(|_| _ = heap.undo());
    assert_eq!((heap[rig].body, heap.find_child(rig, "body")), (body, Some(body.upcast())));
}

#[test]
fn a_new_class_carries_references_among_children() {
    let mut heap = Heap::new();
    let yard = heap.add(RefYard::default());
    let old = heap.add_in(yard, RefRig::default());
    heap[yard].rig = old;
    furnish(&mut heap, old);
    heap.edit(yard, "rig", Edit::SetClass(RefCrane::class())).unwrap();
    assert_ne!(heap[yard].rig, old);
    assert_is_furnished(&heap, heap[yard].rig);
}

#[test]
fn an_inline_object_that_has_an_owner_is_copied() {
    let mut heap = Heap::new();
    let (a, b) = (rig(&mut heap), heap.add(RefRig::default()));
    let (taken, free) = (heap[a].one, heap.add(RefPart::default()));
    heap.edit_property(b, "one", taken).unwrap();
    let copy = heap[b].one;
    assert!(heap.is_inside(copy, b) && heap[copy].n == 1);
    for part in [copy, free] {
        heap.edit(b, "parts", Edit::Push(part.into())).unwrap();
    }
    assert!(heap[b].parts[0] != copy && heap[b].parts[1] == free && heap.is_inside(free, b));
    let reversed = Vec::from_iter(heap[b].parts.iter().rev().copied());
    heap.edit_property(b, "parts", Value::new(reversed.clone())).unwrap();
    assert_eq!(heap[b].parts, reversed);
}

#[test]
fn a_class_default_reaches_what_a_template_of_a_base_lacks() {
    let mut heap = Heap::new();
    let template = rig(&mut heap);
    let crane = heap.create(NewObject::<RefCrane>::new().template(template)).unwrap();
    let defaults = heap.default_object::<RefCrane>();
    heap.edit_property(defaults, "reach", 5).unwrap();
    heap.edit_property(defaults, "label", "crane").unwrap();
    assert_eq!((heap[crane].reach, &*heap[crane].label), (5, ""));
}

#[test]
fn a_long_chain_of_inline_objects_is_compared() {
    let mut heap = Heap::new();
    let template = heap.add(RefRig::default());
    for _ in 0..20_000 {
        let inner = heap[template].one;
        heap[template].one = heap.add_in(template, RefPart { inner, ..RefPart::default() });
    }
    let instance = heap.create(NewObject::from_template(template)).unwrap();
    assert_eq!(changed(&mut heap, instance), [""; 0]);
}

#[test]
fn an_edit_loses_nothing_by_the_way() {
    let mut heap = Heap::new();
    let (rig, gone) = (rig(&mut heap), heap.add(RefPart::default()));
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

fn template_and_instance(heap: &mut Heap) -> [ObjectPtr<RefRig>; 2] {
    let template = rig(heap);
    [template, heap.create(NewObject::from_template(template)).unwrap()]
}

#[test]
fn an_instance_follows_when_children_that_others_point_at_are_dropped() {
    let mut heap = Heap::new();
    let [template, instance] = template_and_instance(&mut heap);
    let text = heap.field(template, "parts").unwrap().copy(&heap).unwrap();
    heap.edit(template, "parts", Edit::Paste(text.replace("n=3", "n=77"))).unwrap();
    assert_eq!(heap[heap[instance].parts[1]].n, 77);
    for (path, edit) in [("parts[0]", Edit::Remove), ("one", Edit::SetClass(RefGear::class()))] {
        heap.edit(template, path, edit).unwrap();
        assert_eq!(changed(&mut heap, instance), [""; 0]);
    }
    assert_eq!(heap.class_of(heap[instance].one), RefGear::class());
}

#[test]
fn a_reset_undoes_a_move_or_a_removal() {
    for edit in [Edit::MoveTo(1), Edit::Remove, Edit::SetClass(RefGear::class())] {
        let mut heap = Heap::new();
        let [_, instance] = template_and_instance(&mut heap);
        heap.edit(instance, "parts[0]", edit).unwrap();
        heap.edit(instance, "", Edit::Reset).unwrap();
        assert_is_furnished(&heap, instance);
        assert_eq!(changed(&mut heap, instance), [""; 0]);
    }
}

#[test]
fn an_inline_object_can_be_wrapped_but_not_given_twice() {
    let mut heap = Heap::new();
    let rig = rig(&mut heap);
    let inner = heap[rig].one;
    let wrapper = heap.add_in(rig, RefPart { inner, ..RefPart::default() });
    heap.edit_property(rig, "one", wrapper).unwrap();
    assert_eq!((heap[rig].one, heap[wrapper].inner), (wrapper, inner));
    let twice = Value::new(vec![heap[rig].parts[0]; 2]);
    assert_eq!(heap.edit_property(rig, "parts", twice).unwrap_err().kind(), ErrorKind::NotAllowed);
}

#[test]
fn a_reference_that_the_new_class_does_not_fit_becomes_null() {
    let mut heap = Heap::new();
    let rig = heap.add(RefRig::default());
    let gear = heap.add_in(rig, RefGear::default());
    heap[gear].inner =
        heap.add_in(gear, RefPart { gear, peer: gear.upcast(), ..RefPart::default() });
    heap[rig].one = gear.upcast();
    heap.edit(rig, "one", Edit::SetClass(RefPart::class())).unwrap();
    let inner = &heap[heap[heap[rig].one].inner];
    assert_eq!((inner.peer, inner.gear), (heap[rig].one, ObjectPtr::null()));
}

#[test]
fn a_child_that_is_copied_deeper_resets_to_its_own_siblings() {
    let mut heap = Heap::new();
    let [_, instance] = template_and_instance(&mut heap);
    heap.edit_property(instance, "one.inner", heap[instance].parts[0]).unwrap();
    heap.edit(instance, "one.inner.peer", Edit::Reset).unwrap();
    assert_eq!(heap[heap[heap[instance].one].inner].peer, heap[instance].parts[1]);
}

#[test]
fn an_instance_follows_a_paste_over_its_whole_template() {
    let mut heap = Heap::new();
    let (source, template) = (rig(&mut heap), heap.add(RefRig::default()));
    let instance = heap.create(NewObject::from_template(template)).unwrap();
    let text = heap.field(source, "").unwrap().copy(&heap).unwrap();
    heap.edit(template, "", Edit::Paste(text)).unwrap();
    assert_is_furnished(&heap, instance);
}
