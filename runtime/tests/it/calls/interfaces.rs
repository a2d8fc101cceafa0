use uobject::prelude::*;
use uobject::reflect::Interface;

use super::assert_error;

/// Can be examined.
#[uinterface(blueprint_type, module = "Calls")]
pub trait Examinable {
    fn title(&self) -> String;

    #[ufunction(blueprint_callable)]
    fn shout(this: ObjectPtr<Self>, heap: &Heap) -> String {
        heap[this].title().to_uppercase()
    }

    fn unreflected() -> &'static str
    where
        Self: Sized,
    {
        "helper"
    }
}

#[uinterface(blueprintable, module = "Calls")]
pub trait Breakable: Examinable {
    #[ufunction(blueprint_native_event)]
    fn strike(&mut self, #[uparam(default = 1)] force: i32) -> i32;

    #[ufunction(blueprint_native_event)]
    fn shatter(this: ObjectPtr<Self>, heap: &mut Heap);

    #[ufunction(blueprint_implementable_event)]
    fn shards(&self) -> u8;
}

#[uclass(module = "Calls")]
pub struct Vase {
    #[uproperty]
    pub cracks: i32,
}

#[uclass]
impl Examinable for Vase {
    fn title(&self) -> String {
        "vase".into()
    }
}

#[uclass]
impl Breakable for Vase {
    fn strike(&mut self, force: i32) -> i32 {
        self.cracks += force;
        self.cracks
    }

    fn shatter(this: ObjectPtr<Self>, heap: &mut Heap) {
        heap.mark_as_garbage(this);
    }
}

#[uclass(extends = Vase, module = "Calls")]
pub struct IronVase;

#[uclass]
impl IronVase {
    #[ufunction(override)]
    fn strike(this: ObjectPtr<Self>, heap: &mut Heap, force: i32) -> i32 {
        Self::super_strike(this, heap, force / 10)
    }
}

#[uclass(module = "Calls")]
pub struct Plinth {
    #[uproperty]
    pub exhibit: InterfacePtr<dyn Breakable>,
}

#[uclass]
impl Plinth {
    #[ufunction]
    fn padding(&self) {}
}

#[uclass]
impl Examinable for Plinth {
    fn title(&self) -> String {
        "plinth".into()
    }
}

#[test]
fn every_receiver_is_called_through_the_interface() {
    let mut heap = Heap::new();
    let vase = heap.add(Vase::default());
    let breakable: InterfacePtr<dyn Breakable> = vase.into();
    assert_eq!(breakable.strike(&mut heap, 2), 2);
    assert_eq!(vase.strike(&mut heap, 2), 4);
    assert_eq!(heap.call::<i32>(breakable, "strike", ()).unwrap(), 5);
    assert_eq!((breakable.shout(&heap).as_str(), breakable.shards(&heap)), ("VASE", 0));
    assert_eq!(<Vase as Examinable>::unreflected(), "helper");
    breakable.shatter(&mut heap);
    assert!(!heap.is_valid(breakable));
}

#[test]
fn one_call_site_serves_unrelated_classes_and_overrides() {
    let mut heap = Heap::new();
    let (iron, plinth) = (heap.add(IronVase::default()), heap.add(Plinth::default()));
    let both = [iron.into(), plinth.into(), ObjectId::from(iron)];
    let titles = both.map(|it| heap.cast_interface::<dyn Examinable>(it).unwrap().title(&heap));
    assert_eq!(titles, ["vase", "plinth", "vase"]);
    assert_eq!(heap.cast_interface::<dyn Breakable>(plinth), None);
    assert_eq!(heap.cast_interface::<dyn Breakable>(iron).unwrap().strike(&mut heap, 30), 3);

    let strike = registry().function("Breakable::strike").unwrap();
    assert_eq!(strike.invoke::<i32>(&mut heap, iron, (10,)).unwrap(), 4);
    assert_error(strike.invoke::<i32>(&mut heap, plinth, (10,)), &["`Plinth`"]);
}

#[test]
fn an_interface_handle_is_traced_checked_and_remapped() {
    let mut heap = Heap::new();
    let plinth = heap.add(Plinth::default());
    heap.add_to_root(plinth);
    let vase = heap.add_in(plinth, Vase { cracks: 7 });
    assert_error(heap.set_property(plinth, "exhibit", plinth), &["does not implement `Breakable`"]);
    heap.set_property(plinth, "exhibit", vase).unwrap();
    heap.collect();
    assert!(heap.is_valid(vase));

    let copy = heap.duplicate(plinth, heap.transient()).unwrap();
    let copied = heap.cast::<Vase>(heap[copy].exhibit).unwrap();
    assert_eq!((copied != vase, heap[copied].cracks), (true, 7));
}

#[test]
fn interfaces_are_described() {
    let (breakable, examinable) =
        (Interface::of::<dyn Breakable>(), Interface::of::<dyn Examinable>());
    assert_eq!(registry().interface("/Script/Calls.Breakable"), Some(breakable));
    assert_eq!(
        (breakable.parent(), examinable.tool_tip()),
        (Some(examinable), Some("Can be examined."))
    );
    assert_eq!(IronVase::class().interfaces(), [breakable, examinable]);
    assert_eq!(
        examinable.functions().iter().map(|it| it.name()).collect::<Vec<_>>(),
        ["title", "shout"]
    );
}

#[test]
fn an_interface_handle_is_saved() {
    let mut heap = Heap::new();
    let exhibit = heap.add(Vase { cracks: 7 }).into();
    let plinth = heap.add(Plinth { exhibit });
    for format in [Format::Binary, Format::Json] {
        let bytes = heap.save(plinth, format).unwrap();
        let loaded = heap.load::<Plinth>(&bytes).unwrap().root;
        let exhibit = heap[loaded].exhibit;
        assert_eq!(exhibit.strike(&mut heap, 1), 8);
    }
}
