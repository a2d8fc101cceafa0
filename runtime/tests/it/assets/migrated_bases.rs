//! `migrate` hooks that combine an override with what the object inherits.

use std::fs;

use uobject::prelude::*;
use uobject::serial::{Archive, Limits};
use uobject::{ErrorKind, InstancedStruct};

use super::prefabs::*;

#[ustruct(module = "Variants", version = 2, migrate = from_sides)]
struct VrPlot {
    #[uproperty]
    area: u32,
    #[uproperty]
    price: u32,
    #[uproperty]
    tax: u32,
    #[uproperty]
    rate: u32,
}

fn from_sides(plot: &mut VrPlot, old: &mut OldFields<'_>) -> uobject::Result<()> {
    plot.area = old.get::<u32>("width")? * old.get::<u32>("depth")?;
    plot.price = old.get::<u32>("dollars")? * 100;
    plot.tax = old.get::<u32>("rooms")? * plot.rate;
    Ok(())
}

#[ustruct(module = "Variants")]
struct VrOldFence {
    #[uproperty]
    posts: u32,
    #[uproperty]
    metres: u32,
}

#[uclass(module = "Variants", version = 2, migrate = from_fence)]
struct VrFarm {
    #[uproperty]
    plot: VrPlot,
    #[uproperty]
    extra: InstancedStruct,
    #[uproperty]
    stats: VrStats,
}

fn from_fence(farm: &mut VrFarm, old: &mut OldFields<'_>) -> uobject::Result<()> {
    let fence = old.get::<VrOldFence>("fence")?;
    farm.stats.armor = (fence.metres / fence.posts) as i32;
    Ok(())
}

const PLOT: &str = r#""$version": 1, "width": 2, "depth": 3, "dollars": 4, "rooms": 5, "rate": 6"#;

/// Old is a base of `version`. Middle is a variant of it, and Young one of that.
fn farms(format: Format, version: u32, middle: &str, young: &str) -> Project {
    let it = Project::empty(format);
    let fence = if version == 1 { r#""fence": {"posts": 4, "metres": 40},"# } else { "" };
    let old = format!(
        r#""plot": {{{PLOT}}}, "extra": {{"$type": "/Script/Variants.VrPlot", {PLOT}}}, {fence}
           "stats": {{"luck": 7}}"#
    );
    for (name, base, values) in
        [("Old", "", &*old), ("Middle", "Old", middle), ("Young", "Middle", young)]
    {
        let link = format!(r#""inherits": {{"$import": "/Game/{base}.{base}"}},"#);
        let (link, comma) =
            (if base.is_empty() { "" } else { &link }, if values.is_empty() { "" } else { "," });
        let text = format!(
            r#"{{"$uobject": 2, "root": {{"$ref": "P"}}, "objects": {{
            "P": {{"class": "/Script/CoreUObject.Package", "name": "/Game/{name}",
                  "values": {{"assets": [{{"$ref": "F"}}]}}}},
            "F": {{"class": "/Script/Variants.VrFarm", "name": "{name}", "outer": "P", {link}
                  "values": {{"$version": {version}{comma} {values}}}}}}}}}"#
        );
        let file = Archive::parse(text.as_bytes(), Limits::new()).unwrap().convert(format);
        fs::write(it.path(name), file.unwrap()).unwrap();
    }
    it
}

fn plot(fields: &str) -> String {
    format!(r#""plot": {{"$version": 1, {fields}}}"#)
}

fn resave(it: &mut Project, name: &str) {
    let package = it.package(name);
    it.heap.save_package(package).unwrap();
    it.reopen();
}

/// Checks Young's one override, before and after it is saved in today's version.
#[track_caller]
fn assert_overrides(it: &mut Project, path: &str, value: &str) {
    for _ in 0..2 {
        assert!(!it.heap.load_package("/Game/Young").unwrap().report.has_losses());
        let farm = it.heap.load_object::<VrFarm>("/Game/Young.Young").unwrap();
        let found = format!("{:?}", it.heap.object(farm).unwrap().at(path).unwrap());
        assert_eq!((it.heap.overrides(farm), &*found), (vec![path.to_owned()], value));
        assert_eq!(it.heap[farm].stats.luck, 7);
        resave(it, "Young");
    }
}

#[test]
fn a_hook_reads_what_the_bases_saved() {
    let payload = r#""extra": {"$type": "/Script/Variants.VrPlot", "$partial": true, "$version": 1, "width": 10}"#;
    for (version, middle, young, path, value) in [
        (2, "", &*plot(r#""width": 10"#), "plot.area", "30"),
        (2, &*plot(r#""depth": 7"#), &plot(r#""width": 10"#), "plot.area", "70"),
        (2, "", &plot(r#""width": 2"#), "plot.area", "6"),
        (2, "", &plot(r#""rooms": 2"#), "plot.tax", "12"),
        (2, "", payload, "extra.area", "30"),
        (1, "", &plot(r#""depth": 1"#), "plot.area", "2"),
        (1, "", r#""fence": {"metres": 80}"#, "stats.armor", "20"),
        (1, r#""fence": {"posts": 2}"#, r#""fence": {"metres": 80}"#, "stats.armor", "40"),
    ] {
        for (format, first) in FORMATS.into_iter().zip(["Young", "Old"]) {
            let mut it = farms(format, version, middle, young);
            it.package(first);
            assert_overrides(&mut it, path, value);
        }
    }
}

#[test]
fn what_needs_no_old_value_of_the_base_is_migrated_after_that_was_saved() {
    for (fields, path, value) in [
        (r#""dollars": 9"#, "plot.price", "900"),
        (r#""dollars": 0"#, "plot.price", "0"),
        (r#""width": 5, "depth": 5"#, "plot.area", "25"),
        (r#""rooms": 2"#, "plot.tax", "12"),
    ] {
        let mut it = farms(Format::Json, 2, "", &plot(fields));
        resave(&mut it, "Old");
        assert_overrides(&mut it, path, value);
    }
}

#[test]
fn what_needs_an_old_value_that_is_gone_is_refused_until_it_is_back() {
    for (version, young, path, value, cause) in [
        (2, &*plot(r#""width": 10"#), "plot.area", "30", "`depth`"),
        (1, r#""fence": {"metres": 80}"#, "stats.armor", "20", "inherits"),
    ] {
        for is_missing in [false, true] {
            let mut it = farms(Format::Json, version, "", young);
            let old = it.file("Old");
            resave(&mut it, "Old");
            if is_missing {
                fs::remove_file(it.path("Old")).unwrap();
            }
            let error = it.heap.load_package("/Game/Young").unwrap_err();
            assert_eq!((error.kind(), error.property_path()), (ErrorKind::DataLoss, Some(path)));
            assert!(
                error.message().contains(cause) && error.message().contains("old file"),
                "{error}"
            );
            assert!(it.heap.find::<Package>("/Game/Young").is_none());
            fs::write(it.path("Old"), old).unwrap();
            assert_overrides(&mut it, path, value);
        }
    }
}

#[test]
fn an_override_that_no_hook_reads_is_kept_and_one_that_does_not_fit_is_inherited() {
    let mut it = farms(Format::Json, 2, "", &plot(r#""width": 10, "well": 1"#));
    let farm = it.heap.load_object::<VrFarm>("/Game/Young.Young").unwrap();
    let unknown = it.heap.unknown_data(farm).unwrap();
    assert_eq!(Vec::from_iter(unknown.iter().map(|it| &*it.property_path)), ["plot.well"]);
    resave(&mut it, "Young");
    assert!(String::from_utf8(it.file("Young")).unwrap().contains("\"well\": 1"));

    let mut it = farms(Format::Json, 1, "", r#""stats": {"luck": "high"}"#);
    assert!(it.heap.load_package("/Game/Young").unwrap().report.has_losses());
    let farm = it.heap.load_object::<VrFarm>("/Game/Young.Young").unwrap();
    assert_eq!((it.heap[farm].stats.luck, it.heap.overrides(farm).len()), (7, 0));
}
