//! Finding the instances of generic types by name.

use super::{Entry, Registry, TypeCategory, sorted, split_path, unknown};
use crate::name::lookup;
use crate::reflect::Struct;
use crate::reflect::generic::{instances, name};
use crate::{Error, ErrorKind};

/// How many instances an error lists.
const SHOWN: usize = 8;

impl Registry {
    /// The instances of all generic types, in no order.
    pub(in crate::reflect) fn instances(&self) -> impl Iterator<Item = Entry> {
        instances(&|| self.native().map(|entry| entry.ty).collect()).map(Entry::new)
    }

    /// The generic types that `text` names, with or without arguments.
    fn declarations(&self, category: TypeCategory, text: &str) -> Vec<Entry> {
        self.named(name::head(text), &|it| it.category() == category && it.identity.is_generic())
    }

    /// Whether the generic type that `text` names, with or without arguments, is an enum; `None` if
    /// there is no such type.
    pub(crate) fn generic_is_enum(&self, text: &str) -> Option<bool> {
        let found = self.named(name::head(text), &|entry| entry.identity.is_generic());
        found.first().map(|entry| entry.category() == TypeCategory::Enum)
    }

    /// Whether `body` is an instance of the generic struct at `path`.
    pub(crate) fn is_instance_of(&self, body: &Struct, path: &str) -> bool {
        let is_its = |it: &Entry| std::ptr::eq(it.identity, body.identity.declaration());
        body.identity.instance().is_some()
            && self.declarations(TypeCategory::Struct, path).iter().any(is_its)
    }

    fn instances_of(&self, category: TypeCategory, text: &str) -> Vec<Entry> {
        let declarations = self.declarations(category, text);
        let is_wanted = |entry: &Entry| {
            declarations.iter().any(|it| std::ptr::eq(it.identity, entry.identity.declaration()))
        };
        sorted(self.instances().filter(is_wanted))
    }

    /// The instances that `text` names. Each type among its arguments is named as any other is.
    pub(super) fn matching_instances(&self, category: TypeCategory, text: &str) -> Vec<Entry> {
        let names = |word: &str, path: &str| {
            let has_path = |entry: &Entry| entry.path() == path;
            // Interfaces are not among the entries.
            word == split_path(path).1 || self.named(word, &|_| true).iter().any(has_path)
        };
        let fits = |entry: &&Entry, is_exact: bool| {
            let own = &entry.identity.instance().expect("it is an instance").saved_name;
            let mut written = name::tokens(text).skip(1);
            let is_same = |own: &str| {
                written.next().is_some_and(|word| match own.starts_with('/') {
                    true => word == own || !is_exact && names(word, own),
                    false => word == own || !is_exact && lookup::loosely_equal(word, own),
                })
            };
            name::tokens(own).skip(1).all(is_same) && written.next().is_none()
        };
        let all = self.instances_of(category, text);
        let exact: Vec<_> = all.iter().filter(|it| fits(it, true)).copied().collect();
        if exact.is_empty() {
            all.iter().filter(|it| fits(it, false)).copied().collect()
        } else {
            exact
        }
    }

    /// The error for a name that finds nothing.
    #[cold]
    pub(super) fn not_found(&self, category: TypeCategory, text: &str) -> Error {
        let head = name::head(text);
        if self.declarations(category, text).is_empty() {
            let is_plain = head != text && !self.matches(category, head).is_empty();
            return match is_plain {
                true => Error::new(
                    ErrorKind::NotFound,
                    format!("`{head}` is not generic; name it without arguments"),
                ),
                false => unknown(category, head),
            };
        }
        let known = self.instances_of(category, text);
        let names: Vec<_> = known.iter().take(SHOWN).map(|it| it.identity.name).collect();
        let cure = match &names[..] {
            [] => String::new(),
            _ => format!(", or name one that it has, such as `{}`", names.join("` or `")),
        };
        let message = format!(
            "`{head}` is generic, and this program has no instance `{text:.400}`; use that type in \
             its Rust code, as for a property{cure}"
        );
        Error::new(ErrorKind::NotFound, message)
    }
}
