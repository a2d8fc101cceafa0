//! Files: mounts, packages on disk, background loading, data tables and config.

mod bases;
mod changes;
mod config;
mod contents;
pub(crate) mod file;
mod folders;
pub(crate) mod load;
mod lock;
mod losses;
mod mount;
mod package_files;
mod request;
pub(crate) mod rules;
mod save;
mod suggest;
mod table;
mod transaction;

pub use config::{Config, ConfigLayer};
pub use file::{read as read_file, write_file};
pub use request::LoadRequest;
pub use table::{
    DataTable, DataTableAsset, DataTableAssetMethods, DecimalMark, IntoRows, RowHandle, Rows,
    RowsMut, TableFormat, TableOptions,
};

/// What the name of a package's file ends in, whatever its format.
pub const PACKAGE_EXTENSION: &str = "uobj";
