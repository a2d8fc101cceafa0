//! The Rust side of the tests' Blueprints.

use uobject::prelude::*;

#[uenum(blueprint_type, module = "Scripted")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Temper {
    Calm,
    Wary,
    Furious,
}

#[ustruct(blueprint_type, module = "Scripted")]
#[derive(Debug, PartialEq)]
pub struct Stride {
    #[uproperty(blueprint_read_write, default = 1.0)]
    pub speed: f32,
    #[uproperty(blueprint_read_write, default = 2)]
    pub legs: u8,
    #[uproperty(blueprint_read_only, default = 7)]
    pub serial: i32,
    #[uproperty]
    pub hidden: i32,
}

#[uclass(blueprintable, module = "Scripted")]
pub struct Rune {
    #[uproperty(blueprint_read_write, default = 1, meta(expose_on_spawn))]
    pub power: i32,
    #[uproperty(blueprint_read_write, meta(blueprint_protected))]
    pub glyph: i32,
}

#[uclass(blueprintable, const, module = "Scripted")]
pub struct Tablet {
    #[uproperty(blueprint_read_write)]
    pub words: i32,
}

#[uclass(module = "Scripted")]
pub struct Pebble;

#[ustruct(blueprint_type, blueprint_internal_use_only, module = "Scripted")]
pub struct Gearing;

#[uinterface(blueprintable, module = "Scripted")]
pub trait Riddler {
    #[ufunction(blueprint_callable, blueprint_native_event)]
    fn riddle(&self, level: i32) -> String;
}

#[uinterface(blueprintable, module = "Scripted")]
pub trait Titled {
    #[ufunction(blueprint_native_event)]
    fn title(&self) -> String {
        "the Plain".to_owned()
    }

    #[ufunction(blueprint_native_event)]
    fn on_titled(&mut self) {}
}

#[uinterface(module = "Scripted", meta(cannot_implement_interface_in_blueprint))]
pub trait Carved {
    #[ufunction]
    fn depth(&self) -> i32;
}

#[uclass(extends = Actor, module = "Scripted")]
pub struct Golem {
    #[uproperty(blueprint_read_write, default = 100)]
    pub health: i32,
    #[uproperty(blueprint_read_only, meta(expose_on_spawn))]
    pub rank: u8,
    #[uproperty]
    pub secret: i32,
    #[uproperty(
        blueprint_read_write,
        meta(deprecated_property, deprecation_message = "use `health`")
    )]
    pub hit_points: i32,
    #[uproperty(blueprint_getter = doubled, blueprint_setter = set_even)]
    pub even: i32,
    #[uproperty(blueprint_read_write)]
    pub stride: Stride,
    #[uproperty(blueprint_read_write)]
    pub friend: ObjectPtr<Golem>,
    #[uproperty(blueprint_read_only, default_subobject = Rune)]
    pub core: ObjectPtr<Rune>,
    #[uproperty(blueprint_read_only)]
    pub notes: Vec<String>,
    #[uproperty(blueprint_read_write)]
    pub cargo: InstancedStruct,
    #[uproperty(blueprint_assignable, blueprint_callable)]
    pub on_struck: MulticastDelegate<(i32, ObjectPtr<Golem>)>,
    #[uproperty]
    pub on_secret: MulticastDelegate,
}

#[uclass]
impl Golem {
    #[ufunction(blueprint_callable)]
    pub fn note(&mut self, text: &str) {
        self.notes.push(text.to_owned());
    }

    #[ufunction(blueprint_native_event, blueprint_callable)]
    pub fn absorb(&mut self, damage: i32) -> i32 {
        self.health -= damage;
        self.health
    }

    #[ufunction(blueprint_native_event, blueprint_callable)]
    pub fn weight(&self) -> f32 {
        10.0
    }

    #[ufunction(blueprint_implementable_event)]
    pub fn on_wake(&mut self, temper: Temper);

    #[ufunction(override, final)]
    pub fn end_play(&mut self, _reason: EndPlayReason) {}

    #[ufunction(virtual)]
    pub fn only_for_rust(&self) {}

    /// Calls an event from Rust, where its errors are only logged.
    #[ufunction(blueprint_callable)]
    pub fn shrug(this: ObjectPtr<Self>, heap: &mut Heap) {
        this.absorb(heap, 0);
        this.absorb(heap, 0);
    }

    #[ufunction(blueprint_callable)]
    pub fn crumble(&mut self, own: i32, lent: i32, #[uparam(ref)] seen: &mut i32) {
        self.health -= own;
        *seen -= lent;
    }

    #[ufunction(blueprint_pure)]
    pub fn doubled(&self) -> i32 {
        self.even * 2
    }

    #[ufunction(blueprint_callable)]
    pub fn set_even(&mut self, value: i32) {
        self.even = value & !1;
    }

    #[ufunction(blueprint_pure)]
    pub fn count_notes(&self) -> usize {
        self.notes.len()
    }

    #[ufunction(blueprint_callable)]
    pub fn strike(
        this: ObjectPtr<Self>,
        heap: &mut Heap,
        target: ObjectPtr<Golem>,
        #[uparam(default = 3)] damage: i32,
    ) {
        heap.broadcast(target, |target| &target.on_struck, (damage, this));
    }

    #[ufunction(blueprint_callable, meta(blueprint_protected))]
    pub fn mend(&mut self) {
        self.health += 1;
    }

    #[ufunction(blueprint_callable, meta(deprecated_function, deprecation_message = "use `mend`"))]
    pub fn patch(&mut self) {}

    #[ufunction(blueprint_callable, blueprint_internal_use_only)]
    pub fn internal(&mut self) {}

    #[ufunction(blueprint_callable, blueprint_authority_only)]
    pub fn decide(&mut self) {
        self.note("decided");
    }

    #[ufunction(blueprint_callable, blueprint_cosmetic)]
    pub fn glow(&mut self) {
        self.note("glowed");
    }

    #[ufunction(blueprint_callable, meta(expand_enum_as_execs = temper))]
    pub fn feel(&mut self, temper: Temper) {
        self.note(&format!("{temper:?}"));
    }

    #[ufunction(blueprint_callable, meta(expand_enum_as_execs = temper))]
    pub fn mood(&mut self, temper: &mut Temper) {
        *temper = if self.health < 50 { Temper::Furious } else { Temper::Calm };
    }

    #[ufunction(blueprint_callable, meta(expand_bool_as_execs = "awake, hungry"))]
    pub fn survey(&mut self, awake: &mut bool, hungry: &mut bool) {
        (*awake, *hungry) = (true, false);
    }

    #[ufunction(blueprint_callable, meta(expand_bool_as_execs = return_value))]
    pub fn outlasts(&mut self, damage: i32) -> bool {
        self.health > damage
    }
}

#[ufunction(blueprint_callable, module = "Scripted")]
pub fn golem_divide(
    a: i32,
    b: i32,
    #[uparam(ref)] calls: &mut i32,
    rest: &mut i32,
) -> uobject::Result<i32> {
    *calls += 1;
    *rest +=
        a.checked_rem(b).ok_or_else(|| uobject::Error::other("golems cannot divide by zero"))?;
    Ok(a / b)
}

#[ufunction(blueprint_pure, world_context, module = "Scripted")]
pub fn golem_census(heap: &Heap, context: ObjectPtr<Object>) -> i32 {
    heap.world_of(context).map_or(-1, |world| heap[world].actors().len() as i32)
}

#[ufunction(blueprint_pure, world_context, callable_without_world_context, module = "Scripted")]
pub fn golem_has_world(heap: &Heap, context: ObjectPtr<Object>) -> bool {
    heap.world_of(context).is_some()
}

#[ufunction(blueprint_pure, module = "Scripted", meta(default_to_self = golem, hide_pin = scale))]
pub fn golem_health(
    heap: &Heap,
    golem: ObjectPtr<Golem>,
    #[uparam(default = 2)] scale: i32,
) -> i32 {
    heap[golem].health * scale
}
