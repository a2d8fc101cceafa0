//! The first stage: each type with its parent and its variables.

use std::alloc::Layout;
use std::borrow::Cow;

use once_cell::sync::Lazy;

use super::constant::Token;
use super::definition::{TypeDef, Variable};
use super::fault;
use super::faults::{Faults, Site};
use super::name_index::NameIndex;
use super::order::dependencies_first;
use super::resolve::resolve;
use super::specifier::{self, Subject};
use super::type_expr::TypeExpr;
use crate::reflect::dynamic::{Draft, FieldSpec};
use crate::reflect::{ClassFlags, Kind, Meta, MetaValue, Struct, Type};
use crate::{Error, ErrorKind, Object, Result, UClass, registry};

/// A struct that holds two of the one before it, and so on, soon outgrows any memory.
const MAX_BYTES: usize = 1 << 20;
/// Making and dropping a value recurses through its bases and the structs inside it.
const MAX_DEPTH: usize = 64;
/// Each type lists its inherited properties and functions too, so the lists can outgrow the file.
const MAX_MEMBERS: usize = 1_000_000;

/// The types of a package while they are made. The first stage gives them their properties.
pub(super) struct PackageDraft<'a, F> {
    name: &'static str,
    pub(super) types: &'a [TypeDef<F>],
    names: NameIndex<'a>,
    /// One for each of `types`.
    pub(super) bodies: Vec<&'static Struct>,
    /// The indices of `types`, with each after its parent and after the structs that it holds.
    pub(super) order: Vec<usize>,
}

/// Stands for a type that has not been drafted yet. A reference to it, or a list of it, has the
/// same layout as one of the real type.
fn placeholder(is_class: bool) -> &'static Struct {
    static PLACEHOLDERS: Lazy<[&Struct; 2]> = Lazy::new(|| {
        let draft = |parent| Draft::new("/", "", Meta::default(), parent, &[]);
        [None, Some(&**Object::CLASS)].map(|parent| draft(parent).expect("it is empty").define(&[]))
    });
    PLACEHOLDERS[usize::from(is_class)]
}

fn find_parent(
    is_class: bool,
    name: &str,
    own: Option<&'static Struct>,
) -> Result<&'static Struct> {
    let parent = match (own, is_class) {
        (Some(parent), _) => parent,
        (None, true) => registry().find_class(name)?,
        (None, false) => registry().find_struct(name)?,
    };
    let why = match (parent.as_class(), is_class) {
        (None, false) => return parent.check_script_use().map(|()| parent),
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
    Err(Error::new(ErrorKind::NotAllowed, format!("a script cannot extend `{parent}`: {why}")))
}

fn too_large(message: String) -> Error {
    Error::new(ErrorKind::LimitExceeded, message)
}

fn count_members(body: &'static Struct) -> usize {
    body.properties().len() + body.as_class().map_or(0, |class| class.functions().len())
}

/// The name of a type that lies in its variable itself, and so must be laid out first.
fn held_by_value(ty: &Token) -> Vec<&str> {
    let simple = TypeExpr::parse(&ty.text).ok().filter(|parsed| parsed.parts.is_empty());
    Vec::from_iter(simple.map(|parsed| parsed.name))
}

/// Whether a value of `ty` may hold an object. Own structs have no properties to look into yet.
fn may_hold_objects(ty: &'static Type) -> bool {
    use Kind::{InstancedStruct, Interface, Object, Struct};
    ty.contains(|it| matches!(it.kind(), Object(_) | Interface(_) | Struct(_) | InstancedStruct(_)))
}

/// A variable's specifiers, with those that it has unless it says otherwise.
fn variable_meta(
    variable: &Variable,
    ty: &'static Type,
    owner: &'static Struct,
    is_component: bool,
) -> Result<Meta> {
    let has = |key| specifier::has(&variable.specifiers, key);
    let shown = specifier::SHOWN;
    let mut implied = match shown.into_iter().filter(|key| has(key)).collect::<Vec<_>>()[..] {
        [] if variable.specifiers.iter().all(|(key, _)| key.text != shown[0]) => vec![shown[0]],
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
    if has("instanced") && !may_hold_objects(ty) {
        return Err(fault(format!("a `{ty}` holds no object to own; remove `instanced`")));
    }
    if has("config") && !owner.flags().contains(ClassFlags::CONFIG) {
        return Err(fault(format!("`{owner}` inherits no config file; remove `config`")));
    }
    let mut entries = specifier::entries(&variable.specifiers);
    entries.extend(implied.into_iter().map(|key| (key, MetaValue::Flag)));
    if let (Kind::Object(class), true) = (ty.kind(), is_component) {
        entries.push(("default_subobject", MetaValue::Type(class.ty())));
    }
    Ok(Meta::new(entries.leak()))
}

/// The properties that a type adds: its variables, and then one for each new component.
fn own_variables<F>(definition: &TypeDef<F>) -> impl Iterator<Item = Cow<'_, Variable>> {
    let components = definition.components.iter().filter(|it| !it.is_override);
    definition
        .variables
        .iter()
        .map(Cow::Borrowed)
        .chain(components.map(|it| Cow::Owned(it.variable())))
}

impl<'a, F> PackageDraft<'a, F> {
    /// Returns `None` if it added a fault.
    pub(super) fn lay_out(
        name: &Token,
        types: &'a [TypeDef<F>],

        faults: &mut Faults<'_>,
    ) -> Option<Self> {
        let checked = crate::heap::check_package_name(&name.text);
        let name = faults.take(Site::default(), name.at, checked).map_or("/", |it| it.as_str());
        let bodies = types.iter().map(|definition| placeholder(definition.is_class)).collect();
        let mut package =
            Self { name, types, names: NameIndex::default(), bodies, order: Vec::new() };
        types.iter().for_each(|definition| package.declare(definition, faults));
        package.sort(faults)?;

        let drafts = package.draft_all(faults)?;
        let fields: Vec<_> = package.order.iter().map(|&it| package.fields(it, faults)).collect();
        (faults.count() == 0).then(|| {
            drafts.into_iter().zip(fields).for_each(|(draft, fields)| _ = draft.define(&fields));
            package
        })
    }

    /// The index of the type that a name or a path names.
    fn find(&self, name: &str) -> Option<usize> {
        let (package, name) = name.rsplit_once('.').unwrap_or((self.name, name));
        self.names.like(name).filter(|_| package.eq_ignore_ascii_case(self.name)).map(|it| it.1)
    }

    fn own_parent(&self, definition: &TypeDef<F>) -> Option<usize> {
        self.find(&definition.extends.as_ref()?.text)
    }

    /// For each type, its parent and those structs of the package that `held` names in its variables.
    pub(super) fn needs(&self, held: fn(&Token) -> Vec<&str>) -> Vec<Vec<usize>> {
        let needs = |definition: &TypeDef<F>| {
            let names = definition.variables.iter().flat_map(|variable| held(&variable.ty));
            let structs =
                names.filter_map(|it| self.find(it)).filter(|&it| !self.types[it].is_class);
            self.own_parent(definition).into_iter().chain(structs).collect()
        };
        self.types.iter().map(needs).collect()
    }

    pub(super) fn resolve(&self, ty: &Token) -> Result<&'static Type> {
        resolve(&ty.text, Some(&|name| Some(self.bodies[self.find(name)?].ty())))
    }

    fn declare(&mut self, definition: &'a TypeDef<F>, faults: &mut Faults<'_>) {
        let TypeDef { name, is_class, functions, implements, .. } = definition;
        let site = Site::of_type(&name.text);
        faults.take(site, name.at, self.names.declare(&name.text));
        let subject = if *is_class { Subject::Class } else { Subject::Struct };
        subject.check_all(&definition.specifiers, site, faults);
        if !(*is_class || functions.is_empty() && implements.is_empty()) {
            let message = "a struct has no functions or interfaces; make it a class";
            faults.add(site, name.at, fault(message));
        }
    }

    /// Fills `order`. Returns `None` if types nest too deep.
    fn sort(&mut self, faults: &mut Faults<'_>) -> Option<()> {
        let (types, needs) = (self.types, self.needs(held_by_value));
        let mut add_fault = |index: usize, error| {
            faults.add(Site::of_type(&types[index].name.text), types[index].name.at, error);
        };
        self.order = dependencies_first(&needs, |outer, inner| {
            let (inner, cure) =
                (&types[inner].name.text, "name another type, or hold a `Vec` of it");
            add_fault(
                outer,
                fault(format!("through `{inner}` it would extend or hold itself; {cure}")),
            );
        });
        let mut depths = vec![0; types.len()];
        for &index in &self.order {
            depths[index] = needs[index].iter().map(|&inner| depths[inner] + 1).max().unwrap_or(0);
            if depths[index] == MAX_DEPTH {
                add_fault(
                    index,
                    too_large(format!("types nest {MAX_DEPTH} deep here; flatten them")),
                );
                return None;
            }
        }
        Some(())
    }

    /// Puts a draft in place of each placeholder. Returns `None` if one would be too large.
    fn draft_all(&mut self, faults: &mut Faults<'_>) -> Option<Vec<Draft>> {
        let (mut drafts, mut members, mut all_members) = (Vec::new(), vec![0; self.types.len()], 0);
        for &index in &self.order {
            let definition = &self.types[index];
            let (site, own) = (Site::of_type(&definition.name.text), self.own_parent(definition));
            let own_body = own.map(|parent| self.bodies[parent]);
            // A parent that is still a placeholder closes a circle, which has been reported.
            let is_ready = own_body.is_none_or(|parent| !parent.name().is_empty());
            let parent = definition.extends.as_ref().filter(|_| is_ready).and_then(|name| {
                faults.take(site, name.at, find_parent(definition.is_class, &name.text, own_body))
            });
            let inherited = own.map_or_else(|| parent.map_or(0, count_members), |it| members[it]);
            members[index] =
                inherited + own_variables(definition).count() + definition.functions.len();
            all_members += members[index];
            let draft = match all_members {
                ..=MAX_MEMBERS => self.draft(definition, parent),
                _ => Err(too_large(format!(
                    "the types up to this one have over {MAX_MEMBERS} variables and functions, with \
                     those that each inherits; hold the parent's variables in a struct"
                ))),
            };
            let draft = faults.take(site, definition.name.at, draft)?;
            self.bodies[index] = draft.body();
            drafts.push(draft);
        }
        Some(drafts)
    }

    fn draft(&self, definition: &TypeDef<F>, parent: Option<&'static Struct>) -> Result<Draft> {
        let (parent, openness) = match definition.is_class {
            true => (parent.or(Some(Object::CLASS)), "blueprintable"),
            false => (parent, "blueprint_type"),
        };
        let mut meta = specifier::entries(&definition.specifiers);
        meta.push((openness, MetaValue::Flag));
        let layout =
            |it: Cow<'_, Variable>| self.resolve(&it.ty).map_or(Layout::new::<()>(), Type::layout);
        let layouts: Vec<_> = own_variables(definition).map(layout).collect();
        let name = definition.name.text.clone().leak();
        let draft = Draft::new(self.name, name, Meta::new(meta.leak()), parent, &layouts)?;
        if draft.body().ty().layout().size() > MAX_BYTES {
            let cure = "hold the large parts in a `Vec`";
            return Err(too_large(format!(
                "one value would take more than {MAX_BYTES} bytes; {cure}"
            )));
        }
        Ok(draft)
    }

    /// The variables of a type that have no fault.
    fn fields(&self, index: usize, faults: &mut Faults<'_>) -> Vec<FieldSpec> {
        let definition = &self.types[index];
        // The parents' properties, of which those in this package exist only as text so far.
        let mut taken = NameIndex::default();
        for parent in std::iter::successors(self.bodies[index].parent(), |body| body.parent()) {
            let Some(own) = self.find(parent.name()).filter(|&it| self.bodies[it] == parent) else {
                parent.properties().iter().for_each(|property| taken.push(property.name()));
                break;
            };
            self.types[own].variables.iter().for_each(|it| taken.push(&it.name.text));
            self.types[own].components.iter().for_each(|it| taken.push(&it.name.text));
        }
        let mut fields = Vec::new();
        let variables = Vec::from_iter(own_variables(definition));
        for (at, variable) in variables.iter().enumerate() {
            let (Variable { name, ty, .. }, is_component) =
                (&**variable, at >= definition.variables.len());
            let site = Site::of_type(&definition.name.text).variable(&name.text);
            let declared = taken.declare(&name.text).map_err(|error| match is_component {
                true => fault(format!(
                    "{}, or mark it `override` to change the class of an inherited component",
                    error.message()
                )),
                false => error,
            });
            faults.take(site, name.at, declared);
            Subject::Property.check_all(&variable.specifiers, site, faults);
            let Some(ty) = faults.take(site, ty.at, self.resolve(ty)) else { continue };
            let meta = faults.take(
                site,
                name.at,
                variable_meta(variable, ty, self.bodies[index], is_component),
            );
            fields.extend(meta.map(|meta| FieldSpec { name: name.text.clone().leak(), ty, meta }));
        }
        fields
    }
}
