use uobject::call::{Pin, PinKind};
use uobject::prelude::*;

#[uenum(blueprint_type, module = "Calls")]
pub enum Outcome {
    Won,
    #[umeta(display_name = "Beaten")]
    Lost,
    #[umeta(hidden)]
    Void,
}

#[uclass(blueprintable, module = "Calls")]
pub struct Referee;

#[uclass]
impl Referee {
    #[ufunction(blueprint_callable, meta(return_display_name = "Score"))]
    fn score(&self, #[uparam(display_name = "Team No.", default = 1)] team: u8) -> i32 {
        team.into()
    }

    #[ufunction(blueprint_pure = false)]
    fn slow_score(&self) -> i32 {
        0
    }

    #[ufunction(blueprint_callable, meta(expand_enum_as_execs(claim, verdict)))]
    fn judge(&mut self, claim: Outcome, #[uparam(ref)] rounds: &mut u8, verdict: &mut Outcome) {
        *rounds += 1;
        *verdict = claim;
    }

    #[ufunction(blueprint_callable, meta(default_to_self = who, hide_pin = secret, auto_create_ref_term = notes))]
    fn whistle(who: ObjectPtr<Referee>, secret: i32, notes: &[String]) -> bool {
        !who.is_null() && secret == 0 && notes.is_empty()
    }

    #[ufunction(blueprint_callable, meta(determines_output_type = class, dynamic_output_param = found))]
    fn seek(class: SubclassOf<Actor>, found: &mut Vec<ObjectPtr<Actor>>) -> bool {
        found.clear();
        class.is_null()
    }
}

fn pins(name: &str, caller: &'static Class) -> Vec<Pin> {
    Referee::class().function(name).unwrap().pins(caller)
}

/// `>` marks an exec pin, and `|` parts the inputs from the outputs.
fn drawing(name: &str, caller: &'static Class) -> String {
    let side = |is_input| {
        let label = |pin: Pin| {
            let (exec, own) = (
                if pin.is_exec() { ">" } else { "" },
                if pin.defaults_to_self() { "=self" } else { "" },
            );
            format!("{exec}{}{own}", pin.display_name())
        };
        pins(name, caller)
            .into_iter()
            .filter(|pin| pin.is_input() == is_input)
            .map(label)
            .collect::<Vec<_>>()
            .join(", ")
    };
    format!("{} | {}", side(true), side(false))
}

#[test]
fn a_shared_method_with_an_output_is_pure_unless_it_declines() {
    assert_eq!(drawing("score", Referee::class()), "Target=self, Team No. | Score");
    assert_eq!(drawing("slow_score", Actor::class()), ">Execute, Target | >Then, Return Value");
    let pins = pins("score", Actor::class());
    assert_eq!(pins[1].default_value(), Some(Value::new(1_u8)));
    assert!(matches!(pins[0].kind(), PinKind::Data(ty) if ty.to_string() == "ObjectPtr<Referee>"));
}

#[test]
fn variants_become_exec_pins() {
    assert_eq!(
        drawing("judge", Actor::class()),
        ">Won, >Beaten, Target, Rounds | >Won, >Beaten, Rounds"
    );
}

#[test]
fn hidden_and_defaulted_pins_are_filled() {
    assert_eq!(
        drawing("whistle", Referee::class()),
        ">Execute, Who=self, Notes | >Then, Return Value"
    );
    assert_eq!(drawing("whistle", Actor::class()), ">Execute, Who, Notes | >Then, Return Value");
    let mut heap = Heap::new();
    let (referee, actor) = (heap.add(Referee), heap.add(Actor::default()));
    assert!(heap.call_from::<bool>(referee, "Referee::whistle", ()).unwrap());
    super::assert_error(
        heap.call_from::<bool>(actor, "Referee::whistle", ()),
        &["`who` is missing"],
    );
}

#[test]
fn a_class_input_narrows_the_outputs_it_names() {
    let narrowed = |pins: Vec<Pin>| -> Vec<_> {
        pins.iter().filter_map(|pin| Some((pin.name(), pin.type_determined_by()?))).collect()
    };
    assert_eq!(narrowed(pins("seek", Actor::class())), [("found", "class")]);
    let spawn = registry().function("spawn_actor_from_class").unwrap();
    assert_eq!(narrowed(spawn.pins(Actor::class())), [(Pin::RETURN_VALUE, "class")]);
}
