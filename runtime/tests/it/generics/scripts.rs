//! Instances in Blueprints.

use uobject::blueprint::Blueprint;

use super::*;

fn register(package: &str, ty: &str) -> uobject::Result<SubclassOf<Object>> {
    let json = format!(
        r#"{{"$blueprint": 1, "package": "/Game/{package}", "classes": {{"Dice": {{
            "variables": {{"roll": {{"type": "{ty}"}}}}
        }}}}}}"#
    );
    Blueprint::from_json(&json)?.register()?.subclass("Dice")
}

#[test]
fn a_variable_has_an_instance_that_only_later_code_names() {
    let class = register("GenericList", "Vec<Chance<Option<i8>>>").unwrap();
    let mut heap = Heap::new();
    let dice = heap.create(NewObject::of(class)).unwrap();
    heap.edit(dice, "roll", Edit::Push(Value::new(chance(Some(3_i8))))).unwrap();
    let bytes = heap.save_with(dice, &SaveOptions::new(Format::Binary)).unwrap();
    let dice = heap.load_with::<Object>(&bytes, &LoadOptions::new().strict()).unwrap().root;
    assert_eq!(heap.property::<Chance<Option<i8>>>(dice, "roll[0]").unwrap().value, Some(3));
    register("GenericEnum", "OneOf<u8, bool>").unwrap();
}

#[test]
fn a_graph_makes_and_breaks_an_instance() {
    let json = r#"{"$blueprint": 1, "package": "/Game/GenericGraph", "classes": {"Dice": {"functions": {
        "echo": {"inputs": {"n": {"type": "u32"}}, "returns": "u32", "start": "done", "nodes": {
            "make": {"kind": "make", "name": "Chance<u32>", "inputs": {"value": {"$from": "entry.n"}}},
            "done": {"kind": "return", "inputs": {"return_value": {"$from": "make.value.value"}}}
        }}
    }}}}"#;
    let class = Blueprint::from_json(json).unwrap().register().unwrap().subclass::<Object>("Dice");
    let mut heap = Heap::new();
    let dice = heap.create(NewObject::of(class.unwrap())).unwrap();
    assert_eq!(heap.call::<u32>(dice, "echo", (6_u32,)).unwrap(), 6);
}

#[test]
fn scripts_are_refused_what_they_cannot_use() {
    assert!(Chance::<Bough<u8>>::static_struct().check_script_use().is_err());
    for (ty, cure) in [
        ("Chance<Bough<u8>>", "mark each of its arguments `blueprint_type`"),
        ("Bough<u8>", "mark it `blueprint_type`"),
        ("Chance<Vec<Vec<Vec<char>>>>", "use that type in its Rust code"),
        ("OneOf", "`OneOf` is generic"),
    ] {
        let error = register("GenericFault", ty).unwrap_err().to_string();
        assert!(error.contains(cure), "{error}");
    }
}
