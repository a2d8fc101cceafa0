//! Mistakes that only start-up can see. They would fail every other test, so they have this program.

use std::sync::Mutex;

use uobject::prelude::*;

mod a {
    #[uobject::uclass]
    pub struct Door;

    #[uobject::ufunction]
    fn knock() {}

    #[uobject::uinterface]
    pub trait Lockable {}
}

mod b {
    #[uobject::ufunction]
    fn knock() {}

    #[uobject::uinterface]
    pub trait Lockable {}

    #[uobject::uclass]
    pub struct Door;
}

#[ustruct]
struct Choice {
    #[uproperty(meta(get_options = flavours))]
    flavour: Name,
}

#[uclass]
struct Shop {
    #[uproperty]
    orders: Vec<Choice>,
    #[uproperty(edit_anywhere, instanced)]
    doors: Vec<ObjectPtr<a::Door>>,
}

struct Warnings(Mutex<Vec<String>>);

impl log::Log for Warnings {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        self.0.lock().unwrap().push(record.args().to_string());
    }

    fn flush(&self) {}
}

#[test]
fn every_fault_is_listed_with_its_place() {
    static WARNINGS: Warnings = Warnings(Mutex::new(Vec::new()));
    log::set_logger(&WARNINGS).unwrap();
    log::set_max_level(log::LevelFilter::Warn);

    let faults = registry().validate().unwrap_err().to_string();
    for door in [a::Door::class(), b::Door::class()] {
        let place = format!("start_up.rs:{}", door.location().unwrap().line());
        assert!(faults.contains(&place), "{faults}");
    }
    assert!(
        faults
            .contains("`Choice.flavour` gets its options from `flavours`, which its holder `Shop`"),
        "{faults}"
    );
    for clash in ["two free functions have one name: `knock` (", "two interfaces have one name"] {
        assert!(faults.contains(clash), "{faults}");
    }
    let warning = "an editor can create nothing for `Shop.doors`; add `edit_inline_new` to `Door`";
    assert_eq!(*WARNINGS.0.lock().unwrap(), [warning]);
    assert!(std::panic::catch_unwind(Heap::new).is_err());
}
