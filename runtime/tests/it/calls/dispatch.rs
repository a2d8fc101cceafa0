use uobject::prelude::*;

#[uclass(module = "Calls")]
pub struct Beast {
    #[uproperty(default = 10)]
    pub health: i32,
}

#[uclass]
impl Beast {
    /// What it says.
    #[ufunction(virtual, blueprint_callable, category = "Voice")]
    pub fn cry(&self, #[uparam(default = "!")] mark: &str) -> String {
        format!("grr{mark}")
    }

    #[ufunction(blueprint_native_event)]
    pub fn hurt(&mut self, amount: i32, left: &mut i32) {
        self.health -= amount;
        *left = self.health;
    }

    #[ufunction(blueprint_implementable_event)]
    pub fn mood(&self, hour: u8) -> i32;

    #[ufunction]
    pub fn is_stronger(&self, heap: &Heap, other: ObjectPtr<Self>) -> bool {
        self.health > heap[other].health
    }

    #[ufunction]
    pub fn breed(
        this: ObjectPtr<Self>,
        heap: &mut Heap,
        litter: &mut Vec<ObjectPtr<Self>>,
    ) -> ObjectPtr<Self> {
        let (first, second, stray) =
            (heap.add(Self::default()), heap.add(Self::default()), heap.add(Self::default()));
        heap.collect();
        assert!(heap.is_valid(this) && heap.is_valid(stray), "the collection must wait");
        litter.push(second);
        first
    }

    #[ufunction]
    pub fn legs() -> u8 {
        4
    }
}

#[uclass(extends = Beast, module = "Calls")]
pub struct Hound;

#[uclass]
impl Hound {
    #[ufunction(override)]
    pub fn cry(&self, mark: &str) -> String {
        format!("woof {}", self.base.cry_impl(mark))
    }

    #[ufunction(override)]
    fn hurt(this: ObjectPtr<Self>, heap: &mut Heap, amount: i32, left: &mut i32) {
        Self::super_hurt(this, heap, amount / 2, left);
    }
}

#[uclass(extends = Hound, module = "Calls")]
pub struct Pup;

#[uclass]
impl Pup {
    #[ufunction(override, final)]
    fn cry(this: ObjectPtr<Self>, heap: &Heap, mark: &str) -> String {
        format!("yip {}", Self::super_cry(this, heap, mark))
    }

    #[ufunction(override)]
    fn mood(&self, hour: u8) -> i32 {
        hour.into()
    }
}

#[test]
fn a_base_handle_reaches_the_override_and_that_reaches_its_parents() {
    let mut heap = Heap::new();
    let pup = heap.add(Pup::default());
    let beast: ObjectPtr<Beast> = pup.upcast();
    assert_eq!(beast.cry(&heap, "?"), "yip woof grr?");
    assert_eq!(pup.cry(&heap, "?"), "yip woof grr?");
    assert_eq!(heap.add(Beast::default()).cry(&heap, "?"), "grr?");
    assert_eq!(heap.call::<String>(pup, "cry", ()).unwrap(), "yip woof grr!");
    let declared = Beast::class().function("cry").unwrap();
    assert_eq!(declared.invoke::<String>(&mut heap, pup, (".",)).unwrap(), "yip woof grr.");
}

#[test]
fn an_override_may_change_its_receiver_and_is_inherited() {
    let mut heap = Heap::new();
    let (pup, mut left) = (heap.add(Pup::default()), 0);
    pup.hurt(&mut heap, 8, &mut left);
    assert_eq!((left, heap[pup].health), (6, 6));
    let beast = heap.add(Beast::default());
    assert!(beast.is_stronger(&heap, pup.upcast()));
}

#[test]
fn an_implementable_event_does_nothing_until_it_is_overridden() {
    let mut heap = Heap::new();
    assert_eq!(heap.add(Hound::default()).mood(&heap, 9), 0);
    assert_eq!(heap.add(Pup::default()).mood(&heap, 9), 9);
}

#[test]
fn an_override_inherits_the_description() {
    let cry = Pup::class().function("cry").unwrap();
    assert_eq!(
        (cry.owner(), cry.overrides().unwrap().owner()),
        (Some(Pup::class()), Some(Hound::class()))
    );
    assert_eq!((cry.tool_tip(), cry.category()), (Some("What it says."), Some("Voice")));
    assert!(
        cry.flags().contains(
            FunctionFlags::VIRTUAL | FunctionFlags::FINAL | FunctionFlags::BLUEPRINT_PURE
        )
    );
    assert_eq!(cry.path(), "/Script/Calls.Pup:cry");
    assert_eq!(registry().function(&cry.path()), Some(cry));
    assert_eq!(Pup::class().functions().len(), Beast::class().functions().len());
}

#[test]
fn a_static_function_is_found_through_its_class() {
    let mut heap = Heap::new();
    let pup = heap.add(Pup::default());
    assert_eq!(heap.call::<u8>(pup, "legs", ()).unwrap(), 4);
    for name in ["Beast::legs", "Hound.legs", "legs"] {
        assert_eq!(heap.call_from::<u8>(ObjectId::NULL, name, ()).unwrap(), 4);
    }
}

#[test]
fn a_collection_waits_for_the_call_and_keeps_what_it_gives_back() {
    for by_name in [false, true] {
        let mut heap = Heap::new();
        let (beast, mut litter) = (heap.add(Beast::default()), Vec::new());
        heap.add_to_root(beast);
        let first = if by_name {
            heap.call(beast, "breed", (&mut litter,)).unwrap()
        } else {
            beast.breed(&mut heap, &mut litter)
        };
        assert!(heap.is_valid(first) && heap.is_valid(litter[0]));
        assert_eq!(heap.objects::<Beast>().count(), 3, "the stray is gone");
    }
}

#[test]
#[should_panic(expected = "is null")]
fn a_virtual_call_on_null_says_so() {
    ObjectPtr::<Beast>::null().cry(&Heap::new(), "");
}

#[uclass(module = "Calls")]
pub struct Hooked {
    pub started: bool,
}

#[uclass]
impl ObjectHooks for Hooked {
    fn post_init(this: ObjectPtr<Self>, heap: &mut Heap) {
        heap[this].started = true;
    }

    #[cfg(any())]
    fn post_load(this: ObjectPtr<Self>, heap: &mut Heap) {}
}

#[uclass]
impl Hooked {
    const LIMIT: i32 = 3;

    #[cfg(any())]
    #[ufunction]
    fn absent(&self) -> Missing {}

    #[cfg_attr(all(), ufunction(exec))]
    fn present(
        &self,
        #[cfg(any())] gone: Missing,
        #[cfg_attr(all(), uparam(default = Self::LIMIT))] r#type: i32,
    ) -> i32 {
        r#type
    }

    #[cfg_attr(any(), ufunction)]
    fn plain(&self) -> &bool {
        &self.started
    }

    #[ufunction]
    fn r#loop(&self, heap: i32, (a, b): (i32, i32), _: bool) -> i32 {
        heap + a + b
    }
}

#[test]
fn hooks_run_and_conditions_decide_what_is_reflected() {
    let mut heap = Heap::new();
    let hooked = heap.add(Hooked::default());
    assert!(*heap[hooked].plain());
    let own = Hooked::class().functions().iter().filter(|it| it.owner() == Some(Hooked::class()));
    assert_eq!(
        own.map(ToString::to_string).collect::<Vec<_>>(),
        [
            "Hooked::present(type: i32) -> i32",
            "Hooked::loop(heap: i32, param_1: (i32, i32), param_2: bool) -> i32"
        ]
    );
    assert_eq!(heap.call::<i32>(hooked, "present", ()).unwrap(), 3);
    assert_eq!(hooked.r#loop(&heap, 1, (2, 3), true), 6);
}

mod apart {
    use uobject::prelude::*;

    #[uclass(extends = Actor, module = "Calls")]
    pub struct Metronome {
        pub beats: u32,
    }
}

mod with_overrides {
    use uobject::prelude::*;

    use super::apart::Metronome;

    #[uclass]
    impl Metronome {
        #[ufunction(override)]
        fn tick(&mut self, _seconds: f32) {
            self.beats += 1;
        }
    }
}

#[uclass]
impl apart::Metronome {
    #[ufunction]
    fn count(&self) -> u32 {
        self.beats
    }
}

#[test]
fn an_impl_may_be_in_another_module_than_its_struct() {
    let mut heap = Heap::new();
    let metronome = heap.add(apart::Metronome::default());
    metronome.tick(&mut heap, 1.0);
    assert_eq!(metronome.count(&heap), 1);
}
