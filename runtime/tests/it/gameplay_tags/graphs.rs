//! Tags in Blueprints.

use super::*;

#[test]
fn a_loaded_blueprint_follows_redirects_in_its_defaults_and_on_its_pins() {
    let content = tempfile::tempdir().unwrap();
    let json = r#"{"$blueprint": 1, "package": "/Tagged/Imp", "classes": {"Imp": {
        "extends": "TgMage",
        "variables": {
            "weak_to": {"type": "GameplayTagContainer", "default": ["Old.Fire", "Damage.Fire", "Holy"]},
            "bonus": {"type": "HashMap<GameplayTag, i32>", "default": {"Old.Fire": 2}}
        },
        "defaults": {"spell.kind": "Old.Fire"},
        "functions": {"burns": {"returns": "bool", "start": "done", "nodes": {
            "own": {"kind": "get", "name": "weak_to"},
            "has": {"kind": "call", "name": "tags.has", "inputs": {"tags": {"$from": "own"}, "tag": "Mid.Fire"}},
            "done": {"kind": "return", "inputs": {"return_value": {"$from": "has"}}}
        }}}
    }}}"#;
    std::fs::write(content.path().join("Imp.blueprint.json"), json).unwrap();
    let (mut heap, _) = configured(RENAME, "");
    heap.mount("/Tagged", content.path()).unwrap();
    let class = heap.load_blueprint("/Tagged/Imp").unwrap().subclass::<TgMage>("Imp").unwrap();
    let imp = heap.create(NewObject::of(class)).unwrap();
    assert_eq!(heap[imp].spell.kind, "Damage.Fire");
    assert_eq!(
        heap.property::<GameplayTagContainer>(imp, "weak_to").unwrap(),
        &["Damage.Fire", "Holy"].into()
    );
    assert_eq!(heap.property::<i32>(imp, "bonus[\"Damage.Fire\"]").unwrap(), &2);
    assert!(heap.call::<bool>(imp, "burns", ()).unwrap());
}
