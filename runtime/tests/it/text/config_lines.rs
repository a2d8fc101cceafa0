//! INI lines as Unreal reads them, and what a save leaves of them.

use std::fs;

use uobject::prelude::*;

use super::config::{TxRules, TxServer, configured, fresh, layers};
use super::*;

#[ustruct(module = "Text")]
#[derive(Debug, PartialEq)]
struct TxLobbyTag {
    #[uproperty]
    tag_name: Name,
}

#[uclass(module = "Text", config = Game, per_object_config)]
struct TxLobby {
    #[uproperty(config)]
    tag: TxLobbyTag,
    #[uproperty(config)]
    motd: Text,
    #[uproperty(config)]
    url: String,
    #[uproperty(config)]
    effect: InstancedStruct,
    #[uproperty(config)]
    burns: Vec<TxBurn>,
}

fn rules(lines: &str) -> TxRules {
    let text = format!("[/Script/Text.TxRules]\n{lines}\nbFriendlyFire=True\n");
    let mut heap = Heap::new();
    assert!(!heap.load_config(layers(["", &text, ""])).unwrap().has_losses(), "{lines}");
    let object = heap.new_object::<TxRules>(heap.transient());
    let rules = std::mem::take(&mut heap[object]);
    assert!(rules.friendly_fire, "{lines}");
    rules
}

fn user_text(heap: &Heap) -> String {
    heap.config().unwrap().text(ConfigLayer::User, "Game").unwrap()
}

#[test]
fn comments_braces_and_continuations() {
    for end in [" ;at most", ";", " //x", "//x", "\t; \"a", " // {"] {
        assert_eq!(rules(&format!("MaxPlayers=16{end}")).max_players, 16);
    }
    for lines in [
        "^Maps=\n+Maps=A\n+Maps=B //too dark",
        "Maps=(A,B);",
        "Maps={(A,B)}",
        "Maps={(\n  A, // first\n\n  ; C,\n  B\n)}",
        "Maps=({A,\nB})",
        "Maps=(A\\\n,B\\\n)",
        "!Maps\n~+Maps=\"A\";x\n+Maps=B",
    ] {
        assert_eq!(rules(lines).maps, ["A", "B"], "{lines}");
    }
    for text in ["http://a//b", r"C:\Games\", r"C:\Games (x86)\", "//host/a", "a ;b", "Hi {name}"] {
        assert_eq!(rules(&format!("Motto={text}")).motto, text);
    }
    assert_eq!(rules("Motto={a\nb}").motto, "a b");
    assert_eq!(rules("Motto=\"a\\\nb // c\"").motto, "a b // c");
}

#[test]
fn what_is_left_open_is_an_error() {
    for line in ["Maps=(Harbour,Mine", "+Maps=(Harbour", "Maps=Harbour,Mine)", "Maps=(A))"] {
        let text = format!("[/Script/Text.TxRules]\n{line}\n");
        let error = Heap::new().load_config(layers(["", &text, ""])).unwrap_err();
        assert_says(error, &["line 2", "in quotes"]);
    }
    let error = Config::new().add(ConfigLayer::User, "Game", "[A]\nB={(\nC=1\n").unwrap_err();
    assert_says(error, &["line 2", "never closed"]);
}

#[test]
fn quotes_come_off_before_the_type_is_read() {
    let text = r#"[/Script/Text.TxLobby]
Tag="(TagName=\"A.B\")"
Motd="NSLOCTEXT(\"n\",\"k\",\"Hi\")"
Url="NSLOCTEXT(\"n\",\"k\",\"Hi\")"
Effect="/Script/Text.TxEffect(Power=2)"
[TxLobby]
*Burns=Power
[Eu TxLobby]
+Burns="(Power=1,Seconds=1)"
+Burns=(Power=1,Seconds=2)"#;
    let mut heap = configured(["", text, ""]);
    let lobby = heap.create(NewObject::<TxLobby>::new().name("Eu")).unwrap();
    let it = &heap[lobby];
    assert_eq!((it.tag.tag_name.as_str(), it.motd.as_str()), ("A.B", "Hi"));
    assert_eq!(it.effect, InstancedStruct::untyped(TxEffect { power: 2 }));
    assert_eq!(it.burns.iter().map(|burn| burn.seconds).collect::<Vec<_>>(), [2.0]);

    let looks_localized = it.url.clone();
    assert!(looks_localized.starts_with("NSLOCTEXT"));
    heap[lobby].motd = Text::from(&*looks_localized);
    heap.save_config(lobby).unwrap();
    heap.reload_config(lobby).unwrap();
    assert_eq!(heap[lobby].motd.as_str(), looks_localized);
}

#[uclass(module = "Text")]
struct TxSentry {
    #[uproperty]
    on_alarm: Delegate<()>,
}

#[uclass]
impl TxSentry {
    #[ufunction]
    fn leap_up(&mut self) {}
}

#[test]
fn a_redirect_needs_no_owner_in_its_old_name() {
    for new in ["/Script/Text.TxSentry.LeapUp", "LeapUp"] {
        let text =
            format!("[CoreRedirects]\n+FunctionRedirects=(OldName=\"JumpUp\",NewName=\"{new}\");");
        let mut heap = configured(["", &text, ""]);
        let file =
            br#"{"$uobject": 1, "root": {"$ref": "G"}, "objects": {"G": {"class": "TxSentry",
            "values": {"on_alarm": {"target": {"$ref": "G"}, "function": "jump_up"}}}}}"#;
        let loaded = heap.load::<TxSentry>(file).unwrap();
        assert!(!loaded.report.has_losses(), "{}", loaded.report);
        assert_says(heap.export_text(&heap[loaded.root].on_alarm).unwrap(), &[".leap_up"]);
    }
}

#[test]
fn a_stated_encoding_is_read_and_kept() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("UserGame.ini");
    let file = b"; me\xe8\n[/Script/Text.TxRules]\n+Maps=me\xe8\n";
    fs::write(&path, file).unwrap();
    assert_says(Config::open(&folder).unwrap_err(), &["line 1", "`Config::set_encoding`"]);
    let open = || {
        let mut heap = Heap::new();
        heap.load_config(Config::open_with_encoding(&folder, "windows-1250").unwrap()).unwrap();
        let rules = heap.new_object::<TxRules>(heap.transient());
        (heap, rules)
    };
    for start in [&file[..], b""] {
        let (mut heap, rules) = open();
        assert_eq!(heap[rules].maps.contains(&"meč".into()), !start.is_empty());
        heap[rules].motto = "č검😀".into();
        heap.save_config(rules).unwrap();
        assert!(fs::read(&path).unwrap().starts_with(start));
        let (heap, rules) = open();
        assert_eq!(heap[rules].motto, "č검😀");
        fs::remove_file(&path).unwrap();
    }
}

#[test]
fn a_save_writes_only_what_changed_in_its_object() {
    let user = "[/Script/Text.TxRules]\nMaxPlayers=16 ;at most\n+Maps=Mine\n";
    let mut heap = configured(["", "", user]);
    let added = heap.add(TxRules::default());
    let [first, second] = [(); 2].map(|()| heap.new_object::<TxRules>(heap.transient()));
    heap[added].motto = "Hi".into();
    heap.save_config(added).unwrap();
    let user = format!("{user}motto=\"Hi\" // $version=0\n");
    assert_eq!(user_text(&heap), user);

    heap[first].max_players = 8;
    heap.save_config(first).unwrap();
    heap[second].friendly_fire = true;
    heap.save_config(second).unwrap();
    heap.save_config(added).unwrap();
    let user = user.replace("=16", "=8 // $version=0") + "friendly_fire=True // $version=0\n";
    assert_eq!(user_text(&heap), user);

    // The default in the code is a change like any other.
    heap[second].max_players = 4;
    heap.save_config(second).unwrap();
    heap.save_config(first).unwrap();
    assert_eq!(fresh::<TxRules>(&mut heap).max_players, 4);

    heap.save_config_to(added, ConfigLayer::Default).unwrap();
    let project = heap.config().unwrap().text(ConfigLayer::Default, "Game").unwrap();
    assert_eq!(project, "[/Script/Text.TxRules]\nmotto=\"Hi\" // $version=0\n");
}

#[test]
fn a_renamed_object_and_a_default_object_save_their_changes() {
    let mut heap = configured(["", "", "[Eu TxServer]\nPort=2\n"]);
    let server = heap.new_object::<TxServer>(heap.transient());
    heap.rename(server, "Eu").unwrap();
    heap[server].region = "West".into();
    heap.save_config(server).unwrap();
    let defaults = heap.default_object::<TxRules>();
    heap[defaults].max_players = 9;
    heap.save_config(defaults).unwrap();

    let mut heap = configured(["", "", &user_text(&heap)]);
    let server = heap.create(NewObject::<TxServer>::new().name("Eu")).unwrap();
    assert_eq!((heap[server].port, heap[server].region.as_str()), (2, "West"));
    assert_eq!(fresh::<TxRules>(&mut heap).max_players, 9);
}

#[test]
fn writers_of_different_keys_all_land() {
    let folder = tempfile::tempdir().unwrap();
    let open = || {
        let mut heap = Heap::new();
        heap.load_config(Config::open(&folder).unwrap()).unwrap();
        heap
    };
    let server = |heap: &mut Heap, port: u16| {
        heap.create(NewObject::<TxServer>::new().name(format!("S{port}"))).unwrap()
    };
    std::thread::scope(|scope| {
        for writer in 0..4 {
            scope.spawn(move || {
                let mut heap = open();
                for port in (1..=10).map(|at| writer * 10 + at) {
                    let server = server(&mut heap, port);
                    heap[server].port = port;
                    heap.save_config(server).unwrap();
                }
            });
        }
    });
    let mut heap = open();
    for port in 1..=40 {
        let server = server(&mut heap, port);
        assert_eq!(heap[server].port, port);
    }
}

#[ustruct(module = "Text")]
struct TxOldHalt {
    #[uproperty]
    wait: i32,
}

#[uclass(module = "Text", config = Game)]
struct TxOldRoute {
    #[uproperty(config)]
    delay: i32,
    #[uproperty(config)]
    seconds: i32,
    #[uproperty(config)]
    stops: Vec<TxOldHalt>,
}

#[ustruct(module = "Text", version = 1, migrate = stop_from_seconds)]
struct TxHalt {
    #[uproperty]
    wait: i32,
}

fn stop_from_seconds(stop: &mut TxHalt, _: &mut OldFields<'_>) -> uobject::Result<()> {
    stop.wait *= 1000;
    Ok(())
}

#[uclass(module = "Text", config = Game, version = 1, migrate = route_from_seconds)]
struct TxRoute {
    #[uproperty(config)]
    delay: i32,
    #[uproperty(config)]
    milliseconds: i32,
    #[uproperty(config)]
    rest: i32,
    #[uproperty(config)]
    stops: Vec<TxHalt>,
}

fn route_from_seconds(route: &mut TxRoute, old: &mut OldFields<'_>) -> uobject::Result<()> {
    route.milliseconds = old.get::<i32>("seconds")? * 1000;
    route.delay *= 1000;
    route.rest *= 1000;
    Ok(())
}

#[test]
fn saved_lines_migrate_and_typed_ones_do_not() {
    let mut heap = Heap::new();
    let stops = vec![TxOldHalt { wait: 4 }];
    let old = heap.add(TxOldRoute { delay: 2, seconds: 3, stops });
    heap.save_config(old).unwrap();
    let text = user_text(&heap).replace("TxOldRoute", "TxRoute") + "+Stops=(Wait=5)\nRest=6\n";
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("UserGame.ini"), text).unwrap();

    for (delay, is_old) in [(2000, true), (7, false)] {
        let mut heap = Heap::new();
        let report = heap.load_config(Config::open(&folder).unwrap()).unwrap();
        assert!(!report.has_losses(), "{report}");
        assert_eq!(report.to_string().contains("TxRoute` was migrated"), is_old);
        let route = heap.new_object::<TxRoute>(heap.transient());
        let it = &heap[route];
        assert_eq!((it.delay, it.milliseconds, it.rest), (delay, 3000, 6));
        assert_eq!(it.stops.iter().map(|stop| stop.wait).collect::<Vec<_>>(), [4000, 5]);
        heap[route].delay = 7;
        heap.save_config(route).unwrap();
    }
    let newer = layers(["", "", "[/Script/Text.TxRoute]\ndelay=1 // $version=2"]);
    assert_says(Heap::new().load_config(newer).unwrap_err(), &["line 2", "newer program"]);
}
