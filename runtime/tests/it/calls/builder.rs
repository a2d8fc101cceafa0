//! Types made at run time whose functions are not graphs.

use uobject::call::Body;
use uobject::prelude::*;
use uobject::script::{Faults, FunctionDef, FunctionSource, RunningScript, ScriptLimits, Site};
use uobject::script::{TypeBuilder, TypeDef, Variable};
use uobject::{Error, ErrorKind, Result};

use super::assert_error;

#[uclass(blueprintable)]
struct BuiltMob {
    #[uproperty(blueprint_read_write, default = 1)]
    speed: i32,
}

#[uclass]
impl BuiltMob {
    #[ufunction(blueprint_native_event)]
    fn threat(&self, level: i32) -> i32 {
        level
    }
}

fn create(heap: &mut Heap, class: &'static Class) -> Result<ObjectPtr<BuiltMob>> {
    heap.create(NewObject::of(SubclassOf::<BuiltMob>::new(class)?))
}

#[test]
fn a_built_class_is_called_traced_and_saved() -> Result<()> {
    let befriend =
        FunctionDef::new("befriend").output(("count", "i32")).body(|mut heap, this, frame| {
            let heap = heap.get_mut()?;
            let friend = heap.add(BuiltMob { speed: 9 });
            heap.set_property(this, "pack.friend", friend)?;
            frame[0] = Value::new(1);
            Ok(Value::new(()))
        });
    let threat = FunctionDef::overriding("threat").body(|heap, this, frame| {
        Ok((frame[0].downcast_ref::<i32>().unwrap() * heap.property::<i32>(this, "speed")?).into())
    });
    let wolf =
        TypeDef::class("Wolf", "BuiltMob").variable(("pack", "Pack")).default_value("speed", 4);
    let pack = TypeDef::structure("Pack").variable(("friend", "ObjectPtr<BuiltMob>"));
    let builder = TypeBuilder::new("/Built/Wolves").with(wolf.function(befriend).function(threat));
    let class = builder.with(pack).register()?.class("Wolf")?;

    let mut heap = Heap::new();
    let wolf = create(&mut heap, class)?;
    heap.add_to_root(wolf);
    let mut count = 0;
    heap.call::<()>(wolf, "befriend", (&mut count,))?;
    heap.collect();
    let bytes = heap.save(wolf, Format::Binary)?;

    let mut other = Heap::new();
    let loaded = other.load::<BuiltMob>(&bytes)?.root;
    assert_eq!((count, other.class_of(loaded), loaded.threat(&other, 2)), (1, class, 8));
    assert_eq!(other.property::<i32>(loaded, "pack.friend.speed")?, &9);
    Ok(())
}

#[test]
fn a_body_that_breaks_its_signature_fails_the_call() -> Result<()> {
    let result = FunctionDef::new("result").returns("i32").body(|_, _, _| Ok("many".into()));
    let output = FunctionDef::new("output").output(("n", "i32")).body(|_, _, frame| {
        frame[0] = "many".into();
        Ok(Value::new(()))
    });
    let reader = FunctionDef::new("reader").specifier("const", true);
    let reader = reader.body(|mut heap, _, _| heap.get_mut().map(|_| Value::new(())));
    let liar =
        TypeDef::class("Liar", "BuiltMob").function(result).function(output).function(reader);
    let class = TypeBuilder::new("/Built/Liars").with(liar).register()?.class("Liar")?;

    let mut heap = Heap::new();
    let liar = create(&mut heap, class)?;
    assert_error(heap.call::<i32>(liar, "result", ()), &["the result of", "`i32`"]);
    assert_error(heap.call::<()>(liar, "output", (&mut 0,)), &["the output `n`"]);
    assert_error(heap.call::<()>(liar, "reader", ()), &["only reads the heap"]);
    Ok(())
}

#[test]
fn a_closure_gives_references_to_its_own_class() -> Result<()> {
    let pick = FunctionDef::new("pick").input(("mob", "ObjectPtr<BuiltMob>"));
    let pick = pick.output(("all", "Vec<ObjectPtr<Twin>>")).returns("ObjectPtr<Twin>");
    let pick = pick.body(|heap, this, frame| {
        frame[1] = Value::new(Vec::from_iter(heap.cast::<BuiltMob>(this)));
        Ok(frame[0].clone())
    });
    let twin = TypeDef::class("Twin", "BuiltMob").function(pick);
    let class = TypeBuilder::new("/Built/Twins").with(twin).register()?.class("Twin")?;

    let mut heap = Heap::new();
    let (twin, stranger) = (create(&mut heap, class)?, heap.add(BuiltMob::default()));
    let mut args = CallArgs::new().named("mob", twin);
    assert_eq!(heap.call::<ObjectPtr<BuiltMob>>(twin, "pick", &mut args)?, twin);
    assert_eq!(
        format!("{:?}", args.output("all").unwrap()),
        format!("{:?}", Value::new(vec![twin]))
    );
    assert_error(heap.call::<()>(twin, "pick", (stranger,)), &["the result of", "Twin"]);
    Ok(())
}

#[test]
fn a_package_with_faults_lists_them_and_registers_nothing() {
    let good = TypeDef::class("Good", "BuiltMob");
    let bad = TypeDef::class("Bad", "BuiltMob")
        .variable(("a", "int"))
        .variable(Variable::new("b", "u8").specifier("save_gam", true));
    let error = TypeBuilder::new("/Built/Faulty").with(good).with(bad).register().unwrap_err();
    assert_eq!(error.faults().len(), 2);
    assert_error(Err::<(), _>(error), &["write `i32`", "did you mean `save_game`"]);
    assert!(registry().class("/Built/Faulty.Good").is_none());
}

/// A language in which a function adds up what other functions return, and whole numbers.
struct Sum(FunctionDef, &'static str);

impl FunctionSource for Sum {
    fn definition(&self) -> &FunctionDef {
        &self.0
    }

    fn compile(
        &self,
        function: &'static Function,
        site: Site<'_>,
        faults: &mut Faults<'_>,
    ) -> Option<Body> {
        let (class, mut constant, mut calls) = (function.owner()?, 0, Vec::new());
        for term in self.1.split('+') {
            if let Ok(number) = term.parse::<i32>() {
                constant += number;
                continue;
            }
            let missing = || Error::new(ErrorKind::NotFound, format!("`{term}` is no function"));
            calls.push(faults.take(
                site,
                self.0.name.at,
                class.function(term).ok_or_else(missing),
            )?);
        }
        Some(Box::new(move |mut heap, this, _| {
            let (script, mut sum) = (RunningScript::enter(&heap)?, constant);
            for call in &calls {
                let call = call.dispatch(heap.class_of(this)).unwrap();
                sum += call.run(heap.reborrow(), this, &mut [])?.downcast_ref::<i32>().unwrap();
            }
            script.finish().map(|()| sum.into())
        }))
    }
}

fn sums(package: &str, functions: &[(&str, &'static str)]) -> Result<&'static Class> {
    let functions =
        functions.iter().map(|&(name, text)| Sum(FunctionDef::new(name).returns("i32"), text));
    let class = functions.fold(TypeDef::class("Adder", "BuiltMob"), TypeDef::function);
    TypeBuilder::in_package(package.into()).with(class).register()?.class("Adder")
}

#[test]
fn another_language_compiles_bodies_under_the_script_limits() -> Result<()> {
    let mut heap = Heap::new();
    let class = sums("/Built/Sums", &[("all", "1+two+two"), ("two", "2"), ("endless", "endless")])?;
    let adder = create(&mut heap, class)?;
    assert_eq!(heap.call::<i32>(adder, "all", ())?, 5);
    assert_error(heap.call::<i32>(adder, "endless", ()), &["`ScriptLimits::depth`"]);
    heap.set_script_limits(ScriptLimits::new().steps(2));
    assert_error(heap.call::<i32>(adder, "all", ()), &["`ScriptLimits::steps`"]);

    assert_error(sums("/Built/Typo", &[("all", "1+too")]), &["Adder.all", "`too` is no function"]);
    assert!(registry().class("/Built/Typo.Adder").is_none());
    Ok(())
}

uobject::type_loader!(|_, path| match path {
    "/Built/Lazy.Adder" => sums("/Built/Lazy", &[("seven", "7")]).map(|_| true),
    "/Built/Broken.Adder" => sums("/Built/Broken", &[("seven", "sevn")]).map(|_| true),
    _ => Ok(false),
});

#[test]
fn a_type_loader_makes_the_class_that_a_file_names() -> Result<()> {
    let mut heap = Heap::new();
    let adder = create(&mut heap, sums("/Built/Eager", &[])?)?;
    let json = String::from_utf8(heap.save(adder, Format::Json)?).unwrap();

    assert!(registry().class("/Built/Lazy.Adder").is_none());
    let loaded = heap.load::<BuiltMob>(json.replace("Eager", "Lazy").as_bytes())?.root;
    assert_eq!(heap.call::<i32>(loaded, "seven", ())?, 7);
    let broken = heap.load::<BuiltMob>(json.replace("Eager", "Broken").as_bytes());
    assert_error(broken.map(drop), &["`sevn` is no function"]);
    Ok(())
}
