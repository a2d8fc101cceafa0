//! A project with prefabs, for the tests of variants.

use std::fs;

use tempfile::TempDir;
use uobject::InstancedStruct;
use uobject::edit::Edit;
use uobject::prelude::*;

#[uclass(extends = ActorComponent, module = "Variants")]
pub struct VrVitals {
    #[uproperty(edit_anywhere, default = 100)]
    pub hp: i32,
    #[uproperty(edit_anywhere)]
    pub mana: i32,
}

#[uclass(default_to_instanced, edit_inline_new, module = "Variants")]
pub struct VrRule {
    #[uproperty(edit_anywhere)]
    pub power: i32,
    #[uproperty(edit_anywhere)]
    pub range: i32,
}

#[uclass(extends = VrRule, module = "Variants")]
pub struct VrFireRule {}

#[ustruct(module = "Variants")]
pub struct VrStats {
    #[uproperty(edit_anywhere)]
    pub armor: i32,
    #[uproperty(edit_anywhere)]
    pub luck: i32,
}

#[uclass(extends = Actor, blueprintable, module = "Variants")]
pub struct VrMob {
    #[uproperty(edit_anywhere)]
    pub speed: i32,
    #[uproperty(edit_defaults_only)]
    pub tier: i32,
    #[uproperty(edit_anywhere)]
    pub stats: VrStats,
    #[uproperty(edit_anywhere)]
    pub bonus: InstancedStruct,
    #[uproperty(edit_anywhere, default_subobject = VrVitals)]
    pub vitals: ObjectPtr<VrVitals>,
    #[uproperty(edit_anywhere)]
    pub rules: Vec<ObjectPtr<VrRule>>,
    #[uproperty(edit_anywhere)]
    pub watched: WeakObjectPtr<VrRule>,
}

#[uclass(extends = VrMob, module = "Variants")]
pub struct VrBoss {}

#[uclass(extends = DataAsset, module = "Variants")]
pub struct VrNote {
    #[uproperty]
    pub about: ObjectPtr<Object>,
}

pub const FORMATS: [Format; 2] = [Format::Json, Format::Binary];

/// A content folder, and the present run of the editor.
pub struct Project {
    pub heap: Heap,
    pub folder: TempDir,
    format: Format,
}

impl Project {
    pub fn empty(format: Format) -> Self {
        let mut project = Self { heap: Heap::new(), folder: TempDir::new().unwrap(), format };
        project.reopen();
        project
    }

    /// Goblin has three rules, Elite is a variant of it, and the level Cave has an Elite.
    pub fn new(format: Format) -> Self {
        let mut it = Self::empty(format);
        let goblin = it.asset("Goblin", NewObject::<VrMob>::new().as_template());
        it.heap[goblin].speed = 777;
        it.heap[goblin].bonus = InstancedStruct::untyped(VrStats { armor: 1, luck: 2 });
        [1, 2, 3].into_iter().for_each(|power| it.add_rule(goblin, VrRule { power, range: 0 }));
        let elite = it.asset("Elite", NewObject::from_template(goblin).as_template());
        let cave = it.asset("Cave", NewObject::<Level>::new());
        let request = NewObject::from_template(elite).name("A");
        cave.spawn_actor_with(&mut it.heap, request, |_, _| Ok(())).unwrap();
        it
    }

    /// The same, where Elite has an override of each kind.
    pub fn with_overrides(format: Format) -> Self {
        let mut it = Self::new(format);
        let elite = it.mob("Elite");
        for (path, value) in [
            ("stats.armor", 5),
            ("bonus.luck", 6),
            ("vitals.hp", 7),
            ("rules[2].range", 8),
            ("tier", 0),
        ] {
            it.heap.edit_property(elite, path, value).unwrap();
        }
        it.edit("Elite", "rules[0]", Edit::Remove);
        it.add_rule(elite, VrRule { power: 9, range: 0 });
        it.edit("Elite", "rules[2]", Edit::MoveTo(1));
        it
    }

    pub fn asset<T: UClass>(&mut self, name: &str, request: NewObject<T>) -> ObjectPtr<T> {
        let package = self.heap.new_package(format!("/Game/{name}")).unwrap();
        let asset = self.heap.create(request.outer(package).name(name)).unwrap();
        let object = self.heap.cast(asset).unwrap();
        self.heap[package].assets.push(object);
        asset
    }

    pub fn add_rule(&mut self, mob: ObjectPtr<VrMob>, rule: VrRule) {
        let rule = self.heap.add_in(mob, rule);
        self.heap.edit(mob, "rules", Edit::Push(uobject::Value::new(rule))).unwrap();
    }

    pub fn edit(&mut self, name: &str, path: &str, edit: Edit) {
        let mob = self.mob(name);
        self.heap.edit(mob, path, edit).unwrap();
    }

    pub fn set(&mut self, name: &str, path: &str, value: i32) {
        self.edit(name, path, Edit::Set(uobject::Value::new(value)));
    }

    /// An asset, or for `A` the placed actor.
    pub fn mob(&mut self, name: &str) -> ObjectPtr<VrMob> {
        let path =
            if name == "A" { "/Game/Cave.Cave:A".into() } else { format!("/Game/{name}.{name}") };
        self.heap.load_object(&path).unwrap()
    }

    pub fn package(&mut self, name: &str) -> ObjectPtr<Package> {
        self.heap.load_package(&format!("/Game/{name}")).unwrap().root
    }

    pub fn rules(&mut self, name: &str) -> Vec<(i32, i32)> {
        let mob = self.mob(name);
        assert!(self.heap[mob].rules.iter().all(|&it| self.heap.outer(it) == Some(mob.upcast())));
        self.heap[mob].rules.iter().map(|&it| (self.heap[it].power, self.heap[it].range)).collect()
    }

    pub fn get(&mut self, name: &str, path: &str) -> i32 {
        let mob = self.mob(name);
        *self.heap.property::<i32>(mob, path).unwrap()
    }

    pub fn save(&mut self) {
        self.heap.save_dirty_packages_with(&self.format.into()).unwrap();
    }

    pub fn reopen(&mut self) {
        self.heap = Heap::new();
        self.heap.mount("/Game", &self.folder).unwrap();
    }

    pub fn restart(&mut self) {
        self.save();
        self.reopen();
    }

    /// Changes the files in another run of the editor.
    pub fn elsewhere(&mut self, change: impl FnOnce(&mut Self)) {
        let heap = std::mem::take(&mut self.heap);
        self.reopen();
        change(self);
        self.save();
        self.heap = heap;
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.folder.path().join(format!("{name}.uobj"))
    }

    pub fn file(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn replace(&self, name: &str, from: &str, to: &str) {
        let text = String::from_utf8(self.file(name)).unwrap();
        assert!(text.contains(from), "{text}");
        fs::write(self.path(name), text.replace(from, to)).unwrap();
    }

    #[track_caller]
    pub fn assert_saves_as_it_is(&mut self, name: &str) {
        let (package, before) = (self.package(name), self.file(name));
        self.heap.save_package(package).unwrap();
        assert_eq!(String::from_utf8_lossy(&self.file(name)), String::from_utf8_lossy(&before));
        assert_eq!(self.file(name), before);
    }
}
