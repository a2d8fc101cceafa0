use std::collections::BTreeMap;

use uobject::prelude::*;

use super::*;

#[ustruct(module = "Text")]
#[derive(Debug, PartialEq)]
pub struct TxAxis {
    #[uproperty]
    key: Name,
    #[uproperty]
    scale: f32,
}

#[uclass(module = "Text", config = Game)]
pub struct TxRules {
    #[uproperty(config, default = 4)]
    pub max_players: i32,
    #[uproperty(config)]
    pub motto: String,
    #[uproperty(global_config)]
    pub friendly_fire: bool,
    #[uproperty(config, default = vec!["Lobby".into()])]
    pub maps: Vec<Name>,
    #[uproperty(config)]
    pub axes: Vec<TxAxis>,
    #[uproperty(config)]
    scores: BTreeMap<String, i32>,
    #[uproperty(config)]
    teams: [u8; 2],
    #[uproperty]
    secret: i32,
}

#[uclass(module = "Text", extends = TxRules)]
pub struct TxDuelRules {}

#[uclass(module = "Text", config = Game, per_object_config)]
pub struct TxServer {
    #[uproperty(config)]
    pub port: u16,
    #[uproperty(config)]
    pub region: Name,
}

#[uclass(module = "Text")]
struct TxMatch {
    #[uproperty(default_subobject = TxRules)]
    rules: ObjectPtr<TxRules>,
}

/// The `Game` files of the base, default and user layers.
pub fn layers(texts: [&str; 3]) -> Config {
    let mut config = Config::new();
    for (layer, text) in
        [ConfigLayer::Base, ConfigLayer::Default, ConfigLayer::User].into_iter().zip(texts).rev()
    {
        config.add(layer, "Game", text).unwrap();
    }
    config
}

#[track_caller]
pub fn configured(texts: [&str; 3]) -> Heap {
    let mut heap = Heap::new();
    let report = heap.load_config(layers(texts)).unwrap();
    assert!(report.is_empty(), "{report}");
    heap
}

pub fn fresh<T: uobject::reflect::Concrete>(heap: &mut Heap) -> &T {
    let object = heap.new_object::<T>(heap.transient());
    &heap[object]
}

#[test]
fn the_last_scalar_wins_and_a_subclass_starts_from_its_parent() {
    let heap = &mut configured([
        "[/Script/Text.TxRules]\nMaxPlayers=8\nMotto=Base\nbFriendlyFire=True\nTeams[1]=3",
        "; A comment\n[/Script/Text.TxDuelRules]\nMaxPlayers = 2 ; one on one\n",
        "[/script/text.txrules]\r\nMAXPLAYERS=16\r\nMotto=\"Be \\\"bold\\\" ; win\"\r\n",
    ]);
    let rules = fresh::<TxRules>(heap);
    assert_eq!((rules.max_players, &*rules.motto, rules.teams), (16, "Be \"bold\" ; win", [0, 3]));
    let duel = fresh::<TxDuelRules>(heap);
    assert_eq!((duel.max_players, duel.friendly_fire, duel.teams), (2, true, [0, 3]));
}

#[test]
fn operators() {
    let maps = |texts: [&str; 3]| {
        let texts = texts.map(|text| format!("[/Script/Text.TxRules]\n{text}"));
        fresh::<TxRules>(&mut configured(texts.each_ref().map(|text| &**text))).maps.clone()
    };
    assert_eq!(maps(["+Maps=A\n+Maps=B", "+Maps=\"A\"", ".Maps=A"]), ["Lobby", "A", "B", "A"]);
    assert_eq!(maps(["+Maps=A\n+Maps=B", "-Maps=A\n-Maps=Nowhere", "-Maps=Lobby"]), ["B"]);
    assert_eq!(maps(["+Maps=A", "!Maps=ClearArray\n+Maps=C", ""]), ["C"]);
    assert_eq!(maps(["Maps=A", "Maps=B\nMaps=C", "+Maps=D"]), ["B", "C", "D"]);
    assert_eq!(maps(["Maps=(A, \\\n  B)", "Maps[0]=Z", ""]), ["Z", "B"]);
    assert!(maps(["+Maps=A", "", "Maps="]).is_empty());

    let heap = &mut configured([
        "[/Script/Text.TxRules]\n+Axes=(Key=X,Scale=1.f)\n+Axes=(Key=Y,Scale=1)\n+Axes=(Key=Z)\nScores=((a,1),(b,2))",
        "[/Script/Text.TxRules]\n-Axes=(Scale=1.000000,Key=\"X\")\n@Axes=Key\n+Axes=(Key=Y,Scale=-1)\n+Scores=(a,5)\n-Scores=(b,2)",
        "",
    ]);
    let rules = fresh::<TxRules>(heap);
    assert_eq!(
        rules.axes,
        [TxAxis { key: "Y".into(), scale: -1.0 }, TxAxis { key: "Z".into(), scale: 0.0 }]
    );
    assert_eq!(rules.scores, [("a".to_owned(), 5)].into());
}

#[test]
fn loading_again_replaces_the_config() {
    let mut heap = Heap::new();
    let early = heap.new_object::<TxMatch>(heap.transient());
    for _ in 0..2 {
        heap.load_config(layers(["", "[/Script/Text.TxRules]\n.Maps=A\nMaxPlayers=9", ""]))
            .unwrap();
        assert_eq!(fresh::<TxRules>(&mut heap).maps, ["Lobby", "A"]);
    }
    let (old, new) = (heap[early].rules, fresh::<TxMatch>(&mut heap).rules);
    assert_eq!((heap[old].max_players, heap[new].max_players), (4, 9));
    heap.reload_config(old).unwrap();
    assert_eq!(heap[old].max_players, 9);
    assert_says(heap.reload_config(early).unwrap_err(), &["has no config"]);

    heap.load_config(Config::new()).unwrap();
    assert_eq!(fresh::<TxRules>(&mut heap).max_players, 4);
}

#[test]
fn each_named_object_has_its_own_section() {
    let mut heap = Heap::new();
    let named =
        |heap: &mut Heap, name| heap.create(NewObject::<TxServer>::new().name(name)).unwrap();
    let early = named(&mut heap, "Eu");
    let text =
        "[/Script/Text.TxServer]\nPort=1\nRegion=Any\n[EU TxServer]\nPort=2\n[Us TxServer]\nPort=3";
    assert!(heap.load_config(layers(["", text, ""])).unwrap().is_empty());
    let (late, other) = (named(&mut heap, "Us"), named(&mut heap, "Asia"));
    assert_eq!([early, late, other].map(|server| heap[server].port), [2, 3, 1]);
    assert_eq!(heap[late].region, "Any");
}

#[test]
fn what_nothing_takes_is_reported() {
    let text = "Stray=1\n[/Script/Text.TxRules]\nMaxPlayer=1\nSecret=1\nno sign\n\
                [/Script/Text.TxDuelRules]\nbFriendlyFire=True\n\
                [/Script/Text.TxGone]\nA=1\n[/Script/Text.TxIcon]\n[Core.Log]\nLogNet=Verbose\n";
    let (mut heap, mut config) = (Heap::new(), layers(["", text, ""]));
    config.add(ConfigLayer::User, "Engine", "[/Script/Text.TxRules]\nMaxPlayers=1").unwrap();
    let report = heap.load_config(config).unwrap();
    assert_eq!(
        report.losses().map(|note| line_of(note.position())).collect::<Vec<_>>(),
        [1, 3, 4, 5, 7, 8, 10, 1]
    );
    assert_says(
        report,
        &[
            "DefaultGame.ini",
            "did you mean `max_players`",
            "not a config property",
            "`global_config`",
            "reads the `Game` files",
        ],
    );
    let duel = fresh::<TxDuelRules>(&mut heap);
    assert_eq!((duel.max_players, duel.secret, duel.friendly_fire), (4, 0, false));
    assert_eq!(
        heap.config().unwrap().get("Game", "core.log", "LogNet").as_deref(),
        Some("Verbose")
    );
}

#[test]
fn a_bad_value_fails_the_load_and_changes_nothing() {
    let mut heap = configured(["", "[/Script/Text.TxRules]\nMotto=Old", ""]);
    let text = "[/Script/Text.TxRules]\nMotto=New\nMaxPlayers=lots\n+Axes=(Scale=x)\n+Motto=a\n[ConsoleVariables]\ngc.MinGCClusterSize=9";
    let error = heap.load_config(layers(["", "", text])).unwrap_err();
    assert_eq!(
        error.faults().iter().map(|fault| line_of(fault.position())).collect::<Vec<_>>(),
        [3, 4, 5]
    );
    assert_says(&error.faults()[0], &["UserGame.ini", "`max_players`", "whole number"]);
    assert_eq!(fresh::<TxRules>(&mut heap).motto, "Old");
    assert_ne!(heap.gc_settings().min_cluster_size, 9);
    assert_says(
        Config::new().add(ConfigLayer::User, "Game", "\n[Broken\nA=1").unwrap_err(),
        &["line 2", "`[Name]`"],
    );
}

#[test]
fn core_redirects_fill_the_redirect_table() {
    let text = r#"[CoreRedirects]
+ClassRedirects=(OldName="/Script/Old.Picture", NewName="/Script/Text.TxIcon")
+ClassRedirects=(OldName="OldRules",NewName="/Script/Text.TxRules")
+PropertyRedirects=(OldName="/Script/Text.TxIcon.Pixels",NewName="/Script/Text.TxIcon.Size")
+StructRedirects=(OldName="/Script/Old.Boost",NewName="/Script/Text.TxEffect")
+EnumRedirects=(OldName="/Script/Text.TxElement", ValueChanges=(("ETxElement::Heat", "Fire")) )
+PackageRedirects=(OldName="/Game/Old/",NewName="/Game/New/",MatchSubstring=true)
[/Script/Old.OldRules]
MaxPlayers=6"#;
    let mut heap = configured(["", text, ""]);
    assert_eq!(fresh::<TxRules>(&mut heap).max_players, 6);
    let icon = heap
        .load::<TxIcon>(b"Begin Object Class=/Script/Old.Picture\nPixels=3\nEnd Object")
        .unwrap()
        .root;
    assert_eq!(heap[icon].size, 3);
    let text = b"(Heat,/Script/Old.Boost(Power=1),/Game/Old/A.A)";
    let read = heap.load_value::<(TxElement, InstancedStruct, SoftObjectPtr<TxIcon>)>(
        text,
        &LoadOptions::new(),
    );
    assert_eq!(
        read.unwrap().value,
        (TxElement::Fire, InstancedStruct::untyped(TxEffect { power: 1 }), "/Game/New/A.A".into())
    );

    let odd = "[CoreRedirects]\n+ClassRedirects=(OldName=A,NewName=B,InstanceOnly=true)";
    assert_says(heap.load_config(layers(["", odd, ""])).unwrap(), &["line 2", "InstanceOnly"]);
    assert!(
        heap.load_config(layers(["", "[CoreRedirects]\n+ClassRedirects=(OldName=A)", ""])).is_err()
    );
}

#[test]
fn console_variables_set_the_collector() {
    let mut heap = Heap::new();
    let text = "[ConsoleVariables]\ngc.MinGCClusterSize=9\nr.Shadows=1\ngc.Nonsense=1\n\
                [/Script/Engine.GarbageCollectionSettings]\ngc.CreateGCClusters=False";
    let report = heap.load_config(layers(["", text, ""])).unwrap();
    assert_eq!(
        (heap.gc_settings().min_cluster_size, heap.gc_settings().create_clusters),
        (9, false)
    );
    assert_eq!(report.len(), 1);
    assert_says(report, &["line 4", "gc.Nonsense"]);
}

#[test]
fn a_comment_after_bare_text_is_pointed_out() {
    let mut heap = Heap::new();
    let report =
        heap.load_config(layers(["", "[/Script/Text.TxRules]\nMotto=a;b #1 # checked", ""]));
    assert_says(report.unwrap(), &["line 2", "read as a comment"]);
    assert_eq!(fresh::<TxRules>(&mut heap).motto, "a;b #1");
}

#[uclass(module = "Text", config = Game)]
struct TxQuoted {
    #[uproperty(config)]
    burn: TxBurn,
    #[uproperty(config)]
    words: Vec<String>,
    #[uproperty(config)]
    effects: Vec<TxEffect>,
}

#[test]
fn quotes_around_a_struct_mean_nothing() {
    let (mut heap, mut config) = (Heap::new(), Config::new());
    let file = "[/Script/Text.TxQuoted]\nBurn=\"(Power=2,Seconds=3)\"\n+Words=\"(a,b)\"\n";
    config.add(ConfigLayer::User, "Game", file).unwrap();
    heap.load_config(config).unwrap();
    let read = heap.new_object::<TxQuoted>(heap.transient());
    assert_eq!((heap[read].burn.power, &heap[read].words[..]), (2, &["(a,b)".to_owned()][..]));
}

#[test]
fn a_key_line_that_names_no_field_fails_the_load() {
    let mut config = Config::new();
    config.add(ConfigLayer::User, "Game", "[/Script/Text.TxQuoted]\n@Effects=Powr\n").unwrap();
    assert_says(Heap::new().load_config(config).unwrap_err(), &["line 2", "Powr"]);
}
