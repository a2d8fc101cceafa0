//! The reader of `Begin Object` blocks.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| uobject_fuzz::text::object_text(input));
