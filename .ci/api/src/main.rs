//! Prints the public API in a file of rustdoc's JSON, one item a line.

use std::collections::HashSet;

/// Auto traits that no stable program can name.
const UNSTABLE: [&str; 2] = ["core::marker::Freeze for", "core::marker::UnsafeUnpin for"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let json = std::env::args_os().nth(1).ok_or("usage: api-listing RUSTDOC_JSON")?;
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
    let is_trait_impl = |line: &str| line.starts_with("impl") && line.contains(" for ");
    let trait_impls: HashSet<_> =
        api.items().filter(|it| is_trait_impl(&it.to_string())).map(|it| it.id()).collect();

    // An item's members come again under each path that it is exported by.
    let mut seen = HashSet::new();
    for item in api.items() {
        let line = item.to_string();
        let is_implied = line.starts_with("pub fn")
            && item.parent_id().is_some_and(|parent| trait_impls.contains(&parent));
        let is_unstable = UNSTABLE.iter().any(|name| line.contains(name));
        if !is_implied && !is_unstable && seen.insert(line.clone()) {
            println!("{line}");
        }
    }
    Ok(())
}
