//! Reads binary values into typed ones, by plan.

use std::rc::Rc;

use foldhash::HashMap;

use super::decode::Decoder;
use super::frame::Index;
use super::plan::{Dropped, Inner, Part, Plan, Planner, ReadAction, ReadStep};
use super::prefetch;
use super::schema::{Basic, ShapeId};
use crate::error::Result;
use crate::name::Name;
use crate::reflect::codec::wire::WireError;
use crate::reflect::{Kind, ListMut, ObjectId, Struct, Type, UClass, ValueMut, Variant, ViewMut};
use crate::serial::layout::Payload;
use crate::serial::loader::{Fitted, Loader};
use crate::serial::stage::Bodies;
use crate::serial::table::Table;
use crate::serial::unknown::UnknownObject;

pub(crate) struct Reader<'a> {
    decoder: Decoder<'a>,
    index: &'a Index,
    plans: Vec<Rc<Plan>>,
    /// The place in `plans` for each shape and address of a type.
    known: HashMap<(u32, usize), usize>,
    /// The plan of the previous object, since neighbours tend to share a class.
    latest: Option<(ShapeId, &'static Type, usize)>,
    /// The [reach](prefetch::reach) of that plan in a large save game, and zero in any other file.
    reach: usize,
    /// The struct that each shape of a payload stands for.
    payloads: HashMap<u32, Option<&'static Struct>>,
    /// Each string that has been made a name.
    names: Vec<Option<Name>>,
}

impl Bodies for Reader<'_> {
    fn read(
        &mut self,
        object: Option<usize>,
        into: ValueMut<'_>,
        loader: &mut Loader<'_>,
    ) -> Fitted {
        let (span, shape) = self.index.locate(self.decoder.table, object);
        let plan = match self.latest {
            Some((known, ty, plan)) if known == shape && std::ptr::eq(ty, into.ty()) => plan,
            _ => {
                let plan = self.find_plan(shape, into.ty(), loader)?;
                let is_large_game =
                    loader.absent.is_some() && loader.links.len() >= prefetch::MANY_LINKS;
                self.reach = if is_large_game { prefetch::reach(&self.plans[plan]) } else { 0 };
                self.latest = Some((shape, into.ty(), plan));
                plan
            }
        };
        let ahead = object.filter(|_| self.reach > 0).map(|it| it + prefetch::DISTANCE);
        if let Some(ahead) = ahead.filter(|&it| it < self.decoder.table.objects.len())
            && let (span, its_shape) = self.index.locate(self.decoder.table, Some(ahead))
            && its_shape == shape
            && span.len() <= prefetch::MOST_BYTES
        {
            self.decoder.seek(span);
            _ = prefetch::links(
                &self.plans[plan].steps[..self.reach],
                self.decoder.cursor,
                &loader.links,
            );
        }
        self.decoder.seek(span);
        let fitted = self.run(&Rc::clone(&self.plans[plan]), into, 0, loader)?;
        self.decoder.finish(&loader.budget).map(|()| fitted)
    }
}

impl<'a> Reader<'a> {
    pub(crate) fn new(file: &'a [u8], table: &'a Table, index: &'a Index) -> Self {
        let (plans, known, latest, payloads, names) = Default::default();
        Self {
            decoder: Decoder::new(file, table, &index.schema),
            index,
            plans,
            known,
            latest,
            reach: 0,
            payloads,
            names,
        }
    }

    fn find_plan(
        &mut self,
        shape: ShapeId,
        ty: &'static Type,
        loader: &mut Loader<'_>,
    ) -> Result<usize> {
        let key = (shape.0, std::ptr::from_ref(ty).addr());
        if let Some(&known) = self.known.get(&key) {
            return Ok(known);
        }
        let (schema, strings) = (self.decoder.schema, &self.decoder.table.strings);
        self.plans.push(Planner { schema, strings, loader }.plan(shape, ty)?);
        self.known.insert(key, self.plans.len() - 1);
        Ok(self.plans.len() - 1)
    }

    #[inline]
    fn plan(&mut self, inner: &Inner, loader: &mut Loader<'_>) -> Result<Rc<Plan>> {
        let plan = match inner.plan.get() {
            Some(plan) => plan,
            None => {
                let plan = self.find_plan(inner.shape, inner.ty, loader)?;
                inner.plan.get_or_init(|| plan)
            }
        };
        Ok(Rc::clone(&self.plans[*plan]))
    }

    fn inner(
        &mut self,
        inner: &Inner,
        into: ValueMut<'_>,
        depth: usize,
        loader: &mut Loader<'_>,
    ) -> Fitted {
        let plan = self.plan(inner, loader)?;
        self.run(&plan, into, depth, loader)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run(
        &mut self,
        plan: &Plan,
        mut into: ValueMut<'_>,
        depth: usize,
        loader: &mut Loader<'_>,
    ) -> Fitted {
        if plan.depth > 0 {
            loader.budget.limits.deeper(depth + plan.depth - 1)?;
        }
        let (mut fitted, mut is_whole) = (true, true);
        for step in &plan.steps {
            match step {
                ReadStep::Run(run) => {
                    let read = run.read(
                        into.reborrow(),
                        &mut self.decoder.cursor,
                        &mut loader.budget.allocation,
                    );
                    read.map_err(|error| self.decoder.fault(error, &loader.budget))?;
                }
                ReadStep::Filler => self.decoder.filler(&loader.budget)?,
                ReadStep::Drop(dropped) => self.drop(dropped, depth, loader)?,
                ReadStep::Part(part) => {
                    let mark = loader.notes.mark();
                    let read = self.part(
                        part,
                        part.place.of_mut(into.reborrow()),
                        depth + part.depth,
                        loader,
                    );
                    let read =
                        loader.notes.locate(mark, read, |error| error.in_field(&part.path))?;
                    // A struct has been stored even if one of its fields has not.
                    fitted = read || part.depth > 0;
                    if part.depth > 0 && !loader.is_kept(read, part.place.ty()) {
                        is_whole &= !is_in_tuples(into.ty(), &part.path);
                    }
                }
            }
        }
        if !is_whole {
            loader.partial = Some(into.ty());
        }
        Ok(fitted)
    }

    #[inline]
    fn drop(&mut self, dropped: &Dropped, depth: usize, loader: &mut Loader<'_>) -> Result<()> {
        self.decoder.skip(dropped.shape, depth + dropped.depth, &mut loader.budget)?;
        loader.notes.repeat(dropped.cause, || dropped.detail.clone())
    }

    fn part(
        &mut self,
        part: &Part,
        into: ValueMut<'_>,
        depth: usize,
        loader: &mut Loader<'_>,
    ) -> Fitted {
        match &part.action {
            ReadAction::Convert => self.convert(part.shape, into, depth, loader),
            ReadAction::Name => self.name(into, loader),
            ReadAction::Reference => self.reference(into, loader),
            ReadAction::Instanced => self.instanced(part.shape, into, depth, loader),
            ReadAction::Boxed(inner) => self.boxed(inner, into, depth, loader),
            // The loader applies its redirects.
            ReadAction::Adapted(_) if into.ty().is_gameplay_tag() => {
                self.convert(part.shape, into, depth, loader)
            }
            ReadAction::Adapted(inner) => {
                loader.adapted(into, &mut |loader, repr| self.inner(inner, repr, depth, loader))
            }
            ReadAction::Rebuilt(inner) => {
                loader.rebuilt(into, &mut |loader, vec| self.inner(inner, vec, depth, loader))
            }
            ReadAction::Option(inner) => self.option(inner, into, depth, loader),
            ReadAction::List(inner) => self.list(inner, into, depth, loader),
            ReadAction::Array(inner) => self.array(inner, into, depth, loader),
            ReadAction::Map(key, value) => self.map(*key, value, into, depth, loader),
            ReadAction::Enum(variants) => self.variant(part.shape, variants, into, depth, loader),
        }
    }

    fn convert(
        &mut self,
        shape: ShapeId,
        into: ValueMut<'_>,
        depth: usize,
        loader: &mut Loader<'_>,
    ) -> Fitted {
        let node = self.decoder.node(shape, depth, &mut loader.budget)?;
        loader.assign(&node, into)
    }

    fn boxed(
        &mut self,
        inner: &Inner,
        into: ValueMut<'_>,
        depth: usize,
        loader: &mut Loader<'_>,
    ) -> Fitted {
        let into = into.unboxed();
        if into.ty() == inner.ty {
            return self.inner(inner, into, depth, loader);
        }
        // A box of a box.
        self.convert(inner.shape, into, depth, loader)
    }

    fn name(&mut self, into: ValueMut<'_>, loader: &mut Loader<'_>) -> Fitted {
        let (id, strings) =
            (self.decoder.get(&loader.budget, Decoder::string_id)?, &self.decoder.table.strings);
        self.names.resize(strings.len(), None);
        let name = match self.names[id.0 as usize] {
            Some(name) => name,
            None => *self.names[id.0 as usize].insert(loader.budget.name(&strings[id])?),
        };
        *into.downcast_mut().expect("the plan found a name") = name;
        Ok(true)
    }

    fn reference(&mut self, into: ValueMut<'_>, loader: &mut Loader<'_>) -> Fitted {
        let (start, ty) = (self.decoder.cursor, into.ty());
        let (ViewMut::Object(into) | ViewMut::Weak(into)) = into.view() else {
            unreachable!("the plan found a reference")
        };
        let linked = self.decoder.object().and_then(|object| loader.links.get(object)?.object());
        if let (Some((id, class)), Kind::Object(base)) = (linked, ty.kind())
            && class.is_a(base)
            && class != UnknownObject::CLASS
        {
            *into = id;
            return Ok(true);
        }
        self.decoder.cursor = start;
        if self.decoder.cursor.small_uint() == Ok(0) {
            *into = ObjectId::NULL;
            return Ok(true);
        }
        self.decoder.cursor = start;
        let node = self.decoder.node(Basic::Reference.id(), 0, &mut loader.budget)?;
        loader.reference(&node, into, ty)
    }

    fn option(
        &mut self,
        inner: &Inner,
        into: ValueMut<'_>,
        depth: usize,
        loader: &mut Loader<'_>,
    ) -> Fitted {
        if !self.decoder.flag(&loader.budget)? {
            return loader.assign_none(into);
        }
        let depth = loader.budget.limits.deeper(depth)?;
        loader.some(into, &mut |loader, content| self.inner(inner, content, depth, loader))
    }

    fn list(
        &mut self,
        inner: &Inner,
        mut into: ValueMut<'_>,
        depth: usize,
        loader: &mut Loader<'_>,
    ) -> Fitted {
        let (depth, count) =
            (loader.budget.limits.deeper(depth)?, self.decoder.count(&loader.budget)?);
        loader.open_list(&mut as_list(into.reborrow()), count)?;
        if count == 0 {
            return Ok(true);
        }
        let plan = self.plan(inner, loader)?;
        let whole =
            plan.whole.as_ref().filter(|_| depth + plan.depth <= loader.budget.limits.depth);
        let mut list = as_list(into.reborrow());
        for index in 0..count {
            // The first places of a dropped field are listed in the report, and the rest only counted.
            if let Some(run) = whole
                && plan.causes().all(|cause| loader.notes.only_counts(cause))
            {
                let (rest, allowance) = (count - index, &mut loader.budget.allocation);
                let read = run.read_list(into, rest, &mut self.decoder.cursor, allowance);
                read.map_err(|(at, error)| {
                    self.decoder.fault(error, &loader.budget).in_element(index + at)
                })?;
                plan.causes().for_each(|cause| loader.notes.count(cause, rest));
                break;
            }
            loader.push(&mut list, index, |loader, into| self.run(&plan, into, depth, loader))?;
        }
        Ok(true)
    }

    fn array(
        &mut self,
        inner: &Inner,
        into: ValueMut<'_>,
        depth: usize,
        loader: &mut Loader<'_>,
    ) -> Fitted {
        let depth = loader.budget.limits.deeper(depth)?;
        for (index, element) in as_list(into).elements().enumerate() {
            loader.at(
                |error| error.in_element(index),
                |loader| self.inner(inner, element, depth, loader),
            )?;
        }
        Ok(true)
    }

    fn map(
        &mut self,
        key: ShapeId,
        value: &Inner,
        into: ValueMut<'_>,
        depth: usize,
        loader: &mut Loader<'_>,
    ) -> Fitted {
        let depth = loader.budget.limits.deeper(loader.budget.limits.deeper(depth)?)?;
        let mut map = Loader::open_map(into);
        for index in 0..self.decoder.count(&loader.budget)? {
            let key = self.decoder.node(key, depth, &mut loader.budget)?;
            loader.entry(&mut map, &key, index, &mut |loader, into| {
                self.inner(value, into, depth, loader)
            })?;
        }
        Ok(true)
    }

    fn variant(
        &mut self,
        shape: ShapeId,
        variants: &[Option<(&'static Variant, Vec<Inner>)>],
        mut into: ValueMut<'_>,
        depth: usize,
        loader: &mut Loader<'_>,
    ) -> Fitted {
        let start = self.decoder.cursor;
        let saved = |this: &mut Decoder<'_>| {
            variants.get(this.cursor.uint_as::<usize>()?).ok_or(WireError::Invalid)
        };
        let Some((variant, fields)) = self.decoder.get(&loader.budget, saved)? else {
            self.decoder.cursor = start;
            return self.convert(shape, into, depth, loader);
        };
        loader.set_variant(variant, into.reborrow())?;
        let limits = &loader.budget.limits;
        let depth = match Payload::of(variant) {
            Payload::None => return Ok(true),
            Payload::Single => limits.deeper(depth)?,
            Payload::Tuple | Payload::Named => limits.deeper(limits.deeper(depth)?)?,
        };
        let (ty, mut is_whole) = (into.ty(), true);
        let ViewMut::Enum(body) = into.view() else { unreachable!("the plan found an enum") };
        for ((field, part), inner) in body.fields().zip(fields) {
            let mark = loader.notes.mark();
            let read = self.inner(inner, part, depth, loader);
            let fitted = loader.notes.locate(mark, read, |error| error.in_field(field.name()))?;
            is_whole &= loader.is_kept(fitted, inner.ty);
        }
        loader.partial = (!is_whole && Payload::of(variant) != Payload::Named).then_some(ty);
        Ok(true)
    }

    /// The next payload's shape and today's struct, if it has one that fits `ty`.
    fn payload_type(
        &mut self,
        ty: &Type,
        loader: &mut Loader<'_>,
    ) -> Result<Option<(ShapeId, &'static Struct)>> {
        let Some((shape, saved)) = self.decoder.get(&loader.budget, Decoder::payload_shape)? else {
            return Ok(None);
        };
        let body = match self.payloads.get(&shape.0) {
            Some(known) => *known,
            None => {
                let found = loader.find_type(&self.decoder.table.strings[saved.name], false)?.ok();
                self.payloads.insert(shape.0, found);
                found
            }
        };
        let fits = |body: &&'static Struct| !matches!(ty.kind(), Kind::InstancedStruct(Some(base)) if !body.is_a(base));
        Ok(body.filter(fits).map(|body| (shape, body)))
    }

    fn instanced(
        &mut self,
        shape: ShapeId,
        into: ValueMut<'_>,
        depth: usize,
        loader: &mut Loader<'_>,
    ) -> Fitted {
        let start = self.decoder.cursor;
        let Some((saved, body)) = self.payload_type(into.ty(), loader)? else {
            self.decoder.cursor = start;
            return self.convert(shape, into, depth, loader);
        };
        let (mark, mut into) = (loader.notes.loss_mark(), into);
        let ViewMut::InstancedStruct(place) = into.reborrow().view() else {
            unreachable!("the plan found one")
        };
        let (plan, payload) =
            (self.find_plan(saved, body.ty(), loader)?, place.insert(loader.fresh(body.ty())?)?);
        let fitted = self.run(&Rc::clone(&self.plans[plan]), payload, depth, loader)?;
        if loader.notes.losses.all > mark.losses.all && Loader::takes_stand_ins(into.ty()) {
            self.decoder.cursor = start;
            let node = self.decoder.node(shape, depth, &mut loader.budget)?;
            loader.keep_losses(mark, &node, into)?;
        }
        Ok(fitted)
    }
}

/// Whether `path` leads from `ty` through nothing but tuples.
#[cold]
fn is_in_tuples(ty: &Type, path: &str) -> bool {
    let step = |ty: &Type, index: &str| match ty.kind() {
        Kind::Tuple(parts) => Some(parts.get(index.parse::<usize>().ok()?)?.ty()),
        _ => None,
    };
    path.split('.').try_fold(ty, step).is_some()
}

#[inline]
fn as_list(value: ValueMut<'_>) -> ListMut<'_> {
    let ViewMut::List(list) = value.view() else { unreachable!("the plan found a list") };
    list
}
