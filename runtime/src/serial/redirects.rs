//! Renames given as data.

use std::borrow::Cow;

use foldhash::HashMap;

/// The longest chain of renames that is followed, so that a ring of them ends.
const MAX_CHAIN: usize = 64;

/// What a member of a type is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
#[derive(Clone, Debug, Default)]
pub struct Redirects {
    types: HashMap<String, String>,
    /// Packages, folders and objects.
    paths: HashMap<String, String>,
    /// The length of the longest key of `paths`.
    longest: usize,
    /// For each old name, the owners that had it, and what each calls it now.
    members: HashMap<(Member, String), Vec<(String, String)>>,
}

fn bare(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

/// Applies `step` until nothing changes.
fn follow<'a>(start: &'a str, step: impl Fn(&str) -> Option<String>) -> Cow<'a, str> {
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
        self.types.is_empty() && self.paths.is_empty() && self.members.is_empty()
    }

    /// Renames a class, a struct or an enum.
    pub fn add_type(&mut self, old: &str, new: &str) -> &mut Self {
        self.types.insert(old.to_lowercase(), new.to_owned());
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
        self.paths.insert(old.to_ascii_lowercase(), new.to_owned());
        self
    }

    /// Moves one object with all that is inside it. Both are full paths.
    pub fn add_object(&mut self, old: &str, new: &str) -> &mut Self {
        self.add_package(old, new)
    }

    fn add_member(&mut self, member: Member, owner: &str, old: &str, new: &str) -> &mut Self {
        let owners = self.members.entry((member, old.to_lowercase())).or_default();
        owners.insert(0, (owner.to_owned(), new.to_owned()));
        self
    }

    /// Adds every redirect of `other`, which wins where both have one.
    pub(crate) fn merge(&mut self, other: &Self) {
        self.types.extend(other.types.clone());
        self.longest = self.longest.max(other.longest);
        self.paths.extend(other.paths.clone());
        for (key, owners) in &other.members {
            self.members.entry(key.clone()).or_default().splice(..0, owners.iter().cloned());
        }
    }

    /// The longest start of `path` that has moved, replaced.
    fn move_once(&self, path: &str) -> Option<String> {
        if self.paths.is_empty() {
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
        let (new, end) = ends.chain([path.len()]).rev().find_map(moved)?;
        // A folder may move into itself, and what is there already must stay.
        let has_arrived = new.len() > end && folded.starts_with(&new.to_ascii_lowercase());
        (!has_arrived).then(|| format!("{new}{}", &path[end..]))
    }

    /// Where the object or package at `path` is now.
    pub(crate) fn object_path<'a>(&self, path: &'a str) -> Cow<'a, str> {
        follow(path, |path| self.move_once(path))
    }

    /// What the type at `path` is called now.
    pub(crate) fn type_path<'a>(&self, path: &'a str) -> Cow<'a, str> {
        if self.is_empty() {
            return path.into();
        }
        follow(path, |path| {
            let renamed = [path, bare(path)].map(|name| self.types.get(&name.to_lowercase()));
            renamed.into_iter().flatten().next().cloned().or_else(|| self.move_once(path))
        })
    }

    /// What a member is called now, in a type whose own and inherited paths `owners` gives.
    pub(crate) fn member<'a>(
        &self,
        member: Member,
        owners: impl Iterator<Item = String> + Clone,
        name: &'a str,
    ) -> Cow<'a, str> {
        if self.members.is_empty() {
            return name.into();
        }
        let is_owner = |stated: &str| {
            let stated = self.type_path(stated);
            let names =
                |path: &str| [path, bare(path)].iter().any(|n| n.eq_ignore_ascii_case(&stated));
            owners.clone().any(|path| names(&path))
        };
        follow(name, |name| {
            let renames = self.members.get(&(member, name.to_lowercase()))?;
            renames.iter().find(|(owner, _)| is_owner(owner)).map(|(_, new)| new.clone())
        })
    }
}
