//! Text as a document that can be loaded.

use std::rc::Rc;

use foldhash::HashMap;

use super::blocks::{Block, Outline, Skip, VALUE, line_start};
use crate::error::{Error, ErrorKind, Result};
use crate::heap::Heap;
use crate::reflect::{Class, ValueMut, ValueRef, registry};
use crate::serial::layout::is_string;
use crate::serial::limits::Budget;
use crate::serial::literal::fields::Fields;
use crate::serial::literal::scope::Scope;
use crate::serial::literal::syntax;
use crate::serial::loader::{Fitted, Loader};
use crate::serial::node::{Node, excerpt, literal};
use crate::serial::stage::{Bodies, Document, Origin, subobject_property};
use crate::serial::strings::Interner;
use crate::serial::table::{Base, Detail, Entry, Sort, Table};
use crate::serial::{Limits, NoteKind};

/// Refuses the values that text gave an object, which replace those of the last argument.
pub(crate) type ObjectCheck = fn(Option<&Heap>, ValueRef<'_>, ValueRef<'_>) -> Result<()>;

/// Object text, or one literal.
#[derive(Default)]
pub(crate) struct TextDocument<'a> {
    table: Table,
    blocks: Vec<Block<'a>>,
    scope: Rc<Scope>,
    /// The objects that a paste returns.
    roots: Vec<u32>,
    /// The literal, if the text is of a plain value.
    value: Option<&'a str>,
    /// The same, if it stands after `Value=`.
    saved: Option<&'a str>,
    skipped: Vec<Skip<'a>>,
    /// Whether the root value is the list of all the roots, and not the first.
    pub(super) lists_roots: bool,
    /// For the objects that no save or copy wrote.
    pub(super) check: Option<ObjectCheck>,
}

/// The class of a block that names none: Unreal leaves it out for a default subobject.
fn subobject_class(outer: &str, name: &str) -> Option<String> {
    let outer = registry().class(outer)?;
    outer.subobject_class(subobject_property(outer, name)?).map(|class| class.path())
}

/// Whether `path` is of a class default object, or of something inside one.
fn is_default(path: &str) -> bool {
    path.contains(".Default__")
}

impl<'a> TextDocument<'a> {
    /// A document that is one literal. Unless it `may_be_saved`, a leading `Value=` is part of that.
    pub(super) fn of_literal(text: &'a str, may_be_saved: bool) -> Self {
        let saved = text.trim_start().strip_prefix(VALUE).and_then(|rest| rest.strip_prefix('='));
        Self { value: Some(text), saved: saved.filter(|_| may_be_saved), ..Self::default() }
    }

    pub(crate) fn parse(text: &'a str, limits: Limits) -> Result<Self> {
        if !super::blocks::has_blocks(text) {
            return Ok(Self::of_literal(text, true));
        }
        let Outline { blocks, scope, mut roots, value, skipped, omitted } =
            Outline::parse(text, &mut Budget::new(limits))?;
        let (mut table, mut strings, mut sorts) =
            (Table { omitted, ..Table::default() }, Interner::default(), HashMap::default());
        for block in &blocks {
            let inherited = || {
                let outer = &strings.strings[table.sort_of(block.outer? as usize).class];
                subobject_class(outer, block.name.as_deref()?).map(Into::into)
            };
            let class = block.class.clone().or_else(inherited).ok_or_else(|| {
                let message = "this object has no `Class=`, and no earlier block declares it";
                Error::new(ErrorKind::Syntax, message).at(line_start(block.line))
            })?;
            // A default object need not have the children that it has in Unreal.
            let template = block.archetype.as_deref().filter(|path| !is_default(path));
            let sort = Sort {
                class: strings.intern(&class),
                template: template.map(|path| strings.intern(path)),
            };
            let sort = table.place_sort(sort, &mut sorts);
            let name = block.name.as_deref().map(|name| strings.intern(name));
            let base = block.template.as_deref().map(|path| Base::Import(strings.intern(path)));
            table.set_detail(table.objects.len(), Detail { base, ..Detail::default() });
            table.objects.push(Entry { sort, name, outer: block.outer });
        }
        if roots.is_empty() {
            let tops = (0..).zip(&blocks).filter(|(_, block)| block.outer.is_none());
            roots.extend(tops.map(|(index, _)| index));
        }
        let (table, scope) = (Table { strings: strings.strings, ..table }, Rc::new(scope));
        Ok(Self { table, blocks, scope, roots, value, saved: value, skipped, ..Self::default() })
    }

    fn read_root(&self, into: ValueMut<'_>, loader: &mut Loader<'_>) -> Fitted {
        match self.value {
            _ if self.lists_roots => {
                self.first_root()?;
                let roots = self.roots.iter().map(|&root| Node::Object(root));
                loader.assign(&Node::List(roots.collect()), into)
            }
            None => loader.assign(&Node::Object(self.first_root()?), into),
            Some(text) => {
                if self.blocks.is_empty() && !is_string(into.ty()) {
                    syntax::check(text, &loader.budget.limits)?;
                }
                loader.assign(&literal(self.saved.unwrap_or(text).trim()), into)
            }
        }
    }

    fn first_root(&self) -> Result<u32> {
        self.roots.first().copied().ok_or_else(|| {
            let message = "this is not a saved object: it is neither binary nor JSON, and has no \
                           `Begin Object` line";
            Error::new(ErrorKind::Syntax, message)
        })
    }

    fn read_object(
        &self,
        block: &Block<'_>,
        mut into: ValueMut<'_>,
        loader: &mut Loader<'_>,
    ) -> Result<()> {
        let body = into.ty().as_struct().expect("an object's values are a struct");
        let fields = Fields::gather(&block.fields, &|name| body.property(name));
        let nodes = fields.nodes((!block.is_versioned).then_some(body), block.is_versioned);
        let older = loader.older_levels(body, &nodes)?;
        if !older.is_empty() {
            return loader.migrate(body, &older, &nodes, into);
        }
        let mut seen = vec![false; body.properties().len()];
        fields.0.iter().zip(nodes.chunks(1)).try_for_each(|(field, node)| {
            let place = |error: Error| error.at(line_start(field.line));
            loader.at(place, |loader| {
                loader.fields(node, body.properties(), &mut seen, into.reborrow())
            })
        })
    }
}

impl Document for TextDocument<'_> {
    fn table(&self) -> &Table {
        &self.table
    }

    fn root(&self) -> Result<Option<u32>> {
        self.first_root().map(|root| self.value.is_none().then_some(root))
    }

    fn bodies(&self) -> Box<dyn Bodies + '_> {
        Box::new(self)
    }

    fn given(&self, object: usize) -> Result<Vec<String>> {
        let fields = Fields::gather(&self.blocks[object].fields, &|_| None);
        Ok(fields.0.iter().map(|field| field.name.to_owned()).collect())
    }

    fn marks(&self, object: usize) -> &str {
        &self.blocks[object].overridden
    }

    fn origin(&self, object: usize) -> Option<Origin<'_>> {
        let block = &self.blocks[object];
        let default_object = block.archetype.as_deref().filter(|path| is_default(path));
        let inherits = !block.is_versioned;
        (inherits || default_object.is_some()).then_some(Origin { default_object, inherits })
    }

    fn subobject_name(&self, object: usize, outer: &'static Class) -> Option<&'static str> {
        let block = Some(&self.blocks[object]).filter(|block| !block.is_versioned)?;
        // In Unreal its name may be unlike that of its property.
        let is_inherited = block.archetype.as_deref().is_some_and(is_default);
        let holders = block.held_by.iter().copied().filter(|_| is_inherited);
        let mut names = block.name.as_deref().into_iter().chain(holders);
        let name = names.find_map(|name| subobject_property(outer, name))?.name();
        self.scope.child(block.outer, name).is_none().then_some(name)
    }

    fn paths_lead_outside(&self, is_transient: bool) -> bool {
        is_transient || self.lists_roots && self.blocks.iter().all(|block| block.is_versioned)
    }

    fn report_skipped(&self, loader: &mut Loader<'_>) -> Result<()> {
        self.skipped.iter().try_for_each(|Skip { what, text, line }| {
            let start = excerpt(text.split(['(', '=']).next().unwrap_or_default().trim_end());
            loader.notes.add(NoteKind::UnknownProperty, format_args!("{what} {start}"), || {
                let message = format!("the {what} `{start}` means nothing here, and was skipped");
                Error::new(ErrorKind::Syntax, message).at(line_start(*line))
            })
        })
    }
}

impl Bodies for &TextDocument<'_> {
    fn read(
        &mut self,
        object: Option<usize>,
        mut into: ValueMut<'_>,
        loader: &mut Loader<'_>,
    ) -> Fitted {
        loader.text.scope = Some((Rc::clone(&self.scope), object.map(|object| object as u32)));
        let block = object.map(|object| &self.blocks[object]);
        loader.text.is_saved = block.map_or(self.saved.is_some(), |block| block.is_versioned);
        let Some(block) = block else { return self.read_root(into, loader) };
        let place = |error: Error| error.at(line_start(block.line));
        let check = self.check.filter(|_| !block.is_versioned && !block.fields.is_empty());
        let before = check.map(|check| (check, into.as_ref().to_value()));
        loader.at(place, |loader| {
            self.read_object(block, into.reborrow(), loader)?;
            before.map_or(Ok(()), |(check, old)| check(loader.heap(), into.as_ref(), old.as_ref()))
        })?;
        Ok(true)
    }
}
