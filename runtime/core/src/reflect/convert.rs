//! The rules by which a value of one type becomes a value of another.

use super::{
    Class, Kind, ObjectId, Text, Type, Value, ValueMut, ValueRef, View, ViewMut, registry,
};
use crate::{Error, ErrorKind, Name, Result};

/// What conversion needs to know about objects. The heap implements it.
pub(crate) trait ObjectLookup {
    /// The class of a valid object, or the reason why it is not valid.
    fn lookup_class(&self, id: ObjectId) -> Result<&'static Class>;
    /// The path of a valid object.
    fn lookup_path(&self, id: ObjectId) -> Result<String>;
    /// The resident object with this path.
    fn lookup_object(&self, path: &str) -> Result<ObjectId>;
}

/// The look-up of a conversion that has no heap.
pub(crate) struct NoObjects;

fn needs_heap() -> Error {
    let message =
        "only a heap can convert this reference; use a method of `Heap`, such as `set_property`";
    Error::new(ErrorKind::TypeMismatch, message)
}

impl ObjectLookup for NoObjects {
    fn lookup_class(&self, _: ObjectId) -> Result<&'static Class> {
        Err(needs_heap())
    }

    fn lookup_path(&self, _: ObjectId) -> Result<String> {
        Err(needs_heap())
    }

    fn lookup_object(&self, _: &str) -> Result<ObjectId> {
        Err(needs_heap())
    }
}

impl Value {
    /// This value as a `to`. See [`convert_into`] for the rules.
    #[inline]
    pub(crate) fn convert(self, to: &'static Type, objects: &dyn ObjectLookup) -> Result<Self> {
        if self.ty() == to { Ok(self) } else { self.as_ref().convert(to, objects) }
    }
}

impl ValueRef<'_> {
    /// A copy of this value as a `to`. See [`convert_into`] for the rules.
    pub(crate) fn convert(self, to: &'static Type, objects: &dyn ObjectLookup) -> Result<Value> {
        let mut converted = Value::default_of(to);
        convert_into(converted.as_mut(), self, objects).map(|()| converted)
    }
}

impl<'a> View<'a> {
    /// The characters of a string, a name, a text or the path in a soft reference.
    #[must_use]
    pub fn as_str(&self) -> Option<&'a str> {
        match *self {
            Self::String(text) => Some(text),
            Self::Name(name) | Self::Soft(name) => Some(name.as_str()),
            Self::Text(text) => Some(text.as_str()),
            _ => None,
        }
    }
}

impl Type {
    /// Checks that a reference of this type, to an object or to a class, may point at `class`.
    pub(crate) fn check_target(&self, class: &'static Class) -> Result<()> {
        match self.kind {
            Kind::Object(base)
            | Kind::Weak(base)
            | Kind::Soft(base)
            | Kind::Class(base)
            | Kind::SoftClass(base) => class.expect_a(base),
            Kind::Interface(interface) if interface.is_implemented_by(class) => Ok(()),
            Kind::Interface(interface) => {
                let message = format!("`{class}` does not implement `{}`", interface.name());
                Err(Error::new(ErrorKind::TypeMismatch, message))
            }
            _ => Err(class.ty().mismatch(self)),
        }
    }
}

fn is_null_path(path: &str) -> bool {
    Name::NONE == path
}

/// Overwrites `to` with `from`. After an error, `to` is valid but may be partly written.
///
/// - Numbers convert if they fit. Strings, names and texts convert among themselves.
/// - A string names a variant, a class, a resident object or a soft target; a variant gives its name.
/// - Strong, weak and soft references convert among themselves if the target's class fits.
/// - `T` becomes `Some`, and `Some` becomes `T`. Boxes and adapters are seen through.
/// - Lists, arrays and sets convert among themselves by element, as do maps, and tuples.
/// - A struct becomes the payload of an instanced struct, and back.
fn convert_into(to: ValueMut<'_>, from: ValueRef<'_>, objects: &dyn ObjectLookup) -> Result<()> {
    let (mut to, from) = (to.unboxed(), from.unboxed());
    let ty = to.ty();
    if let Some(same) = if from.ty() == ty { Some(from) } else { from.described_by(ty) } {
        return to.replace(same.to_value()).map(drop);
    }
    let mismatch = || from.ty().mismatch(ty);
    let view = from.view();
    match (ty.kind, &view) {
        // An adapted value may be the content itself.
        (Kind::Option(_), View::Adapted(repr))
            if !matches!(repr.ty().stand_in().kind, Kind::Option(_)) => {}
        (_, View::Adapted(_))
            if matches!(ty.stand_in().kind, Kind::Number(_))
                && !takes_digits(ty)
                && let Some(number) = from.to_number() =>
        {
            return convert_into(to, Value::from(number).as_ref(), objects);
        }
        (_, View::Adapted(repr)) => {
            from.check_repr(repr)?;
            return convert_into(to, repr.as_ref(), objects);
        }
        (Kind::Option(_), _) => {}
        (_, View::Option(Some(inner))) | (Kind::Struct(_), View::InstancedStruct(Some(inner))) => {
            return convert_into(to, *inner, objects);
        }
        _ => {}
    }
    let text = view.as_str();
    match (to.view(), view) {
        (ViewMut::Option(mut to), View::Option(None)) => to.clear(),
        (ViewMut::Option(to), View::Option(Some(from))) => {
            convert_into(to.insert_default(), from, objects)?
        }
        (ViewMut::Option(to), _) => convert_into(to.insert_default(), from, objects)?,
        (ViewMut::Adapted(mut to), View::Number(number)) if takes_digits(ty) => {
            to.set_repr(number.to_string().into())?;
        }
        (ViewMut::Adapted(mut to), _) => to.set_repr(from.convert(to.repr().ty(), objects)?)?,
        (ViewMut::Number(mut to), View::Number(number)) => to.set(number)?,
        (ViewMut::String(to), view) => *to = words(&view).ok_or_else(mismatch)?,
        (ViewMut::Name(to), view) => *to = words(&view).ok_or_else(mismatch)?.into(),
        (ViewMut::Text(to), view) => *to = Text::from(words(&view).ok_or_else(mismatch)?),
        (ViewMut::Char(to), _) => {
            *to = text.and_then(|text| text.parse().ok()).ok_or_else(mismatch)?
        }
        (ViewMut::Enum(mut to), view) if !matches!(view, View::Enum(_)) => {
            let body = ty.as_enum().ok_or_else(mismatch)?;
            to.set_variant(body.find_variant(text.ok_or_else(mismatch)?)?)?;
        }
        (ViewMut::Object(to) | ViewMut::Weak(to), view) => {
            let id = match (view, text) {
                (View::Object(id) | View::Weak(id), _) => id,
                (View::Option(None), _) => ObjectId::NULL,
                (_, Some(path)) if is_null_path(path) => ObjectId::NULL,
                (_, Some(path)) => objects.lookup_object(path)?,
                (_, None) => return Err(mismatch()),
            };
            if !id.is_null() && !always_fits(from.ty(), ty) {
                ty.check_target(objects.lookup_class(id)?)?;
            }
            *to = id;
        }
        (ViewMut::Soft(to), view) => {
            *to = match (ty.kind, view) {
                (Kind::Soft(_), View::Object(id) | View::Weak(id)) if !id.is_null() => {
                    ty.check_target(objects.lookup_class(id)?)?;
                    objects.lookup_path(id)?.into()
                }
                (Kind::SoftClass(_), View::Class(Some(class))) => {
                    ty.check_target(class).map(|()| class.path().into())?
                }
                (Kind::Soft(_), View::Object(_) | View::Weak(_))
                | (Kind::SoftClass(_), View::Class(None)) => Name::NONE,
                (_, View::Soft(path)) => check_soft(path, from.ty(), ty, objects).map(|()| path)?,
                _ => text.ok_or_else(mismatch)?.into(),
            };
        }
        (ViewMut::Class(to), view) => {
            let class = match (view, text) {
                (View::Class(class), _) => class,
                (_, Some(path)) if is_null_path(path) => None,
                (_, Some(path)) => Some(registry().find_class(path)?),
                (_, None) => return Err(mismatch()),
            };
            class.map(|class| ty.check_target(class)).transpose()?;
            *to = class;
        }
        (ViewMut::List(mut to), view) => {
            let elements = elements(view).ok_or_else(mismatch)?;
            to.batch(|mut to| {
                if !to.is_fixed() {
                    to.clear()?;
                    (0..elements.len()).try_for_each(|_| to.push_default().map(drop))?;
                }
                convert_each(to.elements(), &elements, objects)
            })?;
        }
        (ViewMut::Tuple(to), View::Tuple(from)) => {
            convert_each(to.elements(), &from.iter().collect::<Vec<_>>(), objects)?;
        }
        (ViewMut::Set(to), view) => {
            let unit = ValueRef::new(&());
            let elements = elements(view).ok_or_else(mismatch)?;
            convert_entries(to.0, &mut elements.into_iter().map(|key| (key, unit)), objects)?;
        }
        (ViewMut::Map(to), View::Map(from)) => convert_entries(to, &mut from.iter(), objects)?,
        (ViewMut::InstancedStruct(mut to), View::InstancedStruct(None)) => drop(to.take()),
        (ViewMut::InstancedStruct(to), View::InstancedStruct(Some(from))) => {
            to.insert(from.to_value()).map(drop)?;
        }
        (ViewMut::InstancedStruct(to), _) => to.insert(from.to_value()).map(drop)?,
        _ => return Err(mismatch()),
    }
    Ok(())
}

fn takes_digits(ty: &Type) -> bool {
    matches!(ty.kind, Kind::Adapted(adapted) if adapted.number().is_some())
}

/// Whether the types alone show that a handle's class fits, so that even a dead one converts.
fn always_fits(from: &Type, to: &Type) -> bool {
    use Kind::{Object, Weak};
    matches!((from.kind, to.kind), (Object(from) | Weak(from), Object(to) | Weak(to)) if from.is_a(to))
}

/// Judges a soft reference by its target if that is resident, and otherwise by what it may be.
fn check_soft(
    path: Name,
    from: &'static Type,
    to: &'static Type,
    objects: &dyn ObjectLookup,
) -> Result<()> {
    let ((Kind::Soft(known), Kind::Soft(wanted))
    | (Kind::SoftClass(known), Kind::SoftClass(wanted))) = (from.kind, to.kind)
    else {
        return Err(from.mismatch(to));
    };
    if path.is_none() || known.is_a(wanted) {
        return Ok(());
    }
    let resident = match to.kind {
        Kind::Soft(_) => {
            objects.lookup_object(path.as_str()).and_then(|id| objects.lookup_class(id))
        }
        _ => registry().find_class(path.as_str()),
    };
    match resident {
        Ok(class) => to.check_target(class),
        Err(_) if wanted.is_a(known) => Ok(()),
        Err(_) => Err(from.mismatch(to)),
    }
}

fn words(view: &View<'_>) -> Option<String> {
    match view {
        View::Char(c) => Some(c.to_string()),
        View::Enum(value) if value.fields().len() == 0 => Some(value.variant().name().to_owned()),
        _ => view.as_str().map(str::to_owned),
    }
}

fn elements(view: View<'_>) -> Option<Vec<ValueRef<'_>>> {
    match view {
        View::List(list) => Some(list.iter().collect()),
        View::Set(set) => Some(set.iter().collect()),
        _ => None,
    }
}

fn convert_each<'a>(
    to: impl ExactSizeIterator<Item = ValueMut<'a>>,
    from: &[ValueRef<'_>],
    objects: &dyn ObjectLookup,
) -> Result<()> {
    if to.len() != from.len() {
        let message = format!("expected {} elements, but got {}", to.len(), from.len());
        return Err(Error::new(ErrorKind::OutOfRange, message));
    }
    to.zip(from).enumerate().try_for_each(|(index, (to, from))| {
        convert_into(to, *from, objects).map_err(|error| error.in_element(index))
    })
}

fn convert_entries(
    mut to: super::MapMut<'_>,
    from: &mut dyn Iterator<Item = (ValueRef<'_>, ValueRef<'_>)>,
    objects: &dyn ObjectLookup,
) -> Result<()> {
    let ty = to.map_type();
    to.drain();
    for (key, value) in from {
        let mut insert = || {
            if to.insert(key.convert(ty.key(), objects)?, value.convert(ty.value(), objects)?)? {
                return Ok(());
            }
            let message = format!("two keys are equal as `{}`; remove one", ty.key());
            Err(Error::new(ErrorKind::DataLoss, message))
        };
        insert().map_err(|error| error.in_element(format_args!("{key:?}")))?;
    }
    Ok(())
}
