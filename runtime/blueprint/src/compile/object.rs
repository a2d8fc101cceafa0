//! The nodes that cast and create objects.

use uobject_core::call::{Pin as FunctionPin, ScriptProperty};
use uobject_core::reflect::{Kind, PropertyFlags, Struct, Type, View, type_of};
use uobject_core::{
    Actor, Heap, NewObject, Object, ObjectId, ObjectPtr, SubclassOf, UClass, Value,
};
use uobject_core::{Result, registry};

use super::check::Check;
use super::code::{Code, Pin, reference_to};
use super::fault;
use super::wire::Flow;
use crate::document::THEN;
use crate::run::{Word, fail};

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
        machine.put(register, part.unwrap_or_else(|| Value::default_of(to.ty())));
        Ok(())
    });
    (cast, succeeded)
}

pub(super) fn cast(check: &mut Check<'_, '_, '_>) -> Option<Flow> {
    let (name, value) = (&*check.node.name.text, check.given("value", None)?);
    let (cast, succeeded) = if matches!(value.ty.kind(), Kind::InstancedStruct(_)) {
        let body = check.find_struct()?;
        cast_payload(check.code, &value, body)
    } else if let Some(handle) = check.code.as_handle(&value) {
        let kind = match registry().interface(name) {
            Some(interface) => Ok(Kind::Interface(interface)),
            None => registry().find_class(name).map(Kind::Object),
        };
        let to = Type::reference(check.take(kind)?)?;
        if let (Kind::Object(from), Kind::Object(to)) = (handle.ty.kind(), to.kind())
            && !(to.is_a(from) || from.is_a(to))
        {
            let message = format!("no `{from}` is a `{to}`, so the cast would always fail");
            check.fault(fault(message + "; name a subclass"));
        }
        check.code.cast_handle(&handle, to)
    } else {
        return check.wrong_type("value", "an object or an instanced struct", &value, "link one");
    };
    check.output("value", cast);
    Some(Flow::Choose(vec![(succeeded, check.exit(THEN))], check.exit("failed")))
}

pub(super) fn spawn(check: &mut Check<'_, '_, '_>) -> Option<Flow> {
    check.needs_exclusive(format_args!("create an object"));
    let named = registry().find_class(&check.node.name.text);
    let base = check.take(named.and_then(|class| class.check_script_use().map(|()| class)))?;
    let class_type = Type::reference(Kind::Class(base))?;
    let chosen = if check.is_given("class") {
        check.given("class", Some(class_type))
    } else {
        check.take(base.check_script_spawn());
        Some(check.code.constant(base.into()))
    };
    let known = chosen.as_ref().and_then(Pin::known_class);
    let known = known.filter(|class| class.is_a(base)).unwrap_or(base);
    let chosen = if check.written("class").is_some() {
        check.fit("class", chosen.as_ref(), class_type)
    } else {
        chosen?
    };
    let class = check.code.place(&chosen);

    let is_actor = base.is_a(Actor::class());
    let home = match is_actor {
        true => check.world_context(),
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
            let cure =
                format!("mark `{known}.{name}` with `expose_on_spawn`, or `set` it afterwards");
            check.fault_on(name, fault(cure));
        }
    }

    let spawned = check.code.new_handle();
    check.code.routine(move |machine| {
        let View::Class(Some(class)) = machine.read(&class)?.view() else {
            return Err(fail("the class is null; give the pin `class` one"));
        };
        if !is_actor && class.is_a(Actor::class()) {
            return Err(fail(format!("`{class}` needs a world; give the node the name `Actor`")));
        }
        let values =
            settings.iter().map(|(access, place)| Ok((*access, machine.read(place)?.to_value())));
        let values = values.collect::<Result<Vec<_>>>()?;
        let prepare = |id: ObjectId, heap: &mut Heap| {
            values.into_iter().try_for_each(|(it, value)| it.set(heap, id, value))
        };
        let id: ObjectId = if is_actor {
            let (world, request) =
                (machine.world(home)?, NewObject::of(SubclassOf::<Actor>::new(class)?));
            let heap = machine.heap.get_mut()?;
            world.spawn_actor_with(heap, request, |actor, heap| prepare(actor.into(), heap))?.into()
        } else {
            let request = NewObject::<Object>::of(class).outer(machine.handle(home));
            let id = machine.heap.get_mut()?.create(request)?.into();
            prepare(id, machine.heap.get_mut()?).map(|()| id)?
        };
        machine.set_word(spawned, id.bits());
        Ok(())
    });
    check.output(FunctionPin::RETURN_VALUE, Pin::in_word(reference_to(known), spawned));
    Some(check.then())
}
