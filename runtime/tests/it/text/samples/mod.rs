//! Real files from Unreal projects, which are read from the folder that `UOBJECT_SAMPLES` names.

macro_rules! enums {
    ($($name:ident { $($variant:ident),* $(,)? })*) => {$(
        #[uenum(module = "Samples")]
        #[derive(Debug, PartialEq)]
        #[allow(dead_code, clippy::enum_variant_names, reason = "they are the samples' own")]
        pub enum $name { $($variant),* }
    )*};
}

macro_rules! structs {
    ($($name:ident { $($field:ident: $ty:ty $(= $default:expr)?),* $(,)? })*) => {$(
        #[ustruct(module = "Samples")]
        #[derive(Debug, PartialEq)]
        pub struct $name { $(#[uproperty($(default = $default)?)] pub $field: $ty),* }
    )*};
}

mod clipboard;
mod config;
mod rows;
mod tables;

/// The file as it is, and with Windows line ends.
fn sample(name: &str) -> [Vec<u8>; 2] {
    let folder = std::env::var_os("UOBJECT_SAMPLES").expect("UOBJECT_SAMPLES names a folder");
    let bytes = std::fs::read(std::path::Path::new(&folder).join(name)).unwrap();
    let windows = match String::from_utf8(bytes.clone()) {
        Ok(text) => text.replace('\n', "\r\n").into_bytes(),
        Err(_) => super::utf16(&encoding_rs::UTF_16LE.decode(&bytes).0.replace('\n', "\r\n")),
    };
    [bytes, windows]
}
