//! Finding the packages that a load needs.

use std::sync::Arc;

use foldhash::HashSet;

use super::Resolver;
use crate::error::Result;
use crate::heap::Heap;
use crate::name::Name;
use crate::reflect::{ObjectId, registry};
use crate::serial::table::package_part;
use crate::serial::{Archive, LoadOptions, Redirects};

/// A package that is loaded because the main file needs it.
pub(super) struct Import {
    pub(super) name: String,
    pub(super) archive: Arc<Archive<'static>>,
    pub(super) options: LoadOptions,
}

/// The packages of one load, found by following imports.
pub(super) struct Imports<'a> {
    pub(super) resolver: Option<&'a dyn Resolver>,
    pub(super) redirects: &'a Redirects,
    pub(super) options: &'a LoadOptions,
    /// In lower case, as names compare.
    pub(super) asked: HashSet<String>,
    pub(super) found: Vec<Import>,
}

impl Imports<'_> {
    /// Opens the package of each path, and all that those need. Says whether any was new.
    pub(super) fn follow(&mut self, heap: &mut Heap, mut paths: Vec<String>) -> Result<bool> {
        let before = self.found.len();
        paths.reverse();
        while let Some(path) = paths.pop() {
            let path = self.redirects.object_path(&path);
            if let Some(rest) = path.strip_prefix("/Script").filter(|it| it.starts_with('/')) {
                make_default_object(heap, self.redirects, rest);
                continue;
            }
            let name = package_part(&path);
            let is_resident =
                || Name::existing(name).and_then(|name| heap.child(ObjectId::NULL, name)).is_some();
            let Some(resolver) = self.resolver.filter(|_| name.starts_with('/') && !is_resident())
            else {
                continue;
            };
            if !self.asked.insert(name.to_lowercase()) {
                continue;
            }
            let opened = resolver.open(heap, name);
            if let Some(archive) =
                opened.map_err(|error| error.context(format_args!("importing `{name}`")))?
            {
                paths.extend(archive.imports().map(str::to_owned));
                let (tolerance, limits) = (self.options.tolerance, self.options.limits);
                let options = LoadOptions { tolerance, limits, ..LoadOptions::new() }.name(name);
                self.found.push(Import { name: name.to_owned(), archive, options });
            }
        }
        Ok(self.found.len() > before)
    }
}

/// Default objects are made on first use, and an import of one is such a use.
fn make_default_object(heap: &mut Heap, redirects: &Redirects, path: &str) {
    let Some((package, rest)) = path.split_once(".Default__") else { return };
    let name = rest.split(':').next().unwrap_or(rest);
    let paths = [format!("/Script{package}.{name}"), format!("{package}.{name}")];
    if let Some(class) = paths.iter().find_map(|path| registry().class(redirects.type_path(path))) {
        heap.default_object_of(class);
    }
}
