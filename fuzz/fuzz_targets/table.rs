//! The readers of CSV and JSON tables.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| uobject_fuzz::text::table(input));
