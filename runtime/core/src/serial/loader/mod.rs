//! The rules by which a saved value becomes a value of today's type. Every format ends up here.
//!
//! The fast readers handle only what fits exactly, and hand the rest over as a [`Node`].

mod collections;
mod inherited;
mod migrate;
mod newtype;
mod overrides;
mod peek;
mod recorder;
mod records;
mod references;
mod revive;
mod tags;
mod text;
mod unknown_struct;
mod unloaded;

use foldhash::{HashMap, HashSet};

use super::layout::boxed_bytes;
use super::limits::Budget;
use super::literal::native;
use super::literal::scope::Context;
use super::node::{Node, Unread, key};
use super::report::{NoteKind, Notes, Report, Tolerance};
use super::{LoadOptions, Redirects, float};
use crate::error::{Error, ErrorKind, Result};
use crate::heap::Heap;
use crate::name::Name;
use crate::reflect::{Class, Kind, Number, NumberKind, NumberMut, ObjectId, Struct, Text};
use crate::reflect::{TextIdentity, Type, Value, ValueMut, ViewMut};
pub(crate) use inherited::{Inherited, Scope, without_kept};
pub(crate) use migrate::Older;
pub(crate) use newtype::only_field;
pub(crate) use records::Found;

/// The heap of a load, which staging also writes to between values.
pub(crate) enum Access<'h> {
    None,
    Shared(&'h Heap),
    Exclusive(&'h mut Heap),
}

/// What an object of the file has become.
#[derive(Clone, Copy)]
pub(crate) enum Link {
    Object(ObjectId, &'static Class),
    /// A place in [`Loader::skipped`].
    Skipped(u32),
}

impl Link {
    pub(crate) fn object(self) -> Option<(ObjectId, &'static Class)> {
        if let Self::Object(id, class) = self { Some((id, class)) } else { None }
    }
}

/// An object of the file whose class cannot be made.
pub(crate) struct Skipped {
    pub(crate) reason: Error,
    /// A note names a place that pointed at it.
    pub(crate) reported: bool,
    /// Kept data refers to its stand-in.
    pub(crate) is_held: bool,
}

/// The state of reading one file's values.
pub(crate) struct Loader<'h> {
    pub(crate) notes: Notes,
    pub(crate) budget: Budget,
    pub(crate) redirects: &'h Redirects,
    pub(crate) access: Access<'h>,
    pub(crate) links: Vec<Link>,
    pub(crate) skipped: Vec<Skipped>,
    pub(crate) unknown: recorder::Keeping,
    /// In a save game, in place of `skipped`: the dead handle and the path of each entry that is kept
    /// without an object. A reference to any other that has none is null.
    pub(crate) absent: Option<HashMap<u32, (ObjectId, Option<String>)>>,
    /// Paths that strong references wanted, and that were not resident.
    pub(crate) wanted: Vec<String>,
    /// The class that the file gives for the object that is being read, if the object has another.
    pub(crate) saved_as: Option<&'static Struct>,
    /// The record that is being read has only the fields that an object overrides.
    pub(crate) is_in_overrides: bool,
    pub(crate) hooks: migrate::Hooks,
    /// The paths under `$overridden` in the record that has just been read.
    pub(crate) marks: Vec<String>,
    /// The name that the file's package was saved under, and the other that it is loaded under.
    pub(crate) renamed_package: Option<(Name, Name)>,
    /// Whether the file's root is a package.
    pub(crate) is_package: bool,
    pub(crate) text: Context,
    /// The objects that were made from the file, if its full paths cannot mean them.
    pub(crate) pasted: HashSet<ObjectId>,
    /// The tuple or enum that was just read with a default in place of one of its unnamed fields.
    pub(crate) partial: Option<&'static Type>,
    /// Whether a redirect has made none of the gameplay tag that was just read.
    is_tag_removed: bool,
    /// Whether the caller gets no report. Unlike the tolerance of `notes`, it holds in a migration.
    is_unreported: bool,
    /// Look-ups that are slow, by the text in the file.
    paths: HashMap<String, Option<ObjectId>>,
    /// The dead handles of the objects that worlds keep as data, once a path has needed them.
    absent_paths: Option<HashMap<String, ObjectId>>,
    /// Of structs, then of classes.
    types: [HashMap<String, Result<&'static Struct>>; 2],
    /// How many of those were not found.
    unknown_types: usize,
    /// By the address of the properties, then by the name in the file.
    fields: HashMap<usize, HashMap<String, Option<usize>>>,
}

/// Whether a value was stored. If not, the place keeps what it had, and there is a note.
pub(crate) type Fitted = Result<bool>;

impl<'h> Loader<'h> {
    pub(crate) fn new(options: &LoadOptions, redirects: &'h Redirects, access: Access<'h>) -> Self {
        Self {
            notes: Notes::new(options.tolerance, options.limits.repeats),
            budget: Budget::new(options.limits),
            redirects,
            access,
            links: Vec::new(),
            skipped: Vec::new(),
            unknown: Default::default(),
            absent: None,
            wanted: Vec::new(),
            saved_as: None,
            is_in_overrides: false,
            hooks: Default::default(),
            marks: Vec::new(),
            renamed_package: None,
            is_package: false,
            partial: None,
            is_tag_removed: false,
            text: Default::default(),
            pasted: HashSet::default(),
            is_unreported: matches!(options.tolerance, Tolerance::RemovalsButTypos(_)),
            paths: HashMap::default(),
            absent_paths: None,
            types: Default::default(),
            unknown_types: 0,
            fields: HashMap::default(),
        }
    }

    #[inline]
    pub(crate) fn heap(&self) -> Option<&Heap> {
        match &self.access {
            Access::None => None,
            Access::Shared(heap) => Some(heap),
            Access::Exclusive(heap) => Some(heap),
        }
    }

    pub(crate) fn heap_mut(&mut self) -> &mut Heap {
        let Access::Exclusive(heap) = &mut self.access else { unreachable!("only staging writes") };
        heap
    }

    /// Lends a heap to a loader that has none.
    pub(crate) fn lend<R>(
        self,
        heap: &mut Heap,
        work: impl FnOnce(&mut Loader<'_>) -> R,
    ) -> (Self, R) {
        let redirects = self.redirects;
        let mut lent = Loader { access: Access::Exclusive(heap), ..self };
        let result = work(&mut lent);
        (Loader { access: Access::None, redirects, ..lent }, result)
    }

    /// Runs `read`, and gives its notes and its error a place.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn at<T>(
        &mut self,
        place: impl Fn(Error) -> Error,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let mark = self.notes.mark();
        let result = read(self);
        self.notes.locate(mark, result, place)
    }

    /// Turns a root value that did not fit into an error, since nothing at all was loaded.
    pub(crate) fn expect_fit(&mut self, fitted: Fitted) -> Result<()> {
        if fitted? { Ok(()) } else { Err(self.notes.last_loss()) }
    }

    pub(crate) fn finish(self) -> Report {
        self.notes.finish()
    }

    /// Records that a value of type `ty` could not be stored.
    #[cold]
    pub(crate) fn lose(&mut self, kind: NoteKind, ty: &Type, reason: Error) -> Fitted {
        self.notes.add(kind, ty, || reason).map(|()| false)
    }

    /// Records why a value of type `ty` was not `stored`, if it was not.
    pub(crate) fn fit(&mut self, ty: &Type, stored: Result<()>) -> Fitted {
        stored.map_or_else(|reason| self.lose(NoteKind::Mismatch, ty, reason), |()| Ok(true))
    }

    #[cold]
    fn mismatch(&mut self, node: &Node<'_>, ty: &Type) -> Fitted {
        let message = format!(
            "{} cannot become a `{ty}`; correct the file, or convert the value in a `migrate` hook",
            node.describe()
        );
        self.lose(NoteKind::Mismatch, ty, Error::new(ErrorKind::TypeMismatch, message))
    }

    /// Records that a value was saved as `what`, and is now a `ty`.
    #[cold]
    pub(crate) fn converted(&mut self, what: &str, ty: &Type) -> Result<()> {
        let words = format!("{what} was converted to `{ty}`");
        self.notes.add(NoteKind::Converted, &words, || Error::other(&words))
    }

    #[cold]
    fn renamed(&mut self, old: &str, new: &str) -> Result<()> {
        let words = format!("`{old}` is now `{new}`");
        self.notes.add(NoteKind::Renamed, &words, || Error::other(&words))
    }

    /// A default value, accounted for.
    pub(crate) fn fresh(&mut self, ty: &'static Type) -> Result<Value> {
        self.budget.allocate(1, ty.layout().size())?;
        self.budget.allocate(1, boxed_bytes(ty)).map(|()| Value::default_of(ty))
    }

    /// Stores `node` in `into`. A struct keeps the fields that `node` does not name.
    #[inline(always)]
    pub(crate) fn assign(&mut self, node: &Node<'_>, into: ValueMut<'_>) -> Fitted {
        let node = match node {
            Node::Record(_) => self.unwrap_newtype(node, into.ty())?,
            _ => node,
        };
        if self.is_recording() {
            self.convert_recording(node, into)
        } else {
            self.convert(node, into)
        }
    }

    fn convert(&mut self, node: &Node<'_>, into: ValueMut<'_>) -> Fitted {
        let mut into = into.unboxed();
        if let Some(fitted) = self.gameplay_tags(node, into.reborrow()) {
            return fitted;
        }
        match (into.ty().kind(), node) {
            (Kind::List(list), _) if list.rebuilt_from().is_some() => {
                self.rebuilt(into, &mut |this, vec| this.convert(node, vec))
            }
            (Kind::Adapted(adapted), _)
                if adapted.number().is_some()
                    && let Some(digits) = digits(node, into.ty()).transpose() =>
            {
                match digits {
                    Ok(digits) => self.adapted(into, &mut |this, repr| {
                        this.assign(&Node::Unread(Unread::Cell(&digits)), repr)
                    }),
                    Err(reason) => self.lose(NoteKind::Mismatch, into.ty(), reason),
                }
            }
            (kind, Node::Unread(text)) if !matches!(kind, Kind::Adapted(_)) => {
                self.unread(*text, into)
            }
            (_, Node::Unread(text)) if let Some(digits) = native::guid(*text, into.ty()) => {
                self.assign(&Node::Str(digits.into()), into)
            }
            (Kind::Option(_), Node::Null) => self.assign_none(into),
            (Kind::Option(_), _) => self.some(into, &mut |this, inner| {
                this.assign(node.some_content().unwrap_or(node), inner)
            }),
            (Kind::Adapted(_), _) => self.adapted(into, &mut |this, repr| this.assign(node, repr)),
            (Kind::Array(_) | Kind::List(_) | Kind::Tuple(_), Node::List(items)) => {
                self.list(items, into)
            }
            (Kind::List(_), _) if let Some(Node::List(added)) = node.field(key::ADDED) => {
                self.list(added, into)
            }
            (Kind::Set(_), Node::List(items)) => self.set(items, into),
            (Kind::Map(_), Node::List(_) | Node::Record(_)) => self.map(node, into),
            (Kind::InstancedStructContainer, Node::List(items)) => self.container(items, into),
            _ if let Some(content) = node.some_content() => self.assign(content, into),
            (Kind::Struct(body), _) if let Some(field) = self.newtype_field(node, body)? => {
                self.wrap_newtype(node, field, into)
            }
            (Kind::Struct(body), Node::Record(fields)) => self.structure(body, fields, into),
            (Kind::Enum(body), _) => self.variant(body, node, into),
            (Kind::InstancedStruct(_), _) if Self::takes_stand_ins(into.ty()) => {
                self.instanced_or_unknown(node, into)
            }
            (Kind::InstancedStruct(_), _) => self.instanced(node, into),
            _ => self.leaf(node, into),
        }
    }

    /// Empties an option, or whatever else JSON calls null.
    pub(crate) fn assign_none(&mut self, mut option: ValueMut<'_>) -> Fitted {
        option.reset();
        Ok(true)
    }

    /// Fills an option with `Some` of what `read` gives.
    pub(crate) fn some(&mut self, mut into: ValueMut<'_>, read: Read<'_, 'h>) -> Fitted {
        let mut fresh = self.fresh(into.ty())?;
        let ViewMut::Option(option) = fresh.as_mut().view() else {
            unreachable!("this is an option")
        };
        let inner = option.insert_default();
        self.budget.allocate(1, boxed_bytes(inner.ty()))?;
        let ty = inner.ty();
        self.partial = None;
        let fitted = read(self, inner)?;
        let is_whole = fitted && self.is_kept(true, ty);
        Ok(is_whole && into.swap(fresh.as_mut()).is_ok())
    }

    /// Fills a foreign value from the stand-in that `read` gives.
    pub(crate) fn adapted(&mut self, into: ValueMut<'_>, read: Read<'_, 'h>) -> Fitted {
        let ty = into.ty();
        let ViewMut::Adapted(mut adapted) = into.view() else { unreachable!("this is adapted") };
        let mut repr = adapted.repr();
        if !read(self, repr.as_mut())? {
            return Ok(false);
        }
        let may_be_flags = |_: &_| matches!(ty.kind(), Kind::Adapted(it) if it.number().is_some() && !it.is_decimal());
        let names = repr.downcast_ref::<String>().filter(may_be_flags).cloned();
        match (adapted.set_repr(repr), names) {
            // A flag that has been removed is like such a variant, and does not take the others along.
            (Err(unknown), Some(names)) if unknown.kind() == ErrorKind::NotFound => {
                self.lose(NoteKind::UnknownVariant, ty, unknown)?;
                let mut set = |names: &str| adapted.set_repr(Value::new(names.to_owned())).is_ok();
                let known = Vec::from_iter(names.split('|').filter(|name| set(name)));
                set(&known.join("|"));
                Ok(false)
            }
            (stored, _) => self.fit(ty, stored),
        }
    }

    fn leaf(&mut self, node: &Node<'_>, into: ValueMut<'_>) -> Fitted {
        let ty = into.ty();
        match (into.view(), node) {
            (ViewMut::Bool(into), Node::Bool(value)) => *into = *value,
            (ViewMut::Number(into), _) => return self.number(node, into, ty),
            (ViewMut::Text(into), Node::Record(_)) => match text_of(node) {
                Some(text) => *into = text,
                None => return self.mismatch(node, ty),
            },
            (
                view
                @ (ViewMut::Char(_) | ViewMut::String(_) | ViewMut::Name(_) | ViewMut::Text(_)),
                _,
            ) => {
                return self.string(node, view, ty);
            }
            (view, _) => return self.pointer(node, view, ty),
        }
        Ok(true)
    }

    fn string(&mut self, node: &Node<'_>, into: ViewMut<'_>, ty: &Type) -> Fitted {
        let source = node.field("source").filter(|_| text_of(node).is_some());
        let Node::Str(text) = source.unwrap_or(node) else { return self.mismatch(node, ty) };
        if source.is_some() {
            self.converted("a text with an identity", ty)?;
        }
        self.budget.allocate(1, text.len())?;
        match into {
            ViewMut::String(into) => *into = text.as_ref().to_owned(),
            ViewMut::Text(into) => *into = Text::from(&**text),
            ViewMut::Name(into) => *into = self.budget.name(text)?,
            ViewMut::Char(into) => match text.parse() {
                Ok(letter) => *into = letter,
                Err(_) => return self.mismatch(node, ty),
            },
            _ => unreachable!("the caller found a kind of string"),
        }
        Ok(true)
    }

    fn number(&mut self, node: &Node<'_>, mut into: NumberMut<'_>, ty: &Type) -> Fitted {
        let number = match (node, into.kind()) {
            (Node::Int(number), _) => Ok(Number::I64(*number)),
            (Node::UInt(number), _) => Ok(Number::U64(*number)),
            (Node::F32(number), _) => Ok(Number::F32(*number)),
            (Node::F64(number), _) => Ok(Number::F64(*number)),
            (Node::Number(text), kind) => parse_number(text, kind),
            (Node::Str(text), kind) if let Some(number) = float::parse(text, kind) => Ok(number),
            _ => return self.mismatch(node, ty),
        };
        self.fit(ty, number.and_then(|number| into.set(number)))
    }
}

/// Reads one value, from wherever the caller is in its file.
pub(crate) type Read<'a, 'h> = &'a mut dyn FnMut(&mut Loader<'h>, ValueMut<'_>) -> Fitted;

/// Stores `value`, if there is one and `into` is of its type.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn store<T: 'static>(value: Option<T>, into: ValueMut<'_>) -> bool {
    let (Some(value), Some(into)) = (value, into.downcast_mut()) else { return false };
    *into = value;
    true
}

/// The number that `text`, in JSON's syntax, is nearest to for a property of `kind`.
pub(crate) fn parse_number(text: &str, kind: NumberKind) -> Result<Number> {
    /// Up to here, an `f64` that is whole was not rounded from another whole number.
    const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    let is_integer = text != "-0" && !text.contains(['.', 'e', 'E']);
    let number = if is_integer {
        NumberKind::I128.parse(text).or_else(|| NumberKind::U128.parse(text))
    } else if kind.is_float() {
        kind.parse(text).filter(|number| number.to_f64().is_finite())
    } else {
        NumberKind::F64.parse(text).filter(|number| number.to_f64().abs() < EXACT)
    };
    number.ok_or_else(|| {
        let (text, name) = (super::node::excerpt(text), kind.name());
        Error::new(ErrorKind::OutOfRange, format!("{text} does not fit `{name}`; widen the type"))
    })
}

/// The text of a number, or of a cell that may hold one, for an adapted `ty` that takes numbers.
fn digits(node: &Node<'_>, ty: &Type) -> Result<Option<String>> {
    Ok(match node {
        Node::Unread(Unread::Json(node)) => return digits(node, ty),
        Node::Unread(Unread::Csv(cell)) => Some(cell.file.normalize(cell.text, ty)?.into_owned()),
        Node::Number(digits) => Some(digits.to_string()),
        Node::F32(number) => Some(format!("{number:?}")),
        Node::F64(number) => Some(format!("{number:?}")),
        _ => node.integer().map(|number| number.to_string()),
    })
}

/// The text that a record is, if it has exactly the fields of one.
fn text_of(node: &Node<'_>) -> Option<Text> {
    let Node::Record(fields) = node else { return None };
    let string =
        |name| if let Node::Str(text) = node.field(name)? { Some(text.to_string()) } else { None };
    let identity = match (fields.len(), string("namespace"), string("table"), string("key")) {
        (1, ..) => TextIdentity::None,
        (2, ..) if matches!(node.field("invariant"), Some(Node::Bool(true))) => {
            TextIdentity::Invariant
        }
        (3, Some(namespace), _, Some(key)) => TextIdentity::Localized { namespace, key },
        (3, _, Some(table), Some(key)) => TextIdentity::Table { table, key },
        _ => return None,
    };
    Some(Text::with_identity(string("source")?, identity))
}
