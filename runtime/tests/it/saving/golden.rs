//! Files that every release must read. They are never edited: a new version adds its own.

use super::change::{SvHealth, SvPlayerV3};
use super::golden_assets::golden;
use super::model::*;
use super::*;

const VERSION_1: [&[u8]; 3] = [
    include_bytes!("../../golden/graph-v1.uobject"),
    include_bytes!("../../golden/graph-v1.json"),
    include_bytes!("../../golden/graph-v1-tagged.uobject"),
];

pub(super) fn value() -> SvEverything {
    let mut packed = InstancedStructContainer::default();
    packed.push(SvEffect::default());
    let burn = InstancedStruct::new(SvBurn { base: SvEffect { strength: 0.5 }, seconds: 3 });
    SvEverything {
        flag: true,
        letter: '한',
        unsigned: (u8::MAX, u16::MAX, u32::MAX, u64::MAX, u128::MAX, 7),
        signed: (i8::MIN, i16::MIN, i32::MIN, i64::MIN, i128::MIN, -7),
        singles: vec![0.1, -0.0, f32::INFINITY, f32::from_bits(0xffc0_0001)],
        doubles: [1e300, f64::from_bits(0x7ff8 << 48)].into(),
        string: "a \"line\"\n".into(),
        name: "Potion".into(),
        texts: vec!["plain".into(), Text::invariant("HP"), Text::localized("ui", "ok", "OK")],
        maybe: Some(Some(None)),
        boxed: None,
        grid: [[1, 2], [3, 4]],
        no_parts: ([], vec![SvNothing {}]),
        bytes: vec![0, 255],
        words: ["b".into(), "a".into()].into(),
        sorted: [1, -1].into(),
        by_string: [("$type".into(), 1), ("x".into(), 2)].into(),
        by_number: [(10, true), (-2, false)].into(),
        by_color: [(SvColor::Green, Name::NONE)].into(),
        by_pair: [((1, true), vec![])].into(),
        shapes: vec![
            SvShape::Group(vec![SvShape::Empty, SvShape::Circle(1.0)]),
            SvShape::Segment(-3, "s".into()),
            SvShape::Rectangle { width: 2, height: None },
        ],
        effects: vec![
            InstancedStruct::new(SvHeal { then: burn, ..SvHeal::default() }),
            InstancedStruct::default(),
        ],
        packed,
        soft: Some("/Game/Far.Away".into()),
        class: SubclassOf::of::<SvHub>(),
        soft_class: SoftClassPtr::null(),
    }
}

/// What the graph imports.
pub(super) fn imports(heap: &mut Heap) -> ObjectPtr<SvNode> {
    let package = heap.new_package("/Game/Golden").unwrap();
    heap.create(NewObject::<SvNode>::new().name("Icon").outer(package)).unwrap()
}

pub(super) fn graph(heap: &mut Heap) -> ObjectPtr<SvHub> {
    let icon = imports(heap);
    let hub = heap.create(NewObject::<SvHub>::new().name("Hub")).unwrap();
    let child = heap.add_in(hub, SvNode { value: 1, next: hub.upcast() });
    let loose = heap.add(SvNode { value: 2, next: icon });
    heap[hub] = SvHub {
        base: SvNode { value: -1, next: child },
        edges: vec![child, ObjectPtr::null()],
        watched: icon.into(),
        members: [loose, child].into(),
        scores: [(loose, 5)].into(),
        by_name: [("Self".into(), hub.upcast())].into(),
        data: Some(Box::new(value())),
    };
    hub
}

#[test]
fn the_writers_give_the_golden_files_and_those_of_every_version_load_and_convert() {
    let mut heap = Heap::new();
    let root = graph(&mut heap);
    let json = golden("graph-v2.json", heap.save(root, Format::Json).unwrap());
    let binary = golden("graph-v2.uobject", heap.save(root, Format::Binary).unwrap());
    let tagged = golden("graph-v2-tagged.uobject", convert(&json, Format::Binary));
    for file in VERSION_1.into_iter().chain([&binary[..], &json, &tagged]) {
        let mut heap = Heap::new();
        imports(&mut heap);
        let loaded = heap.load::<SvHub>(file).unwrap();
        assert!(loaded.report.is_empty(), "{}", loaded.report);
        assert_eq!(heap.save(loaded.root, Format::Binary).unwrap(), binary);
        assert_eq!(convert(file, Format::Json), json);
    }
}

#[test]
fn a_file_of_a_types_first_version_loads_in_its_third() {
    let binary = include_bytes!("../../golden/player-v1.uobject");
    let json = include_str!("../../golden/player-v1.json");
    let expected = SvPlayerV3 { health: SvHealth { current: 40 }, title: "Sir".into() };
    assert_eq!(uobject::from_bytes::<SvPlayerV3>(binary).unwrap(), expected);
    assert_eq!(uobject::from_json::<SvPlayerV3>(json).unwrap(), expected);
}
