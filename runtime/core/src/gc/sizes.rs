//! The memory that objects own outside their slots, for pacing.
//!
//! Allocation and writes measure nothing. They put the object in a queue, and `tick_gc` measures from
//! the queues. Work is counted in *visits*, of one value each. A queue earns visits as game time
//! passes, and as it finds new memory, which cost the program more to fill than it costs to measure.
//!
//! Each class has its own queues, so that many small objects do not delay a few large ones of another
//! class. While a queue is behind, its new objects and those that grew before also join a
//! [`Cause::Recent`] queue, so that they do not wait for the rest of their own class.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use foldhash::HashMap;

use super::Budget;
use crate::reflect::Sizer;
use crate::store::{
    Bitmap, ClassTraits, ObjectRef, PAGE_WORDS, SideArray, Store, Watch, slots_in, word_and_bit,
};

/// Adds what an object owns. Only the heap knows of the hook that is part of that.
pub(crate) type Measure = fn(ObjectRef<'_>, &mut Sizer);

/// The values that may be looked at in a second of game time: about 0.3% of it.
const VISITS_PER_SECOND: f64 = 240_000.0;

/// The least time that a tick counts as, so that measuring goes on while the game's time stands still.
const SHORTEST_TICK: Duration = Duration::from_nanos(500);

/// The most visits that a queue can save up.
const MOST_CREDIT: f64 = 8192.0;

/// Finding this many new bytes pays for a visit. For an object that owns less, the size
/// of its slot is a good enough estimate.
const BYTES_PER_CREDIT: f64 = 32.0;

/// An object that cannot be sampled, such as a tree of boxes or an adapted value, may take more visits
/// than a queue can save up. It is then left alone until this many times as many have been earned.
const COOLDOWN_FACTOR: f64 = 32.0;

/// The visits that a cycle spends on the dead of one class. The rest count as their average.
const VISITS_FOR_THE_DEAD: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cause {
    New,
    Written,
    /// One of the above, since the last tick. This queue drops what it cannot afford, so it never lags.
    Recent,
}

/// The bitmap words of one class that have objects to measure for one cause.
struct Queue {
    cause: Cause,
    words: VecDeque<usize>,
    /// The word that is under way, and its slots that are left.
    current: (usize, u64),
    /// The visits that it may still make. A large object leaves it in debt.
    credit: f64,
    is_active: bool,
    /// Whether the last measuring left objects in it.
    is_behind: bool,
}

/// What a cycle has seen of the unmeasured dead of one class.
#[derive(Default)]
struct Sample {
    objects: usize,
    bytes: usize,
    visits: usize,
}

#[derive(Default)]
pub(crate) struct Sizes {
    /// Nothing is queued or watched before the first `tick_gc`.
    is_started: bool,
    /// A buffer for `Store::take_filled`. It is empty between calls.
    filled: Vec<(usize, u64)>,
    /// By slot, as last measured.
    bytes: SideArray<usize>,
    nonzero: Bitmap,
    /// Objects that have not been written since they were measured.
    up_to_date: Bitmap,
    /// Objects that have not been written since they were made, or since they were seen to grow.
    likely_to_grow: Bitmap,
    /// By cause: the slots in the queues' words.
    queued: [Bitmap; 3],
    /// Unmeasured objects that were there when the last whole cycle began. What they turn out to own
    /// is not growth.
    old: Bitmap,
    queues: Vec<Queue>,
    /// By class index and cause: the place in `queues`.
    places: HashMap<(usize, Cause), usize>,
    active: VecDeque<usize>,
    /// The game time since the last measuring.
    elapsed: Duration,
    /// The visits that game time has earned so far.
    clock: f64,
    /// By slot: the `clock` until which a costly object is not measured again.
    cooldowns: HashMap<u32, f64>,
    total: u64,
    /// The highest total since the last cycle began. A buffer that shrinks and grows back is no growth.
    peak: u64,
    grown: u64,
    /// What the last measuring would probably have found, had it not run out of time.
    expected: u64,
    /// By class index.
    dead: Vec<Sample>,
}

impl Sizes {
    /// Whether anything can have been recorded.
    pub(super) fn is_started(&self) -> bool {
        self.is_started
    }

    /// What all objects owned when they were last measured.
    pub(super) fn total(&self) -> u64 {
        self.total
    }

    /// A running count of growth, with a guess at what measuring has had no time for.
    pub(super) fn grown(&self) -> u64 {
        self.grown + self.expected
    }

    /// What the slot's object owns, if that is known without measuring it.
    pub(super) fn known(&self, index: u32) -> Option<usize> {
        self.up_to_date.contains(index).then(|| self.bytes.get(index))
    }

    pub(crate) fn tick(&mut self, time: Duration) {
        self.elapsed = self.elapsed.saturating_add(time.max(SHORTEST_TICK));
    }

    /// The slot's object is about to change.
    pub(crate) fn note_write(&mut self, store: &Store, index: u32) {
        let (word, bit) = word_and_bit(index);
        self.up_to_date.remove(index);
        self.old.remove(index);
        self.enqueue(store, word, bit, Cause::Written);
        if self.likely_to_grow.remove(index) {
            self.enqueue_recent(store, word, bit, Cause::Written);
        }
    }

    pub(super) fn cycle_started(&mut self, store: &mut Store, young: bool) {
        self.enqueue_new(store);
        if !young {
            self.old.clone_from(&self.queued[Cause::New as usize]);
        }
        // What waits to be measured was allocated before this cycle, and must not hurry it.
        let waiting = if young { self.expected } else { 0 };
        (self.peak, self.grown, self.expected) = (self.total + waiting, self.grown + waiting, 0);
        self.dead.clear();
    }

    fn enqueue(&mut self, store: &Store, word: usize, mask: u64, cause: Cause) {
        let queued = &mut self.queued[cause as usize];
        let was_queued = queued.word(word) != 0;
        queued.insert_word(word, mask);
        let Some(class) = store.page_class(word / PAGE_WORDS).filter(|_| !was_queued) else {
            return;
        };
        let place = *self.places.entry((class.index(), cause)).or_insert_with(|| {
            let (words, current, credit) = (VecDeque::new(), (0, 0), MOST_CREDIT);
            self.queues.push(Queue {
                cause,
                words,
                current,
                credit,
                is_active: false,
                is_behind: false,
            });
            self.queues.len() - 1
        });
        let queue = &mut self.queues[place];
        queue.words.push_back(word);
        if !std::mem::replace(&mut queue.is_active, true) {
            self.active.push_back(place);
        }
    }

    /// Queues slots as recent too, if their queue for `cause` would keep them waiting.
    fn enqueue_recent(&mut self, store: &Store, word: usize, mask: u64, cause: Cause) {
        let class = store.page_class(word / PAGE_WORDS);
        let place = class.and_then(|class| self.places.get(&(class.index(), cause)));
        if place.is_some_and(|&place| self.queues[place].is_behind) {
            self.enqueue(store, word, mask, Cause::Recent);
        }
    }

    fn add_new(&mut self, store: &mut Store, word: usize, mask: u64) {
        let mask = mask & store.existing(word);
        if mask != 0 {
            store.watches.arm_word(word, mask, Watch::Size);
            self.likely_to_grow.insert_word(word, mask);
            self.enqueue(store, word, mask, Cause::New);
            self.enqueue_recent(store, word, mask, Cause::New);
        }
    }

    fn enqueue_new(&mut self, store: &mut Store) {
        let mut filled = std::mem::take(&mut self.filled);
        store.take_filled(&mut filled);
        if self.is_started {
            for &(word, mask) in &filled {
                self.old.remove_word(word, mask);
                self.add_new(store, word, mask);
            }
        }
        filled.clear();
        self.filled = filled;
    }

    fn start(&mut self, store: &mut Store) {
        self.is_started = true;
        for word in 0..store.page_count() * PAGE_WORDS {
            if store.page_traits(word / PAGE_WORDS).contains(ClassTraits::OWNS_MEMORY) {
                self.add_new(store, word, u64::MAX);
            }
        }
        self.old.clone_from(&self.queued[Cause::New as usize]);
    }

    /// Measures for up to `time`. Returns the time that it took, and the bytes that were found in
    /// objects older than the last whole cycle.
    pub(super) fn measure(
        &mut self,
        store: &mut Store,
        measure: Measure,
        time: Duration,
    ) -> (Duration, u64) {
        if !self.is_started {
            self.start(store);
        }
        self.enqueue_new(store);
        let income = std::mem::take(&mut self.elapsed).as_secs_f64() * VISITS_PER_SECOND;
        self.clock += income;
        let share = income / self.active.len() as f64;
        let mut can_work = false;
        for &place in &self.active {
            let credit = &mut self.queues[place].credit;
            *credit = (*credit + share).min(MOST_CREDIT);
            can_work |= *credit > 0.0;
        }
        self.expected = 0;
        if !can_work {
            return (Duration::ZERO, 0);
        }
        let (start, mut old_bytes) = (Instant::now(), 0);
        let budget = &mut Budget::new(start, time);
        for _ in 0..self.active.len() {
            // When time runs out, the next tick starts with the next queue.
            self.active.rotate_left(1);
            let place = self.active[self.active.len() - 1];
            old_bytes += self.work_on(place, store, measure, budget);
            if budget.is_spent() {
                break;
            }
        }
        self.active.retain(|&place| {
            let queue = &mut self.queues[place];
            queue.is_active = !queue.words.is_empty() || queue.current.1 != 0;
            queue.is_behind = queue.is_active;
            queue.is_active
        });
        (start.elapsed(), old_bytes)
    }

    fn work_on(
        &mut self,
        place: usize,
        store: &mut Store,
        measure: Measure,
        budget: &mut Budget,
    ) -> u64 {
        // Objects that are queued again meanwhile wait for the next tick.
        let mut words_left = self.queues[place].words.len();
        let (mut objects, mut growth, mut old_bytes) = (0, 0, 0);
        while self.queues[place].credit > 0.0 && !budget.is_spent() {
            let queue = &mut self.queues[place];
            queue.current.1 &= store.existing(queue.current.0);
            let (word, mask) = queue.current;
            let Some(index) = slots_in(word, mask).next() else {
                let Some(word) = queue.words.pop_front_if(|_| words_left > 0) else { break };
                let mask = self.queued[queue.cause as usize].remove_word(word, u64::MAX);
                queue.current = (word, mask & !self.up_to_date.word(word));
                words_left -= 1;
                budget.charge_overhead(1);
                continue;
            };
            queue.current.1 &= mask - 1;
            let (found, visits) = self.measure_one(store, measure, index);
            if visits as f64 > MOST_CREDIT {
                self.cooldowns.insert(index, self.clock + visits as f64 * COOLDOWN_FACTOR);
            }
            if found > 0 {
                self.likely_to_grow.insert(index);
            }
            if self.old.remove(index) {
                self.peak += found;
                old_bytes += found;
            }
            (objects, growth) = (objects + 1, growth + found);
            self.grown += self.total.saturating_sub(self.peak);
            self.peak = self.peak.max(self.total);
            self.queues[place].credit +=
                found as f64 / BYTES_PER_CREDIT - (visits as f64).min(MOST_CREDIT);
            budget.charge(visits);
        }
        let queue = &mut self.queues[place];
        if queue.cause == Cause::Recent && queue.credit <= 0.0 {
            let queued = &mut self.queued[Cause::Recent as usize];
            queue.words.drain(..).for_each(|word| _ = queued.remove_word(word, u64::MAX));
            queue.current.1 = 0;
        }
        if budget.is_spent() && queue.cause == Cause::New && objects > 0 {
            let queued = &self.queued[Cause::New as usize];
            let known = |word| self.old.word(word) | self.up_to_date.word(word);
            let left = |&word: &usize| queued.word(word) & store.existing(word) & !known(word);
            let left: u64 = queue.words.iter().map(|word| u64::from(left(word).count_ones())).sum();
            self.expected = growth / objects * left;
        }
        old_bytes
    }

    /// Returns by how much the object has grown, and the work that it took.
    fn measure_one(&mut self, store: &mut Store, measure: Measure, index: u32) -> (u64, usize) {
        let (word, bit) = word_and_bit(index);
        if self.cooldowns.get(&index).is_some_and(|&until| self.clock < until) {
            self.enqueue(store, word, bit, Cause::Written);
            return (0, 1);
        }
        self.cooldowns.remove(&index);
        store.watches.arm(index, Watch::Size);
        let mut sizer = Sizer::estimating();
        store.object(store.id_at(index), true).inspect(|&object| measure(object, &mut sizer));
        if sizer.can_change_unseen() {
            self.enqueue(store, word, bit, Cause::Written);
        } else {
            self.up_to_date.insert(index);
        }
        let (before, now) = (self.bytes.get(index), sizer.bytes());
        if now != before {
            self.bytes.set(index, now);
            self.nonzero.insert(index);
            self.total = self.total - before as u64 + now as u64;
        }
        (now.saturating_sub(before) as u64, sizer.visits().max(1))
    }

    /// Forgets objects that have died. Returns what they had been counted as.
    pub(super) fn forget(&mut self, word: usize, mask: u64) -> u64 {
        let bytes = self.recorded(word, mask) as u64;
        let nonzero = self.nonzero.remove_word(word, mask);
        if nonzero != 0 {
            let page = word / PAGE_WORDS;
            self.bytes.reset(word, nonzero);
            if (page * PAGE_WORDS..(page + 1) * PAGE_WORDS).all(|word| self.nonzero.word(word) == 0)
            {
                self.bytes.release(page);
            }
        }
        if !self.cooldowns.is_empty() {
            slots_in(word, mask).for_each(|index| _ = self.cooldowns.remove(&index));
        }
        self.total -= bytes;
        self.peak -= bytes;
        self.old.remove_word(word, mask);
        self.up_to_date.remove_word(word, mask);
        bytes
    }

    /// What the selected objects were last measured to own.
    pub(super) fn recorded(&self, word: usize, mask: u64) -> usize {
        slots_in(word, mask & self.nonzero.word(word)).map(|index| self.bytes.get(index)).sum()
    }

    /// The selected objects whose record can be trusted.
    pub(super) fn up_to_date(&self, word: usize, mask: u64) -> u64 {
        mask & self.up_to_date.word(word)
    }

    /// What these dead objects own, for the statistics.
    pub(super) fn measure_dead(
        &mut self,
        store: &mut Store,
        measure: Measure,
        (word, mut mask): (usize, u64),
        budget: &mut Budget,
    ) -> usize {
        let Some(class) = store.page_class(word / PAGE_WORDS) else { return 0 };
        if self.dead.len() <= class.index() {
            self.dead.resize_with(class.index() + 1, Sample::default);
        }
        let sample = &mut self.dead[class.index()];
        let before = sample.bytes;
        while let Some(index) =
            slots_in(word, mask).next().filter(|_| sample.visits < VISITS_FOR_THE_DEAD)
        {
            mask &= mask - 1;
            let mut sizer = Sizer::estimating();
            store.dead_object(index).inspect(|object| measure(object.shared(), &mut sizer));
            sample.objects += 1;
            sample.bytes += sizer.bytes();
            sample.visits += sizer.visits().max(1);
            budget.charge_overhead(sizer.visits());
        }
        sample.bytes - before + sample.bytes * mask.count_ones() as usize / sample.objects.max(1)
    }
}
