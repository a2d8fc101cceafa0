//! Objects, options and the log.

use uobject_core::reflect::{View, type_of};
use uobject_core::{Object, ObjectPtr, Result, SubclassOf, Value, ValueRef};

use super::Method::{Act, Run};
use super::PinType::{self, Any, Item};
use super::{Arguments, BOOL, OBJECT, STRING, rows, strings};

const CLASS: PinType = PinType::Is(type_of::<SubclassOf<Object>>());

rows! {
    "object.is_valid" (object: OBJECT) -> BOOL = Run(|it| Ok(it.machine.heap.is_valid(object(it)).into()));
    "object.name" (object: OBJECT) -> STRING = Run(|it| Ok(strings::show(it.values[0], &it.machine.heap).into()));
    "object.outer" (object: OBJECT) -> OBJECT =
        Run(|it| Ok(it.machine.heap.outer(object(it)).unwrap_or_default().into()));
    "object.class" (object: OBJECT) -> CLASS =
        Run(|it| it.machine.heap.get_class(object(it)).map_or(Ok(SubclassOf::<Object>::default()), SubclassOf::new).map(Value::new));

    "option.is_some" (option: PinType::Option) -> BOOL = Run(|it| Ok(content(it).is_some().into()));
    "option.unwrap_or" (option: PinType::Option, fallback: Item) -> Item =
        Run(|it| Ok(content(it).unwrap_or(it.values[1]).to_value()));

    "log.info" (value: Any) = Act(|it| write(it, log::Level::Info));
    "log.warn" (value: Any) = Act(|it| write(it, log::Level::Warn));
}

fn object(of: &Arguments<'_, '_>) -> ObjectPtr<Object> {
    *of.get(0)
}

fn content<'a>(of: &Arguments<'a, '_>) -> Option<ValueRef<'a>> {
    if let View::Option(content) = of.values[0].view() { content } else { None }
}

fn write(of: &Arguments<'_, '_>, level: log::Level) -> Result<Value> {
    log::log!(target: "uobject::script", level, "{}", strings::show(of.values[0], &of.machine.heap));
    Ok(Value::new(()))
}
