//! What a save game must know about a class.

use super::state::SavedStateEntry;
use crate::Heap;
use crate::heap::Hook;
use crate::heap::hooks::ClassHooks;
use crate::reflect::codec::{Place, Places};
use crate::reflect::{
    Class, ClassFlags, Kind, ObjectId, PropertyFlags, StrongHandles, Type, TypeSet, UClass,
};
use crate::serial::layout::{Filter, Layout};
use crate::serial::unknown::UnknownObject;
use crate::world::{Actor, ActorComponent, GameInstance, Level, Subsystem, World};

/// The part that an object plays in a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    GameInstance,
    World,
    Level,
    Actor,
    Component,
    Subsystem,
    Other,
}

/// References that keep nothing alive.
pub(super) enum NonOwning {}

impl TypeSet for NonOwning {
    fn has(ty: &Type) -> bool {
        matches!(
            ty.kind(),
            Kind::Weak(_) | Kind::Soft(_) | Kind::Delegate(_) | Kind::MulticastDelegate(_)
        )
    }
}

type PostLoad = fn(ObjectId, &mut Heap);

pub(super) struct ClassInfo {
    pub(super) class: &'static Class,
    pub(super) part: Part,
    pub(super) is_saved: bool,
    pub(super) has_default_subobjects: bool,
    pub(super) has_version: bool,
    /// The saved fields that can hold strong references, and those that can hold others.
    pub(super) strong: Box<[Place]>,
    pub(super) non_owning: Box<[Place]>,
    /// The fields that are not saved, and may lead to inline objects.
    pub(super) unsaved_strong: Box<[Place]>,
    pub(super) has_marked: bool,
    /// The fields that are restored in an inherited object, and in an added one.
    pub(super) marked: Places,
    pub(super) marked_and_exposed: Places,
    /// Without those of this module's classes, whose lists a restore keeps in order itself.
    pub(super) post_load: Box<[PostLoad]>,
}

const PARTS: [(&Class, Part); 6] = [
    (GameInstance::CLASS, Part::GameInstance),
    (World::CLASS, Part::World),
    (Level::CLASS, Part::Level),
    (Actor::CLASS, Part::Actor),
    (ActorComponent::CLASS, Part::Component),
    (Subsystem::CLASS, Part::Subsystem),
];

impl ClassInfo {
    #[inline]
    pub(super) fn of(class: &'static Class) -> &'static Self {
        class.cached(|| Self::new(class))
    }

    /// As [`Self::of`], but quicker for the class of `self`. Neighbours tend to share one.
    #[inline]
    pub(super) fn or_of(&'static self, class: &'static Class) -> &'static Self {
        if self.class == class { self } else { Self::of(class) }
    }

    /// That of an object which exists.
    pub(super) fn of_object(heap: &Heap, id: impl Into<ObjectId>) -> &'static Self {
        Self::of(heap.class_of(id))
    }

    #[cold]
    fn new(class: &'static Class) -> Self {
        let part = PARTS.iter().find(|it| class.is_a(it.0)).map_or(Part::Other, |it| it.1);
        let saved = Layout::of(class).fields(Filter { text: false, save_game: true });
        let holding = |can_hold: fn(&'static Type) -> bool| {
            saved.iter().map(|field| field.place).filter(|place| can_hold(place.ty())).collect()
        };
        let with_flags = |flags| {
            let all = class.properties().iter().enumerate();
            let chosen = all.filter(|(_, property)| property.flags().intersects(flags));
            Places::new(class.ty(), chosen.map(|(index, _)| Place::whole(class.ty()).part(index)))
        };
        let is_users = |level: &'static Class| PARTS.iter().all(|it| it.0 != level);
        let unsaved_strong = class.properties().iter().enumerate().filter(|(_, property)| {
            !property.flags().intersects(PropertyFlags::SAVE_GAME | PropertyFlags::TRANSIENT)
                && property.ty().can_hold::<StrongHandles>()
                && PARTS.iter().all(|it| property.owner() != Some(it.0))
                && property.meta().get("default_subobject").is_none()
        });
        Self {
            unsaved_strong: unsaved_strong.map(|it| Place::whole(class.ty()).part(it.0)).collect(),
            has_marked: !saved.is_empty(),
            class,
            part,
            is_saved: (class != UnknownObject::CLASS
                && !class.flags().intersects(ClassFlags::TRANSIENT | ClassFlags::DEPRECATED))
                || SavedStateEntry::all().iter().any(|it| it.saves_class(class)),
            has_default_subobjects: (class.properties().iter())
                .any(|it| it.meta().get("default_subobject").is_some()),
            has_version: !Layout::of(class).levels.is_empty(),
            strong: holding(Type::can_hold::<StrongHandles>),
            non_owning: holding(Type::can_hold::<NonOwning>),
            marked: with_flags(PropertyFlags::SAVE_GAME),
            marked_and_exposed: with_flags(
                PropertyFlags::SAVE_GAME | PropertyFlags::EXPOSE_ON_SPAWN,
            ),
            post_load: ClassHooks::of(class).of_levels(Hook::PostLoad, is_users).collect(),
        }
    }
}
