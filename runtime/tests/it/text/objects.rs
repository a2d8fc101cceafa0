use uobject::ErrorKind;
use uobject::prelude::*;

use super::*;

#[uclass(module = "Text")]
pub struct TxPin {
    #[uproperty]
    label: Name,
    #[uproperty]
    node: WeakObjectPtr<TxNode>,
}

#[uclass(module = "Text")]
pub struct TxNode {
    #[uproperty(default = 5)]
    pos_x: i32,
    #[uproperty(instanced)]
    pins: Vec<ObjectPtr<TxPin>>,
    #[uproperty]
    next: ObjectPtr<TxNode>,
    #[uproperty(text_export_transient)]
    selected: bool,
}

#[uclass(module = "Text")]
pub struct TxBadge {
    #[uproperty(export)]
    inlined: ObjectPtr<TxIcon>,
    #[uproperty]
    linked: ObjectPtr<TxIcon>,
    #[uproperty(skip_serialization)]
    remark: String,
    #[uproperty(duplicate_transient)]
    serial: i32,
    #[uproperty(default_subobject = TxPin)]
    clasp: ObjectPtr<TxPin>,
    #[uproperty]
    on_click: MulticastDelegate<()>,
}

#[uclass]
impl TxBadge {
    #[ufunction]
    fn click(&mut self) {
        self.serial += 1;
    }
}

fn node(heap: &mut Heap, name: &str) -> ObjectPtr<TxNode> {
    let node = heap.create(NewObject::<TxNode>::new().name(name)).unwrap();
    let pin = heap.add_in(node, TxPin { label: "In".into(), node: node.into() });
    heap[node].pins.push(pin);
    node
}

fn text_of(heap: &Heap, object: impl Into<ObjectId>) -> String {
    String::from_utf8(heap.save(object, Format::Text).unwrap()).unwrap()
}

const START: &str = r#"Begin Object Class=/Script/Text.TxNode Name="Start" Versioned=True
   Begin Object Class=/Script/Text.TxPin Name="TxPin_0"
   End Object
   Begin Object Name="TxPin_0"
      label="In"
      node="/Script/Text.TxNode'Start'"
   End Object
   pos_x=5
   pins(0)="/Script/Text.TxPin'TxPin_0'"
   next=None
End Object
"#;

#[test]
fn children_are_declared_and_then_filled() {
    let mut heap = Heap::new();
    let start = node(&mut heap, "Start");
    heap[start].selected = true;
    assert_eq!(text_of(&heap, start), START);

    let mut other = Heap::new();
    let loaded = other.load::<TxNode>(START.as_bytes()).unwrap();
    assert!(loaded.report.is_empty());
    assert_eq!(text_of(&other, loaded.root), START);
    assert!(!other[loaded.root].selected);
}

#[test]
fn a_paste_renames_on_collision_and_remaps_references() {
    let mut heap = Heap::new();
    let [a, b, outside] = ["A", "B", "Outside"].map(|name| node(&mut heap, name));
    (heap[a].next, heap[b].next) = (b, outside);
    let text = heap.copy_objects(&[a.into(), b.into()]).unwrap();

    let pasted = heap.paste_objects(text.as_bytes(), &LoadOptions::new()).unwrap();
    assert!(pasted.report.is_empty(), "{}", pasted.report);
    let pasted: Vec<_> = pasted.value.iter().map(|&it| heap.cast::<TxNode>(it).unwrap()).collect();
    let [new_a, new_b] = pasted[..] else { panic!("{pasted:?}") };
    assert!(heap.name_of(new_a) != "A" && heap.name_of(a) == "A");
    assert_eq!((heap[new_a].next, heap[new_b].next), (new_b, outside));
    let pin = heap[new_a].pins[0];
    assert_eq!(heap.outer(pin), Some(new_a.upcast()));
    assert_eq!(heap[pin].node.get(&heap), Some(new_a));

    let folder = heap.add(TxNode::default());
    let inside = heap.paste_objects(text.as_bytes(), &LoadOptions::new().outer(folder)).unwrap();
    assert_eq!(heap.find_child(folder, "A"), Some(inside.value[0]));
}

#[test]
fn a_save_embeds_what_a_copy_shares() {
    let mut heap = Heap::new();
    let [a, b] = ["A", "B"].map(|name| node(&mut heap, name));
    (heap[a].next, heap[b].next) = (b, a);
    let mut other = Heap::new();
    let copy = other.load::<TxNode>(text_of(&heap, a).as_bytes()).unwrap().root;
    assert_eq!(other.name_of(other[copy].next), "B");
    assert_eq!(other[other[copy].next].next, copy);
}

#[test]
fn a_root_inside_its_own_graph_and_a_shadowed_name_survive() {
    let mut heap = Heap::new();
    let outer = node(&mut heap, "Same");
    let inner = heap.create(NewObject::<TxNode>::new().outer(outer).name("Same")).unwrap();
    heap[inner].next = outer;
    let mut other = Heap::new();
    let copy = other.load::<TxNode>(text_of(&heap, inner).as_bytes()).unwrap().root;
    assert_eq!(other.outer(copy), Some(other[copy].next.upcast()));
}

#[test]
fn specifiers_choose_what_is_written() {
    let mut heap = Heap::new();
    let package = heap.new_package("/Game/Icons").unwrap();
    let [inlined, linked] = ["A", "B"].map(|name| {
        heap.add_asset(package, name, TxIcon { size: 9, ..Default::default() }).unwrap()
    });
    let badge = heap.add(TxBadge {
        inlined,
        linked,
        remark: "kept".into(),
        serial: 4,
        ..Default::default()
    });
    heap.bind(badge, |badge| &mut badge.on_click, badge, "click").unwrap();

    for text in [text_of(&heap, badge), heap.copy_objects(&[badge.into()]).unwrap()] {
        let copy = heap.load::<TxBadge>(text.as_bytes()).unwrap().root;
        assert!(heap[copy].inlined != inlined && heap[heap[copy].inlined].size == 9);
        assert_eq!(
            (heap[copy].linked, &*heap[copy].remark, heap[copy].serial),
            (linked, "kept", 0)
        );
        assert_eq!(heap.outer(heap[copy].clasp), Some(copy.upcast()));
        heap.broadcast(copy, |badge| &badge.on_click, ());
        assert_eq!((heap[copy].serial, heap[badge].serial), (1, 4));
    }
}

#[test]
fn unreals_own_forms_are_read_and_unknown_lines_reported() {
    let text = r#"Begin Map
   Begin Level
      Begin Actor Class=/Script/Text.TxNode Name=N_1 ExportPath=TxNode'"/Game/Map.Map:N_1"'
         Begin Object Class=/Script/Text.TxPin Name="P"
            Node=TxNode'"/Game/Map.Map:N_1"'
         End Object
         Begin Object Class=/Script/Other.Gone Name="G"
         End Object
         Pins(1)=TxPin'"P"'
         CustomProperties Pin (PinId=E362,PinName="In",)
         Colour=Red
         Begin Brush Name=B
            Origin 0,0,0
         End Brush
      End Actor
   End Level
End Map"#;
    let mut heap = Heap::new();
    for bytes in [text.into(), utf16(&text.replace('\n', "\r\n"))] {
        let Loaded { root, report, .. } = heap.load::<TxNode>(&bytes).unwrap();
        let [gap, pin] = heap[root].pins[..] else { panic!() };
        assert!(gap.is_null() && heap[root].pos_x == 5);
        assert_eq!(heap[pin].node.get(&heap), Some(root));
        let lines: Vec<_> =
            report.iter().filter_map(|note| note.position()).map(|at| line_of(Some(at))).collect();
        assert_eq!(lines, [11, 10, 12]);
        assert_says(&report, &["Colour", "CustomProperties Pin", "Begin Brush", "Gone"]);
    }
    let before = heap.len();
    let strict = heap.load_with::<TxNode>(text.as_bytes(), &LoadOptions::new().strict());
    assert_eq!((strict.unwrap_err().kind(), heap.len()), (ErrorKind::DataLoss, before));
}

#[test]
fn a_default_subobject_needs_no_class() {
    let text = "Begin Object Class=TxBadge\nBegin Object Name=clasp\nLabel=Gold\nEnd Object\nClasp=clasp\nEnd Object";
    let mut heap = Heap::new();
    let badge = heap.load::<TxBadge>(text.as_bytes()).unwrap().root;
    assert_eq!(heap[heap[badge].clasp].label, "Gold");
}

#[test]
fn text_that_is_cut_short_changes_nothing() {
    let mut heap = Heap::new();
    for end in 1..START.trim_end().len() {
        assert!(heap.load::<TxNode>(&START.as_bytes()[..end]).is_err(), "{end}");
    }
    assert_eq!(heap.len(), Heap::new().len());
    let error = heap.load::<TxNode>(b"Begin Object Class=TxNode\nEnd Actor").unwrap_err();
    assert_says(error, &["line 2", "`End Actor`"]);
    let deep = "Begin Object Class=TxNode\n".repeat(100_000);
    assert_eq!(heap.load::<TxNode>(deep.as_bytes()).unwrap_err().kind(), ErrorKind::LimitExceeded);
}

#[test]
fn a_delta_leaves_out_defaults_as_unreal_does() {
    let mut heap = Heap::new();
    let (plain, moved) =
        (heap.add(TxNode::default()), heap.add(TxNode { pos_x: 1, ..Default::default() }));
    let text = heap.save_with(plain, &SaveOptions::new(Format::Text).delta()).unwrap();
    assert_eq!(text.split(|&byte| byte == b'\n').count(), 3);
    heap.load_with::<TxNode>(&text, &LoadOptions::new().existing(moved)).unwrap();
    assert_eq!(heap[moved].pos_x, 5);
}

#[test]
fn a_plain_value_carries_its_objects() {
    let mut heap = Heap::new();
    let start = node(&mut heap, "Start");
    let text = heap.save_value(&vec![start, start], &Format::Text.into()).unwrap();
    let copy = heap.load_value::<Vec<ObjectPtr<TxNode>>>(&text, &LoadOptions::new()).unwrap().value;
    assert!(copy[0] == copy[1] && copy[0] != start && heap[copy[0]].pins.len() == 1);
}
