//! The nodes that cast and create objects.

use super::code::{Code, Pin};
use super::{Check, Flow, call, check_is_open, fault, reference_to};
use crate::blueprint::asset::THEN;
use crate::blueprint::run::{Word, fail, handle_bits};
use crate::call::{Pin as FunctionPin, ScriptProperty};
use crate::reflect::{Class, ClassFlags, Kind, PropertyFlags, Struct, Type, View, type_of};
use crate::world::Actor;
use crate::{
    Error, ErrorKind, Heap, NewObject, Object, ObjectId, ObjectPtr, Result, SubclassOf, UClass,
    registry,
};

/// A strong, weak or optional reference as a handle in a word. `None` for any other value.
pub(in crate::blueprint) fn as_handle(code: &mut Code, pin: &Pin) -> Option<Pin> {
    let class = match pin.ty.kind() {
        Kind::Object(_) | Kind::Interface(_) => return Some(pin.clone()),
        Kind::Weak(class) => class,
        Kind::Option(option) => match option.inner().kind() {
            Kind::Object(class) | Kind::Weak(class) => class,
            _ => return None,
        },
        _ => return None,
    };
    code.convert(pin, reference_to(class)).ok()
}

/// A handle as the reference type `to`, or null if it is not that; and a word that says which.
pub(super) fn cast_handle(code: &mut Code, handle: &Pin, to: &'static Type) -> (Pin, Word) {
    let (from, cast, succeeded) = (code.word(handle), code.new_handle(), code.new_word(0));
    code.routine(move |machine| {
        let id = machine.handle(from);
        let fits = machine.heap.get().resolve(id).is_some_and(|class| match to.kind() {
            Kind::Interface(interface) => interface.is_implemented_by(class),
            kind => matches!(kind, Kind::Object(base) if class.is_a(base)),
        });
        machine.set_word(cast, if fits { handle_bits(id) } else { 0 });
        machine.set_word(succeeded, fits.into());
        Ok(())
    });
    (Pin::in_word(to, cast), succeeded)
}

fn cast_payload(code: &mut Code, instanced: &Pin, to: &'static Struct) -> (Pin, Word) {
    let (from, (register, cast), succeeded) =
        (code.place(instanced), code.result(to.ty()), code.new_word(0));
    code.routine(move |machine| {
        let View::InstancedStruct(payload) = machine.read(&from)?.view() else {
            unreachable!("it is instanced")
        };
        let part =
            payload.and_then(|payload| payload.as_struct()?.upcast(to)).map(|part| part.to_value());
        machine.set_word(succeeded, part.is_some().into());
        machine.put(register, part.unwrap_or_else(|| crate::Value::default_of(to.ty())));
        Ok(())
    });
    (cast, succeeded)
}

pub(super) fn cast(check: &mut Check<'_, '_, '_>) -> Option<Flow> {
    let (name, value) = (&*check.node.name.it, check.given("value", None)?);
    let (cast, succeeded) = if matches!(value.ty.kind(), Kind::InstancedStruct(_)) {
        let body = check.take(
            registry().find_struct(name).and_then(|body| check_is_open(body).map(|()| body)),
        )?;
        cast_payload(check.code, &value, body)
    } else if let Some(handle) = as_handle(check.code, &value) {
        let kind = match registry().interface(name) {
            Some(interface) => Ok(Kind::Interface(interface)),
            None => registry().find_class(name).map(Kind::Object),
        };
        let to = Type::reference(check.take(kind)?)?;
        if let (Kind::Object(from), Kind::Object(to)) = (handle.ty.kind(), to.kind())
            && !(to.is_a(from) || from.is_a(to))
        {
            check.fault(fault(format!(
                "no `{from}` is a `{to}`, so the cast would always fail; name a subclass"
            )));
        }
        cast_handle(check.code, &handle, to)
    } else {
        let message = format!(
            "it takes an object or an instanced struct, but is given `{}`; link one",
            value.ty
        );
        check.fault_on("value", Error::new(ErrorKind::TypeMismatch, message));
        return None;
    };
    check.output("value", cast);
    Some(Flow::Choose(vec![(succeeded, check.exit(THEN))], check.exit("failed")))
}

/// The fault of a world context that is left out where the graph's object cannot stand for it.
pub(super) fn no_world(class: &'static Class) -> Error {
    fault(match class.flags().contains(ClassFlags::SHOW_WORLD_CONTEXT_PIN) {
        true => {
            format!("`{class}` says `show_world_context_pin`; link an object that is in a world")
        }
        false => format!(
            "`{class}` provides no world; link an object that is in one, such as `self` if its Outer is"
        ),
    })
}

/// The object whose world a node acts in, by the rules of a world-context function.
pub(super) fn world_context(check: &mut Check<'_, '_, '_>) -> Word {
    const CONTEXT: &str = "context";
    let class = check.scope.class;
    if class.provides_world() && !class.flags().contains(ClassFlags::SHOW_WORLD_CONTEXT_PIN) {
        return Word::THIS;
    }
    let Some(context) = check.optional(CONTEXT, type_of::<ObjectPtr<Object>>()) else {
        check.fault_on(CONTEXT, no_world(class));
        return Word::THIS;
    };
    check.code.word(&context)
}

pub(super) fn spawn(check: &mut Check<'_, '_, '_>) -> Option<Flow> {
    check.needs_exclusive(format_args!("create an object"));
    let named = registry()
        .find_class(&check.node.name.it)
        .and_then(|class| check_is_open(class).map(|()| class));
    let base = check.take(named)?;
    let class_type = Type::reference(Kind::Class(base))?;
    let chosen = if check.offers("class") {
        check.given("class", Some(class_type))
    } else {
        check.take(crate::heap::check_is_instantiable(base));
        Some(check.code.constant(base.into()))
    };
    let known = chosen
        .as_ref()
        .and_then(call::known_class)
        .filter(|class| class.is_a(base))
        .unwrap_or(base);
    let chosen = if check.written("class").is_some() {
        check.fit("class", chosen.as_ref(), class_type)
    } else {
        chosen?
    };
    let class = check.code.place(&chosen);

    let is_actor = base.is_a(Actor::CLASS);
    let home = match is_actor {
        true => world_context(check),
        false => check
            .optional("outer", type_of::<ObjectPtr<Object>>())
            .map_or(Word::THIS, |it| check.code.word(&it)),
    };
    let mut settings = Vec::new();
    for property in known.properties() {
        let name = property.name();
        if property.flags().contains(PropertyFlags::EXPOSE_ON_SPAWN) {
            let access = ScriptProperty::writable(known, name)
                .unwrap_or(ScriptProperty { property, accessor: None });
            settings.extend(
                check.optional(name, property.ty()).map(|value| (access, check.code.place(&value))),
            );
        } else if !["class", "outer", "context"].contains(&name) && check.written(name).is_some() {
            check.optional(name, property.ty());
            check.fault_on(
                name,
                fault(format!(
                    "mark `{known}.{name}` with `expose_on_spawn`, or `set` it afterwards"
                )),
            );
        }
    }

    let spawned = check.code.new_handle();
    check.code.routine(move |machine| {
        let View::Class(Some(class)) = machine.read(&class)?.view() else {
            return Err(fail("the class is null; give the pin `class` one"));
        };
        if !is_actor && class.is_a(Actor::CLASS) {
            return Err(fail(format!("`{class}` needs a world; give the node the name `Actor`")));
        }
        let values =
            settings.iter().map(|(access, place)| Ok((*access, machine.read(place)?.to_value())));
        let values = values.collect::<Result<Vec<_>>>()?;
        let prepare = |id: ObjectId, heap: &mut Heap| {
            values.into_iter().try_for_each(|(it, value)| it.set(heap, id, value))
        };
        let id = if is_actor {
            let (world, request) =
                (machine.world(home)?, NewObject::of(SubclassOf::<Actor>::new(class)?));
            world
                .spawn_actor_with(machine.heap.get_mut(), request, |actor, heap| {
                    prepare(actor.into(), heap)
                })?
                .into()
        } else {
            let request =
                NewObject::of(SubclassOf::<Object>::new(class)?).outer(machine.handle(home));
            let id = machine.heap.get_mut().create(request)?.into();
            prepare(id, machine.heap.get_mut()).map(|()| id)?
        };
        machine.set_word(spawned, handle_bits(id));
        Ok(())
    });
    check.output(FunctionPin::RETURN_VALUE, Pin::in_word(reference_to(known), spawned));
    Some(check.then())
}
