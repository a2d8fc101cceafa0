//! The table of types. A row here takes its type along every route of `routes.rs`.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::marker::PhantomData;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use std::num::{NonZero, Wrapping};
use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use uobject::prelude::*;
use uobject::{GameplayTag, GameplayTagContainer, GameplayTagQuery};

use super::foreign::{AsPairs, AtMost, Bounded, Pairs, Plain};

pub struct Row {
    pub name: &'static str,
    /// The sample, as a person would type it.
    pub typed: &'static str,
    /// The sample in a JSON file, without spacing.
    pub json: &'static str,
}

/// Each row is `name (specifiers): type = sample, typed, json;`. The sample is not the default.
macro_rules! table {
    ($(
        $(#[cfg($cfg:meta)])? $name:ident $(($($more:tt)*))?: $ty:ty =
            $sample:expr, $typed:literal, $json:literal;
    )*) => {
        #[ustruct(module = "Types")]
        #[derive(Debug, PartialEq)]
        pub struct TypesRow {
            $($(#[cfg($cfg)])? #[uproperty($($($more)*)?)] pub $name: $ty,)*
        }

        #[uclass(module = "Types", extends = Actor, config = Types, blueprintable)]
        pub struct TypesHolder {
            $(
                $(#[cfg($cfg)])?
                #[uproperty(edit_anywhere, blueprint_read_write, config, save_game, $($($more)*)?)]
                pub $name: $ty,
            )*
        }

        impl TypesHolder {
            /// Its values, for Rust's own `==` to judge.
            #[allow(clippy::clone_on_copy, reason = "the fields have all sorts of types")]
            pub fn row(&self) -> TypesRow {
                TypesRow { $($(#[cfg($cfg)])? $name: self.$name.clone(),)* }
            }

            pub fn fill(&mut self, row: TypesRow) {
                $($(#[cfg($cfg)])? { self.$name = row.$name; })*
            }
        }

        pub fn samples() -> TypesRow {
            TypesRow { $($(#[cfg($cfg)])? $name: $sample,)* }
        }

        pub const ROWS: &[Row] =
            &[$($(#[cfg($cfg)])? Row { name: stringify!($name), typed: $typed, json: $json },)*];
    };
}

#[cfg(feature = "bitflags")]
bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Movement: u8 {
        const WALK = 1;
        const SWIM = 2;
        const FLY = 4;
    }
}

#[cfg(feature = "bitflags")]
uobject::reflect_bitflags!(Movement);

#[ustruct(module = "Types", blueprint_type)]
#[derive(Debug, PartialEq)]
pub struct TypesTree<T, const N: usize> {
    #[uproperty(edit_anywhere, save_game)]
    values: [T; N],
    #[uproperty(edit_anywhere, save_game)]
    rest: Vec<Self>,
}

#[uenum(module = "Types", blueprint_type)]
#[derive(Debug, PartialEq)]
pub enum TypesRoll<T> {
    Never,
    Fixed(T),
}

#[ustruct(module = "Types", blueprint_type)]
#[derive(Debug, PartialEq)]
pub struct TypesCoins(u32);

pub const fn non_zero(number: u32) -> NonZero<u32> {
    NonZero::new(number).unwrap()
}

const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

table! {
    cooldown: Duration = ms(250), "250ms", "0.25";
    forever: Duration = Duration::MAX, "18446744073709551615.999999999", "18446744073709551615.999999999";
    timeout: Option<Duration> = Some(ms(5_400_000)), "1h30m", "5400.0";
    delays: Vec<Duration> = vec![ms(1500), ms(2)], "(1.5,2ms)", "[1.5,0.002]";
    splits: BTreeMap<Duration, u8> = [(ms(100), 1)].into(), "((0.1,1))", "[[0.1,1]]";
    saved_at: SystemTime = SystemTime::UNIX_EPOCH + Duration::new(1_709_251_199, 500),
        "2024-03-01T00:59:59.0000005+01:00", r#""2024-02-29T23:59:59.0000005Z""#;
    born: SystemTime = SystemTime::UNIX_EPOCH - ms(86_400_000), "1969-12-31", r#""1969-12-31T00:00:00Z""#;
    folder: PathBuf = "saves/é(1).sav".into(), r#""saves/é(1).sav""#, r#""saves/é(1).sav""#;
    no_folder(default = "saves"): PathBuf = PathBuf::new(), r#""""#, r#""""#;
    boxed_text: Box<str> = "a,b".into(), r#""a,b""#, r#""a,b""#;
    borrowed_text: Cow<'static, str> = "None".into(), "None", r#""None""#;
    shared_text: Arc<str> = " padded ".into(), r#"" padded ""#, r#""padded""#;
    nickname: Option<Box<str>> = Some("".into()), r#"("")"#, r#""""#;
    boxed_list: Box<[u16]> = [3, 1, 2].into(), "(3,1,2)", "[3,1,2]";
    boxed_lists: Box<[Box<[Box<str>]>]> = [["a".into()].into(), [].into()].into(), r#"(("a"),())"#, r#"[["a"],[]]"#;
    levels: Range<i32> = -1..5, "(start=-1,end=5)", r#"{"start":-1,"end":5}"#;
    wait: RangeInclusive<Duration> = ms(500)..=ms(2000), "(start=500ms,end=2)", r#"{"start":0.5,"end":2.0}"#;
    letters: Vec<RangeInclusive<char>> = vec!['a'..='z'], "((start=a,end=z))", r#"[{"start":"a","end":"z"}]"#;
    outcome: Result<u8, String> = Err("no".into()), "Err(no)", r#"{"Err":"no"}"#;
    packed: Result<NonZero<u32>, ()> = Ok(non_zero(5)), "Ok(5)", r#"{"Ok":5}"#;
    attempts: Vec<Result<bool, Result<u8, Box<str>>>> = vec![Err(Ok(3)), Ok(true)],
        "(Err(Ok(3)),Ok(True))", r#"[{"Err":{"Ok":3}},{"Ok":true}]"#;
    tag: GameplayTag = "State.Wet".into(), r#"(TagName="State.Wet")"#, r#""State.Wet""#;
    no_tag(default = "State"): GameplayTag = GameplayTag::NONE, "None", r#""None""#;
    maybe_tag: Option<GameplayTag> = Some("A.B".into()), "A.B", r#""A.B""#;
    tag_list: Vec<GameplayTag> = vec!["B".into()], r#"((TagName="B"))"#, r#"["B"]"#;
    by_tag: BTreeMap<GameplayTag, u8> = [("A.B".into(), 1)].into(), "((A.B,1))", r#"{"A.B":1}"#;
    tags: GameplayTagContainer = ["B", "A.C"].into(), "(GameplayTags=(B,A.C))", r#"["A.C","B"]"#;
    tag_query: GameplayTagQuery = GameplayTagQuery::NoTags(["A"].into()), "NoTags((A))", r#"{"NoTags":["A"]}"#;
    stack: NonZero<u32> = non_zero(20), "20", "20";
    step: NonZero<i128> = NonZero::<i128>::MIN, "-170141183460469231731687303715884105728",
        "-170141183460469231731687303715884105728";
    limit: Option<NonZero<u32>> = Some(non_zero(3)), "3", "3";
    by_size: BTreeMap<NonZero<u32>, bool> = [(non_zero(2), true)].into(), "((2,True))", r#"{"2":true}"#;
    marked: (PhantomData<Actor>, u8) = (PhantomData, 1), "((),1)", "[[],1]";
    bounded(with = AtMost): Bounded<i16> = Bounded(vec![1, 2, 3]), "(1,2,3)", "[1,2,3]";
    pairs(with = AsPairs): Pairs<u8, bool> = Pairs(vec![(2, true), (1, false)]),
        "((2,True),(1,False))", r#"{"2":true,"1":false}"#;
    counters(with = Plain): Vec<Option<Wrapping<u8>>> = vec![Some(Wrapping(1)), None], "((1),())", "[1,null]";
    counter_by_name(with = Plain): BTreeMap<Name, Box<[Wrapping<u8>; 1]>> =
        [("a".into(), Box::new([Wrapping(2)]))].into(), "((a,(2)))", r#"{"a":[2]}"#;
    counter_keys(with = Plain): HashSet<Wrapping<u8>> = [Wrapping(3)].into(), "(3)", "[3]";
    tree: TypesTree<u8, 1> = TypesTree { values: [1], rest: vec![TypesTree { values: [2], rest: vec![] }] },
        "(values=(1),rest=((values=(2))))", r#"{"values":[1],"rest":[{"values":[2],"rest":[]}]}"#;
    roll: TypesRoll<Duration> = TypesRoll::Fixed(ms(500)), "Fixed(500ms)", r#"{"Fixed":0.5}"#;
    coins: TypesCoins = TypesCoins(5), "5", r#"{"0":5}"#;
    host: IpAddr = Ipv6Addr::LOCALHOST.into(), "::1", r#""::1""#;
    host4: Ipv4Addr = Ipv4Addr::LOCALHOST, "127.0.0.1", r#""127.0.0.1""#;
    host6: Ipv6Addr = Ipv6Addr::LOCALHOST, "0:0:0:0:0:0:0:1", r#""::1""#;
    banned: HashSet<Ipv4Addr> = [Ipv4Addr::LOCALHOST].into(), "(127.0.0.1)", r#"["127.0.0.1"]"#;
    server: SocketAddr = (Ipv4Addr::LOCALHOST, 7777).into(), "127.0.0.1:7777", r#""127.0.0.1:7777""#;
    server4: SocketAddrV4 = SocketAddrV4::new(Ipv4Addr::LOCALHOST, 1), "127.0.0.1:1", r#""127.0.0.1:1""#;
    server6: SocketAddrV6 = SocketAddrV6::new(Ipv6Addr::LOCALHOST, 1, 0, 2), r#""[::1%2]:1""#, r#""[::1%2]:1""#;
    #[cfg(feature = "smallvec")]
    few: smallvec::SmallVec<[String; 2]> = ["a".to_owned()].into_iter().collect(), "(a)", r#"["a"]"#;
    #[cfg(feature = "smallvec")]
    spilled: smallvec::SmallVec<[u8; 2]> = (1..=3).collect(), "(1,2,3)", "[1,2,3]";
    #[cfg(feature = "indexmap")]
    ordered: indexmap::IndexMap<String, u8> = [("z".into(), 1), ("a".into(), 2)].into(), "((z,1),(a,2))", r#"{"z":1,"a":2}"#;
    #[cfg(feature = "indexmap")]
    visited: indexmap::IndexSet<i32> = [9, -1, 4].into(), "(9,-1,4)", "[9,-1,4]";
    #[cfg(feature = "bitflags")]
    movement: Movement = Movement::WALK | Movement::FLY, "FLY|WALK", r#""WALK|FLY""#;
    #[cfg(feature = "bitflags")]
    rooted(default = Movement::WALK): Movement = Movement::empty(), "0", r#""""#;
    #[cfg(feature = "bitflags")]
    unnamed_bits: Movement = Movement::from_bits_retain(0x82), "130", r#""SWIM|0x80""#;
}
