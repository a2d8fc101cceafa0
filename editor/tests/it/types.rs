//! The controls of the standard and foreign types.

use std::net::Ipv4Addr;
use std::num::{NonZero, Wrapping};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use egui::{Key, Modifiers};
use uobject::prelude::*;

use crate::driver::{User, panel_on};

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    struct Gait: u8 {
        const WALK = 1;
        const SWIM = 2;
    }
}
uobject::reflect_bitflags!(Gait);

struct Plain;

impl Adapter<Wrapping<u8>> for Plain {
    type Repr = u8;

    fn to_repr(counter: &Wrapping<u8>) -> u8 {
        counter.0
    }

    fn from_repr(count: u8) -> uobject::Result<Wrapping<u8>> {
        Ok(Wrapping(count))
    }

    fn default_value() -> Wrapping<u8> {
        Wrapping(0)
    }
}

#[uclass]
struct Assorted {
    #[uproperty(edit_anywhere)]
    cooldown: Duration,
    #[uproperty(edit_anywhere)]
    saved_at: SystemTime,
    #[uproperty(edit_anywhere)]
    folder: PathBuf,
    #[uproperty(edit_anywhere)]
    label: Arc<str>,
    #[uproperty(edit_anywhere)]
    stack: NonZero<u8>,
    #[uproperty(edit_anywhere)]
    host: Ipv4Addr,
    #[uproperty(edit_anywhere)]
    wait: RangeInclusive<Duration>,
    #[uproperty(edit_anywhere)]
    outcome: Result<u8, String>,
    #[uproperty(edit_anywhere)]
    gait: Gait,
    #[uproperty(edit_anywhere)]
    slots: Box<[u8]>,
    #[uproperty(edit_anywhere)]
    few: smallvec::SmallVec<[u8; 2]>,
    #[uproperty(edit_anywhere)]
    prices: indexmap::IndexMap<u8, u8>,
    #[uproperty(edit_anywhere, with = Plain)]
    counters: Vec<Wrapping<u8>>,
}

#[test]
fn each_type_has_a_control_whose_edit_is_undone() {
    let mut heap = Heap::new();
    let object = heap.add(Assorted::default());
    let before = heap.object(object).unwrap().to_value();
    let mut ui = panel_on(heap, &[object]);
    ui.pick("outcome", "Err");
    ui.pick("gait", "SWIM");
    ui.press(Modifiers::NONE, Key::Escape);
    for list in ["slots", "few", "prices", "counters"] {
        ui.click(&format!("Add to {list}"));
    }
    for (path, typed, stored) in [
        ("cooldown", "250ms", "0.25"),
        ("cooldown", "1.5", "1.5"),
        ("saved_at", "2030-01-31", r#""2030-01-31T00:00:00Z""#),
        ("folder", "saves/a", r#""saves/a""#),
        ("label", "Hi", r#""Hi""#),
        ("stack", "5", "5"),
        ("host", "127.0.0.1", r#""127.0.0.1""#),
        ("wait.end", "2m", "120.0"),
        ("outcome.0", "no", r#""no""#),
        ("slots[0]", "1", "1"),
        ("few[0]", "2", "2"),
        ("prices[0]", "3", "3"),
        ("counters[0]", "4", "4"),
    ] {
        ui.enter(path, typed);
        let value = ui.state().heap.property_ref(object, path).unwrap();
        assert_eq!(uobject::serial::json::Json::of(value).unwrap().to_string(), stored, "{path}");
    }
    assert_eq!((ui.value_of("cooldown"), ui.value_of("gait")), ("1.5 s".into(), "SWIM".into()));

    let heap = &mut ui.state_mut().heap;
    while heap.undo() {}
    assert_eq!(heap.object(object), Some(before.as_ref()));
}

#[test]
fn a_value_that_the_type_cannot_hold_is_explained_and_an_idle_visit_keeps_every_digit() {
    let mut heap = Heap::new();
    let object = heap.add(Assorted { cooldown: Duration::MAX, ..Assorted::default() });
    let mut ui = panel_on(heap, &[object]);
    ui.click("cooldown");
    ui.press(Modifiers::NONE, Key::Enter);
    for (path, typed, cause) in [
        ("cooldown", "-1", "cannot be negative"),
        ("stack", "0", "cannot be 0"),
        ("host", "1.2.3", "is not an IPv4 address"),
    ] {
        ui.enter(path, typed);
        assert!(ui.reads(cause), "{path}");
    }
    assert_eq!(ui.state().heap.undo_labels().count(), 0);
}
