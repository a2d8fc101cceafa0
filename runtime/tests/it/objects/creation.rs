use uobject::ErrorKind;
use uobject::prelude::*;

use super::{Clockwork, Cog, Gearbox, cog};

#[uclass(module = "Objects", abstract)]
struct Fitting {
    #[uproperty(default = 2)]
    size: u8,
}

#[uclass(module = "Objects", extends = Fitting, within = Gearbox, defaults(size = 3))]
struct Bearing {
    #[uproperty]
    greased: bool,
}

#[test]
fn new_objects_start_from_the_default_object() {
    let mut heap = Heap::new();
    let before = heap.new_object::<Cog>(heap.transient());
    let defaults = heap.default_object::<Cog>();
    heap[defaults].teeth = 12;
    heap.collect_with(|roots| roots.add(before));
    let after = heap.new_object::<Cog>(heap.transient());
    assert_eq!((heap[before].teeth, heap[after].teeth), (8, 12));
    assert_eq!(heap.path_of(defaults), "/Script/Objects.Default__Cog");
    assert_eq!(heap.archetype_of(after), Some(defaults.upcast()));
    assert_eq!((heap.objects::<Cog>().count(), heap.len()), (2, 2));
}

#[test]
fn abstract_and_null_classes_are_errors() {
    let mut heap = Heap::new();
    let error = heap.create(NewObject::of(Fitting::class())).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::AbstractClass);
    assert!(heap.create(NewObject::of(SubclassOf::<Fitting>::null())).is_err());
    assert!(heap.create(NewObject::<Package>::new()).is_err());
    let defaults = heap.default_object::<Fitting>();
    assert_eq!(heap[defaults].size, 2);
    assert_eq!(
        heap.duplicate(defaults, heap.transient()).unwrap_err().kind(),
        ErrorKind::AbstractClass
    );
}

#[test]
fn within_holds_for_every_way_of_choosing_an_outer() {
    let mut heap = Heap::new();
    let gearbox = heap.add(Gearbox::default());
    let bearing = heap.new_object::<Bearing>(gearbox);
    assert_eq!(heap[bearing].size, 3);
    let errors = [
        heap.create(NewObject::<Bearing>::new()).unwrap_err(),
        heap.duplicate(bearing, heap.transient()).unwrap_err(),
        heap.reparent(bearing, heap.transient()).unwrap_err(),
    ];
    assert!(errors.iter().all(|error| error.message().contains("must be within a `Gearbox`")));
}

#[test]
#[should_panic(expected = "must be within a `Gearbox`")]
fn add_checks_within() {
    Heap::new().add(Bearing::default());
}

#[test]
fn a_template_gives_values_and_fresh_children() {
    let mut heap = Heap::new();
    let first = cog(&mut heap, 30);
    let template = heap.create(NewObject::<Gearbox>::new().as_template()).unwrap();
    heap[template].first = first;
    heap[template].heat = 100;
    let instance = heap.create(NewObject::from_template(template)).unwrap();
    let own = heap[instance].first;
    assert_ne!(own, first);
    assert_eq!((heap[own].teeth, heap[instance].heat), (30, 5));
    assert_eq!(heap.archetype_of(instance), Some(template.upcast()));
    assert_eq!(heap.archetype_of(own), Some(first.upcast()));
    assert!(heap.is_template(template) && !heap.is_template(instance));
    let error = heap.create(NewObject::<Cog>::new().template(template)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::TypeMismatch);
}

#[test]
fn every_way_of_creating_gives_default_subobjects() {
    let mut heap = Heap::new();
    let defaults = heap.default_object::<Clockwork>();
    let (drive, idler) = (heap[defaults].drive, heap[defaults].idler);
    heap[drive] = Cog { teeth: 40, link: idler.upcast(), weak: defaults.upcast::<Object>().into() };

    let added = heap.add(Clockwork::default());
    let created = heap.new_object::<Clockwork>(heap.transient());
    for owner in [added, created] {
        let own = &heap[heap[owner].drive];
        assert_eq!((own.teeth, own.link), (40, heap[owner].idler.upcast()));
        assert_eq!(own.weak.get(&heap), Some(owner.upcast()));
    }
    let templated = heap.create(NewObject::from_template(added)).unwrap();
    let duplicated = heap.duplicate(created, heap.transient()).unwrap();
    for owner in [added, created, templated, duplicated] {
        let Clockwork { drive: own, idler: spare } = heap[owner];
        assert_eq!([own, spare].map(|child| heap.outer(child)), [Some(owner.upcast()); 2]);
        assert_eq!(heap.name_of(own), "drive");
    }
    assert_eq!(heap.archetype_of(heap[added].drive), Some(drive.upcast()));
}

#[test]
fn a_subobject_that_is_given_to_add_is_kept() {
    let mut heap = Heap::new();
    let drive = cog(&mut heap, 1);
    let owner = heap.add(Clockwork { drive, ..Clockwork::default() });
    assert_eq!(heap[owner].drive, drive);
    assert!(heap.is_valid(heap[owner].idler));
}

#[uclass(module = "Objects", extends = Clockwork)]
struct Chime {
    #[uproperty(default_subobject = Cog)]
    hammer: ObjectPtr<Cog>,
    #[uproperty]
    striker: ObjectPtr<Object>,
}

#[test]
fn what_a_template_lacks_refers_to_the_new_object_not_the_default_one() {
    let mut heap = Heap::new();
    let defaults = heap.default_object::<Chime>();
    let (drive, idler, hammer) =
        (heap[defaults].drive, heap[defaults].idler, heap[defaults].hammer);
    heap[defaults].striker = defaults.upcast();
    for child in [idler, hammer] {
        heap[child].link = defaults.upcast();
        heap[child].weak = drive.upcast::<Object>().into();
    }
    let base = heap.add(Clockwork::default());
    let base_drive = heap[base].drive;
    heap[base_drive].link = defaults.upcast();

    let made = heap.create(NewObject::<Chime>::new().template(base)).unwrap();
    let copy = heap.duplicate(made, heap.transient()).unwrap();
    for owner in [made, copy] {
        let chime = &heap[owner];
        assert_eq!(chime.striker, owner.upcast());
        for child in [chime.idler, chime.hammer] {
            assert_eq!(heap[child].link, owner.upcast());
            assert_eq!(heap[child].weak.get(&heap), Some(chime.drive.upcast()));
        }
        assert_eq!(heap[chime.drive].link, defaults.upcast(), "the template's own reference stays");
    }
}

#[uclass(module = "Objects")]
struct Belfry {
    #[uproperty(instanced)]
    clocks: Vec<ObjectPtr<Clockwork>>,
}

#[test]
fn objects_that_are_copied_together_do_not_share_a_transient_subobject() {
    let mut heap = Heap::new();
    let clocks = vec![heap.add(Clockwork::default()), heap.add(Clockwork::default())];
    let belfry = heap.add(Belfry { clocks });
    let copy = heap.duplicate(belfry, heap.transient()).unwrap();
    for &clock in &heap[copy].clocks {
        assert_eq!(heap.outer(heap[clock].idler), Some(clock.upcast()));
    }
}
