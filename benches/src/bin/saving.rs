//! Saving and loading 100,000 records, beside serde with postcard and with serde_json.

use serde::{Deserialize, Serialize};
use uobject::prelude::*;
use uobject_benches::{Case, Target, time};

const COUNT: usize = 100_000;
const ROUNDS: usize = 21;

#[uenum]
#[derive(Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Role {
    Player,
    Monster,
    Merchant,
}

#[ustruct]
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Position {
    #[uproperty]
    x: f32,
    #[uproperty]
    y: f32,
    #[uproperty]
    z: f32,
}

#[ustruct]
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Record {
    #[uproperty]
    id: u64,
    #[uproperty]
    name: String,
    #[uproperty]
    pos: Position,
    #[uproperty]
    hp: i32,
    #[uproperty]
    alive: bool,
    #[uproperty]
    tags: Vec<u32>,
    #[uproperty]
    kind: Role,
}

/// `Record` without `hp`, and with `armor`.
#[ustruct]
struct ChangedRecord {
    #[uproperty]
    id: u64,
    #[uproperty]
    name: String,
    #[uproperty]
    pos: Position,
    #[uproperty(default = 7)]
    armor: i32,
    #[uproperty]
    alive: bool,
    #[uproperty]
    tags: Vec<u32>,
    #[uproperty]
    kind: Role,
}

#[uclass]
struct LinkedRecord {
    #[uproperty]
    id: u64,
    #[uproperty]
    name: String,
    #[uproperty]
    pos: Position,
    #[uproperty]
    hp: i32,
    #[uproperty]
    alive: bool,
    #[uproperty]
    tags: Vec<u32>,
    #[uproperty]
    kind: Role,
    #[uproperty]
    next: ObjectPtr<LinkedRecord>,
}

fn records() -> Vec<Record> {
    let mut rng = fastrand::Rng::with_seed(1);
    let record = |id: usize| Record {
        id: id as u64,
        name: (0..12).map(|_| rng.alphanumeric()).collect(),
        pos: Position { x: rng.f32() * 1000.0, y: rng.f32() * 1000.0, z: rng.f32() * 100.0 },
        hp: rng.i32(0..1000),
        alive: rng.bool(),
        tags: (0..4).map(|_| rng.u32(0..20_000)).collect(),
        kind: [Role::Player, Role::Monster, Role::Merchant][rng.usize(0..3)],
    };
    (0..COUNT).map(record).collect()
}

fn link(heap: &mut Heap, records: &[Record]) -> ObjectPtr<LinkedRecord> {
    records.iter().cloned().rev().fold(ObjectPtr::null(), |next, record| {
        let Record { id, name, pos, hp, alive, tags, kind } = record;
        heap.add(LinkedRecord { id, name, pos, hp, alive, tags, kind, next })
    })
}

/// A contender that must give `expected` each time.
fn giving<'a, T: PartialEq>(
    expected: &'a T,
    work: impl Fn() -> T + 'a,
) -> impl FnMut() -> f64 + 'a {
    move || {
        let (nanoseconds, result) = time(COUNT, &work);
        assert!(result == *expected);
        nanoseconds
    }
}

fn binary_write() {
    let records = records();
    let ours = || uobject::to_bytes(&records).unwrap();
    let postcard = || postcard::to_stdvec(&records).unwrap();
    let (our_bytes, their_bytes) = (ours(), postcard());
    assert!(uobject::from_bytes::<Vec<Record>>(&our_bytes).unwrap() == records);
    Case::new("Binary, write")
        .rounds(ROUNDS)
        .contender("uobject", giving(&our_bytes, ours))
        .contender("postcard", giving(&their_bytes, postcard))
        .target("uobject", Target::Within(1.0), &["postcard"])
        .run();
    Case::new("Binary, size of a record")
        .unit("bytes")
        .contender("uobject", || our_bytes.len() as f64 / COUNT as f64)
        .contender("postcard", || their_bytes.len() as f64 / COUNT as f64)
        .contender("the allowance", || 55.0)
        .target("uobject", Target::Within(1.0), &["the allowance"])
        .run();
}

fn binary_read() {
    let records = records();
    let ours = uobject::to_bytes(&records).unwrap();
    let theirs = postcard::to_stdvec(&records).unwrap();
    Case::new("Binary, read")
        .rounds(ROUNDS)
        .contender("uobject", giving(&records, || uobject::from_bytes(&ours).unwrap()))
        .contender("postcard", giving(&records, || postcard::from_bytes(&theirs).unwrap()))
        .target("uobject", Target::Within(1.0), &["postcard"])
        .run();
}

fn changed_read() {
    let records = records();
    let ours = uobject::to_bytes(&records).unwrap();
    Case::new("Binary, read into a type with one field added and one removed")
        .rounds(ROUNDS)
        .contender("same type", giving(&records, || uobject::from_bytes(&ours).unwrap()))
        .contender("changed type", || {
            let read = || uobject::from_bytes::<Vec<ChangedRecord>>(&ours).unwrap();
            let (nanoseconds, changed) = time(COUNT, read);
            assert_eq!(changed.len(), COUNT);
            assert!(
                changed
                    .iter()
                    .zip(&records)
                    .all(|(new, old)| new.armor == 7 && new.tags == old.tags)
            );
            nanoseconds
        })
        .target("changed type", Target::Within(1.3), &["same type"])
        .run();
}

fn objects_write() {
    let records = records();
    let mut heap = Heap::new();
    let first = link(&mut heap, &records);
    let (plain, linked) =
        (|| uobject::to_bytes(&records).unwrap(), || heap.save(first, Format::Binary).unwrap());
    let (plain_bytes, linked_bytes) = (plain(), linked());
    Case::new("Linked objects, write")
        .rounds(ROUNDS)
        .contender("objects", giving(&linked_bytes, linked))
        .contender("plain values", giving(&plain_bytes, plain))
        .target("objects", Target::Within(3.0), &["plain values"])
        .run();
}

fn objects_read() {
    let records = records();
    let mut heap = Heap::new();
    let first = link(&mut heap, &records);
    let plain = uobject::to_bytes(&records).unwrap();
    let linked = heap.save(first, Format::Binary).unwrap();
    drop(heap);
    Case::new("Linked objects, read")
        .rounds(ROUNDS)
        .contender("objects", || {
            let mut heap = Heap::new();
            let (nanoseconds, loaded) = time(COUNT, || heap.load::<LinkedRecord>(&linked).unwrap());
            let chain =
                std::iter::successors(heap.get(loaded.root), |record| heap.get(record.next));
            assert!(chain.map(|record| &record.name).eq(records.iter().map(|record| &record.name)));
            nanoseconds
        })
        .contender("plain values", giving(&records, || uobject::from_bytes(&plain).unwrap()))
        .target("objects", Target::Within(3.0), &["plain values"])
        .run();
}

// Our JSON has one value a line, so serde_json's pretty form is the same work. Its compact form is
// less work, and is the one that the target is held to.

fn json_write() {
    let records = records();
    let ours = || uobject::to_json(&records).unwrap();
    let compact = || serde_json::to_string(&records).unwrap();
    let pretty = || serde_json::to_string_pretty(&records).unwrap();
    let texts = [ours(), compact(), pretty()];
    assert!(serde_json::from_str::<Vec<Record>>(&texts[0]).unwrap() == records);
    Case::new("JSON, write")
        .rounds(ROUNDS)
        .contender("uobject", giving(&texts[0], ours))
        .contender("serde_json, compact", giving(&texts[1], compact))
        .contender("serde_json, pretty", giving(&texts[2], pretty))
        .target("uobject", Target::Within(1.25), &["serde_json, compact", "serde_json, pretty"])
        .run();
}

fn json_read() {
    let records = records();
    let ours = uobject::to_json(&records).unwrap();
    let compact = serde_json::to_string(&records).unwrap();
    Case::new("JSON, read")
        .rounds(ROUNDS)
        .contender("uobject", giving(&records, || uobject::from_json(&ours).unwrap()))
        .contender(
            "serde_json, compact",
            giving(&records, || serde_json::from_str(&compact).unwrap()),
        )
        .contender(
            "serde_json, our text",
            giving(&records, || serde_json::from_str(&ours).unwrap()),
        )
        .target("uobject", Target::Within(1.25), &["serde_json, compact", "serde_json, our text"])
        .run();
}

fn main() {
    uobject_benches::main(&[
        ("binary-write", binary_write),
        ("binary-read", binary_read),
        ("changed-read", changed_read),
        ("objects-write", objects_write),
        ("objects-read", objects_read),
        ("json-write", json_write),
        ("json-read", json_read),
    ]);
}
