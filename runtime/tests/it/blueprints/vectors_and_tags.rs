//! The library's functions of vectors and of gameplay tags.

use super::*;

/// What `string.from` makes of the result of `function`, or its error. `inputs` is JSON, in which
/// `@name` links a local variable. If the function changes `tags`, that is shown instead.
fn evaluate(function: &str, inputs: &str) -> String {
    let locals = [
        ("p", r#""Point", "default": {"x": 3, "y": 4}"#),
        ("up", r#""Point", "default": {"z": 2}"#),
        ("zero", r#""Point""#),
        ("cell", r#""Cell", "default": {"X": 1, "Y": 3}"#),
        ("stride", r#""Stride""#),
        ("burn", r#""GameplayTag", "default": "Damage.Fire.Burn""#),
        ("tags", r#""GameplayTagContainer", "default": ["Damage.Fire", "Team.Red"]"#),
    ];
    let declared = locals.map(|(name, rest)| format!(r#""{name}": {{"type": {rest}}}"#)).join(", ");
    let getters = locals
        .map(|(name, _)| format!(r#""{name}": {{"kind": "get", "name": "{name}"}}"#))
        .join(", ");
    let link = |text: String, (name, _): &(&str, &str)| {
        text.replace(&format!("@{name}"), &format!(r#"{{"$from": "{name}"}}"#))
    };
    let inputs = locals.iter().fold(inputs.to_owned(), link);
    let is_change = function.starts_with("tags.add") || function.starts_with("tags.remove");
    let (start, next, shown) =
        if is_change { ("it", "\"done\"", "tags") } else { ("done", "null", "it") };
    let json = format!(
        r#"{{"$blueprint": 1, "package": "{}",
            "structs": {{"Point": {{"variables": {{"x": "f32", "y": "f32", "z": "f32"}}}}, "Cell": {{"variables": {{"X": "i32", "Y": "i32"}}}}}},
            "classes": {{"Abacus": {{"functions": {{"go": {{
            "returns": "String", "locals": {{{declared}}}, "start": "{start}", "nodes": {{{getters},
            "it": {{"kind": "call", "name": "{function}", "inputs": {{{inputs}}}, "next": {next}}},
            "text": {{"kind": "call", "name": "string.from", "inputs": {{"value": {{"$from": "{shown}"}}}}}},
            "done": {{"kind": "return", "inputs": {{"return_value": {{"$from": "text"}}}}}}}}}}}}}}}}}}"#,
        package()
    );
    let run = || {
        let class = Blueprint::from_json(json)?.register()?.class("Abacus")?;
        let mut heap = Heap::new();
        let abacus = heap.create(NewObject::<Object>::of(class))?;
        heap.call(abacus, "go", ())
    };
    run().unwrap_or_else(|error| format!("error: {error}"))
}

#[test]
fn vector_maths() {
    let cases: &[(&str, &str, &[f64])] = &[
        ("add", r#""a": @p, "b": @up"#, &[3.0, 4.0, 2.0]),
        ("subtract", r#""a": {"x": 1}, "b": @p"#, &[-2.0, -4.0, 0.0]),
        ("multiply", r#""a": @cell, "b": @cell"#, &[1.0, 9.0]),
        ("min", r#""a": @p, "b": {"x": 9, "z": -1}"#, &[3.0, 0.0, -1.0]),
        ("max", r#""a": @p, "b": @up"#, &[3.0, 4.0, 2.0]),
        ("cross", r#""a": @p, "b": @up"#, &[8.0, -6.0, 0.0]),
        ("dot", r#""a": @p, "b": {"x": 2, "y": 1}"#, &[10.0]),
        ("distance", r#""a": @p, "b": {"x": 3, "y": 1, "z": 4}"#, &[5.0]),
        ("distance_squared", r#""a": @p, "b": @up"#, &[29.0]),
        ("direction", r#""a": @p, "b": @zero"#, &[-0.6, -0.8, 0.0]),
        ("angle", r#""a": @p, "b": @up"#, &[std::f64::consts::FRAC_PI_2]),
        ("angle", r#""a": @p, "b": @zero"#, &[0.0]),
        ("lerp", r#""a": @p, "b": @up, "alpha": 0.25"#, &[2.25, 3.0, 0.5]),
        ("move_towards", r#""a": @zero, "b": @p, "distance": 2.5"#, &[1.5, 2.0, 0.0]),
        ("move_towards", r#""a": @zero, "b": @p, "distance": 9"#, &[3.0, 4.0, 0.0]),
        ("negate", r#""value": @cell"#, &[-1.0, -3.0]),
        ("normalize", r#""value": @p"#, &[0.6, 0.8, 0.0]),
        ("normalize", r#""value": @zero"#, &[0.0, 0.0, 0.0]),
        ("length", r#""value": @p"#, &[5.0]),
        ("length_squared", r#""value": @cell"#, &[10.0]),
        ("scale", r#""value": @cell, "factor": 2"#, &[2.0, 6.0]),
        ("clamp_length", r#""value": @p, "max": 1"#, &[0.6, 0.8, 0.0]),
        ("clamp_length", r#""value": @p, "max": 6"#, &[3.0, 4.0, 0.0]),
        ("project", r#""value": @p, "onto": {"y": -7}"#, &[0.0, 4.0, 0.0]),
        ("reflect", r#""value": @p, "normal": {"y": 2}"#, &[3.0, -4.0, 0.0]),
        (
            "rotate",
            r#""value": {"x": 1, "z": 5}, "axis": @up, "angle": 1.5707963267948966"#,
            &[0.0, 1.0, 5.0],
        ),
    ];
    for (function, inputs, expected) in cases {
        let text = evaluate(&format!("vector.{function}"), inputs);
        let found =
            Vec::from_iter(text.split([' ', ',']).filter_map(|word| word.parse::<f64>().ok()));
        let is_near = found.iter().zip(*expected).all(|(a, b)| (a - b).abs() < 1e-6);
        assert!(
            is_near && found.len() == expected.len() && !text.starts_with("error"),
            "{function}: {text}"
        );
    }
    assert_eq!(evaluate("vector.nearly_equal", r#""a": @up, "b": @zero, "tolerance": 2"#), "true");
    assert_eq!(evaluate("vector.nearly_equal", r#""a": @p, "b": @zero, "tolerance": 3"#), "false");
}

#[cfg(feature = "glam")]
#[test]
fn glams_vectors_are_vectors() {
    let graph = Graph::new("up")
        .input(("a", "Vec3"))
        .returns("Vec3")
        .start("done")
        .node("cross", Node::call("vector.cross").link("a", "entry.a").value("b", glam::Vec3::Y))
        .node("done", Node::returns().link("return_value", "cross"));
    let Stage { mut heap, golem, .. } = Stage::with(golem().function(graph));
    assert_eq!(heap.call::<glam::Vec3>(golem, "up", (glam::Vec3::X,)).unwrap(), glam::Vec3::Z);
}

#[test]
fn tags() {
    let cases = [
        ("tag.matches", r#""tag": @burn, "other": "Damage""#, "true"),
        ("tag.matches", r#""tag": "Damage", "other": @burn"#, "false"),
        ("tag.matches_exact", r#""tag": @burn, "other": "Damage""#, "false"),
        ("tag.matches_any", r#""tag": @burn, "others": @tags"#, "true"),
        ("tag.is_valid", r#""tag": "None""#, "false"),
        ("tag.parent", r#""tag": @burn"#, "Damage.Fire"),
        ("tag.parent", r#""tag": "Damage""#, "None"),
        ("math.equal", r#""a": @burn, "b": "damage.fire.burn""#, "true"),
        ("tags.has", r#""tags": @tags, "tag": "Team""#, "true"),
        ("tags.has_exact", r#""tags": @tags, "tag": "Team""#, "false"),
        ("tags.has_any", r#""tags": @tags, "others": ["Team", "X"]"#, "true"),
        ("tags.has_all", r#""tags": @tags, "others": ["Team", "X"]"#, "false"),
        ("tags.has_any_exact", r#""tags": @tags, "others": ["Team", "X"]"#, "false"),
        ("tags.has_all_exact", r#""tags": @tags, "others": ["Team.Red"]"#, "true"),
        (
            "tags.matches_query",
            r#""tags": @tags, "query": {"NoneOf": [{"AllTags": ["Team.Blue"]}]}"#,
            "true",
        ),
        ("tags.filter", r#""tags": @tags, "others": ["Team"]"#, r#"{"Team.Red"}"#),
        ("tags.length", r#""tags": @tags"#, "2"),
        ("tags.add", r#""tags": @tags, "tag": "A""#, r#"{"A", "Damage.Fire", "Team.Red"}"#),
        ("tags.remove", r#""tags": @tags, "tag": "Team.Red""#, r#"{"Damage.Fire"}"#),
        (
            "tags.add_all",
            r#""tags": @tags, "others": ["Z", "Team.Red"]"#,
            r#"{"Damage.Fire", "Team.Red", "Z"}"#,
        ),
        (
            "tags.remove_all",
            r#""tags": @tags, "others": ["Team", "Damage.Fire"]"#,
            r#"{"Team.Red"}"#,
        ),
    ];
    for (function, inputs, expected) in cases {
        assert_eq!(evaluate(function, inputs), expected, "{function}");
    }
}

#[test]
fn what_has_no_answer_is_an_error() {
    let cases = [
        ("vector.length", r#""value": @stride"#, "it takes a vector, but is given `Stride`"),
        ("vector.add", r#""a": {"x": 1}, "b": {"x": 1}"#, "link a variable"),
        ("vector.add", r#""a": @p, "b": @cell"#, "pin `b`"),
        ("vector.add", r#""a": 1, "b": @burn"#, "it takes a vector"),
        ("vector.cross", r#""a": @cell, "b": @cell"#, "three numbers"),
        ("vector.scale", r#""value": @cell, "factor": 0.5"#, "0.5"),
        ("vector.clamp_length", r#""value": @p, "max": -1"#, "zero or more"),
        ("vector.rotate", r#""value": @p, "axis": @zero, "angle": 1"#, "the axis is zero"),
        ("tags.has", r#""tags": @tags, "tag": "A..B""#, "is no tag"),
        ("tags.add", r#""tags": ["A"], "tag": "B""#, "nothing would see the change"),
    ];
    for (function, inputs, words) in cases {
        let text = evaluate(function, inputs);
        assert!(text.starts_with("error") && text.contains(words), "{function}: {text}");
    }
}
