//! Files: mounts, packages on disk, background loading, data tables and config.

pub(crate) mod file;
mod ledger;
pub(crate) mod load;
mod mount;
mod request;
mod save;

pub use file::write_file;
pub use mount::PACKAGE_EXTENSION;
pub use request::LoadRequest;
