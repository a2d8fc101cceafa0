//! Imports point down the layers of `docs/architecture.md` and form no cycles, and unsafe code stays
//! in two modules of the core.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

/// The core's modules, lowest first.
const LAYERS: &[&[&str]] = &[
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

/// These only export the others.
const EXPORTS: &[&str] = &["prelude", "attributes", "private"];

/// The path of a module or an item, from the root of its crate.
type ItemPath = Vec<String>;

/// The code of each module of the crate in `folder`, without comments.
fn modules(folder: &str) -> BTreeMap<ItemPath, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).join("src");
    let (mut pending, mut modules) = (vec![root.clone()], BTreeMap::new());
    while let Some(file) = pending.pop() {
        if file.is_dir() {
            pending.extend(file.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if file.extension().is_some_and(|extension| extension == "rs") {
            let relative = file.strip_prefix(&root).unwrap().with_extension("");
            let path = relative.iter().map(|part| part.to_str().unwrap().to_owned());
            let text = std::fs::read_to_string(&file).unwrap();
            let code = Vec::from_iter(text.lines().filter(|it| !it.trim_start().starts_with("//")));
            modules.insert(path.filter(|it| it != "mod" && it != "lib").collect(), code.join("\n"));
        }
    }
    modules
}

/// The paths in `code` that start with `crate` or `super`, with groups such as `a::{b, c}` spread out.
fn paths_in(module: &[String], code: &str) -> Vec<ItemPath> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let starts = code.match_indices("crate::").chain(code.match_indices("super::"));
    let mut paths = Vec::new();
    for (start, _) in starts.filter(|&(start, _)| !code[..start].ends_with(':')) {
        let (mut path, mut groups) = (module.to_vec(), Vec::new());
        for piece in code[start..].split_inclusive(|c| !is_word(c)) {
            match piece.trim_end_matches(|c| !is_word(c)) {
                "" => {}
                "crate" => path.clear(),
                "super" => drop(path.pop()),
                word => path.push(word.to_owned()),
            }
            match piece.chars().last().unwrap() {
                ':' => {}
                '{' => groups.push(path.len()),
                ' ' | '\n' if !groups.is_empty() => {}
                end => {
                    paths.push(path.clone());
                    groups.truncate(groups.len().saturating_sub(usize::from(end == '}')));
                    let Some(&length) = groups.last() else { break };
                    path.truncate(length);
                }
            }
        }
    }
    paths
}

fn layer_of(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

#[test]
fn imports_point_down() {
    let modules = modules("core");
    // A name at the crate's root belongs to the layer that it is exported from.
    let exports = modules[&vec![]].replace("pub use ", "pub use crate::");
    let exports = paths_in(&[], &(exports + &modules[&vec!["prelude".to_owned()]]));
    let homes: HashMap<_, _> =
        exports.iter().filter_map(|path| Some((path.last()?, layer_of(&path[0])?))).collect();
    let mut faults = Vec::new();
    for (module, code) in &modules {
        let Some(top) = module.first().filter(|top| !EXPORTS.contains(&top.as_str())) else {
            continue;
        };
        let own = layer_of(top).unwrap_or_else(|| panic!("give `{top}` a layer"));
        for name in paths_in(module, code).iter().filter_map(|path| path.first()) {
            if layer_of(name).or_else(|| homes.get(name).copied()).is_some_and(|it| it > own) {
                faults.push(format!("{} uses `{name}`", module.join("::")));
            }
        }
    }
    assert!(homes.contains_key(&"Heap".to_owned()) && faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_modules_of_a_folder_import_each_other_in_no_cycle() {
    for folder in ["core", "blueprint", "mass", "../macros", "../macros/specifiers", "../editor"] {
        let modules = modules(folder);
        let mut edges = BTreeSet::new();
        for (module, code) in modules.iter().filter(|it| !it.0.contains(&"tests".to_owned())) {
            let imports = code.split("\nuse ").skip(1).map(|it| it.split_inclusive(';').next());
            let first = code.strip_prefix("use ").map(|it| it.split_inclusive(';').next());
            for path in imports.chain(first).flat_map(|it| paths_in(module, it.unwrap())) {
                let shared = module.iter().zip(&path).take_while(|(a, b)| a == b).count();
                let siblings = module.get(..=shared).zip(path.get(..=shared));
                let siblings = siblings.filter(|&(_, to)| modules.contains_key(to));
                edges.extend(siblings.map(|(from, to)| (from.join("::"), to.join("::"))));
            }
        }
        assert!(!edges.is_empty(), "no import was found in {folder}");
        // An import is in no cycle if nothing leads to it, or nothing on from it.
        loop {
            let (importers, imported): (BTreeSet<_>, BTreeSet<_>) = edges.iter().cloned().unzip();
            let count = edges.len();
            edges.retain(|(from, to)| imported.contains(from) && importers.contains(to));
            if edges.len() == count {
                break;
            }
        }
        assert!(edges.is_empty(), "{folder}: {edges:?}");
    }
}

#[test]
fn only_two_modules_allow_unsafe_code() {
    let allowing = modules("core").into_iter().filter(|(_, code)| code.contains("unsafe_code"));
    let allowing: BTreeSet<_> = allowing.map(|(module, _)| module[0].clone()).collect();
    assert_eq!(Vec::from_iter(allowing), ["reflect", "store"]);
    for folder in [".", "blueprint", "mass"] {
        assert!(modules(folder)[&vec![]].contains("#![forbid(unsafe_code)]"), "{folder}");
    }
}
