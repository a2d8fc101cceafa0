//! The ways of making an object.

use std::marker::PhantomData;

use super::instancing::Purpose;
use super::instantiable::{check_is_instantiable, or_panic};
use super::naming::check_object_name;
use super::subobject::Recipe;
use super::{Extension, Heap, ObjectFlags, OuterRule};
use crate::reflect::{Class, ClassFlags, Concrete, ObjectId, ObjectPtr, SubclassOf, UClass};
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
    request: CreateRequest,
    class: PhantomData<fn() -> T>,
}

#[derive(Clone, Debug, Default)]
struct CreateRequest {
    class: Option<&'static Class>,
    outer: Option<ObjectId>,
    name: Option<String>,
    template: Option<ObjectId>,
    is_template: bool,
    skips_outer_rule: bool,
}

impl<T: UClass> NewObject<T> {
    /// An object of the class `T`.
    pub fn new() -> Self
    where
        T: Concrete,
    {
        Self::of(SubclassOf::unchecked(Some(T::CLASS)))
    }

    /// An object of a class that is chosen at run time: a [`SubclassOf`], or any [`Class`].
    pub fn of(class: impl Into<SubclassOf<T>>) -> Self {
        Self {
            request: CreateRequest { class: class.into().get(), ..CreateRequest::default() },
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

    /// Keeps the object off the list that its Outer has of such objects: the caller sees to that.
    pub(crate) fn without_joining(mut self) -> Self {
        self.request.skips_outer_rule = true;
        self
    }
}

impl<T: Concrete> Default for NewObject<T> {
    fn default() -> Self {
        Self::new()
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

/// Gives a class default object what it still lacks, or says why no object can be made from it.
type Complete = fn(&mut Heap, ObjectId) -> Result<()>;

#[derive(Default)]
struct Incomplete(Option<Complete>);

impl Extension for Incomplete {
    const NAME: &'static str = "incomplete class default objects";
}

impl Heap {
    /// Moves `value` into the heap as a new object in the transient package.
    ///
    /// Its null `default_subobject` fields get their children, and then `post_init` runs. The object
    /// is not rooted: the next collection frees it, unless something that is reachable refers to it.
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
        let is_plain = T::CLASS.is_known_plain();
        let rule = if is_plain { None } else { OuterRule::checked(self, T::CLASS, None, outer)? };
        let object = self.insert(value, outer);
        self.place_new(object.id(), outer, name);
        if self.has_stored_name(object.id()) {
            self.init_key_from_name(object.id());
        }
        if !is_plain {
            if T::CLASS.flags().contains(ClassFlags::CONFIG) {
                self.set_flags(object.id(), ObjectFlags::FROM_VALUE, true);
            }
            self.initialize([object.id()].into_iter());
            rule.inspect(|rule| (rule.entered)(self, object.id(), None));
        }
        Ok(object)
    }

    fn check_new_object(
        &self,
        class: &'static Class,
        outer: ObjectId,
        name: Option<&str>,
    ) -> Result<Option<Name>> {
        let fits_any_outer = class.is_known_plain() || Recipe::of(class).fits_any_outer;
        if !fits_any_outer || !self.is_valid(outer) {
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
    /// It can change what came from a class default object, but not what came from another template.
    ///
    /// An actor that is made in a level joins it, and a component its actor, unless it is a template.
    /// They begin play at their world's next tick.
    ///
    /// # Errors
    ///
    /// If the class is null or abstract, the Outer is not valid or breaks `within`, the name is not
    /// valid or is taken, or the template is not valid or is of an unrelated class. Also if the Outer
    /// takes no such member: a world or a closing level for an actor, an ending actor for a component.
    /// Also if a default of a Blueprint class names an object that cannot be loaded.
    pub fn create<T: UClass>(&mut self, request: NewObject<T>) -> Result<ObjectPtr<T>> {
        let id = self.create_object(request.request, T::CLASS)?;
        self.run_deferred_collection(|roots| roots.add_id(id));
        Ok(ObjectPtr::from_id(id))
    }

    fn create_object(&mut self, request: CreateRequest, base: &'static Class) -> Result<ObjectId> {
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
        if let Some(template) = request.template.filter(|_| !self.is_package(outer)) {
            self.check_nesting(template, outer)?;
        }
        let rule = match request.skips_outer_rule || request.is_template {
            true => None,
            false => OuterRule::checked(self, class, None, outer)?,
        };

        let defaults = self.default_object_of(class).id();
        if let Some(complete) = self.extension::<Incomplete>().and_then(|it| it.0) {
            self.outside_undo(|heap| heap.defer_collection(|heap| complete(heap, defaults)))?;
        }
        let source = request.template.unwrap_or(defaults);
        let made = self.instantiate(source, class, outer, name)?;
        let id = made[0].copy;
        if request.is_template {
            self.set_flags(id, ObjectFlags::TEMPLATE, true);
        }
        if name.is_some() && class.flags().contains(ClassFlags::PER_OBJECT_CONFIG) {
            self.run_initializers(id, None);
        }
        if self.is_unlisted(source) {
            self.initialize(made.iter().map(|it| it.copy));
        } else {
            self.initialize_copies(&made, Purpose::Instance);
        }
        rule.inspect(|rule| (rule.entered)(self, id, None));
        Ok(id)
    }

    /// Has `complete` run on the class default object before each [`create`](Self::create).
    pub(crate) fn complete_default_objects_with(&mut self, complete: Complete) {
        self.extension_mut::<Incomplete>().0 = Some(complete);
    }

    /// Completes new objects, of which owners come before their children.
    pub(super) fn initialize(&mut self, made: impl DoubleEndedIterator<Item = ObjectId> + Clone) {
        made.clone().for_each(|id| self.add_default_subobjects(id));
        made.rev().for_each(|id| self.run_post_init(id));
    }
}
