//! Edits and undo leave alone the parts of a struct that are not theirs.

use std::collections::{BTreeMap, HashMap};

use uobject::Result;
use uobject::prelude::*;

#[derive(Clone, Default)]
struct Incomparable(i32);

#[ustruct(module = "Edit")]
struct EdTallyBase {
    #[uproperty(skip)]
    reads: u32,
}

#[ustruct(module = "Edit", extends = EdTallyBase)]
struct EdTally {
    #[uproperty]
    count: i32,
    #[uproperty]
    other: i32,
    shown: String,
    log: Vec<i32>,
    double: Incomparable,
}

impl EdTally {
    fn set(&mut self, count: i32) {
        (self.count, self.shown, self.double.0) = (count, count.to_string(), 2 * count);
    }
}

#[uclass(module = "Edit")]
struct EdTallies {
    #[uproperty]
    one: EdTally,
    #[uproperty]
    list: Vec<EdTally>,
    #[uproperty]
    map: HashMap<i32, EdTally>,
    #[uproperty]
    any: InstancedStruct<EdTally>,
}

impl EdTallies {
    fn each(&mut self) -> [&mut EdTally; 4] {
        [
            &mut self.one,
            &mut self.list[1],
            self.map.get_mut(&0).unwrap(),
            self.any.get_mut().unwrap(),
        ]
    }
}

#[test]
fn undo_takes_back_only_the_plain_fields_that_its_step_changed() -> Result<()> {
    for changes_a_property_too in [false, true] {
        let mut heap = Heap::new();
        let all = heap.add(EdTallies {
            list: vec![EdTally::default(); 3],
            map: [(0, EdTally::default())].into(),
            any: InstancedStruct::new(EdTally::default()),
            ..EdTallies::default()
        });
        heap.transact("Count", |heap| heap[all].each().into_iter().for_each(|it| it.set(5)))?;
        for tally in heap[all].each() {
            tally.log.push(7);
            tally.base.reads = 3;
            tally.other = changes_a_property_too.into();
        }
        for (count, shown) in [(0, ""), (5, "5")] {
            assert!(if count == 0 { heap.try_undo()? } else { heap.try_redo()? });
            for tally in heap[all].each() {
                assert_eq!((tally.count, &*tally.shown), (count, shown));
                assert_eq!(tally.double.0, if changes_a_property_too { 10 } else { 2 * count });
                assert_eq!((&*tally.log, tally.base.reads), (&[7][..], 3));
                assert_eq!(tally.other, i32::from(changes_a_property_too));
            }
        }
    }
    Ok(())
}

#[uclass(module = "Edit", edit_inline_new)]
struct EdKeyhole;

#[ustruct(module = "Edit")]
struct EdLock {
    #[uproperty(edit_anywhere, default = 500, meta(clamp_max = 999))]
    strength: i32,
    #[uproperty(visible_anywhere)]
    serial: i32,
    #[uproperty]
    secret: i32,
    #[uproperty(edit_anywhere, edit_fixed_size)]
    pins: Vec<i32>,
    #[uproperty(visible_anywhere, instanced)]
    keyhole: ObjectPtr<EdKeyhole>,
    #[uproperty(edit_anywhere)]
    aim: ObjectPtr<EdKeyhole>,
}

#[uclass(module = "Edit")]
struct EdSafe {
    #[uproperty(edit_anywhere)]
    lock: EdLock,
    #[uproperty(edit_anywhere)]
    spares: [EdLock; 1],
    #[uproperty(edit_anywhere)]
    codes: BTreeMap<u8, i32>,
    #[uproperty(edit_anywhere)]
    names: HashMap<Name, i32>,
}

#[test]
fn a_reset_keeps_the_fields_that_cannot_be_edited() -> Result<()> {
    for paths in [&["lock", "spares"][..], &["lock", "spares[0]"], &[""]] {
        let mut heap = Heap::new();
        let lock = EdLock { strength: 1, serial: 2, secret: 3, pins: vec![4], ..EdLock::default() };
        let safe = heap.add(EdSafe { spares: [lock.clone()], lock, ..EdSafe::default() });
        paths.iter().try_for_each(|&path| heap.edit(safe, path, Edit::Reset))?;
        for it in [&heap[safe].lock, &heap[safe].spares[0]] {
            assert_eq!((it.strength, it.serial, it.secret, &*it.pins), (500, 2, 3, &[4][..]));
        }
    }
    Ok(())
}

#[test]
fn a_reset_points_at_the_inline_object_that_it_keeps() -> Result<()> {
    let mut heap = Heap::new();
    let template = heap.create(NewObject::<EdSafe>::new().as_template())?;
    let keyhole = heap.add_in(template, EdKeyhole);
    heap[template].lock = EdLock { keyhole, aim: keyhole, ..EdLock::default() };
    let safe = heap.create(NewObject::from_template(template))?;
    let own = heap[safe].lock.keyhole;
    heap.edit(safe, "lock.aim", Edit::Clear)?;
    let objects = heap.len();
    heap.edit(safe, "lock", Edit::Reset)?;
    assert_eq!((heap[safe].lock.keyhole, heap[safe].lock.aim, heap.len()), (own, own, objects));
    Ok(())
}

#[test]
fn a_long_map_gets_the_key_after_a_run_until_none_is_free() -> Result<()> {
    let mut heap = Heap::new();
    let codes = (0..=u8::MAX).filter(|&key| key != 3).map(|key| (key, 1)).collect();
    let safe = heap.add(EdSafe { codes, ..EdSafe::default() });
    heap.edit(safe, "codes", Edit::Add)?;
    assert_eq!(heap[safe].codes[&3], 0);
    assert!(heap.edit(safe, "codes", Edit::Add).is_err());

    (0..200).try_for_each(|_| heap.edit(safe, "names", Edit::Add))?;
    assert!((1..200).all(|n| heap[safe].names.contains_key(&Name::from(format!("New_{n}")))));
    Ok(())
}
