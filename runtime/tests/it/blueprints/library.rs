//! The functions that every graph has.

use super::*;

/// What `string.from` makes of the result of `function`, or its error. `inputs` is JSON, in which
/// `@name` links the local variable of that name. After a bar comes the variable `shown`.
fn evaluate(function: &str, inputs: &str, shown: Option<&str>) -> String {
    let locals = [
        ("list", r#""Vec<i32>", "default": [4, 5]"#),
        ("names", r#""Vec<Name>", "default": ["Ash"]"#),
        ("shouts", r#""Vec<Name>", "default": ["ASH"]"#),
        ("ash", r#""Name", "default": "Ash""#),
        ("perhaps", r#""Option<Name>", "default": "Ash""#),
        ("lower", r#""String", "default": "ash""#),
        ("wide", r#""Vec<i64>", "default": [4, 5000000000]"#),
        ("map", r#""BTreeMap<String, Temper>", "default": {"b": "Wary", "a": "Calm"}"#),
        ("set", r#""HashSet<Temper>", "default": ["Wary"]"#),
        ("tenth", r#""f32", "default": 0.1"#),
        ("some", r#""Option<i32>", "default": 3"#),
        ("none", r#""Option<i32>""#),
        ("nobody", r#""ObjectPtr<Golem>""#),
        ("huge", r#""u64", "default": 18446744073709551615"#),
    ];
    let declared = locals.map(|(name, rest)| format!(r#""{name}": {{"type": {rest}}}"#)).join(", ");
    let getters = locals
        .map(|(name, _)| format!(r#""{name}": {{"kind": "get", "name": "{name}"}}"#))
        .join(", ");
    let names = locals.iter().map(|local| local.0).chain(["self"]);
    let inputs = names.fold(inputs.to_owned(), |text, name| {
        text.replace(&format!("@{name}"), &format!(r#"{{"$from": "{name}"}}"#))
    });
    let (start, next, shown) =
        shown.map_or(("done", "null", "it"), |shown| ("it", "\"done\"", shown));
    let json = format!(
        r#"{{"$blueprint": 1, "package": "{}", "classes": {{"Abacus": {{"functions": {{"go": {{
            "returns": "String", "locals": {{{declared}}}, "start": "{start}", "nodes": {{{getters},
            "it": {{"kind": "call", "name": "{function}", "inputs": {{{inputs}}}, "next": {next}}},
            "text": {{"kind": "call", "name": "string.from", "inputs": {{"value": {{"$from": "{shown}"}}}}}},
            "done": {{"kind": "return", "inputs": {{"return_value": {{"$from": "text"}}}}}}}}}}}}}}}}}}"#,
        package()
    );
    let class = Blueprint::from_json(json).and_then(|it| it.register()?.class("Abacus")).unwrap();
    let mut heap = Heap::new();
    let abacus = heap.create(NewObject::<Object>::of(class).name("Beads")).unwrap();
    heap.call(abacus, "go", ())
        .unwrap_or_else(|error| error.message().split(';').next().unwrap().to_owned())
}

#[track_caller]
fn check(cases: &[(&str, &str, &str)]) {
    for (function, inputs, expected) in cases {
        assert_eq!(evaluate(function, inputs, None), *expected, "{function}({inputs})");
    }
}

#[test]
fn maths() {
    let (whole, mixed) = (r#""a": 7, "b": 2"#, r#""a": 7, "b": 2.0"#);
    let both = [
        ("add", "9", "9.0"),
        ("subtract", "5", "5.0"),
        ("multiply", "14", "14.0"),
        ("divide", "3", "3.5"),
        ("remainder", "1", "1.0"),
        ("min", "2", "2.0"),
        ("max", "7", "7.0"),
        ("power", "49", "49.0"),
        ("less", "false", "false"),
        ("less_or_equal", "false", "false"),
        ("greater", "true", "true"),
        ("greater_or_equal", "true", "true"),
        ("equal", "false", "false"),
        ("not_equal", "true", "true"),
    ];
    for (name, of_whole, of_mixed) in both {
        let name = format!("math.{name}");
        check(&[(&name, whole, of_whole), (&name, mixed, of_mixed)]);
    }
    check(&[
        ("math.less_or_equal", r#""a": -2, "b": -2"#, "true"),
        ("math.greater", r#""a": -2, "b": -2"#, "false"),
        ("math.divide", r#""a": 1, "b": 0"#, "1 / 0 has no value"),
        (
            "math.add",
            r#""a": 9223372036854775807, "b": 1"#,
            "9223372036854775807 + 1 does not fit `i64`",
        ),
        ("math.add", r#""a": @huge, "b": 0"#, "18446744073709551615 does not fit `i64`"),
        ("math.clamp", r#""value": 9, "min": 0, "max": 2.5"#, "2.5"),
        ("math.clamp", r#""value": 9, "min": 3, "max": 2"#, "nothing lies from 3 to 2"),
        ("math.abs", r#""value": -3"#, "3"),
        ("math.negate", r#""value": 1.5"#, "-1.5"),
        ("math.sqrt", r#""value": 9"#, "3.0"),
        ("math.sin", r#""value": 0"#, "0.0"),
        ("math.cos", r#""value": 0"#, "1.0"),
        ("math.to_float", r#""value": 2"#, "2.0"),
        ("math.lerp", r#""a": 2, "b": 4, "alpha": 0.25"#, "2.5"),
        ("math.round", r#""value": -2.5"#, "-3"),
        ("math.floor", r#""value": -2.1"#, "-3"),
        ("math.floor", r#""value": 9007199254740993"#, "9007199254740993"),
        ("math.power", r#""a": 3, "b": 39"#, "4052555153018976267"),
        ("math.power", r#""a": -1, "b": 5000000001"#, "-1"),
        ("math.power", r#""a": 2, "b": 63"#, "the result does not fit `i64`"),
        ("math.power", r#""a": 2, "b": -1"#, "an integer cannot be raised to the power -1"),
        ("math.ceil", r#""value": 2.1"#, "3"),
        ("math.truncate", r#""value": -2.9"#, "-2"),
        ("math.round", r#""value": 1e300"#, "1e300 does not fit `i64`"),
        ("math.equal", r#""a": @tenth, "b": 0.1"#, "true"),
        ("math.equal", r#""a": @list, "b": [4, 5]"#, "true"),
        ("math.equal", r#""a": @nobody, "b": null"#, "true"),
        ("math.not_equal", r#""a": @nobody, "b": @self"#, "true"),
        ("math.and", r#""a": true, "b": false"#, "false"),
        ("math.or", r#""a": true, "b": false"#, "true"),
        ("math.not", r#""value": false"#, "true"),
        ("math.select", r#""condition": false, "a": "x", "b": "y""#, "y"),
    ]);
}

#[test]
fn strings() {
    check(&[
        (
            "string.format",
            r#""format": "{{{who}}} has {n}, {n}", "who": @self, "n": @some"#,
            "{Beads} has 3, 3",
        ),
        ("string.concat", r#""a": "x", "b": "y""#, "xy"),
        ("string.length", r#""value": "né""#, "2"),
        ("string.to_upper", r#""value": "né""#, "NÉ"),
        ("string.to_lower", r#""value": "AB""#, "ab"),
        ("string.trim", r#""value": " a ""#, "a"),
        ("string.to_int", r#""value": " -4""#, "-4"),
        ("string.to_int", r#""value": "4x""#, "\"4x\" is not a whole number"),
        ("string.to_float", r#""value": "4""#, "4.0"),
        ("string.contains", r#""value": "abc", "part": "b""#, "true"),
        ("string.starts_with", r#""value": "abc", "part": "b""#, "false"),
        ("string.ends_with", r#""value": "abc", "part": "c""#, "true"),
        ("string.substring", r#""value": "ébc", "start": 1, "length": 9"#, "bc"),
        ("string.replace", r#""value": "a-b-", "part": "-", "with": "++""#, "a++b++"),
        ("string.split", r#""value": "a,b", "separator": ",""#, r#"["a", "b"]"#),
        ("string.join", r#""list": ["a", "b"], "separator": ", ""#, "a, b"),
    ]);
}

#[test]
fn reading_collections_options_and_objects() {
    check(&[
        ("list.make", r#""0": 1, "1": 2.5"#, "[1.0, 2.5]"),
        ("list.length", r#""list": @list"#, "2"),
        ("list.is_empty", r#""list": @list"#, "false"),
        ("list.get", r#""list": @list, "index": 1"#, "5"),
        ("list.get", r#""list": @list, "index": -1"#, "there is no index -1 in a list of 2"),
        ("list.contains", r#""list": @names, "item": "ASH""#, "true"),
        ("list.find", r#""list": @list, "item": 9"#, "-1"),
        ("map.length", r#""map": @map"#, "2"),
        ("map.keys", r#""map": @map"#, r#"["a", "b"]"#),
        ("map.values", r#""map": @map"#, "[Calm, Wary]"),
        ("map.contains", r#""map": @map, "key": "A""#, "false"),
        ("map.get_or", r#""map": @map, "key": "b", "fallback": "Furious""#, "Wary"),
        ("set.length", r#""set": @set"#, "1"),
        ("set.contains", r#""set": @set, "item": "Wary""#, "true"),
        ("option.is_some", r#""option": @some"#, "true"),
        ("option.unwrap_or", r#""option": @none, "fallback": 8"#, "8"),
        ("object.is_valid", r#""object": @nobody"#, "false"),
        ("object.name", r#""object": @nobody"#, "None"),
        ("object.class", r#""object": @self"#, "Abacus"),
        ("object.outer", r#""object": @self"#, "/Engine/Transient"),
    ]);
}

#[test]
fn changing_collections() {
    for (function, inputs, shown, expected) in [
        ("list.push", r#""list": @list, "item": 6"#, "list", "[4, 5, 6]"),
        ("list.insert", r#""list": @list, "index": 0, "item": 6"#, "list", "[6, 4, 5]"),
        ("list.set", r#""list": @list, "index": 1, "item": 6"#, "list", "[4, 6]"),
        (
            "list.set",
            r#""list": @list, "index": 2, "item": 6"#,
            "list",
            "there is no index 2 in a list of 2",
        ),
        ("list.remove_at", r#""list": @list, "index": 0"#, "it", "4"),
        ("list.remove", r#""list": @list, "item": 5"#, "list", "[4]"),
        (
            "map.insert",
            r#""map": @map, "key": "a", "item": "Wary""#,
            "map",
            r#"{"a": Wary, "b": Wary}"#,
        ),
        ("map.remove", r#""map": @map, "key": "a""#, "map", r#"{"b": Wary}"#),
        ("set.insert", r#""set": @set, "item": "Wary""#, "it", "false"),
        ("set.remove", r#""set": @set, "item": "Wary""#, "set", "{}"),
    ] {
        assert_eq!(evaluate(function, inputs, Some(shown)), expected, "{function}({inputs})");
    }
}

#[test]
fn a_string_cannot_double_for_ever() {
    let graph = go()
        .local(uobject::blueprint::Variable::new("text", "String").default_value("x"))
        .node("text", Node::get("text"))
        .node("twice", Node::call("string.concat").link("a", "text").link("b", "text"))
        .node("first", Node::set("text").link("value", "twice").then("first"));
    let Stage { mut heap, golem, .. } = Stage::with(golem().function(graph));
    assert!(
        heap.call::<()>(golem, "go", ())
            .unwrap_err()
            .message()
            .contains("end the loop that grows it")
    );
}

#[test]
fn equality_ignores_the_order_of_pins_and_the_case_of_names() {
    for (a, b, expected) in [
        ("@ash", "@lower", "false"),
        ("@ash", r#""ash""#, "true"),
        ("@perhaps", r#""ash""#, "true"),
        ("@names", "@shouts", "true"),
        ("@list", "@wide", "false"),
    ] {
        for inputs in [format!(r#""a": {a}, "b": {b}"#), format!(r#""a": {b}, "b": {a}"#)] {
            check(&[("math.equal", &inputs, expected)]);
        }
    }
}
