//! The ways of making an object.

use std::marker::PhantomData;

use super::instancing::{Instancing, Purpose};
use super::naming::check_object_name;
use super::{Heap, Hook, ObjectFlags, Package, hooks::ClassHooks};
use crate::reflect::validate::Rule;
use crate::reflect::{
    Class, ClassFlags, Concrete, ObjectId, ObjectPtr, Property, PropertyFlags, Registry,
    SubclassOf, UClass, Value, View,
};
use crate::{Error, ErrorKind, Name, Result};

/// A request for a new object, for [`Heap::create`].
///
/// ```
/// use uobject::prelude::*;
///
/// #[uclass]
/// pub struct Torch {
///     #[uproperty(default = 60)]
///     pub seconds: u32,
/// }
///
/// let mut heap = Heap::new();
/// let long = heap.add(Torch { seconds: 600 });
/// let cave = heap.new_package("/Game/Cave")?;
/// let torch = heap.create(NewObject::<Torch>::new().outer(cave).name("Entrance").template(long))?;
/// assert_eq!(heap[torch].seconds, 600);
/// assert_eq!(heap.path_of(torch), "/Game/Cave.Entrance");
/// # uobject::Result::<()>::Ok(())
/// ```
#[must_use = "pass this to `Heap::create`"]
pub struct NewObject<T> {
    request: Request,
    class: PhantomData<fn() -> T>,
}

#[derive(Clone, Debug, Default)]
struct Request {
    class: Option<&'static Class>,
    outer: Option<ObjectId>,
    name: Option<String>,
    template: Option<ObjectId>,
    is_template: bool,
}

impl<T: UClass> NewObject<T> {
    /// An object of the class `T`.
    #[allow(clippy::new_without_default, reason = "a request is not a value with a default")]
    pub fn new() -> Self
    where
        T: Concrete,
    {
        Self::of(SubclassOf::unchecked(Some(T::CLASS)))
    }

    /// An object of a class that is chosen at run time: a [`SubclassOf`], or any [`Class`].
    pub fn of(class: impl Into<SubclassOf<T>>) -> Self {
        Self {
            request: Request { class: class.into().get(), ..Request::default() },
            class: PhantomData,
        }
    }

    /// An object of the same class as `template`, made from it.
    pub fn from_template(template: ObjectPtr<T>) -> Self {
        Self::of(SubclassOf::null()).template(template)
    }

    /// Sets the Outer, which is otherwise the transient package.
    pub fn outer(mut self, outer: impl Into<ObjectId>) -> Self {
        self.request.outer = Some(outer.into());
        self
    }

    /// Sets the name, which must be free in the Outer.
    pub fn name(mut self, name: impl AsRef<str>) -> Self {
        self.request.name = Some(name.as_ref().to_owned());
        self
    }

    /// Takes the values from `template`, in place of the class default object. What it owns is
    /// copied as by [`Heap::duplicate`]. Its class may be an ancestor or a subclass of the new one.
    pub fn template(mut self, template: impl Into<ObjectId>) -> Self {
        self.request.template = Some(template.into());
        self
    }

    /// Marks the new object as a template, on which `edit_defaults_only` properties are editable.
    pub fn as_template(mut self) -> Self {
        self.request.is_template = true;
        self
    }
}

impl<T> Clone for NewObject<T> {
    fn clone(&self) -> Self {
        Self { request: self.request.clone(), class: PhantomData }
    }
}

impl<T> std::fmt::Debug for NewObject<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("NewObject").field(&self.request).finish()
    }
}

/// What a class needs beyond a slot.
pub(super) struct Recipe {
    subobjects: Box<[Subobject]>,
}

/// A `default_subobject` property.
pub(super) struct Subobject {
    pub(super) property: &'static Property,
    pub(super) class: &'static Class,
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
                class: property.meta().get("default_subobject")?.as_class()?,
            })
        });
        let subobjects: Box<[_]> = subobjects.collect();
        let is_plain = subobjects.is_empty()
            && class.within().is_none()
            && check_is_instantiable(class).is_ok()
            && !ClassHooks::of(class).has(Hook::PostInit);
        if is_plain {
            class.mark_plain();
        }
        Self { subobjects }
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

pub(crate) fn check_is_instantiable(class: &'static Class) -> Result<()> {
    if class.flags().contains(ClassFlags::ABSTRACT) {
        let message = format!("`{class}` is abstract and cannot have instances; choose a subclass");
        return Err(Error::new(ErrorKind::AbstractClass, message));
    }
    if class == Package::CLASS {
        return Err(Error::new(
            ErrorKind::NotAllowed,
            "make a package with `heap.new_package(name)`",
        ));
    }
    Ok(())
}

#[track_caller]
fn or_panic<T>(result: Result<T>) -> T {
    match result {
        Ok(object) => object,
        Err(error) => panic!("cannot create the object: {error}"),
    }
}

impl Heap {
    /// Moves `value` into the heap as a new object in the transient package.
    ///
    /// Its null `default_subobject` fields get their children, and then `post_init` runs.
    ///
    /// # Panics
    ///
    /// If the class has `within`. Use [`add_in`](Self::add_in).
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn add<T: Concrete>(&mut self, value: T) -> ObjectPtr<T> {
        if T::CLASS.is_known_plain() {
            self.insert(value, ObjectId::NULL)
        } else {
            self.add_in(self.transient, value)
        }
    }

    /// As [`add`](Self::add), with an Outer.
    ///
    /// # Panics
    ///
    /// If the Outer is not valid, or breaks `within`. [`create`](Self::create) returns an error.
    #[inline(never)]
    #[track_caller]
    pub fn add_in<T: Concrete>(&mut self, outer: impl Into<ObjectId>, value: T) -> ObjectPtr<T> {
        let object = or_panic(self.try_add(outer.into(), None, value));
        self.run_deferred_collection(|roots| roots.add(object));
        object
    }

    pub(crate) fn try_add<T: Concrete>(
        &mut self,
        outer: ObjectId,
        name: Option<&str>,
        value: T,
    ) -> Result<ObjectPtr<T>> {
        let name = self.check_new_object(T::CLASS, outer, name)?;
        let object = self.insert(value, outer);
        self.place_new(object.id(), outer, name);
        if !T::CLASS.is_known_plain() {
            self.initialize(&[object.id()]);
        }
        Ok(object)
    }

    fn check_new_object(
        &self,
        class: &'static Class,
        outer: ObjectId,
        name: Option<&str>,
    ) -> Result<Option<Name>> {
        if !class.is_known_plain() || !self.is_valid(outer) {
            check_is_instantiable(class)?;
            self.check_outer(class, outer)?;
        }
        let name = name.map(check_object_name).transpose()?;
        name.map_or(Ok(()), |name| self.check_name_is_free(outer, name, ObjectId::NULL))?;
        Ok(name)
    }

    /// [`Self::place`] for an object that was inserted with this Outer. Most need no name.
    pub(crate) fn place_new(&mut self, id: ObjectId, outer: ObjectId, name: Option<Name>) {
        if name.is_some() || self.is_in_named_package(outer) {
            self.place(id, outer, name);
        }
    }

    /// A new object in `outer`, with the values of its class default object.
    ///
    /// # Panics
    ///
    /// If the Outer is not valid, or breaks `within`. [`create`](Self::create) returns an error.
    #[track_caller]
    pub fn new_object<T: Concrete>(&mut self, outer: impl Into<ObjectId>) -> ObjectPtr<T> {
        or_panic(self.create(NewObject::new().outer(outer)))
    }

    /// Makes the object that `request` describes.
    ///
    /// It gets its default value, then the properties of its template or class default object, then
    /// its own copies of what that owns. Then `post_init` runs, on children before their owners.
    ///
    /// # Errors
    ///
    /// If the class is null or abstract, the Outer is not valid or breaks `within`, the name is not
    /// valid or is taken, or the template is not valid or is of an unrelated class.
    pub fn create<T: UClass>(&mut self, request: NewObject<T>) -> Result<ObjectPtr<T>> {
        let id = self.create_object(request.request, T::CLASS)?;
        self.run_deferred_collection(|roots| roots.add_id(id));
        Ok(ObjectPtr::from_id(id))
    }

    fn create_object(&mut self, request: Request, base: &'static Class) -> Result<ObjectId> {
        let template_class = request.template.map(|template| {
            self.resolve(template)
                .ok_or_else(|| self.invalid_handle(template).context("the template is not valid"))
        });
        let template_class = template_class.transpose()?;
        let class = request.class.or(template_class).ok_or_else(|| {
            let message =
                format!("the class is null; choose `{base}` or a subclass with `SubclassOf::of`");
            Error::new(ErrorKind::NotFound, message)
        })?;
        class.expect_a(base)?;
        if let Some(other) = template_class.filter(|other| !class.is_a(other)) {
            other.expect_a(class).map_err(|error| error.context("the template does not fit"))?;
        }
        let outer = request.outer.unwrap_or(self.transient);
        let name = self.check_new_object(class, outer, request.name.as_deref())?;

        let defaults = self.default_object_of(class).id();
        let mut instancing = Instancing::new(Purpose::Instance);
        instancing.copy_as(self, request.template.unwrap_or(defaults), class, outer, name)?;
        let made = instancing.finish(self)?;
        if request.is_template {
            self.set_flags(made[0], ObjectFlags::TEMPLATE, true);
        }
        if name.is_some() && class.flags().contains(crate::ClassFlags::PER_OBJECT_CONFIG) {
            self.run_initializers(made[0], None);
        }
        self.initialize(&made);
        Ok(made[0])
    }

    /// Completes new objects, of which owners come before their children.
    pub(super) fn initialize(&mut self, made: &[ObjectId]) {
        made.iter().for_each(|&id| self.add_default_subobjects(id));
        made.iter().rev().for_each(|&id| self.run_hook(Hook::PostInit, id));
    }

    /// Gives the object a child in each `default_subobject` property that has none.
    pub(crate) fn add_default_subobjects(&mut self, id: ObjectId) {
        let Some(class) = self.resolve(id) else { return };
        let all = Recipe::of(class).subobjects().iter();
        let missing: Vec<_> = all.filter(|subobject| subobject.load(self, id).is_none()).collect();
        if missing.is_empty() {
            return;
        }
        let defaults = self.default_object_of(class).id();
        let mut instancing = Instancing::new(Purpose::Instance);
        instancing.assume(defaults, id);
        for subobject in &missing {
            let template = subobject.load(self, defaults);
            let template = template.unwrap_or_else(|| self.default_object_of(subobject.class).id());
            let name = Some(subobject.property.name().into());
            or_panic(instancing.copy_as(self, template, self.class_of(template), id, name));
        }
        let made = or_panic(instancing.finish(self));
        missing.iter().zip(&made).for_each(|(subobject, &child)| subobject.store(self, id, child));
        self.initialize(&made);
    }

    /// Runs `post_init` on an object that was copied or loaded, and then puts back each property
    /// that has none of the flags in `reset`. So the hook can set up passing state for every object,
    /// and cannot overwrite what was copied or loaded.
    pub(crate) fn post_init_keeping(&mut self, id: ObjectId, reset: PropertyFlags) {
        let has_hook =
            self.resolve(id).is_some_and(|class| ClassHooks::of(class).has(Hook::PostInit));
        let Some(mut kept) = self.object(id).filter(|_| has_hook).map(|object| object.to_value())
        else {
            return;
        };
        self.run_hook(Hook::PostInit, id);
        let object = self.object_mut(id).and_then(|object| object.as_struct());
        let Some((object, kept)) = object.zip(kept.as_mut().as_struct()) else { return };
        for ((property, mut now), (_, before)) in object.fields().zip(kept.fields()) {
            if !property.flags().intersects(reset) {
                now.swap(before).expect("the two have one class");
            }
        }
    }

    /// Copies an object into `outer`, with all that it owns.
    ///
    /// It owns the objects that it refers to and that are inside it by Outer, and whatever its
    /// `instanced` properties point at. References among the copied objects, weak ones and map keys
    /// too, point at the copies; any other object is shared. Fields that are `transient`,
    /// `duplicate_transient` or not reflected get their defaults. The copy keeps the name that the
    /// object was given, if that is free.
    ///
    /// Once all the copies exist, `post_init` (which cannot change copied properties),
    /// `post_duplicate` and `post_load` run on each.
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// #[uclass]
    /// pub struct Chest {
    ///     #[uproperty(instanced)]
    ///     pub inner: ObjectPtr<Chest>,
    /// }
    ///
    /// let mut heap = Heap::new();
    /// let inner = heap.add(Chest::default());
    /// let chest = heap.add(Chest { inner });
    /// let copy = heap.duplicate(chest, heap.transient())?;
    /// assert_ne!(heap[copy].inner, inner);
    /// assert_eq!(heap.outer(heap[copy].inner), Some(copy.upcast()));
    /// # uobject::Result::<()>::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// If either handle is not valid, the Outer breaks `within`, or the object is a package.
    pub fn duplicate<T>(
        &mut self,
        object: ObjectPtr<T>,
        outer: impl Into<ObjectId>,
    ) -> Result<ObjectPtr<T>> {
        self.duplicate_object(object.id(), outer.into()).map(ObjectPtr::from_id)
    }

    fn duplicate_object(&mut self, source: ObjectId, outer: ObjectId) -> Result<ObjectId> {
        let class = self.resolve(source).ok_or_else(|| self.invalid_handle(source))?;
        self.check_outer(class, outer)?;
        let name = self.raw_name(source).filter(|_| !self.is_default_object(source));
        let mut instancing = Instancing::new(Purpose::Duplicate);
        let planned = instancing.copy_as(self, source, class, outer, name);
        let made = planned.and_then(|()| instancing.finish(self));
        let made = made.map_err(|error| error.in_object(self.path_of(source)))?;

        let reset = PropertyFlags::TRANSIENT | PropertyFlags::DUPLICATE_TRANSIENT;
        made.iter().for_each(|&id| self.add_default_subobjects(id));
        made.iter().rev().for_each(|&id| self.post_init_keeping(id, reset));
        for hook in [Hook::PostDuplicate, Hook::PostLoad] {
            made.iter().rev().for_each(|&id| self.run_hook(hook, id));
        }
        self.run_deferred_collection(|roots| roots.add_id(made[0]));
        Ok(made[0])
    }
}

crate::__submit!(Rule(default_subobjects_can_be_made));

fn default_subobjects_can_be_made(registry: &Registry, faults: &mut Vec<Error>) {
    for class in registry.classes() {
        let own = Recipe::of(class).subobjects().iter();
        for subobject in own.filter(|subobject| subobject.property.owner() == Some(class)) {
            let check = || {
                check_is_instantiable(subobject.class)?;
                super::naming::check_within(subobject.class, class)?;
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
