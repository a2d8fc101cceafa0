//! What must hold for any bytes at all.

#[allow(dead_code, reason = "only reflection reads the fields")]
#[path = "../../runtime/tests/it/saving/model.rs"]
mod model;
pub mod text;

use uobject::prelude::*;
use uobject::serial::{Archive, Limits};

/// Low, so that a run meets each of them.
pub const LIMITS: Limits = Limits::new().depth(64).allocation(8 << 20).new_names(64);

/// Loads a file as objects, as a plain value and with no types.
pub fn check(file: &[u8]) {
    let options = LoadOptions::new().limits(LIMITS);
    let mut heap = Heap::new();
    match heap.load_with::<Object>(file, &options) {
        Ok(loaded) => saves_again(&heap, loaded.root),
        Err(_) => assert_eq!(heap.len(), 0, "a failed load left objects behind"),
    }
    let live = heap.add(model::SvHub::default());
    let before = heap.save(live, Format::Binary).unwrap();
    if heap.load_with::<Object>(file, &options.clone().existing(live)).is_err() {
        assert_eq!(heap.save(live, Format::Binary).unwrap(), before, "a failed load wrote");
    }
    heap.collect();

    if let Ok(loaded) = uobject::serial::load_value::<model::SvEverything>(file, &options) {
        let saved = uobject::to_bytes(&loaded.value).unwrap();
        let copy: model::SvEverything = uobject::from_bytes(&saved).unwrap();
        assert_eq!(uobject::to_bytes(&copy).unwrap(), saved);
    }
    if let Ok(json) = Archive::parse(file, LIMITS).and_then(|file| file.convert(Format::Json)) {
        converts_back(&json);
    }
}

/// What was loaded can be saved, and that file loads.
fn saves_again(heap: &Heap, root: ObjectPtr<Object>) {
    for format in [Format::Binary, Format::Json] {
        let Ok(saved) = heap.save(root, format) else { continue };
        Heap::new().load::<Object>(&saved).unwrap();
    }
}

/// JSON that converts to binary comes back the same.
fn converts_back(json: &[u8]) {
    let convert = |file: &[u8], format| Archive::parse(file, Limits::new())?.convert(format);
    // A damaged schema can name a field `$ref`, and the JSON then means something else.
    let Ok(tidy) = convert(json, Format::Json) else { return };
    let binary = convert(&tidy, Format::Binary).unwrap();
    assert_eq!(convert(&binary, Format::Json).unwrap(), tidy);
}
