//! The timers of a campaign's soldiers, and the subsystem of its world. Time is in quarter seconds.

use fastrand::Rng;
use uobject::Result;
use uobject::prelude::*;
use uobject::world::get_subsystem;

use super::project::ensure;

const BEAT: u32 = 3;

pub fn seconds(quarters: u32) -> f32 {
    quarters as f32 / 4.0
}

#[uclass(extends = World)]
pub struct LifeWorld {}

#[uclass(extends = WorldSubsystem)]
pub struct LifeWar {
    #[uproperty(save_game)]
    seconds: f32,
    #[uproperty(save_game)]
    alarms: u32,
}

#[uclass]
impl LifeWar {
    #[ufunction(override)]
    fn should_create(&self, heap: &Heap, owner: ObjectPtr<Object>) -> bool {
        heap.cast::<LifeWorld>(owner).is_some()
    }

    #[ufunction(override)]
    fn tick(&mut self, delta_seconds: f32) {
        self.seconds += delta_seconds;
    }

    pub fn expect(heap: &Heap, world: ObjectPtr<World>, expected: War) -> Result<()> {
        let found = get_subsystem(heap, world.upcast(), SubclassOf::of::<Self>());
        let found = heap.cast::<Self>(found).map(|it| (heap[it].seconds, heap[it].alarms));
        let is_right = found == Some((seconds(expected.quarters), expected.alarms));
        ensure(is_right, || format!("the war is {found:?}, and should be {expected:?}"))
    }
}

/// The model of a [`LifeWar`].
#[derive(Clone, Copy, Debug, Default)]
pub struct War {
    pub quarters: u32,
    alarms: u32,
}

/// It beats from when its soldier begins play, and has an alarm.
#[uclass]
pub struct LifeWatch {
    #[uproperty(save_game)]
    beats: u32,
    #[uproperty(save_game)]
    alarm: TimerHandle,
    beat: TimerHandle,
}

#[uclass]
impl LifeWatch {
    #[ufunction]
    pub fn wind(this: ObjectPtr<Self>, heap: &mut Heap) {
        let world = heap.world_of(this).unwrap();
        heap[this].beat = world.set_looping_timer(heap, this, Self::FN_COUNT, seconds(BEAT));
    }

    #[ufunction]
    fn count(&mut self) {
        self.beats += 1;
    }

    #[ufunction]
    fn ring(this: ObjectPtr<Self>, heap: &mut Heap) {
        let war = heap.world_of(this).unwrap().subsystem::<LifeWar>(heap);
        heap[war].alarms += 1;
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Alarm {
    Set { quarters: u32 },
    Pause(bool),
    Clear,
}

impl Alarm {
    pub fn random(rng: &mut Rng) -> Self {
        match rng.u8(..6) {
            0 => Self::Clear,
            1 | 2 => Self::Pause(rng.bool()),
            _ => Self::Set { quarters: rng.u32(..20) },
        }
    }
}

/// The model of a [`LifeWatch`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Watch {
    age: u32,
    /// The time that is left, and whether it is paused.
    alarm: Option<(u32, bool)>,
}

impl Watch {
    pub fn of(heap: &Heap, watch: ObjectPtr<LifeWatch>) -> Self {
        let (world, LifeWatch { beats, alarm, beat }) =
            (heap.world_of(watch).unwrap(), &heap[watch]);
        let left = |timer| world.timer_time_left(heap, timer).map(|it| (it * 4.0) as u32);
        let age = left(*beat).map_or(u32::MAX, |left| (beats + 1) * BEAT - left);
        Self { age, alarm: left(*alarm).map(|left| (left, world.is_timer_paused(heap, *alarm))) }
    }

    pub fn wait(&mut self, quarters: u32, war: &mut War) {
        self.age += quarters;
        match &mut self.alarm {
            Some((left, false)) if *left > quarters => *left -= quarters,
            Some((_, false)) => (self.alarm, war.alarms) = (None, war.alarms + 1),
            _ => {}
        }
    }

    pub fn change(
        &mut self,
        heap: &mut Heap,
        watch: ObjectPtr<LifeWatch>,
        how: Alarm,
    ) -> Result<()> {
        let (world, timer) = (heap.world_of(watch).unwrap(), heap[watch].alarm);
        let was_waiting = match how {
            Alarm::Pause(true) => world.pause_timer(heap, timer),
            Alarm::Pause(false) => world.unpause_timer(heap, timer),
            Alarm::Set { .. } | Alarm::Clear => world.clear_timer(heap, timer),
        };
        ensure(was_waiting == self.alarm.is_some(), || format!("{how:?} gave {was_waiting}"))?;
        self.alarm = match how {
            Alarm::Set { quarters } => {
                heap[watch].alarm =
                    world.set_timer(heap, watch, LifeWatch::FN_RING, seconds(quarters));
                Some((quarters, false))
            }
            Alarm::Pause(is_paused) => self.alarm.map(|it| (it.0, is_paused)),
            Alarm::Clear => None,
        };
        Ok(())
    }
}
