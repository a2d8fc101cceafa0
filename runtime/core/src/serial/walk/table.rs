//! The object table of a save.

use foldhash::HashMap;

use super::{Graph, links, package_of};
use crate::heap::SubobjectKey;
use crate::reflect::{Class, ObjectId};
use crate::serial::strings::{Interner, StrId};
use crate::serial::table::{Base, Detail, Entry, Omitted, Sort, Table};

impl Graph<'_> {
    fn sort(&self, class: &Class, template: Option<ObjectId>, strings: &mut Interner) -> Sort {
        let (heap, class) = (self.heap(), strings.intern(&class.path()));
        let lasts = |id| self.number(id).is_none() && !package_of(heap, id).is_null();
        let path = template.map(|id| if lasts(id) { heap.path_of(id) } else { String::new() });
        Sort { class, template: path.map(|path| strings.intern(&path)) }
    }

    /// The object table of a format that has no strings or imports to add to it.
    pub(crate) fn whole_table(&self) -> Table {
        let mut strings = Interner::default();
        let table = self.table(&mut strings);
        Table { strings: strings.strings, ..table }
    }

    /// The object table, but for its strings and imports.
    pub(crate) fn table(&self, strings: &mut Interner) -> Table {
        let mut table = Table { omitted: self.omitted, ..Table::default() };
        let (mut sorts, mut previous) = (HashMap::default(), (None, 0));
        let (is_package, is_delta) = (self.is_package(), self.omitted.contains(Omitted::DELTA));
        table.objects.reserve(self.objects.len());
        for (object, &(id, class)) in self.objects.iter().enumerate() {
            let (heap, template) = (self.heap(), self.template_of(object));
            let link = self.links.get(id);
            let key =
                Some((class, template.is_some(), link.is_some() || !self.marks(object).is_empty()));
            // Neighbours tend to share a class.
            if key != previous.0 {
                let sort = sorts.entry(key).or_insert_with(|| {
                    table.sorts.push(self.sort(class, template, strings));
                    table.sorts.len() as u32 - 1
                });
                previous = (key, *sort);
            }
            let sort = previous.1;
            let name = heap.stored_name(id).map(|name| strings.intern(&name.text()));
            if is_package || is_delta || links::is_template(heap, id) {
                let detail = self.detail(object, name, strings);
                table.details.resize(object, Detail::default());
                table.details.push(detail);
            }
            let outer = Some(heap.raw_outer(id)).filter(|outer| !outer.is_null());
            table.objects.push(Entry {
                sort,
                name,
                outer: outer.and_then(|outer| self.number(outer)),
            });
        }
        if !is_package && table.details.iter().all(|it| *it == Detail::default()) {
            table.details.clear();
        } else {
            table.details.resize(table.objects.len(), Detail::default());
        }
        if !self.unknown.is_empty() {
            self.enter_unknown(&mut table, strings);
        }
        table
    }

    #[inline(never)]
    fn detail(&self, object: usize, name: Option<StrId>, strings: &mut Interner) -> Detail {
        let (heap, id, link) = (self.heap(), self.objects[object].0, self.link(object));
        let base = match link {
            Some(link) => Some(self.base(link, strings)),
            None => self.subobject_archetype(object).map(|_| Base::Outer),
        };
        let of_name = name.map(|name| SubobjectKey::from_name(&strings.strings[name]));
        // In a delta against a template, only its key says which child an object stands for.
        let is_inherited = || self.template.is_some() && object > 0 && heap.is_inherited_child(id);
        let has_key = if self.is_package() { object > 0 } else { base.is_some() || is_inherited() };
        Detail {
            key: Some(heap.raw_key(id)).filter(|&key| has_key && Some(key) != of_name),
            base,
            is_template: links::is_template(heap, id),
            own_class: link.is_some_and(|link| link.own_class),
            order: heap.list_order(id).filter(|_| self.is_package()),
        }
    }
}
