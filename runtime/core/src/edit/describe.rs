//! What to call a field, how to sum it up in a line, and how to group an object's properties.

use super::Field;
use super::route::Step;
use crate::Result;
use crate::asset::rules::sibling;
use crate::call::{Function, FunctionFlags};
use crate::heap::Heap;
use crate::reflect::{
    Class, Kind, Object, ObjectPtr, PropertyFlags, Struct, Value, ValueRef, View, type_of,
};

/// A summary is cut off near this many bytes, so that a huge value costs no more than a small one.
const SUMMARY_LENGTH: usize = 100;

/// A group of an object's properties and buttons. See [`Field::categories`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Category {
    /// One level of a `category`, or the display name of the class for what has none.
    pub name: String,
    /// The properties, in the order of declaration.
    pub fields: Vec<Field>,
    /// The `call_in_editor` functions.
    pub buttons: Vec<&'static Function>,
    /// The groups inside this one.
    pub categories: Vec<Category>,
}

/// The group with this bar-separated path, which is added if it is new.
fn group<'a>(groups: &'a mut Vec<Category>, path: &str) -> &'a mut Category {
    let (name, rest) = path.split_once('|').map_or((path, None), |(name, rest)| (name, Some(rest)));
    let at = groups.iter().position(|group| group.name == name.trim()).unwrap_or_else(|| {
        groups.push(Category { name: name.trim().to_owned(), ..Category::default() });
        groups.len() - 1
    });
    match rest {
        Some(rest) => group(&mut groups[at].categories, rest),
        None => &mut groups[at],
    }
}

/// The nearest class that names the category, or a group around it, decides.
fn is_hidden(class: &'static Class, category: &str) -> bool {
    let covers = |name: &str| {
        category.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('|'))
    };
    let verdict = class.ancestry().find_map(|level| {
        let lists = |key| level.meta().texts(key).any(covers);
        lists("show_categories").then_some(false).or(lists("hide_categories").then_some(true))
    });
    verdict.unwrap_or(false)
}

impl Field {
    /// The display name of a property or of an object's class, an index, or a key.
    #[must_use]
    pub fn label(&self) -> String {
        match self.local_route().iter().rfind(|step| step.segment().is_some()) {
            Some(Step::Property(property)) => property.display_name(),
            Some(Step::Nth(index)) => format!("[{index}]"),
            Some(Step::Entry(key) | Step::Key(key)) => {
                key.as_ref().view().as_str().map_or_else(|| format!("{key:?}"), str::to_owned)
            }
            _ => self.ty().as_struct().map(Struct::display_name).unwrap_or_default(),
        }
    }

    /// Whether it belongs in the folded section for `advanced_display`.
    #[must_use]
    pub fn is_advanced(&self) -> bool {
        matches!(self.route.last(), Some(Step::Property(_)))
            && self.rules.has(PropertyFlags::ADVANCED_DISPLAY)
    }

    /// The value in one short line. For a struct or an inline object under `title_property`, it is
    /// that field.
    #[must_use]
    pub fn summary(&self, heap: &Heap) -> String {
        self.title(heap).unwrap_or_else(|| {
            let mut line = String::new();
            if let Some(value) = self.value(heap) {
                summarize(heap, value.get(), &mut line);
            }
            line
        })
    }

    /// The value of the field that `title_property` names, if this has one of that name.
    #[must_use]
    pub fn title(&self, heap: &Heap) -> Option<String> {
        let name = self.meta().text("title_property")?;
        let body = std::iter::successors(Some(self.clone()), |field| field.content(heap)).last()?;
        let mut line = String::new();
        summarize(heap, sibling(body.value(heap)?.get(), name)?.1, &mut line);
        Some(line)
    }

    /// The shown properties and the buttons of a whole object, grouped by `category` in the order
    /// of first use, without the class's `hide_categories`. Any other field has none.
    #[must_use]
    pub fn categories(&self, heap: &Heap) -> Vec<Category> {
        let mut groups = Vec::new();
        let Some(class) = self.ty().as_struct().and_then(Struct::as_class) else { return groups };
        let name = |category: Option<&str>, owner: Option<&Struct>| {
            let name =
                category.map_or_else(|| owner.unwrap_or(class).display_name(), str::to_owned);
            Some(name).filter(|name| !is_hidden(class, name))
        };
        for field in self.children(heap) {
            if let Some(name) = field.property().and_then(|it| name(it.category(), it.owner())) {
                group(&mut groups, &name).fields.push(field);
            }
        }
        for function in class.functions() {
            if function.flags().contains(FunctionFlags::CALL_IN_EDITOR)
                && let Some(name) =
                    name(function.meta().text("category"), function.owner().map(|it| &**it))
            {
                group(&mut groups, &name).buttons.push(function);
            }
        }
        groups
    }

    /// Whether [`options`](Self::options) has a list for it.
    #[must_use]
    pub fn has_options(&self) -> bool {
        let is_text = matches!(self.ty().kind(), Kind::String | Kind::Name | Kind::Text);
        is_text && (self.meta().has("get_options") || self.is_row_name())
            || self.ty().is_gameplay_tag()
    }

    /// The texts to offer: what the function that `get_options` names returns, or, in a row handle,
    /// the rows of its table. A gameplay tag has `None` and the declared tags within its `categories`.
    /// Any other field has none.
    ///
    /// # Errors
    ///
    /// If that function fails.
    pub fn options(&self, heap: &mut Heap) -> Result<Vec<String>> {
        let Some(function) = self.meta().text("get_options") else {
            if self.ty().is_gameplay_tag() {
                let tags =
                    crate::GameplayTagList::of(heap).iter().filter(|&it| self.rules.allows_tag(it));
                return Ok([crate::GameplayTag::NONE]
                    .into_iter()
                    .chain(tags)
                    .map(|it| it.to_string())
                    .collect());
            }
            return Ok(self.row_names(heap).unwrap_or_default());
        };
        let options: Value = heap.call(ObjectPtr::<Object>::from(self.object()), function, ())?;
        Ok(options.convert(type_of::<Vec<String>>(), heap)?.take().unwrap_or_default())
    }
}

fn summarize(heap: &Heap, value: ValueRef<'_>, line: &mut String) {
    let count =
        |len: usize, one: &str, many: &str| format!("{len} {}", if len == 1 { one } else { many });
    let view = value.view();
    let text = match &view {
        View::Object(id) | View::Weak(id) if heap.is_valid(*id) => {
            heap.shown_name(*id).text().into_owned()
        }
        View::Class(Some(class)) => class.display_name(),
        View::Object(_) | View::Weak(_) | View::Class(None) => "None".to_owned(),
        View::Option(None) | View::InstancedStruct(None) => "None".to_owned(),
        View::Option(Some(content)) | View::InstancedStruct(Some(content)) => {
            return summarize(heap, *content, line);
        }
        View::Adapted(repr) => return summarize(heap, repr.as_ref(), line),
        View::List(list) => count(list.len(), "element", "elements"),
        View::Set(set) => count(set.len(), "element", "elements"),
        View::InstancedStructContainer(all) => count(all.len(), "element", "elements"),
        View::Map(map) => count(map.len(), "entry", "entries"),
        View::Tuple(_) | View::Struct(_) => return summarize_parts(heap, value, line),
        View::Enum(body) => body.variant().display_name(),
        View::Delegate(binding) if heap.is_valid(binding.target()) => {
            format!("{}.{}", heap.shown_name(binding.target()).text(), binding.function())
        }
        View::Delegate(_) => "Unbound".to_owned(),
        View::MulticastDelegate(bindings) => count(bindings.len(), "binding", "bindings"),
        _ => match view.as_str() {
            Some(text) => text.lines().next().unwrap_or("").chars().take(SUMMARY_LENGTH).collect(),
            None => format!("{value:?}"),
        },
    };
    line.push_str(&text);
}

fn summarize_parts(heap: &Heap, whole: ValueRef<'_>, line: &mut String) {
    let is_nested = !line.is_empty();
    line.push_str(if is_nested { "(" } else { "" });
    for (index, (_, value)) in whole.parts().enumerate() {
        if line.len() > SUMMARY_LENGTH {
            line.push('…');
            break;
        }
        line.push_str(if index > 0 { ", " } else { "" });
        summarize(heap, value, line);
    }
    line.push_str(if is_nested { ")" } else { "" });
}
