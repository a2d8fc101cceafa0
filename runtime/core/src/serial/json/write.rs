//! Writes the outside of a JSON file: its version, root and object table.

use super::envelope::{FLAGS, INHERITS, MARK, VERSION};
use super::labels::Labeling;
use super::printer::Printer;
use super::scanner::{Labels, Scanner};
use crate::error::Result;
use crate::heap::SubobjectKey;
use crate::serial::limits::{Budget, Limits};
use crate::serial::list_order::renumber;
use crate::serial::node::{Node, key};
use crate::serial::sink::Sink;
use crate::serial::table::{Base, Table};

const LEVEL: &str = "/Script/Engine.Level";
/// How a level's list of actors starts, among the values of an object.
const ACTORS: &str = "\n\t\t\t\t\"level_actors\": ";

/// Writes the root for `None`, and otherwise one object's values.
type Values<'a> = &'a mut dyn FnMut(Option<usize>, &mut Printer<'_>) -> Result<()>;

/// A line of the object table of a package.
enum Line {
    Object(u32),
    /// Git merges two insertions only if a line lies between them. A level has one of these for each
    /// first byte of a hash, so that new actors are all but sure to land apart.
    Divider {
        level: u32,
        byte: u16,
    },
}

/// Writes a file.
pub(crate) fn write(table: &Table, has_imports: bool, value: Values<'_>) -> Result<String> {
    let labeling = Labeling::of(table)?;
    let mut out = Printer::new(&labeling.labels);
    if table.objects.is_empty() && !has_imports && table.omitted.is_empty() {
        value(None, &mut out)?;
        return Ok(out.finish());
    }
    out.begin_record();
    out.key(MARK);
    out.uint(VERSION);
    for (key, _) in FLAGS.iter().filter(|(_, flag)| table.omitted.contains(*flag)) {
        out.key(key);
        out.bool(true);
    }
    out.key("root");
    value(None, &mut out)?;
    out.key("objects");
    out.begin_record();
    let mut writer = Writer { table, labeling: &labeling, out, value, orders: Vec::new() };
    match table.package() {
        Some(package) => writer.package(package)?,
        None => (0..table.objects.len()).try_for_each(|object| writer.object(object).map(drop))?,
    }
    writer.out.end_record();
    writer.out.end_record();
    Ok(writer.out.finish())
}

struct Writer<'a> {
    table: &'a Table,
    labeling: &'a Labeling,
    out: Printer<'a>,
    value: Values<'a>,
    /// The number of each actor of the levels that have been written.
    orders: Vec<Option<f64>>,
}

impl Writer<'_> {
    /// Writes each object after its Outer.
    fn package(&mut self, package: usize) -> Result<()> {
        let Self { table, labeling, .. } = *self;
        let is_level = |&object: &usize| {
            &table.strings[table.sort_of(object).class] == LEVEL
                && table.objects[object].outer == Some(package as u32)
        };
        let levels = (0..table.objects.len()).filter(is_level);
        let host = levels.min_by_key(|&level| labeling.hashes[level]).unwrap_or(package);
        let mut children = labeling.children(table, package, host);
        let mut labels = None;
        self.orders = vec![None; table.objects.len()];
        let mut pending = vec![Line::Object(package as u32)];
        while let Some(line) = pending.pop() {
            let object = match line {
                Line::Object(object) => object as usize,
                Line::Divider { level, byte } => {
                    self.out.key(&format!("{level:08x}/{byte:02x}"));
                    self.out.null();
                    continue;
                }
            };
            let start = self.object(object)?;
            let mut rest = std::mem::take(&mut children[object]);
            if self.spread_actors(object, start, &mut labels) {
                let level = (labeling.hashes[object] >> 32) as u32;
                for byte in (0..=256).rev() {
                    let follows =
                        |it: &mut u32| labeling.hashes[*it as usize] >> 56 == u64::from(byte);
                    pending.extend(std::iter::from_fn(|| rest.pop_if(follows)).map(Line::Object));
                    pending.push(Line::Divider { level, byte });
                }
            }
            pending.extend(rest.into_iter().rev().map(Line::Object));
        }
        Ok(())
    }

    /// Writes an entry, and returns where its values start.
    fn object(&mut self, object: usize) -> Result<usize> {
        let Self { table, labeling: Labeling { labels, .. }, ref mut out, .. } = *self;
        let (entry, sort, detail) =
            (table.objects[object], table.sort_of(object), table.detail(object));
        let key = detail.key.map(|key| format!("{:016x}", key.to_bits()));
        out.key(&labels[object]);
        out.begin_record();
        for (key, text) in [
            ("class", Some(&table.strings[sort.class])),
            ("name", entry.name.map(|name| &table.strings[name])),
            ("key", key.as_deref()),
            ("outer", entry.outer.map(|outer| labels[outer as usize].as_str())),
            ("template", sort.template.map(|path| &table.strings[path])),
        ] {
            if let Some(text) = text {
                out.key(key);
                out.str(text);
            }
        }
        if let Some(&Some(order)) = self.orders.get(object) {
            out.key("order");
            if order.fract() == 0.0 { out.int(order as i64) } else { out.f64(order) }
        }
        for (key, is_set) in [("is_template", detail.is_template), ("own_class", detail.own_class)]
        {
            if is_set {
                out.key(key);
                out.bool(true);
            }
        }
        if let Some(base) = detail.base {
            out.key(INHERITS);
            match base {
                Base::Class => out.str("class"),
                Base::Outer => out.str("outer"),
                Base::Import(path) => out.import(&table.strings[path]),
                Base::Object(index) => out.object(index),
            }
        }
        out.key("values");
        let start = out.written();
        (self.value)(Some(object), out)?;
        out.end_record();
        Ok(start)
    }

    /// If the values from `start` on are a level's, moves its list of actors into their entries.
    ///
    /// It works on the text, so that a save and a conversion, which has no types, give the same.
    fn spread_actors(&mut self, level: usize, start: usize, labels: &mut Option<Labels>) -> bool {
        let (table, text) = (self.table, self.out.text());
        let Some(at) = text[start..].find(ACTORS).map(|at| start + at + ACTORS.len()) else {
            return false;
        };
        let labels = labels.get_or_insert_with(|| Labels::of(&self.labeling.labels));
        let mut scanner = Scanner::new(text, at, Some(labels));
        let Ok(Node::List(mut list)) = scanner.node(0, &mut Budget::new(Limits::new())) else {
            return false;
        };
        // These are actors that have been destroyed, which a level drops when it is loaded.
        if &table.strings[table.sort_of(level).class] == LEVEL {
            list.retain(|it| !matches!(it, Node::Null));
        }
        let mut seen = foldhash::HashSet::default();
        let actor = |node: &Node<'_>| match *node {
            Node::Object(it) if table.objects[it as usize].outer == Some(level as u32) => {
                seen.insert(it).then_some(it as usize)
            }
            _ => None,
        };
        let Some(actors) = list.iter().map(actor).collect::<Option<Vec<_>>>() else { return false };
        let member = |&it: &usize| {
            (table.detail(it).order, table.key_of(it).unwrap_or(SubobjectKey::from_bits(0)))
        };
        let orders = renumber(&Vec::from_iter(actors.iter().map(member)));
        actors.iter().zip(orders).for_each(|(&actor, order)| self.orders[actor] = Some(order));
        let span = at..scanner.at;
        self.out.replace_with_link(span, key::CHILDREN, &self.labeling.labels[level]);
        true
    }
}
