//! Plans for reading one shape of a file into one Rust type.
//!
//! Names are matched here, once, so a file from an older program reads as fast as a current one.

use std::cell::OnceCell;
use std::rc::Rc;

use super::schema::{Basic, Schema, Shape, ShapeId, StructShape};
use super::shapes::basic_of;
use super::write::join;
use crate::error::{Error, Result};
use crate::reflect::codec::{Leaf, Place, Run};
use crate::reflect::{Enum, Kind, Type, Variant};
use crate::serial::layout::{Layout, Payload};
use crate::serial::loader::{Found, Loader, only_field};
use crate::serial::node::excerpt;
use crate::serial::report::{Cause, NoteKind};
use crate::serial::strings::{StrId, Strings};

/// How to read a value. Structs and tuples inside it are flattened into it.
#[derive(Default)]
pub(super) struct Plan {
    pub(super) steps: Vec<ReadStep>,
    /// How deep the flattened parts nest.
    pub(super) depth: usize,
    /// All the steps as one, if they are only runs and leaves to drop. It makes no notes.
    pub(super) whole: Option<Run>,
}

impl Plan {
    /// Why each dropped field is.
    pub(super) fn causes(&self) -> impl Iterator<Item = Cause> {
        self.steps
            .iter()
            .filter_map(|step| if let ReadStep::Drop(it) = step { Some(it.cause) } else { None })
    }
}

pub(super) enum ReadStep {
    Run(Run),
    /// A struct or tuple with no parts.
    Filler,
    /// A field that the type no longer has.
    Drop(Box<Dropped>),
    Part(Part),
}

pub(super) struct Dropped {
    pub(super) shape: ShapeId,
    pub(super) depth: usize,
    /// What [`Notes::cause`](crate::serial::report::Notes::cause) gave.
    pub(super) cause: Cause,
    pub(super) detail: Error,
}

pub(super) struct Part {
    pub(super) place: Place,
    pub(super) shape: ShapeId,
    pub(super) depth: usize,
    /// The property path inside the plan's type; empty for the whole value.
    pub(super) path: String,
    pub(super) action: ReadAction,
}

/// The plan for a part's content, made when it is first needed: a file's shapes may form any graph.
pub(super) struct Inner {
    pub(super) shape: ShapeId,
    pub(super) ty: &'static Type,
    pub(super) plan: OnceCell<usize>,
}

pub(super) enum ReadAction {
    /// Through the document model and its conversion rules.
    Convert,
    Name,
    Reference,
    Instanced,
    Boxed(Inner),
    Adapted(Inner),
    /// By way of a `Vec`.
    Rebuilt(Inner),
    Option(Inner),
    List(Inner),
    Array(Inner),
    Map(ShapeId, Inner),
    /// For each variant of the file, today's variant and its fields, if they still line up.
    Enum(Vec<Option<(&'static Variant, Vec<Inner>)>>),
}

fn inner(shape: ShapeId, ty: &'static Type) -> Inner {
    Inner { shape, ty, plan: OnceCell::new() }
}

/// Whether `ty` is another type than `saved`, but one of its family.
fn converts(saved: Basic, ty: &Type) -> bool {
    let is_number = |basic: Basic| basic.is_integer() || matches!(basic, Basic::F32 | Basic::F64);
    match ty.kind() {
        _ if basic_of(ty) == Some(saved) || saved == Basic::Tagged => false,
        Kind::Option(option) => {
            basic_of(option.inner()) == Some(saved) || converts(saved, option.inner())
        }
        Kind::Number(_) => is_number(saved),
        Kind::String | Kind::Name | Kind::Text => {
            matches!(saved, Basic::String | Basic::Name | Basic::Char)
        }
        _ => false,
    }
}

pub(super) struct Planner<'a, 'h> {
    pub(super) schema: &'a Schema,
    pub(super) strings: &'a Strings,
    pub(super) loader: &'a mut Loader<'h>,
}

impl Planner<'_, '_> {
    pub(super) fn plan(&mut self, shape: ShapeId, ty: &'static Type) -> Result<Rc<Plan>> {
        let mut plan = Plan::default();
        self.add(&mut plan, ty, shape, Place::whole(ty), "", 0)?;
        plan.whole = self.as_one_run(&plan.steps, ty);
        Ok(Rc::new(plan))
    }

    fn as_one_run(&self, steps: &[ReadStep], ty: &'static Type) -> Option<Run> {
        let mut whole = Run::new(ty);
        for step in steps {
            match step {
                ReadStep::Run(run) => whole.append(run),
                ReadStep::Drop(dropped) => whole.push_skip(self.schema.extent(dropped.shape)?),
                ReadStep::Filler | ReadStep::Part(_) => return None,
            }
        }
        Some(whole)
    }

    /// Whether the bytes of `shape` are those that a run reads for `ty`.
    fn is_same_run(&self, shape: ShapeId, ty: &'static Type) -> bool {
        let same = |shape: ShapeId, ty: &Type| {
            Leaf::of(ty).is_some() && basic_of(ty).map(Basic::id) == Some(shape)
        };
        Run::takes(ty)
            && match (&self.schema[shape], ty.kind()) {
                (Shape::List(item), Kind::List(list)) => same(*item, list.element()),
                (Shape::Array(item, length), Kind::Array(array)) => {
                    *length as usize == array.length() && same(*item, array.element())
                }
                (Shape::Enum(saved), Kind::Enum(body)) => {
                    let saved =
                        saved.iter().map(|(name, payload)| (&self.strings[*name], *payload));
                    saved.eq(body.variants().iter().map(|variant| (variant.name(), None)))
                }
                _ => same(shape, ty),
            }
    }

    fn add(
        &mut self,
        plan: &mut Plan,
        root: &'static Type,
        shape: ShapeId,
        place: Place,
        path: &str,
        depth: usize,
    ) -> Result<()> {
        self.loader.budget.allocate(1, size_of::<ReadStep>() + path.len())?;
        let (schema, ty) = (self.schema, place.ty());
        if self.is_same_run(shape, ty) {
            let nests = matches!(ty.kind(), Kind::List(_) | Kind::Array(_));
            plan.depth = plan.depth.max(depth + usize::from(nests));
            if !matches!(plan.steps.last(), Some(ReadStep::Run(_))) {
                plan.steps.push(ReadStep::Run(Run::new(root)));
            }
            if let Some(ReadStep::Run(run)) = plan.steps.last_mut() {
                run.push(place);
            }
            return Ok(());
        }
        let parts = match (&schema[shape], ty.kind()) {
            (Shape::Struct(saved), Kind::Struct(_)) => self.fields(saved, ty)?,
            (Shape::Tuple(saved), Kind::Tuple(parts)) if saved.len() == parts.len() => Some(
                saved
                    .iter()
                    .enumerate()
                    .map(|(at, shape)| (at.to_string(), *shape, Found::Property(at)))
                    .collect(),
            ),
            _ => None,
        };
        let Some(parts) = parts else {
            let mark = self.loader.notes.mark();
            let action = self.action(shape, ty);
            let action = self.loader.notes.locate(mark, action, |error| error.in_field(path))?;
            plan.steps.push(ReadStep::Part(Part {
                place,
                shape,
                depth,
                path: path.to_owned(),
                action,
            }));
            return Ok(());
        };
        plan.depth = plan.depth.max(depth + 1);
        if parts.is_empty() {
            plan.steps.push(ReadStep::Filler);
        }
        for (name, shape, found) in parts {
            let path = join(path, &name);
            if let Found::Property(index) = found {
                self.add(plan, root, shape, place.part(index), &path, depth + 1)?;
                continue;
            }
            self.loader.budget.allocate(1, 1024)?;
            let properties = ty.as_struct().map_or(&[][..], |body| body.properties());
            let detail = found.refusal(ty, properties, &name).in_field(path);
            let cause =
                self.loader.notes.cause(NoteKind::UnknownProperty, &format_args!("{ty}.{name}"));
            plan.steps.push(ReadStep::Drop(Box::new(Dropped {
                shape,
                depth: depth + 1,
                cause,
                detail,
            })));
        }
        Ok(())
    }

    /// What each saved field stands for, unless a version differs, a field is given twice, or one
    /// of the two structs may be a newtype of the other.
    fn fields(
        &mut self,
        saved: &StructShape,
        ty: &'static Type,
    ) -> Result<Option<Vec<(String, ShapeId, Found)>>> {
        let body = ty.as_struct().expect("the caller found a struct");
        let versions = saved.versions.iter().map(|(key, version)| (&self.strings[*key], *version));
        if !versions.eq(Layout::of(body).levels.iter().map(|level| (&*level.key, level.version))) {
            return Ok(None);
        }
        let (mut seen, mut fields) = (vec![false; body.properties().len()], Vec::new());
        for &(name, shape) in &saved.fields {
            let name = &self.strings[name];
            self.loader.budget.allocate(1, name.len() + 64)?;
            let found = self.loader.find_field(ty, body.properties(), name)?;
            if matches!(found, Found::Property(index) if std::mem::replace(&mut seen[index], true))
            {
                return Ok(None);
            }
            fields.push((excerpt(name).into_owned(), shape, found));
        }
        let is_strange = fields.iter().all(|(.., found)| matches!(found, Found::Unknown));
        let may_wrap = fields.len() == 1 || !fields.is_empty() && only_field(body).is_some();
        Ok((!(is_strange && may_wrap)).then_some(fields))
    }

    fn action(&mut self, shape: ShapeId, ty: &'static Type) -> Result<ReadAction> {
        let schema = self.schema;
        Ok(match (&schema[shape], ty.kind()) {
            (_, Kind::Box(content)) => ReadAction::Boxed(inner(shape, content)),
            (_, Kind::Adapted(adapted)) if adapted.number().is_some() => ReadAction::Convert,
            (_, Kind::List(list)) if let Some(vec) = list.rebuilt_from() => {
                ReadAction::Rebuilt(inner(shape, vec))
            }
            (_, Kind::Adapted(adapted)) => ReadAction::Adapted(inner(shape, adapted.repr())),
            (Shape::Basic(Basic::Name), Kind::Name) => ReadAction::Name,
            (
                Shape::Basic(Basic::Reference),
                Kind::Object(_) | Kind::Weak(_) | Kind::Interface(_),
            ) => ReadAction::Reference,
            (Shape::Basic(Basic::Instanced), Kind::InstancedStruct(_)) => ReadAction::Instanced,
            (Shape::Option(content), Kind::Option(option)) => {
                ReadAction::Option(inner(*content, option.inner()))
            }
            (Shape::List(item), Kind::List(list)) => ReadAction::List(inner(*item, list.element())),
            (Shape::Array(item, length), Kind::Array(array))
                if *length > 0 && *length as usize == array.length() =>
            {
                ReadAction::Array(inner(*item, array.element()))
            }
            // The document model spells the keys of a record as text, which another key type may need.
            (Shape::Map(key, value), Kind::Map(map)) if self.is_same_key(*key, map.key()) => {
                ReadAction::Map(*key, inner(*value, map.value()))
            }
            (Shape::Enum(saved), Kind::Enum(body)) => {
                self.loader.budget.allocate(saved.len(), 64)?;
                ReadAction::Enum(saved.iter().map(|variant| self.variant(*variant, body)).collect())
            }
            (Shape::Basic(saved), _) if converts(*saved, ty) => {
                self.loader.converted(&format!("a saved `{saved:?}`").to_lowercase(), ty)?;
                ReadAction::Convert
            }
            _ => ReadAction::Convert,
        })
    }

    fn is_same_key(&self, shape: ShapeId, ty: &Type) -> bool {
        !matches!(self.schema[shape], Shape::Basic(_)) || basic_of(ty).map(Basic::id) == Some(shape)
    }

    fn variant(
        &self,
        (name, payload): (StrId, Option<ShapeId>),
        body: &'static Enum,
    ) -> Option<(&'static Variant, Vec<Inner>)> {
        let variant =
            body.variants().iter().find(|variant| variant.name() == &self.strings[name])?;
        let fields = variant.fields();
        let shapes =
            match (Payload::of(variant), payload.map(|payload| (payload, &self.schema[payload]))) {
                (Payload::None, None) => Vec::new(),
                (Payload::Single, Some((only, _))) => vec![only],
                (Payload::Tuple, Some((_, Shape::Tuple(saved)))) if saved.len() == fields.len() => {
                    saved.clone()
                }
                (Payload::Named, Some((_, Shape::Struct(saved)))) => {
                    let names = saved.fields.iter().map(|(name, _)| &self.strings[*name]);
                    names.eq(fields.iter().map(|field| field.name())).then_some(())?;
                    saved.fields.iter().map(|(_, shape)| *shape).collect()
                }
                _ => return None,
            };
        Some((
            variant,
            shapes.into_iter().zip(fields).map(|(shape, field)| inner(shape, field.ty())).collect(),
        ))
    }
}
