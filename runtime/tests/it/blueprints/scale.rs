//! Blueprints with thousands of parts.

use uobject::ErrorKind;
use uobject::blueprint::Variable;

use super::*;

const MANY: usize = 2_000;

fn with_variables(definition: TypeDef) -> TypeDef {
    let variable = |n| Variable::new(&format!("slot_{n}"), "i32").default_value(n as i32);
    (0..MANY).map(variable).fold(definition, TypeDef::variable)
}

#[test]
fn a_long_chain_of_classes_is_refused_with_one_fault() {
    let link = |n| TypeDef::class(&format!("Link{}", n + 1), &format!("Link{n}"));
    let chain = (0..MANY).map(link).chain([TypeDef::class("Link0", "Object")]);
    assert_listed(&register(chain).unwrap_err(), &["nest 64 deep"]);
}

#[test]
fn many_subclasses_of_a_wide_class_are_refused() {
    let subclasses = (0..MANY).map(|n| TypeDef::class(&format!("Derived{n}"), "Wide"));
    let error = register(subclasses.chain([with_variables(TypeDef::class("Wide", "Object"))]));
    assert_listed(&error.unwrap_err(), &["over 1000000 variables and functions"]);
}

#[test]
fn a_long_chain_of_files_is_refused() {
    let (mut heap, folder) = (Heap::new(), tempfile::tempdir().unwrap());
    heap.mount("/Chain", folder.path()).unwrap();
    for n in 0..300 {
        let name = format!("/Chain/Link{n}");
        let json = Blueprint::new(&name).import(&format!("/Chain/Link{}", n + 1)).to_json();
        std::fs::write(heap.blueprint_file(&name).unwrap(), json.unwrap()).unwrap();
    }
    assert_eq!(heap.load_blueprint("/Chain/Link0").unwrap_err().kind(), ErrorKind::LimitExceeded);
    heap.load_blueprint("/Chain/Link100").unwrap();
}

#[test]
fn of_many_bad_links_the_first_are_listed_and_all_are_counted() {
    let bad = |graph: Graph, n| {
        graph.node(&format!("step{n}"), Node::call("note").link("text", &format!("stpe{n}")))
    };
    let graph = (0..MANY).fold(Graph::new("go").start("step0"), bad);
    let error = register([golem().function(graph)]).unwrap_err();
    assert!(error.message().contains("2000 faults, of which these are the first"), "{error}");
    assert_eq!(error.faults().len(), 50);
    assert!(error.faults()[0].message().contains("did you mean `step0`"), "{error}");
}

#[test]
fn many_variables_and_functions_are_found_as_few_are() {
    let old = Variable::new("is_open", "bool").specifier("renamed_from", "ajar");
    let wide = with_variables(TypeDef::class("Broad", "Object")).variable(old);
    let class =
        class_of((0..MANY).map(|n| Graph::new(&format!("do_{n}"))).fold(wide, TypeDef::function));
    let found = ["Slot1999", "AJAR", "bIsOpen", "slot"].map(|it| Some(class.property(it)?.name()));
    assert_eq!(found, [Some("slot_1999"), Some("is_open"), Some("is_open"), None]);
    assert_eq!(class.function("Do1999").unwrap().name(), "do_1999");

    let mut heap = Heap::new();
    let object = heap.default_object_of(class);
    assert_eq!(heap.property::<i32>(object, "slot_1234").unwrap(), &1234);
    assert_faults(with_variables(golem()).variable(("Slot7", "i32")), &["`slot_7` already"]);
}
