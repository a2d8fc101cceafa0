//! Types that a file names, and that can themselves be loaded.

use std::cell::RefCell;

use crate::{Heap, Result, registry};

/// What [`type_loader!`](crate::type_loader) registers.
#[doc(hidden)]
pub struct TypeLoader(pub fn(&Heap, &str) -> Result<bool>);

/// Registers a `fn(&Heap, &str) -> Result<bool>` that makes types on demand, for the whole program.
///
/// When a file, a mounted Blueprint or a soft class pointer names a type that is not registered, each
/// loader is given its path, such as `/Game/Doors.Vault`. One that knows the package registers its
/// types, as with a `script::TypeBuilder`, and returns `true`. An error fails the load.
#[macro_export]
macro_rules! type_loader {
    ($load:expr) => {
        $crate::__submit!($crate::serial::TypeLoader($load));
    };
}

inventory::collect!(TypeLoader);

thread_local! {
    /// The paths that [`Heap::load_type`] is asking for, so that a circle of packages ends.
    static WANTED: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

impl Heap {
    /// The redirects that every load into this heap applies. [`redirects_mut`](Self::redirects_mut) adds to them.
    #[must_use]
    pub fn redirects(&self) -> std::sync::Arc<super::Redirects> {
        self.redirects_for(&super::LoadOptions::new())
    }

    /// Asks the [loaders](crate::type_loader) for the class or struct at `path`, unless it is
    /// registered. Returns whether it is now. This is for a language whose files name other types.
    ///
    /// # Errors
    ///
    /// If a loader fails.
    pub fn load_type(&self, path: &str) -> Result<bool> {
        struct Asking;

        impl Drop for Asking {
            fn drop(&mut self) {
                WANTED.with_borrow_mut(Vec::pop);
            }
        }

        let find = || {
            let class = registry().find_class(path).map(drop);
            class.or_else(|_| registry().find_struct(path).map(drop))
        };
        if WANTED.with_borrow(|wanted| wanted.iter().any(|it| it == path)) {
            return Ok(find().is_ok());
        }
        WANTED.with_borrow_mut(|wanted| wanted.push(path.to_owned()));
        let _asking = Asking;
        Ok(self.find_or_load_type(path, find)?.is_ok())
    }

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
