//! The reader and writer of config files.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| uobject_fuzz::text::ini(input));
