//! Renames given as data.

use std::borrow::Cow;
use std::fmt;

use foldhash::HashMap;

use super::layout::lineage;
use crate::name::lookup;
use crate::reflect::generic::name;
use crate::reflect::tags::{GameplayTag, NativeGameplayTag};
use crate::reflect::{Enum, OfType, Struct, Type, ValueMut};

/// What a redirect renames.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Subject {
    Type,
    /// A package, a folder or an object.
    Path,
    Property,
    Variant,
    Function,
    Tag,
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
    /// For each [`Subject`] and folded old name, the redirect of each owner, the latest last.
    renames: [HashMap<String, Vec<Rename>>; 6],
    /// The length of the longest old path.
    longest: usize,
    /// How many redirects have been added.
    added: usize,
}

#[derive(Clone)]
struct Rename {
    subject: Subject,
    /// As [`Subject::fold`] gives it.
    old: String,
    new: String,
    /// Empty unless a member of one type is renamed.
    owner: String,
    /// Whether the old name has Unreal's `b` prefix.
    is_prefixed: bool,
    /// How many redirects were added before it.
    number: usize,
}

impl Subject {
    /// The form in which old names are compared.
    fn fold(self, name: &str) -> String {
        match self {
            Self::Type if name.contains('<') => {
                name::tokens(name).collect::<String>().to_lowercase()
            }
            Self::Type | Self::Tag => name.to_lowercase(),
            Self::Path => name.to_ascii_lowercase(),
            _ => name.replace('_', "").to_lowercase(),
        }
    }
}

impl fmt::Debug for Redirects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let old = |it: &Rename| match &*it.owner {
            "" => it.old.clone(),
            owner => format!("{:?} {} of {owner}", it.subject, it.old),
        };
        let mut all: Vec<_> = self.all().collect();
        all.sort_by_cached_key(|it| it.number);
        f.debug_map().entries(all.into_iter().map(|it| (old(it), &it.new))).finish()
    }
}

/// `path` without its package, or those of its arguments.
fn bare(path: &str) -> String {
    let last = |path: &str| path.rsplit('.').next().unwrap_or(path).to_owned();
    if path.contains('<') { name::map_words(path, &last) } else { last(path) }
}

/// Applies `step`, which gives the next name and the number of its redirect, until nothing changes.
fn follow<'a>(start: &'a str, step: &dyn Fn(&str) -> Option<(String, usize)>) -> Cow<'a, str> {
    let (mut trail, mut used) = (Vec::<(String, usize)>::new(), HashMap::default());
    loop {
        let current = trail.last().map_or(start, |last| &last.0);
        let Some((next, number)) = step(current).filter(|next| next.0 != current) else {
            return trail.pop().map_or(start.into(), |last| last.0.into());
        };
        if let Some(ring) = used.insert(number, trail.len()) {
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
        self.added == 0
    }

    /// Renames a class, a struct or an enum. For a generic one, name one instance, such as
    /// `Weighted<i32>`, or all of them, as `Weighted`.
    pub fn add_type(&mut self, old: &str, new: &str) -> &mut Self {
        self.add(Subject::Type, "", old, new)
    }

    /// Renames a property of the class or struct `owner`, which goes by its old or its new name.
    /// An empty `owner` stands for every type, here and for variants and functions.
    pub fn add_property(&mut self, owner: &str, old: &str, new: &str) -> &mut Self {
        self.add(Subject::Property, owner, old, new)
    }

    /// Renames a variant of the enum `owner`.
    pub fn add_variant(&mut self, owner: &str, old: &str, new: &str) -> &mut Self {
        self.add(Subject::Variant, owner, old, new)
    }

    /// Renames a function of the class `owner`, in saved delegates.
    pub fn add_function(&mut self, owner: &str, old: &str, new: &str) -> &mut Self {
        self.add(Subject::Function, owner, old, new)
    }

    /// Renames exactly this gameplay tag, and not those under it. An empty `new` removes it.
    pub fn add_tag(&mut self, old: &str, new: &str) -> &mut Self {
        self.add(Subject::Tag, "", old, new)
    }

    /// Moves a package with all that is in it, or a whole folder if both names end in `/`.
    ///
    /// A `/Script/` package moves every type of a module.
    pub fn add_package(&mut self, old: &str, new: &str) -> &mut Self {
        self.add(Subject::Path, "", old, new)
    }

    /// Moves one object with all that is inside it. Both are full paths.
    pub fn add_object(&mut self, old: &str, new: &str) -> &mut Self {
        self.add_package(old, new)
    }

    fn add(&mut self, subject: Subject, owner: &str, old: &str, new: &str) -> &mut Self {
        let (owner, is_prefixed) = (owner.to_owned(), lookup::strip_bool_prefix(old).is_some());
        let (old, new) = (subject.fold(old), new.to_owned());
        self.store(Rename { subject, old, new, owner, is_prefixed, number: self.added });
        self.added += 1;
        self
    }

    fn store(&mut self, rename: Rename) {
        if let Subject::Path = rename.subject {
            self.longest = self.longest.max(rename.old.len());
        }
        let renames = self.renames[rename.subject as usize].entry(rename.old.clone()).or_default();
        renames.retain(|other| other.owner != rename.owner);
        renames.push(rename);
    }

    fn all(&self) -> impl Iterator<Item = &Rename> {
        self.renames.iter().flat_map(|renames| renames.values()).flatten()
    }

    fn of(&self, subject: Subject, old: &str) -> &[Rename] {
        self.renames[subject as usize].get(&subject.fold(old)).map_or(&[], Vec::as_slice)
    }

    /// Adds every redirect of `other`, which wins where both have one.
    pub(crate) fn merge(&mut self, other: &Self) {
        other
            .all()
            .for_each(|it| self.store(Rename { number: self.added + it.number, ..it.clone() }));
        self.added += other.added;
    }

    /// The longest start of `path` that has moved, replaced.
    fn move_once(&self, path: &str) -> Option<(String, usize)> {
        if self.longest == 0 {
            return None;
        }
        let folded = path.to_ascii_lowercase();
        let ends =
            path.bytes().enumerate().take(self.longest + 1).filter_map(|(at, byte)| match byte {
                b'/' => Some(at + 1),
                b'.' | b':' => Some(at),
                _ => None,
            });
        let moved = |end: usize| {
            Some((self.renames[Subject::Path as usize].get(&folded[..end])?.last()?, end))
        };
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
        let whole = follow(path, &|path| {
            let renamed = |name: &str| {
                self.of(Subject::Type, name).last().map(|it| (it.new.clone(), it.number))
            };
            let moved = || (!path.contains('<')).then(|| self.move_once(path))?;
            renamed(path).or_else(|| renamed(&bare(path))).or_else(moved)
        });
        if !path.contains('<') {
            return whole;
        }
        // A generic type and each of its arguments have redirects of their own.
        name::map_words(&whole, &|word| self.type_path(word).into_owned()).into()
    }

    /// What a gameplay tag is called now, by this table and by the tags that are declared in code.
    pub(crate) fn tag<'a>(&self, name: &'a str) -> Cow<'a, str> {
        follow(name, &|name| {
            let table = Some(self).filter(|it| !it.renames[Subject::Tag as usize].is_empty());
            if let Some(it) = table.and_then(|table| table.of(Subject::Tag, name).last()) {
                return Some((it.new.clone(), it.number));
            }
            let new = NativeGameplayTag::renamed(name)?;
            Some((new.to_string(), self.added + new.key() as usize))
        })
    }

    /// Renames the gameplay tags in a value that was not read with this table.
    pub(crate) fn apply_to_tags(&self, value: ValueMut<'_>) -> crate::Result<()> {
        let mut outcome = Ok(());
        value.rewrite::<OfType<GameplayTag>>(&mut |found| {
            let Some(tag) = found.value.downcast_mut::<GameplayTag>() else { return false };
            let Cow::Owned(name) = self.tag(tag.as_str()) else { return false };
            name.parse().map(|new| *tag = new).map_err(|error| outcome = Err(error)).is_ok()
        })?;
        outcome
    }

    /// What a member is called now, in `owner` or one of its bases. `exists` says whether a name
    /// finds one of today's members.
    pub(crate) fn member<'a>(
        &self,
        member: Subject,
        owner: &'static Type,
        name: &'a str,
        exists: &dyn Fn(&str) -> bool,
    ) -> Cow<'a, str> {
        if self.renames[member as usize].is_empty() {
            return name.into();
        }
        let is_owner = |stated: &str| {
            let stated = Subject::Type.fold(&self.type_path(stated)).replace('_', "");
            let names = |path: &str| {
                let is_stated = |name: &str| Subject::Type.fold(name).replace('_', "") == stated;
                [path, name::head(path)].iter().any(|it| is_stated(it) || is_stated(&bare(it)))
            };
            match owner.as_struct() {
                Some(body) => lineage(body).map(Struct::path).any(|path| names(&path)),
                None => owner.as_enum().map(Enum::path).is_some_and(|path| names(&path)),
            }
        };
        let find = |name: &str, only_prefixed: bool| {
            self.of(member, name).iter().rfind(|it| {
                (it.is_prefixed || !only_prefixed) && (it.owner.is_empty() || is_owner(&it.owner))
            })
        };
        let by_prefix = |name: &str| match lookup::strip_bool_prefix(name) {
            _ if !matches!(member, Subject::Property) || exists(name) => None,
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
