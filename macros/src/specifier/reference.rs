//! Keeps the tables of `docs/specifiers.md` equal to the specifier table.

use std::fmt::Write;

use super::spec::Place;
use super::{Spec, Target, table};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/specifiers.md");
const MARK: &str = "<!-- The rest is generated from macros/src/specifier/table. -->\n";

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
        rows.sort_by_key(|spec| (spec.effect.is_none(), spec.place == Place::Meta));
        for spec in rows {
            let effect = spec.effect.unwrap_or("Recorded only.").replace('|', "\\|");
            let also = if spec.place == Place::Either { " Also inside `meta`." } else { "" };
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
        "the page is stale; run `UPDATE_DOCS=1 cargo test -p uobject-macros`"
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

#[test]
fn the_usage_of_every_row_parses() {
    for (_, target) in SECTIONS {
        for spec in table::of(target) {
            let errors = crate::errors::Errors::collect(|errors| {
                let parsed =
                    super::Specifiers::parse(spec.usage().parse().unwrap(), target, errors);
                assert!(parsed.get(spec.name).is_some(), "{}", spec.name);
                proc_macro2::TokenStream::new()
            });
            assert!(errors.is_empty(), "{errors}");
        }
    }
}
