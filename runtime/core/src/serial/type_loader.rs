//! Types that a file names, and that can themselves be loaded.

use crate::{Heap, Result};

/// Registers the types of the package that a type's path is in, and says whether it had any to load.
/// Upper floors submit these.
pub(crate) struct TypeLoader(pub(crate) fn(&Heap, &str) -> Result<bool>);

inventory::collect!(TypeLoader);

impl Heap {
    /// What `find` finds for a type's path, if need be after its package has been loaded. The outer
    /// error is that of a package which is there but cannot be loaded.
    pub(crate) fn find_or_load_type<T>(
        &self,
        path: &str,
        find: impl Fn() -> Result<T>,
    ) -> Result<Result<T>> {
        let found = find();
        for loader in inventory::iter::<TypeLoader>().filter(|_| found.is_err()) {
            if (loader.0)(self, path)? {
                return Ok(find());
            }
        }
        Ok(found)
    }
}
