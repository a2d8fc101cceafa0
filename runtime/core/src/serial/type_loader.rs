//! Types that a file names, and that can themselves be loaded.

use crate::{Heap, Result};

/// What [`type_loader!`](crate::type_loader) registers.
#[doc(hidden)]
pub struct TypeLoader(pub fn(&Heap, &str) -> Result<bool>);

/// Registers a `fn(&Heap, &str) -> Result<bool>` that makes types on demand, for the whole program.
///
/// When a file or a soft class pointer names a type that is not registered, each loader is given its
/// path, such as `/Game/Doors.Vault`. One that knows the package registers its types, as with a
/// `script::TypeBuilder`, and returns `true`. An error fails the load.
#[macro_export]
macro_rules! type_loader {
    ($load:expr) => {
        $crate::__submit!($crate::serial::TypeLoader($load));
    };
}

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
