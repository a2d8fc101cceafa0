//! Random values of every kind come back exactly, through every text format.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use fastrand::Rng;
use uobject::prelude::*;
use uobject::reflect::{Kind, Number, NumberKind, TextIdentity, ViewMut};

use super::*;

#[uenum(module = "Text")]
#[allow(dead_code, reason = "only reflection makes the variants")]
enum TxAny {
    Nothing,
    One(String),
    Nested(TxEffect),
    Two(Vec<u8>, Option<bool>),
    Named { text: Text, more: Vec<TxAny> },
}

#[ustruct(module = "Text")]
struct TxEverything {
    #[uproperty]
    numbers: (i8, u16, i64, u128, usize, f32, f64),
    #[uproperty]
    float: f32,
    #[uproperty]
    wide: i128,
    #[uproperty]
    flag: bool,
    #[uproperty]
    letter: char,
    #[uproperty(default = "default")]
    string: String,
    #[uproperty]
    name: Name,
    #[uproperty]
    text: Text,
    #[uproperty]
    element: TxElement,
    #[uproperty]
    any: Box<TxAny>,
    #[uproperty]
    maybe_string: Option<String>,
    #[uproperty]
    maybe_text: Option<Text>,
    #[uproperty]
    maybe_float: Option<f64>,
    #[uproperty]
    maybe_element: Option<TxElement>,
    #[uproperty]
    maybe_any: Option<TxAny>,
    #[uproperty]
    maybe_maybe: Option<Option<String>>,
    #[uproperty]
    maybe_list: Option<Vec<Option<TxEffect>>>,
    #[uproperty]
    maybe_soft: Option<SoftObjectPtr<TxIcon>>,
    #[uproperty]
    array: [Name; 2],
    #[uproperty]
    queue: VecDeque<Text>,
    #[uproperty]
    set: BTreeSet<String>,
    #[uproperty]
    by_string: HashMap<String, Vec<char>>,
    #[uproperty]
    by_tuple: BTreeMap<(u8, TxElement), TxAny>,
    #[uproperty]
    effects: Vec<InstancedStruct<TxEffect>>,
    #[uproperty]
    packed: InstancedStructContainer,
    #[uproperty]
    soft: SoftObjectPtr<TxIcon>,
    #[uproperty]
    class: SubclassOf<DataAsset>,
    #[uproperty]
    table: DataTable<TxEffect>,
}

#[uclass(module = "Text", config = Game)]
struct TxHolder {
    #[uproperty(config)]
    one: TxEverything,
    #[uproperty(config)]
    strings: Vec<String>,
    #[uproperty(config)]
    lists: Vec<Vec<Option<i32>>>,
    #[uproperty(config)]
    map: HashMap<(u8, String), Vec<Text>>,
    #[uproperty(config)]
    string: String,
}

fn string(rng: &mut Rng) -> String {
    const PIECES: [&str; 28] = [
        "a",
        "None",
        " ",
        "\t",
        "\n",
        "\r",
        "\0",
        "\"",
        "\\",
        "'",
        "(",
        ")",
        ",",
        ";",
        " ; ",
        "=",
        "-",
        "$",
        "[",
        "1.5",
        "é",
        "검",
        "\u{feff}",
        "\u{a0}",
        "INVTEXT(\"x\")",
        "\"q\"",
        "\" \"",
        "End Object",
    ];
    (0..rng.usize(0..4)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect()
}

fn random(ty: &'static uobject::reflect::Type, rng: &mut Rng) -> Value {
    let mut value = Value::default_of(ty);
    fill(value.as_mut(), rng);
    value
}

fn fill(value: ValueMut<'_>, rng: &mut Rng) {
    let (kind, count) = (value.as_ref().unboxed().ty().kind(), rng.usize(0..3));
    match value.view() {
        ViewMut::Bool(into) => *into = rng.bool(),
        ViewMut::Char(into) => *into = string(rng).chars().next().unwrap_or('x'),
        ViewMut::Number(mut into) => {
            let number: Number = match into.kind() {
                NumberKind::F32 => [f32::from_bits(rng.u32(..)), 1.125, f32::NEG_INFINITY, -0.0]
                    [rng.usize(..4)]
                .into(),
                NumberKind::F64 => [f64::from_bits(rng.u64(..)), f64::NAN, -1.125][count].into(),
                kind => [kind.range().0, kind.range().1, rng.u8(..100).into()][count],
            };
            into.set(number).unwrap();
        }
        ViewMut::String(into) => *into = string(rng),
        ViewMut::Name(into) => *into = string(rng).into(),
        ViewMut::Text(into) => {
            let (namespace, table, key) = (string(rng), string(rng), string(rng));
            let localized = TextIdentity::Localized { namespace, key: key.clone() };
            let all = [
                TextIdentity::None,
                TextIdentity::Invariant,
                localized,
                TextIdentity::Table { table, key },
            ];
            *into = Text::with_identity(string(rng), all[rng.usize(..4)].clone());
        }
        ViewMut::Option(into) if count > 0 => fill(into.insert_default(), rng),
        ViewMut::List(mut list) => {
            (0..count).for_each(|_| _ = list.push_default());
            list.elements().for_each(|element| fill(element, rng));
        }
        ViewMut::Tuple(tuple) => tuple.elements().for_each(|element| fill(element, rng)),
        ViewMut::Set(mut set) => {
            (0..count).for_each(|_| _ = set.insert(random(set.element_type(), rng)))
        }
        ViewMut::Map(mut map) => {
            let ty = map.map_type();
            (0..count).for_each(|_| _ = map.insert(random(ty.key(), rng), random(ty.value(), rng)));
        }
        ViewMut::Struct(body) => body.fields().for_each(|(_, field)| fill(field, rng)),
        ViewMut::Enum(mut into) => {
            let Kind::Enum(body) = kind else { unreachable!() };
            into.set_variant(&body.variants()[rng.usize(..body.variants().len())]).unwrap();
            into.fields().for_each(|(_, field)| fill(field, rng));
        }
        ViewMut::InstancedStruct(into) if count > 0 => {
            _ = into.insert(random(TxBurn::static_struct().ty(), rng))
        }
        ViewMut::InstancedStructContainer(all) => {
            (0..count).for_each(|power| all.push(TxEffect { power: power as i32 }))
        }
        ViewMut::Soft(into) if count > 0 => *into = "/Game/Icons.Gem:Part".into(),
        ViewMut::Class(into) if count > 0 => *into = Some(TxIcon::class()),
        _ => {}
    }
}

#[track_caller]
fn assert_same(read: ValueRef<'_>, written: ValueRef<'_>, text: &str) {
    for ((property, read), (_, written)) in
        read.as_struct().unwrap().fields().zip(written.as_struct().unwrap().fields())
    {
        assert_eq!(read, written, "`{}` in {text}", property.name());
    }
}

#[test]
fn through_property_text_and_tables() {
    let rng = &mut Rng::with_seed(7);
    for _ in 0..150 {
        let mut value = TxEverything::default();
        fill(ValueMut::new(&mut value), rng);
        let text = uobject::to_text(&value).unwrap();
        assert_same(
            (&uobject::from_text::<TxEverything>(&text).unwrap()).into(),
            (&value).into(),
            &text,
        );
        assert_eq!(
            uobject::from_text::<String>(&uobject::to_text(&value.string).unwrap()).unwrap(),
            value.string
        );

        let name = string(rng) + "x" + &string(rng);
        let table = DataTable::from_iter([(&name, value)]);
        for text in [table.to_csv().unwrap(), table.to_json().unwrap()] {
            let read = DataTable::<TxEverything>::import(text.as_bytes(), &TableOptions::new());
            let read = read.unwrap_or_else(|error| panic!("{error}\n{text}"));
            assert!(read.report.is_empty(), "{}\n{text}", read.report);
            assert_same((&read.value[&name]).into(), (&table[&name]).into(), &text);
        }
    }
}

#[test]
fn through_object_text_and_config() {
    let rng = &mut Rng::with_seed(8);
    for _ in 0..60 {
        let (mut heap, mut other) = (Heap::new(), Heap::new());
        let holder = heap.add(TxHolder::default());
        fill(heap.object_mut(holder).unwrap(), rng);

        let text = String::from_utf8(heap.save(holder, Format::Text).unwrap()).unwrap();
        let copy = other
            .load_with::<TxHolder>(text.as_bytes(), &LoadOptions::new().strict())
            .unwrap()
            .root;
        assert_same(other.object(copy).unwrap(), heap.object(holder).unwrap(), &text);

        heap.save_config(holder).unwrap();
        let (text, mut config) =
            (heap.config().unwrap().text(ConfigLayer::User, "Game").unwrap(), Config::new());
        config.add(ConfigLayer::Default, "Game", &text).unwrap();
        assert!(other.load_config(config).unwrap().is_empty());
        let copy = other.new_object::<TxHolder>(other.transient());
        assert_same(other.object(copy).unwrap(), heap.object(holder).unwrap(), &text);
    }
}

#[test]
fn damaged_text_is_read_or_refused_without_a_panic() {
    let (rng, mut heap) = (&mut Rng::with_seed(9), Heap::new());
    let holder = heap.add(TxHolder::default());
    fill(heap.object_mut(holder).unwrap(), rng);
    heap.save_config(holder).unwrap();
    let table = DataTable::from_iter([("A", heap[holder].one.clone())]);
    let files = [
        table.to_csv().unwrap(),
        table.to_json().unwrap(),
        heap.copy_objects(&[holder.into()]).unwrap(),
        heap.config().unwrap().text(ConfigLayer::User, "Game").unwrap(),
    ];
    for (format, file) in files.iter().enumerate() {
        let mut refused = 0;
        for _ in 0..250 {
            let mut file = file.clone();
            for _ in 0..2 {
                let start = file.floor_char_boundary(rng.usize(..file.len()));
                let end = file.floor_char_boundary(start + rng.usize(..8));
                file.replace_range(start..end, &string(rng));
            }
            let read = match format {
                0 | 1 => DataTable::<TxEverything>::import(file.as_bytes(), &TableOptions::new())
                    .map(drop),
                2 => heap.paste_objects(file.as_bytes(), &LoadOptions::new().strict()).map(drop),
                _ => Config::new()
                    .add(ConfigLayer::User, "Game", &file)
                    .and_then(|config| heap.load_config(config.clone()))
                    .map(drop),
            };
            refused += usize::from(read.is_err());
        }
        assert!((1..250).contains(&refused), "{refused} of format {format}");
    }
}
