//! Renaming an asset without breaking what refers to it by path.

use super::route;
use crate::heap::{Heap, check_object_name};
use crate::reflect::{Flow, Kind, Object, ObjectId, Type, TypeSet, Value, View};
use crate::{Name, Result};

impl Heap {
    /// Renames an asset, in a step that can be undone, and keeps the references to it working.
    ///
    /// A package that has only this asset, and is named after it, gets the new name too. Soft
    /// references in objects follow whatever has moved, and loaded packages that refer to it become
    /// dirty. No file is touched, and packages that are not loaded keep the old path: give those a
    /// redirect. A [`Rooted`](crate::Rooted) value is not changed, since undo could not put it back.
    ///
    /// # Errors
    ///
    /// If the name is not valid, or is taken.
    pub fn rename_asset(&mut self, asset: impl Into<ObjectId>, name: &str) -> Result<()> {
        let asset = asset.into();
        check_object_name(name)?;
        self.transact(format!("Rename {}", self.name_of(asset)), |heap| {
            let (old_path, old_name) = (heap.path_of(asset), heap.name_of(asset));
            heap.rename(asset, name)?;
            let mut moved = vec![(asset, old_path)];
            if let Some(package) = heap.package_of(asset)
                && let listed = &heap[package].assets
                && listed.contains(&asset.into())
                && listed.iter().all(|it| it.id() == asset || !heap.is_valid(*it))
                && let Some((folder, last)) = heap.name_of(package).as_str().rsplit_once('/')
                && old_name == last
            {
                moved.push((package.id(), heap.path_of(package)));
                heap.rename(package, format!("{folder}/{name}"))?;
            }
            redirect_soft_references(heap, &moved)
        })
    }
}

/// Soft references to objects and to classes.
enum SoftPaths {}

impl TypeSet for SoftPaths {
    fn has(ty: &Type) -> bool {
        matches!(ty.kind(), Kind::Soft(_) | Kind::SoftClass(_))
    }
}

/// `moved` has each renamed object with its old path, inner ones first.
fn redirect_soft_references(heap: &mut Heap, moved: &[(ObjectId, String)]) -> Result<()> {
    let redirected = |heap: &Heap, path: &str| {
        moved.iter().find_map(|(id, old)| {
            let (head, rest) = path.split_at_checked(old.len())?;
            let new = head.eq_ignore_ascii_case(old).then(|| heap.path_of(*id) + rest)?;
            // A package's path also starts those of its classes, which do not move.
            let has_moved = rest.is_empty()
                || rest.starts_with(':')
                || (rest.starts_with('.') && heap.find::<Object>(&new).is_some());
            has_moved.then(|| Name::from(new))
        })
    };
    for id in heap.all_ids() {
        let (Some(object), mut found) = (heap.object(id), Vec::new()) else { continue };
        object.visit::<SoftPaths>(&mut |visit| {
            if let View::Soft(path) = visit.value().view()
                && let Some(path) = redirected(heap, path.as_str())
            {
                found.push((visit.steps(), visit.value().ty(), path));
            }
            Flow::Enter
        });
        // A map's value is written before its key, since the route to it names the old key.
        for (route, ty, path) in found.into_iter().rev() {
            let path = Value::new(path).convert(ty, heap)?;
            route::write(heap.object_mut(id).ok_or_else(route::gone)?, &route, path)?;
        }
    }
    Ok(())
}
