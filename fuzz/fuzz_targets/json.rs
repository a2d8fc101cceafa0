//! The JSON reader.

#![no_main]

use uobject::Format;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if Format::detect(input) == Format::Json {
        uobject_fuzz::check(input);
    }
});
