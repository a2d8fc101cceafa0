use uobject::prelude::*;

use super::assert_error;

#[uenum(module = "Calls")]
#[derive(Debug)]
pub enum Weather {
    Sunny,
    Snowy,
    Rainy,
}

#[ustruct(module = "Calls")]
pub struct Spot {
    #[uproperty]
    pub x: i32,
    #[uproperty]
    pub y: i32,
}

#[uclass(extends = Actor, module = "Calls")]
pub struct Cheater {
    pub bag: Vec<(Name, u8)>,
}

#[uclass]
impl Cheater {
    /// Adds to the bag.
    #[ufunction(exec)]
    fn give_item(&mut self, item: Name, #[uparam(default = 1)] count: u8) {
        self.bag.push((item, count));
    }

    #[ufunction(exec)]
    fn say(&self, loud: bool, text: &str) -> String {
        if loud { text.to_uppercase() } else { text.to_owned() }
    }

    #[ufunction(exec)]
    fn goto(&self, spot: Spot, speed: f32) -> f32 {
        (spot.x + spot.y) as f32 * speed
    }

    #[ufunction]
    fn id(&self) -> u8 {
        7
    }
}

#[uclass(extends = GameInstance, module = "Calls")]
pub struct CheatGame;

#[uclass]
impl CheatGame {
    #[ufunction(exec)]
    fn set_weather(&self, hours: u8, weather: Weather) -> String {
        format!("{weather:?} {hours}")
    }
}

#[ufunction(exec, world_context, module = "Calls")]
fn summon(
    heap: &mut Heap,
    context: ObjectPtr<Object>,
    class: SubclassOf<Actor>,
) -> uobject::Result<()> {
    uobject::world::spawn_actor_from_class(heap, context, class).map(drop)
}

fn player() -> (Heap, ObjectPtr<Cheater>) {
    let mut heap = Heap::new();
    let world = heap.add(CheatGame::default()).create_world(&mut heap).unwrap();
    let player = world.spawn_actor(&mut heap).unwrap();
    (heap, player)
}

#[test]
fn lines_run_on_the_object_its_outers_or_free_functions() {
    let (mut heap, player) = player();
    for line in ["give_item potion 3", "  GiveItem \"long \\\"sword\" ", "give_item count=2 key"] {
        heap.exec(player, line).unwrap();
    }
    assert_eq!(
        heap[player].bag,
        [("potion".into(), 3), ("long \"sword".into(), 1), ("key".into(), 2)]
    );
    assert_eq!(heap.exec(player, "say true hello  there ").unwrap(), "HELLO  THERE".into());
    assert_eq!(heap.exec(player, "set_weather 4 snowy").unwrap(), "Snowy 4".into());
    assert_eq!(heap.exec(player, "goto (x=1, y=2) 0.5").unwrap(), 1.5_f32.into());
    heap.exec(player, "summon Cheater").unwrap();
    assert_eq!(heap[heap.world_of(player).unwrap()].actors().len(), 2);
    assert_eq!(player.id(&heap), 7);
}

#[test]
fn a_bad_line_says_where_and_why() {
    let (mut heap, player) = player();
    assert_error(heap.exec(player, "give_iten potion"), &["did you mean `give_item`"]);
    assert_error(heap.exec(player, "id"), &["mark `Cheater::id` with `exec`"]);
    assert_error(heap.exec(player, ""), &["no command"]);
    assert_error(heap.exec(player, "give_item"), &["`item` is missing"]);
    assert_error(heap.exec(player, "give_item potion 300"), &["column 18", "`count`"]);
    assert_error(heap.exec(player, "give_item potion many"), &["column 18", "`count`"]);
    assert_error(heap.exec(player, "give_item potion 3 4"), &["`4` is one argument too many"]);
    assert_error(heap.exec(player, "give_item \"potion"), &["column 11", "never closed"]);
    assert_error(heap.exec(player, "set_weather 1 snowwy"), &["`Snowy`"]);
    assert_error(heap.exec(ObjectId::NULL, "summon Cheater"), &["`context`"]);
    assert_error(heap.exec(player, "goto (x=1, z=2) 1"), &["column 6", "`spot`", "z"]);
    assert!(heap[player].bag.is_empty());
}

#[test]
fn commands_and_their_arguments_are_completed() {
    let (heap, player) = player();
    assert_eq!(heap.complete_exec(player, "G"), ["give_item", "goto"]);
    assert_eq!(heap.complete_exec(player, "say "), ["say false", "say true"]);
    assert_eq!(
        heap.complete_exec(player, "set_weather 2 s"),
        ["set_weather 2 Snowy", "set_weather 2 Sunny"]
    );
    assert_eq!(heap.complete_exec(player, "set_weather weather=r"), ["set_weather weather=Rainy"]);
    assert_eq!(heap.complete_exec(player, "summon chea"), ["summon Cheater"]);
    assert!(heap.complete_exec(player, "nothing ").is_empty());
}

#[test]
fn no_line_panics() {
    let (mut heap, player) = player();
    let parts = [
        "say",
        "goto",
        "give_item",
        " ",
        " ",
        "\"",
        "\\",
        "(",
        ")",
        "=",
        "text=",
        "true",
        "é",
        "1",
        "\n",
    ];
    let mut random = fastrand::Rng::with_seed(6);
    let mut ran = 0;
    for _ in 0..600 {
        let tail: String =
            (0..random.usize(..6)).map(|_| parts[random.usize(..parts.len())]).collect();
        let line = format!("{} {tail}", parts[random.usize(..4)]);
        ran += usize::from(heap.exec(player, &line).is_ok());
        assert!(heap.complete_exec(player, &line).iter().all(|it| !it.is_empty()));
    }
    assert!(ran > 0);
}

#[test]
fn the_registry_is_exported() {
    let all: serde_json::Value = serde_json::from_str(&registry().to_json()).unwrap();
    let find = |list: &str, path: &str| {
        all[list].as_array().unwrap().iter().find(|it| it["path"] == path).unwrap()
    };
    let cheater = find("classes", "/Script/Calls.Cheater");
    assert_eq!((&all["version"], &cheater["parent"]), (&1.into(), &"/Script/Engine.Actor".into()));
    let expected = serde_json::json!({
        "name": "give_item",
        "path": "/Script/Calls.Cheater:give_item",
        "overrides": null,
        "flags": ["exclusive", "exec"],
        "meta": {"exec": true, "tool_tip": "Adds to the bag."},
        "params": [
            {"name": "item", "type": "Name", "direction": "in", "default": null, "meta": {}},
            {"name": "count", "type": "u8", "direction": "in", "default": "1", "meta": {}},
        ],
        "returns": null,
        "world_context": null,
    });
    assert_eq!(cheater["functions"][0], expected);
    assert_eq!(find("functions", "/Script/Calls.summon")["world_context"], "context");
    assert_eq!(find("enums", "/Script/Calls.Weather")["variants"][2]["value"], 2);
    assert_eq!(find("structs", "/Script/Calls.Spot")["properties"][1]["name"], "y");
    assert_eq!(find("interfaces", "/Script/Calls.Breakable")["parent"], "/Script/Calls.Examinable");
}
