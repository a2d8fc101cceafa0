//! Every text file is read as its byte order mark says, else as stated, else as UTF-8.

use super::*;

const CURE: &str = "save it as UTF-8, or state its encoding";

#[test]
fn a_code_page_is_stated_and_never_guessed() {
    let czech = b"Name,Title\nA,me\xe8\n";
    let import = |file: &[u8], options: TableOptions| {
        DataTable::<tables::TxWeapon>::import(file, &options).map(|it| it.value["A"].title.clone())
    };
    let error = import(czech, TableOptions::new()).unwrap_err();
    assert_eq!(error.position(), Some(Position::Text { line: 2, column: 5 }));
    assert_says(error, &[CURE, "`TableOptions::encoding`"]);

    let stated = || TableOptions::new().encoding("windows-1250");
    assert_eq!(import(czech, stated()).unwrap(), "meč");
    let wide = utf16("Name,Title\nA,meč\n");
    assert_eq!(import(&wide, stated()).unwrap(), "meč");
    assert_says(import(&wide[2..], TableOptions::new()).unwrap_err(), &[CURE]);
    assert_eq!(import(&wide[2..], TableOptions::new().encoding("utf-16le")).unwrap(), "meč");
}

#[test]
fn json_and_literals_follow_the_same_rule() {
    let load = |file: &[u8]| Heap::new().load_value::<Vec<String>>(file, &LoadOptions::new());
    for (open, close) in [("[", "]"), ("(", ")")] {
        let text = format!("\n{open}\"\u{fffd}\",\n\"meč\"{close}");
        for file in [text.clone().into_bytes(), format!("\u{feff}{text}").into(), utf16(&text)] {
            assert_eq!(load(&file).unwrap().value, ["\u{fffd}", "meč"]);
        }
        // The fault is at the stray byte, not at a replacement character that the file holds.
        let stray = [text.split('č').next().unwrap().as_bytes(), b"\xe8\"", close.as_bytes()];
        let error = load(&stray.concat()).unwrap_err();
        assert_eq!(error.position(), Some(Position::Text { line: 3, column: 4 }));
        assert_says(error, &[CURE]);
        assert!(load(format!("```\n{text}\n```").as_bytes()).is_err());
    }
}

#[test]
fn object_text_in_a_code_fence_is_refused() {
    let text = "```\nBegin Object Class=TxIcon\nEnd Object\n```";
    assert_says(Heap::new().load::<TxIcon>(text.as_bytes()).unwrap_err(), &["line 1", "remove it"]);
}
