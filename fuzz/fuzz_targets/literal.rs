//! The reader of property text.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| uobject_fuzz::text::literal(input));
