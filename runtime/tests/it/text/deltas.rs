//! Object text from Unreal gives only what differs from the archetype.

use std::collections::{BTreeMap, BTreeSet};

use super::*;

#[ustruct(module = "Text")]
#[derive(Debug, PartialEq)]
pub struct TxStop {
    #[uproperty]
    wait: f32,
    #[uproperty]
    label: String,
    #[uproperty]
    doors: Vec<i32>,
}

fn stop(wait: f32, label: &str, doors: &[i32]) -> TxStop {
    TxStop { wait, label: label.into(), doors: doors.into() }
}

#[uclass(module = "Text")]
pub struct TxLift {
    #[uproperty(default = vec![10, 20, 30])]
    levels: Vec<i32>,
    #[uproperty(default = vec![stop(1.0, "Lobby", &[1, 2])])]
    stops: Vec<TxStop>,
    #[uproperty(default = Some(stop(2.0, "Roof", &[7])))]
    home: Option<TxStop>,
    #[uproperty(default = [1, 2, 3])]
    slots: [u8; 3],
    #[uproperty(default = BTreeSet::from([1, 2]))]
    keys: BTreeSet<i32>,
    #[uproperty(default = BTreeMap::from([(1, 2)]))]
    fares: BTreeMap<i32, i32>,
    #[uproperty]
    on_call: MulticastDelegate<()>,
    #[uproperty]
    rings: i32,
}

#[uclass]
impl TxLift {
    #[ufunction]
    fn ring(&mut self) {
        self.rings += 1;
    }

    #[ufunction]
    fn ring_twice(&mut self) {
        self.rings += 2;
    }
}

fn lift(heap: &mut Heap, lines: &str) -> Loaded<TxLift> {
    let text = format!("Begin Object Class=/Script/Text.TxLift Name=L\n{lines}\nEnd Object");
    heap.load(text.as_bytes()).unwrap()
}

#[track_caller]
fn read<T>(lines: &str, part: impl Fn(&TxLift) -> T) -> T {
    let mut heap = Heap::new();
    let loaded = lift(&mut heap, lines);
    assert!(loaded.report.is_empty(), "{}", loaded.report);
    part(&heap[loaded.root])
}

#[test]
fn a_list_is_a_delta_against_the_archetype() {
    for (lines, levels) in [
        ("Levels(1)=25", &[10, 25, 30][..]),
        ("Levels(3)=40", &[10, 20, 30, 40]),
        ("Levels(4)=50", &[10, 20, 30, 0, 50]),
        ("Levels.RemoveIndex(2)", &[10, 20]),
        ("Levels(0)=5\nRings=1\nLevels.RemoveIndex(2)\nLevels.RemoveIndex(1)", &[5]),
        ("Levels.Add(10)\nLevels.Add(7)\nLevels.Remove(10)", &[20, 30, 7]),
        ("Levels.Empty()\nLevels(0)=1", &[1]),
        ("Levels.empty\n\"Levels\".Add( 4 )", &[4]),
        ("Levels=(1,2)\nLevels(2)=3", &[1, 2, 3]),
        ("Levels(2)=3\nLevels=(1,2)", &[1, 2]),
        ("Levels=", &[]),
    ] {
        assert_eq!(read(lines, |it| it.levels.clone()), levels, "{lines}");
    }
    assert_eq!(read("Slots(1)=9", |it| it.slots), [1, 9, 3]);
}

#[test]
fn a_struct_keeps_what_its_delta_leaves_out() {
    let stops = |lines| read(lines, |it| it.stops.clone());
    assert_eq!(stops("Stops(0)=(Wait=5.0)"), [stop(5.0, "Lobby", &[1, 2])]);
    assert_eq!(
        stops("Stops(0)=(Doors(1)=9,Doors.Add(4),Label=)"),
        [stop(1.0, "Lobby", &[1, 9, 4])]
    );
    assert_eq!(stops("Stops(0)=(Doors=,Wait=)"), [stop(1.0, "Lobby", &[])]);
    assert_eq!(stops("Stops.Add((Wait=3))")[1], stop(3.0, "", &[]));
    assert_eq!(stops("Stops=((Wait=3))"), [stop(3.0, "", &[])]);
    assert_eq!(
        read("Home=((Doors.Add(8)))", |it| it.home.clone()),
        Some(stop(2.0, "Roof", &[7, 8]))
    );
}

#[test]
fn a_set_or_a_map_is_given_whole() {
    assert_eq!(read("Keys=(5)", |it| it.keys.clone()), [5].into());
    assert_eq!(read("Fares=((3, 4))", |it| it.fares.clone()), [(3, 4)].into());
    assert!(read("Keys=()\nFares=()", |it| it.keys.is_empty() && it.fares.is_empty()));
}

#[test]
fn an_operation_that_cannot_apply_is_a_loss() {
    for (lines, cause) in [
        ("Levels.RemoveIndex(3)", "no `[3]` to remove"),
        ("Levels.RemoveIndex(last)", "the index of an element"),
        ("Levels.Remove(11)", "no `11` to remove"),
        ("Levels(0)=10\nLevels(0)=11", "twice"),
        ("Slots.Empty()", "only a list takes `.Empty`"),
        ("Keys.Add(3)", "only a list takes `.Add`"),
        ("Keys(0)=3", "takes an index"),
    ] {
        let mut heap = Heap::new();
        let Loaded { root, report, .. } = lift(&mut heap, lines);
        assert_eq!(kinds(&report), [NoteKind::Mismatch], "{lines}");
        assert_says(report, &[cause, "line 2"]);
        let lift = &heap[root];
        assert_eq!((&*lift.levels, lift.slots, lift.keys.len()), (&[10, 20, 30][..], [1, 2, 3], 2));
    }
}

#[test]
fn a_multicast_delegate_takes_operations() {
    let mut heap = Heap::new();
    let lines = "OnCall=(L.Ring)\nOnCall.Add(L.RingTwice)\nOnCall.Remove(L.Ring)";
    let root = lift(&mut heap, lines).root;
    heap.broadcast(root, |lift| &lift.on_call, ());
    assert_eq!(heap[root].rings, 2);
}

#[test]
fn our_own_text_gives_a_list_whole() {
    let mut heap = Heap::new();
    let short = heap.add(TxLift { levels: vec![7], ..TxLift::default() });
    for options in [SaveOptions::new(Format::Text), SaveOptions::new(Format::Text).delta()] {
        let text = heap.save_with(short, &options).unwrap();
        let copy = heap.load::<TxLift>(&text).unwrap().root;
        assert_eq!(heap[copy].levels, [7]);
    }
}

#[uclass(module = "Text")]
pub struct TxCapsule {
    #[uproperty(default = 1.0)]
    radius: f32,
    #[uproperty(default_subobject = TxLift)]
    lift: ObjectPtr<TxLift>,
    #[uproperty]
    parent: ObjectPtr<TxCapsule>,
}

#[uclass(module = "Text")]
pub struct TxGuard {
    #[uproperty(default_subobject = TxCapsule)]
    capsule: ObjectPtr<TxCapsule>,
    #[uproperty(default_subobject = TxCapsule)]
    base_mesh: ObjectPtr<TxCapsule>,
    #[uproperty]
    friend: ObjectPtr<TxCapsule>,
}

/// A heap whose default guard has children that differ from their classes' defaults.
fn guarded() -> Heap {
    let mut heap = Heap::new();
    let defaults = heap.default_object::<TxGuard>();
    let (capsule, mesh) = (heap[defaults].capsule, heap[defaults].base_mesh);
    (heap[capsule].radius, heap[mesh].radius, heap[mesh].parent) = (34.0, 50.0, capsule);
    let lift = heap[capsule].lift;
    heap[lift].levels = vec![4, 5, 6];
    heap
}

#[track_caller]
fn guard(heap: &mut Heap, lines: &str) -> ObjectPtr<TxGuard> {
    let text = format!("Begin Object Class=/Script/Text.TxGuard\n{lines}\nEnd Object");
    let loaded = heap.load::<TxGuard>(text.as_bytes()).unwrap();
    assert!(loaded.report.is_empty(), "{}", loaded.report);
    loaded.root
}

#[test]
fn a_child_starts_from_that_child_of_the_default_object() {
    let lines = r#"
        Begin Object Class=TxCapsule Name="Capsule" Archetype="TxCapsule'/Script/Text.Default__TxGuard:Capsule'"
           Begin Object Class=TxLift Name="Lift" Archetype="TxLift'/Script/Text.Default__TxGuard:Capsule.Lift'"
              Levels(1)=9
           End Object
        End Object"#;
    let unstated =
        "Begin Object Name=Capsule\nBegin Object Name=Lift\nLevels(1)=9\nEnd Object\nEnd Object";
    for lines in [lines, &format!("{lines}\nCapsule=\"Capsule\""), unstated] {
        let mut heap = guarded();
        let guard = guard(&mut heap, lines);
        let capsule = heap[guard].capsule;
        assert_eq!(heap.find_child(guard, "Capsule"), Some(capsule.upcast()));
        assert_eq!(heap[capsule].radius, 34.0);
        assert_eq!(heap[heap[capsule].lift].levels, [4, 9, 6]);
        assert_eq!(heap[heap[guard].base_mesh].parent, capsule);
    }
}

#[test]
fn a_child_that_is_pasted_alone_finds_its_archetype() {
    let text = "Begin Object Class=TxCapsule Archetype=TxCapsule'/Script/Text.Default__TxGuard:Base Mesh'\nEnd Object";
    let mut heap = guarded();
    let mesh = heap.load::<TxCapsule>(text.as_bytes()).unwrap().root;
    assert_eq!(heap[mesh].radius, 50.0);
}

#[test]
fn a_child_of_a_template_starts_from_the_templates_child() {
    let mut heap = guarded();
    let package = heap.new_package("/Game/Captain").unwrap();
    let captain = heap.create(NewObject::<TxGuard>::new().outer(package).name("Captain")).unwrap();
    let capsule = heap[captain].capsule;
    heap[capsule].radius = 99.0;
    let text = "Begin Object Class=TxGuard Archetype=TxGuard'/Game/Captain'\n\
                Begin Object Name=Capsule\nEnd Object\nEnd Object";
    let guard = heap.load::<TxGuard>(text.as_bytes()).unwrap().root;
    assert_eq!(heap.find_child(guard, "Capsule"), Some(heap[guard].capsule.upcast()));
    assert_eq!(heap[heap[guard].capsule].radius, 99.0);
}

#[test]
fn a_default_subobject_may_have_another_name_in_unreal() {
    for name in ["Base Mesh", "CharacterMesh0"] {
        let mut heap = guarded();
        let lines = format!(
            "Begin Object Class=TxCapsule Name=\"{name}\" \
             Archetype=\"TxCapsule'/Script/Text.Default__TxGuard:{name}'\"\nEnd Object\n\
             BaseMesh=\"{name}\"\nFriend=TxCapsule'\"{name}\"'"
        );
        let guard = guard(&mut heap, &lines);
        let mesh = heap[guard].base_mesh;
        assert_eq!((heap[mesh].radius, heap[mesh].parent), (50.0, heap[guard].capsule));
        assert_eq!((heap[guard].friend, heap.name_of(mesh).as_str()), (mesh, "base_mesh"));
    }
}

#[test]
fn any_other_child_keeps_the_spaces_in_its_name() {
    let mut heap = Heap::new();
    let lines =
        "Begin Object Class=TxCapsule Name=\"Spare Part\"\nEnd Object\nFriend=\"Spare Part\"";
    let guard = guard(&mut heap, lines);
    for format in [Format::Binary, Format::Json, Format::Text] {
        let copy = heap.load::<TxGuard>(&heap.save(guard, format).unwrap()).unwrap().root;
        assert_eq!(heap.name_of(heap[copy].friend), "Spare Part");
        assert_eq!(heap.find(heap.path_of(heap[copy].friend)), Some(heap[copy].friend));
    }
}

#[test]
fn an_outside_reference_never_binds_to_a_pasted_object() {
    for package in [None, Some("/Game/Yard")] {
        let outer = |heap: &mut Heap| match package {
            Some(name) => heap.new_package(name).unwrap(),
            None => heap.transient(),
        };
        let mut heap = Heap::new();
        let (home, folder) = (outer(&mut heap), heap.add(TxGuard::default()));
        let outside = heap.create(NewObject::<TxCapsule>::new().outer(home).name("Post")).unwrap();
        let copied = heap.create(NewObject::<TxCapsule>::new().outer(folder).name("Post")).unwrap();
        heap[copied].parent = outside;
        let text = heap.copy_objects(&[copied.into()]).unwrap();

        let mut other = Heap::new();
        let options = LoadOptions::new().outer(outer(&mut other));
        let pasted = other.paste_objects(text.as_bytes(), &options).unwrap();
        assert!(other[other.cast::<TxCapsule>(pasted.value[0]).unwrap()].parent.is_null());
        assert_eq!(kinds(&pasted.report), [NoteKind::UnresolvedReference]);
    }
    let own_template = "Begin Object Class=TxLift Name=L Archetype=/Engine/Transient.L\nEnd Object";
    assert_says(Heap::new().load::<TxLift>(own_template.as_bytes()).unwrap_err(), &["not found"]);
}
