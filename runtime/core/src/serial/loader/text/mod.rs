//! Opens [`Unread`] text for the loader, one level at a time.

mod elements;
mod json;
mod newtype;
mod wrapping;

use std::borrow::Cow;

use super::newtype::{layers, only_field};
use super::{Fitted, Found, Loader};
use crate::error::{Error, ErrorKind, Result};
use crate::heap::Package;
use crate::name::lookup;
use crate::reflect::{Enum, Kind, Property, Struct, Type, UClass, ValueMut, View};
use crate::serial::NoteKind;
use crate::serial::layout::{is_sequence, is_string};
use crate::serial::literal::fields::{Fields, with_versions};
use crate::serial::literal::syntax::{self, expected};
use crate::serial::literal::{localized, native, number, verbatim};
use crate::serial::node::{self, Node, Saved, Unread, excerpt, key, literal};

impl<'h> Loader<'h> {
    /// Stores text in `into`, which is neither a box nor a foreign value.
    pub(crate) fn unread(&mut self, unread: Unread<'_>, into: ValueMut<'_>) -> Fitted {
        let (ty, depth) = (into.ty(), self.text.depth);
        if let Kind::Soft(_) | Kind::SoftClass(_) = ty.kind()
            && let Some(path) = native::path(unread)
        {
            return self.scalar(&path, into);
        }
        let text = match unread {
            Unread::Blank if matches!(ty.kind(), Kind::List(_)) => return self.assign_none(into),
            Unread::Blank | Unread::Gap => return Ok(true),
            Unread::Json(node) => return self.json(node, into),
            Unread::Elements { parts, replaces } => return self.elements(parts, replaces, into),

            Unread::Csv(cell) => {
                return match cell.file.normalize(cell.text, ty) {
                    Ok(text) => self.unread(Unread::Cell(&text), into),
                    Err(reason) => self.lose(NoteKind::Mismatch, ty, reason),
                };
            }
            Unread::Literal(text) | Unread::Cell(text) => text,
        };
        if let Some(value) = self.unwrap_literal(text, ty)? {
            self.text.depth = self.budget.limits.deeper(depth)?;
            let fitted = self.assign(&literal(value), into);
            self.text.depth = depth;
            return fitted;
        }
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
    fn refuse(&mut self, what: impl std::fmt::Display, text: &str, ty: &Type) -> Fitted {
        let mut error = expected(what, text);
        if let Err(broken) = syntax::check(text, &self.budget.limits) {
            error = Error::new(broken.kind(), format!("{}: {}", error.message(), broken.message()));
        }
        self.lose(NoteKind::Mismatch, ty, error)
    }

    fn literal(&mut self, text: &str, into: ValueMut<'_>) -> Fitted {
        let ty = into.ty();
        match ty.kind() {
            Kind::Struct(body) => self.record(text, body, None, into),
            Kind::Enum(body) => self.enumeration(text, body, into),
            Kind::InstancedStruct(_) => self.typed_record(text, into),
            _ if is_sequence(ty) => self.sequence(text, into),
            _ => self.scalar(text, into),
        }
    }

    fn scalar(&mut self, text: &str, mut into: ValueMut<'_>) -> Fitted {
        let ty = into.ty();
        if text.starts_with('"') && syntax::unquote(text).is_none() {
            return self.refuse("one string in quotes", text, ty);
        }
        let node = match ty.kind() {
            Kind::Bool => {
                let read = number::boolean(&syntax::string(text));
                return self.fit(ty, read.and_then(|it| into.set(it)));
            }
            Kind::Number(kind) => {
                let read = number::number(&syntax::string(text), kind);
                return self.fit(ty, read.and_then(|it| into.set(it)));
            }
            Kind::Text => return self.localized(text, into),
            Kind::Char | Kind::String | Kind::Name => Node::Str(syntax::string(text)),
            Kind::Delegate(_) => self.delegate(text)?,
            Kind::Object(_) | Kind::Interface(_) | Kind::Weak(_) => {
                let path = syntax::object_path(text);
                let may_be_package = ty.check_target(Package::CLASS).is_ok();
                self.target(if may_be_package { path } else { path.map(syntax::main_asset) })?
            }
            Kind::Soft(_) => syntax::object_path(text)
                .map_or(Node::Null, |it| self.local(&it).unwrap_or(Node::Str(it))),
            _ => syntax::object_path(text).map_or(Node::Null, Node::Str),
        };
        self.assign(&node, into)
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

    /// The object of the text that `path` names.
    fn local(&self, path: &str) -> Option<Node<'static>> {
        let (scope, from) = self.text.scope.as_ref()?;
        scope.resolve(*from, path).map(Node::Object)
    }

    /// The object of the text that `path` names, or else the path.
    fn target<'t>(&mut self, path: Option<Cow<'t, str>>) -> Result<Node<'t>> {
        let Some(path) = path else { return Ok(Node::Null) };
        let local = self.local(&path);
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
        Ok(local.unwrap_or(Node::Import(path)))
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

    /// The items of a group, whose memory counts against the budget.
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
                _ if item.is_empty() && items.len() > 1 => Node::Unread(Unread::Gap),
                _ => literal(item),
            });
        }
        self.assign(&Node::List(nodes), into)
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
        if path.is_none()
            && let Some(field) = self.newtype_field_of_group(text, &items, body)?
        {
            return self.wrap_newtype(&literal(text), field, into);
        }
        let fields = Fields::of_items(&items, body.properties(), &|name| body.property(name));
        // `((..))` was written for an `Option` of the struct, unless this is a tuple struct's first field.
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
        let mut nodes = fields.nodes((!self.text.is_saved).then_some(body), self.text.is_saved);
        nodes.extend(path.map(|path| (key::TYPE.into(), Node::Str(path.into()))));
        self.known_record(nodes, body, &|| text.into(), into)
    }

    /// Stores the fields of a `body`, and refuses them if it has none. `text` shows them.
    fn known_record(
        &mut self,
        nodes: node::Fields<'_>,
        body: &'static Struct,
        text: &dyn Fn() -> String,
        into: ValueMut<'_>,
    ) -> Fitted {
        let record = Node::Record(nodes);
        let Node::Record(nodes) = &record else { unreachable!("it was just made one") };
        if !self.assign(&record, into)? {
            return Ok(false);
        }
        // A `migrate` hook may have read what no property takes.
        let fits = self.has_known_field(nodes, body.ty(), body.properties())?
            || !self.older_levels(body, nodes)?.is_empty();
        if fits { Ok(true) } else { self.no_field_matches(&text(), body.ty(), body.properties()) }
    }

    /// Whether `saved` names any field of `owner`. Saved text always passes, since all of its fields
    /// may have been removed from the type since.
    fn has_known_field(
        &mut self,
        saved: Saved<'_>,
        owner: &'static Type,
        properties: &'static [Property],
    ) -> Result<bool> {
        let mut names = saved.iter().map(|it| &*it.0).filter(|it| !it.starts_with('$')).peekable();
        if self.text.is_saved || properties.is_empty() || names.peek().is_none() {
            return Ok(true);
        }
        for name in names {
            if !matches!(self.find_field(owner, properties, name)?, Found::Unknown) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[cold]
    fn no_field_matches(&mut self, text: &str, owner: &Type, properties: &[Property]) -> Fitted {
        let names: Vec<_> = properties.iter().map(Property::name).collect();
        let message = format!(
            "no field of `{}` is one of `{owner}`, which has `{}`; correct the names, or use \
             `renamed_from`",
            excerpt(text),
            excerpt(&names.join("`, `"))
        );
        self.lose(NoteKind::Mismatch, owner, Error::new(ErrorKind::TypeMismatch, message))
    }

    /// The structs that Unreal writes without parentheses: a GUID, and a wrapper of one value, such
    /// as a gameplay tag or a key.
    fn bare_record(&mut self, text: &str, body: &'static Struct, into: ValueMut<'_>) -> Fitted {
        let nodes = match only_field(body).filter(|only| layers(only.ty()).is_some()) {
            Some(only) if !text.starts_with('(') => Some(vec![(only.name().into(), literal(text))]),
            _ => native::guid_fields(text, body),
        };
        match nodes {
            Some(nodes) => self.assign(&Node::Record(with_versions(nodes, body)), into),
            None => self.refuse(
                format_args!("a `{body}`, written `(Field=value, ..)`"),
                text,
                into.ty(),
            ),
        }
    }

    /// `/Script/Game.Type(A=1)`, or `None`.
    fn typed_record(&mut self, text: &str, into: ValueMut<'_>) -> Fitted {
        if syntax::is_none(text) || text == "()" {
            return self.assign(&Node::Null, into);
        }
        let (head, rest) =
            syntax::find_outside(text, b'(').map_or((text, "()"), |at| text.split_at(at));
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
        let find = |field: &str| lookup::find(body.variant(name)?.fields().iter(), field);
        let named = Fields::of_items(&items, &[], &find);
        let node = match (&items[..], &named) {
            ([], _) => name.parse().map_or(Node::Str(name.into()), Node::Int),
            (_, Ok(fields)) => {
                Node::single(name, Node::Record(fields.nodes(None, self.text.is_saved)))
            }
            ([only], _) => Node::single(name, literal(only)),
            _ => Node::single(name, Node::List(items.iter().copied().map(literal).collect())),
        };
        self.known_variant(&node, body, &|| text.into(), into)
    }

    /// As [`known_record`](Self::known_record), for a variant and its fields.
    fn known_variant(
        &mut self,
        node: &Node<'_>,
        body: &'static Enum,
        text: &dyn Fn() -> String,
        mut into: ValueMut<'_>,
    ) -> Fitted {
        let fitted = self.assign(node, into.reborrow())?;
        if fitted
            && let Node::Record(outer) = node
            && let [(_, Node::Record(saved))] = &outer[..]
            && let View::Enum(value) = into.as_ref().view()
            && let fields = value.variant().fields()
            && !self.has_known_field(saved, body.ty(), fields)?
        {
            return self.no_field_matches(&text(), body.ty(), fields);
        }
        Ok(fitted)
    }
}
