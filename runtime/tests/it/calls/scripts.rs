use uobject::prelude::*;

use super::assert_error;

#[uclass(module = "Calls")]
pub struct Gauge {
    #[uproperty(blueprint_read_write)]
    pub label: Name,
    #[uproperty(blueprint_read_only, default = 5)]
    pub limit: u8,
    #[uproperty(edit_anywhere)]
    pub secret: u8,
    #[uproperty(blueprint_getter = percent, blueprint_setter = set_percent)]
    pub level: u8,
}

#[uclass]
impl Gauge {
    #[ufunction(virtual, blueprint_pure)]
    fn percent(&self) -> u8 {
        self.level * 20
    }

    #[ufunction(blueprint_callable)]
    fn set_percent(&mut self, percent: u8) {
        self.level = (percent / 20).min(self.limit);
    }
}

#[uclass(extends = Gauge, const, module = "Calls")]
pub struct StuckGauge;

#[uclass]
impl StuckGauge {
    #[ufunction(override)]
    fn percent(&self) -> u8 {
        99
    }
}

#[test]
fn scripts_see_only_what_is_exposed() {
    let mut heap = Heap::new();
    let gauge = heap.add(Gauge::default());
    heap.script_set(gauge, "Label", "oil").unwrap();
    assert_eq!(heap.script_get(gauge, "label").unwrap(), Value::new(Name::new("oil")));
    assert_eq!(heap.script_get(gauge, "limit").unwrap(), Value::new(5_u8));
    assert_error(heap.script_set(gauge, "limit", 9), &["`limit`", "is `blueprint_read_only`"]);
    assert_error(heap.script_get(gauge, "secret"), &["cannot read `secret`"]);
    assert_error(heap.script_set(gauge, "secret", 1), &["cannot write `secret`"]);
    assert_error(heap.script_set(gauge, "label", 1), &["label"]);
    assert_eq!((heap[gauge].limit, heap[gauge].secret), (5, 0));
}

#[test]
fn getters_and_setters_run_with_dispatch() {
    let mut heap = Heap::new();
    let (gauge, stuck) = (heap.add(Gauge::default()), heap.add(StuckGauge::default()));
    heap.script_set(gauge, "level", 250).unwrap();
    assert_eq!(heap[gauge].level, 5);
    assert_eq!(heap.script_get(gauge, "level").unwrap(), Value::new(100_u8));
    assert_eq!(heap.script_get(stuck, "level").unwrap(), Value::new(99_u8));
    assert_error(heap.script_set(stuck, "level", 1), &["`const`"]);
}
