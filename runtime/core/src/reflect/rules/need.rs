//! Which types suit which specifiers.

use super::text::{crate_of, has_word, same};
use super::{each, element, meta};
use crate::reflect::generic::Argument;
use crate::reflect::{Kind, NumberKind, Struct, Type};

/// What a specifier asks of its property's type. Containers are judged by what they hold.
#[derive(Clone, Copy)]
pub enum Need {
    /// A strong reference.
    Instanced,
    /// A number, or a value made of them, such as a vector.
    Clamp,
    /// The same, for the keys that only guide an editor.
    Numeric,
    /// An integer.
    Integer,
    /// A string, a name or text.
    Textual,
    /// Something that has elements.
    Container,
    /// A map.
    Keyed,
    /// Something that can be null or empty.
    Nullable,
    /// A reference to an object or a class.
    ClassFilter,
    /// An instanced struct.
    StructFilter,
    /// A multicast delegate.
    Multicast,
    /// No strong reference.
    Config,
    /// No struct or enum that lacks `blueprint_type`.
    Script,
    /// No struct of the crate with this module path that leaves all its fields unmarked. One from
    /// another crate cannot be marked, and is saved whole.
    SaveGame(&'static str),
}

impl Need {
    /// Whether a property of type `ty` may have the specifier.
    #[must_use]
    pub const fn is_met_by(self, ty: &'static Type) -> bool {
        match (self, ty.kind) {
            (Self::Script, _) => is_script_type(ty),
            (Self::Multicast, kind) => matches!(kind, Kind::MulticastDelegate(_)),
            (Self::Keyed, Kind::Map(_))
            | (Self::Nullable, Kind::Option(_))
            | (Self::Container, Kind::List(_) | Kind::Set(_) | Kind::Map(_) | Kind::Array(_)) => {
                true
            }
            (Self::Config, Kind::Map(map)) => {
                self.is_met_by(map.key()) && self.is_met_by(map.value())
            }
            (_, Kind::Map(map)) if !matches!(self, Self::SaveGame(_)) => {
                self.is_met_by(map.key()) || self.is_met_by(map.value())
            }
            (_, Kind::Map(map)) => self.is_met_by(map.value()),
            (_, Kind::Option(option)) => self.is_met_by(option.inner()),
            (_, Kind::Box(inner)) => self.is_met_by(inner),
            (_, Kind::Adapted(adapted)) if adapted.is_decimal() => self.is_met_by(ty.stand_in()),
            (_, Kind::Adapted(adapted)) if !matches!(self, Self::SaveGame(_)) => {
                self.is_met_by(adapted.repr())
            }
            (_, Kind::Array(array)) => self.is_met_by(array.element()),
            (_, Kind::List(list)) => self.is_met_by(list.element()),
            (_, Kind::Set(set)) => self.is_met_by(set.element()),
            (_, Kind::Tuple(fields)) => {
                // A ban must hold for every part; a wish is met by any.
                let is_ban = matches!(self, Self::Config | Self::SaveGame(_));
                each!(field in fields => {
                    if self.is_met_by(field.ty()) != is_ban {
                        return !is_ban;
                    }
                });
                is_ban
            }
            (_, kind) => self.is_met_by_leaf(kind),
        }
    }

    const fn is_met_by_leaf(self, kind: Kind) -> bool {
        let is_strong = matches!(kind, Kind::Object(_) | Kind::Interface(_));
        let is_reference = is_strong
            || matches!(kind, Kind::Weak(_) | Kind::Soft(_) | Kind::Class(_) | Kind::SoftClass(_));
        let is_instanced_struct =
            matches!(kind, Kind::InstancedStruct(_) | Kind::InstancedStructContainer);
        match (self, kind) {
            (Self::Instanced, _) => is_strong,
            (Self::Config, _) => !is_strong,
            (Self::SaveGame(module), Kind::Struct(structure)) => {
                !same(crate_of(module), crate_of(structure.identity.home))
                    || !has_fields(structure)
                    || has_save_game_field(structure)
            }
            (Self::SaveGame(_), _) => true,
            (Self::Clamp | Self::Numeric, _) => matches!(kind, Kind::Number(_) | Kind::Struct(_)),
            (Self::Integer, Kind::Number(number)) => {
                !matches!(number, NumberKind::F32 | NumberKind::F64)
            }
            (Self::Textual, _) => matches!(kind, Kind::String | Kind::Name | Kind::Text),
            (Self::Container, _) => matches!(kind, Kind::InstancedStructContainer),
            (Self::Nullable, _) => is_reference || is_instanced_struct,
            (Self::ClassFilter, _) => is_reference,
            (Self::StructFilter, _) => is_instanced_struct,
            _ => false,
        }
    }
}

const fn has_fields(structure: &Struct) -> bool {
    !structure.fields.names.is_empty()
        || matches!(structure.parent, Some(parent) if has_fields(parent))
}

const fn has_save_game_field(structure: &Struct) -> bool {
    each!(words in structure.fields.words => {
        if has_word(words, "save_game") {
            return true;
        }
    });
    matches!(structure.parent, Some(parent) if has_save_game_field(parent))
}

/// Whether scripts may hold a `ty`. As in Unreal, a reference to any class will do.
#[must_use]
pub const fn is_script_type(ty: &'static Type) -> bool {
    if let Kind::Map(map) = ty.kind
        && !is_script_type(map.key())
    {
        return false;
    }
    let ty = element(ty);
    if !has_script_arguments(ty) {
        return false;
    }
    match ty.kind {
        Kind::Struct(structure) => is_blueprint_type(structure),
        Kind::Enum(enumeration) => meta(enumeration.identity.meta.0, "blueprint_type").is_some(),
        Kind::Tuple(fields) => {
            each!(field in fields => {
                if !is_script_type(field.ty()) {
                    return false;
                }
            });
            true
        }
        _ => true,
    }
}

/// Scripts may hold an instance of a generic type only if they may hold its arguments.
pub(crate) const fn has_script_arguments(ty: &Type) -> bool {
    each!(argument in ty.arguments() => {
        if matches!(argument, Argument::Type(ty) if !is_script_type(ty)) {
            return false;
        }
    });
    true
}

pub(super) const fn is_blueprint_type(structure: &Struct) -> bool {
    let mut is_marked = false;
    // This runs for most nested structs, and the compiler evaluates a pattern far faster than `same`.
    each!(entry in structure.identity.meta.0 => {
        match entry.0.as_bytes() {
            b"not_blueprint_type" => return false,
            b"blueprint_type" | b"blueprintable" => is_marked = true,
            _ => {}
        }
    });
    is_marked || matches!(structure.parent, Some(parent) if is_blueprint_type(parent))
}
