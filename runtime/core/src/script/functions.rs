//! Gives each class its functions and interfaces, and then compiles their bodies.

use foldhash::HashSet;

use super::definition::{FunctionDef, FunctionSource, TypeDef, Variable};
use super::fault;
use super::faults::{Faults, Site};
use super::name_index::NameIndex;
use super::package::PackageDraft;
use super::resolve::{find_interface, resolve};
use super::specifier::{self, Subject};
use crate::call::{Body, Direction, Function, FunctionFlags, Param, Pin, define_functions};
use crate::reflect::{Class, Interface, Meta, Type};
use crate::{Error, ErrorKind, Result, Value, lookup};

impl Variable {
    /// Checks a parameter or a local variable of a function at `site`, adds its name to `taken`, and
    /// gives its type and its default. A [`FunctionSource`] calls this for its local variables.
    pub fn declare<'a>(
        &'a self,
        subject: Subject,
        taken: &mut NameIndex<'a>,
        site: Site<'_>,
        faults: &mut Faults<'_>,
    ) -> Option<(&'static Type, Option<Value>)> {
        let site = site.variable(&self.name.text);
        faults.take(site, self.name.at, taken.declare(&self.name.text));
        subject.check_all(&self.specifiers, site, faults);
        let ty = faults.take(site, self.ty.at, resolve(&self.ty.text, None))?;
        Some((ty, self.default.as_ref().and_then(|it| faults.take(site, it.at, it.to_value(ty)))))
    }
}

impl FunctionDef {
    fn has(&self, switch: &str) -> bool {
        specifier::has(&self.specifiers, switch)
    }

    fn is_const(&self) -> bool {
        self.has("const") || self.has("blueprint_pure")
    }

    fn meta(&self) -> Meta {
        Meta::new(specifier::entries(&self.specifiers).leak())
    }

    fn to_new_function(&self, site: Site<'_>, faults: &mut Faults<'_>) -> Function {
        let (mut params, mut taken) =
            (Vec::new(), NameIndex::from_iter([Pin::RETURN_VALUE, "self"]));
        let inputs =
            self.inputs.iter().map(|input| match specifier::has(&input.specifiers, "ref") {
                true => (input, Subject::Input, Direction::InOut),
                false => (input, Subject::Input, Direction::In),
            });
        let outputs = self.outputs.iter().map(|output| (output, Subject::Plain, Direction::Out));
        for (variable @ Variable { name, .. }, subject, direction) in inputs.chain(outputs) {
            let Some((ty, default)) = variable.declare(subject, &mut taken, site, faults) else {
                continue;
            };
            if direction == Direction::Out && default.is_some() {
                let message = "an output has no `default`; give it a value in the function's body";
                faults.add(site.variable(&name.text), name.at, fault(message));
            }
            params.push(Param::new(name.text.clone().leak(), ty, direction, default));
        }
        let returns = self.returns.as_ref();
        let returns = returns.and_then(|ty| faults.take(site, ty.at, resolve(&ty.text, None)));
        if self.has("blueprint_pure") && self.returns.is_none() && self.outputs.is_empty() {
            let message = "a pure function runs for its outputs; give it `returns`";
            faults.add(site, self.name.at, fault(message));
        }
        let mut flags = FunctionFlags::BLUEPRINT_CALLABLE | FunctionFlags::EVENT;
        flags.set(FunctionFlags::EXCLUSIVE, !self.is_const());
        Function::new(self.name.text.clone().leak(), params.leak(), returns, flags, self.meta())
    }

    fn to_override_of(&self, old: &'static Function) -> Result<Function> {
        let has_signature =
            !(self.inputs.is_empty() && self.outputs.is_empty() && self.returns.is_none());
        let why = if old.flags().contains(FunctionFlags::FINAL) || old.meta().has("sealed_event") {
            "it is `sealed_event` or `final`; give the function another name"
        } else if !is_event(old) {
            "mark it `blueprint_native_event`"
        } else if has_signature || self.is_const() {
            "an override inherits its signature; remove `inputs`, `outputs`, `returns`, `const` and `blueprint_pure`"
        } else {
            let flags = old.flags() & FunctionFlags::EXCLUSIVE;
            return Ok(Function::new(old.name(), old.params(), old.returns(), flags, self.meta()));
        };
        Err(Error::new(ErrorKind::NotAllowed, format!("this cannot override `{old}`: {why}")))
    }
}

fn is_event(function: &Function) -> bool {
    function.flags().contains(FunctionFlags::EVENT) || function.interface().is_some()
}

/// The functions that a class has from its parent, and then those of its new interfaces.
struct Inherited {
    parent: &'static Class,
    functions: Vec<&'static Function>,
    names: NameIndex<'static>,
}

impl Inherited {
    fn new(parent: &'static Class, interfaces: &[&'static Interface]) -> Self {
        let (mut functions, mut names) = (Vec::new(), NameIndex::default());
        let declared =
            interfaces.iter().flat_map(|it| it.ancestry()).flat_map(Interface::functions);
        for &function in parent.functions().iter().chain(declared) {
            if names.exact(function.name()).is_none() {
                names.push(function.name());
                functions.push(function);
            }
        }
        Self { parent, functions, names }
    }

    /// The function that an override called `name` replaces.
    fn find(&self, name: &str) -> Result<&'static Function> {
        let (parent, exact) = (self.parent, self.names.exact(name).map(|at| self.functions[at]));
        let from_interfaces = &self.functions[parent.functions().len()..];
        let near = || parent.function(name).into_iter().chain(from_interfaces.iter().copied());
        exact.or_else(|| lookup::find(near(), name)).ok_or_else(|| {
            let message = format!("no parent class or interface has `{name}`");
            let (name, from_interfaces) = (name.to_owned(), from_interfaces.to_vec());
            Error::new(ErrorKind::NotFound, message).with_hint(move || {
                let all = parent.functions().iter().chain(&from_interfaces);
                let hint =
                    lookup::suggest(&name, all.filter(|it| is_event(it)).map(|it| it.name()));
                if hint.is_empty() { "; remove `override`".to_owned() } else { hint }
            })
        })
    }
}

/// Gives a class its functions, with no bodies yet. Returns their names, unless it added a fault.
fn declare<F: FunctionSource>(
    definition: &TypeDef<F>,
    class: &'static Class,

    faults: &mut Faults<'_>,
) -> Option<Vec<&'static str>> {
    let (site, faults_before) = (Site::of_type(&definition.name.text), faults.count());
    let mut interfaces = Vec::new();
    for name in &definition.implements {
        let found = find_interface(&name.text);
        let found = found.and_then(|it| it.check_script_implementation().map(|()| it));
        interfaces.extend(faults.take(site, name.at, found));
    }
    let inherited = Inherited::new(class.parent()?, &interfaces);

    let (mut functions, mut taken) = (Vec::new(), NameIndex::default());
    for function @ FunctionDef { name, .. } in definition.functions.iter().map(F::definition) {
        let site = site.function(&name.text);
        faults.take(site, name.at, taken.declare(&name.text));
        Subject::Function.check_all(&function.specifiers, site, faults);
        if function.has("override") {
            let made = inherited.find(&name.text).and_then(|old| function.to_override_of(old));
            functions.extend(faults.take(site, name.at, made));
            continue;
        }
        if let Some((_, at)) = inherited.names.like(&name.text) {
            let cure = "add `\"override\": true`, or choose another name";
            let message = format!("the class has `{}` already; {cure}", inherited.functions[at]);
            faults.add(site, name.at, Error::new(ErrorKind::NameTaken, message));
        }
        functions.push(function.to_new_function(site, faults));
    }
    let names: Vec<_> = functions.iter().map(Function::name).collect();
    for left in inherited.functions.iter().filter(|it| it.has_trait_body()) {
        if !names.contains(&left.name()) {
            let message = format!(
                "`{}` has a default body, which only a Rust class can run; add a function `{}` \
                 with `\"override\": true`, or extend a Rust class that implements the interface",
                left.qualified_name(),
                left.name()
            );
            faults.add(site, definition.name.at, fault(message));
        }
    }
    if faults.count() > faults_before {
        return None;
    }
    faults.take(site, definition.name.at, define_functions(class, functions, &interfaces))?;
    Some(names)
}

/// `body`, unless the net mode says to skip `function`. Its outputs are then defaults.
fn under_net_mode(function: &'static Function, body: Body) -> Body {
    let limits = FunctionFlags::BLUEPRINT_AUTHORITY_ONLY | FunctionFlags::BLUEPRINT_COSMETIC;
    if !function.flags().intersects(limits) {
        return body;
    }
    Box::new(move |heap, this, frame| {
        if !function.is_skipped_by_scripts(&heap, this) {
            return body(heap, this, frame);
        }
        let outputs = frame.iter_mut().zip(function.params()).filter(|it| !it.1.is_input());
        outputs.for_each(|(output, _)| output.as_mut().reset());
        Ok(function.default_result())
    })
}

pub(super) fn define<F: FunctionSource>(package: &PackageDraft<'_, F>, faults: &mut Faults<'_>) {
    let (mut declared, mut failed) = (Vec::new(), HashSet::<&Class>::default());

    for &index in &package.order {
        let Some(class) = package.bodies[index].as_class() else { continue };
        let has_parent = class.parent().is_none_or(|parent| !failed.contains(parent));
        match has_parent.then(|| declare(&package.types[index], class, faults)).flatten() {
            Some(names) => declared.push((&package.types[index], class, names)),
            None => _ = failed.insert(class),
        }
    }
    // Each call of a function that could not be declared would be another fault.
    for (definition, class, names) in declared.into_iter().filter(|_| failed.is_empty()) {
        for (source, name) in definition.functions.iter().zip(names) {
            let function = class.function(name).expect("it has just been defined");
            let written = &source.definition().name;
            let site = Site::of_type(&definition.name.text).function(&written.text);
            match source.compile(function, site, faults) {
                Some(body) => function.set_body(under_net_mode(function, body)),
                None if faults.count() > 0 => {}
                None => faults.add(site, written.at, fault("it did not compile to a body")),
            }
        }
    }
}
