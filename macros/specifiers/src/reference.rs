//! Keeps the tables of `docs/specifiers.md` equal to the specifier table.

use std::fmt::Write;

use crate::{Placement, Spec, Target, table};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/specifiers.md");
const MARK: &str = "<!-- The rest is generated from macros/specifiers/src/table. -->\n";

const SECTIONS: [(&str, Target); 8] = [
    ("Classes", Target::Class),
    ("Structs", Target::Struct),
    ("Enums", Target::Enum),
    ("Variants", Target::Variant),
    ("Properties", Target::Property),
    ("Functions", Target::Function),
    ("Parameters", Target::Param),
    ("Interfaces", Target::Interface),
];

fn tables() -> String {
    let mut page = String::new();
    for (title, target) in SECTIONS {
        writeln!(
            page,
            "\n## {title}\n\n| In `#[{}(..)]` | Effect |\n|---|---|",
            target.attribute()
        )
        .unwrap();
        let mut rows: Vec<&Spec> = table::of(target).collect();
        rows.sort_by_key(|spec| (spec.is_recorded_only, spec.place == Placement::Meta));
        for spec in rows {
            let effect = if spec.is_recorded_only { "Recorded only." } else { spec.effect };
            let effect = effect.replace('|', "\\|");
            let also = if spec.place == Placement::Either { " Also inside `meta`." } else { "" };
            writeln!(page, "| `{}` | {effect}{also} |", spec.usage()).unwrap();
        }
    }
    page
}

#[test]
fn the_reference_page_matches_the_table() {
    let page = std::fs::read_to_string(PAGE).unwrap().replace("\r\n", "\n");
    let (prose, _) = page.split_once(MARK).expect("the page has its mark");
    let expected = format!("{prose}{MARK}{}", tables());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return std::fs::write(PAGE, expected).unwrap();
    }
    assert!(
        page == expected,
        "the page is stale; run `UPDATE_DOCS=1 cargo test -p uobject-specifiers`"
    );
}

#[test]
fn no_item_has_two_rows_for_one_name() {
    for (_, target) in SECTIONS {
        for spec in table::of(target) {
            assert!(std::ptr::eq(table::find(spec.name, target).unwrap(), spec), "{}", spec.name);
        }
    }
}
