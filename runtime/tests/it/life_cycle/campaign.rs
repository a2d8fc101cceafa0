//! A game with levels that is played, saved, patched and restored.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use fastrand::Rng;
use uobject::Result;
use uobject::prelude::*;

use super::project::{Project, ensure};
use super::timers::{self, Alarm, LifeWar, LifeWatch, LifeWorld, War, Watch};

#[uclass(extends = ActorComponent)]
pub struct LifeArmour {
    #[uproperty(save_game)]
    points: i32,
}

#[uclass(extends = Actor)]
pub struct LifeSoldier {
    #[uproperty(blueprint_read_only, meta(expose_on_spawn))]
    number: i32,
    #[uproperty]
    speed: i32,
    #[uproperty(default_subobject = LifeArmour)]
    armour: ObjectPtr<LifeArmour>,
    #[uproperty(save_game)]
    health: i32,
    #[uproperty(save_game)]
    target: ObjectPtr<LifeSoldier>,
    #[uproperty(save_game)]
    watched: WeakObjectPtr<LifeSoldier>,
    #[uproperty(default_subobject = LifeWatch)]
    watch: ObjectPtr<LifeWatch>,
    #[uproperty(save_game)]
    on_signal: MulticastDelegate,
}

#[uclass]
impl LifeSoldier {
    #[ufunction(override)]
    fn begin_play(this: ObjectPtr<Self>, heap: &mut Heap) {
        LifeWatch::wind(heap[this].watch, heap);
        this.set_tick_enabled(heap, false);
    }
}

/// The levels that have designs. The persistent level comes after them.
const MAPS: usize = 3;

#[derive(Clone, Copy, Debug)]
pub enum Step {
    Load {
        map: usize,
    },
    Unload {
        map: usize,
    },
    StreamOut {
        map: usize,
    },
    StreamIn {
        map: usize,
    },
    Spawn {
        level: usize,
    },
    Destroy {
        soldier: usize,
        ticks: bool,
    },
    Hurt {
        soldier: usize,
    },
    Rename {
        soldier: usize,
    },
    Aim {
        soldier: usize,
        at: usize,
    },
    /// Destroys its oldest armour, or gives it another.
    Rearm {
        soldier: usize,
        adds: bool,
    },
    Alarm {
        soldier: usize,
        alarm: Alarm,
    },
    Wait {
        quarters: u32,
    },
    Save(Format),
    Restore,
    /// Puts a soldier into a design or takes it out, renames the others and changes their speed. The
    /// game then starts again, and restores its save.
    Patch {
        map: usize,
        soldier: i32,
        format: Format,
    },
}

impl Step {
    pub fn random(rng: &mut Rng) -> Self {
        let (map, soldier) = (rng.usize(..MAPS), rng.usize(..24));
        let format = if rng.bool() { Format::Binary } else { Format::Json };
        match rng.u8(..125) {
            0..10 => Self::Load { map },
            10..12 => Self::Unload { map },
            12..20 => Self::StreamOut { map },
            20..30 => Self::StreamIn { map },
            30..38 => Self::Spawn { level: rng.usize(..=MAPS) },
            38..45 => Self::Destroy { soldier, ticks: rng.bool() },
            45..52 => Self::Hurt { soldier },
            52..56 => Self::Rename { soldier },
            56..66 => Self::Aim { soldier, at: rng.usize(..24) },
            66..74 => Self::Rearm { soldier, adds: rng.bool() },
            74..86 => Self::Save(format),
            86..94 => Self::Restore,
            100..115 => Self::Alarm { soldier, alarm: Alarm::random(rng) },
            115.. => Self::Wait { quarters: rng.u32(..10) },
            _ => Self::Patch { map, soldier: rng.i32(0..4), format },
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Soldier {
    health: i32,
    target: Option<i32>,
    armour: Vec<i32>,
    watch: Watch,
    /// The name that it was given in play.
    nickname: Option<String>,
}

impl Default for Soldier {
    fn default() -> Self {
        Self { health: 0, target: None, armour: vec![0], watch: Watch::default(), nickname: None }
    }
}

#[derive(Clone, Default)]
struct LevelState {
    is_out: bool,
    /// By number. That of a placed one is negative.
    soldiers: BTreeMap<i32, Soldier>,
    destroyed: BTreeSet<i32>,
}

#[derive(Default)]
pub struct Campaign {
    /// It is not valid once the project has been reopened.
    world: ObjectPtr<World>,
    /// The speed of each placed soldier, by map.
    designs: Vec<BTreeMap<i32, i32>>,
    levels: BTreeMap<usize, LevelState>,
    war: War,
    saved: Option<(BTreeMap<usize, LevelState>, War)>,
    /// All that have ever been given.
    nicknames: Vec<String>,
}

fn placed_number(map: usize, soldier: i32) -> i32 {
    -1 - 10 * map as i32 - soldier
}

impl Campaign {
    /// The soldiers that play, each with its level.
    fn playing(&self) -> Vec<(usize, i32)> {
        let loaded = self.levels.iter().filter(|(_, level)| !level.is_out);
        let all = loaded.flat_map(|(&map, level)| level.soldiers.keys().map(move |&it| (map, it)));
        all.filter(|&(map, it)| it > 0 || self.designs[map].contains_key(&it)).collect()
    }

    /// Whether a loaded level has the state of a soldier that its design has lost.
    fn has_unknown(&self) -> bool {
        let loaded = self.levels.values().filter(|level| !level.is_out);
        loaded.map(|level| level.soldiers.len()).sum::<usize>() > self.playing().len()
    }

    fn add_what_is_new_in_designs(&mut self) {
        for (&map, level) in self.levels.iter_mut().filter(|it| *it.0 < MAPS && !it.1.is_out) {
            for number in self.designs[map].keys().filter(|it| !level.destroyed.contains(it)) {
                level.soldiers.entry(*number).or_default();
            }
        }
    }

    fn wait(&mut self, heap: &mut Heap, quarters: u32) {
        self.world.tick(heap, timers::seconds(quarters));
        self.war.quarters += quarters;
        for (map, number) in self.playing() {
            let soldier = self.levels.get_mut(&map).unwrap().soldiers.get_mut(&number).unwrap();
            soldier.watch.wait(quarters, &mut self.war);
        }
    }

    fn forget_targets(&mut self, is_gone: impl Fn(i32) -> bool) {
        for soldier in self.levels.values_mut().flat_map(|level| level.soldiers.values_mut()) {
            soldier.target.take_if(|it| is_gone(*it));
        }
    }

    fn forget_level(&mut self, map: usize) {
        let gone = self.levels.remove(&map).unwrap_or_default().soldiers;
        self.forget_targets(|number| gone.contains_key(&number));
    }
}

impl Project {
    fn game_slot(&self) -> PathBuf {
        self.folder.path().join("campaign.sav")
    }

    fn mount_maps(&self, heap: &mut Heap) -> Result<()> {
        std::fs::create_dir_all(self.folder.path().join("maps"))?;
        heap.mount("/Maps", self.folder.path().join("maps"))
    }

    /// Has another heap change a design, as an editor would.
    fn patch(&mut self, map: usize, soldier: i32, format: Format) -> Result<()> {
        let (mut heap, number) = (Heap::new(), placed_number(map, soldier));
        self.mount_maps(&mut heap)?;
        let design = heap.load_object::<Level>(&format!("/Maps/Map{map}.Map{map}"))?;
        let speeds = &mut self.campaign.designs[map];
        if speeds.remove(&number).is_none() {
            // The name gives it the key that it had, if it has been there before.
            let request = NewObject::<LifeSoldier>::new().name(format!("Placed{soldier}"));
            let placed = design.spawn_actor_with(&mut heap, request, |_, _| Ok(()))?;
            heap[placed].number = number;
            speeds.insert(number, 0);
        }
        for placed in design.actors_of::<LifeSoldier>(&heap) {
            let Some(speed) = speeds.get_mut(&heap[placed].number) else {
                placed.destroy(&mut heap);
                continue;
            };
            *speed = self.model.fresh_number();
            heap[placed].speed = *speed;
            heap.rename(placed, format!("Renamed{speed}"))?;
        }
        heap.save_package_with(heap.package_of(design).unwrap(), &format.into())
    }

    /// Starts a game in this heap, and first makes the designs if there are none.
    fn start_campaign(&mut self) -> Result<()> {
        for map in self.campaign.designs.len()..MAPS {
            let mut heap = Heap::new();
            self.mount_maps(&mut heap)?;
            let package = heap.new_package(format!("/Maps/Map{map}"))?;
            let design =
                heap.create(NewObject::<Level>::new().outer(package).name(format!("Map{map}")))?;
            heap[package].assets.push(design.upcast());
            heap.save_package_with(package, &Format::Binary.into())?;
            self.campaign.designs.push(BTreeMap::new());
            (0..2).try_for_each(|soldier| self.patch(map, soldier, Format::Binary))?;
        }
        self.heap.mount("/Maps", self.folder.path().join("maps"))?;
        self.campaign.world = self.heap.add(LifeWorld::default()).upcast();
        self.campaign.war = War::default();
        self.heap.add_to_root(self.campaign.world);
        self.campaign.levels = BTreeMap::from([(MAPS, LevelState::default())]);
        Ok(())
    }

    fn loaded_level(&self, map: usize) -> Option<ObjectPtr<Level>> {
        let name = if map == MAPS { "persistent_level".into() } else { format!("Map{map}") };
        self.heap.cast(self.heap.find_child(self.campaign.world, name)?)
    }

    pub fn soldiers(&self) -> Vec<ObjectPtr<LifeSoldier>> {
        let world = Some(self.campaign.world).filter(|&it| self.heap.is_valid(it));
        world.map(|it| it.actors_of(&self.heap)).unwrap_or_default()
    }

    /// One of the soldiers that play: its level, its number and its actor.
    fn soldier(&self, index: usize) -> Option<(usize, i32, ObjectPtr<LifeSoldier>)> {
        let (map, number) = self.campaign.playing().into_iter().cycle().nth(index)?;
        Some((map, number, self.soldiers().into_iter().find(|&it| self.heap[it].number == number)?))
    }

    fn with_soldier(
        &mut self,
        index: usize,
        change: impl FnOnce(&mut Heap, ObjectPtr<LifeSoldier>, &mut Soldier) -> Result<()>,
    ) -> Result<()> {
        let Some((map, number, actor)) = self.soldier(index) else { return Ok(()) };
        let level = self.campaign.levels.get_mut(&map).unwrap();
        change(&mut self.heap, actor, level.soldiers.get_mut(&number).unwrap())
    }

    fn restore_campaign(&mut self) -> Result<()> {
        let Some(saved) = self.campaign.saved.clone() else { return Ok(()) };
        let options = LoadOptions::new().existing(self.campaign.world);
        let report = self.heap.load_file_with::<World>(self.game_slot(), &options)?.report;
        (self.campaign.levels, self.campaign.war) = saved;
        self.campaign.add_what_is_new_in_designs();
        let is_right = report.has_losses() == self.campaign.has_unknown();
        ensure(is_right, || format!("the restore reported {report:?}"))
    }

    pub fn campaign_step(&mut self, step: Step) -> Result<()> {
        if !self.heap.is_valid(self.campaign.world) {
            self.start_campaign()?;
        }
        let (world, number) = (self.campaign.world, self.model.fresh_number());
        let is_out = |map| self.campaign.levels.get(&map).map(|level| level.is_out);
        match step {
            Step::Load { map } if is_out(map) != Some(false) => {
                let design = self.heap.load_object(&format!("/Maps/Map{map}.Map{map}"))?;
                world.load_level(&mut self.heap, design)?;
                self.campaign.forget_level(map);
                self.campaign.levels.insert(map, LevelState::default());
            }
            Step::Unload { map } if let Some(level) = self.loaded_level(map) => {
                world.unload_level(&mut self.heap, level)?;
                self.campaign.forget_level(map);
            }
            Step::StreamOut { map } if let Some(level) = self.loaded_level(map) => {
                world.stream_out(&mut self.heap, level)?;
                self.campaign.levels.get_mut(&map).unwrap().is_out = true;
            }
            Step::StreamIn { map } if is_out(map) == Some(true) => {
                world.stream_in(&mut self.heap, format!("Map{map}"))?;
                self.campaign.levels.get_mut(&map).unwrap().is_out = false;
            }
            Step::Spawn { level: map } if let Some(level) = self.loaded_level(map) => {
                let soldier = level.spawn_actor::<LifeSoldier>(&mut self.heap)?;
                self.heap[soldier].number = number;
                self.campaign
                    .levels
                    .get_mut(&map)
                    .unwrap()
                    .soldiers
                    .insert(number, Soldier::default());
            }
            Step::Destroy { soldier, ticks }
                if let Some((map, number, actor)) = self.soldier(soldier) =>
            {
                actor.destroy(&mut self.heap);
                let level = self.campaign.levels.get_mut(&map).unwrap();
                level.soldiers.remove(&number);
                level.destroyed.insert(number);
                self.campaign.forget_targets(|it| it == number);
                if ticks {
                    self.campaign.wait(&mut self.heap, 1);
                }
            }
            Step::Hurt { soldier } => self.with_soldier(soldier, |heap, actor, soldier| {
                (heap[actor].health, soldier.health) = (number, number);
                if let Some(armour) = actor.find_component::<LifeArmour>(heap) {
                    (heap[armour].points, soldier.armour[0]) = (number, number);
                }
                Ok(())
            })?,
            Step::Rename { soldier } => {
                let name = format!("Nick{number}");
                self.campaign.nicknames.push(name.clone());
                self.with_soldier(soldier, |heap, actor, soldier| {
                    heap.rename(actor, soldier.nickname.insert(name))
                })?;
            }
            Step::Aim { soldier, at } if let Some((_, number, target)) = self.soldier(at) => {
                self.with_soldier(soldier, |heap, actor, soldier| {
                    (heap[actor].target, heap[actor].watched) = (target, target.into());
                    soldier.target = Some(number);
                    Ok(())
                })?;
            }
            Step::Rearm { soldier, adds } => {
                self.with_soldier(soldier, |heap, actor, soldier| {
                    if adds {
                        let armour = actor.add_component::<LifeArmour>(heap)?;
                        heap[armour].points = number;
                        soldier.armour.push(number);
                    } else if let Some(armour) = actor.find_component::<LifeArmour>(heap) {
                        armour.destroy(heap);
                        soldier.armour.remove(0);
                    }
                    Ok(())
                })?
            }
            Step::Alarm { soldier, alarm } => self
                .with_soldier(soldier, |heap, actor, soldier| {
                    soldier.watch.change(heap, heap[actor].watch, alarm)
                })?,
            Step::Wait { quarters } => self.campaign.wait(&mut self.heap, quarters),
            Step::Save(format) => {
                let options = SaveOptions::new(format).save_game().overwrite();
                self.heap.save_file(world, self.game_slot(), options)?;
                self.campaign.saved = Some((self.campaign.levels.clone(), self.campaign.war));
            }
            Step::Restore => self.restore_campaign()?,
            Step::Patch { map, soldier, format } => {
                self.patch(map, soldier, format)?;
                self.reopen()?;
                self.start_campaign()?;
                self.restore_campaign()?;
            }
            _ => {}
        }
        self.campaign.add_what_is_new_in_designs();
        Ok(())
    }

    pub fn expect_campaign(&self) -> Result<()> {
        let Self { heap, campaign, .. } = self;
        if !heap.is_valid(campaign.world) {
            return Ok(());
        }
        LifeWar::expect(heap, campaign.world, campaign.war)?;
        let number = |it: ObjectPtr<LifeSoldier>| {
            heap.get(it).filter(|it| !it.is_being_destroyed()).map(|it| it.number)
        };
        let observe = |actor: ObjectPtr<LifeSoldier>| {
            let it = &heap[actor];
            let points = |&part: &ObjectPtr<_>| heap[heap.cast::<LifeArmour>(part).unwrap()].points;
            let armour = it.components().iter().map(points).collect();
            let is_sound = it.is_playing()
                && !it.is_tick_enabled()
                && it.watched.get(heap).and_then(number) == number(it.target)
                && heap
                    .get(it.target)
                    .is_none_or(|_| heap.world_of(it.target) == Some(campaign.world));
            // Asking for the name of one that has none would generate one.
            let named = |name: &&String| heap.find_child(heap.outer(actor).unwrap(), name);
            let nickname = campaign.nicknames.iter().find(|it| named(it) == Some(actor.upcast()));
            let (nickname, watch) = (nickname.cloned(), Watch::of(heap, it.watch));
            let soldier =
                Soldier { health: it.health, target: number(it.target), armour, watch, nickname };
            (it.number, is_sound.then_some((it.speed, soldier)))
        };
        let mut found = Vec::from_iter(campaign.world.actors_of(heap).into_iter().map(observe));
        let playing = campaign.playing();
        let model = |&(map, number): &(usize, i32)| {
            let mut soldier = campaign.levels[&map].soldiers[&number].clone();
            soldier.target.take_if(|target| playing.iter().all(|it| it.1 != *target));
            (number, Some((if number < 0 { campaign.designs[map][&number] } else { 0 }, soldier)))
        };
        let mut expected = Vec::from_iter(playing.iter().map(model));
        [&mut found, &mut expected].into_iter().for_each(|all| all.sort_by_key(|it| it.0));
        ensure(found == expected, || {
            format!("the soldiers are {found:?}, and should be {expected:?}")
        })
    }
}
