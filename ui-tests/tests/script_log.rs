//! Errors that a caller cannot receive are logged. A logger is global, so they have this program.

use std::sync::Mutex;

use uobject::prelude::*;

struct Lines(Mutex<Vec<String>>);

impl log::Log for Lines {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        if record.target() == "uobject::script" {
            self.0.lock().unwrap().push(record.args().to_string());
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
    static LINES: Lines = Lines(Mutex::new(Vec::new()));
    log::set_logger(&LINES).unwrap();
    log::set_max_level(log::LevelFilter::Error);

    let mut heap = Heap::new();
    let alarm = heap.add(Alarm::default());
    for mode in [WorldErrorMode::ReturnNull, WorldErrorMode::LogAndReturnNull] {
        assert_eq!(heap.world_from_context(alarm, mode), None);
    }
    heap[alarm].on_ring.add(alarm, Alarm::FN_SNOOZE);
    heap.broadcast(alarm, |alarm| &alarm.on_ring, ());

    let (lines, path) = (LINES.0.lock().unwrap(), heap.path_of(alarm));
    assert_eq!(lines.len(), 2);
    assert!(lines[0].starts_with(&format!("{path}: this object has no world")));
    assert_eq!(lines[1], format!("{path}: too tired"));
}
