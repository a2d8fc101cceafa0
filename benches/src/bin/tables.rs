//! Importing a data table, beside the `csv` crate with serde.

use std::fmt::Write;

use serde::Deserialize;
use uobject::prelude::*;
use uobject_benches::{Case, Target, time};

#[uenum]
#[derive(Deserialize, PartialEq)]
enum Slot {
    Weapon,
    Armour,
    Ring,
    Potion,
}

#[ustruct]
struct Item {
    #[uproperty]
    title: String,
    #[uproperty]
    slot: Slot,
    #[uproperty]
    price: i32,
    #[uproperty]
    max_stack: u32,
    #[uproperty]
    weight: f32,
    #[uproperty]
    speed: f32,
    #[uproperty]
    tradeable: bool,
    #[uproperty]
    description: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
#[allow(dead_code, reason = "reading them is the work")]
struct SerdeItem {
    name: String,
    title: String,
    slot: Slot,
    price: i32,
    max_stack: u32,
    weight: f32,
    speed: f32,
    tradeable: bool,
    description: String,
}

/// A table whose row names are new to the process unless `series` has been used before.
fn file(series: &str, rows: usize) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = "Name,Title,Slot,Price,MaxStack,Weight,Speed,Tradeable,Description\n".to_owned();
    for row in 0..rows {
        let slot = ["Weapon", "Armour", "Ring", "Potion"][random.usize(..4)];
        let (stack, weight, speed) = (random.u32(1..100), random.f32() * 50.0, random.f32() * 2.0);
        _ = write!(text, "Item_{series}_{row},Item number {row},{slot},{row},{stack},");
        _ = writeln!(text, "{weight:.2},{speed:.3},{},\"Old, but sound.\"", random.bool());
    }
    text
}

fn ours(text: &str, rows: usize) -> f64 {
    let (figure, table) = time(rows, || DataTable::<Item>::from_csv(text.as_bytes()).unwrap());
    assert!(table.report.is_empty());
    assert!(table.value.rows().iter().map(|item| item.price).eq(0..rows as i32));
    figure
}

fn theirs(text: &str, rows: usize) -> f64 {
    let read = || csv::Reader::from_reader(text.as_bytes()).into_deserialize().collect();
    let (figure, table): (_, Result<Vec<SerdeItem>, _>) = time(rows, read);
    assert!(table.unwrap().iter().map(|item| item.price).eq(0..rows as i32));
    figure
}

/// A first import interns every row name, and a later one finds them.
fn import() {
    const ROWS: usize = 100_000;
    let (text, mut series) = (file("a", ROWS), 0..);
    ours(&text, ROWS);
    Case::new("Import 100,000 rows")
        .contender("csv + serde", || theirs(&text, ROWS))
        .contender("uobject, new names", || {
            ours(&file(&series.next().unwrap().to_string(), ROWS), ROWS)
        })
        .contender("uobject, known names", || ours(&text, ROWS))
        .target("uobject, new names", Target::Within(2.0), &["csv + serde"])
        .target("uobject, known names", Target::Within(2.0), &["csv + serde"])
        .run();
}

/// In linear time, a row of a large table costs what one of a small table does, but for the cache.
fn million() {
    let mut series = ('a'..='z').map(String::from);
    let mut small = 0..;
    let large = file("z", 1_000_000);
    Case::new("Import 1,000,000 rows with new names")
        .rounds(3)
        .contender("100,000 rows", || {
            ours(&file(&small.next().unwrap().to_string(), 100_000), 100_000)
        })
        .contender("1,000,000 rows", || ours(&file(&series.next().unwrap(), 1_000_000), 1_000_000))
        .contender("csv + serde, 1,000,000 rows", || theirs(&large, 1_000_000))
        .target("1,000,000 rows", Target::Within(2.0), &["100,000 rows"])
        .run();
}

fn main() {
    uobject_benches::main(&[("import", import), ("million", million)]);
}
