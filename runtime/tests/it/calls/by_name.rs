use uobject::call::Direction;
use uobject::prelude::*;
use uobject::{Error, ErrorKind};

use super::assert_error;

#[ustruct(module = "Calls")]
#[derive(Debug, PartialEq)]
pub struct Receipt {
    #[uproperty]
    pub total: u32,
}

#[uclass(module = "Calls")]
pub struct Till {
    pub runs: u32,
}

#[uclass(extends = Till, module = "Calls")]
pub struct FancyTill;

#[uclass]
impl Till {
    #[ufunction(renamed_from = "ring_up")]
    fn sell(&mut self, item: Name, count: u8, #[uparam(default = 2)] price: u32) -> String {
        self.runs += 1;
        format!("{item} {}", u32::from(count) * price)
    }

    #[ufunction]
    fn sum(&self, label: &str, prices: &[u32], start: &Receipt, receipt: &mut Receipt) -> usize {
        receipt.total = start.total + prices.iter().sum::<u32>();
        label.len()
    }

    #[ufunction]
    fn tip(&self, #[uparam(ref)] bill: &mut i32, doubled: &mut [i32]) {
        *bill += 1;
        doubled.iter_mut().for_each(|n| *n *= 2);
    }

    #[ufunction]
    fn refund(&self, amount: i32) -> uobject::Result<i32> {
        if amount < 0 { Err(Error::new(ErrorKind::OutOfRange, "negative")) } else { Ok(amount) }
    }

    #[ufunction]
    fn read(&self, text: String) -> Result<u8, std::num::ParseIntError> {
        text.parse()
    }

    #[ufunction]
    fn runs_of(
        &self,
        heap: &Heap,
        #[uparam(required, default = ObjectPtr::null())] other: ObjectPtr<Till>,
    ) -> u32 {
        heap[other].runs
    }

    /// Takes a lot.
    #[ufunction]
    #[allow(clippy::too_many_arguments)]
    fn wide(
        &mut self,
        a: u8,
        b: u16,
        c: u32,
        d: u64,
        e: i8,
        f: i16,
        g: i32,
        h: i64,
        i: f32,
        j: f64,
        k: bool,
        l: char,
        m: &str,
        n: Name,
        o: Vec<u8>,
        out: &mut String,
    ) {
        self.runs += 1;
        *out = format!("{a}{b}{c}{d}{e}{f}{g}{h}{i}{j}{k}{l}{m}{n}{o:?}");
    }
}

fn till() -> (Heap, ObjectPtr<Till>) {
    let mut heap = Heap::new();
    let till = heap.add(Till::default());
    (heap, till)
}

#[test]
fn arguments_and_results_are_converted() {
    let (mut heap, till) = till();
    assert_eq!(heap.call::<String>(till, "sell", ("tea", 3, 5.0)).unwrap(), "tea 15");
    assert_eq!(heap.call::<Name>(till, "Sell", ("tea", 3_u64)).unwrap(), "tea 6");
    assert_eq!(
        heap.call::<Value>(till, "ring_up", vec!["tea".into(), 1.into()]).unwrap(),
        "tea 2".into()
    );
    heap.call::<()>(till, "sell", ("tea", 1)).unwrap();
    assert_eq!(heap.call::<f64>(till, "runs_of", (till.upcast::<Object>(),)).unwrap(), 4.0);
    let fancy = heap.add(FancyTill::default());
    assert_eq!(heap.call::<u32>(till, "runs_of", (fancy,)).unwrap(), 0);
}

#[test]
fn a_wrong_call_names_the_parameter_and_does_not_run() {
    let (mut heap, till) = till();
    assert_error(heap.call::<()>(till, "sell", ("tea",)), &["`count` is missing", "Till::sell"]);
    assert_error(heap.call::<()>(till, "sell", ("tea", 1, 2, 3)), &["too many", "`price`"]);
    assert_error(heap.call::<()>(till, "sell", ("tea", 300)), &["`count`", "300"]);
    assert_error(heap.call::<()>(till, "sell", ("tea", 1.5)), &["`count`"]);
    assert_error(heap.call::<()>(till, "sell", (true, 1)), &["`item`", "bool"]);
    assert_error(
        heap.call::<()>(till, "sell", ("tea", &mut 1_u8, 1_u32)),
        &["`count` is not an output"],
    );
    assert_error(heap.call::<bool>(till, "sell", ("tea", 1)), &["does not return a `bool`"]);
    assert_error(heap.call::<()>(till, "sel", ()), &["did you mean `sell`"]);
    assert_error(heap.call::<()>(till, "runs_of", ()), &["`other` is missing"]);
    let stranger = heap.add(Object::default());
    assert_error(heap.call::<()>(till, "runs_of", (stranger,)), &["`other`", "not a `Till`"]);
    let sell = Till::class().function("sell").unwrap();
    assert_error(sell.invoke::<()>(&mut heap, stranger, ("tea", 1)), &["on a `Object`"]);
    assert_eq!(heap[till].runs, 0);

    heap.mark_as_garbage(till);
    assert_error(heap.call::<()>(till, "sell", ("tea", 1)), &["garbage"]);
    assert_error(sell.invoke::<()>(&mut heap, ObjectId::NULL, ("tea", 1)), &["null"]);
    assert_error(
        heap.call_from::<()>(ObjectId::NULL, "get_game_instanse", ()),
        &["`get_game_instance`"],
    );
}

#[test]
fn borrowed_inputs_and_outputs() {
    let (mut heap, till) = till();
    let mut receipt = Receipt::default();
    let args = ("abc", &[1, 2][..], Receipt { total: 10 }, &mut receipt);
    assert_eq!(heap.call::<usize>(till, "sum", args).unwrap(), 3);
    assert_eq!(receipt.total, 13);
    assert_eq!(heap.call::<usize>(till, "sum", ("", [1], receipt)).unwrap(), 0);

    let (mut bill, mut list) = (5, vec![1, 2]);
    heap.call::<()>(till, "tip", (&mut bill, &mut list)).unwrap();
    assert_eq!((bill, &list[..]), (6, &[2, 4][..]));
    assert_error(heap.call::<()>(till, "tip", (&mut 5_i64, &mut list)), &["`bill`"]);
    assert_error(heap.call::<()>(till, "tip", ()), &["`bill` is missing"]);
    assert_eq!(list, [2, 4]);
}

#[test]
fn named_arguments() {
    let (mut heap, till) = till();
    let args = CallArgs::new().arg("tea").named("Price", 7).named("count", 2);
    assert_eq!(heap.call::<String>(till, "sell", args.clone()).unwrap(), "tea 14");
    assert_error(
        heap.call::<()>(till, "sell", args.clone().named("item", "x")),
        &["`item` is given twice"],
    );
    assert_error(heap.call::<()>(till, "sell", args.named("cout", 1)), &["did you mean `count`"]);

    let mut args = CallArgs::new().arg(1).arg(vec![4]);
    for _ in 0..2 {
        heap.call::<()>(till, "tip", &mut args).unwrap();
        assert_eq!(args.output("bill"), Some(&Value::new(2)));
        assert_eq!(args.outputs().count(), 2);
    }
}

#[test]
fn a_returned_result_is_flattened() {
    let (mut heap, till) = till();
    assert_eq!(heap.call::<i32>(till, "refund", (3,)).unwrap(), 3);
    assert_eq!(heap.call::<i32>(till, "refund", (-3,)).unwrap_err().kind(), ErrorKind::OutOfRange);
    assert_error(heap.call::<u8>(till, "read", ("x",)), &["invalid digit"]);
    assert_error(heap.call::<u8>(till, "refund", (300,)), &["the function ran"]);
}

#[test]
fn sixteen_parameters() {
    let (mut heap, till) = till();
    let wide = Till::class().function("wide").unwrap();
    let last = &wide.params()[15];
    assert_eq!(
        (last.name(), last.ty().to_string().as_str(), last.direction()),
        ("out", "String", Direction::Out)
    );
    assert_eq!((wide.tool_tip(), wide.returns()), (Some("Takes a lot."), None));

    let mut out = String::new();
    let args = (1, 2, 3, 4, 5, 6, 7, 8, 9, 0, true, 'l', "m", "n", [1], &mut out);
    wide.invoke::<()>(&mut heap, till, args).unwrap();
    assert_eq!(out, "1234567890truelmn[1]");
    let args = (1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 11, 'l', "m", "n", [1], &mut out);
    assert_error(wide.invoke::<()>(&mut heap, till, args), &["argument `k`"]);
    assert_eq!((heap[till].runs, out.len()), (1, 20));
}

#[uenum(module = "Calls")]
#[derive(Debug, PartialEq)]
pub enum Tender {
    Cash,
    Card,
}

#[uclass]
impl FancyTill {
    #[ufunction]
    fn address_of(&self, text: &str, bytes: &[u8]) -> (usize, usize) {
        (text.as_ptr().addr(), bytes.as_ptr().addr())
    }

    #[ufunction]
    fn address_or_fault(&mut self, text: &str) -> uobject::Result<usize> {
        if text.is_empty() { Err(Error::other("no text")) } else { Ok(text.as_ptr().addr()) }
    }

    #[ufunction]
    fn settle(&mut self, price: u64, tender: &mut Tender, coins: &mut (u8, u8)) {
        (*tender, *coins) = (Tender::Card, (price as u8, 1));
    }

    #[ufunction]
    fn widen(&self, whole: i128, real: f32, small: u8) -> String {
        format!("{whole} {real} {small}")
    }

    #[ufunction]
    fn open_another(_this: ObjectPtr<Self>, heap: &mut Heap, other: &mut ObjectPtr<Till>) {
        *other = heap.add(Till::default());
        heap.collect();
    }
}

#[test]
fn a_borrowed_argument_is_not_copied() {
    let mut heap = Heap::new();
    let (till, text, bytes) = (heap.add(FancyTill::default()), "tea".to_owned(), vec![1_u8]);
    let addresses = (text.as_ptr().addr(), bytes.as_ptr().addr());
    assert_eq!(
        heap.call::<(usize, usize)>(till, "address_of", (&text, &bytes)).unwrap(),
        addresses
    );
    assert_eq!(heap.call::<usize>(till, "address_or_fault", (&text[..],)).unwrap(), addresses.0);
    assert_error(heap.call::<usize>(till, "address_or_fault", ("",)), &["no text"]);
}

#[test]
fn an_output_of_any_type_comes_back_with_or_without_conversion() {
    let mut heap = Heap::new();
    let till = heap.add(FancyTill::default());
    let (mut tender, mut coins) = (Tender::Cash, (0_u8, 0_u8));
    heap.call::<()>(till, "settle", (7_u64, &mut tender, Out(&mut coins))).unwrap();
    assert_eq!((&tender, coins), (&Tender::Card, (7, 1)));
    tender = Tender::Cash;
    assert_error(heap.call::<()>(till, "settle", (-8, &mut tender)), &["`price`"]);
    assert_eq!(tender, Tender::Cash);
    heap.call::<()>(till, "settle", (8, &mut tender)).unwrap();
    assert_eq!(tender, Tender::Card);

    let mut other = ObjectPtr::<Till>::null();
    heap.call::<()>(till, "open_another", (&mut other,)).unwrap();
    assert!(heap.is_valid(other) && !heap.is_valid(till), "the collection keeps the output");
}

#[test]
fn numbers_of_every_size_are_converted_or_refused() {
    let mut heap = Heap::new();
    let till = heap.add(FancyTill::default());
    assert_eq!(heap.call::<String>(till, "widen", (-1_i8, 2, 3_u128)).unwrap(), "-1 2 3");
    assert_eq!(heap.call::<String>(till, "widen", (1e3, 0.5, 255.0_f32)).unwrap(), "1000 0.5 255");
    assert_error(heap.call::<String>(till, "widen", (0, 16_777_217, 0)), &["`real`", "exactly"]);
    assert_error(heap.call::<String>(till, "widen", (0, i32::MAX, 0)), &["`real`", "exactly"]);
    assert_error(heap.call::<String>(till, "widen", (0, 0, -1_i64)), &["`small`", "-1"]);
}
