//! Creation, names, default objects and duplication.

mod adapted;
mod creation;
mod duplication;
mod events;
mod generated_names;
mod naming;
mod post_init;
mod soft;
mod spelling;

use std::collections::HashMap;

use uobject::prelude::*;

#[uclass(module = "Objects")]
pub struct Cog {
    #[uproperty(default = 8)]
    pub teeth: u32,
    #[uproperty]
    pub link: ObjectPtr<Object>,
    #[uproperty]
    pub weak: WeakObjectPtr<Object>,
}

#[ustruct(module = "Objects")]
pub struct Mounting {
    #[uproperty(instanced)]
    pub cog: ObjectPtr<Cog>,
    #[uproperty(transient, default = 1)]
    pub wear: u32,
    pub note: u32,
}

#[uclass(module = "Objects")]
pub struct Gearbox {
    #[uproperty(instanced)]
    pub first: ObjectPtr<Cog>,
    #[uproperty(instanced)]
    pub list: Vec<ObjectPtr<Cog>>,
    #[uproperty(instanced)]
    pub by_name: HashMap<Name, ObjectPtr<Cog>>,
    #[uproperty]
    pub mountings: Vec<Mounting>,
    #[uproperty]
    pub any: InstancedStruct,
    #[uproperty]
    pub ratios: HashMap<ObjectPtr<Cog>, f32>,
    #[uproperty]
    pub plain: ObjectPtr<Cog>,
    #[uproperty(transient, default = 5)]
    pub heat: u32,
    #[uproperty(duplicate_transient, default = 6)]
    pub serial: u32,
    pub cache: u32,
}

#[uclass(module = "Objects")]
pub struct Clockwork {
    #[uproperty(default_subobject = Cog)]
    pub drive: ObjectPtr<Cog>,
    #[uproperty(default_subobject = Cog, transient)]
    pub idler: ObjectPtr<Cog>,
}

fn cog(heap: &mut Heap, teeth: u32) -> ObjectPtr<Cog> {
    heap.add(Cog { teeth, ..Cog::default() })
}
