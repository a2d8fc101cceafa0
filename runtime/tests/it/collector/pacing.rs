//! `tick_gc`, requests and settings.

use super::*;

#[test]
fn a_cycle_starts_when_its_time_has_come() {
    let mut heap = Heap::new();
    heap.gc_settings_mut().marking_time_limit = Duration::MAX;
    let dead = node(&mut heap);
    assert!((0..59).all(|_| heap.tick_gc(Duration::from_secs(1)).is_none()));
    assert!(
        heap.tick_gc(f32::NAN).is_none() && heap.tick_gc(-5.0).is_none() && heap.is_valid(dead)
    );
    assert_eq!(heap.tick_gc(1.0).map(|stats| stats.freed), Some(1));
    assert!(heap.tick_gc(1.0).is_none());
}

#[test]
fn a_fast_allocator_cannot_outrun_the_smallest_steps() {
    let mut heap = Heap::new();
    let settings = heap.gc_settings_mut();
    (settings.marking_time_limit, settings.purge_time_limit) = (Duration::ZERO, Duration::ZERO);
    settings.min_growth_bytes = 0;
    let kept = rooted_chain(&mut heap, 2000);
    let mut cycles = 0;
    for _ in 0..200 {
        chain(&mut heap, 500);
        cycles += usize::from(heap.tick_gc(0.0).is_some());
        assert!(heap.len() < 5 * kept.len(), "{} objects", heap.len());
    }
    assert!(cycles > 10 && count_valid(&heap, &kept) == kept.len());
}

#[test]
fn young_cycles_free_new_garbage_without_marking_the_old_and_leave_old_garbage_to_whole_ones() {
    let mut heap = Heap::new();
    let settings = heap.gc_settings_mut();
    (settings.marking_time_limit, settings.min_growth_bytes) = (Duration::MAX, 0);
    let old = rooted_chain(&mut heap, 4000);
    assert!(!heap.tick_gc(0.0).unwrap().young);

    let new = chain(&mut heap, 1000);
    heap[old[3000]].next = new[990];
    let stats = heap.tick_gc(0.0).unwrap();
    assert!(stats.young && stats.freed == 990 && stats.scanned == 11, "{stats:?}");

    let whole_cycle = |heap: &mut Heap| {
        chain(heap, 1000);
        heap.tick_gc(0.0).is_some_and(|stats| !stats.young)
    };
    assert!(heap.is_valid(old[3999]) && (0..40).any(|_| whole_cycle(&mut heap)));
    assert_eq!(heap.len(), 3011);

    heap.gc_settings_mut().young_cycles = false;
    chain(&mut heap, 1000);
    assert!(heap.tick_gc(0.0).is_none());
}

#[test]
fn a_burst_of_allocation_brings_a_whole_cycle_only_if_it_survives_a_young_one() {
    let mut heap = Heap::new();
    heap.gc_settings_mut().set_time_limit(Duration::MAX);
    heap.gc_settings_mut().min_growth_bytes = 0;
    rooted_chain(&mut heap, 4000);
    assert!(!heap.tick_gc(0.0).unwrap().young);

    chain(&mut heap, 6000);
    assert!(heap.tick_gc(0.0).unwrap().young && heap.tick_gc(0.0).is_none());
    rooted_chain(&mut heap, 6000);
    assert!(heap.tick_gc(0.0).unwrap().young && !heap.tick_gc(0.0).unwrap().young);
}

#[test]
fn a_request_only_asks() {
    let mut heap = Heap::new();
    heap.gc_settings_mut().marking_time_limit = Duration::ZERO;
    rooted_chain(&mut heap, 10);
    let dead = node(&mut heap);
    heap.request_collection();
    assert!(heap.is_valid(dead) && !heap.is_collecting());
    assert!(heap.tick_gc(0.0).is_none() && heap.is_collecting());
    while heap.tick_gc(0.0).is_none() {}
    assert!(!heap.is_valid(dead) && heap.tick_gc(0.0).is_none() && !heap.is_collecting());

    let dead = node(&mut heap);
    heap.request_full_purge();
    heap.request_collection();
    assert!(heap.is_valid(dead));
    assert_eq!(heap.tick_gc(0.0).map(|stats| (stats.freed, stats.steps)), Some((1, 1)));
    assert!(heap.tick_gc(0.0).is_none() && !heap.is_collecting());
}

#[test]
fn collecting_every_few_frames_is_a_console_setting() {
    let mut heap = Heap::new();
    heap.gc_settings_mut().apply("gc.CollectGarbageEveryFrame").unwrap();
    assert!((0..3).all(|_| heap.tick_gc(0.0).is_some()));
    heap.gc_settings_mut().apply("gc.CollectGarbageEveryFrame 2").unwrap();
    assert_eq!([(); 4].map(|()| heap.tick_gc(0.0).is_some()), [false, true, false, true]);
}

#[test]
fn each_console_name_has_a_setting_of_its_own() {
    let mut seen = vec![GcSettings::default()];
    for name in GcSettings::console_names() {
        let mut settings = GcSettings::default();
        let other = if settings.get(name).unwrap() == "1" { "0" } else { "1" };
        settings.apply(&format!(" {} = {other} ", name.to_uppercase())).unwrap();
        assert_eq!(settings.get(name).unwrap(), other);
        assert!(!seen.contains(&settings), "{name}");
        seen.push(settings);
    }
}

#[test]
fn a_bad_console_line_changes_nothing_and_names_the_cure() {
    let mut settings = GcSettings::default();
    for (line, cure) in [
        ("gc.AllowParalelGC=1", "`gc.AllowParallelGC`"),
        ("gc.AllowIncrementalReachability=maybe", "0, 1, true or false"),
        ("gc.IncrementalReachabilityTimeLimit=soon", "seconds"),
        ("gc.IncrementalGCTimePerFrame=-1", "seconds"),
        ("gc.GrowthTrigger=NaN", "a number"),
        ("gc.MinGCClusterSize=2.5", "whole number"),
        ("", "console_names"),
    ] {
        let error = settings.apply(line).unwrap_err().to_string();
        assert!(error.contains(cure), "{error}");
    }
    assert_eq!(settings, GcSettings::default());
}

#[test]
fn a_time_of_zero_or_less_turns_its_limit_off_as_in_unreal() {
    for value in ["0", "-1", "0.0"] {
        let mut heap = Heap::new();
        let settings = heap.gc_settings_mut();
        for name in
            ["gc.TimeBetweenPurgingPendingKillObjects", "gc.IncrementalReachabilityTimeLimit"]
        {
            settings.set(name, value).unwrap();
            assert_eq!(settings.get(name).unwrap(), "0");
        }
        settings.apply("gc.VerifyAssumptions=2").unwrap();
        assert!(settings.verify);
        assert_eq!(settings.marking_time_limit, Duration::MAX);
        for seconds in [0.016, 1e6, f64::INFINITY] {
            assert!(heap.tick_gc(seconds).is_none() && !heap.is_collecting());
        }
        heap.request_collection();
        assert!((0..1000).any(|_| heap.tick_gc(0.016).is_some()));
    }
}
