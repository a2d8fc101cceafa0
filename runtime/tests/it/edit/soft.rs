//! Soft references among objects that are copied, renamed or replaced.

use std::collections::HashMap;

use uobject::Result;
use uobject::prelude::*;

#[uclass(module = "Edit", edit_inline_new)]
struct EdPlug {
    #[uproperty(edit_anywhere, instanced)]
    inner: ObjectPtr<EdPlug>,
    #[uproperty(edit_anywhere)]
    wire: SoftObjectPtr<EdPlug>,
    #[uproperty]
    loads: HashMap<SoftObjectPtr<EdPlug>, i32>,
}

#[uclass(module = "Edit", extends = EdPlug)]
struct EdWirePlug;

/// Gives `plug` a child, and has the two refer to each other.
fn wire(heap: &mut Heap, plug: ObjectPtr<EdPlug>) -> ObjectPtr<EdPlug> {
    let inner =
        heap.add_in(plug, EdPlug { wire: SoftObjectPtr::to(heap, plug), ..EdPlug::default() });
    let wire = SoftObjectPtr::to(heap, inner);
    heap[plug] = EdPlug { inner, wire, loads: [(wire, 1)].into() };
    plug
}

fn wired_asset(heap: &mut Heap) -> Result<ObjectPtr<EdPlug>> {
    let package = heap.new_package("/Game/Plug")?;
    let plug = heap.add_asset(package, "Plug", EdPlug::default())?;
    Ok(wire(heap, plug))
}

#[track_caller]
fn assert_is_wired(heap: &Heap, plug: ObjectPtr<EdPlug>) {
    let EdPlug { inner, wire, ref loads } = heap[plug];
    assert_eq!((wire.get(heap), heap[inner].wire.get(heap)), (Some(inner), Some(plug)));
    assert_eq!(loads.get(&wire), Some(&1));
}

#[test]
fn loaded_copies_name_each_other() -> Result<()> {
    let mut heap = Heap::new();
    let loose = heap.add(EdPlug::default());
    for plug in [wire(&mut heap, loose), wired_asset(&mut heap)?] {
        for format in [Format::Binary, Format::Json, Format::Text] {
            let bytes = heap.save(plug, format)?;
            for heap in [&mut heap, &mut Heap::new()] {
                let loaded = heap.load::<EdPlug>(&bytes)?;
                assert!(loaded.report.is_empty());
                assert_is_wired(heap, loaded.root);
            }
        }
    }
    Ok(())
}

#[test]
fn a_package_keeps_its_paths_and_follows_what_it_embeds() -> Result<()> {
    let mut heap = Heap::new();
    let plug = wired_asset(&mut heap)?;
    let (inner, loose) = (heap[plug].inner, heap.add(EdPlug::default()));
    heap[inner].inner = wire(&mut heap, loose);
    let bytes = heap.save(heap.package_of(plug).unwrap(), Format::Json)?;
    assert!(String::from_utf8_lossy(&bytes).contains(r#""/Game/Plug.Plug""#));

    let mut heap = Heap::new();
    heap.load::<Package>(&bytes)?;
    let plug = heap.find::<EdPlug>("/Game/Plug.Plug").unwrap();
    assert_is_wired(&heap, plug);
    assert_is_wired(&heap, heap[heap[plug].inner].inner);
    Ok(())
}

#[test]
fn those_inside_an_object_follow_its_name_and_outer() -> Result<()> {
    let mut heap = Heap::new();
    let (plug, package) = (wired_asset(&mut heap)?, heap.new_package("/Game/Copy")?);
    let copy = heap.duplicate(plug, package)?;
    heap.transact("Rename", |heap| heap.rename(copy, "Copy"))?;
    assert_is_wired(&heap, copy);
    assert!(heap.try_undo()?);
    assert_is_wired(&heap, copy);
    heap.rename(package, "/Game/Moved")?;
    assert_is_wired(&heap, copy);

    let loose = heap.add(EdPlug::default());
    wire(&mut heap, loose);
    heap.edit_property(plug, "inner.inner", loose)?;
    assert!(heap.is_inside(loose, plug));
    assert_is_wired(&heap, loose);
    Ok(())
}

#[test]
fn they_move_to_the_inline_object_that_replaces_their_target() -> Result<()> {
    let mut heap = Heap::new();
    let plug = wired_asset(&mut heap)?;
    heap.edit(plug, "inner", Edit::SetClass(EdWirePlug::class()))?;
    assert_is_wired(&heap, plug);
    assert!(heap.try_undo()?);
    assert_is_wired(&heap, plug);
    Ok(())
}

#[test]
fn one_to_a_temporary_object_never_names_a_pasted_one() -> Result<()> {
    let mut heap = Heap::new();
    let outside = heap.add(EdPlug::default());
    let plug = heap.add(EdPlug { wire: SoftObjectPtr::to(&heap, outside), ..EdPlug::default() });
    let text = heap.copy_objects(&[plug.into()])?;
    let here = heap.load::<EdPlug>(text.as_bytes())?.root;
    assert_eq!(heap[here].wire.get(&heap), Some(outside));

    let mut heap = Heap::new();
    let pasted = heap.load::<EdPlug>(text.as_bytes())?;
    assert!(heap[pasted.root].wire.is_null());
    assert_eq!(pasted.report.losses().count(), 1);
    Ok(())
}

#[test]
fn a_duplicate_that_is_listed_twice_still_takes_its_package_along() -> Result<()> {
    let mut heap = Heap::new();
    let (plug, package) = (wired_asset(&mut heap)?, heap.new_package("/Game/Spare/Plug")?);
    let copy = heap.duplicate(plug, package)?;
    heap[package].assets.push(copy.upcast());
    heap.rename_asset(copy, "Jack")?;
    assert_eq!(heap.path_of(copy), "/Game/Spare/Jack.Jack");
    assert_is_wired(&heap, copy);
    Ok(())
}
