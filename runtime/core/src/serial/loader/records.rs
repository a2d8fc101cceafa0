//! Loading structs, enums and instanced structs, whose parts go by name.

use super::{Fitted, Loader};
use crate::error::{Error, ErrorKind, Result};
use crate::name::lookup;
use crate::reflect::generic::name;
use crate::reflect::{Class, Enum, InstancedStruct, Property, PropertyFlags, Struct, Type};
use crate::reflect::{InstancedStructContainer, ValueMut, Variant, ViewMut, registry};
use crate::serial::NoteKind;
use crate::serial::layout::Payload;
use crate::serial::node::{Node, Saved, excerpt, key};
use crate::serial::redirects::Subject;
use crate::serial::report::{Author, Tolerance};

/// How many unknown types of one file get a suggestion, which is slow to find.
const MAX_SUGGESTIONS: usize = 64;

/// Whether one typing error turns `meant` into `name`. Short names such as `hp` and `mp`, and
/// numbered ones such as `slot1` and `slot2`, are that close on purpose.
fn is_typo(name: &str, meant: &str) -> bool {
    let [name, meant] = [name, meant].map(|it| it.replace('_', "").to_lowercase());
    meant.len() > 3
        && name.matches(char::is_numeric).eq(meant.matches(char::is_numeric))
        && strsim::osa_distance(&name, &meant) == 1
}

/// What a field's name in a file stands for.
#[derive(Clone, Copy)]
pub(crate) enum Found {
    /// A place among the properties.
    Property(usize),
    Unknown,
    Transient,
}

impl Found {
    /// Why the field `name` of `owner` is not loaded.
    #[cold]
    pub(crate) fn refusal(self, owner: &Type, properties: &[Property], name: &str) -> Error {
        let name = excerpt(name);
        let message = if let Self::Transient = self {
            format!("`{name}` of `{owner}` is `transient`, so its saved value was left out")
        } else {
            let near = lookup::nearest(&name, properties.iter().map(Property::name));
            let hint =
                near.first().map(|near| format!(" (did you mean `{near}`?)")).unwrap_or_default();
            format!(
                "`{owner}` has no property `{name}`{hint}; to keep its value, use `renamed_from`, a \
                 redirect or a `migrate` hook"
            )
        };
        Error::new(ErrorKind::NotFound, message)
    }
}

/// A property of a struct, or a field of an enum's present variant.
pub(super) fn part_at(value: ValueMut<'_>, index: usize) -> ValueMut<'_> {
    match value.view() {
        ViewMut::Struct(body) => {
            let property = &body.struct_type().properties()[index];
            body.get(property)
        }
        ViewMut::Enum(body) => body.fields().nth(index).map(|(_, part)| part),
        _ => None,
    }
    .expect("the index is that of one of its properties")
}

impl Loader<'_> {
    /// Finds `name` among `properties`, which are those of `owner` or of one of its variants.
    ///
    /// An exact name wins over a redirect, so that what is saved today always loads as it was.
    pub(crate) fn find_field(
        &mut self,
        owner: &'static Type,
        properties: &'static [Property],
        name: &str,
    ) -> Result<Found> {
        let index = |property: &Property| properties.element_offset(property);
        let exact = match owner.as_struct() {
            Some(body) => body.exact_property(name),
            None => properties.iter().find(|property| property.name() == name),
        };
        let found = match exact.and_then(index) {
            Some(index) => Some(index),
            None => self.find_other_field(owner, properties, name)?,
        };
        Ok(match found {
            Some(index) if properties[index].flags().contains(PropertyFlags::TRANSIENT) => {
                Found::Transient
            }
            Some(index) => Found::Property(index),
            None => Found::Unknown,
        })
    }

    fn find_other_field(
        &mut self,
        owner: &'static Type,
        properties: &'static [Property],
        name: &str,
    ) -> Result<Option<usize>> {
        let key = properties.as_ptr().addr();
        if let Some(&known) = self.fields.get(&key).and_then(|fields| fields.get(name)) {
            return Ok(known);
        }
        // Unreal lets the name of a Blueprint's variable have spaces.
        let authored = lookup::authored_name(name).replace(' ', "");
        let exists = |name: &str| lookup::find(properties.iter(), name).is_some();
        let mut attempts = [name, &authored].into_iter().filter_map(|name| {
            let redirected = self.redirects.member(Subject::Property, owner, name, &exists);
            Some((lookup::find(properties.iter(), &redirected)?, redirected != name))
        });
        let (found, is_redirected) = attempts.next().unzip();
        let is_old = |it: &&Property| {
            is_redirected == Some(true)
                || it.meta().was_named(&|old| {
                    lookup::loosely_equal(old, name) || lookup::loosely_equal(old, &authored)
                })
        };
        if let Some(property) = found.filter(is_old) {
            self.renamed(&format!("{owner}.{name}"), property.name())?;
        }
        self.budget.allocate(1, name.len() + 64)?;
        let index = found.and_then(|property| properties.element_offset(property));
        self.fields.entry(key).or_default().insert(name.to_owned(), index);
        Ok(index)
    }

    pub(super) fn structure(
        &mut self,
        body: &'static Struct,
        saved: Saved<'_>,
        into: ValueMut<'_>,
    ) -> Fitted {
        let older = self.older_levels(body, saved)?;
        if older.is_empty() {
            self.fields(saved, body.properties(), &mut vec![false; body.properties().len()], into)?;
        } else {
            self.migrate(body, &older, saved, into)?;
        }
        Ok(true)
    }

    /// Stores each of `saved` in the property of its name, unless `seen` says that it has a value.
    pub(crate) fn fields(
        &mut self,
        saved: Saved<'_>,
        properties: &'static [Property],
        seen: &mut [bool],
        mut into: ValueMut<'_>,
    ) -> Result<()> {
        let (mut unknown, mut kept_apart) = (Vec::new(), None);
        for (position, (name, node)) in saved.iter().enumerate() {
            if name.starts_with('$')
                && ([key::TYPE, key::PARTIAL, key::INHERITED].contains(&&**name)
                    || name.starts_with(key::VERSION))
            {
                continue;
            } else if let (key::OVERRIDDEN, Node::List(paths)) = (&**name, node) {
                let text = |it: &Node<'_>| {
                    if let Node::Str(it) = it { Some(it.to_string()) } else { None }
                };
                self.marks = paths.iter().filter_map(text).collect();
                continue;
            } else if name == key::UNKNOWN {
                kept_apart = Some(node);
                continue;
            }
            let locate = |error: Error| error.in_field(excerpt(name));
            let found = self.at(locate, |this| this.find_field(into.ty(), properties, name))?;
            unknown.extend(matches!(found, Found::Unknown).then_some(&**name));
            self.at(locate, |this| match found {
                Found::Property(index) if !std::mem::replace(&mut seen[index], true) => {
                    this.assign_field(node, part_at(into.reborrow(), index))
                }
                _ => this.refuse_field(found, into.ty(), properties, name),
            })?;
            match found {
                _ if !self.is_recording() => {}
                Found::Property(index) => self.record_field(&properties[index]),
                Found::Unknown => self.record_removed(name, node, position)?,
                Found::Transient => {}
            }
        }
        kept_apart.map_or(Ok(()), |node| self.revive(node, seen, into.reborrow()))?;
        self.partial = None;
        unknown.iter().try_for_each(|name| self.expect_no_typo(name, into.ty(), properties, seen))
    }

    /// Where there is no report, refuses an unknown `name` that resembles a property that was not
    /// `seen`. A save outlives its fields, so in what may be one the two must be all but the same.
    #[cold]
    fn expect_no_typo(
        &self,
        name: &str,
        owner: &Type,
        properties: &[Property],
        seen: &[bool],
    ) -> Result<()> {
        let Tolerance::RemovalsButTypos(author) = self.notes.tolerance else { return Ok(()) };
        let left_out = properties.iter().zip(seen).filter(|(_, seen)| !**seen).map(|it| it.0);
        let left_out = left_out.filter(|it| !it.flags().contains(PropertyFlags::TRANSIENT));
        let (name, mut left_out) = (excerpt(name), left_out.map(Property::name));
        let meant = match if self.text.is_saved { Author::Program } else { author } {
            // A literal with no known field at all has an error of its own.
            Author::Person if !seen.contains(&true) => None,
            Author::Person => lookup::nearest(&name, left_out).first().copied(),
            Author::Either => left_out.find(|meant| is_typo(&name, meant)),
            Author::Program => None,
        };
        let Some(meant) = meant else { return Ok(()) };
        let message = format!(
            "`{owner}` has no property `{name}`, and `{meant}` is left out; correct the name, or use \
             `renamed_from`. If the property was removed, `serial::load_value` skips it"
        );
        Err(Error::new(ErrorKind::NotFound, message).in_field(name))
    }

    #[cold]
    fn refuse_field(
        &mut self,
        found: Found,
        owner: &Type,
        properties: &[Property],
        name: &str,
    ) -> Fitted {
        if let Found::Property(index) = found {
            let message = format!(
                "`{}` is given twice, and only the first can be kept; remove one",
                properties[index].name()
            );
            return self.lose(NoteKind::Mismatch, owner, Error::new(ErrorKind::DataLoss, message));
        }
        let detail = || found.refusal(owner, properties, name);
        self.notes
            .add(NoteKind::UnknownProperty, format_args!("{owner}.{name}"), detail)
            .map(|()| false)
    }

    /// The variant that `name` stands for today.
    pub(crate) fn find_variant(
        &mut self,
        body: &'static Enum,
        name: &str,
    ) -> Result<Result<&'static Variant>> {
        if let Some(exact) = body.variants().iter().find(|variant| variant.name() == name) {
            return Ok(Ok(exact));
        }
        let redirected = self
            .redirects
            .member(Subject::Variant, body.ty(), name, &|it| body.variant(it).is_some());
        let found = body.find_variant(&excerpt(&redirected));
        if let Some(variant) =
            found.as_ref().ok().filter(|it| !lookup::loosely_equal(it.name(), name))
        {
            self.renamed(&format!("{body}::{name}"), variant.name())?;
        }
        Ok(found)
    }

    /// The variant that `node` names, and its payload.
    fn select<'a, 'n>(
        &mut self,
        body: &'static Enum,
        node: &'a Node<'n>,
    ) -> Result<Option<(&'static Variant, Option<&'a Node<'n>>)>> {
        let numbered = |number: i128| body.variants().iter().find(|it| it.discriminant() == number);
        let (name, payload) = match node {
            Node::Str(name) => (name, None),
            Node::Record(fields) if let [(name, payload)] = &fields[..] => (name, Some(payload)),
            _ if let Some(variant) = node.integer().and_then(numbered) => {
                return self.converted("a number", body.ty()).map(|()| Some((variant, None)));
            }
            _ => return self.mismatch(node, body.ty()).map(|_| None),
        };
        match self.find_variant(body, name)? {
            Ok(variant) => Ok(Some((variant, payload))),
            Err(reason) => {
                let subject = format_args!("{body}::{name}");
                self.notes.add(NoteKind::UnknownVariant, subject, || reason).map(|()| None)
            }
        }
    }

    pub(super) fn variant(
        &mut self,
        body: &'static Enum,
        node: &Node<'_>,
        mut into: ValueMut<'_>,
    ) -> Fitted {
        let Some((variant, payload)) = self.select(body, node)? else { return Ok(false) };
        self.set_variant(variant, into.reborrow())?;
        let ty = into.ty();
        match (Payload::of(variant), payload) {
            (_, None) => Ok(true),
            (Payload::Named, Some(Node::Record(saved))) => self
                .fields(saved, variant.fields(), &mut vec![false; variant.fields().len()], into)
                .map(|()| true),
            (Payload::Tuple, Some(Node::List(items))) => self.unnamed_fields(items, into),
            // A variant that had one field may have gained more.
            (Payload::Single | Payload::Tuple, Some(only)) => {
                self.unnamed_fields(std::slice::from_ref(only), into)
            }
            (_, Some(other)) => {
                self.partial = Some(ty);
                self.mismatch(other, ty).map(|_| true)
            }
        }
    }

    pub(crate) fn set_variant(
        &mut self,
        variant: &'static Variant,
        mut into: ValueMut<'_>,
    ) -> Result<()> {
        let boxed = variant.fields().iter().map(|field| super::boxed_bytes(field.ty()));
        self.budget.allocate(1, boxed.sum())?;
        into.replace(variant.to_value()).map(drop)
    }

    fn unnamed_fields(&mut self, items: &[Node<'_>], into: ValueMut<'_>) -> Fitted {
        let ty = into.ty();
        let ViewMut::Enum(body) = into.view() else { unreachable!("the caller found an enum") };
        self.fixed(items, &mut body.fields().map(|(_, part)| part), ty, true)
    }

    /// The struct, or the body of the class, that `path` stands for today.
    pub(crate) fn find_type(
        &mut self,
        path: &str,
        is_class: bool,
    ) -> Result<Result<&'static Struct>> {
        self.find_type_in(None, path, is_class)
    }

    /// A type that is not registered is loaded through `heap`, or else through the loader's own.
    pub(crate) fn find_type_in(
        &mut self,
        heap: Option<&crate::Heap>,
        path: &str,
        is_class: bool,
    ) -> Result<Result<&'static Struct>> {
        if let Some(known) = self.types[usize::from(is_class)].get(path) {
            return Ok(known.clone());
        }
        let redirected = self.redirects.type_path(path);
        let suggests = self.unknown_types < MAX_SUGGESTIONS;
        let find = || match is_class {
            _ if !suggests && !registry().has_name(&redirected) => {
                let message = format!("there is no type `{}`", excerpt(&redirected));
                Err(Error::new(ErrorKind::NotFound, message))
            }
            true => registry().find_class(excerpt(&redirected)).map(|class| &**class),
            // The arguments of a generic struct can be longer than any name.
            false
                if let head = name::head(&redirected)
                    && excerpt(head) == head =>
            {
                registry().find_struct(&redirected)
            }
            false => registry().find_struct(excerpt(&redirected)),
        };
        let found = match heap.or(self.heap()) {
            Some(heap) => heap.find_or_load_type(&redirected, find)?,
            None => find(),
        };
        if let Ok(body) = found
            && !lookup::loosely_equal(&body.path(), path)
            && !lookup::loosely_equal(body.name(), path)
        {
            self.renamed(path, &body.path())?;
        }
        self.unknown_types += usize::from(found.is_err());
        self.budget.allocate(path.len() + if found.is_ok() { 64 } else { 512 }, 1)?;
        self.types[usize::from(is_class)].insert(path.to_owned(), found.clone());
        Ok(found)
    }

    pub(crate) fn find_class(&mut self, path: &str) -> Result<Result<&'static Class>> {
        Ok(self.find_type(path, true)?.map(|body| body.as_class().expect("a class was asked for")))
    }

    /// The struct that the record `node` says it is, or else `base`.
    fn payload_type(&mut self, node: &Node<'_>, ty: &Type) -> Result<Option<&'static Struct>> {
        let base =
            if let crate::reflect::Kind::InstancedStruct(base) = ty.kind() { base } else { None };
        let path = match (node, node.field(key::TYPE)) {
            (_, Some(Node::Str(path))) => path,
            (Node::Record(_), None) if base.is_some() => return Ok(base),
            _ => return self.mismatch(node, ty).map(|_| None),
        };
        match self.find_type(path, false)? {
            Err(reason) => self.notes.add(NoteKind::UnknownType, path, || reason).map(|()| None),
            Ok(body) => match base.map_or(Ok(()), |base| body.expect_a(base)) {
                Ok(()) => Ok(Some(body)),
                Err(reason) => self.lose(NoteKind::Mismatch, ty, reason).map(|_| None),
            },
        }
    }

    pub(super) fn instanced(&mut self, node: &Node<'_>, mut into: ValueMut<'_>) -> Fitted {
        let is_inherited = self.hooks.sample.is_some() && node.field(key::PARTIAL).is_some();
        if is_inherited
            && let ViewMut::InstancedStruct(old) = into.reborrow().view()
            && let Some(payload) = old.get()
            && let Some(Node::Str(path)) = node.field(key::TYPE)
            && self.find_type(path, false)?.is_ok_and(|it| it.ty() == payload.ty())
        {
            return self.assign(node, payload);
        }
        // What was there is of some other type, and would pass for a value that is lost.
        into.reset();
        if let Node::Null = node {
            return Ok(true);
        }
        let Some(body) = self.payload_type(node, into.ty())? else { return Ok(false) };
        let mut payload = self.fresh(body.ty())?;
        let ViewMut::InstancedStruct(into) = into.view() else { unreachable!("this is instanced") };
        Ok(self.assign(node, payload.as_mut())? && into.insert(payload).map(|_| true)?)
    }

    /// Fills an instanced struct container, which is saved as a list of them.
    pub(super) fn container(&mut self, items: &[Node<'_>], mut into: ValueMut<'_>) -> Fitted {
        let mut payloads = Vec::<InstancedStruct>::new();
        self.budget.allocate(items.len(), size_of::<InstancedStruct>())?;
        for (index, item) in items.iter().enumerate() {
            let mut payload = InstancedStruct::default();
            let read = |this: &mut Self| this.assign(item, ValueMut::new(&mut payload));
            self.at(|error| error.in_element(index), read)?;
            if self.is_recording() {
                self.record_element(item, !payload.is_empty())?;
            }
            payloads.push(payload);
        }
        into.set(InstancedStructContainer::from_iter(payloads)).map(|()| true)
    }
}
