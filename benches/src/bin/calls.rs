//! Calls by name and through a function found beforehand, beside bevy_reflect.

use std::hint::black_box;

use bevy_reflect::func::{ArgList, DynamicFunction, FunctionRegistry, IntoFunction};
use uobject::prelude::*;
use uobject_benches::{Case, Target, time};

const CALLS: usize = 1_000_000;

#[uclass]
struct Adder {
    #[uproperty]
    bias: i64,
}

#[uclass]
impl Adder {
    #[ufunction]
    fn add(&self, a: i64, b: i64) -> i64 {
        self.bias + a + b
    }

    #[ufunction]
    fn try_add(&self, a: i64, b: i64) -> uobject::Result<i64> {
        Ok(self.bias + a + b)
    }

    #[ufunction]
    fn add_or_complain(&self, a: i64, b: i64) -> Result<i64, String> {
        Ok(self.bias + a + b)
    }

    #[ufunction]
    fn add_length(&self, a: i64, text: &str) -> i64 {
        self.bias + a + text.len() as i64
    }

    #[ufunction]
    fn add_into(&self, a: i64, b: i64, sum: &mut i64) {
        *sum = self.bias + a + b;
    }

    #[ufunction]
    fn add_default(&self, a: i64, #[uparam(default = 1)] b: i64) -> i64 {
        self.bias + a + b
    }

    #[ufunction(virtual)]
    fn add_virtually(&self, a: i64, b: i64) -> i64 {
        self.bias + a + b
    }
}

#[ufunction]
fn add(a: i64, b: i64) -> i64 {
    a + b
}

/// Times `call`, whose results are summed so that none can be skipped.
fn measure(mut call: impl FnMut(i64, i64) -> i64) -> f64 {
    let count = CALLS as i64;
    let (figure, sum) = time(CALLS, || (0..count).map(|a| call(black_box(a), 1)).sum::<i64>());
    assert_eq!(sum, count * (count + 1) / 2);
    figure
}

fn with_adder() -> (Heap, ObjectPtr<Adder>) {
    let mut heap = Heap::new();
    let adder = heap.add(Adder::default());
    (heap, adder)
}

/// The free function, which is bevy's cheapest form: a receiver would be a third argument.
fn bevy_call(function: &DynamicFunction<'_>, a: i64, b: i64) -> i64 {
    let result = function.call(ArgList::new().with_owned(a).with_owned(b)).unwrap();
    result.unwrap_owned().try_take().unwrap()
}

fn by_name() {
    let ((mut heap, adder), (mut other, _)) = (with_adder(), with_adder());
    let (mut third, converting) = with_adder();
    let mut functions = FunctionRegistry::default();
    functions.register_with_name("add", add).unwrap();
    Case::new("Call with two integers, by name")
        .contender("uobject, method", || {
            measure(|a, b| heap.call(black_box(adder), black_box("add"), (a, b)).unwrap())
        })
        .contender("uobject, free function", || {
            measure(|a, b| other.call_from(ObjectId::NULL, black_box("add"), (a, b)).unwrap())
        })
        .contender("uobject, converting arguments", || {
            measure(|a, b| third.call(converting, black_box("add"), (a as i32, b as i32)).unwrap())
        })
        .contender("bevy_reflect", || {
            measure(|a, b| bevy_call(functions.get(black_box("add")).unwrap(), a, b))
        })
        .target("uobject, method", Target::Faster(5.0), &["bevy_reflect"])
        .target("uobject, free function", Target::Faster(5.0), &["bevy_reflect"])
        .run();
}

/// Other signatures than two integers by value, each called by name.
fn forms() {
    fn by(mut call: impl FnMut(&mut Heap, ObjectPtr<Adder>, i64, i64) -> i64) -> f64 {
        let (mut heap, adder) = with_adder();
        measure(|a, b| call(&mut heap, black_box(adder), a, b))
    }

    Case::new("Call by name, with other signatures")
        .contender("returns uobject::Result", || {
            by(|heap, it, a, b| heap.call(it, black_box("try_add"), (a, b)).unwrap())
        })
        .contender("returns another Result", || {
            by(|heap, it, a, b| heap.call(it, black_box("add_or_complain"), (a, b)).unwrap())
        })
        .contender("borrows a str", || {
            by(|heap, it, a, _| {
                heap.call(it, black_box("add_length"), (a, black_box("x"))).unwrap()
            })
        })
        .contender("has an output", || {
            by(|heap, it, a, b| {
                let mut sum = 0_i64;
                heap.call::<()>(it, black_box("add_into"), (a, b, &mut sum)).unwrap();
                sum
            })
        })
        .contender("takes a default", || {
            by(|heap, it, a, _| heap.call(it, black_box("add_default"), (a,)).unwrap())
        })
        .run();
}

fn found() {
    let ((mut heap, adder), (mut other, _), (shared, third)) =
        (with_adder(), with_adder(), with_adder());
    let method = Adder::class().function("add").unwrap();
    let (free, dynamic) = (registry().function("add").unwrap(), add.into_function());
    Case::new("Call with two integers, through a function found beforehand")
        .contender("uobject, method", || {
            measure(|a, b| black_box(method).invoke(&mut heap, black_box(adder), (a, b)).unwrap())
        })
        .contender("uobject, free function", || {
            measure(|a, b| black_box(free).invoke(&mut other, ObjectId::NULL, (a, b)).unwrap())
        })
        .contender("uobject, virtual on a handle", || {
            measure(|a, b| black_box(third).add_virtually(&shared, a, b))
        })
        .contender("bevy_reflect", || measure(|a, b| bevy_call(black_box(&dynamic), a, b)))
        .contender("fn pointer", || measure(|a, b| black_box(add as fn(i64, i64) -> i64)(a, b)))
        .target("uobject, method", Target::Faster(15.0), &["bevy_reflect"])
        .target("uobject, free function", Target::Faster(15.0), &["bevy_reflect"])
        .run();
}

fn main() {
    uobject_benches::main(&[("by-name", by_name), ("forms", forms), ("found", found)]);
}
