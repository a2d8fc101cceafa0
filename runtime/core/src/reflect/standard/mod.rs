//! The standard library's types that are no containers. Most stand as a string or a number.

mod duration;
mod ranges;
mod result;
mod system_time;

use std::borrow::Cow;
use std::marker::PhantomData;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::{Adapter, MetaEntry, MetaValue, Reflect, Type, TypeOf, adapted, type_of};
use crate::{Error, ErrorKind, Result};

const TYPE_META: &[MetaEntry] = &[("blueprint_type", MetaValue::Flag)];
const FIELD_WORDS: &str = "edit_anywhere\0blueprint_read_write\0save_game\0";

/// Where `part` lies in `whole`.
fn offset_in<Whole, Part>(whole: &Whole, part: &Part) -> usize {
    let offset = std::ptr::from_ref(part).addr().checked_sub(std::ptr::from_ref(whole).addr());
    offset.filter(|at| at + size_of::<Part>() <= size_of::<Whole>()).expect("it is a field")
}

/// The adapter of the types that have one.
struct Standard;

impl<T: ?Sized> Adapter<PhantomData<T>> for Standard {
    type Repr = ();
    const NAME: Option<&'static str> = Some("PhantomData");

    fn to_repr(_: &PhantomData<T>) {}

    fn from_repr((): ()) -> Result<PhantomData<T>> {
        Ok(PhantomData)
    }

    fn default_value() -> PhantomData<T> {
        PhantomData
    }
}

impl<T: ?Sized + Send + Sync + 'static> Reflect for PhantomData<T> {
    const TYPE: TypeOf<Self> = adapted::<Self, Standard>();
}

macro_rules! strings {
    ($($ty:ty: $name:literal,)*) => {$(
        impl Adapter<$ty> for Standard {
            type Repr = String;
            const NAME: Option<&'static str> = Some($name);

            fn to_repr(text: &$ty) -> String {
                (**text).to_owned()
            }

            fn from_repr(text: String) -> Result<$ty> {
                Ok(text.into())
            }

            fn default_value() -> $ty {
                <$ty>::default()
            }
        }
    )*};
}

strings! {
    Box<str>: "Box<str>",
    Arc<str>: "Arc<str>",
    Cow<'static, str>: "Cow<'static, str>",
}

impl Adapter<PathBuf> for Standard {
    type Repr = String;
    const NAME: Option<&'static str> = Some("PathBuf");

    fn to_repr(path: &PathBuf) -> String {
        // Escapes keep two such paths unequal, as replacement characters would not.
        path.to_str().map_or_else(|| format!("{path:?}"), str::to_owned)
    }

    fn from_repr(text: String) -> Result<PathBuf> {
        Ok(text.into())
    }

    fn default_value() -> PathBuf {
        PathBuf::new()
    }

    fn check_value(path: &PathBuf) -> Result<()> {
        path.to_str().map(drop).ok_or_else(|| {
            let message =
                format!("the path {path:?} is not Unicode; rename the file or its folder");
            Error::new(ErrorKind::DataLoss, message)
        })
    }
}

#[cold]
fn unreadable(text: &str, what: &str, example: &str) -> Error {
    let text: String = text.chars().take(80).collect();
    Error::new(ErrorKind::Syntax, format!("`{text}` is not {what}; write one such as {example}"))
}

macro_rules! addresses {
    ($($ty:ident = $default:expr, $what:literal, $example:literal;)*) => {$(
        impl Adapter<$ty> for Standard {
            type Repr = String;
            const NAME: Option<&'static str> = Some(stringify!($ty));

            fn to_repr(address: &$ty) -> String {
                address.to_string()
            }

            fn from_repr(text: String) -> Result<$ty> {
                text.trim().parse().map_err(|_| unreadable(&text, $what, $example))
            }

            fn default_value() -> $ty {
                $default
            }

            fn check_value(address: &$ty) -> Result<()> {
                check_flow_label(address.to_string().parse() == Ok(*address))
            }
        }
    )*};
}

/// The flow label of an IPv6 socket is all that the text of an address leaves out.
fn check_flow_label(reads_back: bool) -> Result<()> {
    let message = "the text of an address cannot hold its flow label; call `set_flowinfo(0)`";
    if reads_back { Ok(()) } else { Err(Error::new(ErrorKind::DataLoss, message)) }
}

addresses! {
    IpAddr = Ipv4Addr::UNSPECIFIED.into(), "an IP address", "`127.0.0.1` or `::1`";
    Ipv4Addr = Ipv4Addr::UNSPECIFIED, "an IPv4 address", "`127.0.0.1`";
    Ipv6Addr = Ipv6Addr::UNSPECIFIED, "an IPv6 address", "`::1`";
    SocketAddr = (Ipv4Addr::UNSPECIFIED, 0).into(),
        "an IP address with a port", "`127.0.0.1:7777` or `[::1]:7777`";
    SocketAddrV4 = SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, 0),
        "an IPv4 address with a port", "`127.0.0.1:7777`";
    SocketAddrV6 = SocketAddrV6::new(Ipv6Addr::UNSPECIFIED, 0, 0, 0),
        "an IPv6 address with a port", "`[::1]:7777`";
}

#[cold]
fn zero(integer: &str) -> Error {
    let message = format!("a `NonZero<{integer}>` cannot be 0; give another number");
    Error::new(ErrorKind::OutOfRange, message)
}

macro_rules! reflect {
    ($($ty:ty),*; $($integer:ident)*) => {
        $(impl Adapter<NonZero<$integer>> for Standard {
            type Repr = $integer;
            const NAME: Option<&'static str> = Some(concat!("NonZero<", stringify!($integer), ">"));

            fn to_repr(number: &NonZero<$integer>) -> $integer {
                number.get()
            }

            fn from_repr(number: $integer) -> Result<NonZero<$integer>> {
                NonZero::new(number).ok_or_else(|| zero(stringify!($integer)))
            }

            fn default_value() -> NonZero<$integer> {
                const { NonZero::new(1).unwrap() }
            }
        })*

        reflect!(@all $($ty,)* $(NonZero<$integer>,)*);
    };
    (@all $($ty:ty,)*) => {
        $(impl Reflect for $ty {
            const TYPE: TypeOf<Self> = adapted::<Self, Standard>();
        })*

        /// The types that a script can name whether or not the program uses them.
        pub(crate) const STANDARD_TYPES: &[&Type] = &[$(type_of::<$ty>()),*];
    };
}

reflect! {
    Duration, SystemTime, PathBuf, Box<str>, Arc<str>, Cow<'static, str>,
    IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6;
    i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize
}
