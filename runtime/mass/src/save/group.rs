//! The saved form of one archetype.

use foldhash::HashSet;
use uobject_core::reflect::{Column, InstancedStruct, Type, Value, ValueRef};
use uobject_core::serial::{PartlyUnknown, UnknownStruct};
use uobject_core::{Result, ustruct};

use super::remap::replace_entities;
use super::{SavedFragment, corrupt};
use crate::Entity;
use crate::entity::Slots;
use crate::store::{Archetype, EqFn, FragmentBatch, Key, SharedValue, name_of, struct_of};
use crate::unknown::{self, UnknownColumns, UnknownKinds};

/// The entities of one archetype. The lists of fragments are sorted by the names of their types.
#[ustruct(module = "Mass")]
#[derive(Debug)]
pub(super) struct EntityGroup {
    #[uproperty(save_game)]
    pub(super) entities: Vec<Entity>,
    #[uproperty(save_game)]
    tags: Vec<SavedFragment>,
    #[uproperty(save_game)]
    shared: Vec<SavedFragment>,
    /// For each type of fragment, a value for each entity.
    #[uproperty(save_game)]
    columns: Vec<Vec<SavedFragment>>,
    /// The `PartialEq` of the shared types. A file has none, nor any field that only they see.
    comparisons: Vec<(&'static Type, EqFn)>,
}

/// A copy of a fragment, without the handles of other managers: no restore of this snapshot could
/// replace them.
fn instanced(fragment: ValueRef<'_>, slots: &Slots) -> Result<SavedFragment> {
    let mut copy = fragment.to_value();
    // Keys that are dead already are numbered anew, lest they meet those that die here.
    let kept = |it: Entity| (!slots.is_foreign(it) && !it.never_resolves()).then_some(it);
    replace_entities(copy.as_mut(), &kept)?;
    Ok(InstancedStruct::from_value(copy).expect("a fragment is a struct"))
}

/// A list of saved fragments, taken apart.
#[derive(Default)]
struct Parted {
    known: Vec<Value>,
    /// The unknown data inside those, each with the place of its value.
    in_known: Vec<(usize, PartlyUnknown)>,
    unknown: Vec<UnknownStruct>,
}

impl Parted {
    fn of(list: Vec<SavedFragment>) -> Self {
        let mut parted = Self::default();
        for value in list.into_iter().filter_map(InstancedStruct::into_value) {
            match value.take().map_err(Value::take::<PartlyUnknown>) {
                Ok(unknown) => parted.unknown.push(unknown),
                Err(Ok(mut partly)) => {
                    let at = parted.known.len();
                    parted.known.extend(partly.take_value());
                    parted.in_known.push((at, partly));
                }
                Err(Err(known)) => parted.known.push(known),
            }
        }
        parted
    }
}

impl EntityGroup {
    pub(super) fn of(archetype: &Archetype, slots: &Slots) -> Result<Self> {
        let saved = |fragment: ValueRef<'_>, unknown: &[PartlyUnknown]| {
            let partly = unknown.iter().find_map(|it| it.with_value(fragment));
            instanced(partly.as_ref().map_or(fragment, ValueRef::new), slots)
        };
        let is_known = |ty: &'static Type| unknown::keys().iter().all(|key| key.ty.ty() != ty);
        let mut columns: Vec<_> = archetype.columns.iter().filter(|it| is_known(it.ty())).collect();
        columns.sort_by_key(|column| name_of(column.ty()));
        let (tags, columns): (Vec<_>, Vec<_>) =
            columns.into_iter().partition(|it| it.ty().layout().size() == 0);
        let shared = archetype.signature.shared().iter().map(SharedValue::value);
        let mut shared: Vec<_> = shared.filter(|it| is_known(it.ty())).collect();
        shared.sort_by_key(|value| name_of(value.ty()));
        let (none, rows) = (UnknownKinds::default(), unknown_rows(archetype));
        let kinds = unknown::kinds(&archetype.signature).unwrap_or(&none);
        let in_row = |row: usize| rows.get(row).map_or(&[][..], |it| &it.in_known);
        let column = |column: &&Column| {
            column.as_list().iter().enumerate().map(|(row, it)| saved(it, in_row(row))).collect()
        };
        let tags = tags.iter().filter_map(|column| column.get(0));
        let mut group = Self {
            entities: archetype.entities.clone(),
            tags: tags.map(|it| saved(it, &kinds.in_tags)).collect::<Result<_>>()?,
            shared: shared
                .iter()
                .map(|it| saved(it.as_ref(), &kinds.in_shared))
                .collect::<Result<_>>()?,
            columns: columns.iter().map(column).collect::<Result<_>>()?,
            comparisons: (archetype.signature.shared().iter())
                .filter_map(|it| Some((it.value().ty(), it.same?)))
                .collect(),
        };
        group.add_unknown(archetype, slots).map(|()| group)
    }

    /// Adds the unknown fragments, in the lists that they were loaded from.
    fn add_unknown(&mut self, archetype: &Archetype, slots: &Slots) -> Result<()> {
        let Some(kinds) = unknown::kinds(&archetype.signature) else { return Ok(()) };
        let instanced = |it: &UnknownStruct| instanced(ValueRef::new(it), slots);
        // A type may have been made since, and the entities given a later value of it.
        let is_replaced = |path: &str, is_shared| {
            archetype
                .signature
                .keys()
                .any(|key| key.is_shared == is_shared && key.ty.path() == path)
        };
        for (all, list, is_shared) in
            [(&kinds.tags, &mut self.tags, false), (&kinds.shared, &mut self.shared, true)]
        {
            for value in all.iter().filter(|it| !is_replaced(it.type_path(), is_shared)) {
                list.push(instanced(value)?);
            }
        }
        for (at, _) in kinds.columns.iter().enumerate().filter(|it| !is_replaced(it.1, false)) {
            let values = unknown_rows(archetype).iter().filter_map(|row| row.values.get(at));
            self.columns.push(values.map(instanced).collect::<Result<_>>()?);
        }
        Ok(())
    }

    /// Checks the group. An empty fragment is one that its file could not hold.
    pub(super) fn unpack(self) -> Result<(Vec<Entity>, FragmentBatch)> {
        let share = |value: Value| {
            let same = self.comparisons.iter().find(|it| it.0 == value.ty()).map(|it| it.1);
            SharedValue::new(value, same)
        };
        let (len, tags, shared) =
            (self.entities.len(), Parted::of(self.tags), Parted::of(self.shared));
        let mut batch = FragmentBatch {
            len,
            columns: tags.known.iter().map(|tag| Column::repeat(tag.as_ref(), len)).collect(),
            shared: shared.known.into_iter().map(share).collect(),
        };
        let mut kinds = UnknownKinds {
            tags: tags.unknown,
            shared: shared.unknown,
            columns: Vec::new(),
            in_tags: tags.in_known.into_iter().map(|it| it.1).collect(),
            in_shared: shared.in_known.into_iter().map(|it| it.1).collect(),
        };
        let mut rows = Vec::new();
        for (at, values) in self.columns.into_iter().enumerate() {
            let locate = |error: uobject_core::Error| error.in_element(at).in_field("columns");
            let Parted { known, in_known, unknown } = Parted::of(values);
            batch.columns.extend(column_of(known, len).map_err(locate)?);
            if !in_known.is_empty() || !unknown.is_empty() {
                rows.resize(len, UnknownColumns::default());
            }
            for (row, partly) in in_known {
                if let Some(row) = rows.get_mut(row) {
                    row.in_known.push(partly);
                }
            }
            let Some(path) = unknown.first().map(|it| it.type_path().to_owned()) else { continue };
            let count = unknown.iter().filter(|it| it.type_path() == path).count();
            expect_count(&path, if count == len { unknown.len() } else { count }, len)
                .map_err(locate)?;
            kinds.columns.push(path);
            rows.iter_mut().zip(unknown).for_each(|(row, value)| row.values.push(value));
        }
        let mut seen = HashSet::default();
        if let Some(key) = batch.keys().find(|&key| !seen.insert(key)) {
            return Err(corrupt(format_args!("these entities have `{key}` twice")));
        }
        if let Some(Key { ty, .. }) =
            batch.keys().find(|it| unknown::keys().iter().any(|own| own.ty == it.ty))
        {
            return Err(corrupt(format_args!("`{ty}` is no fragment")));
        }
        if kinds != UnknownKinds::default() || !rows.is_empty() {
            batch.shared.push(SharedValue::new(Value::new(kinds), None));
            batch.columns.extend((!rows.is_empty()).then(|| rows.into()));
        }
        Ok((self.entities, batch))
    }
}

fn unknown_rows(archetype: &Archetype) -> &[UnknownColumns] {
    archetype.columns.iter().find_map(Column::as_slice).unwrap_or_default()
}

fn expect_count(name: &str, count: usize, len: usize) -> Result<()> {
    if count == len {
        return Ok(());
    }
    Err(corrupt(format_args!("{count} values of `{name}` are for {len} entities")))
}

fn column_of(values: Vec<Value>, len: usize) -> Result<Option<Column>> {
    let Some(first) = values.first() else { return Ok(None) };
    let mut column = Column::new(first.ty());
    for value in values {
        let (at, ty) = (column.len(), value.ty());
        let mixed =
            |_| corrupt(format_args!("this `{ty}` is not of its column's type")).in_element(at);
        column.push_value(value).map_err(mixed)?;
    }
    expect_count(struct_of(column.ty()).name(), column.len(), len).map(|()| Some(column))
}
