//! Blueprints that name types which another loader makes on demand, and the other way round.

use uobject::Result;
use uobject::prelude::*;
use uobject::script::{TypeBuilder, TypeDef, Variable};

#[uclass(blueprintable)]
struct LayeredMob;

fn build(heap: &Heap, package: &str, parent: &str) -> Result<bool> {
    heap.load_type(parent)?;
    let rage = Variable::new("rage", "i32").default_value(3);
    let class = TypeDef::class("Middle", parent).variable(rage);
    TypeBuilder::new(package).with(class).register().map(|_| true)
}

uobject::type_loader!(|heap, path| match path {
    "/Layers/Built.Middle" => build(heap, "/Layers/Built", "/Layers/Low.Low"),
    "/Layers/Circle.Middle" => build(heap, "/Layers/Circle", "/Layers/Round.Round"),
    _ => Ok(false),
});

fn mount(classes: &[(&str, &str)]) -> (Heap, tempfile::TempDir) {
    let (mut heap, folder) = (Heap::new(), tempfile::tempdir().unwrap());
    for (name, parent) in classes {
        let text = format!(
            r#"{{"$blueprint": 1, "package": "/Layers/{name}",
                "classes": {{"{name}": {{"extends": "{parent}"}}}}}}"#
        );
        std::fs::write(folder.path().join(format!("{name}.blueprint.json")), text).unwrap();
    }
    heap.mount("/Layers", &folder).unwrap();
    (heap, folder)
}

#[test]
fn a_blueprint_extends_a_class_that_a_loader_makes() -> Result<()> {
    let (mut heap, _folder) = mount(&[("Low", "LayeredMob"), ("Top", "/Layers/Built.Middle")]);
    let class = heap.load_blueprint("/Layers/Top")?.subclass::<LayeredMob>("Top")?;
    let top = heap.create(NewObject::of(class))?;
    assert_eq!(heap.property::<i32>(top, "rage")?, &3);
    Ok(())
}

#[test]
fn a_circle_through_a_loader_is_an_error() {
    let (heap, _folder) = mount(&[("Round", "/Layers/Circle.Middle")]);
    let error = heap.load_blueprint("/Layers/Round").unwrap_err().to_string();
    assert!(error.contains("/Layers/Circle.Middle"), "{error}");
}

#[test]
fn a_class_of_the_same_name_is_told_apart_in_errors() -> Result<()> {
    let goblin = |package: &str| {
        let class = TypeDef::class("Goblin", "LayeredMob");
        TypeBuilder::new(package).with(class).register()?.subclass::<LayeredMob>("Goblin")
    };
    let mut heap = Heap::new();
    let old = heap.create(NewObject::of(goblin("/Layers/Twice")?))?;
    let mut error_for = |package| -> Result<String> {
        Ok(heap.create(NewObject::of(goblin(package)?).template(old)).unwrap_err().to_string())
    };
    let (again, other) = (error_for("/Layers/Twice")?, error_for("/Layers/Other")?);
    assert!(again.contains("`/Layers/Twice.Goblin` was loaded again"), "{again}");
    assert!(other.contains("`/Layers/Twice.Goblin` is not a `/Layers/Other.Goblin`"), "{other}");
    Ok(())
}
