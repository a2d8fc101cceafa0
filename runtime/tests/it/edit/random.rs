//! Random edits, with collections between them, undone and redone.

use std::time::Duration;

use fastrand::Rng;
use uobject::edit::Field;
use uobject::prelude::*;
use uobject::reflect::Kind;
use uobject::{Error, Result};

use super::types::*;

/// Walks down from an object for a random number of steps.
fn any_field(heap: &Heap, item: ObjectPtr<Object>, rng: &mut Rng) -> Result<Field> {
    let mut field = heap.field(item, "")?;
    loop {
        let mut below = field.children(heap);
        below.extend(field.content(heap));
        below.extend((0..field.count(heap).unwrap_or(0)).filter_map(|at| field.element(heap, at)));
        for key in field.keys(heap) {
            below.extend(field.entry(heap, &key).into_iter().chain(field.key(heap, &key)));
        }
        below.retain(|it| it.property().is_none_or(|property| property.name() != "zoom"));
        match rng.choice(below).filter(|_| field.is_object() || rng.u8(..4) > 0) {
            Some(next) => field = next,
            None => return Ok(field),
        }
    }
}

fn any_edit(heap: &Heap, field: &Field, rng: &mut Rng) -> Edit {
    let edit = match (rng.u8(..12), field.ty().kind()) {
        (0, _) => Some(Edit::Remove),
        (1, _) => Some(Edit::Duplicate),
        (2, _) => Some(Edit::MoveTo(rng.usize(..3))),
        (3, _) if rng.bool() => Some(Edit::Reset),
        (_, Kind::Number(_)) => Some(Edit::Set(rng.u8(..).into())),
        (_, Kind::Bool) => Some(Edit::Set(rng.bool().into())),
        (_, Kind::String | Kind::Name) => Some(Edit::Set(format!("w{}", rng.u8(..)).into())),
        (_, Kind::InstancedStruct(_)) => rng.choice(field.struct_choices()).map(Edit::SetStruct),
        (_, Kind::InstancedStructContainer) => Some(Edit::Push(EdHeal::default().into())),
        _ if field.is_inline() => rng.choice(field.class_choices()).map(Edit::SetClass),
        (_, Kind::Object(_) | Kind::Weak(_)) => {
            rng.choice(field.object_choices(heap)).map(|target| Edit::Set(target.into()))
        }
        _ => None,
    };
    edit.unwrap_or(Edit::Add)
}

fn any_change(heap: &mut Heap, package: ObjectPtr<Package>, rng: &mut Rng) -> Result<()> {
    let at = rng.usize(..heap[package].assets.len());
    let item = heap[package].assets[at];
    match rng.u8(..24) {
        0 => heap.rename(item, format!("Item{}", rng.u8(..8)))?,
        1 | 2 if heap[package].assets.len() < 5 => {
            let copy = match rng.bool() {
                true => heap.duplicate(item, package)?,
                false => heap.create(NewObject::from_template(item).outer(package))?,
            };
            if !heap[package].assets.contains(&copy) {
                heap[package].assets.push(copy);
            }
        }
        3 if at > 0 => {
            heap[package].assets.remove(at);
            heap.mark_as_garbage(item);
        }
        4 => {
            let item = heap.cast::<EdItem>(item).unwrap();
            heap[item].numbers.push(rng.i32(..));
        }
        5 => heap.transact("Doomed", |heap| {
            (0..3).for_each(|_| drop(any_change(heap, package, rng)));
            Err(Error::other("on purpose"))
        })?,
        _ => {
            let field = any_field(heap, item, rng)?;
            field.edit(heap, any_edit(heap, &field, rng))?;
        }
    }
    Ok(())
}

fn maybe_collect(heap: &mut Heap, rng: &mut Rng) {
    match rng.u8(..6) {
        0 => drop(heap.collect()),
        1..4 => (0..rng.u8(..20)).for_each(|_| _ = heap.collect_step(Duration::ZERO)),
        _ => {}
    }
}

#[test]
fn every_step_back_and_forth_gives_the_bytes_that_were_saved() {
    for seed in 0..4 {
        let (mut heap, rng) = (Heap::new(), &mut Rng::with_seed(seed));
        let package = heap.new_package("/Game/Random").unwrap();
        heap.add_to_root(package);
        heap.add_asset(package, "First", EdItem::default()).unwrap();
        let save = |heap: &Heap| heap.save(package, Format::Binary).unwrap();

        let mut saved = vec![save(&heap)];
        for _ in 0..250 {
            let _ = heap.transact("Random", |heap| any_change(heap, package, rng));
            maybe_collect(&mut heap, rng);
            if heap.undo_labels().count() == saved.len() {
                saved.push(save(&heap));
            }
            assert!(saved.last() == Some(&save(&heap)), "seed {seed}: a change made no step");
        }
        assert!(saved.len() > 100, "seed {seed}: only {} steps", saved.len());

        for (step, bytes) in saved.iter().enumerate().rev().skip(1) {
            assert!(heap.undo());
            maybe_collect(&mut heap, rng);
            assert!(*bytes == save(&heap), "seed {seed}: undoing to step {step}");
        }
        for (step, bytes) in saved.iter().enumerate().skip(1) {
            assert!(heap.redo());
            maybe_collect(&mut heap, rng);
            assert!(*bytes == save(&heap), "seed {seed}: redoing to step {step}");
        }
    }
}
