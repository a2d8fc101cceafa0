//! Gives each class its functions and interfaces, and then compiles their graphs.

use foldhash::HashSet;
use once_cell::sync::OnceCell;

use super::shape::Shapes;
use super::{check_name, check_specifiers, fault, find_interface};
use crate::blueprint::asset::specifier::{self, Subject};
use crate::blueprint::asset::{Graph, TypeDef, Variable};
use crate::blueprint::compile::{self, Local, is_skipped};
use crate::blueprint::faults::{Faults, Site};
use crate::blueprint::positions::Positions;
use crate::blueprint::run::{Access, Program};
use crate::call::{
    Body, Direction, Function, FunctionFlags, NewFunction, Param, Pin, define_functions,
};
use crate::name::lookup;
use crate::reflect::{Class, Interface, Type};
use crate::{Error, ErrorKind, ObjectId, Result, Value};

/// Where a function's body finds its graph. Graphs call each other, so all the functions must exist
/// before any is compiled.
type Slot = OnceCell<(&'static Function, Program)>;

fn body(slot: &'static Slot, is_exclusive: bool) -> Body {
    fn run(
        slot: &'static Slot,
        heap: Access<'_>,
        this: ObjectId,
        frame: &mut [Value],
    ) -> Result<Value> {
        let (function, program) =
            slot.get().expect("a class is registered only once it is compiled");
        if is_skipped(function.flags(), heap.get(), this) {
            let outputs = frame.iter_mut().zip(function.params()).filter(|it| !it.1.is_input());
            outputs.for_each(|(output, _)| output.as_mut().reset());
            return Ok(function.default_result());
        }
        program.call(heap, this, frame)
    }

    match is_exclusive {
        true => Body::Exclusive(Box::new(move |heap, this, frame| {
            run(slot, Access::Exclusive(heap), this, frame)
        })),
        false => Body::Shared(Box::new(move |heap, this, frame| {
            run(slot, Access::Shared(heap), this, frame)
        })),
    }
}

fn implementable(interface: &'static Interface) -> Result<&'static Interface> {
    let (name, meta) = (interface.name(), interface.meta());
    let is_open = interface.ancestry().any(|level| {
        level.meta().has("blueprintable")
            || level.functions().iter().any(|it| it.flags().contains(FunctionFlags::EVENT))
    });
    let cure = match ["cannot_implement_interface_in_blueprint", "not_blueprintable"]
        .into_iter()
        .find(|key| meta.has(key))
    {
        Some(key) => format!("it says `{key}`; implement it in Rust"),
        None if is_open => return Ok(interface),
        None => "mark it `blueprintable`".to_owned(),
    };
    Err(Error::new(ErrorKind::NotAllowed, format!("a Blueprint cannot implement `{name}`: {cure}")))
}

/// The functions that a class has from its parent and its interfaces.
#[derive(Default)]
struct Inherited {
    functions: Vec<&'static Function>,
    names: Positions<'static>,
}

impl Inherited {
    fn add(&mut self, function: &'static Function) {
        if self.names.exact(function.name()).is_none() {
            self.names.push(function.name());
            self.functions.push(function);
        }
    }
}

/// The function that a graph which says `override` replaces.
fn overridden(
    graph: &Graph,
    parent: &'static Class,
    inherited: &Inherited,
) -> Result<&'static Function> {
    let name = &*graph.name.it;
    let is_open =
        |it: &Function| it.flags().contains(FunctionFlags::EVENT) || it.interface().is_some();
    let from_interfaces = &inherited.functions[parent.functions().len()..];
    let exact = inherited.names.exact(name).map(|at| inherited.functions[at]);
    let near = || parent.function(name).into_iter().chain(from_interfaces.iter().copied());
    let function = exact.or_else(|| lookup::find(near(), name)).ok_or_else(|| {
        let message = format!("no parent class or interface has `{name}`");
        let (name, from_interfaces) = (name.to_owned(), from_interfaces.to_vec());
        Error::new(ErrorKind::NotFound, message).with_hint(move || {
            let all = parent.functions().iter().chain(&from_interfaces);
            let hint = lookup::suggest(&name, all.filter(|it| is_open(it)).map(|it| it.name()));
            if hint.is_empty() { "; remove `override`".to_owned() } else { hint }
        })
    })?;
    let why = if function.flags().contains(FunctionFlags::FINAL)
        || function.meta().has("sealed_event")
    {
        "it is `sealed_event` or `final`; give the graph another name"
    } else if !is_open(function) {
        "mark it `blueprint_native_event`"
    } else if !graph.inputs.is_empty()
        || !graph.outputs.is_empty()
        || graph.returns.is_some()
        || is_const(graph)
    {
        "an override inherits its signature; remove `inputs`, `outputs`, `returns`, `const` and `blueprint_pure`"
    } else {
        return Ok(function);
    };
    Err(Error::new(ErrorKind::NotAllowed, format!("this cannot override `{function}`: {why}")))
}

fn is_const(graph: &Graph) -> bool {
    specifier::has(&graph.specifiers, "const")
        || specifier::has(&graph.specifiers, "blueprint_pure")
}

struct Definer<'a, 'f, 's> {
    shapes: &'a Shapes<'a>,
    faults: &'f mut Faults<'s>,
}

impl Definer<'_, '_, '_> {
    /// The type and the default of a parameter or a local variable, whose name joins `taken`.
    fn variable<'v>(
        &mut self,
        variable: &'v Variable,
        subject: Subject,
        site: Site<'_>,
        taken: &mut Positions<'v>,
    ) -> Option<(&'static Type, Option<Value>)> {
        let site = site.variable(&variable.name.it);
        self.faults.take(site, variable.name.at, check_name(&variable.name, taken));
        taken.push(&variable.name.it);
        check_specifiers(subject, &variable.specifiers, site, self.faults);
        let ty = self.faults.take(site, variable.ty.at, self.shapes.resolve(&variable.ty))?;
        Some((
            ty,
            variable.default.as_ref().and_then(|it| self.faults.take(site, it.at, it.to_value(ty))),
        ))
    }

    fn new_function(&mut self, graph: &Graph, site: Site<'_>, slot: &'static Slot) -> NewFunction {
        let (mut params, mut taken) =
            (Vec::new(), Positions::from_iter([Pin::RETURN_VALUE, "self"]));
        let inputs =
            graph.inputs.iter().map(|input| match specifier::has(&input.specifiers, "ref") {
                true => (input, Subject::Input, Direction::InOut),
                false => (input, Subject::Input, Direction::In),
            });
        for (variable, subject, direction) in
            inputs.chain(graph.outputs.iter().map(|it| (it, Subject::Plain, Direction::Out)))
        {
            let Some((ty, default)) = self.variable(variable, subject, site, &mut taken) else {
                continue;
            };
            if direction == Direction::Out && default.is_some() {
                let message =
                    "an output has no `default`; give it a value in a `set` or a `return` node";
                self.faults.add(site.variable(&variable.name.it), variable.name.at, fault(message));
            }
            let param = Param::new(variable.name.it.clone().leak(), ty, direction);
            params.push(default.into_iter().fold(param, Param::with_default));
        }
        let returns = graph
            .returns
            .as_ref()
            .and_then(|ty| self.faults.take(site, ty.at, self.shapes.resolve(ty)));
        if specifier::has(&graph.specifiers, "blueprint_pure")
            && graph.returns.is_none()
            && graph.outputs.is_empty()
        {
            self.faults.add(
                site,
                graph.name.at,
                fault("a pure function runs for its outputs; give it `returns`"),
            );
        }
        let (name, body) = (graph.name.it.clone().leak(), body(slot, !is_const(graph)));
        let flags = FunctionFlags::BLUEPRINT_CALLABLE | FunctionFlags::EVENT;
        NewFunction { name, params, returns, flags, meta: Default::default(), body }
    }

    /// Returns the name and the slot of each graph, unless it added a fault.
    fn declare(
        &mut self,
        definition: &TypeDef,
        class: &'static Class,
    ) -> Option<Vec<(&'static str, &'static Slot)>> {
        let (site, faults_before) = (Site::of_type(&definition.name.it), self.faults.count());
        let mut interfaces = Vec::new();
        for name in &definition.implements {
            interfaces.extend(self.faults.take(
                site,
                name.at,
                find_interface(&name.it).and_then(implementable),
            ));
        }
        let parent = class.parent().expect("a Blueprint's class has a parent");
        let declared =
            interfaces.iter().flat_map(|it| it.ancestry()).flat_map(Interface::functions);
        let mut inherited = Inherited::default();
        parent.functions().iter().chain(declared).for_each(|&function| inherited.add(function));

        let (mut functions, mut slots) = (Vec::<NewFunction>::new(), Vec::new());
        let mut taken = Positions::default();
        for graph in &definition.functions {
            let (name, site, slot) =
                (&graph.name, site.function(&graph.name.it), &*Box::leak(Box::default()));
            self.faults.take(site, name.at, check_name(name, &taken));
            check_specifiers(Subject::Function, &graph.specifiers, site, self.faults);
            let mut function = if specifier::has(&graph.specifiers, "override") {
                let Some(old) =
                    self.faults.take(site, name.at, overridden(graph, parent, &inherited))
                else {
                    continue;
                };
                NewFunction::overriding(
                    old,
                    body(slot, old.flags().contains(FunctionFlags::EXCLUSIVE)),
                )
            } else {
                if let Some((_, at)) = inherited.names.like(&name.it) {
                    let old = inherited.functions[at];
                    let message = format!(
                        "the class has `{old}` already; add `\"override\": true`, or choose another name"
                    );
                    self.faults.add(site, name.at, Error::new(ErrorKind::NameTaken, message));
                }
                self.new_function(graph, site, slot)
            };
            function.meta = Subject::Function.meta(&graph.specifiers);
            function.flags |= function.meta.flags();
            function.flags.set(FunctionFlags::FINAL, function.meta.has("sealed_event"));
            taken.push(function.name);
            slots.push((function.name, slot));
            functions.push(function);
        }
        let is_left = |it: &&&Function| taken.exact(it.name()).is_none();
        for function in inherited.functions.iter().filter(|it| it.has_trait_body()).filter(is_left)
        {
            let message = format!(
                "`{}` has a default body, which only a Rust class can run; add a function `{}` \
                 with `\"override\": true`, or extend a Rust class that implements the interface",
                function.qualified_name(),
                function.name()
            );
            self.faults.add(site, definition.name.at, fault(message));
        }
        if self.faults.count() > faults_before {
            return None;
        }
        self.faults
            .take(site, definition.name.at, define_functions(class, functions, &interfaces))
            .map(|()| slots)
    }

    fn compile(
        &mut self,
        graph: &Graph,
        site: Site<'_>,
        function: &'static Function,
    ) -> Option<Program> {
        let mut taken: Positions<'_> =
            function.params().iter().map(|param| param.name() as &str).collect();
        let local = |variable| {
            let (ty, first) = self.variable(variable, Subject::Plain, site, &mut taken)?;
            Some(Local { name: &variable.name.it, ty, first })
        };
        let locals: Vec<_> = graph.locals.iter().map(local).collect();
        Some(compile::compile(
            graph,
            site,
            function,
            locals.into_iter().collect::<Option<_>>()?,
            self.faults,
        ))
    }
}

pub(super) fn define(shapes: &Shapes<'_>, faults: &mut Faults<'_>) {
    let mut definer = Definer { shapes, faults };
    let (mut declared, mut failed) = (Vec::new(), HashSet::<&Class>::default());
    for &index in &shapes.order {
        let Some(class) = shapes.bodies[index].as_class() else { continue };
        let (definition, has_parent) =
            (&shapes.blueprint.types[index], class.parent().is_none_or(|it| !failed.contains(it)));
        match has_parent.then(|| definer.declare(definition, class)).flatten() {
            Some(slots) => declared.push((definition, class, slots)),
            None => _ = failed.insert(class),
        }
    }
    // Each call of a function that could not be declared would be another fault.
    for (definition, class, slots) in declared.into_iter().filter(|_| failed.is_empty()) {
        for (graph, (name, slot)) in definition.functions.iter().zip(slots) {
            let function = class.function(name).expect("it has just been defined");
            if let Some(program) = definer.compile(
                graph,
                Site::of_type(&definition.name.it).function(&graph.name.it),
                function,
            ) {
                slot.get_or_init(|| (function, program));
            }
        }
    }
}
