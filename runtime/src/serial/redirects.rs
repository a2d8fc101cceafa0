//! Renames given as data.

use std::borrow::Cow;
use std::fmt;

use super::layout::lineage;
use crate::compact::TextMap;
use crate::reflect::{Enum, Struct, Type};

/// The longest chain of renames that is followed, so that a ring of them ends.
const MAX_CHAIN: usize = 64;

/// What a member of a type is.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Member {
    Property,
    Variant,
    Function,
}

/// A table of old names and their new ones, applied on load.
///
/// It does from data what `renamed_from` does in code, and also moves packages and objects. Old
/// names match without case. A type is named by its path or by its bare name, and a chain of renames
/// is followed to its end.
///
/// ```
/// use uobject::serial::{LoadOptions, Redirects};
///
/// let mut redirects = Redirects::new();
/// redirects
///     .add_type("/Script/game.Health", "/Script/stats.Vitals")
///     .add_property("Vitals", "hp", "hit_points")
///     .add_package("/Game/Old/", "/Game/New/");
/// let options = LoadOptions::new().redirects(redirects);
/// ```
#[derive(Clone, Default)]
pub struct Redirects {
    types: TextMap<Rename>,
    /// Packages, folders and objects.
    paths: TextMap<Rename>,
    /// The length of the longest key of `paths`.
    longest: usize,
    /// For each [`member_key`], the owners that had it, the latest last.
    members: TextMap<Vec<Rename>>,
}

#[derive(Clone)]
struct Rename {
    /// The key that it is stored under.
    old: String,
    new: String,
    /// Empty unless a member is renamed.
    owner: String,
}

impl Rename {
    fn new(old: String, new: &str) -> Self {
        Self { old, new: new.to_owned(), owner: String::new() }
    }

    fn store(self, map: &mut TextMap<Self>) {
        map.insert(&self.old.clone(), self);
    }
}

fn member_key(member: Member, name: &str) -> String {
    format!("{member:?} {}", name.to_lowercase())
}

impl fmt::Debug for Redirects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut map = f.debug_map();
        for renames in [self.types.values(), self.paths.values()] {
            renames.iter().for_each(|it| _ = map.entry(&it.old, &it.new));
        }
        for renames in self.members.values() {
            for it in renames {
                map.entry(&format!("{} of {}", it.old, it.owner), &it.new);
            }
        }
        map.finish()
    }
}

fn bare(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

/// Applies `step` until nothing changes.
fn follow<'a>(start: &'a str, step: &dyn Fn(&str) -> Option<String>) -> Cow<'a, str> {
    let mut current = Cow::Borrowed(start);
    for _ in 0..MAX_CHAIN {
        match step(&current) {
            Some(next) if next != current => current = next.into(),
            _ => break,
        }
    }
    current
}

impl Redirects {
    /// An empty table.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether it holds no redirect.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.types.values().is_empty()
            && self.paths.values().is_empty()
            && self.members.values().is_empty()
    }

    /// Renames a class, a struct or an enum.
    pub fn add_type(&mut self, old: &str, new: &str) -> &mut Self {
        Rename::new(old.to_lowercase(), new).store(&mut self.types);
        self
    }

    /// Renames a property of the class or struct `owner`, which goes by its old or its new name.
    pub fn add_property(&mut self, owner: &str, old: &str, new: &str) -> &mut Self {
        self.add_member(Member::Property, owner, old, new)
    }

    /// Renames a variant of the enum `owner`.
    pub fn add_variant(&mut self, owner: &str, old: &str, new: &str) -> &mut Self {
        self.add_member(Member::Variant, owner, old, new)
    }

    /// Renames a function of the class `owner`, in saved delegates.
    pub fn add_function(&mut self, owner: &str, old: &str, new: &str) -> &mut Self {
        self.add_member(Member::Function, owner, old, new)
    }

    /// Moves a package with all that is in it, or a whole folder if both names end in `/`.
    ///
    /// A `/Script/` package moves every type of a module.
    pub fn add_package(&mut self, old: &str, new: &str) -> &mut Self {
        self.longest = self.longest.max(old.len());
        Rename::new(old.to_ascii_lowercase(), new).store(&mut self.paths);
        self
    }

    /// Moves one object with all that is inside it. Both are full paths.
    pub fn add_object(&mut self, old: &str, new: &str) -> &mut Self {
        self.add_package(old, new)
    }

    fn add_member(&mut self, member: Member, owner: &str, old: &str, new: &str) -> &mut Self {
        let rename =
            Rename { owner: owner.to_owned(), ..Rename::new(member_key(member, old), new) };
        self.members.or_insert(&rename.old, Vec::new()).push(rename);
        self
    }

    /// Adds every redirect of `other`, which wins where both have one.
    pub(crate) fn merge(&mut self, other: &Self) {
        other.types.values().iter().for_each(|it| it.clone().store(&mut self.types));
        other.paths.values().iter().for_each(|it| it.clone().store(&mut self.paths));
        self.longest = self.longest.max(other.longest);
        for renames in other.members.values() {
            self.members.or_insert(&renames[0].old, Vec::new()).extend_from_slice(renames);
        }
    }

    /// The longest start of `path` that has moved, replaced.
    fn move_once(&self, path: &str) -> Option<String> {
        if self.paths.values().is_empty() {
            return None;
        }
        let folded = path.to_ascii_lowercase();
        let ends =
            path.bytes().enumerate().take(self.longest + 1).filter_map(|(at, byte)| match byte {
                b'/' => Some(at + 1),
                b'.' | b':' => Some(at),
                _ => None,
            });
        let moved = |end: usize| Some((&self.paths.get(&folded[..end])?.new, end));
        let (new, end) = ends.chain([path.len()]).rev().find_map(moved)?;
        // A folder may move into itself, and what is there already must stay.
        let has_arrived = new.len() > end && folded.starts_with(&new.to_ascii_lowercase());
        (!has_arrived).then(|| format!("{new}{}", &path[end..]))
    }

    /// Where the object or package at `path` is now.
    pub(crate) fn object_path<'a>(&self, path: &'a str) -> Cow<'a, str> {
        follow(path, &|path| self.move_once(path))
    }

    /// What the type at `path` is called now.
    pub(crate) fn type_path<'a>(&self, path: &'a str) -> Cow<'a, str> {
        if self.is_empty() {
            return path.into();
        }
        follow(path, &|path| {
            let renamed = |name: &str| Some(self.types.get(&name.to_lowercase())?.new.clone());
            renamed(path).or_else(|| renamed(bare(path))).or_else(|| self.move_once(path))
        })
    }

    /// What a member is called now, in `owner` or one of its bases.
    pub(crate) fn member<'a>(
        &self,
        member: Member,
        owner: &'static Type,
        name: &'a str,
    ) -> Cow<'a, str> {
        if self.members.values().is_empty() {
            return name.into();
        }
        let is_owner = |stated: &str| {
            let stated = self.type_path(stated);
            let names =
                |path: &str| [path, bare(path)].iter().any(|n| n.eq_ignore_ascii_case(&stated));
            match owner.as_struct() {
                Some(body) => lineage(body).map(Struct::path).any(|path| names(&path)),
                None => owner.as_enum().map(Enum::path).is_some_and(|path| names(&path)),
            }
        };
        follow(name, &|name| {
            let renames = self.members.get(&member_key(member, name))?;
            renames.iter().rfind(|it| is_owner(&it.owner)).map(|it| it.new.clone())
        })
    }
}
