//! The macros, traits and types that most programs need: `use uobject::prelude::*;`.
//!
//! `Result` and `Error` are left out, so that they never hide a program's own.

pub use uobject_macros::{ufunction, uinterface, uparam};

pub use crate::Name;
#[cfg(feature = "assets")]
pub use crate::asset::{
    Config, ConfigLayer, DataTable, DataTableAsset, RowHandle, TableFormat, TableOptions,
};
pub use crate::attributes::{uclass, uenum, umeta, uproperty, ustruct};
pub use crate::call::{CallArgs, Function, FunctionFlags, Out};
#[cfg(feature = "editing")]
pub use crate::edit::Edit;
pub use crate::gc::{Collector, GcObject, GcSettings, GcStats, Rooted, StrongObjectPtr};
pub use crate::heap::CopyMap;
pub use crate::heap::{DataAsset, NewObject, Package};
pub use crate::heap::{Heap, ObjectHooks, PropertyChange};
pub use crate::reflect::{Adapter, Class, ClassFlags, IsA, Object, Property, PropertyFlags};
pub use crate::reflect::{Delegate, InterfacePtr, MulticastDelegate};
pub use crate::reflect::{InstancedStruct, InstancedStructContainer, Text};
pub use crate::reflect::{ObjectId, ObjectPtr, SoftClassPtr, SoftObjectPtr, SubclassOf};
pub use crate::reflect::{
    PropertyPath, Reflect, UClass, UEnum, UStruct, Value, ValueMut, ValueRef,
};
pub use crate::reflect::{WeakObjectPtr, registry};
#[cfg(feature = "saving")]
pub use crate::serial::{Format, Imported, LoadOptions, Loaded, OldFields, Report, SaveOptions};
pub use crate::world::{Actor, ActorComponent, EndPlayReason, GameInstance, Level, NetMode, World};
pub use crate::world::{GameInstanceSubsystem, TimerHandle, WorldErrorMode, WorldSubsystem};
