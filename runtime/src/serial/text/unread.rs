//! Text whose meaning waits for its type.
//!
//! `(1,2)` may be a list, a set or a tuple, and `None` a name, a variant or a null reference. So the
//! loader gets literals unread, and has them opened one level at a time, as it learns what they are
//! for. Every look-up, conversion and note is then the loader's own.

use std::borrow::Cow;
use std::rc::Rc;

use super::blocks::Scope;
use super::fields::Fields;
use super::syntax::{self, expected};
use super::{guid, localized, number, verbatim, wrapping};
use crate::error::{Error, ErrorKind, Result};
use crate::reflect::{Enum, Kind, Struct, Type, ValueMut, ViewMut};
use crate::serial::NoteKind;
use crate::serial::loader::{Fitted, Loader};
use crate::serial::node::{Node, excerpt, key};

/// How far past the end of a list an index may lie. Unreal leaves out elements that are default.
const MAX_GAP: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Unread<'a> {
    /// A literal, trimmed.
    Literal(&'a str),
    /// A cell of a CSV file: a literal, except that a string has no quotes.
    Cell(&'a str),
    /// A cell whose spelling depends on what it is read as, as `1,5` does.
    Spelt(Spelt<'a>),
    /// A value of a JSON table, where any string may hold a literal.
    Json(&'a Node<'a>),
    /// The values of `Key(2)=..` lines, each with its index.
    Elements { parts: &'a [(usize, &'a str)], replaces: bool },
}

/// Gives the text of a cell for a type.
#[derive(Clone, Copy)]
pub(crate) struct Spelt<'a>(pub(crate) &'a dyn Fn(&Type) -> Result<String>);

impl std::fmt::Debug for Spelt<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Spelt")
    }
}

impl PartialEq for Spelt<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::addr_eq(self.0, other.0)
    }
}

/// Where in a text the loader is.
#[derive(Default)]
pub(crate) struct Context {
    depth: usize,
    /// Whether a save or a copy wrote the text, and so stated every version and quoted every string.
    pub(crate) is_saved: bool,
    /// The objects of the text, and the one whose values are being read.
    pub(super) scope: Option<(Rc<Scope>, Option<u32>)>,
}

pub(super) fn literal(text: &str) -> Node<'_> {
    Node::Unread(Unread::Literal(text))
}

/// Whether values of `ty` are written as characters, which may be anything.
pub(crate) fn is_string(ty: &Type) -> bool {
    match ty.kind() {
        Kind::Char | Kind::String | Kind::Name | Kind::Text => true,
        Kind::Box(inner) => is_string(inner),
        Kind::Adapted(adapted) => is_string(adapted.repr()),
        _ => false,
    }
}

/// `ty` without the options, boxes and adapters around it.
pub(super) fn core_of(ty: &Type) -> &Type {
    match ty.kind() {
        Kind::Option(option) => core_of(option.inner()),
        Kind::Box(inner) => core_of(inner),
        Kind::Adapted(adapted) => core_of(adapted.repr()),
        _ => ty,
    }
}

impl<'h> Loader<'h> {
    /// Stores text in `into`, which is neither a box nor a foreign value.
    pub(crate) fn unread(&mut self, unread: Unread<'_>, into: ValueMut<'_>) -> Fitted {
        let (ty, depth) = (into.ty(), self.text.depth);
        let text = match unread {
            Unread::Json(node) => return self.json(node, into),
            Unread::Elements { parts, replaces } => return self.elements(parts, replaces, into),
            Unread::Spelt(spell) => {
                return match spell.0(ty) {
                    Ok(text) => self.unread(Unread::Cell(&text), into),
                    Err(reason) => self.lose(NoteKind::Mismatch, ty, reason),
                };
            }
            Unread::Literal(text) | Unread::Cell(text) => text,
        };
        let stray = self.stray_group(text, ty, matches!(unread, Unread::Cell(_)));
        if stray.is_some() || text.ends_with(')') && !is_string(ty) {
            self.text.depth = self.budget.limits.deeper(depth)?;
        }
        let fitted = match (unread, ty.kind()) {
            _ if let Some(group) = stray => self.ungroup(text, group, into),
            (_, Kind::Text) if localized::is_macro(text) => self.localized(text, into),
            _ if is_string(ty)
                && let Some(source) = localized::source(text) =>
            {
                self.converted("a text with an identity", ty)?;
                self.assign(&Node::Str(source.as_str().into()), into)
            }
            (Unread::Cell(_), _) if is_string(ty) => {
                self.assign(&Node::Str(verbatim::read(text)), into)
            }
            (_, Kind::Option(option)) => self.option(unread, text, option.inner(), into),
            _ => self.literal(text, into),
        };
        self.text.depth = depth;
        fitted
    }

    /// Records that `text` is not a `ty`. If its punctuation is broken, that is the cause.
    #[cold]
    pub(super) fn refuse(&mut self, what: impl std::fmt::Display, text: &str, ty: &Type) -> Fitted {
        let mut error = expected(what, text);
        if let Err(broken) = syntax::check(text, &self.budget.limits) {
            error = Error::new(broken.kind(), format!("{}: {}", error.message(), broken.message()));
        }
        self.lose(NoteKind::Mismatch, ty, error)
    }

    /// Stores what `read` gave, or records why it gave nothing.
    fn store(&mut self, read: Result<Node<'_>>, into: ValueMut<'_>) -> Fitted {
        match read {
            Ok(node) => self.assign(&node, into),
            Err(reason) => self.lose(NoteKind::Mismatch, into.ty(), reason),
        }
    }

    fn literal(&mut self, text: &str, into: ValueMut<'_>) -> Fitted {
        let ty = into.ty();
        match ty.kind() {
            Kind::Struct(body) => self.record(text, body, None, into),
            Kind::Enum(body) => self.enumeration(text, body, into),
            Kind::InstancedStruct(_) => self.typed_record(text, into),
            Kind::Array(_) | Kind::Tuple(_) | Kind::List(_) | Kind::Set(_) | Kind::Map(_) => {
                self.sequence(text, into)
            }
            Kind::InstancedStructContainer | Kind::MulticastDelegate(_) => {
                self.sequence(text, into)
            }
            _ => self.scalar(text, into),
        }
    }

    fn scalar(&mut self, text: &str, into: ValueMut<'_>) -> Fitted {
        let ty = into.ty();
        if text.starts_with('"') && syntax::unquote(text).is_none() {
            return self.refuse("one string in quotes", text, ty);
        }
        let node = match ty.kind() {
            Kind::Bool => number::boolean(&syntax::string(text)).map(Node::Bool),
            Kind::Number(kind) => {
                let stored =
                    number::number(&syntax::string(text), kind).and_then(|it| { into }.set(it));
                return stored.map_or_else(
                    |reason| self.lose(NoteKind::Mismatch, ty, reason),
                    |()| Ok(true),
                );
            }
            Kind::Text => return self.localized(text, into),
            Kind::Char | Kind::String | Kind::Name => Ok(Node::Str(syntax::string(text))),
            Kind::Delegate(_) => Ok(self.delegate(text)?),
            Kind::Object(_) | Kind::Interface(_) | Kind::Weak(_) => {
                Ok(self.target(syntax::object_path(text))?)
            }
            Kind::Soft(_) => {
                Ok(syntax::object_path(text).map_or(Node::Null, |it| self.soft_path(it)))
            }
            _ => Ok(syntax::object_path(text).map_or(Node::Null, Node::Str)),
        };
        self.store(node, into)
    }

    fn localized(&mut self, text: &str, mut into: ValueMut<'_>) -> Fitted {
        let read = match localized::read(text) {
            Ok(read) => read,
            Err(reason) => return self.lose(NoteKind::Mismatch, into.ty(), reason),
        };
        if localized::is_macro(text) && localized::is_generated(text) {
            self.converted("the result of a `LOCGEN_` format", into.ty())?;
        }
        self.budget.allocate(1, text.len().max(read.as_str().len()))?;
        into.set(read).map(|()| true)
    }

    /// The new path of the object of the text that `path` names, or else `path`.
    fn soft_path<'t>(&self, path: Cow<'t, str>) -> Node<'t> {
        let local = self.text.scope.as_ref().and_then(|(scope, from)| scope.resolve(*from, &path));
        let Some(local) = local else { return Node::Str(path) };
        let made = self.links.get(local as usize).and_then(|link| link.object()).zip(self.heap());
        made.map_or(Node::Object(local), |((id, _), heap)| Node::Str(heap.path_of(id).into()))
    }

    /// The object of the text that `path` names, or else the path.
    fn target<'t>(&mut self, path: Option<Cow<'t, str>>) -> Result<Node<'t>> {
        let Some(path) = path else { return Ok(Node::Null) };
        let local = self.text.scope.as_ref().and_then(|(scope, from)| scope.resolve(*from, &path));
        if local.is_none() && self.heap().is_none() {
            let message = format!(
                "only a heap can find `{}`; read the text with `Heap::import_table` or \
                 `Heap::import_text`, or make the property a `SoftObjectPtr`",
                excerpt(&path)
            );
            let reason = || Error::new(ErrorKind::Unsupported, message);
            return self
                .notes
                .add(NoteKind::UnresolvedReference, "no heap", reason)
                .map(|()| Node::Null);
        }
        Ok(local.map_or(Node::Import(path), Node::Object))
    }

    /// `Object.Function`.
    fn delegate(&mut self, text: &str) -> Result<Node<'static>> {
        let text = syntax::string(text);
        if syntax::is_none(&text) || text.ends_with(".None") {
            return Ok(Node::Null);
        }
        let Some((path, function)) = text.rsplit_once('.') else {
            return Ok(Node::Str(text.into_owned().into()));
        };
        let target = self.target(syntax::object_path(path).map(|path| path.into_owned().into()))?;
        let function = Node::Str(function.to_owned().into());
        Ok(Node::Record(vec![("target".into(), target), ("function".into(), function)]))
    }

    /// The items of a group, accounted for.
    fn items<'t>(&mut self, inner: &'t str) -> Result<Vec<&'t str>> {
        let each = |item| {
            self.budget.allocate(1, size_of::<&str>() + size_of::<Node<'_>>()).map(|()| item)
        };
        syntax::items(inner).map(each).collect()
    }

    fn sequence(&mut self, text: &str, into: ValueMut<'_>) -> Fitted {
        let ty = into.ty();
        let is_fixed = matches!(ty.kind(), Kind::Array(_) | Kind::Tuple(_));
        let Some(inner) = syntax::group(text).or((text.is_empty() && !is_fixed).then_some(""))
        else {
            let form = if let Kind::Map(_) = ty.kind() { "((key,value), ..)" } else { "(a,b, ..)" };
            return self.refuse(format_args!("a `{ty}`, written `{form}`"), text, ty);
        };
        let items = self.items(inner)?;
        match items[..] {
            [only] if wrapping::wraps_sequence(text, only, ty) => self.unwrapped(only, into),
            _ => self.collection(&items, into),
        }
    }

    /// Replaces what `into` holds with `items`.
    pub(crate) fn collection(&mut self, items: &[&str], into: ValueMut<'_>) -> Fitted {
        let (ty, mut nodes) = (into.ty(), Vec::with_capacity(items.len()));
        for &item in items {
            nodes.push(match ty.kind() {
                Kind::Map(_) => match syntax::group(item)
                    .map(|pair| syntax::items(pair).take(3).map(literal).collect::<Vec<_>>())
                {
                    Some(pair) if pair.len() == 2 => Node::List(pair),
                    _ => return self.refuse("an entry, written `(key,value)`", item, ty),
                },
                Kind::MulticastDelegate(_) => self.delegate(item)?,
                _ => literal(item),
            });
        }
        if let Kind::InstancedStructContainer = ty.kind() {
            return self.container(&nodes, into);
        }
        self.assign(&Node::List(nodes), into)
    }

    pub(super) fn container(&mut self, nodes: &[Node<'_>], into: ValueMut<'_>) -> Fitted {
        let mut payloads = Vec::<crate::InstancedStruct>::new();
        self.assign(&Node::List(nodes.to_vec()), ValueMut::new(&mut payloads))?;
        let ViewMut::InstancedStructContainer(all) = into.view() else {
            unreachable!("this is a container")
        };
        *all = payloads.into_iter().collect();
        Ok(true)
    }

    fn elements(&mut self, parts: &[(usize, &str)], replaces: bool, into: ValueMut<'_>) -> Fitted {
        let ty = into.ty();
        let is_whole = || replaces && parts.iter().enumerate().all(|(at, part)| part.0 == at);
        match ty.kind() {
            Kind::Option(_) if replaces => {
                let elements = Node::Unread(Unread::Elements { parts, replaces });
                return self.some(into, &mut |this, inner| this.assign(&elements, inner));
            }
            Kind::Set(_) | Kind::Tuple(_) if is_whole() => {
                self.budget.allocate(parts.len(), size_of::<&str>() + size_of::<Node<'_>>())?;
                return self.collection(&parts.iter().map(|it| it.1).collect::<Vec<_>>(), into);
            }
            _ => {}
        }
        let ViewMut::List(mut list) = into.view() else {
            let message = format!("only a list or an array takes an index, and this is a `{ty}`");
            return self.lose(NoteKind::Mismatch, ty, Error::new(ErrorKind::TypeMismatch, message));
        };
        if replaces && !list.is_fixed() {
            list.clear()?;
        }
        let room = list.len() + if list.is_fixed() { 0 } else { parts.len() + MAX_GAP };
        for &(index, text) in parts {
            self.at(
                |error| error.in_element(index),
                |this| {
                    if index >= room {
                        return this.lose(
                            NoteKind::Mismatch,
                            ty,
                            crate::reflect::out_of_range(index, list.len()),
                        );
                    }
                    while list.len() <= index {
                        list.push(this.fresh(list.element_type())?)?;
                    }
                    this.assign(
                        &literal(text),
                        list.reborrow().get(index).expect("the list is that long"),
                    )
                },
            )?;
        }
        Ok(true)
    }

    /// A struct, or with a `path` the payload of an instanced one.
    fn record(
        &mut self,
        text: &str,
        body: &'static Struct,
        path: Option<&str>,
        into: ValueMut<'_>,
    ) -> Fitted {
        let Some(inner) = syntax::group(text) else { return self.bare_record(text, body, into) };
        let items = self.items(inner)?;
        let fields = Fields::of_items(&items, body.properties());
        // What was an `Option` of it. A tuple struct would take that for its first field.
        if let ([only], None) = (&items[..], path)
            && only.starts_with('(')
            && (fields.is_err()
                || self.text.is_saved
                || ["(0=", "($version"].iter().any(|it| only.starts_with(it)))
        {
            return self.unwrapped(only, into);
        }
        let fields = match fields {
            Ok(fields) => fields,
            Err(item) => {
                return self.refuse(
                    format_args!("`Field=value` for a field of `{body}`"),
                    item,
                    into.ty(),
                );
            }
        };
        let mut nodes = fields.nodes((!self.text.is_saved).then_some(body));
        nodes.extend(path.map(|path| (key::TYPE.into(), Node::Str(path.into()))));
        self.assign(&Node::Record(nodes), into)
    }

    /// The structs that Unreal writes without parentheses: a GUID, and a wrapper of one word, such
    /// as a gameplay tag or a key.
    fn bare_record(&mut self, text: &str, body: &'static Struct, into: ValueMut<'_>) -> Fitted {
        let is_word = |ty: &Type| {
            is_string(ty)
                || matches!(ty.kind(), Kind::Number(_) | Kind::Soft(_) | Kind::SoftClass(_))
        };
        let nodes = match body.properties() {
            [only] if is_word(only.ty()) && !text.starts_with('(') => {
                Some(vec![(only.name().into(), literal(text))])
            }
            _ => guid::fields(text, body),
        };
        match nodes {
            Some(nodes) => {
                self.assign(&Node::Record(super::fields::with_versions(nodes, body)), into)
            }
            None => self.refuse(
                format_args!("a `{body}`, written `(Field=value, ..)`"),
                text,
                into.ty(),
            ),
        }
    }

    /// `/Script/Game.Type(A=1)`, or `None`.
    pub(super) fn typed_record(&mut self, text: &str, into: ValueMut<'_>) -> Fitted {
        if syntax::is_none(text) || text == "()" {
            return self.assign(&Node::Null, into);
        }
        let (head, rest) = text.find('(').map_or((text, "()"), |at| text.split_at(at));
        let path = syntax::object_path(head.trim_end()).filter(|_| syntax::group(rest).is_some());
        let Some(path) = path else {
            return self.refuse(
                "an instanced struct, written `/Script/Module.Type(Field=value, ..)`",
                text,
                into.ty(),
            );
        };
        match self.find_type(&path, false)? {
            Ok(body) => self.record(rest, body, Some(&path), into),
            Err(_) => self.assign(&Node::single(key::TYPE, Node::Str(path)), into),
        }
    }

    /// `Name`, `EType::Name`, a display name, `Name(1,2)` or `Name(A=1)`.
    fn enumeration(&mut self, text: &str, body: &'static Enum, into: ValueMut<'_>) -> Fitted {
        let whole = syntax::string(text);
        let shown = |name: &str| {
            body.variants().iter().find(|it| it.display_name().eq_ignore_ascii_case(name))
        };
        let call = syntax::call(text).filter(|_| body.has_payloads());
        let name = call.map_or(&*whole, |(name, _)| name);
        let name = name.rsplit_once("::").map_or(name, |(_, name)| name);
        let name = if body.variant(name).is_some() {
            name
        } else {
            shown(name).map_or(name, |it| it.name())
        };
        let items = call.map_or(Ok(Vec::new()), |(_, inner)| self.items(inner))?;
        let named = Fields::of_items(&items, &[]);
        let node = match (&items[..], &named) {
            ([], _) => name.parse().map_or(Node::Str(name.into()), Node::Int),
            (_, Ok(fields)) => Node::single(name, Node::Record(fields.nodes(None))),
            ([only], _) => Node::single(name, literal(only)),
            _ => Node::single(name, Node::List(items.iter().copied().map(literal).collect())),
        };
        self.assign(&node, into)
    }
}
