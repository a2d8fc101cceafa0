//! Polling a Blueprint that has not changed keeps no memory. The allocator and the registry are
//! global, so this has a program of its own.

#![cfg(feature = "blueprint")]

mod counting;

use counting::KEPT;
use uobject::blueprint::{Blueprint, TypeDef};
use uobject::prelude::*;

/// The bytes that twenty more polls keep.
fn kept_by(poll: impl Fn()) -> isize {
    poll();
    let before = KEPT.get();
    (0..20).for_each(|_| poll());
    KEPT.get() - before
}

const DOOR: &str = r#"{"$blueprint": 1, "package": "/Game/Door", "classes": {"Door": {
    "variables": {"code": {"type": "i32", "default": 7}},
    "functions": {"peek": {"returns": "i32", "start": "done", "nodes": {
        "read": {"kind": "get", "name": "code"},
        "done": {"kind": "return", "inputs": {"return_value": {"$from": "read"}}}}}}}}}"#;

#[test]
fn polling_an_unchanged_blueprint_keeps_nothing() {
    let (mut heap, folder) = (Heap::new(), tempfile::tempdir().unwrap());
    heap.mount("/Game", folder.path()).unwrap();
    let file = heap.blueprint_file("/Game/Door").unwrap();
    let typos =
        [("variables", "varaibles"), ("i32", "i33"), ("7", "true"), (r#": "read""#, r#": "raed""#)];
    for (right, wrong) in typos {
        let text = DOOR.replace(right, wrong);
        std::fs::write(&file, &text).unwrap();
        let first = heap.load_blueprint("/Game/Door").unwrap_err().to_string();
        let poll = || assert_eq!(heap.load_blueprint("/Game/Door").unwrap_err().to_string(), first);
        assert_eq!(kept_by(poll), 0, "{wrong}");
        let by_hand = || assert!(Blueprint::from_json(&text).and_then(|it| it.register()).is_err());
        assert_eq!(kept_by(by_hand), 0, "{wrong}");

        std::fs::write(&file, format!("\n\n{text}")).unwrap();
        assert_ne!(heap.load_blueprint("/Game/Door").unwrap_err().to_string(), first, "its line");
    }
    std::fs::write(&file, DOOR).unwrap();
    assert_eq!(kept_by(|| drop(heap.load_blueprint("/Game/Door").unwrap())), 0);

    // A failure is not remembered past the arrival of what it lacked.
    let child = Blueprint::new("/Game/Child").with(TypeDef::class("Child", "Latecomer"));
    assert_eq!(kept_by(|| assert!(child.register().is_err())), 0);
    Blueprint::new("/Game/Late").with(TypeDef::class("Latecomer", "Object")).register().unwrap();
    child.register().unwrap();
}
