//! The values that new objects and structs start with.

use foldhash::{HashMap, HashSet};
use once_cell::sync::OnceCell;

use super::constant::Constant;
use super::definition::TypeDef;
use super::fault;
use super::faults::{Faults, Site};
use super::order::dependencies_first;
use super::package::PackageDraft;
use crate::call::private::report;
use crate::heap::Extension;
use crate::reflect::{Property, Struct};
use crate::serial::LoadOptions;
use crate::{ErrorKind, Heap, ObjectId, Result, Value};

/// The defaults that only a heap can give, because they refer to an object or belong to a default
/// subobject: each property path with its JSON, inherited ones first.
#[derive(Default)]
struct HeapDefaults(OnceCell<Vec<(String, String)>>);

impl HeapDefaults {
    fn of(body: &'static Struct) -> &'static [(String, String)] {
        body.cached(Self::default).0.get().map_or(&[], Vec::as_slice)
    }

    fn apply(heap: &mut Heap, default_object: ObjectId) {
        let mut failed = Vec::<&(String, String)>::new();
        for default in Self::of(heap.class_of(default_object)) {
            // It takes the place of what a parent class has given to the same value, or to a part.
            let is_whole_or_part = |rest: &str| rest.is_empty() || rest.starts_with('.');
            failed.retain(|(path, _)| !path.strip_prefix(&default.0).is_some_and(is_whole_or_part));
            if let Err(error) = store(heap, default_object, default) {
                report(&error);
                failed.push(default);
            }
        }
        for default in failed {
            let Ok(left) = heap.property_ref(default_object, default.0.as_str()) else { continue };
            let left = left.to_value();
            let all = &mut heap.extension_mut::<FailedDefaults>().0;
            all.entry(default_object).or_default().push((default, left));
            heap.complete_default_objects_with(FailedDefaults::retry);
        }
    }
}

fn store(heap: &mut Heap, default_object: ObjectId, (path, json): &(String, String)) -> Result<()> {
    let class = heap.class_of(default_object);
    let mut store = || {
        let mut value = heap.property_ref(default_object, path.as_str())?.to_value();
        heap.load_reflected(value.as_mut(), json.as_bytes(), &LoadOptions::new().strict())?;
        heap.property_mut(default_object, path.as_str())?.replace(value).map(drop)
    };
    store().map_err(|error| error.context(format_args!("the default of `{class}.{path}`")))
}

/// A default that could not be stored, and the value that was left in its place.
type Failed = (&'static (String, String), Value);

/// What each class default object lacks.
#[derive(Default)]
struct FailedDefaults(HashMap<ObjectId, Vec<Failed>>);

impl Extension for FailedDefaults {}

impl FailedDefaults {
    /// Since the last try, a package may have been mounted, or the program may have set the value.
    fn retry(heap: &mut Heap, default_object: ObjectId) -> Result<()> {
        let Some(mut failed) = heap.extension_mut::<Self>().0.remove(&default_object) else {
            return Ok(());
        };
        while let Some((default, left)) = failed.last() {
            let now = heap.property_ref(default_object, default.0.as_str());
            if now.is_ok_and(|now| now == left.as_ref())
                && let Err(error) = store(heap, default_object, default)
            {
                heap.extension_mut::<Self>().0.insert(default_object, failed);
                return Err(error);
            }
            failed.pop();
        }
        Ok(())
    }
}

/// The defaults of one type, so far.
struct DefaultsBuilder {
    body: &'static Struct,
    /// A value with those of its parent.
    inherited: Value,
    values: Vec<(&'static Property, Value)>,
    /// For each property, the last of its `values`.
    latest: HashMap<&'static str, usize>,
    later: Vec<(String, String)>,
    /// The properties that the paths of `later` start with.
    later_roots: HashSet<String>,
}

impl DefaultsBuilder {
    /// Gives a property, or the field or the subobject's property at a path in it, a value.
    fn give(&mut self, path: &str, constant: &Constant) -> Result<()> {
        let mut names = path.split('.');
        let root = self.body.find_property(names.next().unwrap_or_default())?;
        let earlier = self.latest.get(root.name()).map(|&at| self.values[at].1.as_ref());
        let before = earlier.or_else(|| self.inherited.as_ref().as_struct()?.get(root));
        let mut value = before.map_or_else(|| Value::default_of(root.ty()), Value::from);

        // No subobject exists yet, so a default for one is checked on a scratch value of its class.
        let (mut last, mut exact, mut subobject, mut inside) =
            (root, root.name().to_owned(), None, Vec::new());
        let mut owner = self.body;
        for name in names {
            let class = owner.subobject_class(last);
            if let Some(class) = class {
                (subobject, inside) = (Some(Value::default_of(class.ty())), Vec::new());
            }
            let body = class.map(|class| &**class).or(last.ty().as_struct());
            let why = "is neither a struct nor a default subobject; give it a whole value";
            let no_parts = || fault(format!("`{exact}` {why}"));
            owner = body.ok_or_else(no_parts)?;
            last = owner.find_property(name)?;
            inside.push(last);
            exact = format!("{exact}.{}", last.name());
        }
        if owner.subobject_class(last).is_some()
            && last.owner().is_some_and(|it| it.location().is_none())
        {
            let cure = format!("give defaults to its properties, as `{exact}.name`");
            return Err(fault(format!("each object makes its own `{exact}`; {cure}")));
        }
        let is_in_subobject = subobject.is_some();
        let mut place = subobject.as_mut().unwrap_or(&mut value).as_mut();
        for property in inside {
            let field = place.as_struct().and_then(|fields| fields.get(property));
            place = field.expect("the path was followed");
        }
        let is_class = self.body.as_class().is_some();
        let needs_heap = match constant.store(place) {
            Err(error) if is_class && error.kind() == ErrorKind::Unsupported => true,
            stored => stored.map(|()| is_in_subobject)?,
        };
        // Defaults that need a heap are applied last, so a later default of that property must be too.
        if needs_heap || self.later_roots.contains(root.name()) {
            self.later_roots.insert(root.name().to_owned());
            self.later.push((exact, constant.json()?.to_string()));
        } else {
            self.latest.insert(root.name(), self.values.len());
            self.values.push((root, value));
        }
        Ok(())
    }
}

fn set_one<F>(definition: &TypeDef<F>, body: &'static Struct, faults: &mut Faults<'_>) {
    let inherited =
        body.parent().map_or_else(|| Value::new(()), |parent| Value::default_of(parent.ty()));
    let later = body.parent().map_or(&[][..], HeapDefaults::of).to_vec();
    let later_roots =
        later.iter().flat_map(|it| it.0.split('.').next()).map(str::to_owned).collect();
    let (values, latest) = Default::default();
    let mut defaults = DefaultsBuilder { body, inherited, values, latest, later, later_roots };
    let own = definition.variables.iter().filter_map(|it| Some((&it.name, it.default.as_ref()?)));
    let changed = definition.defaults.iter().map(|(name, constant)| (name, constant));
    let mut given = HashSet::default();
    for (name, constant) in own.chain(changed) {
        let site = Site::of_type(&definition.name.text).variable(&name.text);
        let whole = body.property(&name.text).map_or(&*name.text, |property| property.name());
        if !given.insert(whole) {
            faults.add(site, name.at, fault("it is given two defaults; remove one"));
        }
        faults.take(site, constant.at, defaults.give(&name.text, constant));
    }
    body.set_defaults(defaults.values).expect("each value was made from its property's type");
    if let Some(class) = body.as_class().filter(|_| !defaults.later.is_empty()) {
        body.cached(HeapDefaults::default).0.get_or_init(|| defaults.later);
        class.set_up_default_objects_with(HeapDefaults::apply);
    }
}

pub(super) fn set<F>(package: &PackageDraft<'_, F>, faults: &mut Faults<'_>) {
    // A default may hold a struct in a list, so every struct that a type mentions goes before it,
    // where it can. Structs come before classes in a package, which covers instanced ones.
    for index in dependencies_first(&package.needs(|ty| ty.type_names().collect()), |_, _| {}) {
        set_one(&package.types[index], package.bodies[index], faults);
    }
}
