//! Compile time: a crate of 500 structs of ten fields, annotated for each contender.
//!
//! The crates are generated beside this program's own build, and built by Cargo in the dev profile.

use std::fmt::Write as _;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use uobject_benches::{Case, Target};

const STRUCTS: usize = 500;

const FIELDS: [(&str, &str); 10] = [
    ("id", "u64"),
    ("name", "String"),
    ("health", "i32"),
    ("speed", "f32"),
    ("alive", "bool"),
    ("tags", "Vec<u32>"),
    ("target", "Option<u64>"),
    ("weight", "f64"),
    ("level", "u8"),
    ("position", "Position"),
];

struct Subject {
    name: &'static str,
    dependency: &'static str,
    on_struct: &'static str,
    on_field: &'static str,
}

const UOBJECT: &str = concat!("uobject = { path = '", env!("CARGO_MANIFEST_DIR"), "/../runtime' }");

/// The peers get only their own derive. Ours also gets `Default` and `Clone`, and the second has
/// specifiers to check and record.
const SUBJECTS: [Subject; 5] = [
    Subject {
        name: "uobject",
        dependency: UOBJECT,
        on_struct: "#[uobject::ustruct]",
        on_field: "#[uproperty]",
    },
    Subject {
        name: "uobject-specifiers",
        dependency: UOBJECT,
        on_struct: "#[uobject::ustruct(blueprint_type)]",
        on_field: "#[uproperty(edit_anywhere, blueprint_read_write, category = \"Stats\")]",
    },
    Subject {
        name: "facet",
        dependency: "facet = '0.50.0-rc.7'",
        on_struct: "#[derive(facet::Facet)]",
        on_field: "",
    },
    Subject {
        name: "serde",
        dependency: "serde = { version = '1', features = ['derive'] }",
        on_struct: "#[derive(serde::Serialize, serde::Deserialize)]",
        on_field: "",
    },
    Subject {
        name: "bevy_reflect",
        dependency: "bevy_reflect = { version = '0.20', default-features = false, features = ['std'] }",
        on_struct: "#[derive(bevy_reflect::Reflect)]",
        on_field: "",
    },
];

const WITHOUT_FEATURES: Subject = Subject {
    name: "uobject-no-default-features",
    dependency: concat!(
        "uobject = { default-features = false, path = '",
        env!("CARGO_MANIFEST_DIR"),
        "/../runtime' }"
    ),
    ..SUBJECTS[0]
};

const PEERS: [&str; 3] = ["facet", "serde", "bevy_reflect"];

fn workplace() -> PathBuf {
    let program = std::env::current_exe().expect("the benchmark's own path");
    program.with_file_name("compile-time")
}

impl Subject {
    fn source(&self, structs: usize) -> String {
        let mut source = String::new();
        let mut declare = |name: &str, fields: &[(&str, &str)]| {
            writeln!(source, "{}\npub struct {name} {{", self.on_struct).unwrap();
            for (field, ty) in fields {
                writeln!(source, "    {} pub {field}: {ty},", self.on_field).unwrap();
            }
            source.push_str("}\n");
        };
        declare("Position", &[("x", "f32"), ("y", "f32"), ("z", "f32")]);
        (0..structs).for_each(|index| declare(&format!("Record{index}"), &FIELDS));
        source
    }

    /// Writes the crate, which locks the versions that the other benchmarks use.
    fn write(&self, structs: usize) -> PathBuf {
        let root = workplace().join(self.name);
        fs::create_dir_all(root.join("src")).unwrap();
        let manifest = format!(
            "[workspace]\n[package]\nname = 'subject'\nedition = '2024'\n[dependencies]\n{}\n",
            self.dependency
        );
        fs::write(root.join("Cargo.toml"), manifest).unwrap();
        fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.lock"), root.join("Cargo.lock"))
            .unwrap();
        fs::write(root.join("src/lib.rs"), self.source(structs)).unwrap();
        root
    }

    /// The seconds that `cargo verb` takes on the crate alone, with nothing of it cached.
    fn seconds(&self, verb: &str) -> f64 {
        cargo(&self.write(0), &[verb]);
        let root = self.write(STRUCTS);
        cargo(&root, &["clean", "--package", "subject"]);
        cargo(&root, &[verb]).0
    }

    fn seconds_from_nothing(&self) -> f64 {
        let root = self.write(0);
        cargo(&root, &["fetch"]);
        cargo(&root, &["clean"]);
        // Cargo builds a crate from a registry without incremental data, but ours is given by path.
        cargo(&root, &["build", "--config=profile.dev.incremental=false"]).0
    }

    /// Runs of white space count as one byte, since the printer indents generously.
    fn expanded_bytes_a_struct(&self) -> f64 {
        let size = |structs| {
            let arguments = ["rustc", "--profile=check", "--", "-Zunpretty=expanded"];
            let (_, expanded) = cargo(&self.write(structs), &arguments);
            expanded.split_whitespace().map(|word| word.len() + 1).sum::<usize>()
        };
        (size(10) - size(0)) as f64 / 10.0
    }
}

/// Runs Cargo, and returns its seconds and its output.
fn cargo(root: &Path, arguments: &[&str]) -> (f64, String) {
    let mut command = Command::new(env!("CARGO"));
    command.args(arguments).current_dir(root).env("CARGO_TARGET_DIR", root.join("target"));
    // Lets a stable compiler print the expansion of this one crate.
    command.env("RUSTC_BOOTSTRAP", "subject");
    let start = Instant::now();
    let output = command.output().expect("cargo runs");
    let seconds = start.elapsed().as_secs_f64();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    (seconds, String::from_utf8_lossy(&output.stdout).into_owned())
}

fn case(
    title: &str,
    unit: &'static str,
    rounds: usize,
    measure: fn(&Subject) -> f64,
) -> Case<'static> {
    let case = Case::new(title).unit(unit).rounds(rounds);
    SUBJECTS
        .iter()
        .fold(case, |case, subject| case.contender(subject.name, move || measure(subject)))
}

fn check() {
    case("cargo check of 500 structs", "s", 3, |subject| subject.seconds("check"))
        .target("uobject-specifiers", Target::Faster(3.0), &PEERS)
        .target("uobject", Target::Faster(3.0), &PEERS)
        .run();
}

fn build() {
    case("cargo build of 500 structs", "s", 3, |subject| subject.seconds("build"))
        .target("uobject-specifiers", Target::Faster(3.0), &PEERS)
        .target("uobject", Target::Faster(3.0), &PEERS)
        .run();
}

fn cold() {
    let subjects = SUBJECTS.iter().filter(|it| ["uobject", "bevy_reflect"].contains(&it.name));
    let case = Case::new("Cold build of the library").unit("s").rounds(3);
    subjects
        .chain([&WITHOUT_FEATURES])
        .fold(case, |case, it| case.contender(it.name, move || it.seconds_from_nothing()))
        .target("uobject", Target::Within(1.1), &["bevy_reflect"])
        .target(WITHOUT_FEATURES.name, Target::Within(0.7), &["bevy_reflect"])
        .run();
}

fn size() {
    case("Expanded source of one struct", "bytes", 1, Subject::expanded_bytes_a_struct).run();
}

fn main() {
    uobject_benches::main(&[("check", check), ("build", build), ("cold", cold), ("size", size)]);
}
