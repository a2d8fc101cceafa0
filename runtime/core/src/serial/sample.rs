//! The values that a `migrate` hook is tried with, in place of an inherited one that is not known.

use crate::heap::SubobjectKey;
use crate::reflect::{Kind, Value, ValueMut, ViewMut};

/// One try. Over all tries, each field is small, zero, negative and large, in an order of its own.
#[derive(Clone, Copy)]
pub(crate) struct Sample(usize);

impl Sample {
    /// The first two give only small positive numbers, on which few hooks fail.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..9).map(Self)
    }

    /// Which of seven values the field gets, and a number that sets it apart from other fields.
    fn choice(self, name: &str) -> (usize, i64) {
        let hash = (SubobjectKey::from_name(name).to_bits() % 1_000_003) as usize;
        let choice = if self.0 < 2 { self.0 } else { (self.0 * (hash % 6 + 1) + hash / 6) % 7 };
        (choice, (hash / 42 % 5) as i64)
    }

    /// Whether the field counts as saved.
    pub(crate) fn has(self, name: &str) -> bool {
        self.choice(name).0 != 2
    }

    /// Gives `into` the value of the field `name`.
    pub(crate) fn store(self, name: &str, into: ValueMut<'_>) {
        self.store_to_depth(name, into, 6);
    }

    fn store_to_depth(self, name: &str, into: ValueMut<'_>, depth: usize) {
        let Some(depth) = depth.checked_sub(1) else { return };
        let ((choice, offset), mut into) = (self.choice(name), into.unboxed());
        let text = ["a", "b", "", "0", "Long text", "-1", "A"][choice];
        let inner = |part: ValueMut<'_>| self.store_to_depth(name, part, depth);
        let made = |ty| {
            let mut value = Value::default_of(ty);
            inner(value.as_mut());
            value
        };
        let kind = into.ty().kind();
        if !matches!(kind, Kind::Struct(_) | Kind::InstancedStruct(_)) {
            into.reset();
        }
        match into.view() {
            ViewMut::Bool(it) => *it = choice % 2 == 0,
            ViewMut::Char(it) => *it = text.chars().next().unwrap_or(' '),
            ViewMut::String(it) => *it = text.into(),
            ViewMut::Name(it) | ViewMut::Soft(it) => *it = text.into(),
            ViewMut::Text(it) => *it = text.into(),
            ViewMut::Number(mut it) => {
                let number = [1, 2 + offset, 0, 37 + offset, 100_003, -1, -100_003][choice];
                // Narrow types take the first that fits.
                _ = [1, 40, 1000].into_iter().any(|scale| it.set(number / scale).is_ok());
            }
            ViewMut::Option(it) if choice % 3 != 1 => inner(it.insert_default()),
            ViewMut::List(mut it) => {
                (0..choice % 3).for_each(|_| _ = it.push_default());
                it.elements().for_each(inner);
            }
            ViewMut::Tuple(it) => it.elements().for_each(inner),
            ViewMut::Set(mut it) if choice % 3 != 0 => _ = it.insert(made(it.element_type())),
            ViewMut::Map(mut it) if choice % 3 != 0 => {
                _ = it.insert(made(it.map_type().key()), made(it.map_type().value()));
            }
            ViewMut::Struct(it) => it.fields().for_each(|(field, part)| {
                self.store_to_depth(&format!("{name}.{}", field.name()), part, depth);
            }),
            ViewMut::InstancedStruct(it) => it.get().into_iter().for_each(inner),
            ViewMut::Enum(mut it) if let Kind::Enum(body) = kind => {
                _ = it.set_variant(&body.variants()[choice % body.variants().len()]);
                it.fields().for_each(|(_, part)| inner(part));
            }
            ViewMut::Adapted(mut it) => {
                let mut repr = it.repr();
                inner(repr.as_mut());
                _ = it.set_repr(repr);
            }
            _ => {}
        }
    }
}
