//! Strong references in places that only the compiler can see into.

use uobject::prelude::*;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, RwLock};
use std::thread::JoinHandle;
use std::time::Instant;

#[uclass]
struct Item;

#[uinterface]
trait Usable {}

type Stamped = (Instant, ObjectPtr<Item>);

#[derive(Clone, Default)]
struct Private {
    items: Arc<Mutex<HashMap<u8, Vec<(ObjectPtr<Item>, InterfacePtr<dyn Usable>)>>>>,
}

#[derive(Clone, Default)]
enum Plan {
    #[default]
    Idle,
    Then(Box<Plan>, Box<Target>),
}

type Target = Arc<RwLock<InterfacePtr<dyn Usable>>>;

#[uclass]
struct Owner {
    stamped: Option<Stamped>,
    private: Private,
    plan: Plan,
    job: Option<JoinHandle<ObjectPtr<Item>>>,
    blackboard: HashMap<Name, uobject::Value>,
    packed: InstancedStructContainer,
    #[uproperty(skip)]
    unreported: ObjectPtr<Item>,
}

#[uclass]
impl ObjectHooks for Owner {
    fn begin_destroy(&mut self) {}

    #[cfg(any())]
    fn add_referenced_objects(&self, _: &mut Collector) {}
}

#[ustruct]
struct Fragment {
    private: Private,
    #[uproperty(skip)]
    skipped: ObjectPtr<Item>,
}

macro_rules! adapter {
    ($name:ident, $repr:ty) => {
        struct $name;

        impl<T: Default> Adapter<T> for $name {
            type Repr = $repr;

            fn to_repr(_: &T) -> $repr {
                unimplemented!()
            }

            fn from_repr(_: $repr) -> uobject::Result<T> {
                unimplemented!()
            }

            fn default_value() -> T {
                T::default()
            }
        }
    };
}

adapter!(AsCount, u32);
adapter!(AsWeak, Vec<WeakObjectPtr<Item>>);
adapter!(AsList, Vec<ObjectPtr<Item>>);

#[uclass]
struct Bag {
    #[uproperty(with = AsCount)]
    counted: Option<Stamped>,
    #[uproperty(with = AsList)]
    shown: Option<Stamped>,
}

#[uenum]
enum Order {
    Wait,
    Take(#[uproperty(with = AsWeak)] Option<Stamped>),
}

fn main() {}
