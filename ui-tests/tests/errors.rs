//! Each file under `cases/` must fail `cargo check` with exactly the errors in its `.stderr`.
//!
//! After changing a message, run this with `TRYBUILD=overwrite` and read the difference.

#[rustversion::attr(
    not(stable(1.95)),
    ignore = "the snapshots hold the wording of Rust 1.95; run `cargo +1.95.0 test`"
)]
#[test]
fn errors_read_as_recorded() {
    trybuild::TestCases::new().compile_fail("cases/*/*.rs");
}

#[test]
fn the_readme_shows_a_real_error() {
    let recorded = include_str!("../cases/readme/item.stderr");
    let shown = recorded.replace("cases/readme/item.rs", "src/main.rs");
    assert!(include_str!("../../README.md").contains(&shown));
}
