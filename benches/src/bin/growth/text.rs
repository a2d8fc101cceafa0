//! Tables, object text and config.

use uobject::Result;
use uobject::prelude::*;

use crate::Case;
use crate::meter::{constant, each, whole};
use crate::types::{Item, Row, Settings, items, rows};

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|at| line(at) + "\n").collect()
}

fn config(lines: &str) -> Result<Config> {
    let mut config = Config::new();
    config.add(ConfigLayer::User, "Game", format!("[/Script/Growth.Settings]\n{lines}"))?;
    Ok(config)
}

pub const CASES: &[Case] = &[
    ("table to CSV and back", 10_000, |n| {
        let table = rows(n);
        whole(n, || DataTable::<Row>::from_csv(table.to_csv()?.as_bytes()))
    }),
    ("table to JSON and back", 10_000, |n| {
        let table = rows(n);
        whole(n, || DataTable::<Row>::from_json(table.to_json()?.as_bytes()))
    }),
    ("table with a fault in each row", 10_000, |n| {
        let csv = format!("---,weight\n{}", lines(n, |at| format!("Key{},heavy", at / 2)));
        whole(n, || Ok(DataTable::<Row>::from_csv(csv.as_bytes()).err().unwrap().to_string()))
    }),
    ("table with many unknown columns", 1_000, |n| {
        let (names, cells) = (lines(n, |at| format!(",c{at}")).replace('\n', ""), ",1".repeat(n));
        let csv = format!("---,weight{names}\nAxe,1{cells}\n");
        whole(n, || DataTable::<Row>::from_csv(csv.as_bytes()))
    }),
    ("DataTable::add, get and rename", 10_000, |n| {
        let mut table = rows(n);
        constant(|at| {
            table.add(format!("New{at}"), Row::default())?;
            table.rename(format!("Key{at}"), format!("Renamed{at}"))?;
            Ok(table.get("Missing").is_none())
        })
    }),
    ("DataTable::remove, each from the front", 5_000, |n| {
        let mut table = rows(n);
        each(n, |at| Ok(table.remove(format!("Key{at}")).unwrap()))
    }),
    ("RowHandle::find of a missing row", 10_000, |n| {
        let mut heap = Heap::new();
        let handle = RowHandle::<Row>::new(heap.add(DataTableAsset::new(rows(n))), "Missing");
        constant(|_| Ok(handle.find(&heap).is_err()))
    }),
    ("copy_objects and paste_objects", 2_000, |n| {
        let (mut heap, _, all) = items(n);
        let ids: Vec<_> = all.iter().map(|&it| ObjectId::from(it)).collect();
        whole(n, || heap.paste_objects(heap.copy_objects(&ids)?.as_bytes(), &LoadOptions::new()))
    }),
    ("paste a list with a line for each element", 5_000, |n| {
        let elements = lines(n, |at| format!("Levels({at})=1"));
        let text = format!("Begin Object Class=Item Name=A\n{elements}End Object\n");
        let mut heap = Heap::new();
        whole(n, || heap.load::<Item>(text.as_bytes()))
    }),
    ("load_config, a long list", 2_000, |n| {
        let text =
            lines(n, |at| format!("+Maps=M{at}")) + &lines(n / 2, |at| format!("-Maps=M{at}"));
        let mut heap = Heap::new();
        whole(n, || heap.load_config(config(&text)?))
    }),
    ("load_config, many sections and keys", 2_000, |n| {
        let text =
            lines(n, |at| format!("Unknown{at}=1")) + &lines(n, |at| format!("[S{at}]\nA=1"));
        let mut heap = Heap::new();
        whole(n, || heap.load_config(config(&text)?))
    }),
    ("save_config, a long list", 2_000, |n| {
        let mut heap = Heap::new();
        heap.load_config(config(&lines(n, |at| format!("+Maps=M{at}")))?)?;
        let settings = heap.new_object::<Settings>(heap.transient());
        heap[settings].maps.reverse();
        whole(n, || heap.save_config(settings))
    }),
    ("save_config and reload_config in a large heap", 20_000, |n| {
        let (mut heap, ..) = items(n);
        heap.load_config(config("Volume=1")?)?;
        let settings = heap.new_object::<Settings>(heap.transient());
        constant(|_| {
            heap[settings].volume += 1;
            heap.save_config(settings)?;
            heap.reload_config(settings)
        })
    }),
];
