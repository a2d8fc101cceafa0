//! The saves of released versions.

use std::path::Path;

use super::references::{expect_link, link};
use super::*;

fn golden(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden").join(name)).unwrap()
}

/// A game with an entry of every role but attached state, and no key that differs between runs.
fn played() -> Run {
    let mut run = Run::with(&["Cave", "Town"]);
    run.spawn("Boss");
    run.destroy("Cave.B");
    link(&mut run, "Boss", "Town.A");
    (run.at("Cave.A").kills, run.at("Town.A").kills) = (7, 8);
    run.stream_out("Town");
    run
}

#[test]
fn version_2() {
    for (name, format) in [("game-v2.uobject", Format::Binary), ("game-v2.json", Format::Json)] {
        let mut run = Run::new();
        assert!(played().save(format) == golden(name), "the layout of `{name}` has changed");
        run.restore(golden(name));
        assert_eq!(
            (run.actors(), run.at("Cave.A").kills),
            (vec!["Cave.A".into(), "Boss".into()], 7)
        );
        run.stream_in("Town");
        assert_eq!(run.at("Town.A").kills, 8);
        expect_link(&mut run, "Boss", "Town.A");
    }
}

#[test]
fn version_1_lists_no_actors_and_destroys_none() -> Result<()> {
    let file = |class: &str, values: &str| {
        let object = format!(r#"{{"class": "/Script/{class}", "values": {{{values}}}}}"#);
        format!(
            r#"{{"$uobject": 1, "save_game": true, "root": {{"$ref": "It"}}, "objects": {{"It": {object}}}}}"#
        )
    };
    let mut run = Run::with(&["Cave"]);
    let boss = run.spawn("Boss");
    run.restore(file("Engine.World", ""));
    let save = file("Games.SgMob", r#""kills": 3"#);
    run.heap.load_with::<SgMob>(save.as_bytes(), &LoadOptions::new().existing(boss))?;
    assert_eq!((run.actors().len(), run.heap[boss].kills), (3, 3));
    Ok(())
}
