//! Class defaults that name objects.

use super::*;

#[uclass(module = "Scripted", blueprintable)]
struct BpPedestal {
    #[uproperty(edit_anywhere)]
    exhibit: ObjectPtr<Object>,
}

#[test]
fn a_class_makes_no_objects_while_a_default_is_missing() -> Result<()> {
    let json = r#"{"$blueprint": 1, "package": "PACKAGE", "classes": {
        "Full": {"extends": "BpPedestal", "defaults": {"exhibit": "/Game/Museum.Vase"}},
        "Derived": {"extends": "Full"},
        "Bare": {"extends": "Full", "defaults": {"exhibit": null}}
    }}"#;
    let types = Blueprint::from_json(json.replace("PACKAGE", &package()))?.register()?;
    let mut heap = Heap::new();
    let create = |heap: &mut Heap, name: &str| {
        heap.create(NewObject::of(types.subclass::<BpPedestal>(name)?))
    };
    for name in ["Full", "Full", "Derived"] {
        let error = create(&mut heap, name).unwrap_err().to_string();
        assert!(error.contains("exhibit") && error.contains("/Game/Museum.Vase"), "{error}");
    }
    create(&mut heap, "Bare")?;

    let museum = heap.new_package("/Game/Museum")?;
    let vase = heap.create(NewObject::<BpPedestal>::new().outer(museum).name("Vase"))?;
    let full = create(&mut heap, "Full")?;
    assert_eq!(heap[full].exhibit, vase.upcast::<Object>());
    Ok(())
}
