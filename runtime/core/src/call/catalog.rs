//! Every function and interface that the program declares.

use foldhash::HashMap;
use once_cell::sync::Lazy;

use super::declare::{Block, Implementation, Owner};
use super::{Function, FunctionFlags};
use crate::name::{NameTable, lookup};
use crate::reflect::validate::Rule;
use crate::reflect::{Class, Interface, Registry};
use crate::{Error, ErrorKind, Result};

pub(super) struct Catalog {
    blocks: HashMap<&'static Class, Vec<&'static Block>>,
    implementations: HashMap<&'static Class, Vec<&'static Implementation>>,
    interfaces: HashMap<&'static Interface, Vec<&'static Function>>,
    /// Sorted by name.
    free: Vec<&'static Function>,
    /// The free functions that are alone in having their name.
    unique: NameTable<&'static Function>,
}

#[inline]
pub(super) fn catalog() -> &'static Catalog {
    static CATALOG: Lazy<Catalog> = Lazy::new(Catalog::collect);
    &CATALOG
}

impl Catalog {
    #[allow(clippy::mutable_key_type, reason = "a class is hashed by its address")]
    fn collect() -> Self {
        let (mut blocks, mut interfaces) = (HashMap::<_, Vec<_>>::default(), HashMap::default());
        let mut free: Vec<&'static Function> = Vec::new();
        // Sorting makes the result independent of the order of linking.
        let mut declared: Vec<_> = inventory::iter::<Block>().collect();
        declared.sort_unstable_by_key(|block| block.location);
        for block in declared {
            let leaked = block.functions().map(|function| &*Box::leak(Box::new(function)));
            match block.owner {
                Owner::Free => free.extend(leaked),
                Owner::Class(class) => blocks.entry(class).or_default().push(block),
                Owner::Interface(interface) => drop(interfaces.insert(interface, leaked.collect())),
            }
        }
        let mut implementations = HashMap::<_, Vec<_>>::default();
        let mut declared: Vec<_> = inventory::iter::<Implementation>().collect();
        declared.sort_unstable_by_key(|it| it.interface);
        declared.into_iter().for_each(|it| implementations.entry(it.class).or_default().push(it));

        free.sort_unstable_by_key(|function| (function.name, function.module()));
        let alone = free.chunk_by(|a, b| a.name == b.name).filter(|same| same.len() == 1);
        let alone: Vec<_> = alone.map(|same| (same[0].name, same[0])).collect();
        Self {
            blocks,
            implementations,
            interfaces,
            free,
            unique: NameTable::new(alone.into_iter()),
        }
    }

    pub(super) fn declared_by(&self, class: &'static Class) -> impl Iterator<Item = Function> {
        self.blocks.get(class).into_iter().flatten().flat_map(|block| block.functions())
    }

    pub(super) fn implemented_by(&self, class: &'static Class) -> &[&'static Implementation] {
        self.implementations.get(class).map_or(&[], Vec::as_slice)
    }
}

impl Interface {
    /// The functions that it declares, without those of the interface that it extends.
    #[must_use]
    pub fn functions(&'static self) -> &'static [&'static Function] {
        catalog().interfaces.get(self).map_or(&[], Vec::as_slice)
    }

    /// The function of this name that it declares or inherits.
    #[must_use]
    pub fn function(&'static self, name: &str) -> Option<&'static Function> {
        let all: Vec<_> = self.ancestry().flat_map(Self::functions).copied().collect();
        lookup::find(all.into_iter(), name)
    }
}

impl Registry {
    /// Every free function, sorted by name.
    pub fn functions(&self) -> impl Iterator<Item = &'static Function> + Clone + use<> {
        catalog().free.iter().copied()
    }

    /// The function with this name or path. See [`Registry::find_function`].
    #[must_use]
    pub fn function(&self, name: &str) -> Option<&'static Function> {
        self.find_function(name).ok()
    }

    /// A free function as `name`, any function of a class or an interface as `Class::name`, or
    /// either by its [path](Function::path). A bare name also finds a class's static function.
    ///
    /// # Errors
    ///
    /// If there is none, with the nearest names; or if there are several.
    #[inline]
    pub fn find_function(&self, name: &str) -> Result<&'static Function> {
        catalog().unique.get(name).map_or_else(|| self.search(name), Ok)
    }

    /// The functions that need no object: the free ones, then the static ones of each class.
    pub(super) fn static_functions(&self) -> Vec<&'static Function> {
        let own = |class| Class::functions(class).iter().filter(move |it| it.owner == Some(class));
        let members =
            self.native_classes().flat_map(own).filter(|it| it.has(FunctionFlags::STATIC));
        self.functions().chain(members.copied()).collect()
    }

    fn search(&self, text: &str) -> Result<&'static Function> {
        let member = text.rsplit_once(':').map(|(owner, name)| (owner.trim_end_matches(':'), name));
        let dotted = text.rsplit_once('.');
        if let Some((owner, name)) = member.or(dotted.filter(|_| !text.starts_with('/'))) {
            return match self.interface(owner).and_then(|interface| interface.function(name)) {
                Some(function) => Ok(function),
                None => self.find_class(owner)?.find_function(name),
            };
        }
        let (package, name) = dotted.map_or((None, text), |(package, name)| (Some(package), name));
        let module = package.map(|package| package.trim_start_matches("/Script/"));
        let in_module =
            |it: &&Function| module.is_none_or(|m| lookup::loosely_equal(m, it.module()));
        let mut found = lookup::candidates(self.functions().filter(in_module), name);
        if found.is_empty() && module.is_none() {
            found = lookup::candidates(self.static_functions().into_iter(), name);
        }
        // A user's function hides one of this crate's, so that adding one here breaks nobody.
        let is_users = |function: &&Function| function.crate_name() != crate::reflect::BUILT_IN;
        if found.iter().any(is_users) {
            found.retain(is_users);
        }
        match found[..] {
            [function] => Ok(function),
            [] => Err(Self::no_such_function(text, name)),
            _ => {
                let paths: Vec<_> = found.iter().map(|function| function.path()).collect();
                let message =
                    format!("`{text}` could be `{}`; use a full path", paths.join("` or `"));
                Err(Error::new(ErrorKind::Ambiguous, message))
            }
        }
    }

    fn no_such_function(text: &str, name: &str) -> Error {
        let (message, name) = (format!("there is no free function `{text}`"), name.to_owned());
        Error::new(ErrorKind::NotFound, message).with_hint(move || {
            let known = crate::registry().static_functions().into_iter().map(Function::name);
            lookup::suggest_or(
                &name,
                known,
                "mark it `#[ufunction]`, or if it is a method, use `heap.call`",
            )
        })
    }

    /// Every interface, sorted by name.
    pub fn interfaces(&self) -> impl Iterator<Item = &'static Interface> + Clone + use<> {
        let mut all: Vec<_> = catalog().interfaces.keys().copied().collect();
        all.sort_unstable();
        all.into_iter()
    }

    /// The one interface with this name or path.
    #[must_use]
    pub fn interface(&self, name: &str) -> Option<&'static Interface> {
        let is_named =
            |it: &&Interface| it.name() == name || name.starts_with('/') && it.path() == name;
        let mut found = catalog().interfaces.keys().copied().filter(is_named);
        found.next().filter(|_| found.next().is_none())
    }
}

crate::__submit!(Rule(functions_are_distinct));

fn functions_are_distinct(registry: &Registry, faults: &mut Vec<Error>) {
    let catalog = catalog();
    let mut classes: Vec<_> = catalog.blocks.keys().chain(catalog.implementations.keys()).collect();
    classes.sort_unstable();
    classes.dedup();
    faults.extend(classes.iter().flat_map(|class| class.table().faults.iter().cloned()));

    let mut clash = |what: &str, first: String, second: String| {
        let message = format!(
            "two {what} have one name: {first} and {second}; rename one, or give it `module = \"..\"`"
        );
        faults.push(Error::new(ErrorKind::InvalidDeclaration, message));
    };
    for pair in catalog.free.windows(2) {
        if (pair[0].name, pair[0].module()) == (pair[1].name, pair[1].module()) {
            clash("free functions", pair[0].describe(), pair[1].describe());
        }
    }
    let describe = |it: &Interface| match it.location() {
        Some(location) => format!("`{}` ({location})", it.path()),
        None => format!("`{}`", it.path()),
    };
    for pair in registry.interfaces().collect::<Vec<_>>().windows(2) {
        if pair[0].path() == pair[1].path() {
            clash("interfaces", describe(pair[0]), describe(pair[1]));
        }
    }
}
