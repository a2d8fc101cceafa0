//! What must hold for any text: whatever is read can be written, and that reads back the same.

use std::collections::{BTreeMap, BTreeSet};

use uobject::prelude::*;
use uobject::serial::load_value;

use crate::LIMITS;
use crate::model::{SvColor, SvEffect, SvShape};

/// Short names, which a fuzzer can find.
#[ustruct(module = "Fuzz", version = 2, migrate = migrate)]
struct Row {
    #[uproperty]
    i: i32,
    #[uproperty]
    f: f32,
    #[uproperty]
    b: bool,
    #[uproperty]
    s: String,
    #[uproperty]
    t: Text,
    #[uproperty]
    e: SvShape,
    #[uproperty]
    o: Option<String>,
    #[uproperty]
    a: [char; 2],
    #[uproperty]
    m: BTreeMap<SvColor, Option<u128>>,
    #[uproperty]
    x: InstancedStruct<SvEffect>,
    #[uproperty]
    l: Vec<Row>,
}

fn migrate(row: &mut Row, old: &mut OldFields<'_>) -> uobject::Result<()> {
    if old.contains("z") {
        row.f = old.get("z")?;
    }
    Ok(())
}

#[uclass(module = "Fuzz", config = Game, per_object_config)]
struct Settings {
    #[uproperty(config)]
    r: Row,
    #[uproperty(config)]
    l: Vec<Row>,
    #[uproperty(global_config)]
    s: BTreeSet<String>,
    #[uproperty(config)]
    m: BTreeMap<u8, String>,
}

pub fn literal(text: &[u8]) {
    let Ok(read) = load_value::<Row>(text, &LoadOptions::new().limits(LIMITS)) else { return };
    let again: Row = uobject::from_text(&uobject::to_text(&read.value).unwrap()).unwrap();
    assert_eq!(ValueRef::new(&again), ValueRef::new(&read.value));
}

pub fn object_text(text: &[u8]) {
    if Format::detect(text) != Format::Text {
        return;
    }
    crate::check(text);
    let mut heap = Heap::new();
    let Ok(pasted) = heap.paste_objects(text, &LoadOptions::new().limits(LIMITS)) else { return };
    let ids: Vec<ObjectId> = pasted.value.into_iter().map(Into::into).collect();
    if let Some(copied) = heap.copy_objects(&ids).ok().filter(|_| !ids.is_empty()) {
        let again = heap.paste_objects(copied.as_bytes(), &LoadOptions::new()).unwrap();
        assert_eq!(again.value.len(), ids.iter().collect::<BTreeSet<_>>().len());
    }
}

pub fn table(file: &[u8]) {
    let options = TableOptions::new().limits(LIMITS);
    let Ok(Imported { value: table, .. }) = DataTable::<Row>::import(file, &options) else {
        return;
    };
    for text in [table.to_csv().unwrap(), table.to_json().unwrap()] {
        let again = DataTable::<Row>::import(text.as_bytes(), &TableOptions::new()).unwrap();
        assert_eq!(ValueRef::new(&again.value), ValueRef::new(&table));
    }
}

pub fn ini(file: &[u8]) {
    let load = |file: &[u8]| {
        let (mut heap, mut config) = (Heap::new(), Config::with_limits(LIMITS));
        config.add(ConfigLayer::User, "Game", file)?;
        heap.load_config(config)?;
        let object = heap.create(NewObject::<Settings>::new().name("A"))?;
        uobject::Result::<_>::Ok((heap, object))
    };
    let Ok((mut heap, object)) = load(file) else { return };
    let settings = &mut heap[object];
    settings.r.i ^= 1;
    settings.l.reverse();
    settings.s.insert("saved".into());
    if heap.save_config(object).is_err() {
        return;
    }
    let saved = heap.config().unwrap().text(ConfigLayer::User, "Game").unwrap();
    match load(saved.as_bytes()) {
        Ok((other, copy)) => assert_eq!(other.object(copy), heap.object(object)),
        Err(error) => assert_eq!(error.kind(), uobject::ErrorKind::LimitExceeded, "{error}"),
    }
}
