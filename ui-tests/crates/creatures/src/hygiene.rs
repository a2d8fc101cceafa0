//! Every macro, with no prelude and with the usual names taken. Both editions compile this file.

#![no_implicit_prelude]

use crate::engine::{uclass, uenum, ufunction, uinterface, ustruct};

macro_rules! decoys {
    ($($name:ident)*) => {$(
        /// Not the standard one.
        pub struct $name;
    )*};
}

decoys!(Result Option Some None Ok Err Box Vec String Default Clone Send Sync Deref From Object Class);

/// Not the standard one.
pub mod core {}

/// Not the standard one.
pub mod std {}

/// Not the library.
pub mod uobject {}

/// An enum.
#[uenum(crate = crate::engine, blueprint_type)]
#[repr(i8)]
pub enum Mode {
    /// A plain variant.
    #[umeta(display_name = "Off")]
    Idle = -1,
    /// A payload.
    Moving(f32),
    /// A named payload.
    Falling {
        /// From how high.
        r#from: u8,
    },
}

/// A tuple struct.
#[ustruct(crate = crate::engine, blueprint_type)]
#[derive(Copy)]
pub struct Span(#[uproperty(save_game)] pub u8, pub u8);

/// A struct.
#[ustruct(crate = crate::engine, blueprint_type)]
pub struct Stats {
    /// A property.
    #[uproperty(blueprint_read_only, save_game)]
    pub span: Span,
}

/// A struct with a parent.
#[ustruct(crate = crate::engine, extends = Stats, defaults(span.0 = 2))]
pub struct MoreStats;

/// A unit class.
#[uclass(crate = crate::engine, config = Game)]
pub struct Part;

/// A class.
#[uclass(crate = crate::engine, extends = Part, within = Part)]
pub struct Machine {
    /// Checked by a trait.
    #[uproperty(blueprint_read_write, config, default = Mode::Moving(1.0))]
    pub mode: Mode,
    /// Checked by constants.
    #[uproperty(blueprint_getter = get_type, meta(clamp_max = 100_000, edit_condition = "mode != Mode::Idle"))]
    pub r#type: i32,
    /// Names a class.
    #[uproperty(default_subobject = Part, meta(custom(checked)))]
    pub part: crate::engine::ObjectPtr<Part>,
    /// Converts its default.
    #[uproperty(default = "machine")]
    pub label: crate::engine::Name,
    /// Not a property.
    pub scratch: [::core::option::Option<MoreStats>; 40],
}

#[uclass(crate = crate::engine)]
impl Machine {
    /// A getter.
    #[ufunction(blueprint_pure)]
    #[must_use]
    pub const fn get_type(&self) -> i32 {
        self.r#type
    }

    /// A virtual function with a default and an output.
    #[ufunction(virtual)]
    pub const fn r#move(&mut self, #[uparam(default = 1)] by: i32, total: &mut i32) {
        self.r#type += by;
        *total = self.r#type;
    }

    /// Absent.
    #[cfg(any())]
    #[ufunction]
    pub fn gated(&self) -> Missing {}
}

#[uclass(crate = crate::engine)]
impl crate::engine::ObjectHooks for Machine {
    fn begin_destroy(&mut self) {
        self.r#type = 0;
    }
}

/// An interface.
#[uinterface(crate = crate::engine)]
pub trait Sized {
    /// How large it is.
    #[ufunction]
    fn size(&self) -> i32;
}

#[uclass(crate = crate::engine)]
impl Sized for Machine {
    fn size(&self) -> i32 {
        self.r#type
    }
}

/// A free function.
#[ufunction(crate = crate::engine, blueprint_pure)]
#[must_use]
pub const fn double(value: i32) -> i32 {
    value * 2
}
