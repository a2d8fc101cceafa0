//! Default subobjects: the children that every object of a class is born with.

use super::hooks::ClassHooks;
use super::instancing::{Instancing, Purpose};
use super::instantiable::{check_is_instantiable, or_panic};
use super::naming::check_within;
use super::{CopyMap, Heap, Hook, OuterRule, SubobjectKey};
use crate::reflect::validate::Rule;
use crate::reflect::{Class, ClassFlags, ObjectId, Property, Registry, Struct, Value, View};
use crate::{Error, ErrorKind, Result};

/// What a class needs beyond a slot.
pub(super) struct Recipe {
    subobjects: Box<[Subobject]>,
    /// The key of each name that a subobject was `renamed_from`, with its present key.
    former_keys: Box<[(SubobjectKey, SubobjectKey)]>,
    pub(super) outer_rule: Option<&'static OuterRule>,
    /// It can have instances, and has no `within`.
    pub(super) fits_any_outer: bool,
}

/// A `default_subobject` property.
pub(super) struct Subobject {
    pub(super) property: &'static Property,
    pub(super) class: &'static Class,
    key: SubobjectKey,
}

/// The classes that a class made at run time gives to inherited default subobjects, by property.
struct ClassOverrides(Vec<(&'static str, &'static Class)>);

impl Struct {
    /// Sets them, once, before this class or a subclass is first used.
    pub(crate) fn override_subobject_classes(&self, classes: Vec<(&'static str, &'static Class)>) {
        self.cached(|| ClassOverrides(classes));
    }

    /// The class of the child that its objects get in `property`, if that is a `default_subobject`.
    pub(crate) fn subobject_class(&self, property: &Property) -> Option<&'static Class> {
        let declared = property.meta().get("default_subobject")?.as_class()?;
        let levels = std::iter::successors(Some(self), |level| level.parent());
        let levels = levels.take_while(|level| level.location().is_none());
        let mut overrides = levels.flat_map(|level| &level.cached(|| ClassOverrides(Vec::new())).0);
        Some(overrides.find(|it| it.0 == property.name()).map_or(declared, |it| it.1))
    }
}

impl Recipe {
    #[inline]
    pub(super) fn of(class: &'static Class) -> &'static Self {
        class.cached(|| Self::new(class))
    }

    #[cold]
    fn new(class: &'static Class) -> Self {
        let subobjects = class.properties().iter().filter_map(|property| {
            Some(Subobject {
                property,
                class: class.subobject_class(property)?,
                key: SubobjectKey::from_name(property.name()),
            })
        });
        let subobjects: Box<[_]> = subobjects.collect();
        let former_keys = subobjects.iter().flat_map(|it: &Subobject| {
            let names = it.property.meta().texts("renamed_from");
            names.map(|name| (SubobjectKey::from_name(name), it.key))
        });
        let former_keys =
            former_keys.filter(|old| subobjects.iter().all(|it| it.key != old.0)).collect();
        let outer_rule = inventory::iter::<OuterRule>().find(|rule| class.is_a(rule.class));
        let fits_any_outer = class.within().is_none() && check_is_instantiable(class).is_ok();
        let is_plain = subobjects.is_empty()
            && outer_rule.is_none()
            && fits_any_outer
            && !class.flags().contains(ClassFlags::CONFIG)
            && !ClassHooks::of(class).has(Hook::PostInit);
        if is_plain {
            class.mark_plain();
        }
        Self { subobjects, former_keys, outer_rule, fits_any_outer }
    }

    pub(super) fn subobjects(&self) -> &[Subobject] {
        &self.subobjects
    }
}

impl Subobject {
    /// The valid object in this property of `owner`.
    fn load(&self, heap: &Heap, owner: ObjectId) -> Option<ObjectId> {
        let mut view = heap.object(owner)?.as_struct()?.get(self.property)?.view();
        while let View::Option(inner) = view {
            view = inner?.view();
        }
        if let View::Object(id) = view { heap.is_valid(id).then_some(id) } else { None }
    }

    pub(super) fn store(&self, heap: &mut Heap, owner: ObjectId, child: ObjectId) {
        let stored = Value::from(child).convert(self.property.ty(), heap).and_then(|child| {
            let field =
                heap.object_mut(owner).and_then(|owner| owner.as_struct()?.get(self.property));
            field.map(|mut field| field.replace(child)).transpose()
        });
        stored.expect("the macro checks the class of a default subobject");
    }
}

impl Heap {
    /// The valid objects in the `default_subobject` properties of `id`.
    pub(crate) fn default_subobjects(&self, id: ObjectId) -> impl Iterator<Item = ObjectId> {
        let all = Recipe::of(self.class_of(id)).subobjects().iter();
        all.filter_map(move |subobject| subobject.load(self, id))
    }

    /// The key that a child of `outer` has today, if `key` is from before its `default_subobject`
    /// property was renamed. Otherwise `key`.
    pub(super) fn current_key(&self, outer: ObjectId, key: SubobjectKey) -> SubobjectKey {
        let class = self.resolve(outer).filter(|class| !class.is_known_plain());
        let former = class.map_or(&[][..], |class| &Recipe::of(class).former_keys);
        former.iter().find(|it| it.0 == key).map_or(key, |it| it.1)
    }

    /// The Outer, if the object has the key of one of its `default_subobject` properties.
    pub(crate) fn owner_of_subobject(&self, id: ObjectId) -> Option<ObjectId> {
        let owner = self.raw_outer(id);
        let subobjects = Recipe::of(self.resolve(owner)?).subobjects();
        subobjects.iter().any(|it| it.key == self.raw_key(id)).then_some(owner)
    }

    /// The child that `outer` has in the `default_subobject` property in which `id`'s Outer has `id`.
    pub(super) fn same_default_subobject(&self, id: ObjectId, outer: ObjectId) -> Option<ObjectId> {
        let owner = self.raw_outer(id);
        let mut subobjects = Recipe::of(self.resolve(owner)?).subobjects().iter();
        let child = subobjects.find(|it| it.load(self, owner) == Some(id))?.load(self, outer)?;
        (self.raw_outer(child) == outer).then_some(child)
    }

    /// Gives the object a child in each `default_subobject` property that has none.
    pub(crate) fn add_default_subobjects(&mut self, id: ObjectId) {
        let Some(class) = self.resolve(id).filter(|it| !it.is_known_plain()) else { return };
        let all = Recipe::of(class).subobjects().iter();
        let missing: Vec<_> = all.filter(|subobject| subobject.load(self, id).is_none()).collect();
        if missing.is_empty() {
            return;
        }
        let defaults = self.default_object_of(class).id();
        let templates = Vec::from_iter(missing.iter().map(|subobject| {
            let template = subobject.load(self, defaults);
            let template = template.unwrap_or_else(|| self.default_object_of(subobject.class).id());
            (template, self.class_of(template), subobject.property.name())
        }));
        let mut map = CopyMap::of([(defaults, id)]);
        let mut instancing = Instancing::new(self, Purpose::Instance, &mut map);
        for (template, class, name) in templates {
            or_panic(instancing.copy_as(template, class, id, Some(name.into())));
        }
        let made = or_panic(instancing.finish());
        missing.iter().zip(&made).for_each(|(subobject, it)| subobject.store(self, id, it.copy));
        self.initialize(made.iter().map(|it| it.copy));
    }
}

crate::__submit!(Rule(default_subobjects_can_be_made));

fn default_subobjects_can_be_made(registry: &Registry, faults: &mut Vec<Error>) {
    for class in registry.classes() {
        let own = Recipe::of(class).subobjects().iter();
        for subobject in own.filter(|subobject| subobject.property.owner() == Some(class)) {
            let check = || {
                subobject.class.check_as_subobject_of(class)?;
                if needs(subobject.class, class) {
                    let message =
                        format!("each `{class}` would need another without end; use `instanced`");
                    return Err(Error::new(ErrorKind::InvalidDeclaration, message));
                }
                Ok(())
            };
            let place =
                class.location().map_or_else(String::new, |location| format!(" ({location})"));
            let context =
                format!("the default subobject `{class}.{}`{place}", subobject.property.name());
            faults.extend(check().err().map(|error| error.context(context)));
        }
    }
}

impl Class {
    /// Fails unless an object of this class can be made inside an `owner`.
    pub(crate) fn check_as_subobject_of(&'static self, owner: &'static Self) -> Result<()> {
        check_is_instantiable(self).and_then(|()| check_within(self, owner))
    }
}

/// Whether making a `class` means making a `wanted`.
fn needs(class: &'static Class, wanted: &'static Class) -> bool {
    let mut seen = vec![class];
    let mut next = 0;
    while let Some(&class) = seen.get(next) {
        for subobject in Recipe::of(class).subobjects() {
            if !seen.contains(&subobject.class) {
                seen.push(subobject.class);
            }
        }
        next += 1;
    }
    seen.iter().any(|class| class.is_a(wanted))
}
