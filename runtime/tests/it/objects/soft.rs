//! Copies that refer to each other softly name each other.

use super::*;

type Soft = SoftObjectPtr<Object>;

#[uclass(module = "Objects", extends = Actor)]
struct Sentry {
    #[uproperty(edit_anywhere)]
    friend: Soft,
    #[uproperty]
    opinions: HashMap<Soft, Option<Soft>>,
    #[uproperty(edit_anywhere, instanced)]
    parts: Vec<ObjectPtr<Cog>>,
}

fn soft(heap: &Heap, object: impl Into<ObjectId>) -> Soft {
    heap.path_of(object).into()
}

#[test]
fn a_copy_names_its_own_children_and_shares_the_rest() {
    let mut heap = Heap::new();
    let (sentry, outsider) = (heap.add(Sentry::default()), heap.add(Cog::default()));
    // Nothing but soft references leads to this child.
    let child = heap.add_in(sentry, Cog { teeth: 3, ..Cog::default() });
    let absent = Soft::new("/Game/Far.Away");
    heap[sentry].friend = soft(&heap, child);
    heap[sentry].opinions =
        [(soft(&heap, sentry), Some(soft(&heap, outsider))), (absent, Some(soft(&heap, child)))]
            .into();
    let package = heap.new_package("/Game/Copies").unwrap();
    let copies = [
        heap.duplicate(sentry, heap.transient()).unwrap(),
        heap.duplicate(sentry, package).unwrap(),
        heap.create(NewObject::from_template(sentry)).unwrap(),
    ];
    for copy in copies {
        let own = heap.cast::<Cog>(heap[copy].friend.get(&heap).unwrap()).unwrap();
        assert_eq!((heap.outer(own), heap[own].teeth), (Some(copy.upcast()), 3));
        let opinions =
            [(soft(&heap, copy), Some(soft(&heap, outsider))), (absent, Some(soft(&heap, own)))];
        assert_eq!(heap[copy].opinions, opinions.into());
    }
}

#[test]
fn each_loaded_level_names_its_own_actors() -> uobject::Result<()> {
    let mut heap = Heap::new();
    let package = heap.new_package("/Game/Fort")?;
    let design = heap.add_asset(package, "Fort", Level::default())?;
    let (a, b) =
        (design.spawn_actor::<Sentry>(&mut heap)?, design.spawn_actor::<Sentry>(&mut heap)?);
    heap[a].friend = soft(&heap, b);
    let world = heap.add(World::default());
    for _ in 0..2 {
        let playing = world.load_level(&mut heap, design)?.actors_of::<Sentry>(&heap);
        assert_eq!(heap[playing[0]].friend.get(&heap), Some(playing[1].upcast()));
    }
    Ok(())
}

#[test]
fn pasted_objects_name_each_other_in_any_heap() -> uobject::Result<()> {
    let mut heap = Heap::new();
    let [a, b] = [(); 2].map(|()| heap.add(Sentry::default()));
    let far = Soft::new("/Game/Far.Away");
    heap[a].friend = soft(&heap, b);
    heap[b].opinions = [(soft(&heap, a), Some(far))].into();
    let text = heap.copy_objects(&[a.into(), b.into()])?;
    for heap in [&mut heap, &mut Heap::new()] {
        let pasted = heap.paste_objects(text.as_bytes(), &LoadOptions::new())?;
        assert_eq!(pasted.report.iter().count(), 0, "{}", pasted.report);
        let [a, b] = [0, 1].map(|n| heap.cast::<Sentry>(pasted.value[n]).unwrap());
        assert_eq!(heap[a].friend, soft(heap, b));
        assert_eq!(heap[b].opinions, [(soft(heap, a), Some(far))].into());
    }
    Ok(())
}

#[test]
fn a_remapped_soft_reference_still_follows_its_template() -> uobject::Result<()> {
    let mut heap = Heap::new();
    let template = heap.add(Sentry::default());
    let parts = [(); 2].map(|()| heap.add_in(template, Cog::default()));
    heap[template].parts = parts.into();
    heap[template].friend = soft(&heap, parts[0]);
    let instance = heap.create(NewObject::from_template(template))?;
    heap.edit_property(template, "friend", soft(&heap, parts[1]))?;
    assert_eq!(heap[instance].friend, soft(&heap, heap[instance].parts[1]));
    Ok(())
}

#[test]
fn a_package_that_is_loaded_under_another_name_names_its_own_objects() -> uobject::Result<()> {
    let mut heap = Heap::new();
    let package = heap.new_package("/Game/Keep")?;
    let [a, b] = ["A", "B"].map(|name| heap.add_asset(package, name, Sentry::default()).unwrap());
    let neighbour = Soft::new("/Game/Keeper.B");
    heap[a].opinions = [(soft(&heap, b), Some(neighbour))].into();
    for (format, name) in [(Format::Binary, "/Game/One"), (Format::Json, "/Game/Two")] {
        let bytes = heap.save(package, format)?;
        heap.load_with::<Package>(&bytes, &LoadOptions::new().name(name))?;
        let copy = heap.find::<Sentry>(format!("{name}.A")).unwrap();
        assert_eq!(heap[copy].opinions, [(format!("{name}.B").into(), Some(neighbour))].into());
    }
    Ok(())
}
