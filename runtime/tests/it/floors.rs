//! Imports point down the floors of `docs/architecture.md`, and unsafe code stays in its two rooms.

use std::path::{Path, PathBuf};

/// From the ground up. Modules on one floor may use each other.
const FLOORS: &[&[&str]] = &[
    &["error", "name"],
    &["reflect"],
    &["store"],
    &["gc"],
    &["heap"],
    &["serial", "call"],
    &["world"],
    &["asset", "script"],
    &["edit"],
];

/// These only gather the others.
const ROOF: &[&str] = &["lib", "prelude", "attributes", "private"];

/// Each file of the library, with its top-level module and its code without comments.
fn sources() -> Vec<(PathBuf, String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("core/src");
    let (mut pending, mut files) = (vec![root.clone()], Vec::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let top = Path::new(path.strip_prefix(&root).unwrap().iter().next().unwrap());
            let module = top.file_stem().unwrap().to_str().unwrap().to_owned();
            let text = std::fs::read_to_string(&path).unwrap();
            let code: Vec<_> =
                text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            files.push((path, module, code.join("\n")));
        }
    }
    files
}

fn floor_of(module: &str) -> Option<usize> {
    FLOORS.iter().position(|floor| floor.contains(&module))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The words of the path, or the group of paths, that `text` starts with.
fn first_words(text: &str) -> Vec<&str> {
    match text.strip_prefix('{') {
        Some(group) => group
            .split(';')
            .next()
            .unwrap()
            .split(',')
            .filter_map(|path| words(path).next())
            .collect(),
        None => words(text).take(1).collect(),
    }
}

#[test]
fn imports_point_down() {
    let sources = sources();
    // A name at the crate's root belongs to the floor that it is exported from.
    let mut homes = std::collections::HashMap::new();
    for (.., code) in sources.iter().filter(|(_, module, _)| module == "lib" || module == "prelude")
    {
        for export in code.split("pub use ").skip(1) {
            let mut names =
                words(export.split(';').next().unwrap()).filter(|&word| word != "crate");
            if let Some(floor) = names.next().and_then(floor_of) {
                homes.extend(names.map(|name| (name, floor)));
            }
        }
    }
    let mut faults = Vec::new();
    for (path, module, code) in sources.iter().filter(|(_, module, _)| !ROOF.contains(&&**module)) {
        let own = floor_of(module).unwrap_or_else(|| panic!("give `{module}` a floor"));
        for name in code.split("crate::").skip(1).flat_map(first_words) {
            if floor_of(name).or_else(|| homes.get(name).copied()).is_some_and(|floor| floor > own)
            {
                faults.push(format!("{} uses `{name}`", path.display()));
            }
        }
    }
    assert!(homes.contains_key("Heap") && faults.is_empty(), "{faults:#?}");
}

#[test]
fn only_two_modules_allow_unsafe_code() {
    let allowing = sources().into_iter().filter(|(.., code)| code.contains("unsafe_code"));
    let modules: std::collections::BTreeSet<_> = allowing.map(|(_, module, _)| module).collect();
    assert_eq!(Vec::from_iter(modules), ["reflect", "store"]);
}
