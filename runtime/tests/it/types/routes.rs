//! The routes that each row of the table takes.

use uobject::prelude::*;
use uobject::serial::json::Json;

use super::FORMATS;
use super::table::{ROWS, TypesHolder, TypesRow, samples};

type Holder = ObjectPtr<TypesHolder>;

fn filled(heap: &mut Heap) -> Holder {
    let holder = heap.new_object::<TypesHolder>(heap.transient());
    heap[holder].fill(samples());
    holder
}

fn sample(name: &str) -> Value {
    ValueRef::new(&samples()).field(name).unwrap().to_value()
}

/// Reflection sees the order of a map, which Rust's `==` may not, and Rust sees what a stand-in loses.
#[track_caller]
fn assert_row(row: &TypesRow, wanted: &TypesRow, route: &str) {
    for name in ROWS.iter().map(|row| row.name) {
        let [found, wanted] = [row, wanted].map(|row| ValueRef::new(row).field(name));
        assert_eq!(found, wanted, "`{name}` by {route}");
    }
    assert_eq!(row, wanted, "by {route}");
}

#[track_caller]
fn assert_filled(heap: &Heap, holder: Holder, route: &str) {
    assert_row(&heap[holder].row(), &samples(), route);
}

#[test]
fn each_has_its_saved_form_and_reads_what_people_type() {
    let heap = Heap::new();
    for row in ROWS {
        let (sample, default) = (sample(row.name), TypesRow::default());
        assert_ne!(ValueRef::new(&default).field(row.name), Some(sample.as_ref()), "{}", row.name);
        let json = Json::of(sample.as_ref()).unwrap().to_string();
        assert_eq!(json.replace(char::is_whitespace, ""), row.json, "{}", row.name);
        assert_eq!(heap.import_text(row.typed, sample.ty()).unwrap().value, sample, "{}", row.name);
    }
}

#[test]
fn each_opens_in_a_new_heap_from_every_format() {
    for wanted in [samples(), TypesRow::default()] {
        let mut heap = Heap::new();
        let holder = filled(&mut heap);
        heap[holder].fill(wanted.clone());
        for format in FORMATS {
            let (bytes, mut other) = (heap.save(holder, format).unwrap(), Heap::new());
            let loaded = other.load::<TypesHolder>(&bytes).unwrap();
            assert!(loaded.report.is_empty(), "{format:?}: {}", loaded.report);
            assert_row(&other[loaded.root].row(), &wanted, &format!("{format:?}"));

            let bytes = uobject::serial::save_value(&wanted, &format.into()).unwrap();
            assert_row(&super::read(&bytes), &wanted, &format!("bare {format:?}"));
        }
    }
}

#[cfg(feature = "serde")]
#[test]
fn each_passes_through_serde() {
    use uobject::serial::Serde;
    let json = serde_json::to_string(&Serde(samples())).unwrap();
    assert_row(&serde_json::from_str::<Serde<TypesRow>>(&json).unwrap().0, &samples(), "serde");
}

#[test]
fn each_is_copied_and_restored_from_a_save_game() {
    let mut heap = Heap::new();
    let holder = filled(&mut heap);
    let copy = heap.duplicate(holder, heap.transient()).unwrap();
    assert_filled(&heap, copy, "duplicate");

    let world = heap.add(World::default());
    let actor = world.spawn_actor::<TypesHolder>(&mut heap).unwrap();
    heap[actor].fill(samples());
    let bytes = heap.save_with(world, &SaveOptions::new(Format::Binary).save_game()).unwrap();
    let mut heap = Heap::new();
    let world = heap.add(World::default());
    heap.load_with::<World>(&bytes, &LoadOptions::new().existing(world)).unwrap();
    let actor = heap.objects::<TypesHolder>().find(|&it| heap[it].was_restored()).unwrap();
    assert_filled(&heap, actor, "save game");
}

#[test]
fn each_is_a_column_of_a_table() {
    use TableFormat::{Csv, Json};
    let mut table = DataTable::new();
    table.extend([("Full", samples()), ("Plain", TypesRow::default())]);
    for format in [Csv, Json] {
        let text = table.export(format).unwrap();
        let read = DataTable::<TypesRow>::import(text.as_bytes(), &format.into()).unwrap();
        assert!(read.report.is_empty(), "{}", read.report);
        assert_row(&read.value["Full"], &samples(), &text);
        assert_row(&read.value["Plain"], &TypesRow::default(), &text);
    }
}

#[test]
fn each_is_read_from_config_and_saved_to_it() {
    let configured = |text: &str| {
        let (mut heap, mut config) = (Heap::new(), Config::new());
        config.add(ConfigLayer::User, "Types", text).unwrap();
        let report = heap.load_config(config).unwrap();
        assert!(report.is_empty(), "{report}");
        let holder = heap.new_object::<TypesHolder>(heap.transient());
        (heap, holder)
    };
    let lines = String::from_iter(ROWS.iter().map(|row| format!("{}={}\n", row.name, row.typed)));
    let (heap, holder) = configured(&format!("[/Script/Types.TypesHolder]\n{lines}"));
    assert_filled(&heap, holder, "typed config");

    let (mut heap, holder) = configured("");
    heap[holder].fill(samples());
    heap.save_config(holder).unwrap();
    let saved = heap.config().unwrap().text(ConfigLayer::User, "Types").unwrap();
    let (heap, holder) = configured(&saved);
    assert_filled(&heap, holder, &saved);
}

#[test]
fn each_is_written_by_path_and_pasted() {
    let mut heap = Heap::new();
    let [written, pasted] = [(); 2].map(|()| heap.add(TypesHolder::default()));
    for name in ROWS.iter().map(|row| row.name) {
        heap.set_property(written, name, sample(name)).unwrap();
        let text = heap.field(written, name).unwrap().copy(&heap).unwrap();
        heap.edit(pasted, name, Edit::Paste(text)).unwrap();
    }
    assert_filled(&heap, written, "path");
    assert_filled(&heap, pasted, "paste");
}

#[test]
fn each_is_undone_and_redone() {
    let mut heap = Heap::new();
    let [edited, written] = [(); 2].map(|()| heap.add(TypesHolder::default()));
    ROWS.iter().for_each(|row| heap.edit_property(edited, row.name, sample(row.name)).unwrap());
    let fill = |heap: &mut Heap| {
        heap[written].fill(samples());
        Ok(())
    };
    heap.transact("Fill", fill).unwrap();
    (0..=ROWS.len()).for_each(|_| assert!(heap.undo()));
    for holder in [edited, written] {
        assert_row(&heap[holder].row(), &TypesRow::default(), "undo");
    }
    (0..=ROWS.len()).for_each(|_| assert!(heap.redo()));
    [edited, written].into_iter().for_each(|holder| assert_filled(&heap, holder, "redo"));
}

#[test]
fn each_is_inherited_and_overridden_across_a_restart() {
    for format in [Format::Binary, Format::Json] {
        let content = tempfile::tempdir().unwrap();
        let open = || {
            let mut heap = Heap::new();
            heap.mount("/Game", content.path()).unwrap();
            heap
        };
        let mut heap = open();
        let asset = |heap: &mut Heap, name: &str, request: NewObject<TypesHolder>| {
            let package = heap.new_package(format!("/Game/{name}")).unwrap();
            let asset = heap.create(request.as_template().outer(package).name(name)).unwrap();
            heap[package].assets.push(asset.upcast());
            (asset, package)
        };
        let base = asset(&mut heap, "Base", NewObject::new());
        let [follower, own] = ["Follower", "Own"]
            .map(|name| asset(&mut heap, name, NewObject::from_template(base.0)));
        heap[own.0].fill(samples());
        for (_, package) in [base, follower, own] {
            heap.save_package_with(package, &format.into()).unwrap();
        }

        let mut heap = open();
        let [base, follower, own] = ["Base", "Follower", "Own"]
            .map(|name| heap.load_object::<TypesHolder>(&format!("/Game/{name}.{name}")).unwrap());
        assert_filled(&heap, own, "override");
        for name in ROWS.iter().map(|row| row.name) {
            assert!(heap.is_overridden(own, name), "{name}");
            heap.edit(own, name, Edit::Reset).unwrap();
        }
        assert_row(&heap[own].row(), &TypesRow::default(), "reset");
        ROWS.iter().for_each(|row| heap.edit_property(base, row.name, sample(row.name)).unwrap());
        for variant in [follower, own] {
            assert_filled(&heap, variant, "inheritance");
            assert!(heap.overrides(variant).is_empty());
        }
    }
}

/// Each type is a variable with a default, which a function is given, and stores in the Rust field.
#[cfg(feature = "blueprint")]
#[test]
fn each_is_a_variable_a_parameter_and_a_pin_of_a_blueprint() {
    let (mut variables, mut functions) = (Vec::new(), Vec::new());
    for name in ROWS.iter().map(|row| row.name) {
        let sample = sample(name);
        let (ty, json) = (sample.ty(), Json::of(sample.as_ref()).unwrap());
        variables.push(format!(r#""my_{name}": {{"type": "{ty}", "default": {json}}}"#));
        functions.push(format!(
            r#""store_{name}": {{"inputs": {{"new": {{"type": "{ty}"}}}}, "start": "set", "nodes": {{
                "set": {{"kind": "set", "name": "{name}", "inputs": {{"value": {{"$from": "entry.new"}}}}}}
            }}}}"#
        ));
    }
    let document = format!(
        r#"{{"$blueprint": 1, "package": "/Game/EveryType", "classes": {{"Scripted": {{
            "extends": "TypesHolder", "variables": {{{}}}, "functions": {{{}}}
        }}}}}}"#,
        variables.join(","),
        functions.join(",")
    );
    let blueprint = uobject::blueprint::Blueprint::from_json(document).unwrap();
    let class = blueprint.register().unwrap().subclass::<TypesHolder>("Scripted").unwrap();
    let mut heap = Heap::new();
    let holder = heap.create(NewObject::of(class)).unwrap();
    for name in ROWS.iter().map(|row| row.name) {
        let value = heap.property_ref(holder, &format!("my_{name}")).unwrap().to_value();
        assert_eq!(value, sample(name));
        let () = heap.call(holder, &format!("store_{name}"), (value,)).unwrap();
    }
    assert_filled(&heap, holder, "Blueprint");
}
