//! Errors that a caller cannot receive are logged. A logger is global, so they have this program.

use std::cell::RefCell;

use uobject::blueprint::{Blueprint, Graph, Node, TypeDef};
use uobject::prelude::*;

thread_local! {
    /// What this thread's test has logged.
    static LINES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

struct Lines;

fn listen() {
    // Only the first test to get here sets it.
    log::set_logger(&Lines).ok();
    log::set_max_level(log::LevelFilter::Info);
}

impl log::Log for Lines {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        if record.target() == "uobject::script" {
            LINES.with_borrow_mut(|it| it.push(format!("{} {}", record.level(), record.args())));
        }
    }

    fn flush(&self) {}
}

#[uclass]
struct Alarm {
    #[uproperty]
    on_ring: MulticastDelegate,
}

#[uclass]
impl Alarm {
    #[ufunction]
    fn snooze(&self) -> Result<(), &'static str> {
        Err("too tired")
    }
}

#[test]
fn a_missing_world_and_a_failed_listener_are_logged() {
    listen();
    let mut heap = Heap::new();
    let alarm = heap.add(Alarm::default());
    for mode in [WorldErrorMode::ReturnNull, WorldErrorMode::LogAndReturnNull] {
        assert_eq!(heap.world_from_context(alarm, mode), None);
    }
    heap[alarm].on_ring.add(alarm, Alarm::FN_SNOOZE);
    heap.broadcast(alarm, |alarm| &alarm.on_ring, ());

    let (lines, path) = (LINES.take(), heap.path_of(alarm));
    assert_eq!(lines.len(), 2);
    assert!(lines[0].starts_with(&format!("ERROR {path}: this object has no world")));
    assert_eq!(lines[1], format!("ERROR {path}: too tired"));
}

#[test]
fn the_log_nodes_write_any_value_at_their_levels() -> uobject::Result<()> {
    listen();
    let report = Graph::new("report")
        .input(("hours", "Vec<u8>"))
        .start("greet")
        .node("greet", Node::call("log.info").value("value", "good morning").then("who"))
        .node("who", Node::call("log.info").link("value", "self").then("late"))
        .node("late", Node::call("log.warn").link("value", "entry.hours"));
    let clock = TypeDef::class("Clock", "Object").function(report);
    let class =
        Blueprint::new("/Game/Clocks").with(clock).register()?.subclass::<Object>("Clock")?;
    let mut heap = Heap::new();
    let clock = heap.create(NewObject::of(class).name("Grandfather"))?;
    heap.call::<()>(clock, "report", ([7, 8],))?;
    assert_eq!(LINES.take(), ["INFO good morning", "INFO Grandfather", "WARN [7, 8]"]);
    Ok(())
}
