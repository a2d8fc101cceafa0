//! Which parts of a type are saved, and how. Every format asks here.

use std::borrow::Cow;

use super::key;
use crate::heap::OuterRule;
use crate::reflect::Value;
use crate::reflect::codec::Place;
use crate::reflect::{Flow, Handles, Hold, ObjectId, ValueRef};
use crate::reflect::{Kind, Property, PropertyFlags as Flags, Struct, Type, Variant};

/// Which properties a save wants.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Filter {
    /// Object text has flags of its own.
    pub(crate) text: bool,
    pub(crate) save_game: bool,
}

impl Filter {
    fn index(self) -> usize {
        usize::from(self.text) << 1 | usize::from(self.save_game)
    }

    /// Whether the flags of `property` let it be saved at all.
    pub(crate) fn allows(self, property: &Property) -> bool {
        let own = match self.text {
            true => Flags::DUPLICATE_TRANSIENT | Flags::TEXT_EXPORT_TRANSIENT,
            false => Flags::SKIP_SERIALIZATION,
        };
        !property.flags().intersects(Flags::TRANSIENT | Flags::DEPRECATED | own)
    }
}

/// A saved property.
#[derive(Clone)]
pub(crate) struct Field {
    pub(crate) property: &'static Property,
    /// Its place among all the properties of the struct.
    pub(crate) index: usize,
    pub(crate) place: Place,
    /// The name in quotes and a colon, if it needs no escape.
    pub(crate) json_key: Option<Box<str>>,
}

/// The struct itself or one of its bases, if it has a version.
pub(crate) struct Level {
    pub(crate) owner: &'static Struct,
    pub(crate) version: u32,
    /// The record key that the version is saved under.
    pub(crate) key: String,
}

/// The saved form of a struct or class.
pub(crate) struct Layout {
    /// The fields under each filter.
    fields: [Box<[Field]>; 4],
    /// Those of them that can hold a handle.
    with_handles: [Box<[Field]>; 4],
    /// Bases first.
    pub(crate) levels: Box<[Level]>,
}

/// The struct, then each of its bases.
pub(crate) fn lineage(body: &'static Struct) -> impl Iterator<Item = &'static Struct> + Clone {
    std::iter::successors(Some(body), |body| body.parent())
}

fn marked(property: &Property) -> bool {
    property.flags().contains(Flags::SAVE_GAME)
}

/// Whether only the `save_game` fields of `body` are saved.
pub(crate) fn goes_by_mark(body: &Struct, filter: Filter) -> bool {
    // A marked field of a struct that marks nothing would otherwise be saved empty.
    filter.save_game && (body.as_class().is_some() || body.properties().iter().any(marked))
}

fn select(body: &'static Struct, filter: Filter) -> Box<[Field]> {
    let by_mark = goes_by_mark(body, filter);
    // An actor or a component that is spawned again needs what it was spawned with.
    let is_spawned = !filter.text && body.as_class().and_then(OuterRule::of).is_some();
    let is_wanted =
        |it: &Property| marked(it) || (is_spawned && it.flags().contains(Flags::EXPOSE_ON_SPAWN));
    let properties = body.properties().iter().enumerate();
    let saved = properties.filter(|(_, it)| filter.allows(it) && (!by_mark || is_wanted(it)));
    let field = |(index, property): (usize, &'static Property)| Field {
        property,
        index,
        place: Place::whole(body.ty()).part(index),
        json_key: is_plain(property.name()).then(|| format!("\"{}\":", property.name()).into()),
    };
    saved.map(field).collect()
}

impl Layout {
    #[inline]
    pub(crate) fn of(body: &'static Struct) -> &'static Self {
        body.cached(|| Self::new(body))
    }

    #[cold]
    fn new(body: &'static Struct) -> Self {
        let level = |owner: &'static Struct| {
            let version = u32::try_from(owner.meta().number("version")?.to_i128()?).ok()?;
            let key = match owner == body {
                true => key::VERSION.to_owned(),
                false => format!("{}:{}", key::VERSION, owner.declared_path()),
            };
            (version > 0).then_some(Level { owner, version, key })
        };
        let mut levels: Box<[Level]> = lineage(body).filter_map(level).collect();
        levels.reverse();
        let filter = |bits: usize| Filter { text: bits & 2 != 0, save_game: bits & 1 != 0 };
        let fields: [Box<[Field]>; 4] = std::array::from_fn(|bits| select(body, filter(bits)));
        let with_handles = fields.each_ref().map(|fields| {
            fields.iter().filter(|field| field.property.ty().can_hold_handles()).cloned().collect()
        });
        Self { fields, with_handles, levels }
    }

    #[inline]
    pub(crate) fn fields(&self, filter: Filter) -> &[Field] {
        &self.fields[filter.index()]
    }

    #[inline]
    pub(crate) fn fields_with_handles(&self, filter: Filter) -> &[Field] {
        &self.with_handles[filter.index()]
    }
}

/// How text spells the fields and the versions of structs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    /// Rust's names, and the versions that the types have.
    Plain,
    /// Also version 0 for a struct that has none. This is for files that people add to, whose own
    /// text is of the present version, so that a mark for the whole file would be wrong.
    Versioned,
    /// Unreal's names, and no versions.
    Unreal,
}

impl Style {
    /// The key and the number of each version that a `body` states.
    pub(crate) fn versions(
        self,
        body: &'static Struct,
    ) -> impl Iterator<Item = (&'static str, u32)> {
        let levels = if self == Self::Unreal { &[][..] } else { &Layout::of(body).levels };
        // One stated version is enough to make those of the other levels 0.
        let states_zero = self == Self::Versioned && levels.is_empty() && !body.is_built_in();
        let stated = levels.iter().map(|level| (level.key.as_str(), level.version));
        stated.chain(states_zero.then_some((key::VERSION, 0)))
    }

    pub(crate) fn name(self, property: &Property) -> Cow<'static, str> {
        let name = property.name();
        // A name with capitals is spelt as its author wants it.
        if self != Self::Unreal || name.contains(char::is_uppercase) {
            return name.into();
        }
        let is_bool = matches!(property.ty().kind(), Kind::Bool);
        let (prefix, words) =
            if is_bool { ("b", name.strip_prefix("b_").unwrap_or(name)) } else { ("", name) };
        let capitalized = words.split('_').flat_map(|word| {
            let mut letters = word.chars();
            letters.next().into_iter().flat_map(char::to_uppercase).chain(letters)
        });
        prefix.chars().chain(capitalized).collect()
    }
}

/// The form of a variant's fields.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Payload {
    None,
    Single,
    Tuple,
    Named,
}

impl Payload {
    pub(crate) fn of(variant: &Variant) -> Self {
        match variant.fields() {
            [] => Self::None,
            [first, ..] if first.name() != "0" => Self::Named,
            [_] => Self::Single,
            _ => Self::Tuple,
        }
    }

    /// Whether `field` is saved. Unnamed ones always are, since their places are their names.
    pub(crate) fn saves(self, field: &Property, filter: Filter) -> bool {
        self != Self::Named || filter.allows(field)
    }
}

/// `ty` without the boxes around it.
pub(crate) fn unboxed(ty: &Type) -> &Type {
    if let Kind::Box(inner) = ty.kind() { unboxed(inner) } else { ty }
}

/// The type that a `ty` is saved as: itself, without the boxes and adapters around it.
pub(crate) fn saved_type(ty: &Type) -> &Type {
    ty.stand_in()
}

/// The digits of `repr`, the stand-in of `value`, if it is written as a number.
pub(crate) fn decimal<'a>(value: ValueRef<'_>, repr: &'a Value) -> Option<&'a str> {
    let is_decimal = matches!(value.unboxed().ty().kind(), Kind::Adapted(it) if it.is_decimal());
    repr.as_ref().view().as_str().filter(|digits| is_decimal && super::node::is_number(digits))
}

/// As [`saved_type`], but a gameplay tag stays one, since its literal is not that of a name.
fn written_type(ty: &Type) -> &Type {
    if unboxed(ty).is_gameplay_tag() { unboxed(ty) } else { saved_type(ty) }
}

/// `ty` without the options, boxes and adapters around it.
pub(crate) fn core_of(ty: &Type) -> &Type {
    let ty = written_type(ty);
    if let Kind::Option(option) = ty.kind() { core_of(option.inner()) } else { ty }
}

/// Whether values of `ty` are written as characters, which may be anything.
pub(crate) fn is_string(ty: &Type) -> bool {
    matches!(written_type(ty).kind(), Kind::Char | Kind::String | Kind::Name | Kind::Text)
}

/// Whether the literal of a `ty` is a list of items in parentheses.
pub(crate) fn is_sequence(ty: &Type) -> bool {
    let kind = saved_type(ty).kind();
    matches!(kind, Kind::Array(_) | Kind::Tuple(_) | Kind::List(_) | Kind::Set(_) | Kind::Map(_))
        || matches!(kind, Kind::InstancedStructContainer | Kind::MulticastDelegate(_))
}

/// Whether a map with keys of this type is a record in the document model.
pub(crate) fn is_text_key(ty: &Type) -> bool {
    match saved_type(ty).kind() {
        Kind::String | Kind::Name | Kind::Char => true,
        Kind::Number(number) => !number.is_float(),
        Kind::Enum(body) => !body.has_payloads(),

        _ => false,
    }
}

/// Whether a plain save writes `property`.
pub(crate) fn is_saved(property: &Property) -> bool {
    // A variant without field names is saved whole.
    Filter::default().allows(property)
        || property.owner().is_none() && property.name().starts_with(char::is_numeric)
}

/// Adds each handle in the saved parts of `value`, with whether it is strong.
pub(crate) fn find_saved_handles(value: ValueRef<'_>, found: &mut Vec<(ObjectId, bool)>) {
    value.visit::<Handles>(&mut |visit| {
        if !visit.property().is_none_or(is_saved) {
            return Flow::Skip;
        }
        visit.for_each_handle(|id, hold| found.push((id, hold != Hold::Weak)));
        Flow::Enter
    });
}

/// What a default value of `ty` allocates for a box that it is.
pub(crate) fn boxed_bytes(ty: &Type) -> usize {
    if let Kind::Box(inner) = ty.kind() { inner.layout().size() } else { 0 }
}

/// Whether `text` can stand between quotes in JSON as it is.
#[inline]
pub(crate) fn is_plain(text: &str) -> bool {
    text.bytes().fold(true, |plain, byte| plain & (byte >= 0x20) & (byte != b'"') & (byte != b'\\'))
}
