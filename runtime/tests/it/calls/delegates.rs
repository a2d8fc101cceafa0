use uobject::prelude::*;

use super::assert_error;

#[uclass(module = "Calls")]
pub struct Bell {
    #[uproperty(blueprint_assignable)]
    pub on_ring: MulticastDelegate<(i32, String)>,
    #[uproperty]
    pub pitch: Delegate<(i32,), i32>,
    #[uproperty]
    pub ears: Vec<ObjectPtr<Ear>>,
    pub heard: Vec<String>,
}

#[uclass]
impl Bell {
    #[ufunction]
    fn ring(this: ObjectPtr<Self>, heap: &mut Heap, times: i32) -> usize {
        heap.broadcast(this, |bell| &bell.on_ring, (times, "dong".to_owned()));
        heap[this].heard.len()
    }
}

#[uclass(module = "Calls")]
pub struct Ear {
    #[uproperty]
    pub label: String,
    #[uproperty]
    pub bell: WeakObjectPtr<Bell>,
}

fn bell_of(ear: ObjectPtr<Ear>, heap: &Heap) -> ObjectPtr<Bell> {
    heap[ear].bell.get(heap).unwrap()
}

#[uclass]
impl Ear {
    #[ufunction(renamed_from = "hark")]
    fn hear(this: ObjectPtr<Self>, heap: &mut Heap, times: i32, sound: String) {
        let (bell, line) = (bell_of(this, heap), format!("{}:{times}{sound}", heap[this].label));
        heap[bell].heard.push(line);
    }

    #[ufunction]
    fn silence(this: ObjectPtr<Self>, heap: &mut Heap, _times: i32, _sound: &str) {
        let bell = bell_of(this, heap);
        heap[bell].on_ring.clear();
    }

    #[ufunction]
    fn smash(this: ObjectPtr<Self>, heap: &mut Heap, _times: i32, _sound: &str) {
        heap.mark_as_garbage(bell_of(this, heap));
        heap.collect();
    }

    #[ufunction]
    fn echo(this: ObjectPtr<Self>, heap: &mut Heap, times: i32, _sound: &str) {
        if times > 0 {
            bell_of(this, heap).ring(heap, times - 1);
        }
    }

    #[ufunction]
    fn complain(&self, _times: i32, sound: &str) -> uobject::Result<()> {
        Err(uobject::Error::other(format!("too much {sound}")))
    }

    #[ufunction]
    fn octave(&self, hertz: i32) -> i32 {
        hertz * 2
    }
}

fn scene() -> (Heap, ObjectPtr<Bell>, [ObjectPtr<Ear>; 2]) {
    let mut heap = Heap::new();
    let bell = heap.add(Bell::default());
    let ears =
        ["a", "b"].map(|label| heap.add_in(bell, Ear { label: label.into(), bell: bell.into() }));
    (heap, bell, ears)
}

#[test]
fn listeners_run_once_each_in_binding_order() {
    let (mut heap, bell, [a, b]) = scene();
    heap[bell].on_ring.add(b, Ear::FN_HEAR);
    heap.bind(bell, |bell| &mut bell.on_ring, a, "Hear").unwrap();
    heap[bell].on_ring.add(a, Ear::FN_HEAR);
    assert_eq!(bell.ring(&mut heap, 1), 2);
    assert_eq!(heap[bell].heard, ["b:1dong", "a:1dong"]);

    assert!(heap[bell].on_ring.remove(a, Ear::FN_HEAR));
    assert!(heap[bell].on_ring.contains(b, Ear::FN_HEAR));
    heap.unbind(bell, |bell| &mut bell.on_ring, b, "hear").unwrap();
    assert_eq!(bell.ring(&mut heap, 1), 2);
}

#[test]
fn binding_by_name_checks_the_signature() {
    let (mut heap, bell, [a, _]) = scene();
    assert_error(heap.bind(bell, |bell| &mut bell.on_ring, a, "octave"), &["number of parameters"]);
    assert_error(heap.bind(bell, |bell| &mut bell.pitch, bell, "ring"), &["result differs"]);
    assert_error(heap.bind(bell, |bell| &mut bell.on_ring, a, "heer"), &["did you mean `hear`"]);
    assert!(heap[bell].on_ring.bindings().is_empty());
}

#[test]
fn targets_are_held_weakly() {
    let (mut heap, bell, [a, b]) = scene();
    heap.add_to_root(bell);
    heap[bell].ears.push(b);
    heap[bell].on_ring.add(a, Ear::FN_HEAR);
    heap[bell].pitch.bind(a, Ear::FN_OCTAVE);
    assert_eq!(heap.execute(bell, |bell| &bell.pitch, (220,)).unwrap(), Some(440));
    heap.collect();
    assert!(!heap.is_valid(a));
    assert_eq!(bell.ring(&mut heap, 1), 0);
    assert_eq!(heap.execute(bell, |bell| &bell.pitch, (220,)).unwrap(), None);
    heap.bind(bell, |bell| &mut bell.on_ring, b, "hear").unwrap();
    assert_eq!(heap[bell].on_ring.bindings().len(), 1);
}

#[test]
fn a_listener_may_unbind_call_back_or_destroy_the_sender() {
    let (mut heap, bell, [a, b]) = scene();
    heap[bell].on_ring.add(a, Ear::FN_SILENCE);
    heap[bell].on_ring.add(b, Ear::FN_HEAR);
    assert_eq!([bell.ring(&mut heap, 1), bell.ring(&mut heap, 1)], [1, 1]);

    heap[bell].heard.clear();
    heap[bell].on_ring.add(a, Ear::FN_ECHO);
    heap[bell].on_ring.add(b, Ear::FN_HEAR);
    assert_eq!(bell.ring(&mut heap, 2), 3, "the outer call sees what the inner ones did");
    assert_eq!(heap[bell].heard, ["b:0dong", "b:1dong", "b:2dong"]);

    heap[bell].on_ring.clear();
    heap[bell].on_ring.add(a, Ear::FN_SMASH);
    assert_eq!(bell.ring(&mut heap, 1), 3);
    assert!(!heap.is_valid(bell));
}

#[test]
fn a_failing_listener_does_not_stop_the_rest() {
    let (mut heap, bell, [a, b]) = scene();
    heap[bell].on_ring.add(a, Ear::FN_COMPLAIN);
    heap[bell].on_ring.add(b, Ear::FN_HEAR);
    let path = heap.path_of(a);
    assert_error(
        heap.try_broadcast(bell, |it| &it.on_ring, (1, "din".into())),
        &["too much din", &path],
    );
    assert_eq!(heap[bell].heard, ["b:1din"]);
    heap[bell].on_ring.add(b, Ear::FN_COMPLAIN);
    assert_error(
        heap.try_broadcast(bell, |it| &it.on_ring, (1, "din".into())),
        &["2 listeners failed"],
    );
}

#[test]
fn a_duplicate_is_bound_to_its_own_children() {
    let (mut heap, bell, [a, _]) = scene();
    let outsider = heap.add(Ear::default());
    heap[bell].ears.push(a);
    heap[bell].on_ring.add(a, Ear::FN_HEAR);
    heap[bell].pitch.bind(outsider, Ear::FN_OCTAVE);
    let copy = heap.duplicate(bell, heap.transient()).unwrap();
    assert_eq!((copy.ring(&mut heap, 1), heap[bell].heard.len()), (1, 0));
    assert_eq!(heap[copy].pitch, heap[bell].pitch);
}

#[test]
fn bindings_are_saved() {
    for format in [Format::Binary, Format::Json] {
        let (mut heap, bell, [a, b]) = scene();
        heap[bell].ears = vec![a, b];
        heap[bell].on_ring.add(b, Ear::FN_HEAR);
        heap[bell].on_ring.add(a, Ear::FN_HEAR);
        heap[bell].pitch.bind(a, Ear::FN_OCTAVE);
        let bytes = heap.save(bell, format).unwrap();

        let mut heap = Heap::new();
        let bell = heap.load::<Bell>(&bytes).unwrap().root;
        bell.ring(&mut heap, 1);
        assert_eq!(heap[bell].heard, ["b:1dong", "a:1dong"]);
        assert_eq!(heap.execute(bell, |bell| &bell.pitch, (1,)).unwrap(), Some(2));
    }
}

/// A file of a bell whose one listener is the function `name` of an ear.
fn saved_with_listener(name: &str) -> Vec<u8> {
    let (mut heap, bell, [a, _]) = scene();
    heap[bell].ears.push(a);
    heap[bell].on_ring.add(a, Ear::FN_HEAR);
    let json = String::from_utf8(heap.save(bell, Format::Json).unwrap()).unwrap();
    json.replace("\"hear\"", &format!("\"{name}\"")).into_bytes()
}

#[test]
fn a_loaded_listener_has_the_present_name_of_its_function() {
    let mut heap = Heap::new();
    let loaded = heap.load::<Bell>(&saved_with_listener("hark")).unwrap();
    let (bell, ear) = (loaded.root, heap[loaded.root].ears[0]);
    heap.bind(bell, |bell| &mut bell.on_ring, ear, "hear").unwrap();
    assert_eq!(bell.ring(&mut heap, 1), 1);
    assert!(heap[bell].on_ring.remove(ear, Ear::FN_HEAR));
    assert!(heap[bell].on_ring.bindings().is_empty());
    assert!(loaded.report.to_string().contains("`hark` is now `hear`"), "{}", loaded.report);
}

#[test]
fn a_listener_whose_function_is_gone_is_a_loss() {
    let (mut heap, bytes) = (Heap::new(), saved_with_listener("wiggle"));
    let loaded = heap.load::<Bell>(&bytes).unwrap();
    assert!(loaded.report.has_losses() && heap[loaded.root].on_ring.bindings().is_empty());
    let strict = uobject::serial::LoadOptions::new().strict();
    assert_error(
        heap.load_with::<Bell>(&bytes, &strict),
        &["on_ring[0]", "`wiggle`", "renamed_from"],
    );
}
