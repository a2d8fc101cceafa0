//! Saving and loading in memory.

use uobject::Result;
use uobject::prelude::*;

use crate::Case;
use crate::meter::{Cost, constant, whole};
use crate::types::{Item, Row, items, large_item};

fn round_trip(count: usize, options: SaveOptions) -> Result<Cost> {
    let (mut heap, item) = large_item(count);
    whole(count, || heap.load::<Item>(&heap.save_with(item, &options)?))
}

pub const CASES: &[Case] = &[
    ("save and load, binary", 5_000, |n| round_trip(n, Format::Binary.into())),
    ("save and load, JSON", 5_000, |n| round_trip(n, Format::Json.into())),
    ("save and load, object text", 2_000, |n| round_trip(n, Format::Text.into())),
    ("save and load a delta", 5_000, |n| round_trip(n, SaveOptions::new(Format::Binary).delta())),
    ("save and load a chain", 5_000, |n| {
        let (mut heap, _, all) = items(n);
        all.windows(2).for_each(|pair| heap[pair[0]].others.push(pair[1]));
        whole(n, || heap.load::<Item>(&heap.save(all[0], Format::Json)?))
    }),
    ("save and load one object of many", 20_000, |n| {
        let (mut heap, _, all) = items(n);
        constant(|at| heap.load::<Item>(&heap.save(all[n - 1 - at], Format::Binary)?))
    }),
    ("load into an existing object", 5_000, |n| {
        let (mut heap, item) = large_item(n);
        let bytes = heap.save(item, Format::Binary)?;
        whole(n, || heap.load_with::<Item>(&bytes, &LoadOptions::new().existing(item)))
    }),
    ("load many unknown fields", 5_000, |n| {
        let fields: Vec<_> = (0..n).map(|at| format!("\"gone{at}\": 1")).collect();
        let json = format!("{{{}}}", fields.join(","));
        whole(n, || uobject::serial::load_value::<Row>(json.as_bytes(), &LoadOptions::new()))
    }),
    ("load under many redirects", 2_000, |n| {
        let (mut heap, item) = large_item(1);
        let bytes = heap.save(item, Format::Binary)?;
        for at in 0..n {
            heap.redirects_mut().add_package(&format!("/Game/Old{at}"), &format!("/Game/New{at}"));
        }
        constant(|_| heap.load::<Item>(&bytes))
    }),
    ("to_bytes, to_json and to_text, and back", 10_000, |n| {
        let rows: Vec<_> = (0..n as i32).map(|weight| Row { weight }).collect();
        whole(n, || {
            uobject::from_bytes::<Vec<Row>>(&uobject::to_bytes(&rows)?)?;
            uobject::from_json::<Vec<Row>>(&uobject::to_json(&rows)?)?;
            uobject::from_text::<Vec<Row>>(&uobject::to_text(&rows)?)
        })
    }),
    ("a load that fails, in a large heap", 20_000, |n| {
        let (mut heap, _, all) = items(n);
        let json = String::from_utf8(heap.save(all[0], Format::Json)?).unwrap();
        let options = LoadOptions::new().strict();
        let json = json.replacen("\"power\"", "\"gone\"", 1);
        constant(|_| Ok(heap.load_with::<Item>(json.as_bytes(), &options).err().unwrap()))
    }),
];
