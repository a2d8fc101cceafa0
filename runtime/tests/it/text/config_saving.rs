use std::fs;

use uobject::prelude::*;

use super::config::{TxDuelRules, TxRules, TxServer, configured, fresh};
use super::*;

#[uclass(module = "Text", config = Engine, default_config)]
struct TxProject {
    #[uproperty(config)]
    title: String,
}

fn user_text(heap: &Heap) -> String {
    heap.config().unwrap().text(ConfigLayer::User, "Game").unwrap()
}

#[test]
fn saving_changes_only_the_lines_that_differ() {
    let user = "; My settings\r\n[/Script/Text.TxRules]\r\n; How many\r\n  MaxPlayers = 6 ; not too many\r\n\
                Motto=  as typed\r\nUnknown=1\r\n\r\n; About the rest\r\n[Other]\r\nKey=Value";
    let mut heap = Heap::new();
    heap.load_config(super::config::layers(["", "[/Script/Text.TxRules]\nMaxPlayers=8", user]))
        .unwrap();
    let rules = heap.new_object::<TxRules>(heap.transient());
    heap.save_config(rules).unwrap();
    assert_eq!(user_text(&heap), user);

    heap[rules].max_players = 12;
    heap[rules].maps = vec!["A".into(), "A".into()];
    heap.save_config(rules).unwrap();
    let lists = "Unknown=1\r\n!maps=ClearArray // $version=0\r\n+maps=\"A\" // $version=0\r\n.maps=\"A\" // $version=0\r\n";
    assert_eq!(
        user_text(&heap),
        user.replace("MaxPlayers = 6", "MaxPlayers=12 // $version=0")
            .replace("Unknown=1\r\n", lists)
    );
    assert_eq!(fresh::<TxDuelRules>(&mut heap).max_players, 12);

    // What the lower layers give is left to them.
    (heap[rules].max_players, heap[rules].maps) = (8, vec!["Lobby".into()]);
    heap.save_config(rules).unwrap();
    assert_eq!(user_text(&heap), user.replace("  MaxPlayers = 6 ", ""));
}

#[test]
fn each_property_goes_to_its_own_section() {
    let mut heap = configured(["", "", "[Other]\nKey=Value"]);
    let duel = heap.new_object::<TxDuelRules>(heap.transient());
    (heap[duel].max_players, heap[duel].friendly_fire) = (2, true);
    heap.save_config(duel).unwrap();
    let server = heap.add(TxServer { port: 7777, ..TxServer::default() });
    assert_says(heap.save_config(server).unwrap_err(), &["has none", "`rename`"]);
    heap.rename(server, "Eu").unwrap();
    heap.save_config(server).unwrap();
    let expected = "[Other]\nKey=Value\n\n[/Script/Text.TxDuelRules]\nmax_players=2 // $version=0\n\n\
                    [/Script/Text.TxRules]\nfriendly_fire=True // $version=0\n\n[Eu TxServer]\nport=7777 // $version=0\n";
    assert_eq!(user_text(&heap), expected);
}

#[test]
fn a_folder_is_read_in_layers_and_saved_to() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::create_dir(path("Switch")).unwrap();
    fs::write(path("DefaultGame.ini"), "[/Script/Text.TxRules]\nMaxPlayers=8\nMotto=Default")
        .unwrap();
    fs::write(path("Switch/SwitchGame.ini"), "[/Script/Text.TxRules]\nMaxPlayers=2").unwrap();
    fs::write(path("DefaultEngine.ini"), utf16("; é\n")).unwrap();
    let open = || {
        let (mut heap, mut config) = (Heap::new(), Config::new());
        config.add_folder(folder.path(), "Switch").unwrap();
        heap.load_config(config).unwrap();
        heap
    };

    let mut heap = open();
    let rules = heap.new_object::<TxRules>(heap.transient());
    assert_eq!((heap[rules].max_players, &*heap[rules].motto), (2, "Default"));
    heap[rules].motto = "Mine".into();
    heap.save_config(rules).unwrap();
    assert_eq!(
        fs::read_to_string(path("UserGame.ini")).unwrap(),
        "[/Script/Text.TxRules]\nmotto=\"Mine\" // $version=0\n"
    );
    assert_eq!(fresh::<TxRules>(&mut open()).motto, "Mine");

    fs::write(path("DefaultEngine.ini"), utf16("; é\n; edited meanwhile\n")).unwrap();
    let project = heap.add(TxProject { title: "검".into() });
    heap.save_config(project).unwrap();
    let expected =
        "; é\n; edited meanwhile\n\n[/Script/Text.TxProject]\ntitle=\"검\" // $version=0\n";
    assert_eq!(fs::read(path("DefaultEngine.ini")).unwrap(), utf16(expected));
    assert_says(Config::open(path("Nowhere")).unwrap_err(), &["Nowhere"]);
}

#[test]
fn structs_with_one_key_survive_a_save_under_a_key_line() {
    let mut heap = configured(["[/Script/Text.TxRules]\n@Axes=Key", "", ""]);
    let rules = heap.new_object::<TxRules>(heap.transient());
    heap[rules].axes = uobject::from_text("((Key=X,Scale=1),(Key=X,Scale=2))").unwrap();
    heap.save_config(rules).unwrap();
    assert_eq!(fresh::<TxRules>(&mut heap).axes.len(), 2);
}

fn opened(folder: &tempfile::TempDir, platform: &str) -> Heap {
    let (mut heap, mut config) = (Heap::new(), Config::new());
    config.add_folder(folder, platform).unwrap();
    heap.load_config(config).unwrap();
    heap
}

#[test]
fn edits_by_hand_outlive_every_save_that_does_not_change_their_key() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("UserGame.ini");
    fs::write(&path, "[/Script/Text.TxRules]\nMaxPlayers=6\nMotto=Old\n").unwrap();
    let mut heap = opened(&folder, "Switch");
    let [rules, other] = [(); 2].map(|()| heap.new_object::<TxRules>(heap.transient()));
    let edited = "[/Script/Text.TxRules]\nMaxPlayers=7\nMotto=Hand\n+Maps=Mine\nTeams=oops\n";
    fs::write(&path, edited).unwrap();
    for (object, motto) in [(rules, "A"), (rules, "B"), (other, "C")] {
        heap[object].motto = motto.into();
        heap.save_config(object).unwrap();
        let expected = edited.replace("Hand", &format!("{motto:?} // $version=0"));
        assert_eq!(fs::read_to_string(&path).unwrap(), expected);
    }
}

#[test]
fn a_platforms_file_is_made_where_it_is_read() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("Linux")).unwrap();
    for (platform, file) in [("Switch", "Switch/SwitchGame.ini"), ("linux", "Linux/LinuxGame.ini")]
    {
        let mut heap = opened(&folder, platform);
        let rules = heap.add(TxRules::default());
        heap[rules].max_players = 2;
        heap.save_config_to(rules, ConfigLayer::Platform).unwrap();
        assert_eq!(fresh::<TxRules>(&mut opened(&folder, platform)).max_players, 2);
        assert!(folder.path().join(file).exists());
    }
    let mut heap = opened(&folder, "");
    let rules = heap.add(TxRules::default());
    heap[rules].max_players = 2;
    let error = heap.save_config_to(rules, ConfigLayer::Platform).unwrap_err();
    assert_says(error, &["no platform", "`Config::add_folder`"]);
}

#[test]
fn a_backslash_swallows_no_line_that_stands_by_itself() {
    for (lines, motto) in [
        ("Motto=\"a\" ; in C: \\", "a"),
        ("Motto=a \\", "a \\"),
        ("Motto=a \\\n  b", "a b"),
        ("Motto=\"a \\\n  b=c\" ; d \\", "a b=c"),
        ("Motto=:( \\\n[/Script/Text.TxRules] ; again \\", ":( \\"),
        ("Axes=(Key=X, \\\n  Scale=1)", ""),
    ] {
        let file = format!("[/Script/Text.TxRules]\n{lines}\nMaxPlayers=9");
        let mut heap = configured(["", &file, ""]);
        let rules = fresh::<TxRules>(&mut heap);
        assert_eq!((&*rules.motto, rules.max_players), (motto, 9), "{lines}");
    }
}

#[test]
fn a_saved_line_does_not_continue_the_one_above() {
    for end in ["", "\n", "\n\n", "\n[Other]\n"] {
        let mut heap = configured(["", "", &format!("[/Script/Text.TxRules]\nMotto=:( \\{end}")]);
        let rules = heap.new_object::<TxRules>(heap.transient());
        heap[rules].max_players = 9;
        heap.save_config(rules).unwrap();
        let mut heap = configured(["", "", &user_text(&heap)]);
        let rules = fresh::<TxRules>(&mut heap);
        assert_eq!((&*rules.motto, rules.max_players), (":( \\", 9), "{end:?}");
    }
}

#[uclass(module = "Text", config = Engine, extends = TxRules)]
struct TxEngineRules {
    #[uproperty(config)]
    threads: u32,
}

#[test]
fn a_save_to_two_files_changes_both_or_neither() {
    let folder = tempfile::tempdir().unwrap();
    let [game, engine] = ["UserGame.ini", "UserEngine.ini"].map(|it| folder.path().join(it));
    [&game, &engine].into_iter().for_each(|file| fs::write(file, "; Mine\n").unwrap());
    let mut heap = opened(&folder, "Switch");
    let rules = heap.new_object::<TxEngineRules>(heap.transient());
    (heap[rules].friendly_fire, heap[rules].threads) = (true, 8);
    for (locked, other) in [(&game, &engine), (&engine, &game)] {
        let writable = fs::metadata(locked).unwrap().permissions();
        let mut read_only = writable.clone();
        read_only.set_readonly(true);
        fs::set_permissions(locked, read_only).unwrap();
        assert_says(heap.save_config(rules).unwrap_err(), &["read-only", "no file has changed"]);
        assert_eq!(fs::read_to_string(other).unwrap(), "; Mine\n");
        fs::set_permissions(locked, writable).unwrap();
    }
    heap.save_config(rules).unwrap();
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    let saved = fresh::<TxEngineRules>(&mut opened(&folder, "Switch")).threads;
    assert!(saved == 8 && fresh::<TxRules>(&mut opened(&folder, "Switch")).friendly_fire);
}

#[test]
fn a_save_that_was_killed_is_rolled_back_when_the_config_is_opened() {
    let folder = tempfile::tempdir().unwrap();
    let staging = folder.path().join(".uobject-save-config");
    fs::write(folder.path().join("DefaultGame.ini"), "").unwrap();
    let leave_journal = |path: &str| {
        let journal = format!(
            r#"{{"version": 1, "marker": ".uobject-save-config/pending-0",
                "files": [{{"path": "{path}", "existed": true, "checksum": 0}}]}}"#
        );
        fs::create_dir_all(&staging).unwrap();
        let old = "[/Script/Text.TxRules]\nMaxPlayers=3\n";
        for (name, text) in [("journal", &*journal), ("pending-0", "[]"), ("0.old", old)] {
            fs::write(staging.join(name), text).unwrap();
        }
    };
    for path in ["../DefaultGame.ini", "Switch/SwitchGame.ini"] {
        leave_journal(path);
        assert_says(Config::open(&folder).unwrap_err(), &["journal"]);
    }
    leave_journal("DefaultGame.ini");
    assert_eq!(fresh::<TxRules>(&mut opened(&folder, "Switch")).max_players, 3);
    assert!(!staging.exists());
}
