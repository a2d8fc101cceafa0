//! The first stage: each type with its parent and its variables.

use std::alloc::Layout;

use once_cell::sync::Lazy;

use super::spelling::Spelling;
use super::types::Names;
use super::{check_name, check_specifiers, fault};
use crate::blueprint::asset::specifier::{self, Subject};
use crate::blueprint::asset::{Blueprint, TypeDef, Variable, Word};
use crate::blueprint::compile::check_is_open;
use crate::blueprint::faults::{Faults, Site};
use crate::blueprint::order::dependencies_first;
use crate::blueprint::positions::Positions;
use crate::reflect::dynamic::{Draft, FieldSpec};
use crate::reflect::{ClassFlags, Kind, Meta, MetaValue, Struct, Type};
use crate::{Error, ErrorKind, Object, Result, UClass, registry};

/// A struct that holds two of the one before it, and so on, soon outgrows any memory.
const MOST_BYTES: usize = 1 << 20;
/// Making and dropping a value recurses through its bases and the structs inside it.
const DEEPEST: usize = 64;
/// Each type lists its inherited properties and functions too, so the lists can outgrow the file.
const MOST_MEMBERS: usize = 1_000_000;

/// The types of a Blueprint, which have their properties but nothing else yet.
pub(super) struct Shapes<'a> {
    pub(super) blueprint: &'a Blueprint,
    pub(super) own: OwnTypes<'a>,
    /// One for each type of the Blueprint.
    pub(super) bodies: Vec<&'static Struct>,
    /// Their places, with each after its parent and after the structs that it holds.
    pub(super) order: Vec<usize>,
}

/// The names of a Blueprint's types.
pub(super) struct OwnTypes<'a> {
    package: &'a str,
    names: Positions<'a>,
}

impl OwnTypes<'_> {
    /// The place of the type that a name or a path names.
    pub(super) fn find(&self, name: &str) -> Option<usize> {
        let (package, name) = name.rsplit_once('.').unwrap_or((self.package, name));
        self.names.like(name).filter(|_| package.eq_ignore_ascii_case(self.package)).map(|it| it.1)
    }
}

impl Shapes<'_> {
    pub(super) fn resolve(&self, ty: &Word) -> Result<&'static Type> {
        resolve(ty, &|name| self.own.find(name).map(|index| self.bodies[index]))
    }
}

fn resolve(ty: &Word, own: &dyn Fn(&str) -> Option<&'static Struct>) -> Result<&'static Type> {
    Names { own }.resolve(&Spelling::parse(&ty.it)?)
}

/// Stands for a type that has not been drafted yet. A reference to it, or a list of it, has the
/// same layout as one of the real type.
fn stand_in(is_class: bool) -> &'static Struct {
    static STAND_INS: Lazy<[&Struct; 2]> = Lazy::new(|| {
        let drafts = [
            Draft::structure("/", "", Meta::default(), None, &[]),
            Draft::class("/", "", Meta::default(), Object::CLASS, &[]),
        ];
        drafts.map(|draft| draft.expect("it is empty").define(&[]))
    });
    STAND_INS[usize::from(is_class)]
}

/// Returns `None` if types nest too deep.
fn order(blueprint: &Blueprint, own: &OwnTypes<'_>, faults: &mut Faults<'_>) -> Option<Vec<usize>> {
    let types = &blueprint.types;
    let needs = |definition: &TypeDef| {
        let held =
            definition.variables.iter().filter_map(|variable| own.find(variable.ty.it.trim()));
        let parent = definition.extends.iter().filter_map(|parent| own.find(&parent.it));
        parent.chain(held.filter(|&held| !types[held].is_class)).collect()
    };
    let needs: Vec<Vec<_>> = types.iter().map(needs).collect();
    let order = dependencies_first(&needs, |outer, inner| {
        let (outer, inner) = (&types[outer].name, &types[inner].name.it);
        let message = format!(
            "through `{inner}` it would extend or hold itself; name another type, or hold a `Vec` of it"
        );
        faults.add(Site::of_type(&outer.it), outer.at, fault(message));
    });
    let mut depths = vec![0; types.len()];
    for &index in &order {
        depths[index] = needs[index].iter().map(|&inner| depths[inner] + 1).max().unwrap_or(0);
        if depths[index] == DEEPEST {
            let (name, message) =
                (&types[index].name, format!("types nest {DEEPEST} deep here; flatten them"));
            faults.add(
                Site::of_type(&name.it),
                name.at,
                Error::new(ErrorKind::LimitExceeded, message),
            );
            return None;
        }
    }
    Some(order)
}

fn find_parent(
    definition: &TypeDef,
    name: &str,
    own: Option<&'static Struct>,
) -> Result<&'static Struct> {
    let parent = match (own, definition.is_class) {
        (Some(parent), _) => parent,
        (None, true) => registry().find_class(name)?,
        (None, false) => registry().find_struct(name)?,
    };
    let why = match (parent.as_class(), definition.is_class) {
        (None, false) => return check_is_open(parent).map(|()| parent),
        (Some(class), true)
            if class == Object::CLASS || class.flags().contains(ClassFlags::BLUEPRINTABLE) =>
        {
            return Ok(parent);
        }
        (Some(class), true) if class.flags().contains(ClassFlags::FINAL) => {
            "it is `final`; extend another class"
        }
        (Some(_), true) => "mark it `blueprintable`",
        _ => "a class extends a class, and a struct a struct",
    };
    Err(Error::new(ErrorKind::NotAllowed, format!("a Blueprint cannot extend `{parent}`: {why}")))
}

fn draft(
    package: &'static str,
    definition: &TypeDef,
    parent: Option<&'static Struct>,
    fields: &[Layout],
) -> Result<Draft> {
    let name = &*definition.name.it.clone().leak();
    let mut meta = subject(definition).entries(&definition.specifiers);
    meta.push((
        if definition.is_class { "blueprintable" } else { "blueprint_type" },
        MetaValue::Flag,
    ));
    let meta = Meta::new(meta.leak());
    let draft = match definition.is_class {
        true => Draft::class(
            package,
            name,
            meta,
            parent.and_then(Struct::as_class).unwrap_or(Object::CLASS),
            fields,
        )?,
        false => Draft::structure(package, name, meta, parent, fields)?,
    };
    if draft.body().ty().layout().size() > MOST_BYTES {
        let message = format!(
            "one value would take more than {MOST_BYTES} bytes; hold the large parts in a `Vec`"
        );
        return Err(Error::new(ErrorKind::LimitExceeded, message));
    }
    Ok(draft)
}

fn count_members(body: &'static Struct) -> usize {
    body.properties().len() + body.as_class().map_or(0, |class| class.functions().len())
}

fn subject(definition: &TypeDef) -> Subject {
    if definition.is_class { Subject::Class } else { Subject::Struct }
}

/// A variable's specifiers, with those that it has unless it says otherwise.
fn variable_meta(variable: &Variable, ty: &'static Type, owner: &'static Struct) -> Result<Meta> {
    let has = |key| specifier::has(&variable.specifiers, key);
    let shown = [
        "edit_anywhere",
        "edit_defaults_only",
        "edit_instance_only",
        "visible_anywhere",
        "visible_defaults_only",
        "visible_instance_only",
    ];
    let mut implied = match shown.into_iter().filter(|key| has(key)).collect::<Vec<_>>()[..] {
        [] if variable.specifiers.iter().all(|(key, _)| key.it != shown[0]) => vec![shown[0]],
        [first, second, ..] => {
            return Err(fault(format!("`{first}` contradicts `{second}`; keep one")));
        }
        _ => Vec::new(),
    };
    match ty.kind() {
        Kind::MulticastDelegate(_) => implied = vec!["blueprint_assignable", "blueprint_callable"],
        _ if !has("blueprint_read_only") => implied.push("blueprint_read_write"),
        _ => {}
    }
    // The Blueprint's own structs have no properties to look into yet.
    fn holds_objects(ty: &'static Type) -> bool {
        let mut found = matches!(
            ty.kind(),
            Kind::Object(_) | Kind::Interface(_) | Kind::Struct(_) | Kind::InstancedStruct(_)
        );
        if !found {
            ty.for_each_part(&mut |part| found |= holds_objects(part));
        }
        found
    }
    if has("instanced") && !holds_objects(ty) {
        return Err(fault(format!("a `{ty}` holds no object to own; remove `instanced`")));
    }
    if has("config") && !owner.flags().contains(ClassFlags::CONFIG) {
        return Err(fault(format!("`{owner}` inherits no config file; remove `config`")));
    }
    let mut entries = Subject::Property.entries(&variable.specifiers);
    entries.extend(implied.into_iter().map(|key| (key, MetaValue::Flag)));
    Ok(Meta::new(entries.leak()))
}

impl Shapes<'_> {
    /// The variables of a type that have no fault.
    fn fields(&self, index: usize, faults: &mut Faults<'_>) -> Vec<FieldSpec> {
        let definition = &self.blueprint.types[index];
        // The parents' properties, of which those in this Blueprint exist only as text so far.
        let mut taken = Positions::default();
        for parent in std::iter::successors(self.bodies[index].parent(), |body| body.parent()) {
            let Some(own) = self.own.find(parent.name()).filter(|&it| self.bodies[it] == parent)
            else {
                parent.properties().iter().for_each(|property| taken.push(property.name()));
                break;
            };
            self.blueprint.types[own].variables.iter().for_each(|it| taken.push(&it.name.it));
        }
        let mut fields = Vec::new();
        for variable in &definition.variables {
            let (name, site) =
                (&variable.name, Site::of_type(&definition.name.it).variable(&variable.name.it));
            faults.take(site, name.at, check_name(name, &taken));
            taken.push(&name.it);
            check_specifiers(Subject::Property, &variable.specifiers, site, faults);
            let Some(ty) = faults.take(site, variable.ty.at, self.resolve(&variable.ty)) else {
                continue;
            };
            let meta = faults.take(site, name.at, variable_meta(variable, ty, self.bodies[index]));
            fields.extend(meta.map(|meta| FieldSpec { name: name.it.clone().leak(), ty, meta }));
        }
        fields
    }
}

/// Returns `None` if it added a fault.
pub(super) fn make<'a>(blueprint: &'a Blueprint, faults: &mut Faults<'_>) -> Option<Shapes<'a>> {
    let types = &blueprint.types;
    let package = crate::heap::check_package_name(&blueprint.package.it);
    let package = faults
        .take(Site::default(), blueprint.package.at, package)
        .map_or("/", |name| name.as_str());
    let mut own = OwnTypes { package: &blueprint.package.it, names: Positions::default() };
    for definition in types {
        let (name, site) = (&definition.name, Site::of_type(&definition.name.it));
        faults.take(site, name.at, check_name(name, &own.names));
        own.names.push(&name.it);
        check_specifiers(subject(definition), &definition.specifiers, site, faults);
        if !definition.is_class
            && (!definition.functions.is_empty() || !definition.implements.is_empty())
        {
            faults.add(
                site,
                name.at,
                fault("a struct has no functions or interfaces; make it a class"),
            );
        }
    }

    let order = order(blueprint, &own, faults)?;
    let mut bodies: Vec<_> = types.iter().map(|definition| stand_in(definition.is_class)).collect();
    let (mut drafts, mut members, mut all_members) = (Vec::new(), vec![0; types.len()], 0);
    for &index in &order {
        let (definition, own_body) =
            (&types[index], |name: &str| own.find(name).map(|index| bodies[index]));
        let site = Site::of_type(&definition.name.it);
        let parent = definition.extends.as_ref().and_then(|name| {
            let own = own_body(&name.it);
            // A parent that is still a stand-in closes a circle, which has been reported.
            own.is_none_or(|parent| !parent.name().is_empty()).then_some(())?;
            faults.take(site, name.at, find_parent(definition, &name.it, own))
        });
        let own_parent = definition.extends.as_ref().and_then(|name| own.find(&name.it));
        let inherited =
            own_parent.map_or_else(|| parent.map_or(0, count_members), |it| members[it]);
        members[index] = inherited + definition.variables.len() + definition.functions.len();
        all_members += members[index];
        if all_members > MOST_MEMBERS {
            let message = format!(
                "the types up to this one have over {MOST_MEMBERS} variables and functions, with \
                 those that each inherits; hold the parent's variables in a struct"
            );
            faults.add(site, definition.name.at, Error::new(ErrorKind::LimitExceeded, message));
            return None;
        }
        let layout = |variable: &Variable| {
            resolve(&variable.ty, &own_body).map_or(Layout::new::<()>(), Type::layout)
        };
        let layouts: Vec<_> = definition.variables.iter().map(layout).collect();
        let draft =
            faults.take(site, definition.name.at, draft(package, definition, parent, &layouts))?;
        bodies[index] = draft.body();
        drafts.push(draft);
    }

    let shapes = Shapes { blueprint, own, bodies, order };
    let fields: Vec<_> = shapes.order.iter().map(|&index| shapes.fields(index, faults)).collect();
    (faults.count() == 0).then(|| {
        for (draft, fields) in drafts.into_iter().zip(fields) {
            draft.define(&fields);
        }
        shapes
    })
}
