//! Damaged and oversized files.

use fastrand::Rng;
use uobject::serial::{SaveOptions, load_value, save_value};
use uobject::{ErrorKind, Position};

use super::model::*;
use super::*;

fn sample(format: Format) -> Vec<u8> {
    let mut heap = Heap::new();
    let root = super::golden::graph(&mut heap);
    heap.save(root, format).unwrap()
}

#[test]
fn truncation_at_every_length_is_an_error() {
    let mut heap = Heap::new();
    for file in FORMATS.map(sample) {
        for length in 0..file.len() {
            assert!(heap.load::<SvHub>(&file[..length]).is_err(), "{length} bytes");
        }
    }
    assert_eq!(heap.len(), 0);
}

#[test]
fn any_flipped_bit_of_a_binary_file_is_an_error() {
    let (mut heap, mut file) = (Heap::new(), sample(Format::Binary));
    for bit in 0..file.len() * 8 {
        file[bit / 8] ^= 1 << (bit % 8);
        assert_eq!(heap.load::<SvHub>(&file).unwrap_err().kind(), ErrorKind::Corrupt, "bit {bit}");
        file[bit / 8] ^= 1 << (bit % 8);
    }
}

#[test]
fn damage_behind_a_good_checksum_loads_whole_or_not_at_all() {
    let rng = &mut Rng::with_seed(5);
    let json = sample(Format::Json);
    let mut outcomes = [0; 2];
    for original in [sample(Format::Binary), convert(&json, Format::Binary), json] {
        for _ in 0..200 {
            let mut file = original.clone();
            for _ in 0..rng.u8(1..3) {
                file[rng.usize(..original.len())] ^= 1 << rng.u8(0..8);
            }
            if Format::detect(&original) == Format::Binary {
                reseal(&mut file);
            }
            let mut heap = Heap::new();
            let loaded = heap.load::<SvHub>(&file);
            outcomes[usize::from(loaded.is_ok())] += 1;
            match loaded {
                Ok(loaded) => drop(heap.save(loaded.root, Format::Binary).unwrap()),
                Err(_) => assert_eq!(heap.len(), 0),
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count > 25), "{outcomes:?}");
}

#[test]
fn a_failed_load_leaves_an_existing_object_alone() {
    let mut heap = Heap::new();
    let hub = heap.add(SvHub::default());
    let json = br#"{"$uobject": 1, "root": {"$ref": "a"}, "objects": {
        "a": {"class": "SvHub", "values": {"value": 5, "next": {"$ref": "b"}}},
        "b": {"class": "SvNode", "name": "B", "outer": "a", "values": {"next": {"$ref": "c"}}}}}"#;
    let error = heap.load_with::<SvHub>(json, &LoadOptions::new().existing(hub)).unwrap_err();
    assert!(matches!(error.position(), Some(Position::Text { line: 3, .. })), "{error}");
    assert_eq!((heap[hub].value, heap[hub].next.is_null(), heap.len()), (0, true, 1));
}

#[test]
fn a_bad_object_table_is_refused() {
    let load = |objects: &str| {
        let json =
            format!(r#"{{"$uobject": 1, "root": {{"$ref": "a"}}, "objects": {{{objects}}}}}"#);
        let mut heap = Heap::new();
        let error = heap.load::<Object>(json.as_bytes()).unwrap_err();
        assert_eq!(heap.len(), 0);
        error.kind()
    };
    let child = r#"{"class": "SvNode", "name": "Twin", "outer": "a"}"#;
    assert_eq!(load(r#""a": {"class": "SvNode", "outer": "a"}"#), ErrorKind::Corrupt);
    assert_eq!(load(r#""a": {"class": "SvNode", "name": "a/b"}"#), ErrorKind::InvalidName);
    assert_eq!(load(r#""a": {"class": "SvNode", "vaules": {}}"#), ErrorKind::Syntax);
    assert_eq!(load(r#""a": {"class": "SvNode"}, "a": {"class": "SvNode"}"#), ErrorKind::Syntax);
    assert_eq!(
        load(&format!(r#""a": {{"class": "SvNode"}}, "b": {child}, "c": {child}"#)),
        ErrorKind::NameTaken
    );
}

#[test]
fn a_field_given_twice_is_a_loss() {
    let loaded = read::<SvEffect>(br#"{"strength": 2, "Strength": 3}"#).unwrap();
    assert_eq!(
        (loaded.value.strength, losses(&loaded.report)),
        (2.0, vec![(NoteKind::Mismatch, "Strength")])
    );
}

#[test]
fn json_syntax_agrees_with_serde_json() {
    let tokens = [
        "[", "]", "{", "}", ",", ":", " ", "\n", "\"a\"", "\"\\n\"", "\"\\x\"", "\"\t\"", "\"",
        "0", "1", "-", ".", "e", "+", "true", "null", "\0",
    ];
    let rng = &mut Rng::with_seed(3);
    for _ in 0..20_000 {
        let inside: String =
            (0..rng.usize(0..5)).map(|_| tokens[rng.usize(..tokens.len())]).collect();
        let json = if rng.bool() { format!("[{inside}]") } else { format!("{{\"a\":{inside}}}") };
        let valid = serde_json::from_str::<&serde_json::value::RawValue>(&json).is_ok();
        let converted = Archive::parse(json.as_bytes(), Limits::new())
            .and_then(|file| file.convert(Format::Json));
        assert_eq!(converted.is_ok(), valid, "{json:?}");
        let typed = read::<Vec<i32>>(json.as_bytes());
        assert_eq!(typed.is_err_and(|error| error.kind() == ErrorKind::Syntax), !valid, "{json:?}");
    }
}

fn nested(levels: usize) -> SvShape {
    (0..levels).fold(SvShape::Empty, |inner, _| SvShape::Group(vec![inner]))
}

#[test]
fn depth_is_limited_both_ways() {
    let roomy = Limits::new().depth(400);
    for format in FORMATS {
        read::<SvShape>(&write(&nested(128), format)).unwrap();
        assert_eq!(
            save_value(&nested(129), &format.into()).unwrap_err().kind(),
            ErrorKind::LimitExceeded
        );
        let file = save_value(&nested(129), &SaveOptions::new(format).limits(roomy)).unwrap();
        assert!(read::<SvShape>(&file).unwrap_err().message().contains("Limits::depth"));
        load_value::<SvShape>(&file, &LoadOptions::new().limits(roomy)).unwrap();
    }
    let error = uobject::from_json::<Vec<u8>>(&"[".repeat(100_000)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::LimitExceeded);
}

#[test]
fn size_allocation_and_new_names_are_limited() {
    fn refused<T: Reflect>(file: &[u8], limits: Limits, method: &str) {
        let error = load_value::<T>(file, &LoadOptions::new().limits(limits)).err().unwrap();
        assert_eq!(error.kind(), ErrorKind::LimitExceeded);
        assert!(error.message().contains(method), "{error}");
    }
    // Each `None` is small in the file and large in memory.
    for file in encodings(&vec![None::<[u64; 32]>; 1000]) {
        refused::<Vec<Option<[u64; 32]>>>(&file, Limits::new().size(100), "Limits::size");
        refused::<Vec<Option<[u64; 32]>>>(
            &file,
            Limits::new().allocation(100_000),
            "Limits::allocation",
        );
    }
    let unseen: Vec<String> = (0..40).map(|at| format!("SvNeverSeen{at}")).collect();
    for file in encodings(&unseen) {
        refused::<Vec<Name>>(&file, Limits::new().new_names(5), "Limits::new_names");
    }
}

#[test]
fn the_deepest_values_fit_a_usual_thread() {
    let deepest = |depth| {
        let effect = (1..depth)
            .fold(InstancedStruct::<SvEffect>::new(SvEffect::default()), |then, _| {
                InstancedStruct::new(SvHeal { then, ..SvHeal::default() })
            });
        encodings(&effect)
            .iter()
            .for_each(|file| assert!(read::<InstancedStruct<SvEffect>>(file).is_ok()));
    };
    std::thread::Builder::new()
        .stack_size(2 << 20)
        .spawn(move || deepest(256))
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn json_that_a_tool_has_reordered_loads() {
    let file = r#"{"objects": {"B": {"values": {"value": 2}, "class": "SvNode"},
        "A": {"values": {"next": {"$ref": "B"}}, "class": "SvNode"}},
        "root": {"$ref": "A"}, "$uobject": 1}"#;
    let mut heap = Heap::new();
    let root = heap.load::<SvNode>(file.as_bytes()).unwrap().root;
    assert_eq!(heap[heap[root].next].value, 2);
    let newer = heap.load::<SvNode>(file.replace(": 1}", ": 3}").as_bytes()).unwrap_err();
    assert_eq!(newer.kind(), uobject::ErrorKind::NewerVersion);
    // Without the mark, these keys are a value's own.
    let map: std::collections::BTreeMap<String, u8> = uobject::from_json(r#"{"root": 1}"#).unwrap();
    assert_eq!(map["root"], 1);
}

#[test]
fn slips_in_edited_json_are_named() {
    for (file, cure) in [
        (&b"[1.0,]"[..], "remove the comma"),
        (b"// Weights\n[1.0]", "comments"),
        (b"[NaN]", "in quotes"),
        (b"[\0]\0", "save it as UTF-8"),
        (b"", "empty"),
    ] {
        let error = read::<Vec<f32>>(file).unwrap_err();
        assert!(error.message().contains(cure), "{error}");
    }
}
