//! A value that its type cannot hold is an error that names its place, and changes nothing.

use std::borrow::Cow;
use std::net::{Ipv6Addr, SocketAddrV6};
use std::num::NonZero;
use std::time::{Duration, SystemTime};

use uobject::prelude::*;

use super::FORMATS;
use super::table::{TypesHolder, TypesRow, non_zero, samples};

/// A field, a value in JSON that is also a literal, the place of the fault, and its cause.
const REFUSED: &[[&str; 4]] = &[
    ["stack", "0", "stack", "cannot be 0"],
    ["limit", "0", "limit", "cannot be 0"],
    ["cooldown", "-1.5", "cooldown", "cannot be negative"],
    ["cooldown", "1e20", "cooldown", "too long"],
    ["cooldown", r#""5 weeks""#, "cooldown", "`250ms`"],
    ["cooldown", r#""1m30""#, "cooldown", "`250ms`"],
    ["cooldown", r#""NaN""#, "cooldown", "`250ms`"],
    ["saved_at", r#""2023-02-29""#, "saved_at", "is not a time"],
    ["saved_at", r#""2023-02-01T10:00:00""#, "saved_at", "is not a time"],
    ["host4", r#""::1""#, "host4", "is not an IPv4 address"],
    ["server", r#""127.0.0.1""#, "server", "with a port"],
    #[cfg(feature = "bitflags")]
    ["movement", r#""WALK | DIG""#, "movement", "`WALK`, `SWIM`, `FLY`"],
];

#[test]
fn files_tables_config_and_edits_name_the_place() {
    let mut heap = Heap::new();
    let holder = heap.add(TypesHolder::default());
    heap[holder].fill(samples());
    for [name, value, place, cause] in REFUSED {
        let mut config = Config::new();
        let lines = format!("[/Script/Types.TypesHolder]\n{name}={value}\n");
        config.add(ConfigLayer::User, "Types", &lines).unwrap();
        let csv = format!("Name,{name}\nRow,{}\n", value.trim_matches('"'));
        let errors = [
            uobject::from_json::<TypesRow>(&format!(r#"{{"{name}": {value}}}"#)).unwrap_err(),
            uobject::from_text::<TypesRow>(&format!("({name}={value})")).unwrap_err(),
            DataTable::<TypesRow>::from_csv(csv.as_bytes()).unwrap_err(),
            Heap::new().load_config(config).unwrap_err(),
            heap.edit(holder, *name, Edit::Paste((*value).to_owned())).unwrap_err(),
        ];
        for error in errors.map(|error| error.to_string()) {
            assert!(error.contains(place) && error.contains(cause), "{name}={value}: {error}");
        }
    }
    assert!(heap[holder].row() == samples() && !heap.undo());
}

#[test]
fn a_write_that_fails_in_one_element_stores_none() {
    let mut heap = Heap::new();
    let holder = heap.add(TypesHolder::default());
    heap[holder].fill(samples());
    let error = heap.set_property(holder, "delays", vec![1.0, -1.0]).unwrap_err();
    assert_eq!(error.property_path(), Some("delays[1]"));
    let error = heap.edit_property(holder, "boxed_list", vec![1, 2, -3]).unwrap_err();
    assert_eq!(error.property_path(), Some("boxed_list[2]"));
    assert!(heap.edit_property(holder, "stack", 0).is_err());
    assert!(heap.set_property(holder, "cooldown", f32::INFINITY).is_err());
    assert_eq!(heap[holder].row(), samples());
}

#[test]
fn what_a_file_cannot_hold_is_not_saved() {
    let refuses = |row: TypesRow, place: &str, cause: &str| {
        let mut heap = Heap::new();
        let holder = heap.add(TypesHolder::default());
        heap[holder].fill(row);
        for error in FORMATS.map(|format| heap.save(holder, format).unwrap_err()) {
            let is_told = error.property_path() == Some(place) && error.message().contains(cause);
            assert!(is_told, "{error}");
        }
    };
    let server6 = SocketAddrV6::new(Ipv6Addr::LOCALHOST, 1, 7, 0);
    refuses(TypesRow { server6, ..samples() }, "server6", "flow label");
    #[cfg(unix)]
    {
        let folder = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"a\xff").into();
        refuses(TypesRow { folder, ..samples() }, "folder", "is not Unicode");
    }
}

#[uclass(module = "Types")]
struct TypesSpell {
    #[uproperty(edit_anywhere, meta(clamp_min = 0.5, clamp_max = 10))]
    cooldown: Duration,
    #[uproperty(edit_anywhere, meta(clamp_max = 9, edit_condition = "cooldown > 1"))]
    charges: NonZero<u32>,
}

type Verdict = Result<u8, String>;

#[uclass]
impl TypesSpell {
    #[ufunction(exec)]
    fn tune(
        &mut self,
        cooldown: Duration,
        charges: NonZero<u32>,
        note: Box<str>,
    ) -> Box<[Box<str>]> {
        (self.cooldown, self.charges) = (cooldown, charges);
        [note].into()
    }

    #[ufunction]
    fn judge(&self, outcome: Result<u8, String>, remark: Cow<'static, str>) -> Verdict {
        outcome.map(|score| score + self.charges.get() as u8).map_err(|cause| cause + &remark)
    }
}

#[test]
fn clamps_and_conditions_see_the_number() {
    let mut heap = Heap::new();
    let spell = heap.add(TypesSpell::default());
    for (given, millis) in [(Value::from("250ms"), 500), ((-4).into(), 500), ("1m".into(), 10_000)]
    {
        assert_eq!(heap.edit_property(spell, "charges", 2).ok(), None);
        heap.edit_property(spell, "cooldown", given).unwrap();
        assert_eq!(heap[spell].cooldown, Duration::from_millis(millis));
    }
    heap.edit_property(spell, "charges", 50).unwrap();
    assert_eq!(heap[spell].charges, non_zero(9));
}

#[test]
fn calls_convert_their_arguments_or_do_not_run() {
    let mut heap = Heap::new();
    let spell = heap.add(TypesSpell::default());
    let notes: Vec<String> = heap.call(spell, "tune", (0.1_f32, 3, "hot")).unwrap();
    assert_eq!((notes, heap[spell].cooldown.as_nanos()), (vec!["hot".to_owned()], 100_000_000));
    let notes = heap.exec(spell, "tune 250ms 4 very hot").unwrap();
    assert_eq!(format!("{notes:?}"), r#"["very hot"]"#);

    let error = heap.call::<()>(spell, "tune", (2, 0, "")).unwrap_err().to_string();
    assert!(error.contains("charges") && error.contains("cannot be 0"), "{error}");
    assert_eq!((heap[spell].cooldown.as_millis(), heap[spell].charges.get()), (250, 4));
}

#[test]
fn times_and_durations_keep_every_digit() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let duration =
            Duration::new(random.u64(..) >> random.u32(..64), random.u32(..1_000_000_000));
        assert_eq!(uobject::from_json(&uobject::to_json(&duration).unwrap()).ok(), Some(duration));
        let epoch = SystemTime::UNIX_EPOCH;
        for time in [epoch.checked_add(duration), epoch.checked_sub(duration)].into_iter().flatten()
        {
            assert_eq!(uobject::from_text(&uobject::to_text(&time).unwrap()).ok(), Some(time));
        }
    }
    for (text, nanos) in
        [("1.5f", 1_500_000_000), ("2 min 1e3us", 120_001_000_000), ("6e-10", 1), ("-0", 0)]
    {
        assert_eq!(uobject::from_text::<Duration>(text).unwrap().as_nanos(), nanos);
    }
}

#[test]
fn a_result_is_a_value_as_an_argument_and_a_failure_when_it_is_returned() {
    let mut heap = Heap::new();
    let spell = heap.add(TypesSpell::default());
    assert_eq!(heap.call::<u8>(spell, "judge", (Verdict::Ok(2), "")).unwrap(), 3);
    let error = heap.call::<u8>(spell, "judge", (Verdict::Err("no".into()), " way")).unwrap_err();
    assert!(error.to_string().contains("no way"), "{error}");
}
