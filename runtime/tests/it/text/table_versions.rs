//! Rows that state a version of their type.

use uobject::ErrorKind;

use super::*;

/// Version 1 had `Seconds`, and a `Rank` that was a word.
#[ustruct(module = "Text", version = 2, migrate = migrate)]
#[derive(Debug, PartialEq)]
struct TxCharm {
    #[uproperty]
    milliseconds: u32,
    #[uproperty]
    rank: u8,
    #[uproperty(default = "untitled".to_owned())]
    title: String,
}

fn migrate(spell: &mut TxCharm, old: &mut OldFields<'_>) -> uobject::Result<()> {
    spell.milliseconds = (old.get::<f64>("seconds")? * 1000.0) as u32;
    if let Ok(word) = old.get::<TxElement>("rank") {
        spell.rank = word as u8;
    }
    Ok(())
}

fn import(file: &str) -> uobject::Result<Imported<DataTable<TxCharm>>> {
    DataTable::import(file.as_bytes(), &TableOptions::new())
}

#[test]
fn an_older_row_runs_its_hook_and_what_that_reads_is_no_loss() {
    for file in [
        "Name,$version,Seconds,Rank,Title\nBolt,1,1.5,Frost,\n",
        "Name;Seconds;Rank;Title;$version\nBolt;1,5;Frost;;1.0\n",
        r#"[{"Name": "Bolt", "$version": 1, "Seconds": 1.5, "Rank": "Frost", "Title": null}]"#,
    ] {
        let Imported { value, report, .. } = import(file).unwrap();
        assert_eq!(value["Bolt"], TxCharm { milliseconds: 1500, rank: 2, title: String::new() });
        assert_eq!(kinds(&report), [NoteKind::Migrated], "{report}");
    }
}

#[test]
fn each_row_has_a_version_of_its_own_and_none_means_the_present_one() {
    let file =
        "Name,$version,Seconds,Milliseconds,Rank,Title\nOld,1,2,,1,a\nNew,2,,5,1,b\nBare,,,7,1,c";
    let times = import(file).unwrap().value.into_iter().map(|(_, spell)| spell.milliseconds);
    assert_eq!(times.collect::<Vec<_>>(), [2000, 5, 7]);
}

#[test]
fn what_no_hook_reads_is_still_reported() {
    let file = "Name,$version,Seconds,Notes\nBolt,1,1,too strong\n";
    assert_eq!(
        kinds(&import(file).unwrap().report),
        [NoteKind::Migrated, NoteKind::UnknownProperty]
    );
    let quiet = TableOptions::new().ignore_extra_columns();
    assert!(!DataTable::<TxCharm>::import(file.as_bytes(), &quiet).unwrap().report.has_losses());

    let file = "Name;$version;Seconds;Rank\nA;1;1;Tall\nB;1;soon;1\nC;1;1.250;1\nD;one;1;1\n";
    let error = import(file).unwrap_err();
    let lines: Vec<_> = error.faults().iter().map(|fault| line_of(fault.position())).collect();
    assert_eq!(lines, [2, 3, 4, 5], "{error}");
    assert_says(error, &["Tall", "migrating `TxCharm` from version 1", "ambiguous", "a version"]);
}

#[test]
fn an_export_states_its_version_and_a_newer_one_is_refused() {
    let table = DataTable::from_iter([("Bolt", TxCharm::default())]);
    for file in [table.to_csv().unwrap(), table.to_json().unwrap()] {
        let again = import(&file).unwrap();
        assert!(again.value == table && again.report.is_empty(), "{}", again.report);
        assert_eq!(import(&file.replace('2', "3")).unwrap_err().kind(), ErrorKind::NewerVersion);
    }
}
