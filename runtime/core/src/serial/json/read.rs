//! Reads JSON straight into typed values while it is as the writer would have left it.
//!
//! Anything else goes through the document model, where the conversion rules are.

use super::envelope::Index;

use super::scanner::Scanner;
use crate::error::Result;
use crate::reflect::{Enum, Kind, NumberKind, Struct, Type, ValueMut, ViewMut};

use crate::serial::layout::{Filter, Layout, boxed_bytes, core_of, is_sequence};
use crate::serial::loader::{Fitted, Loader, store};
use crate::serial::stage::Bodies;

pub(crate) struct Reader<'a> {
    scanner: Scanner<'a>,
    index: &'a Index,
}

impl Bodies for Reader<'_> {
    fn read(
        &mut self,
        object: Option<usize>,
        into: ValueMut<'_>,
        loader: &mut Loader<'_>,
    ) -> Fitted {
        self.scanner.at = match object.map_or(Some(self.index.root), |at| self.index.objects[at]) {
            Some(start) => start,
            None => return loader.assign(&crate::serial::node::Node::Record(Vec::new()), into),
        };
        let read = self.value(into, 0, loader);
        let fitted = read.map_err(|error| self.scanner.locate(error, self.scanner.at))?;
        if self.index.bare { self.scanner.end().map(|()| fitted) } else { Ok(fitted) }
    }
}

impl<'a> Reader<'a> {
    pub(crate) fn new(text: &'a str, index: &'a Index) -> Self {
        Self { scanner: Scanner::new(text, 0, Some(&index.labels)), index }
    }

    #[inline]
    fn value(&mut self, mut into: ValueMut<'_>, depth: usize, loader: &mut Loader<'_>) -> Fitted {
        let (next, start) = (self.scanner.peek(), self.scanner.at);
        let stored = match (into.ty().kind(), next) {
            (Kind::Number(kind), _) => self.number(kind, into.reborrow()),
            (Kind::Bool, b't') => {
                store(self.scanner.eat_token("true").then_some(true), into.reborrow())
            }
            (Kind::Bool, b'f') => {
                store(self.scanner.eat_token("false").then_some(false), into.reborrow())
            }
            (Kind::String, b'"') => return self.string(into, loader),
            (Kind::Enum(body), b'"') => self.plain_variant(body, into.reborrow(), loader)?,
            (Kind::List(list), b'[') if list.rebuilt_from().is_some() => {
                return loader.rebuilt(into, &mut |loader, vec| self.list(vec, depth, loader));
            }
            (Kind::List(_) | Kind::Array(_), b'[') => return self.list(into, depth, loader),
            (Kind::Struct(body), b'{') => return self.record(body, into, depth, loader),
            (Kind::Map(_), b'{') => return self.map(into, depth, loader),
            (Kind::Box(_), _) => return self.value(into.unboxed(), depth, loader),
            _ => false,
        };
        if stored {
            return Ok(true);
        }
        self.scanner.at = start;
        self.convert(into, depth, loader)
    }

    fn convert(&mut self, into: ValueMut<'_>, depth: usize, loader: &mut Loader<'_>) -> Fitted {
        let start = self.scanner.at;
        let node = self.scanner.node(depth, &mut loader.budget)?;
        loader.assign(&node, into).map_err(|error| self.scanner.locate(error, start))
    }

    #[inline]
    fn number(&mut self, kind: NumberKind, into: ValueMut<'_>) -> bool {
        match kind {
            NumberKind::F32 => store(self.float::<f32>(), into),
            NumberKind::F64 => store(self.float::<f64>(), into),
            _ => self.scanner.small_integer().is_some_and(|number| match kind {
                NumberKind::I32 => store(i32::try_from(number).ok(), into),
                NumberKind::U32 => store(u32::try_from(number).ok(), into),
                NumberKind::I64 => store(Some(number), into),
                NumberKind::U64 => store(u64::try_from(number).ok(), into),
                NumberKind::U8 => store(u8::try_from(number).ok(), into),
                _ => match into.view() {
                    ViewMut::Number(mut into) => into.set(number).is_ok(),
                    _ => false,
                },
            }),
        }
    }

    #[inline]
    fn float<F: Copy + std::str::FromStr + Into<f64>>(&mut self) -> Option<F> {
        // An integer must fit exactly, which is for the conversion rules to say.
        let text = self.scanner.number().filter(|text| text.as_bytes().contains(&b'.'))?;
        text.parse().ok().filter(|&number: &F| number.into().is_finite())
    }

    fn string(&mut self, into: ValueMut<'_>, loader: &mut Loader<'_>) -> Fitted {
        let text = self.scanner.string()?;
        loader.budget.allocate(1, text.len())?;
        Ok(store(Some(text.into_owned()), into))
    }

    fn plain_variant(
        &mut self,
        body: &'static Enum,
        into: ValueMut<'_>,
        loader: &mut Loader<'_>,
    ) -> Fitted {
        let name = self.scanner.string()?;
        let variant = body.variants().iter().find(|variant| variant.name() == name);
        variant.map_or(Ok(false), |variant| loader.set_variant(variant, into).map(|()| true))
    }

    fn list(&mut self, mut into: ValueMut<'_>, depth: usize, loader: &mut Loader<'_>) -> Fitted {
        let ViewMut::List(mut list) = into.reborrow().view() else {
            unreachable!("this is a list")
        };
        if list.is_fixed() {
            return self.convert(into, depth, loader);
        }
        let depth = self.scanner.enter(depth, &loader.budget)?;
        loader.open_list(&mut list, 0)?;
        let size = list.element_type().layout().size() + boxed_bytes(list.element_type());
        let mut index = 0;
        while self.scanner.more(index == 0, b']')? {
            loader.budget.allocate(1, size)?;
            loader.push(&mut list, index, |loader, into| self.value(into, depth, loader))?;
            index += 1;
        }
        Ok(true)
    }

    fn map(&mut self, into: ValueMut<'_>, depth: usize, loader: &mut Loader<'_>) -> Fitted {
        if self.scanner.opens_reserved() || self.may_be_wrapped_map(into.ty()) {
            return self.convert(into, depth, loader);
        }
        let depth = self.scanner.enter(depth, &loader.budget)?;
        let (mut map, mut first) = (Loader::open_map(into), true);
        while self.scanner.more(std::mem::take(&mut first), b'}')? {
            let key = self.scanner.key()?;
            loader
                .keyed_entry(&mut map, &key, &mut |loader, into| self.value(into, depth, loader))?;
        }
        Ok(true)
    }

    /// Whether the next record starts unlike a map of type `ty`, and like a struct around one.
    fn may_be_wrapped_map(&self, ty: &Type) -> bool {
        let (mut ahead, Kind::Map(map)) = (self.scanner, ty.kind()) else { return false };
        if !ahead.eat(b'{') || ahead.peek() != b'"' || ahead.key().is_err() {
            return false;
        }
        let value = core_of(map.value());
        match (ahead.peek(), value.as_struct()) {
            (b'[', _) => !is_sequence(value),
            (b'{', Some(body)) => {
                ahead.eat(b'{')
                    && ahead.peek() == b'"'
                    && ahead
                        .key()
                        .is_ok_and(|it| !it.starts_with('$') && body.property(&it).is_none())
            }
            (b'{', None) => !ahead.opens_reserved(),
            _ => false,
        }
    }

    /// Takes the opening of a record, if it goes on with exactly the versions of today's type.
    #[inline]
    fn enter_current(
        &mut self,
        layout: &Layout,
        depth: usize,
        loader: &Loader<'_>,
    ) -> Result<Option<usize>> {
        if layout.levels.is_empty() && self.scanner.opens_reserved() {
            return Ok(None);
        }
        let start = self.scanner.at;
        let depth = self.scanner.enter(depth, &loader.budget)?;
        for (at, level) in layout.levels.iter().enumerate() {
            let has_key = (at == 0 || self.scanner.eat(b',')) && self.scanner.peek() == b'"';
            if !(has_key
                && self.scanner.key()? == level.key
                && self.scanner.small_integer() == Some(level.version.into()))
            {
                self.scanner.at = start;
                return Ok(None);
            }
        }
        Ok(Some(depth))
    }

    fn record(
        &mut self,
        body: &'static Struct,
        mut into: ValueMut<'_>,
        depth: usize,
        loader: &mut Loader<'_>,
    ) -> Fitted {
        // The record may be that of the map itself, with the key 0.
        if let [first, ..] = body.properties()
            && let Kind::Map(_) = first.ty().kind()
            && first.name() == "0"
        {
            return self.convert(into, depth, loader);
        }
        let (layout, start, outer) = (Layout::of(body), self.scanner.at, depth);
        let Some(depth) = self.enter_current(layout, depth, loader)? else {
            return self.convert(into, depth, loader);
        };
        let mut count = 0;
        let mut fields = layout.fields(Filter::default()).iter();
        while self.scanner.more(count == 0 && layout.levels.is_empty(), b'}')? {
            let expected = fields
                .next()
                .filter(|it| it.json_key.as_deref().is_some_and(|key| self.scanner.eat_token(key)));
            let Some(field) = expected else {
                if count > 0 {
                    return self.rest(body, count, into, depth, loader);
                }
                // It may be the record of a newtype around this struct, or of the one field of this.
                self.scanner.at = start;
                return self.convert(into, outer, loader);
            };
            let place = field.place.of_mut(into.reborrow());
            loader
                .at(|it| it.in_field(field.property.name()), |it| self.value(place, depth, it))?;
            count += 1;
        }
        Ok(true)
    }

    /// The rest of a record, of which the first `count` fields were as expected.
    fn rest(
        &mut self,
        body: &'static Struct,
        count: usize,
        into: ValueMut<'_>,
        depth: usize,
        loader: &mut Loader<'_>,
    ) -> Fitted {
        self.scanner.peek();
        let start = self.scanner.at;
        let saved = self.scanner.fields(depth, &mut loader.budget)?;
        let mut seen = vec![false; body.properties().len()];
        Layout::of(body).fields(Filter::default())[..count]
            .iter()
            .for_each(|field| seen[field.index] = true);
        // Only a newer version matters now: every version that the type has was found current.
        let read = loader
            .older_levels(body, &saved)
            .and_then(|_| loader.fields(&saved, body.properties(), &mut seen, into));
        read.map(|()| true).map_err(|error| self.scanner.locate(error, start))
    }
}
