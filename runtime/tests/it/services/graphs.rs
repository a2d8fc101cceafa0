//! Timers and subsystems in Blueprints.

use uobject::blueprint::{Blueprint, Registered};

use super::subsystems::{SvScore, served};
use super::*;

fn register(package: &str, classes: &str) -> Result<Registered> {
    let json =
        format!(r#"{{"$blueprint": 1, "package": "/Temp/{package}", "classes": {classes}}}"#);
    Blueprint::from_json(json)?.register()
}

const CHIME: &str = r#"{"Chime": {"extends": "SvBell", "functions": {
    "start": {"start": "set", "nodes": {
        "set": {"kind": "set_timer", "name": "ring", "inputs": {"seconds": 1, "looping": true}, "next": "keep"},
        "keep": {"kind": "set", "name": "timer", "inputs": {"value": {"$from": "set"}}, "next": "wait"},
        "wait": {"kind": "delay", "inputs": {"seconds": 3}, "next": "tell"},
        "timer": {"kind": "get", "name": "timer"},
        "left": {"kind": "call", "name": "timer_time_left", "inputs": {"timer": {"$from": "timer"}}},
        "text": {"kind": "call", "name": "string.from", "inputs": {"value": {"$from": "left"}}},
        "tell": {"kind": "call", "name": "tell", "inputs": {"text": {"$from": "text"}}, "next": "stop"},
        "stop": {"kind": "call", "name": "clear_timer", "inputs": {"timer": {"$from": "set"}}}}},
    "ring": {"override": true, "start": "tell", "nodes": {
        "tell": {"kind": "call", "name": "tell", "inputs": {"text": "chime"}}}}}}}"#;

#[test]
fn a_graph_s_timers_and_delays_share_one_order_also_after_a_restore() -> Result<()> {
    let class = register("SvChime", CHIME)?.subclass::<SvBell>("Chime")?;
    let mut run = Run::new();
    let chime = run.world.spawn_actor_of(&mut run.heap, class)?;
    run.heap.call::<()>(chime, "start", ())?;
    run.ringing("a", 3.0, TimerMode::Once);
    assert_eq!(run.tick(1.5), "chime");
    let mut next = Run::new();
    next.restore(run.save(Format::Binary));
    for mut run in [run, next] {
        assert_eq!(run.tick(1.5).replace("1.0", "1"), "chime, chime, 1, a");
        assert_eq!(run.tick(60.0), "");
    }
    Ok(())
}

#[test]
fn a_timer_calls_only_what_a_graph_may() -> Result<()> {
    for (function, words) in [("crack", "blueprint_callable"), ("tell", "no parameters")] {
        let classes = CHIME.replacen(r#""name": "ring""#, &format!(r#""name": "{function}""#), 1);
        let error = register("SvFaulty", &classes).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
    let class = register("SvRacing", &CHIME.replace(r#""seconds": 1"#, r#""seconds": 0"#))?;
    let mut run = Run::new();
    let chime = run.world.spawn_actor_of(&mut run.heap, class.subclass::<SvBell>("Chime")?)?;
    let error = run.heap.call::<()>(chime, "start", ()).unwrap_err();
    assert!(error.to_string().contains("cannot loop every 0 seconds"), "{error}");
    Ok(())
}

#[test]
fn a_graph_reaches_subsystems_and_may_be_one() -> Result<()> {
    let registered = register(
        "SvReferee",
        r#"{"Referee": {"extends": "SvService", "variables": {"fouls": {"type": "i32", "save_game": true}},
            "functions": {"tick": {"override": true, "start": "copy", "nodes": {
                "score": {"kind": "call", "name": "get_subsystem", "inputs": {"class": "SvScore"}},
                "fouls": {"kind": "get", "name": "fouls"},
                "copy": {"kind": "set", "name": "points", "inputs": {"target": {"$from": "score"}, "value": {"$from": "fouls"}}}}}}},
        "Player": {"extends": "Actor", "functions": {"foul": {"start": "referee", "nodes": {
            "referee": {"kind": "call", "name": "start_subsystem", "inputs": {"class": "/Temp/SvReferee.Referee"}, "next": "note"},
            "note": {"kind": "set", "name": "fouls", "inputs": {"target": {"$from": "referee"}, "value": 3}, "next": "slow"},
            "world": {"kind": "call", "name": "get_world_from_context"},
            "slow": {"kind": "call", "name": "set_time_dilation", "inputs": {"target": {"$from": "world"}, "factor": 0.5}}}}}}}"#,
    )?;
    let mut run = served();
    let player =
        run.world.spawn_actor_of(&mut run.heap, registered.subclass::<Actor>("Player")?)?;
    let before = run.save(Format::Binary);
    (0..2).try_for_each(|_| run.heap.call::<()>(player, "foul", ()))?;
    let mut next = served();
    next.restore(run.save(Format::Binary));
    run.restore(before);
    for (mut run, line, points) in [(run, "board 2", 0), (next, "board 1", 3)] {
        let score = run.world.subsystem::<SvScore>(&mut run.heap);
        assert_eq!((run.tick(2.0), run.heap[score].points), (line.into(), points));
    }
    Ok(())
}
