//! Checked edits, propagation and undo.

mod assets;
mod clipboard;
mod conditions;
mod describe;
mod elements;
mod inline;
mod keys;
mod long;
mod memory;
mod outside;
mod propagation;
mod random;
mod references;
mod rules;
mod soft;
mod structs;
mod types;
mod undo;
mod values;
