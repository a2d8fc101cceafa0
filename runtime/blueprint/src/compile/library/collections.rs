//! Lists, maps and sets.

use std::vec::IntoIter;

use uobject_core::call::Pin as FunctionPin;
use uobject_core::reflect::{
    ListMut, ListRef, MapMut, MapRef, SetMut, SetRef, Type, View, ViewMut,
};
use uobject_core::{Result, Value, ValueMut, ValueRef};

use super::Method::{Change, Custom, Run};
use super::PinType::{Item, Items, Key, Keys, List, Map, Set};
use super::{Arguments, BOOL, INT, check_length, common_type, rows, same};
use crate::compile::check::Check;
use crate::compile::wire::Flow;
use crate::run::{as_list, fail};

rows! {
    "list.make" () -> Items = Custom(make);
    "list.length" (list: List) -> INT = Run(|it| Ok((list(it).len() as i64).into()));
    "list.is_empty" (list: List) -> BOOL = Run(|it| Ok(list(it).is_empty().into()));
    "list.get" (list: List, index: INT) -> Item = Run(get);
    "list.contains" (list: List, item: Item) -> BOOL = Run(|it| Ok(position(list(it), it.values[1]).is_some().into()));
    "list.find" (list: List, item: Item) -> INT =
        Run(|it| Ok(position(list(it), it.values[1]).map_or(-1, |index| index as i64).into()));
    "list.push" (list: List, item: Item) = Change(push);
    "list.insert" (list: List, index: INT, item: Item) = Change(insert);
    "list.set" (list: List, index: INT, item: Item) = Change(set);
    "list.remove_at" (list: List, index: INT) -> Item = Change(remove_at);
    "list.remove" (list: List, item: Item) -> BOOL = Change(remove);
    "list.clear" (list: List) = Change(|list, _| list_mut(list).clear().map(Value::new));

    "map.length" (map: Map) -> INT = Run(|it| Ok((map(it).len() as i64).into()));
    "map.keys" (map: Map) -> Keys = Run(|it| it.list(map(it).iter().map(|(key, _)| key)));
    "map.values" (map: Map) -> Items = Run(|it| it.list(map(it).iter().map(|(_, value)| value)));
    "map.contains" (map: Map, key: Key) -> BOOL = Run(|it| Ok(map(it).get(it.values[1]).is_some().into()));
    "map.get_or" (map: Map, key: Key, fallback: Item) -> Item =
        Run(|it| Ok(map(it).get(it.values[1]).unwrap_or(it.values[2]).to_value()));
    "map.insert" (map: Map, key: Key, item: Item) -> BOOL = Change(put);
    "map.remove" (map: Map, key: Key) -> BOOL = Change(remove_key);

    "set.length" (set: Set) -> INT = Run(|it| Ok((as_set(it).len() as i64).into()));
    "set.contains" (set: Set, item: Item) -> BOOL = Run(|it| Ok(as_set(it).contains(it.values[1]).into()));
    "set.insert" (set: Set, item: Item) -> BOOL = Change(|set, mut it| set_mut(set).insert(next(&mut it)).map(Value::new));
    "set.remove" (set: Set, item: Item) -> BOOL = Change(|set, mut it| Ok(set_mut(set).remove(next(&mut it).as_ref()).into()));
}

fn list<'a>(of: &Arguments<'a, '_>) -> ListRef<'a> {
    as_list(of.values[0])
}

pub(super) fn list_mut(value: ValueMut<'_>) -> ListMut<'_> {
    if let ViewMut::List(list) = value.view() { list } else { unreachable!("it is a list") }
}

fn map<'a>(of: &Arguments<'a, '_>) -> MapRef<'a> {
    if let View::Map(map) = of.values[0].view() { map } else { unreachable!("it is a map") }
}

fn map_mut(value: ValueMut<'_>) -> MapMut<'_> {
    if let ViewMut::Map(map) = value.view() { map } else { unreachable!("it is a map") }
}

fn as_set<'a>(of: &Arguments<'a, '_>) -> SetRef<'a> {
    if let View::Set(set) = of.values[0].view() { set } else { unreachable!("it is a set") }
}

fn set_mut(value: ValueMut<'_>) -> SetMut<'_> {
    if let ViewMut::Set(set) = value.view() { set } else { unreachable!("it is a set") }
}

fn next(inputs: &mut IntoIter<Value>) -> Value {
    inputs.next().expect("the row has this input")
}

fn position(list: ListRef<'_>, item: ValueRef<'_>) -> Option<usize> {
    list.iter().position(|element| same(element, item))
}

/// `index` as one of `places`, in a list of `length` elements.
fn index(index: ValueRef<'_>, places: usize, length: usize) -> Result<usize> {
    let index = *index.downcast_ref::<i64>().expect("the graph was type-checked");
    let found = usize::try_from(index).ok().filter(|&index| index < places);
    found.ok_or_else(|| {
        fail(format!(
            "there is no index {index} in a list of {length}; compare it with `list.length` first"
        ))
    })
}

fn get(of: &Arguments<'_, '_>) -> Result<Value> {
    let list = list(of);
    Ok(list.get(index(of.values[1], list.len(), list.len())?).expect("it is in range").to_value())
}

fn push(list: ValueMut<'_>, mut inputs: IntoIter<Value>) -> Result<Value> {
    let mut list = list_mut(list);
    check_length(list.len() + 1)?;
    list.push(next(&mut inputs)).map(Value::new)
}

fn insert(list: ValueMut<'_>, mut inputs: IntoIter<Value>) -> Result<Value> {
    let mut list = list_mut(list);
    check_length(list.len() + 1)?;
    let at = index(next(&mut inputs).as_ref(), list.len() + 1, list.len())?;
    list.insert(at, next(&mut inputs)).map(Value::new)
}

fn set(list: ValueMut<'_>, mut inputs: IntoIter<Value>) -> Result<Value> {
    let list = list_mut(list);
    let at = index(next(&mut inputs).as_ref(), list.len(), list.len())?;
    list.get(at).expect("it is in range").replace(next(&mut inputs)).map(|_| Value::new(()))
}

fn remove_at(list: ValueMut<'_>, mut inputs: IntoIter<Value>) -> Result<Value> {
    let mut list = list_mut(list);
    list.remove(index(next(&mut inputs).as_ref(), list.len(), list.len())?)
}

fn remove(list: ValueMut<'_>, mut inputs: IntoIter<Value>) -> Result<Value> {
    let found = position(as_list(list.as_ref()), next(&mut inputs).as_ref());
    found.map(|at| list_mut(list).remove(at)).transpose().map(|removed| removed.is_some().into())
}

fn put(map: ValueMut<'_>, mut inputs: IntoIter<Value>) -> Result<Value> {
    map_mut(map).insert(next(&mut inputs), next(&mut inputs)).map(Value::new)
}

fn remove_key(map: ValueMut<'_>, mut inputs: IntoIter<Value>) -> Result<Value> {
    Ok(map_mut(map).remove(next(&mut inputs).as_ref()).is_some().into())
}

fn make(check: &mut Check<'_, '_, '_>) -> Option<Flow> {
    let pins: Vec<_> = (0..check.node.inputs.len().max(1)).map(|index| index.to_string()).collect();
    let Some((element, _)) =
        common_type(check, &pins.iter().map(String::as_str).collect::<Vec<_>>())
    else {
        // This says why no input has a type.
        check.given(&pins[0], None);
        return None;
    };
    let mut places = Vec::new();
    for pin in &pins {
        let input = check.input(pin, element);
        places.push(check.code.place(&input));
    }
    let ty = Type::list_of(element);
    let (register, result) = check.code.result(ty);
    check.code.routine(move |machine| {
        let mut made = Value::default_of(ty);
        let mut list = list_mut(made.as_mut());
        places.iter().try_for_each(|place| list.push(machine.read(place)?.to_value()))?;
        machine.put(register, made);
        Ok(())
    });
    check.output(FunctionPin::RETURN_VALUE, result);
    Some(Flow::Pure)
}
