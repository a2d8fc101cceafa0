//! Every loss is logged. A logger is global, so this has a program of its own.

use std::sync::Mutex;

use uobject::prelude::*;

struct Warnings(Mutex<Vec<String>>);

impl log::Log for Warnings {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        if (record.target(), record.level()) == ("uobject::serial", log::Level::Warn) {
            self.0.lock().unwrap().push(record.args().to_string());
        }
    }

    fn flush(&self) {}
}

static WARNINGS: Warnings = Warnings(Mutex::new(Vec::new()));

#[ustruct]
struct Cell {
    #[uproperty]
    charge: u8,
}

#[uclass(module = "Log", config = Game)]
struct Torch {
    #[uproperty(config)]
    charge: u8,
}

#[track_caller]
fn assert_logged(expected: &[&str]) {
    let lines = std::mem::take(&mut *WARNINGS.0.lock().unwrap());
    assert_eq!(lines.len(), expected.len(), "{lines:#?}");
    for (line, part) in lines.iter().zip(expected) {
        assert!(line.contains(part), "{part:?} is not in: {line}");
    }
}

#[test]
fn each_reader_logs_each_loss_once_and_nothing_else() -> uobject::Result<()> {
    log::set_logger(&WARNINGS).unwrap();
    log::set_max_level(log::LevelFilter::Warn);
    let mut heap = Heap::new();

    uobject::from_json::<Cell>(r#"{"Charge": 1, "colour": 2}"#)?;
    assert_logged(&["`colour`"]);
    uobject::from_text::<Cell>("(Charge=1,Colour=2)")?;
    assert_logged(&["`Colour`"]);
    uobject::serial::load_value::<Vec<u8>>(
        &uobject::to_bytes(&vec![1u32, 300])?,
        &LoadOptions::new(),
    )?;
    assert_logged(&["`[1]`"]);

    let csv = b"Name,Charge,Colour\nA,1,red\nB,2,blue\n";
    DataTable::<Cell>::from_csv(csv)?;
    heap.import_table::<Cell>(csv, &TableOptions::new())?;
    assert_logged(&["`Colour`", "`Colour`"]);

    let text = b"Begin Object Class=/Script/Log.Torch Name=Lamp\nCharge=300\nEnd Object";
    heap.load::<Torch>(text)?;
    assert_logged(&["Lamp, `Charge`"]);
    // A load that fails has lost nothing.
    heap.load_with::<Torch>(text, &LoadOptions::new().strict()).unwrap_err();
    assert_logged(&[]);

    let mut config = Config::new();
    config.add(ConfigLayer::User, "Game", "[/Script/Log.Torch]\nColour=red\n")?;
    let report = heap.load_config(config)?;
    assert_logged(&["UserGame.ini, line 2"]);
    assert_eq!(report.iter().next().and_then(|note| note.file()), Some("UserGame.ini".as_ref()));
    Ok(())
}
