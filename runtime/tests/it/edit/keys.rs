//! Subobject keys on every route, with siblings that are reordered, renamed or look equal.

use uobject::prelude::*;
use uobject::{CopyMap, SubobjectKey};

#[uclass(module = "Keys", edit_inline_new)]
struct KeyedBead {
    #[uproperty(edit_anywhere)]
    size: i32,
    #[uproperty(edit_anywhere, instanced)]
    inner: ObjectPtr<KeyedBead>,
}

#[uclass(module = "Keys", extends = KeyedBead)]
struct KeyedPearl {}

#[uclass(module = "Keys")]
struct KeyedChain {
    #[uproperty(edit_anywhere)]
    best: ObjectPtr<KeyedBead>,
    #[uproperty(edit_anywhere, instanced)]
    beads: Vec<ObjectPtr<KeyedBead>>,
    #[uproperty(edit_anywhere, default_subobject = KeyedBead)]
    clasp: ObjectPtr<KeyedBead>,
    #[uproperty(transient)]
    held: ObjectPtr<KeyedBead>,
}

type Chain = ObjectPtr<KeyedChain>;

const FORMATS: [Format; 2] = [Format::Binary, Format::Json];

/// Gives a chain three beads that look equal, of which the second is the best.
fn thread(heap: &mut Heap, chain: Chain) -> Chain {
    let beads = [(); 3].map(|()| heap.add_in(chain, KeyedBead::default()));
    (heap[chain].beads, heap[chain].best) = (beads.to_vec(), beads[1]);
    chain
}

fn chain(heap: &mut Heap) -> Chain {
    let chain = heap.add(KeyedChain::default());
    thread(heap, chain)
}

fn template_and_instance(heap: &mut Heap) -> [Chain; 2] {
    let template = chain(heap);
    [template, heap.create(NewObject::from_template(template)).unwrap()]
}

/// The keys of the beads, each of which must lead back to its bead.
#[track_caller]
fn keys(heap: &Heap, chain: Chain) -> Vec<SubobjectKey> {
    let keys = Vec::from_iter(heap[chain].beads.iter().map(|&it| heap.key_of(it).unwrap()));
    for (&key, bead) in keys.iter().zip(&heap[chain].beads) {
        assert_eq!(heap.child_by_key(chain, key), Some(bead.upcast()));
    }
    keys
}

fn is_changed(heap: &mut Heap, chain: Chain, path: &str) -> bool {
    heap.field(chain, path).unwrap().is_changed(heap)
}

#[test]
fn only_subobjects_have_keys_and_names_give_them() {
    let (mut heap, mut other) = (Heap::new(), Heap::new());
    let (chain, twin) = (chain(&mut heap), chain(&mut other));
    assert_eq!(heap.key_of(chain), None);
    assert_eq!(heap.key_of(heap[chain].clasp), Some(SubobjectKey::from_name("Clasp")));
    assert_eq!(SubobjectKey::from_name("a").to_bits(), 0xaf63_dc4c_8601_ec8c);
    assert!(keys(&heap, chain).iter().all(|key| !keys(&other, twin).contains(key)));

    let (bead, key) = (heap[chain].beads[0], keys(&heap, chain)[0]);
    heap.mark_as_garbage(bead);
    assert_eq!((heap.key_of(bead), heap.child_by_key(chain, key)), (None, None));
}

#[test]
fn a_key_survives_renames_and_moves_and_no_sibling_shares_it() {
    let mut heap = Heap::new();
    let [chain, instance] = template_and_instance(&mut heap);
    let named = |heap: &mut Heap| heap.create(NewObject::<KeyedBead>::new().outer(chain).name("A"));
    let (first, key) = (named(&mut heap).unwrap(), SubobjectKey::from_name("A"));
    heap.rename(first, "B").unwrap();
    let second = named(&mut heap).unwrap();
    assert_eq!(heap.child_by_key(chain, key), Some(first.upcast()));
    assert_ne!(heap.key_of(second), Some(key));
    heap.reparent(first, instance).unwrap();
    assert_eq!(heap.child_by_key(instance, key), Some(first.upcast()));
    assert_eq!(heap.child_by_key(chain, key), None);

    let (bead, before) = (heap[chain].beads[0], keys(&heap, chain));
    heap.transact("Move", |heap| heap.reparent(bead, instance)).unwrap();
    assert_eq!(keys(&heap, instance), before);
    assert_ne!(heap.key_of(bead), Some(before[0]));
    heap.undo();
    assert_eq!(keys(&heap, chain), before);
}

#[test]
fn copies_have_the_keys_of_their_sources_and_the_map_finds_them() {
    let mut heap = Heap::new();
    let [source, instance] = template_and_instance(&mut heap);
    let (beads, clasp) = (heap[source].beads.clone(), heap[source].clasp);
    let outsider = heap.add(KeyedBead::default());
    heap[beads[2]].inner = outsider;
    let (copy, made) = heap.duplicate_with_map(source, heap.transient()).unwrap();
    assert_eq!(made.iter().count(), 6);
    for it in [copy, instance] {
        assert_eq!(keys(&heap, it), keys(&heap, source));
    }

    heap[copy].beads.reverse();
    heap.rename(heap[copy].clasp, "Hook").unwrap();
    for map in [made, CopyMap::between(&heap, source, copy)] {
        let it = &heap[copy];
        assert_eq!(map.get(&heap, source), Some(copy));
        assert_eq!(map.get(&heap, beads[0]), Some(it.beads[2]));
        assert_eq!(map.get(&heap, clasp), Some(it.clasp));
        assert_eq!(map.get(&heap, outsider), Some(heap[it.beads[0]].inner));
        assert_eq!(map.get(&heap, instance), None);
    }
}

#[test]
fn a_new_element_has_a_key_of_its_own_however_it_was_made() {
    let mut heap = Heap::new();
    let [template, instance] = template_and_instance(&mut heap);
    let foreign = heap[template].beads[0];
    let text = heap.field(instance, "beads[0]").unwrap().copy(&heap).unwrap();
    heap.edit(instance, "beads[0]", Edit::Duplicate).unwrap();
    heap.edit(instance, "beads", Edit::Push(foreign.into())).unwrap();
    heap.edit(instance, "beads", Edit::Add).unwrap();
    heap.edit(instance, "beads[5]", Edit::Paste(text)).unwrap();
    let inherited = keys(&heap, template);
    let is_inherited = keys(&heap, instance).into_iter().map(|key| inherited.contains(&key));
    assert_eq!(Vec::from_iter(is_inherited), [true, false, true, true, false, false]);
}

#[test]
fn a_replacement_takes_the_key_until_it_is_undone() {
    let mut heap = Heap::new();
    let [template, instance] = template_and_instance(&mut heap);
    let (old, expected) = (heap[instance].best, keys(&heap, template));
    let list = heap.field(template, "beads").unwrap().copy(&heap).unwrap();
    let given = heap.add(KeyedBead::default());
    for (path, edit) in [
        ("beads[1]", Edit::SetClass(KeyedPearl::class())),
        ("beads[1]", Edit::Set(given.into())),
        ("beads", Edit::Paste(list)),
        ("beads", Edit::Reset),
    ] {
        heap.edit(instance, path, edit).unwrap();
        let new = heap[instance].beads[1];
        assert!(new != old && heap[instance].best == new && heap.key_of(old) != heap.key_of(new));
        assert_eq!(keys(&heap, instance), expected);
        heap.undo();
        assert_eq!((heap[instance].beads[1], keys(&heap, instance)), (old, expected.clone()));
        heap.redo();
        assert_eq!((heap[instance].beads[1], keys(&heap, instance)), (new, expected.clone()));
        heap.undo();
    }
}

#[test]
fn equal_looking_elements_keep_their_identity_as_the_template_changes() {
    let mut heap = Heap::new();
    let [template, instance] = template_and_instance(&mut heap);
    let beads = heap[instance].beads.clone();
    heap.edit(template, "beads[0]", Edit::MoveTo(2)).unwrap();
    heap.edit(template, "beads[1]", Edit::Remove).unwrap();
    heap.edit(template, "beads[0]", Edit::Duplicate).unwrap();
    assert_eq!([heap[instance].beads[0], heap[instance].beads[2]], [beads[1], beads[0]]);
    assert_eq!(keys(&heap, instance), keys(&heap, template));
}

#[test]
fn an_instance_that_reorders_equal_looking_elements_has_changed_its_list() {
    let mut heap = Heap::new();
    let [template, instance] = template_and_instance(&mut heap);
    let beads = heap[instance].beads.clone();
    heap.edit(instance, "beads[0]", Edit::MoveTo(2)).unwrap();
    heap.rename(beads[0], "Moved").unwrap();
    assert!(is_changed(&mut heap, instance, "beads") && !is_changed(&mut heap, instance, "best"));

    heap.edit_property(template, "best", heap[template].beads[0]).unwrap();
    heap.edit(template, "beads[2]", Edit::Remove).unwrap();
    assert_eq!(heap[instance].beads, [beads[1], beads[0]]);
    assert_eq!(heap[instance].best, beads[0]);

    heap.edit(instance, "beads", Edit::Reset).unwrap();
    assert_eq!(keys(&heap, instance), keys(&heap, template));
    assert_eq!(heap[instance].best, heap[instance].beads[0]);
}

#[test]
fn a_renamed_default_subobject_still_follows_its_class() {
    let mut heap = Heap::new();
    let saved = chain(&mut heap);
    heap.rename(heap[saved].clasp, "Hook").unwrap();
    let file = heap.save(saved, Format::Binary).unwrap();
    let loaded = heap.load::<KeyedChain>(&file).unwrap().root;
    let defaults = heap.default_object::<KeyedChain>();
    heap.edit_property(defaults, "clasp.size", 4).unwrap();
    assert_eq!([saved, loaded].map(|it| heap[heap[it].clasp].size), [4, 4]);
}

#[test]
fn a_transient_reference_to_a_default_subobject_leads_to_the_copys_own() {
    let mut heap = Heap::new();
    let defaults = heap.default_object::<KeyedChain>();
    heap[defaults].held = heap[defaults].clasp;
    let source = chain(&mut heap);
    heap[source].clasp = heap.add_in(source, KeyedBead { size: 9, ..KeyedBead::default() });
    let copy = heap.duplicate(source, heap.transient()).unwrap();
    assert_eq!((heap[copy].held, heap[heap[copy].clasp].size), (heap[copy].clasp, 9));
}

#[test]
fn every_load_of_a_file_gives_the_same_keys() {
    let mut heap = Heap::new();
    let saved = chain(&mut heap);
    heap.rename(heap[saved].beads[2], "Last").unwrap();
    let all = FORMATS.map(|format| {
        let (file, mut other) = (heap.save(saved, format).unwrap(), Heap::new());
        let loaded = other.load::<KeyedChain>(&file).unwrap().root;
        keys(&other, loaded)
    });
    assert_eq!((&all[0], all[0][2]), (&all[1], SubobjectKey::from_name("Last")));
}

#[test]
fn a_loaded_instance_has_the_keys_of_its_template() {
    for format in FORMATS {
        let mut heap = Heap::new();
        let [template, saved] = template_and_instance(&mut heap);
        let file = heap.save_with(saved, &SaveOptions::new(format).template(template)).unwrap();
        let options = LoadOptions::new().template(template);
        let loaded = heap.load_with::<KeyedChain>(&file, &options).unwrap().root;
        assert_eq!(keys(&heap, loaded), keys(&heap, template));
        heap.edit_property(template, "best", heap[template].beads[2]).unwrap();
        assert_eq!(heap[loaded].best, heap[loaded].beads[2]);
    }
}

#[test]
fn a_load_into_a_live_object_keeps_the_keys_of_its_children() {
    for format in FORMATS {
        let mut heap = Heap::new();
        let [template, live] = template_and_instance(&mut heap);
        heap.rename(heap[live].beads[0], "First").unwrap();
        let (file, beads) = (heap.save(live, format).unwrap(), heap[live].beads.clone());
        let clasp = heap[live].clasp;
        heap.rename(clasp, "Hook").unwrap();
        heap.load_with::<KeyedChain>(&file, &LoadOptions::new().existing(live)).unwrap();
        assert_eq!(keys(&heap, live), keys(&heap, template));
        assert!(heap[live].beads[0] == beads[0] && heap[live].beads[1] != beads[1]);
        assert!(heap[live].clasp != clasp && heap.name_of(clasp) == "Hook");
        assert_eq!(heap.key_of(heap[live].clasp), Some(SubobjectKey::from_name("clasp")));
        assert!(!is_changed(&mut heap, live, "best"));
    }
}

#[test]
fn a_load_that_fails_leaves_a_renamed_child_as_it_was() {
    let mut heap = Heap::new();
    let live = chain(&mut heap);
    let file = String::from_utf8(heap.save(live, Format::Json).unwrap()).unwrap();
    let (file, clasp) = (file.replace("\"best\"", "\"gone\""), heap[live].clasp);
    heap.rename(clasp, "Hook").unwrap();
    let options = LoadOptions::new().existing(live).strict();
    heap.load_with::<KeyedChain>(file.as_bytes(), &options).unwrap_err();
    assert_eq!(heap.name_of(clasp), "Hook");
    assert_eq!(heap.key_of(clasp), Some(SubobjectKey::from_name("clasp")));
}

#[test]
fn a_reload_finds_objects_that_were_reordered_or_renamed() {
    let (folder, mut heap) = (tempfile::tempdir().unwrap(), Heap::new());
    heap.mount("/Game", folder.path()).unwrap();
    let package = heap.new_package("/Game/Chains").unwrap();
    let chain = heap.add_asset(package, "Gold", KeyedChain::default()).unwrap();
    thread(&mut heap, chain);
    heap.save_dirty_packages().unwrap();
    let (beads, before) = (heap[chain].beads.clone(), keys(&heap, chain));

    heap[chain].beads.reverse();
    heap.rename(chain, "Brass").unwrap();
    heap.reload_package(package).unwrap();
    assert_eq!(heap.find("/Game/Chains.Gold"), Some(chain));
    assert_eq!((&heap[chain].beads, keys(&heap, chain)), (&beads, before.clone()));

    // The name now belongs to another object, although the first still has its key.
    heap.rename(chain, "Brass").unwrap();
    let newer = heap.add_asset(package, "Gold", KeyedChain::default()).unwrap();
    heap.save_dirty_packages().unwrap();
    heap.rename(newer, "Tin").unwrap();
    heap.reload_package(package).unwrap();
    assert_eq!((heap.name_of(chain).as_str(), keys(&heap, chain)), ("Brass", before));
    assert!(heap[heap.find::<KeyedChain>("/Game/Chains.Gold").unwrap()].beads.is_empty());
}

#[test]
fn actors_that_are_placed_from_one_template_have_keys_of_their_own() {
    let mut heap = Heap::new();
    let [home, away] = [(); 2].map(|()| {
        let world = heap.add(World::default());
        heap.add_in(world, Level::default())
    });
    let actor = heap.new_object::<Actor>(home);
    let copy = heap.duplicate(actor, away).unwrap();
    let instance = heap.create(NewObject::from_template(actor).outer(away)).unwrap();
    let [a, b, c] = [actor, copy, instance].map(|it| heap.key_of(it).unwrap());
    assert!(a != b && b != c && a != c);
}
