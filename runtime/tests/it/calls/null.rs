//! What a call on a null handle says.

use std::panic::{AssertUnwindSafe, catch_unwind};

use uobject::prelude::*;

#[uinterface]
trait NullNamed {
    fn title(&self) -> String;
}

#[uclass(module = "Calls")]
struct NullMob;

#[uclass]
impl NullMob {
    #[ufunction]
    fn plain(&self) {}

    #[ufunction(blueprint_native_event)]
    fn mood(&self) -> i32 {
        1
    }

    #[ufunction(blueprint_native_event)]
    fn grow(&mut self) {}
}

#[test]
fn a_call_on_a_null_handle_names_the_handles_type() {
    let message = |call: &dyn Fn(&mut Heap)| {
        let panic = catch_unwind(AssertUnwindSafe(|| call(&mut Heap::new()))).unwrap_err();
        *panic.downcast::<String>().unwrap()
    };
    let mob = ObjectPtr::<NullMob>::null();
    let calls: [&dyn Fn(&mut Heap); 6] = [
        &|heap| mob.plain(heap),
        &|heap| _ = mob.mood(heap),
        &|heap| mob.grow(heap),
        &|heap| _ = heap.class_of(mob),
        &|heap| _ = &heap[mob],
        &|heap| _ = &mut heap[mob],
    ];
    for call in calls {
        let message = message(call);
        assert!(message.starts_with("this `ObjectPtr<NullMob>` is null"), "{message}");
    }
    let message = message(&|heap| _ = InterfacePtr::<dyn NullNamed>::null().title(heap));
    assert!(message.starts_with("this `InterfacePtr<dyn NullNamed>` is null"), "{message}");
}
