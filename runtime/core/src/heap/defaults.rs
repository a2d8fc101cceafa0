//! Class default objects and templates.

use super::instancing::{Instancing, Purpose};
use super::{CopyMap, Extension, Heap, ObjectFlags};
use crate::Name;
use crate::gc::Collector;
use crate::reflect::{Class, Object, ObjectId, ObjectPtr, UClass, Value};

#[derive(Default)]
struct DefaultObjects {
    /// By the index of the class; null until it is made.
    objects: Vec<ObjectId>,
    initializers: Vec<fn(&mut Heap, ObjectId)>,
}

/// What completes each default object of one class.
#[derive(Default)]
struct SetUp(once_cell::sync::OnceCell<fn(&mut Heap, ObjectId)>);

impl Class {
    /// Has `set_up` run on this very class's default object in every heap, before its config is read.
    pub(crate) fn set_up_default_objects_with(&'static self, set_up: fn(&mut Heap, ObjectId)) {
        self.cached(SetUp::default).0.get_or_init(|| set_up);
    }
}

impl Extension for DefaultObjects {
    const NAME: &'static str = "class default objects";

    fn add_roots(&self, collector: &mut Collector) {
        self.objects.iter().filter(|id| !id.is_null()).for_each(|&id| collector.add_id(id));
    }
}

impl Heap {
    /// The class default object of `T`, which is made on first use and then lives with the heap.
    ///
    /// [`new_object`](Self::new_object) and [`create`](Self::create) copy its properties, so a plain
    /// write to it changes later objects but not existing ones. An abstract class has one too. No
    /// `post_init` runs on it.
    pub fn default_object<T: UClass>(&mut self) -> ObjectPtr<T> {
        ObjectPtr::from_id(self.default_object_of(T::CLASS).id())
    }

    /// As [`default_object`](Self::default_object), for a class that is chosen at run time.
    pub fn default_object_of(&mut self, class: &Class) -> ObjectPtr<Object> {
        let class = class.forever();
        self.existing_default_object(class)
            .unwrap_or_else(|| self.outside_undo(|heap| heap.make_default_object(class)))
            .into()
    }

    pub(crate) fn existing_default_object(&self, class: &'static Class) -> Option<ObjectId> {
        let id = *self.extension::<DefaultObjects>()?.objects.get(class.index())?;
        self.is_valid(id).then_some(id)
    }

    #[cold]
    fn make_default_object(&mut self, class: &'static Class) -> ObjectId {
        let value = Value::default_of(class.ty());
        // A class made at run time has a package that can be loaded, which this must not stand in for.
        let home = class.package();
        let home = if home.starts_with("/Script/") { home } else { format!("/Script{home}") };
        let package = self.child(ObjectId::NULL, home.as_str().into()).unwrap_or_else(|| {
            let package = self.insert_package(home.into()).id();
            self.set_flags(package, ObjectFlags::UNLISTED, true);
            package
        });
        let id = self.insert_value(value, package);
        self.set_flags(id, ObjectFlags::UNLISTED | ObjectFlags::DEFAULT_OBJECT, true);
        self.place(id, package, Some(Name::from(format!("Default__{class}"))));

        let objects = &mut self.extension_mut::<DefaultObjects>().objects;
        objects.resize(objects.len().max(class.index() + 1), ObjectId::NULL);
        objects[class.index()] = id;

        for subobject in super::subobject::Recipe::of(class).subobjects() {
            let template = self.default_object_of(subobject.class).id();
            let (name, map) = (Some(subobject.property.name().into()), &mut CopyMap::default());
            let made = Instancing::new(self, Purpose::DefaultObject, map).copy_one(
                template,
                subobject.class,
                id,
                name,
            );
            let made = made.expect("start-up validation checks default subobjects");
            subobject.store(self, id, made[0].copy);
        }
        self.run_initializers(id, class.cached(SetUp::default).0.get().copied());
        id
    }

    /// Runs `first`, and then each function that `on_default_object` was given.
    pub(super) fn run_initializers(
        &mut self,
        id: ObjectId,
        first: Option<fn(&mut Self, ObjectId)>,
    ) {
        let mut initializers = Vec::from_iter(first);
        initializers.extend(&self.extension_mut::<DefaultObjects>().initializers);
        self.defer_collection(|heap| {
            initializers.iter().for_each(|initialize| initialize(heap, id))
        });
    }

    /// Has `initialize` run on each class default object that is made from now on, and on each
    /// `per_object_config` object that is created with a name.
    pub(crate) fn on_default_object(&mut self, initialize: fn(&mut Self, ObjectId)) {
        self.extension_mut::<DefaultObjects>().initializers.push(initialize);
    }

    /// Whether the object is a class default object.
    #[must_use]
    pub fn is_default_object(&self, object: impl Into<ObjectId>) -> bool {
        self.flags(object.into()).contains(ObjectFlags::DEFAULT_OBJECT)
    }

    /// Whether the object is a class default object, was made as a template, or is inside either.
    #[must_use]
    pub fn is_template(&self, object: impl Into<ObjectId>) -> bool {
        let id = object.into();
        let marks = ObjectFlags::DEFAULT_OBJECT | ObjectFlags::TEMPLATE;
        std::iter::once(id).chain(self.outers(id)).any(|link| self.flags(link).intersects(marks))
    }

    /// The object whose values this one started from: its template while that lives, or else its
    /// class default object. That of a class default object is its parent class's, and that of a
    /// default subobject with no template is the child with its key in its Outer's archetype.
    ///
    /// It is `None` if the handle is not valid, and for the default object of [`Object`].
    pub fn archetype_of(&mut self, object: impl Into<ObjectId>) -> Option<ObjectPtr<Object>> {
        let id = object.into();
        if self.template_of(id).is_none() {
            if let Some(owner) = self.owner_of_subobject(id) {
                self.archetype_of(owner);
            }
            self.default_object_of(self.archetype_class(id)?);
        }
        self.existing_archetype(id).map(ObjectPtr::from)
    }

    /// As [`archetype_of`](Self::archetype_of), but makes no default object.
    pub(crate) fn existing_archetype(&self, id: ObjectId) -> Option<ObjectId> {
        let class = self.archetype_class(id)?;
        let by_key = || {
            let owner = self.existing_archetype(self.owner_of_subobject(id)?)?;
            let found = self.keyed_child(owner, self.raw_key(id))?;
            class.is_a(self.resolve(found)?).then_some(found)
        };
        self.template_of(id).or_else(by_key).or_else(|| self.existing_default_object(class))
    }

    /// The archetype of a default subobject, if that is more than its class default object.
    pub(crate) fn subobject_archetype(&mut self, id: ObjectId) -> Option<ObjectId> {
        self.owner_of_subobject(id)?;
        self.archetype_of(id).map(ObjectId::from).filter(|&found| !self.is_default_object(found))
    }

    fn archetype_class(&self, id: ObjectId) -> Option<&'static Class> {
        let class = self.resolve(id)?;
        if self.is_default_object(id) { class.parent() } else { Some(class) }
    }
}
