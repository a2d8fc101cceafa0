//! The JSON format, mounted files and drawings.

use std::fs;

use uobject::{ErrorKind, Position};

use super::*;

const GOLDEN: &str = include_str!("../../golden/warden-v1.blueprint.json");

#[test]
fn the_golden_file_is_written_back_unchanged_and_runs() -> Result<()> {
    let blueprint = Blueprint::from_json(GOLDEN)?;
    assert_eq!(blueprint.to_json()?, GOLDEN);
    let registered = blueprint.register()?;
    assert!(registered.warnings().is_empty(), "{:?}", registered.warnings());
    let mut stage = Stage::of(registered.class("Warden")?);
    let listener = stage.heap.add(Golem::default());
    stage.heap.bind_property(stage.golem, "on_hurt", listener, "set_even")?;
    assert!(stage.heap.bind_property(stage.golem, "on_hurt", listener, "note").is_err());
    assert_eq!(stage.golem.absorb(&mut stage.heap, 10), 53);
    assert_eq!(stage.heap[listener].even, 6);
    assert_eq!(stage.notes(), ["Brass opens 2", "Iron opens 1"]);
    Ok(())
}

#[test]
fn the_ways_that_editors_save_a_file_read_alike() -> Result<()> {
    let utf16: Vec<u8> =
        format!("\u{feff}{GOLDEN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let sorted_last =
        GOLDEN.replacen("\"$blueprint\": 1,", "", 1).trim_end().trim_end_matches('}').to_owned()
            + ", \"$blueprint\": 1}";
    let texts = [
        format!("\u{feff}{GOLDEN}"),
        GOLDEN.replace('\n', "\r\n"),
        GOLDEN.replace(['\n', '\t'], ""),
        sorted_last,
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(Blueprint::from_json(bytes)?, Blueprint::from_json(GOLDEN)?);
    }
    Ok(())
}

#[test]
fn a_file_that_is_not_a_blueprint_of_this_version_is_refused() {
    let error = |json: &[u8]| Blueprint::from_json(json).unwrap_err();
    assert_eq!(error(br#"{"$blueprint": 2, "novel": true}"#).kind(), ErrorKind::NewerVersion);
    assert!(error(b"[1, ]").message().ends_with("remove the comma before it"));
    assert!(error(b"// A door.\n{}").message().contains("JSON has no comments"));
    assert!(error(b"{}").message().contains("\"$blueprint\": 1"));
    assert!(error(b"{\"a\": \"caf\xe9\"}").message().contains("save it as UTF-8"));
    assert_eq!(error(b"{\n\"a\": 1,\n}").position(), Some(Position::Text { line: 3, column: 1 }));
    assert_eq!(error("[".repeat(9999).as_bytes()).kind(), ErrorKind::LimitExceeded);
}

#[test]
fn a_syntax_error_has_advice_for_the_character_at_its_position() {
    for (json, line, column, cure) in [
        ("```json\n{}", 1, 1, "remove the code fence around the JSON"),
        ("{\r\n\"é\": “a”}", 2, 6, "put strings in straight double quotes"),
        ("{\n\n\t# A door.\n}", 3, 2, "use a node's `comment` or a `tool_tip`"),
        ("{} // A door.", 1, 4, "and the rest a `tool_tip`"),
        ("{\"a\":\n", 2, 1, "the text is cut short"),
    ] {
        let error = Blueprint::from_json(json).unwrap_err();
        assert_eq!(error.position(), Some(Position::Text { line, column }), "{error}");
        assert!(error.message().ends_with(cure), "{error}");
    }
}

#[test]
fn the_reader_reports_every_slip() {
    let json = r#"{"$blueprint": 1, "pakage": "/Game/X", "classes": {"A": {
        "varaibles": {}, "variables": {"x": "i32", "x": "f32", "y": 3},
        "functions": {"f": {"const": "yes", "nodes": {
            "a": {"kind": "brunch"}, "b": {"kind": "get"}, "c": {"kind": "branch", "nxt": "a"},
            "d": {"kind": "return", "inputs": {"v": {"$from": "a", "pin": "b"}}, "next": ["a"]}}}}}}}"#;
    let expected = [
        "did you mean `package`?",
        "`package` is missing",
        "did you mean `variables`?",
        "`x` is given twice",
        "variable `y`: expected a type",
        "`const` takes `true` or `false`",
        "node `a`: there is no kind of node `brunch`; did you mean `branch`?",
        "node `b`: `name` is missing",
        "node `c`: a node has no key `nxt`",
        "node `d`, pin `v`: a link has no key `pin`",
        "use a `sequence` node",
    ];
    assert_listed(&Blueprint::from_json(json).unwrap_err(), &expected);
}

/// Each string of the file is replaced by others from it, which keeps the JSON valid.
#[test]
fn a_scrambled_file_is_refused_or_runs_but_never_panics() {
    let (mut random, mut ran) = (fastrand::Rng::with_seed(6), 0);
    let package = package();
    let text = GOLDEN.replace("Warden", "Scrambled").replace("Latchkey", "Scrap");
    for _ in 0..400 {
        let mut parts: Vec<_> = text.split('"').collect();
        let mut string = || random.usize(..parts.len() / 2) * 2 + 1;
        let (from, to) = (string(), string());
        parts[to] = parts[from];
        let json = parts.join("\"").replace("/Game/Scrambleds", &package);
        let class = Blueprint::from_json(json).and_then(|it| it.register()?.class("Scrambled"));
        if let Some(class) = class.ok().filter(|class| class.is_a(Golem::class())) {
            let Stage { mut heap, golem, .. } = Stage::of(class);
            heap.set_script_limits(uobject::blueprint::ScriptLimits::new().steps(1000));
            ran += usize::from(heap.call::<i32>(golem, "absorb", (1,)).is_ok());
        }
    }
    assert!(ran > 10, "{ran}");
}

fn mounted(root: &str) -> Result<(Heap, tempfile::TempDir)> {
    let (mut heap, folder) = (Heap::new(), tempfile::tempdir()?);
    heap.mount(root, &folder).map(|()| (heap, folder))
}

fn write(heap: &Heap, blueprint: Blueprint) -> Result<()> {
    Ok(fs::write(heap.blueprint_file(blueprint.package())?, blueprint.to_json()?)?)
}

#[test]
fn a_mounted_blueprint_loads_what_it_needs_and_reloads_when_that_changes() -> Result<()> {
    let (heap, _folder) = mounted("/Lineage")?;
    let base = |health| {
        Blueprint::new("/Lineage/Base")
            .with(TypeDef::class("Forebear", "Golem").default_value("health", health))
    };
    write(&heap, base(1))?;
    write(&heap, Blueprint::new("/Lineage/Parts").with(TypeDef::structure("Heirloom")))?;
    let scion =
        TypeDef::class("Scion", "/Lineage/Base.Forebear").variable(("heirloom", "Heirloom"));
    write(&heap, Blueprint::new("/Lineage/Child").import("/Lineage/Parts").with(scion))?;

    let load = || heap.load_blueprint("/Lineage/Child")?.class("Scion");
    let first = load()?;
    assert_eq!(load()?, first);
    write(&heap, base(2))?;
    let Stage { heap: staged, golem, .. } = Stage::of(load()?);
    assert_eq!(staged[golem].health, 2);

    write(&heap, base(3).import("/Lineage/Child"))?;
    assert!(
        load().unwrap_err().message().contains("put types that need each other in one Blueprint")
    );
    Ok(())
}

#[test]
fn a_save_or_a_soft_class_loads_its_blueprint() -> Result<()> {
    let (mut heap, _folder) = mounted("/Lazy")?;
    for name in ["Soft", "Saved"] {
        write(
            &heap,
            Blueprint::new(&format!("/Lazy/{name}"))
                .with(TypeDef::class("Sleeper", "Golem").variable(("dreams", "i32"))),
        )?;
    }
    let soft = SoftClassPtr::<Golem>::new("/Lazy/Soft.Sleeper").load(&mut heap)?;
    assert_eq!(soft.get().map(|class| class.path()).as_deref(), Some("/Lazy/Soft.Sleeper"));
    let save = r#"{"$uobject": 1, "root": {"$ref": "a"}, "objects": {"a": {"class": "/Lazy/Saved.Sleeper", "values": {"dreams": 3}}}}"#;
    let loaded = heap.load::<Golem>(save.as_bytes())?;
    assert_eq!(heap.property::<i32>(loaded.root, "dreams")?, &3);
    Ok(())
}

#[test]
fn errors_name_the_mounted_file() -> Result<()> {
    let (heap, _folder) = mounted("/Named")?;
    let file = heap.blueprint_file("/Named/Door")?;
    assert_eq!(heap.load_blueprint("/Named/Door").unwrap_err().file(), Some(&*file));
    write(&heap, Blueprint::new("/Named/Door").with(TypeDef::class("Hinge", "Nothing")))?;
    assert_eq!(heap.load_blueprint("/Named/Door").unwrap_err().file(), Some(&*file));
    fs::write(&file, Blueprint::new("/Named/Gate").to_json()?)?;
    assert!(
        heap.load_blueprint("/Named/Door").unwrap_err().message().contains("correct its `package`")
    );
    Ok(())
}

#[test]
fn a_graph_is_drawn_as_graphviz() {
    let graph = go()
        .node("first", Node::branch().link("condition", "alive").on("true", "say"))
        .node("alive", Node::call("object.is_valid").link("object", "self"))
        .node("say", note("a \"b\"").comment("why"));
    let expected = r#"digraph "go" {
	rankdir=LR;
	node [shape=box, style=rounded];
	"entry" [label="go", shape=cds];
	"first" [label="first: branch"];
	"alive" [label="alive: call object.is_valid"];
	"say" [label="say: call note\ntext = \"a \\\"b\\\"\"\n(why)"];
	"self" [shape=ellipse];
	"entry" -> "first" [label="", style=bold];
	"alive" -> "first" [label="condition", style=dashed];
	"first" -> "say" [label="true", style=bold];
	"self" -> "alive" [label="object", style=dashed];
}
"#;
    assert_eq!(graph.to_dot(), expected);
}
