//! The delay node.

use super::*;

fn waiting() -> TypeDef {
    let graph = go()
        .node("first", Node::sequence(["wait", "meanwhile"]))
        .node("wait", Node::delay().value("seconds", 0.7).then("after"))
        .node("meanwhile", note("meanwhile"))
        .node("after", note("after"));
    golem().function(graph)
}

impl Stage {
    fn tick(&mut self, seconds: f32) -> Vec<String> {
        self.world.tick(&mut self.heap, seconds);
        self.notes()
    }
}

#[test]
fn a_delay_goes_on_once_however_often_it_is_started() {
    let mut stage = Stage::with(waiting());
    assert_eq!(stage.run(), ["meanwhile"]);
    assert!(stage.tick(0.35).is_empty());
    assert_eq!(stage.run(), ["meanwhile"]);
    assert_eq!(stage.tick(0.35), ["after"]);
    assert!(stage.tick(5.0).is_empty());
}

#[test]
fn only_its_own_world_moves_a_delay() {
    let mut stage = Stage::with(waiting());
    stage.run();
    let other = stage.heap.add(World::default());
    other.tick(&mut stage.heap, 9.0);
    assert!(stage.notes().is_empty());
    assert_eq!(stage.tick(1.0), ["after"]);
}

#[test]
fn a_delay_that_leads_to_itself_runs_once_a_tick() {
    let graph = go()
        .node("first", Node::delay().value("seconds", 0).then("beat"))
        .node("beat", note("beat").then("first"));
    let mut stage = Stage::with(golem().function(graph));
    stage.run();
    assert_eq!([stage.tick(1.0), stage.tick(1.0)], [["beat"], ["beat"]]);
}

fn holding() -> TypeDef {
    let graph = go()
        .input(("rune", "ObjectPtr<Rune>"))
        .input(("more", "Vec<ObjectPtr<Rune>>"))
        .node("first", Node::delay().value("seconds", 1).then("charge"))
        .node("charge", Node::set("power").link("target", "entry.rune").value("value", 77));
    golem().function(graph)
}

#[test]
fn a_suspended_graph_keeps_its_handles_alive() -> Result<()> {
    let mut stage = Stage::with(holding());
    let [rune, listed] = [(); 2].map(|()| stage.heap.add(Rune::default()));
    stage.heap.call::<()>(stage.golem, "go", (rune, vec![listed]))?;
    stage.heap.collect();
    assert!(stage.heap.is_valid(listed));
    stage.tick(1.0);
    assert_eq!(stage.heap[rune].power, 77);
    stage.heap.collect();
    assert!(!stage.heap.is_valid(rune) && !stage.heap.is_valid(listed));
    Ok(())
}

#[test]
fn a_delay_dies_with_its_object() -> Result<()> {
    let Stage { mut heap, world, golem } = Stage::with(holding());
    let rune = heap.add(Rune::default());
    heap.call::<()>(golem, "go", (rune, vec![rune]))?;
    golem.destroy(&mut heap);
    world.tick(&mut heap, 2.0);
    assert_eq!(heap[rune].power, 1);
    heap.collect();
    assert!(!heap.is_valid(rune));
    Ok(())
}

#[test]
fn a_delay_does_not_keep_its_object_alive() -> Result<()> {
    let wait = Node::delay().value("seconds", 1).link("context", "entry.golem").then("say");
    let graph = go()
        .input(("golem", "ObjectPtr<Golem>"))
        .node("first", wait)
        .node("say", note("late").link("target", "entry.golem"));
    let class = class_of(TypeDef::class("Hourglass", "Rune").function(graph));
    let mut stage = Stage::of(Golem::class());
    let [kept, lost] = [(); 2].map(|()| stage.heap.create(NewObject::<Object>::of(class)).unwrap());
    stage.heap.add_to_root(kept);
    for hourglass in [kept, lost] {
        stage.heap.call::<()>(hourglass, "go", (stage.golem,))?;
    }
    stage.heap.collect();
    assert_eq!(stage.tick(1.0), ["late"]);
    Ok(())
}

#[test]
fn a_delay_outside_a_world_is_an_error() {
    let mut heap = Heap::new();
    let golem = heap.create(NewObject::<Object>::of(class_of(waiting()))).unwrap();
    assert!(heap.call::<()>(golem, "go", ()).unwrap_err().message().contains("is in no world"));
}

#[test]
fn a_delay_comes_back_with_its_object() {
    let mut stage = Stage::with(waiting());
    stage.run();
    let golem = stage.golem;
    stage.heap.transact("Destroy", |heap| golem.destroy(heap)).unwrap();
    stage.heap.collect();
    stage.heap.undo();
    assert_eq!(stage.tick(1.0), ["after"]);
}

#[uclass(extends = Actor, blueprintable, module = "Scripted")]
pub struct Gremlin;

#[uclass]
impl Gremlin {
    #[ufunction(blueprint_callable)]
    fn sabotage(&mut self) {
        panic!("sabotage");
    }
}

#[test]
fn a_delay_that_panics_stops_no_other() {
    let graph = go()
        .node("first", Node::delay().value("seconds", 0.1).then("strike"))
        .node("strike", Node::call("sabotage"));
    let class =
        SubclassOf::<Actor>::new(class_of(TypeDef::class("Mole", "Gremlin").function(graph)));
    let mut stage = Stage::with(waiting());
    let mole = stage.world.spawn_actor_of(&mut stage.heap, class.unwrap()).unwrap();
    let doomed = stage.world.spawn_actor::<Actor>(&mut stage.heap).unwrap();
    stage.heap.call::<()>(mole, "go", ()).unwrap();
    stage.run();
    doomed.destroy(&mut stage.heap);
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| stage.tick(1.0))).is_err());
    assert_eq!(stage.notes(), ["after"]);
    assert!(!stage.heap.is_valid(doomed));
}
