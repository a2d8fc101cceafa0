//! The binary reader, behind a length and a checksum that are always right.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut file = input.to_vec();
    if file.len() >= 32 {
        let (length, covered) = (file.len() as u64, file.len() - 4);
        file[..8].copy_from_slice(b"\x89UOB\r\n\x1a\n");
        file[8..16].copy_from_slice(&length.to_le_bytes());
        let checksum = crc32fast::hash(&file[..covered]);
        file[covered..].copy_from_slice(&checksum.to_le_bytes());
        uobject_fuzz::check(&file);
    }
});
