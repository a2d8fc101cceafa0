//! Unreal's text files: property text, object text, tables and config.

mod changes;
mod config;
mod config_lines;
mod config_saving;
mod deltas;
mod encodings;
mod literals;
mod misreads;
mod objects;
mod refusals;
mod round_trips;
mod samples;
mod spreadsheets;
mod table_assets;
mod table_versions;
mod tables;
mod unreal_literals;
mod versions;

use uobject::Position;
use uobject::prelude::*;
use uobject::serial::NoteKind;

#[track_caller]
fn assert_says(message: impl std::fmt::Display, parts: &[&str]) {
    let message = message.to_string();
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in: {message}");
    }
}

fn line_of(position: Option<Position>) -> usize {
    match position {
        Some(Position::Text { line, .. }) => line,
        other => panic!("{other:?} is not a line"),
    }
}

fn kinds(report: &Report) -> Vec<NoteKind> {
    report.iter().map(|note| note.kind()).collect()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[uenum(module = "Text")]
#[derive(Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum TxElement {
    None,
    Fire,
    #[umeta(display_name = "Ice (cold)")]
    Frost,
    ChainLightning,
}

#[ustruct(module = "Text")]
#[derive(Debug, PartialEq)]
pub struct TxEffect {
    #[uproperty]
    pub power: i32,
}

#[ustruct(module = "Text", extends = TxEffect)]
#[derive(Debug, PartialEq)]
pub struct TxBurn {
    #[uproperty]
    pub seconds: f32,
    #[uproperty]
    pub then: InstancedStruct<TxEffect>,
}

fn burn(power: i32, then: InstancedStruct<TxEffect>) -> InstancedStruct<TxEffect> {
    InstancedStruct::new(TxBurn { base: TxEffect { power }, seconds: 1.5, then })
}

#[uclass(module = "Text", extends = DataAsset)]
pub struct TxIcon {
    #[uproperty]
    pub size: i32,
}
