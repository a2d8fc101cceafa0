//! JSON packages under version control.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use uobject::prelude::*;
use uobject::serial::{Archive, Limits, NoteKind};

use super::prefabs::Project;

#[uclass(extends = ActorComponent, module = "Merging")]
struct MgVitals {
    #[uproperty(default = 100)]
    hp: i32,
}

#[uclass(default_to_instanced, module = "Merging")]
struct MgPerk {
    #[uproperty]
    power: i32,
}

#[uclass(extends = Actor, module = "Merging")]
struct MgMob {
    #[uproperty]
    speed: i32,
    #[uproperty(default_subobject = MgVitals)]
    vitals: ObjectPtr<MgVitals>,
    #[uproperty]
    perks: Vec<ObjectPtr<MgPerk>>,
    #[uproperty]
    target: ObjectPtr<MgMob>,
}

/// A checkout with the level `/Game/Cave.Cave`.
struct Checkout {
    heap: Heap,
    level: ObjectPtr<Level>,
    folder: tempfile::TempDir,
}

impl Checkout {
    fn with_actors(names: &[&str]) -> Self {
        let (mut heap, folder) = (Heap::new(), tempfile::tempdir().unwrap());
        heap.mount("/Game", &folder).unwrap();
        let package = heap.new_package("/Game/Cave").unwrap();
        let level = heap.add_asset(package, "Cave", Level::default()).unwrap();
        let mut checkout = Self { heap, level, folder };
        names.iter().for_each(|name| _ = checkout.spawn(name));
        checkout
    }

    fn of(text: &str) -> Self {
        let (mut heap, folder) = (Heap::new(), tempfile::tempdir().unwrap());
        fs::write(folder.path().join("Cave.uobj"), text).unwrap();
        heap.mount("/Game", &folder).unwrap();
        let level = heap.load_object("/Game/Cave.Cave").unwrap();
        Self { heap, level, folder }
    }

    fn file(&self) -> PathBuf {
        self.folder.path().join("Cave.uobj")
    }

    fn package(&self) -> ObjectPtr<Package> {
        self.heap.package_of(self.level).unwrap()
    }

    fn spawn(&mut self, name: &str) -> ObjectPtr<MgMob> {
        let request = NewObject::new().name(name);
        self.level.spawn_actor_with(&mut self.heap, request, |_, _| Ok(())).unwrap()
    }

    fn actor(&self, name: &str) -> ObjectPtr<MgMob> {
        self.heap.find(format!("/Game/Cave.Cave:{name}")).unwrap()
    }

    fn add_perk(&mut self, name: &str, power: i32) {
        let mob = self.actor(name);
        let perk = self.heap.add_in(mob, MgPerk { power });
        self.heap[mob].perks.insert(0, perk);
    }

    fn remove(&mut self, name: &str) {
        self.actor(name).destroy(&mut self.heap);
    }

    fn names(&self) -> Vec<String> {
        let actors = self.level.actors_of::<MgMob>(&self.heap);
        actors.iter().map(|&it| self.heap.name_of(it).to_string()).collect()
    }

    fn save(&mut self) -> String {
        self.heap.save_package_with(self.package(), &Format::Json.into()).unwrap();
        fs::read_to_string(self.file()).unwrap()
    }
}

fn changed(base: &str, change: impl FnOnce(&mut Checkout)) -> String {
    let mut checkout = Checkout::of(base);
    change(&mut checkout);
    checkout.save()
}

fn git(folder: &Path, arguments: &str) -> std::process::Output {
    let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    let mut command = Command::new("git");
    command.env("GIT_CONFIG_GLOBAL", folder.join("none")).env_remove("GIT_DIR");
    command.args(identity).args(arguments.split(' ')).current_dir(folder).output().unwrap()
}

/// What `git merge-file` gives, if that is clean.
fn merge(base: &str, ours: &str, theirs: &str) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("base", base), ("ours", ours), ("theirs", theirs)] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let output = git(folder.path(), "merge-file -p ours base theirs");
    output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
}

/// Merges two changes of `base`, and checks that the result loads whole and saves as it is.
#[track_caller]
fn merged(
    base: &str,
    ours: impl FnOnce(&mut Checkout),
    theirs: impl FnOnce(&mut Checkout),
) -> Checkout {
    let text = merge(base, &changed(base, ours), &changed(base, theirs)).expect("a clean merge");
    let mut checkout = Checkout::of(&text);
    assert!(checkout.heap.load_report(checkout.package()).unwrap().is_empty());
    assert_eq!(checkout.save(), text);
    checkout
}

/// The lines of `old` that `new` lacks, if the others are in the same order.
fn lost_lines<'a>(old: &'a str, new: &str) -> Vec<&'a str> {
    let (old, new) = (Vec::from_iter(old.lines()), Vec::from_iter(new.lines()));
    let same = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let rest = old[same..].iter().rev().zip(new[same..].iter().rev());
    old[same..old.len() - rest.take_while(|(a, b)| a == b).count()].to_vec()
}

#[test]
fn two_new_actors_merge_and_keep_the_order_of_the_old_ones() {
    for old in [&[][..], &["B", "A"]] {
        let base = Checkout::with_actors(old).save();
        let checkout = merged(&base, |it| _ = it.spawn("C"), |it| _ = it.spawn("D"));
        let mut names = checkout.names();
        names[old.len()..].sort();
        assert_eq!(names, [old, &["C", "D"]].concat());
    }
}

#[test]
fn nearly_all_pairs_of_new_actors_merge() {
    let base = Checkout::with_actors(&["A", "B"]).save();
    let branches =
        Vec::from_iter((0..60).map(|n| changed(&base, |it| _ = it.spawn(&format!("N{n}")))));
    let clean = Vec::from_iter(branches.windows(2).filter_map(|it| merge(&base, &it[0], &it[1])));
    assert!(clean.len() >= 58, "{} of 59", clean.len());
    assert!(clean.iter().all(|text| Checkout::of(text).names().len() == 4));
}

#[test]
fn git_merges_two_branches_that_each_add_an_actor() {
    let mut checkout = Checkout::with_actors(&["A", "B"]);
    let (base, folder) = (checkout.save(), checkout.folder.path().to_owned());
    let run = |arguments| assert!(git(&folder, arguments).status.success(), "git {arguments}");
    ["init -q -b ours", "add .", "commit -q -m Base", "branch theirs"].into_iter().for_each(run);
    for (name, next) in [("C", "checkout -q theirs"), ("D", "merge -q --no-edit ours")] {
        fs::write(checkout.file(), changed(&base, |it| _ = it.spawn(name))).unwrap();
        ["commit -q -a -m Actor", next].into_iter().for_each(run);
    }
    let old = checkout.actor("A");
    checkout.heap.reload_package(checkout.package()).unwrap();
    assert_eq!((checkout.names().len(), checkout.actor("A")), (4, old));
}

#[test]
fn changes_of_different_actors_merge() {
    let base = Checkout::with_actors(&["A", "B", "C"]).save();
    let it = merged(&base, |it| it.add_perk("A", 1), |it| it.add_perk("B", 2));
    for (name, power) in [("A", 1), ("B", 2)] {
        let perk = it.heap[it.actor(name)].perks[0];
        assert_eq!(
            (it.heap[perk].power, it.heap.outer(perk)),
            (power, Some(it.actor(name).upcast()))
        );
    }
    assert_eq!(merged(&base, |it| it.remove("A"), |it| it.remove("B")).names(), ["C"]);
    assert_eq!(merged(&base, |it| it.remove("C"), |it| _ = it.spawn("D")).names(), ["A", "B", "D"]);
}

fn aim(checkout: &mut Checkout) {
    let (a, b) = (checkout.actor("A"), checkout.actor("B"));
    checkout.heap[b].target = a;
}

#[test]
fn a_new_reference_finds_an_actor_that_the_other_branch_renamed() {
    let base = Checkout::with_actors(&["A", "B"]).save();
    let it = merged(&base, |it| it.heap.rename(it.actor("A"), "Boss").unwrap(), aim);
    assert_eq!(it.heap[it.actor("B")].target, it.actor("Boss"));
}

#[test]
fn a_new_reference_to_an_actor_that_the_other_branch_removed_is_reported() {
    let base = Checkout::with_actors(&["A", "B"]).save();
    let text = merge(&base, &changed(&base, |it| it.remove("A")), &changed(&base, aim)).unwrap();
    let it = Checkout::of(&text);
    let kinds = it.heap.load_report(it.package()).unwrap().losses().map(|note| note.kind());
    assert_eq!(Vec::from_iter(kinds), [NoteKind::UnresolvedReference]);
    assert!(it.heap[it.actor("B")].target.is_null());
}

#[test]
fn a_change_touches_only_its_own_lines() {
    let mut checkout = Checkout::with_actors(&["A", "B", "C"]);
    ["A", "B", "C"].iter().for_each(|name| checkout.add_perk(name, 0));
    let base = checkout.save();

    checkout.remove("A");
    let without = checkout.save();
    assert_eq!(lost_lines(&without, &base), [""; 0]);
    checkout.spawn("D");
    let with = checkout.save();
    assert_eq!(lost_lines(&without, &with), [""; 0]);
    checkout.heap.rename(checkout.actor("B"), "Boss").unwrap();
    assert_eq!(lost_lines(&with, &checkout.save()), ["\t\t\t\"name\": \"B\","]);
}

#[test]
fn keys_and_order_last_through_both_formats() {
    let mut checkout = Checkout::with_actors(&["C", "A", "B"]);
    checkout.add_perk("A", 1);
    checkout.heap.rename(checkout.actor("B"), "Boss").unwrap();
    let keys = |it: &Checkout| {
        let perk = it.heap[it.actor("A")].perks[0];
        (it.heap.key_of(perk), it.heap.key_of(it.actor("Boss")), it.names())
    };
    let text = checkout.save();
    let binary = checkout.heap.save(checkout.package(), Format::Binary).unwrap();
    let convert =
        |file: &[u8], format| Archive::parse(file, Limits::new()).unwrap().convert(format).unwrap();
    assert_eq!(convert(&binary, Format::Json), text.as_bytes());
    for file in
        [text.clone().into_bytes(), convert(text.as_bytes(), Format::Binary), binary.clone()]
    {
        let mut other = Checkout::with_actors(&[]);
        other.save();
        fs::write(other.file(), file).unwrap();
        other.heap.reload_package(other.package()).unwrap();
        assert_eq!(keys(&other), keys(&checkout));
        assert_eq!(other.heap.save(other.package(), Format::Binary).unwrap(), binary);
    }
}

#[test]
fn a_reload_follows_keys_when_two_actors_swap_names() {
    let mut checkout = Checkout::with_actors(&["A", "B"]);
    let (base, old) = (checkout.save(), [checkout.actor("A"), checkout.actor("B")]);
    let swapped = changed(&base, |it| {
        for (from, to) in [("A", "X"), ("B", "A"), ("X", "B")] {
            it.heap.rename(it.actor(from), to).unwrap();
        }
    });
    fs::write(checkout.file(), &swapped).unwrap();
    checkout.heap.reload_package(checkout.package()).unwrap();
    assert_eq!([checkout.actor("B"), checkout.actor("A")], old);
    assert_eq!(checkout.save(), swapped);
}

#[test]
fn git_merges_the_first_overrides_of_different_fields_of_one_actor() {
    const PATHS: [&str; 6] =
        ["speed", "stats.armor", "stats.luck", "vitals.hp", "vitals.mana", "bonus.luck"];
    let mut it = Project::new(Format::Json);
    it.restart();
    let folder = it.folder.path().to_owned();
    let run =
        |arguments: &str| assert!(git(&folder, arguments).status.success(), "git {arguments}");
    ["init -q -b base", "add .", "commit -q -m Base"].into_iter().for_each(run);
    for path in PATHS {
        run(&format!("checkout -q -b {path} base"));
        it.set("A", path, 55);
        it.restart();
        run("commit -q -a -m Override");
    }
    for (at, ours) in PATHS.into_iter().enumerate() {
        for theirs in &PATHS[..at] {
            run(&format!("checkout -q --detach {ours}"));
            run(&format!("merge -q --no-edit {theirs}"));
            it.reopen();
            assert!(it.heap.load_package("/Game/Cave").unwrap().report.is_empty());
            let placed = it.mob("A");
            assert_eq!((it.get("A", ours), it.get("A", theirs)), (55, 55));
            assert_eq!(it.heap.overrides(placed).len(), 2);
            it.assert_saves_as_it_is("Cave");
        }
    }
}
