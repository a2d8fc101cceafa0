//! Saving and loading, in the binary and JSON formats.

mod bindings;
mod change;
mod faults;
mod golden;
pub(crate) mod golden_assets;
mod graphs;
mod losses;
mod model;
mod newtypes;
mod options;
mod unknown;
mod values;

use uobject::prelude::*;
use uobject::serial::{Archive, Limits, NoteKind};

const FORMATS: [Format; 2] = [Format::Binary, Format::Json];

fn write<T: Reflect>(value: &T, format: Format) -> Vec<u8> {
    uobject::serial::save_value(value, &format.into()).unwrap()
}

fn read<T: Reflect>(bytes: &[u8]) -> uobject::Result<Imported<T>> {
    uobject::serial::load_value(bytes, &LoadOptions::new())
}

fn convert(bytes: &[u8], format: Format) -> Vec<u8> {
    Archive::parse(bytes, Limits::new()).unwrap().convert(format).unwrap()
}

/// A value as binary, as JSON, and as binary made from that JSON.
fn encodings<T: Reflect>(value: &T) -> [Vec<u8>; 3] {
    let json = write(value, Format::Json);
    [write(value, Format::Binary), convert(&json, Format::Binary), json]
}

/// The kind and property path of each loss.
fn losses(report: &Report) -> Vec<(NoteKind, &str)> {
    report.losses().map(|note| (note.kind(), note.property_path().unwrap_or_default())).collect()
}

/// Gives a binary file the checksum of its present content.
fn reseal(file: &mut [u8]) {
    let (content, checksum) = file.split_last_chunk_mut::<4>().unwrap();
    *checksum = crc32fast::hash(content).to_le_bytes();
}

fn on_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(256 * 1024).spawn(work).unwrap().join().unwrap();
}
