//! Delegates, interfaces and adapted types.

use std::net::Ipv4Addr;

use uobject::serial::Redirects;

use super::*;

#[uinterface(module = "Saving")]
trait SvAudible {
    fn volume(&self) -> i32;
}

struct AsText;

impl Adapter<Ipv4Addr> for AsText {
    type Repr = String;

    fn to_repr(value: &Ipv4Addr) -> String {
        value.to_string()
    }

    fn from_repr(repr: String) -> uobject::Result<Ipv4Addr> {
        repr.parse().map_err(uobject::Error::other)
    }

    fn default_value() -> Ipv4Addr {
        Ipv4Addr::UNSPECIFIED
    }
}

#[uclass(module = "Saving")]
struct SvAlarm {
    #[uproperty]
    on_ring: MulticastDelegate<(i32,)>,
    #[uproperty]
    pitch: Delegate<(i32,), i32>,
    #[uproperty]
    speaker: InterfacePtr<dyn SvAudible>,
    #[uproperty(with = AsText)]
    address: Ipv4Addr,
    #[uproperty]
    heard: i32,
}

#[uclass]
impl SvAlarm {
    #[ufunction(renamed_from = "listen")]
    fn hear(&mut self, times: i32) {
        self.heard += times;
    }

    #[ufunction]
    fn octave(&self, hertz: i32) -> i32 {
        hertz * 2
    }
}

#[uclass]
impl SvAudible for SvAlarm {
    fn volume(&self) -> i32 {
        11
    }
}

fn alarm(heap: &mut Heap) -> ObjectPtr<SvAlarm> {
    let (alarm, outsider) = (heap.add(SvAlarm::default()), heap.add(SvAlarm::default()));
    heap.bind(alarm, |it| &mut it.on_ring, outsider, "hear").unwrap();
    heap.bind(alarm, |it| &mut it.on_ring, alarm, "hear").unwrap();
    heap.bind(alarm, |it| &mut it.pitch, alarm, "octave").unwrap();
    heap[alarm].speaker = heap.add(SvAlarm::default()).into();
    heap[alarm].address = Ipv4Addr::new(1, 2, 3, 4);
    alarm
}

#[track_caller]
fn assert_works(heap: &mut Heap, alarm: ObjectPtr<SvAlarm>) {
    heap.broadcast(alarm, |it| &it.on_ring, (3,));
    assert_eq!((heap[alarm].heard, heap[alarm].on_ring.bindings().len()), (3, 1));
    assert_eq!(heap.execute(alarm, |it| &it.pitch, (220,)).unwrap(), Some(440));
    assert_eq!(heap[alarm].speaker.volume(heap), 11);
}

#[test]
fn delegates_interfaces_and_adapters_round_trip() {
    let mut heap = Heap::new();
    let original = alarm(&mut heap);
    let [binary, json] = FORMATS.map(|format| heap.save(original, format).unwrap());
    assert_eq!(convert(&binary, Format::Json), json);
    for file in [binary, convert(&json, Format::Binary), json] {
        let mut heap = Heap::new();
        let copy = heap.load_with::<SvAlarm>(&file, &LoadOptions::new().strict()).unwrap().root;
        assert_works(&mut heap, copy);
        assert_eq!((heap[copy].address, heap.len()), (Ipv4Addr::new(1, 2, 3, 4), 2));
    }
}

#[test]
fn bindings_follow_renames_and_a_refused_adapter_is_a_loss() {
    let mut heap = Heap::new();
    let original = alarm(&mut heap);
    let json = String::from_utf8(heap.save(original, Format::Json).unwrap()).unwrap();
    let json = json
        .replace("\"hear\"", "\"listen\"")
        .replace("octave", "double")
        .replace("1.2.3.4", "1.2");
    let mut redirects = Redirects::new();
    redirects.add_function("SvAlarm", "double", "octave");
    let loaded = heap
        .load_with::<SvAlarm>(json.as_bytes(), &LoadOptions::new().redirects(redirects))
        .unwrap();
    assert_works(&mut heap, loaded.root);
    assert_eq!(losses(&loaded.report), [(NoteKind::Mismatch, "address")]);
}
