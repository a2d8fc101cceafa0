//! Renames given as data.

use std::borrow::Cow;
use std::fmt;

use super::layout::lineage;
use crate::compact::{NumberKeys, TextMap};
use crate::name::lookup;
use crate::reflect::{Enum, Struct, Type};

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
/// names match without case, and those of members also without underscores and Unreal's `b` prefix.
/// A type is named by its path or by its bare name. A chain of renames is followed to its end, and
/// in a ring the one that was added last wins.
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
    /// How many redirects have been added.
    added: usize,
}

#[derive(Clone)]
struct Rename {
    /// The key that it is stored under.
    old: String,
    new: String,
    /// Empty unless a member of one type is renamed.
    owner: String,
    /// Whether the old name has Unreal's `b` prefix.
    is_prefixed: bool,
    /// How many redirects were added before it.
    number: usize,
}

impl Rename {
    fn store(self, map: &mut TextMap<Self>) {
        map.insert(&self.old.clone(), self);
    }

    fn store_member(self, map: &mut TextMap<Vec<Self>>) {
        let renames = map.or_insert(&self.old, Vec::new());
        renames.retain(|other| other.owner != self.owner);
        renames.push(self);
    }
}

fn member_key(member: Member, name: &str) -> String {
    format!("{member:?} {}", name.replace('_', "").to_lowercase())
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

/// Applies `step`, which gives the next name and the number of its redirect, until nothing changes.
fn follow<'a>(start: &'a str, step: &dyn Fn(&str) -> Option<(String, usize)>) -> Cow<'a, str> {
    let (mut trail, mut used) = (Vec::<(String, usize)>::new(), NumberKeys::default());
    loop {
        let current = trail.last().map_or(start, |last| &last.0);
        let Some((next, number)) = step(current).filter(|next| next.0 != current) else {
            return trail.pop().map_or(start.into(), |last| last.0.into());
        };
        if let (ring, false) = used.insert(number as u128) {
            // The latest move of a ring says where the thing is now.
            let latest = trail.drain(ring..).max_by_key(|it| it.1);
            return latest.expect("the redirect is in the trail").0.into();
        }
        trail.push((next, number));
    }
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
        self.rename(old.to_lowercase(), new).store(&mut self.types);
        self
    }

    /// Renames a property of the class or struct `owner`, which goes by its old or its new name.
    /// An empty `owner` stands for every type, here and for variants and functions.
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
        self.rename(old.to_ascii_lowercase(), new).store(&mut self.paths);
        self
    }

    /// Moves one object with all that is inside it. Both are full paths.
    pub fn add_object(&mut self, old: &str, new: &str) -> &mut Self {
        self.add_package(old, new)
    }

    fn rename(&mut self, old: String, new: &str) -> Rename {
        self.added += 1;
        let number = self.added - 1;
        Rename { old, new: new.to_owned(), owner: String::new(), is_prefixed: false, number }
    }

    fn add_member(&mut self, member: Member, owner: &str, old: &str, new: &str) -> &mut Self {
        let (owner, is_prefixed) = (owner.to_owned(), lookup::strip_bool_prefix(old).is_some());
        Rename { owner, is_prefixed, ..self.rename(member_key(member, old), new) }
            .store_member(&mut self.members);
        self
    }

    /// Adds every redirect of `other`, which wins where both have one.
    pub(crate) fn merge(&mut self, other: &Self) {
        let before = self.added;
        let later = |it: &Rename| Rename { number: before + it.number, ..it.clone() };
        other.types.values().iter().for_each(|it| later(it).store(&mut self.types));
        other.paths.values().iter().for_each(|it| later(it).store(&mut self.paths));
        for rename in other.members.values().iter().flatten() {
            later(rename).store_member(&mut self.members);
        }
        self.longest = self.longest.max(other.longest);
        self.added += other.added;
    }

    /// The longest start of `path` that has moved, replaced.
    fn move_once(&self, path: &str) -> Option<(String, usize)> {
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
        let moved = |end: usize| Some((self.paths.get(&folded[..end])?, end));
        let (Rename { new, number, .. }, end) = ends.chain([path.len()]).rev().find_map(moved)?;
        // A folder may move into itself, and what is there already must stay.
        let has_arrived = new.len() > end && folded.starts_with(&new.to_ascii_lowercase());
        (!has_arrived).then(|| (format!("{new}{}", &path[end..]), *number))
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
            let renamed = |name: &str| {
                self.types.get(&name.to_lowercase()).map(|it| (it.new.clone(), it.number))
            };
            renamed(path).or_else(|| renamed(bare(path))).or_else(|| self.move_once(path))
        })
    }

    /// What a member is called now, in `owner` or one of its bases. `exists` says whether a name
    /// finds one of today's members.
    pub(crate) fn member<'a>(
        &self,
        member: Member,
        owner: &'static Type,
        name: &'a str,
        exists: &dyn Fn(&str) -> bool,
    ) -> Cow<'a, str> {
        if self.members.values().is_empty() {
            return name.into();
        }
        let is_owner = |stated: &str| {
            let stated = self.type_path(stated);
            let names =
                |path: &str| [path, bare(path)].iter().any(|n| lookup::loosely_equal(n, &stated));
            match owner.as_struct() {
                Some(body) => lineage(body).map(Struct::path).any(|path| names(&path)),
                None => owner.as_enum().map(Enum::path).is_some_and(|path| names(&path)),
            }
        };
        let find = |name: &str, only_prefixed: bool| {
            let mut renames = self.members.get(&member_key(member, name))?.iter();
            renames.rfind(|it| {
                (it.is_prefixed || !only_prefixed) && (it.owner.is_empty() || is_owner(&it.owner))
            })
        };
        let by_prefix = |name: &str| match lookup::strip_bool_prefix(name) {
            _ if !matches!(member, Member::Property) || exists(name) => None,
            Some(rest) => find(rest, false),
            None => find(&format!("b{name}"), true),
        };
        let now = follow(name, &|name| {
            find(name, false).or_else(|| by_prefix(name)).map(|it| (it.new.clone(), it.number))
        });
        // A redirect that leads nowhere must not hide a member that is there.
        if now != name && !exists(&now) && exists(name) { name.into() } else { now }
    }
}
