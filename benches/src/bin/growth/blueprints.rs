//! Registering Blueprints.

use uobject::Result;
use uobject::blueprint::Blueprint;

use crate::Case;
use crate::meter::{Cost, whole};

fn members(count: usize, member: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(member)).join(",")
}

/// Reads and registers a file of these classes. With `has_faults`, it shows the error.
fn register(units: usize, classes: &str, has_faults: bool) -> Result<Cost> {
    let json = format!(r#"{{"$blueprint":1,"package":"/Game/Growth","classes":{{{classes}}}}}"#);
    whole(units, || match Blueprint::from_json(&json).and_then(|it| it.register()) {
        Err(error) if has_faults => Ok(error.to_string()),
        registered => registered.map(|_| String::new()),
    })
}

/// A class whose one function sets a variable in `count` nodes, from the output `source`.
fn graph(count: usize, source: &str) -> String {
    let nodes = members(count, |at| {
        let (inputs, next) = (format!(r#"{{"value":{{"$from":"{source}"}}}}"#), at + 1);
        format!(r#""n{at}":{{"kind":"set","name":"v","inputs":{inputs},"next":"n{next}"}}"#)
    });
    let nodes = format!(r#"{nodes},"n{count}":{{"kind":"return"}}"#);
    let function = format!(r#"{{"inputs":{{"x":"i32"}},"start":"n0","nodes":{{{nodes}}}}}"#);
    format!(r#""A":{{"variables":{{"v":"i32"}},"functions":{{"f":{function}}}}}"#)
}

pub const CASES: &[Case] = &[
    ("Blueprint with many classes", 200, |n| {
        register(n, &members(n, |at| format!(r#""C{at}":{{"extends":"Pawn"}}"#)), false)
    }),
    ("Blueprint with a chain of classes, or its refusal", 200, |n| {
        let chain = members(n, |at| format!(r#""C{}":{{"extends":"C{at}"}}"#, at + 1));
        register(n, &format!(r#""C0":{{}},{chain}"#), true)
    }),
    ("Blueprint with many variables", 200, |n| {
        let variables = members(n, |at| format!(r#""v{at}":"i32""#));
        register(n, &format!(r#""A":{{"variables":{{{variables}}}}}"#), false)
    }),
    ("Blueprint with many functions", 200, |n| {
        let body = r#"{"start":"r","nodes":{"r":{"kind":"return"}}}"#;
        let functions = members(n, |at| format!(r#""f{at}":{body}"#));
        register(n, &format!(r#""A":{{"functions":{{{functions}}}}}"#), false)
    }),
    ("Blueprint with many nodes", 200, |n| register(n, &graph(n, "entry.x"), false)),
    ("Blueprint with many bad links", 200, |n| register(n, &graph(n, "nowhere.x"), true)),
];
