//! Each form of function, with no prelude and with the usual names taken.

#![no_implicit_prelude]

use crate::engine::{self, uclass, ufunction, uinterface, Heap, Name, ObjectPtr};

macro_rules! decoys {
    ($($name:ident)*) => {$(
        /// Not the standard one.
        pub struct $name;
    )*};
}

decoys!(Result Option Some None Ok Err Vec String Default From Sized Value Entry Missing Method T0);

/// A class.
#[uclass(crate = engine)]
pub struct Crane {
    /// What it holds.
    #[uproperty(replicated_using = on_load_changed)]
    pub load: i32,
}

#[uclass(crate = engine)]
impl Crane {
    /// Takes every kind of borrow.
    ///
    /// # Errors
    ///
    /// Never.
    #[ufunction(blueprint_native_event, blueprint_callable)]
    pub fn lift(
        &mut self,
        #[uparam(default = "crate")] label: &str,
        weights: &[i32],
        name: &Name,
        hooks: &mut [u8],
        total: &mut i32,
    ) -> engine::Result<bool> {
        hooks.fill(0);
        *total = self.load;
        engine::Result::Ok(label.is_empty() && weights.is_empty() && name.is_none())
    }

    /// Has no body.
    #[ufunction(blueprint_implementable_event)]
    pub fn on_lifted(&self, height: f32) -> bool;

    #[ufunction]
    fn on_load_changed(&mut self, mut old: i32) {
        old -= self.load;
        self.load = old;
    }

    /// A remote call.
    #[ufunction(server, reliable, with_validation)]
    pub fn lower(this: ObjectPtr<Self>, heap: &mut Heap, by: i32) {
        heap[this].load -= by;
    }

    fn lower_validate(this: ObjectPtr<Self>, heap: &Heap, by: i32) -> bool {
        by <= heap[this].load
    }

    /// Going away.
    #[deprecated = "use `lower`"]
    #[ufunction(meta(deprecated_function))]
    pub fn release(&mut self) {
        self.load = 0;
    }
}

/// An interface.
#[uinterface(crate = engine, blueprintable)]
pub trait Swinging {
    /// Takes a handle.
    #[ufunction(blueprint_native_event)]
    fn swing(this: ObjectPtr<Self>, heap: &mut Heap, angle: f32);

    /// Has no body.
    #[ufunction(blueprint_implementable_event)]
    fn creak(&self, loudness: u8);
}

#[uclass(crate = engine)]
impl Swinging for Crane {
    fn swing(this: ObjectPtr<Self>, heap: &mut Heap, _angle: f32) {
        heap[this].load = 0;
    }
}

macro_rules! subclass {
    ($vis:vis $name:ident: $class:ty, $(#[$attr:meta])* $function:ident($param:ident: $ty:ty) $body:block, $item:item) => {
        /// Stamped out.
        #[uclass(crate = engine, extends = Crane)]
        $vis struct $name;

        #[uclass(crate = engine)]
        impl $class {
            $(#[$attr])*
            $vis fn $function(&self, $param: $ty) -> bool $body

            $item
        }
    };
}

subclass!(
    pub TowerCrane: TowerCrane,
    /// An override.
    #[ufunction(override)]
    #[must_use]
    on_lifted(height: f32) { height > 0.0 },
    #[ufunction]
    fn fits(&self, label: &str) -> bool {
        self.load == 0 && label.is_empty()
    }
);

/// Declares functions inside a function.
#[must_use]
pub fn nested(heap: &mut Heap) -> bool {
    #[uclass(crate = engine)]
    struct Winch;

    #[uclass(crate = engine)]
    impl Winch {
        #[ufunction(virtual)]
        fn is_taut(&self) -> bool {
            is_odd(1)
        }
    }

    #[ufunction(crate = engine)]
    fn is_odd(number: i32) -> bool {
        number % 2 != 0
    }

    heap.add(Winch).is_taut(heap)
        && heap.add(<TowerCrane as ::core::default::Default>::default()).fits(heap, "")
}
