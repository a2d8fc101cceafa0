//! Assets that say what an entity is made of.

use std::fmt;

use uobject_core::reflect::{Column, InstancedStruct, ObjectPtr, ValueRef};
use uobject_core::{DataAsset, Error, ErrorKind, Heap, Result, uclass};

use crate::store::{FragmentBatch, SharedValue};

/// An asset that lists the fragments of a kind of entity, for `spawn_from`.
///
/// ```
/// use uobject::mass::*;
/// use uobject::prelude::*;
///
/// #[ustruct]
/// struct Bleat {
///     #[uproperty]
///     volume: f32,
/// }
///
/// let mut heap = Heap::new();
/// let mass = heap.add(EntityManager::default());
/// let sheep = heap.add(EntityTemplate::default());
/// heap[sheep].fragments.push(InstancedStruct::untyped(Bleat { volume: 0.5 }));
///
/// let flock = mass.spawn_from(&mut heap, sheep, 100)?;
/// assert_eq!(heap[mass].get::<Bleat>(flock[99]).unwrap().volume, 0.5);
/// # uobject::Result::<()>::Ok(())
/// ```
#[uclass(extends = DataAsset, module = "Mass")]
#[non_exhaustive]
pub struct EntityTemplate {
    /// The fragments and tags that each entity gets a copy of.
    #[uproperty(edit_anywhere)]
    pub fragments: Vec<InstancedStruct>,
    /// The values of their shared fragments.
    #[uproperty(edit_anywhere)]
    pub shared: Vec<InstancedStruct>,
}

impl fmt::Debug for EntityTemplate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("EntityTemplate");
        fields.field("fragments", &self.fragments).field("shared", &self.shared).finish()
    }
}

/// Each of these gives the batch for one entity.
impl FragmentBatch {
    pub(crate) fn from_template(heap: &Heap, template: ObjectPtr<EntityTemplate>) -> Result<Self> {
        let lists = heap.get(template).ok_or_else(|| heap.invalid_handle(template.into()))?;
        Self::from_lists(&lists.fragments, &lists.shared)
            .map_err(|error| error.in_object(heap.path_of(template)))
    }

    pub(crate) fn from_lists(own: &[InstancedStruct], shared: &[InstancedStruct]) -> Result<Self> {
        let own = values(own).map_err(|error| error.in_field("fragments"))?;
        let shared = values(shared).map_err(|error| error.in_field("shared"))?;
        Ok(Self {
            len: 1,
            columns: own.into_iter().map(|value| Column::repeat(value, 1)).collect(),
            shared: shared.into_iter().map(|value| SharedValue::new(value.into(), None)).collect(),
        })
    }
}

fn values(list: &[InstancedStruct]) -> Result<Vec<ValueRef<'_>>> {
    let mut values: Vec<ValueRef<'_>> = Vec::new();
    for (at, element) in list.iter().enumerate() {
        let invalid =
            |message: String| Err(Error::new(ErrorKind::InvalidArguments, message).in_element(at));
        let Some(value) = element.value() else {
            return invalid("the fragment is empty; give it a type, or remove it".to_owned());
        };
        if values.iter().any(|earlier| earlier.ty() == value.ty()) {
            return invalid(format!(
                "`{}` is listed twice, and an entity holds one; remove the other",
                value.ty()
            ));
        }
        values.push(value);
    }
    Ok(values)
}
