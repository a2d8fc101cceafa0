//! Odd declarations whose descriptions must still match them.

use std::convert::Infallible;
use std::sync::atomic::{AtomicU32, Ordering};

use uobject::Value;
use uobject::prelude::*;

#[derive(Default)]
struct Tally(AtomicU32);

impl Clone for Tally {
    fn clone(&self) -> Self {
        Self(self.0.load(Ordering::Relaxed).into())
    }
}

#[ustruct(module = "Soundness")]
struct Tallied {
    tally: Tally,
}

/// Only an optimised build could lose the write.
#[test]
fn a_plain_field_may_change_behind_a_shared_value() {
    #[inline(never)]
    fn count(value: &Value) {
        value.downcast_ref::<Tallied>().unwrap().tally.0.fetch_add(1, Ordering::Relaxed);
    }

    let value = Value::new(Tallied::default());
    count(&value);
    assert_eq!(value.take::<Tallied>().ok().unwrap().tally.0.into_inner(), 1);
}

/// It has a name that the expansion also uses.
type __M = u16;

#[uenum(module = "Soundness")]
enum Measured {
    Width = size_of::<__M>() as isize,
    Next,
}

#[test]
fn a_discriminant_means_what_it_does_in_the_enum() {
    let variants = Measured::static_enum().variants();
    assert_eq!(variants[0].discriminant(), Measured::Width as i128);
    assert_eq!(variants[1].discriminant(), Measured::Next as i128);
}

struct NoValue;

impl Adapter<Infallible> for NoValue {
    type Repr = ();

    fn to_repr(_: &Infallible) {}

    fn from_repr((): ()) -> uobject::Result<Infallible> {
        Err(uobject::Error::other("there is no such value"))
    }

    fn default_value() -> Infallible {
        panic!("there is no such value")
    }
}

#[allow(unreachable_code, reason = "the enum has no values")]
mod hollow {
    use super::*;

    #[uenum(module = "Soundness")]
    #[repr(u128)]
    pub enum Hollow {
        Never(#[uproperty(with = NoValue)] Infallible),
    }
}

#[test]
#[should_panic = "there is no such value"]
fn an_enum_with_no_values_gets_no_tag() {
    drop(hollow::Hollow::static_enum().variants()[0].to_value());
}
