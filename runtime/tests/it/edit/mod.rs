//! Checked edits, propagation and undo.

mod assets;
mod clipboard;
mod conditions;
mod describe;
mod elements;
mod inline;
mod kin;
mod long;
mod memory;
mod outside;
mod propagation;
mod random;
mod rules;
mod soft;
mod structs;
mod types;
mod undo;
mod values;
