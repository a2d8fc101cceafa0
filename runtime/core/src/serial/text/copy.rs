//! Writes the objects of a graph as `Begin Object` blocks.

use std::fmt::Write;

use foldhash::HashMap;

use super::blocks::{FLAGS, VALUE, VERSIONED};
use crate::error::{Error, ErrorKind, Result};
use crate::reflect::{Kind, ValueRef, View};
use crate::serial::emit::LiteralWriter;
use crate::serial::layout::Layout;
use crate::serial::literal::scope::Scope;

use crate::serial::table::Table;
use crate::serial::walk::Graph;

const INDENT: &str = "   ";

struct BlockWriter<'a> {
    graph: &'a Graph<'a>,
    table: Table,
    /// How many of the first objects say `Root=True`.
    marked: usize,
    names: Vec<String>,
    scope: Scope,
    children: Vec<Vec<u32>>,
    out: String,
}

/// The text of a save: the blocks of its objects, and the literal of `root` if that is a plain value.
pub(crate) fn write(graph: &Graph<'_>, root: ValueRef<'_>) -> Result<String> {
    if graph.rooted { blocks(graph, 1, None) } else { blocks(graph, 0, Some(root)) }
}

/// The object text of `graph`, whose first `roots` objects are those that a paste returns.
pub(super) fn blocks(
    graph: &Graph<'_>,
    roots: usize,
    value: Option<ValueRef<'_>>,
) -> Result<String> {
    let table = graph.whole_table();
    let (mut tops, mut children) = (Vec::new(), vec![Vec::new(); table.objects.len()]);
    for (object, entry) in (0..).zip(&table.objects) {
        entry.outer.map_or(&mut tops, |outer| &mut children[outer as usize]).push(object);
    }
    let (names, scope) = name_all(graph, &table);
    // Unreal's text has no mark, so there is none where the blocks at the top are just the roots.
    let marked = if tops.iter().copied().eq(0..roots as u32) { 0 } else { roots };
    let mut writer =
        BlockWriter { graph, table, marked, names, scope, children, out: String::new() };
    for top in tops {
        writer.block(top, 0, true, true)?;
    }
    if let Some(value) = value {
        let path_of = |to| writer.path(None, to);
        let mut literals = LiteralWriter { path_of: &path_of, ..LiteralWriter::new(graph) };
        let literal = literals.capture(|literals| literals.value(value, 0))?;
        writer.out.extend([VALUE, "=", &literal, "\n"]);
    }
    graph.limits.check_size(writer.out.len())?;
    Ok(writer.out)
}

/// Gives each object a name that no sibling has: its own, or else `Class_N`.
fn name_all(graph: &Graph<'_>, table: &Table) -> (Vec<String>, Scope) {
    let mut scope = Scope::new(table.objects.iter().map(|entry| entry.outer).collect());
    let own = (0..).zip(&table.objects).map(|(object, entry)| {
        let name = entry.name.map(|name| table.strings[name].to_owned());
        name.filter(|name| scope.claim(object, name))
    });
    let own: Vec<_> = own.collect();
    let mut counts = HashMap::<_, usize>::default();
    let names = (0..).zip(own).map(|(object, own)| {
        let class = graph.objects[object as usize].1;
        let outer = table.objects[object as usize].outer;
        let count = counts.entry((outer, class)).or_default();
        let mut made = std::iter::repeat_with(|| {
            *count += 1;
            format!("{}_{}", class.name(), *count - 1)
        });
        own.or_else(|| made.find(|name| scope.claim(object, name))).unwrap_or_default()
    });
    (names.collect(), scope)
}

impl BlockWriter<'_> {
    /// The path of `to` in the values of `from`: from there if it is inside, and else from the top.
    fn path(&self, from: Option<u32>, to: u32) -> String {
        let outer = |&object: &u32| self.table.objects[object as usize].outer;
        let chain =
            std::iter::successors(Some(to), |object| outer(object).filter(|&it| Some(it) != from));
        let mut names: Vec<_> = chain.map(|object| self.names[object as usize].as_str()).collect();
        names.reverse();
        let path = names.join(".");
        if self.scope.resolve(from, &path) == Some(to) { path } else { format!(".{path}") }
    }

    /// Writes the block that `declares` an object, or `fills` it, or both.
    fn block(&mut self, object: u32, depth: usize, declares: bool, fills: bool) -> Result<()> {
        let (index, indent) = (object as usize, INDENT.repeat(depth));
        let inner =
            self.graph.limits.deeper(depth).map_err(|error| self.graph.blame(index, error))?;
        let sort = self.table.sort_of(index);
        _ = write!(self.out, "{indent}Begin Object");
        if declares {
            _ = write!(self.out, " Class={}", &self.table.strings[sort.class]);
        }
        _ = write!(self.out, " Name=\"{}\"", self.names[index]);
        if let Some(template) = sort.template.filter(|_| declares).map(|it| &self.table.strings[it])
        {
            if template.is_empty() {
                let message = "object text names a template by its path, and this one has none \
                               that lasts; move it to a named package, or use another format";
                return Err(self.graph.blame(index, Error::new(ErrorKind::Unsupported, message)));
            }
            _ = write!(self.out, " Archetype=\"{template}\"");
        }
        if let Some((template, marks)) = self.graph.copied_link(index).filter(|_| declares) {
            for (name, text) in [("Template", template), ("Overridden", marks.join(","))] {
                if !text.is_empty() {
                    _ = write!(self.out, " {name}=\"{text}\"");
                }
            }
        }
        if declares && index < self.marked {
            self.out.push_str(" Root=True");
        }
        for (name, flag) in FLAGS {
            if depth == 0 && self.table.omitted.contains(flag) {
                _ = write!(self.out, " {name}=True");
            }
        }
        if depth == 0 {
            _ = write!(self.out, " {VERSIONED}=True");
        }
        self.out.push('\n');
        for (wanted, declares) in [(declares, true), (fills, false)] {
            for child in self.children[index].clone().into_iter().filter(|_| wanted) {
                self.block(child, inner, declares, !declares)?;
            }
        }
        if fills {
            let lines = self.lines(object, &INDENT.repeat(inner));
            self.out.push_str(&lines.map_err(|error| self.graph.blame(index, error))?);
        }
        _ = writeln!(self.out, "{indent}End Object");
        Ok(())
    }

    fn lines(&self, object: u32, indent: &str) -> Result<String> {
        let path_of = |to| self.path(Some(object), to);
        let mut writer = LiteralWriter { path_of: &path_of, ..LiteralWriter::new(self.graph) };
        let (values, baseline) =
            (self.graph.values(object as usize), self.graph.baseline(object as usize));
        let layout = Layout::of(self.graph.objects[object as usize].1);
        for level in &layout.levels {
            _ = writeln!(writer.out, "{indent}{}={}", level.key, level.version);
        }
        for field in layout.fields(self.graph.filter) {
            let (property, value) = (field.property, field.place.of(values));
            if baseline.as_ref().is_some_and(|baseline| baseline.omits(property, value)) {
                continue;
            }
            match (value.ty().kind(), value.view()) {
                (Kind::List(_) | Kind::Array(_), View::List(list)) if !list.is_empty() => {
                    self.graph.count_parts(value.ty(), &value.view());
                    for (index, element) in list.iter().enumerate() {
                        _ = write!(writer.out, "{indent}{}({index})=", property.name());
                        let written = writer.value(element, 2);
                        written
                            .map_err(|error| error.in_element(index).in_field(property.name()))?;
                        writer.out.push('\n');
                    }
                }
                _ => {
                    writer.out.push_str(indent);
                    writer.field(property, value, baseline.as_ref(), 1)?;
                    writer.out.push('\n');
                }
            }
        }
        Ok(writer.out)
    }
}
