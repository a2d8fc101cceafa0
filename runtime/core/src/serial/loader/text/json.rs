//! The values of a JSON table, where Unreal puts literals in strings and people put numbers in quotes.

use crate::reflect::{Kind, ValueMut};
use crate::serial::layout::{Payload, core_of, is_sequence, is_string};
use crate::serial::literal::fields::with_versions;
use crate::serial::literal::syntax;
use crate::serial::loader::{Fitted, Loader};
use crate::serial::node::{Fields, Node, Unread, key, literal, unescape_key};

/// What Unreal's editor tools call the type of an instanced struct.
const STRUCT_TYPE: &str = "_structType";

fn unread<'a>(node: &'a Node<'a>) -> Node<'a> {
    Node::Unread(Unread::Json(node))
}

/// The fields of a record, with the values of properties unread.
fn opened<'a>(fields: &'a Fields<'a>) -> Fields<'a> {
    let field = |(name, value): &'a (std::borrow::Cow<'a, str>, Node<'a>)| match &**name {
        STRUCT_TYPE => (key::TYPE.into(), value.clone()),
        name if name.starts_with('$') => (name.into(), value.clone()),
        name => (name.into(), unread(value)),
    };
    fields.iter().map(field).collect()
}

/// How a message shows a record.
fn keys(fields: &Fields<'_>) -> String {
    let keys: Vec<_> = fields.iter().map(|(key, _)| format!("{key:?}: ..")).collect();
    format!("{{{}}}", keys.join(", "))
}

impl Loader<'_> {
    pub(super) fn json(&mut self, node: &Node<'_>, into: ValueMut<'_>) -> Fitted {
        let ty = into.ty();
        let node = self.unwrap_newtype(node, ty)?;
        match (node, ty.kind()) {
            (Node::Record(_) | Node::List(_), Kind::Struct(body))
                if let Some(field) = self.newtype_field(node, body)? =>
            {
                self.wrap_newtype(&unread(node), field, into)
            }
            (Node::Null, Kind::Option(_)) => self.assign_none(into),
            (Node::Str(text), Kind::Option(option)) if !is_string(option.inner()) => {
                self.assign(&literal(text.trim()), into)
            }
            (_, Kind::Option(_)) => {
                let content = unread(node.some_content().unwrap_or(node));
                self.content(&content, true, into)
            }
            (
                Node::Null,
                Kind::String
                | Kind::Name
                | Kind::Text
                | Kind::List(_)
                | Kind::Set(_)
                | Kind::Map(_),
            ) => self.assign_none(into),
            (Node::Str(text), _) if is_string(ty) => self.unread(Unread::Cell(text), into),
            (Node::Str(text) | Node::Number(text), _) => self.assign(&literal(text.trim()), into),
            (Node::Int(number), Kind::Number(kind)) if !kind.is_float() => {
                self.assign(&Node::Int(*number), into)
            }
            (Node::Int(number), _) => self.assign(&literal(&number.to_string()), into),
            (Node::List(items), _)
                if is_sequence(ty)
                    && !matches!(ty.kind(), Kind::Map(_) | Kind::MulticastDelegate(_)) =>
            {
                self.assign(&Node::List(items.iter().map(unread).collect()), into)
            }
            (Node::Record(fields), Kind::Map(map)) if !is_string(core_of(map.key())) => {
                let entries = fields.iter().map(|(key, value)| {
                    Node::List(vec![literal(unescape_key(key).trim()), unread(value)])
                });
                self.assign(&Node::List(entries.collect()), into)
            }
            (Node::Record(fields), Kind::Map(_)) => {
                let entries =
                    fields.iter().map(|(key, value)| (key.as_ref().into(), unread(value)));
                self.assign(&Node::Record(entries.collect()), into)
            }
            (Node::Record(fields), Kind::Struct(body)) => {
                self.known_record(with_versions(opened(fields), body), body, &|| keys(fields), into)
            }
            (Node::Record(outer), Kind::Enum(body))
                if let [(name, Node::Record(fields))] = &outer[..]
                    && body
                        .variant(name)
                        .is_some_and(|it| matches!(Payload::of(it), Payload::Named)) =>
            {
                self.known_variant(node, body, &|| keys(fields), into)
            }
            (Node::Record(fields), Kind::InstancedStruct(base)) if !fields.is_empty() => {
                let text = || keys(fields);
                let (mut fields, mut body) = (opened(fields), base);
                match fields.iter_mut().find(|(name, _)| name == key::TYPE) {
                    Some((_, Node::Null)) => return self.assign_none(into),
                    Some((_, Node::Str(path))) => {
                        *path = syntax::object_path(path).unwrap_or_default().into_owned().into();
                        body = self.find_type(path, false)?.ok();
                    }
                    _ => {}
                }
                match body {
                    Some(body) => self.known_record(with_versions(fields, body), body, &text, into),
                    None => self.assign(&Node::Record(fields), into),
                }
            }
            // Unreal's exporter writes `{}` for a payload that it could not write.
            (Node::Record(_), Kind::InstancedStruct(_)) => self.assign_none(into),
            _ => self.assign(node, into),
        }
    }
}
