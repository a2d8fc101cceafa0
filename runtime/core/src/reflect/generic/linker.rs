//! Lets the linker list every instance that was compiled, so that a file can name one before any
//! code has used it.
//!
//! `inventory` needs a static, which cannot be generic. But assembly in a generic function is
//! emitted for each instance, and can add a constructor to the same section that `inventory` uses.

use std::sync::{Mutex, PoisonError};

use super::{Body, Generic};
use crate::reflect::{Reflect, Type, type_of};

/// An instance is here once for each unit of code that has it.
static LISTED: Mutex<Vec<&'static Type>> = Mutex::new(Vec::new());

/// This runs before `main`, so it describes nothing yet.
extern "C" fn constructor<T: Reflect>() {
    list(type_of::<T>());
}

fn list(ty: &'static Type) {
    LISTED.lock().unwrap_or_else(PoisonError::into_inner).push(ty);
}

/// Resolves the instances that were listed since the last call, as by a library that was loaded.
pub(super) fn resolve_listed() {
    // The lock is held to the end, so that no other thread finds them in neither place.
    for ty in LISTED.lock().unwrap_or_else(PoisonError::into_inner).drain(..) {
        ty.resolved();
    }
}

macro_rules! listed_body {
    ($section:literal $(, $option:ident)?) => {
        pub(super) const LISTS_INSTANCES: bool = true;

        /// `T::body`. The type of `T` points at this, so it is compiled wherever that is used.
        #[inline(never)]
        pub(super) fn listed_body<T: Generic + Reflect>() -> Body {
            // SAFETY: it emits no instruction, only the address of a function that may run at any time.
            unsafe {
                std::arch::asm!(
                    concat!(".pushsection ", $section),
                    ".balign {}",
                    ".dc.a {}",
                    ".popsection",
                    const size_of::<usize>(),
                    sym constructor::<T>,
                    options(nomem, nostack, preserves_flags $(, $option)?),
                );
            }
            T::body()
        }
    };
}

cfg_select! {
    any(miri, not(any(
        target_arch = "x86",
        target_arch = "x86_64",
        target_arch = "arm",
        target_arch = "aarch64",
        target_arch = "riscv64",
    )), not(any(unix, windows))) => {
        pub(super) const LISTS_INSTANCES: bool = false;

        pub(super) fn listed_body<T: Generic + Reflect>() -> Body {
            let _ = constructor::<T>;
            T::body()
        }
    }
    target_vendor = "apple" => { listed_body!("__DATA,__mod_init_func,mod_init_funcs"); }
    // In Intel's syntax the `$` is lost.
    all(windows, any(target_arch = "x86", target_arch = "x86_64")) => {
        listed_body!(".CRT$XCU,\"dr\"", att_syntax);
    }
    windows => { listed_body!(".CRT$XCU,\"dr\""); }
    _ => { listed_body!(".init_array,\"aw\",%init_array"); }
}
