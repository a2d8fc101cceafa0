//! Finds or makes the type that a script names.

use foldhash::{HashMap, HashSet};
use once_cell::sync::Lazy;

use super::access::check_script_arguments;
use super::type_expr::TypeExpr;
use crate::reflect::tags::{GameplayTag, GameplayTagContainer};
use crate::reflect::{
    InstancedStruct, Interface, Kind, STANDARD_TYPES, Struct, Text, Type, type_of,
};
use crate::{Error, ErrorKind, Name, Result, lookup, registry};

macro_rules! types {
    ($($ty:ty),*) => { &[$(type_of::<$ty>()),*] };
}

const SIMPLE: &[&Type] = types! {
    bool, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f32, f64,
    char, String, Name, Text, InstancedStruct
};

/// A program's own struct or enum of the same name hides one of these, but not its path.
const TAGS: &[&Type] = types! { GameplayTag, GameplayTagContainer };
const BUILT_IN: &str = "/Script/uobject.";

/// Rust code can read a variable of one of these as such, whether or not the program has another.
const COMMON: &[&Type] = types! {
    Vec<bool>, Vec<u8>, Vec<i32>, Vec<i64>, Vec<f32>, Vec<f64>, Vec<String>, Vec<Name>,
    Vec<GameplayTag>, Option<GameplayTag>,
    Option<bool>, Option<i32>, Option<i64>, Option<f32>, Option<f64>, Option<String>, Option<Name>
};

/// Each generic type, with how it is written.
const GENERIC: &[(&str, &str)] = &[
    ("ObjectPtr", "<Class>"),
    ("WeakObjectPtr", "<Class>"),
    ("SoftObjectPtr", "<Class>"),
    ("SubclassOf", "<Class>"),
    ("SoftClassPtr", "<Class>"),
    ("InterfacePtr", "<dyn Trait>"),
    ("InstancedStruct", "<Base>"),
    ("Vec", "<T>"),
    ("Option", "<T>"),
    ("HashMap", "<K, V>"),
    ("BTreeMap", "<K, V>"),
    ("HashSet", "<T>"),
    ("BTreeSet", "<T>"),
    ("MulticastDelegate", "<(A, B)>"),
];

/// What Unreal and other languages call some types.
const FOREIGN: &[(&str, &str)] = &[
    ("int", "i32"),
    ("int32", "i32"),
    ("integer", "i32"),
    ("int64", "i64"),
    ("byte", "u8"),
    ("uint8", "u8"),
    ("float", "f32"),
    ("double", "f64"),
    ("boolean", "bool"),
    ("FString", "String"),
    ("str", "String"),
    ("TArray", "Vec"),
    ("TMap", "HashMap"),
    ("TSet", "HashSet"),
];

/// The types that the program's properties and functions use, by their `Display`. A script gets
/// the same ones, so that its values pass to and from Rust with no conversion.
fn compiled_in(text: &str) -> &'static [&'static Type] {
    static TYPES: Lazy<HashMap<String, Vec<&'static Type>>> = Lazy::new(|| {
        let is_native = |body: &Struct| body.location().is_some();
        let classes = registry().classes().filter(|class| is_native(class));
        let methods = classes.clone().flat_map(|class| class.functions().iter().copied());
        let declared =
            registry().interfaces().flat_map(|interface| interface.functions().iter().copied());
        let mut pending: Vec<_> =
            classes.map(|class| class.ty()).chain(COMMON.iter().copied()).collect();
        pending.extend(STANDARD_TYPES);
        pending.extend(registry().structs().filter(|body| is_native(body)).map(Struct::ty));
        for function in methods.chain(declared).chain(registry().functions()) {
            pending
                .extend(function.params().iter().map(|param| param.ty()).chain(function.returns()));
        }
        let (mut seen, mut types) = (HashSet::default(), HashMap::<_, Vec<_>>::default());
        while let Some(ty) = pending.pop() {
            if seen.insert(ty) {
                types.entry(ty.to_string()).or_default().push(ty);
                ty.for_each_part(&mut |part| pending.push(part));
                if let Kind::MulticastDelegate(signature) = ty.kind() {
                    pending.extend(signature.params());
                }
            }
        }
        types
    });
    TYPES.get(text).map_or(&[], Vec::as_slice)
}

/// The program's own type that prints as `text` and is made of `parts`.
fn find_compiled_in(text: &str, parts: &[&'static Type]) -> Option<&'static Type> {
    compiled_in(text).iter().copied().find(|ty| {
        let mut own = Vec::new();
        match ty.kind() {
            Kind::MulticastDelegate(signature) => own.extend(signature.params()),
            Kind::InstancedStruct(base) => own.extend(base.map(Struct::ty)),
            Kind::Struct(_) | Kind::Enum(_) => return false,
            _ => ty.for_each_part(&mut |part| own.push(part)),
        }
        own == parts
    })
}

/// `made`, or the program's own type that is just like it.
fn prefer_compiled_in(made: &'static Type, parts: &[&'static Type]) -> &'static Type {
    find_compiled_in(&made.to_string(), parts).unwrap_or(made)
}

fn refuse(message: String) -> Error {
    Error::new(ErrorKind::NotFound, message)
}

fn nearest_types(name: &str) -> String {
    let simple: Vec<_> = SIMPLE.iter().chain(TAGS).map(ToString::to_string).collect();
    let declared = registry().structs().map(|it| it.name());
    let declared = declared.chain(registry().enums().map(|it| it.name()));
    let known = simple.iter().map(String::as_str).chain(GENERIC.iter().map(|it| it.0));
    let cure = "name a number, a string, a struct, an enum, or a reference or a container of one";
    lookup::suggest_or(name, known.chain(declared.map(|name| name as &str)), cure)
}

pub(super) fn find_interface(name: &str) -> Result<&'static Interface> {
    registry().interface(name).ok_or_else(|| {
        let hint = lookup::suggest(name, registry().interfaces().map(|interface| interface.name()));
        refuse(format!("there is no `#[uinterface]` `{name}`, or there are several{hint}"))
    })
}

/// Finds a type of the package that is being laid out, which the registry does not have yet.
type OwnType<'a> = Option<&'a dyn Fn(&str) -> Option<&'static Type>>;

/// The type that `text` is the Rust form of.
pub(super) fn resolve(text: &str, own: OwnType<'_>) -> Result<&'static Type> {
    Resolver(own).resolve(&TypeExpr::parse(text)?)
}

struct Resolver<'a>(OwnType<'a>);

impl Resolver<'_> {
    fn own(&self, name: &str) -> Option<&'static Type> {
        self.0?(name)
    }

    fn class(&self, name: &TypeExpr<'_>) -> Result<&'static crate::Class> {
        let Some(ty) = self.own(name.name) else {
            let class = registry().find_class(name.name)?;
            return class.check_script_use().map(|()| class);
        };
        let class = ty.as_struct().and_then(Struct::as_class);
        class.ok_or_else(|| refuse(format!("`{ty}` is not a class; name one")))
    }

    fn simple(&self, name: &str) -> Result<&'static Type> {
        let simple = SIMPLE.iter().copied().find(|ty| ty.to_string() == name);
        let is_value = |ty: &&Type| ty.as_struct().is_none_or(|body| body.as_class().is_none());
        if let Some(ty) = simple.or_else(|| self.own(name).filter(is_value)) {
            return Ok(ty);
        }
        match (registry().find_struct(name), registry().find_enum(name)) {
            (Ok(body), _) => body.check_script_use().map(|()| body.ty()),
            (_, Ok(body)) if body.meta().has("blueprint_type") => {
                check_script_arguments(body.ty()).map(|()| body.ty())
            }
            (_, Ok(body)) => {
                let message = format!("scripts cannot use `{body}`; mark it `blueprint_type`");
                Err(Error::new(ErrorKind::NotAllowed, message))
            }
            (Err(error), _) | (_, Err(error)) if error.kind() == ErrorKind::Ambiguous => Err(error),
            _ if let Some(integer) = name.strip_prefix("NonZero")
                && let Some(ty) =
                    find_compiled_in(&format!("NonZero<{}>", integer.to_lowercase()), &[]) =>
            {
                Ok(ty)
            }
            (Err(as_struct), Err(as_enum))
                if let Some(is_enum) = registry().generic_is_enum(name) =>
            {
                Err(if is_enum { as_enum } else { as_struct })
            }
            _ if let Some(ty) =
                TAGS.iter().find(|ty| ty.to_string() == name.trim_start_matches(BUILT_IN)) =>
            {
                Ok(ty)
            }
            _ => find_compiled_in(name, &[]).ok_or_else(|| self.unknown(name)),
        }
    }

    #[cold]
    fn unknown(&self, name: &str) -> Error {
        let foreign = FOREIGN.iter().find(|(foreign, _)| foreign.eq_ignore_ascii_case(name));
        let cure = match (foreign, GENERIC.iter().find(|(known, _)| *known == name)) {
            (_, Some((_, parts))) => format!("write `{name}{parts}`"),
            (Some((_, ours)), _) => format!("write `{ours}`"),
            _ if self.own(name).is_some() || registry().class(name).is_some() => {
                format!("a variable refers to an object, so write `ObjectPtr<{name}>`")
            }
            _ => {
                let (message, name) =
                    (format!("there is no type `{name}` of this form"), name.to_owned());
                return refuse(message).with_hint(move || nearest_types(&name));
            }
        };
        refuse(format!("there is no type `{name}` of this form; {cure}"))
    }

    fn all(&self, types: &[TypeExpr<'_>]) -> Result<Vec<&'static Type>> {
        types.iter().map(|part| self.resolve(part)).collect()
    }

    fn resolve(&self, ty: &TypeExpr<'_>) -> Result<&'static Type> {
        let reference = |kind| Type::reference(kind).expect("it is a reference");
        Ok(match (ty.name, &ty.parts[..]) {
            (name, []) => self.simple(name)?,
            _ if let Some(found) = self.foreign(ty) => found,
            ("ObjectPtr", [class]) => reference(Kind::Object(self.class(class)?)),
            ("WeakObjectPtr", [class]) => reference(Kind::Weak(self.class(class)?)),
            ("SoftObjectPtr", [class]) => reference(Kind::Soft(self.class(class)?)),
            ("SubclassOf", [class]) => reference(Kind::Class(self.class(class)?)),
            ("SoftClassPtr", [class]) => reference(Kind::SoftClass(self.class(class)?)),
            ("InterfacePtr", [name]) => {
                let interface = find_interface(name.name)?;
                let is_it =
                    |ty: &&Type| matches!(ty.kind(), Kind::Interface(it) if it == interface);
                let made = reference(Kind::Interface(interface));
                compiled_in(&made.to_string()).iter().copied().find(is_it).unwrap_or(made)
            }
            ("InstancedStruct", [base]) => {
                let base = self.resolve(base)?;
                let no_struct =
                    || refuse(format!("`{base}` is not a struct; name one as the base"));
                let kind = Kind::InstancedStruct(Some(base.as_struct().ok_or_else(no_struct)?));
                prefer_compiled_in(reference(kind), &[base])
            }
            ("MulticastDelegate", [params]) if params.name == "()" => {
                let params = self.all(&params.parts)?;
                prefer_compiled_in(Type::multicast_of(&params), &params)
            }
            ("Box" | "SmallVec", [inner])
                if inner.name == "[]" && (ty.name, inner.parts.len()) != ("Box", 2) =>
            {
                self.all(&inner.parts[..inner.parts.len().min(1)])?;
                return Err(not_compiled_in(&ty.to_string()));
            }
            ("[]", [element, length]) => {
                let element = self.resolve(element)?;
                only_compiled_in(&format!("[{element}; {}]", length.name), &[element])?
            }
            (name, _) if registry().generic_is_enum(name).is_some() => self.simple(ty.text)?,
            (name, parts) => self.container(name, &self.all(parts)?)?,
        })
    }

    /// A type such as `NonZero<u8>` or `Box<[T]>`, whose arguments need not be types, if the program
    /// has it and a script may use its parts.
    fn foreign(&self, written: &TypeExpr<'_>) -> Option<&'static Type> {
        if GENERIC.iter().any(|known| known.0 == written.name) {
            return None;
        }
        compiled_in(&written.to_string()).iter().copied().find(|ty| {
            let mut is_allowed =
                matches!(ty.kind(), Kind::Adapted(_) | Kind::List(_) | Kind::Map(_) | Kind::Set(_));
            ty.for_each_part(&mut |part| {
                is_allowed =
                    is_allowed && resolve(&part.to_string(), self.0).is_ok_and(|it| it == part);
            });
            is_allowed
        })
    }

    fn container(&self, name: &str, parts: &[&'static Type]) -> Result<&'static Type> {
        let list = parts.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
        let text = match (name, parts) {
            ("()", [_]) => format!("({list},)"),
            ("()", _) => format!("({list})"),
            _ => format!("{name}<{list}>"),
        };
        let known = GENERIC.iter().map(|it| it.0).find(|known| *known == name);
        match (known, parts, find_compiled_in(&text, parts)) {
            (.., Some(ty)) => Ok(ty),
            (Some("Vec"), [element], _) => Ok(Type::list_of(element)),
            (Some(name @ ("HashSet" | "BTreeSet")), [key], _)
            | (Some(name @ ("HashMap" | "BTreeMap")), [key, _], _) => {
                let cure = "use a whole number, a string, a name, a plain enum or an object";
                let no_key = || refuse(format!("`{key}` cannot be a key; {cure}"));
                Type::map_of(name, key, parts.get(1).copied()).ok_or_else(no_key)
            }
            (Some("Option"), [_], _) => only_compiled_in(&text, parts),
            _ if ["()", "Box", "VecDeque", "IndexMap", "IndexSet"].contains(&name) => {
                only_compiled_in(&text, parts)
            }
            _ => Err(self.unknown(name)),
        }
    }
}

/// For the types that only the Rust compiler can lay out.
fn only_compiled_in(text: &str, parts: &[&'static Type]) -> Result<&'static Type> {
    find_compiled_in(text, parts).ok_or_else(|| not_compiled_in(text))
}

fn not_compiled_in(text: &str) -> Error {
    let why = "only if a property or a function in Rust does; use a `Vec` or a struct";
    Error::new(ErrorKind::Unsupported, format!("a script can use `{text}` {why}"))
}
