//! The `gc.` variables, the commands, and the reports on costs and clusters.

use uobject::ErrorKind;

use super::*;

fn ids(nodes: &[Ptr]) -> Vec<ObjectId> {
    nodes.iter().map(|&node| node.into()).collect()
}

#[test]
fn statistics_show_what_only_a_cluster_keeps_alive() {
    let mut heap = Heap::new();
    let [first, second, lost] = [6, 5, 7].map(|len| chain(&mut heap, len));
    let (outside, holder) = (heap.add(GcReporter::default()), node(&mut heap));
    heap[first[0]].edges = vec![second[3], outside.upcast()];
    heap[holder].next = first[4];
    heap.add_to_root(holder);
    for root in [second[0], first[0], lost[0]] {
        heap.create_cluster(root).unwrap();
    }

    let all = heap.cluster_stats();
    let [a, b, c] = &all[..] else { panic!("{all:?}") };
    assert_eq!(
        (a.root, &a.members, a.is_reachable),
        (ObjectId::from(first[0]), &ids(&first), true)
    );
    assert_eq!(a.references, [ObjectId::from(second[3]), ObjectId::from(outside)]);
    assert_eq!(
        (a.retained.len(), &b.retained, c.retained.len()),
        (4 + 2 + 1, &ids(&second[..3]), 0)
    );
    assert_eq!(b.retained_bytes, 3 * heap.object_bytes(second[0]));
    assert!(!c.is_reachable && c.to_string().ends_with("bytes, unreachable"));

    assert_eq!(heap.collect().freed, lost.len());
    assert!(heap.dissolve_cluster(a.root) && heap.dissolve_cluster(b.root));
    assert_eq!(heap.collect().freed, a.retained.len() + b.retained.len());
    assert!(a.retained.iter().chain(&b.retained).all(|&id| !heap.is_valid(id)));
}

#[test]
fn analytics_count_clusters_only_when_asked() {
    for (is_on, expected) in [(false, (0, 0)), (true, (2, 1))] {
        let mut heap = Heap::new();
        heap.gc_settings_mut().set("gc.DumpAnalyticsToLog", &is_on.to_string()).unwrap();
        for is_rooted in [true, true, false] {
            let nodes = chain(&mut heap, 5);
            heap.create_cluster(nodes[0]).unwrap();
            if is_rooted {
                heap.add_to_root(nodes[2]);
            }
        }
        let stats =
            std::iter::repeat_with(|| heap.collect_step(Duration::ZERO)).flatten().next().unwrap();
        assert_eq!((stats.clusters_marked, stats.clusters_freed), expected);
        assert!(stats.mark_clusters <= stats.mark && stats.gather_clusters <= stats.gather);
        let text = stats.analytics();
        let parts = text.lines().skip(1).filter_map(|line| line.split_whitespace().next());
        assert!(parts.eq(["mark", "gather", "purge", "clusters"]), "{text}");
        assert!(text.ends_with(&format!("{} marked, {} freed", expected.0, expected.1)), "{text}");
    }
}

#[test]
fn each_of_unreals_variables_works_or_says_why_it_does_not_apply() {
    let working = "TimeBetweenPurgingPendingKillObjects AllowParallelGC IncrementalBeginDestroyEnabled \
        CreateGCClusters AllowIncrementalReachability IncrementalReachabilityTimeLimit \
        IncrementalGCTimePerFrame MinGCClusterSize DumpAnalyticsToLog";
    let others = "MultithreadedDestructionEnabled GarbageEliminationEnabled ActorClusteringEnabled \
        BlueprintClusteringEnabled NumRetriesBeforeForcingGC MaxObjectsNotConsideredByGC \
        SizeOfPermanentObjectPool MaxObjectsInEditor";
    let lines = working.split(' ').chain(others.split(' ')).map(|name| format!("gc.{name}=1\n"));
    let mut config = Config::new();
    let ini = format!("[/Script/Engine.GarbageCollectionSettings]\n{}", String::from_iter(lines));
    config.add(ConfigLayer::Default, "Engine", ini).unwrap();
    let mut heap = Heap::new();
    let report = heap.load_config(config).unwrap().to_string();
    for name in working.split(' ') {
        assert_eq!(heap.gc_settings().get(&format!("gc.{name}")).unwrap(), "1");
    }
    for name in others.split(' ').map(|name| format!("gc.{name}")) {
        assert!(report.contains(&format!("`{name}` does not apply here: ")), "{report}");
        assert_eq!(
            heap.gc_settings_mut().set(&name, "1").unwrap_err().kind(),
            ErrorKind::Unsupported
        );
    }
}

fn exec(heap: &mut Heap, line: &str) -> String {
    match heap.exec(ObjectId::NULL, line) {
        Ok(text) => text.take().unwrap(),
        Err(error) => format!("error: {error}"),
    }
}

#[test]
fn the_console_reads_and_sets_variables() {
    let mut heap = Heap::new();
    let cases = [
        ("gc.MinGCClusterSize", "5"),
        ("  GC.mingcclustersize 7 ", "7"),
        ("gc.MinGCClusterSize = 9", "9"),
        ("gc.VerifyAssumptions", "0"),
        ("gc.IncrementalGCTimePerFrame=0.004", "0.004"),
        ("gc.MinGCClusterSize many", "error: `gc.MinGCClusterSize` takes a whole number"),
        ("gc.MinGCClusterSize=", "error: `gc.MinGCClusterSize` takes a whole number"),
        (
            "gc.CollectGarbag",
            "error: there is no command or variable `gc.CollectGarbag`; did you mean `gc.CollectGarbage`",
        ),
        ("gc.MaxObjectsInEditor 5", "error: `gc.MaxObjectsInEditor` does not apply here"),
        ("gc.CollectGarbage now", "error: `gc.CollectGarbage` takes no argument"),
        ("obj", "error: `obj` is followed by"),
    ];
    for (line, start) in cases {
        let text = exec(&mut heap, line);
        assert!(text.starts_with(start), "{line}: {text}");
    }
    assert_eq!((heap.gc_settings().min_cluster_size, heap.gc_settings().verify), (9, false));
    assert!(exec(&mut heap, "gc").lines().any(|line| line == "gc.MinGCClusterSize = 9"));
    let complete = |line| heap.complete_exec(ObjectId::NULL, line);
    assert_eq!(complete("gc.dump"), ["gc.DumpAnalyticsToLog"]);
    assert_eq!(complete("obj r"), ["obj refs"]);
    assert_eq!(complete("obj list class=gcrepor"), ["obj list class=GcReporter"]);
}

#[test]
fn the_console_lists_explains_and_collects() {
    let mut heap = Heap::new();
    let nodes = chain(&mut heap, 5);
    heap.rename(nodes[1], "Second").unwrap();
    heap.create_cluster(nodes[0]).unwrap();
    heap.add_to_root(nodes[2]);
    let stray = heap.create(NewObject::<GcReporter>::new().name("Stray")).unwrap();

    let has_row = |text: &str, count: &str, end: &str| {
        text.lines().any(|line| line.trim().starts_with(count) && line.ends_with(end))
    };
    assert!(has_row(&exec(&mut heap, "obj list"), "5 ", " GcNode"));
    let listed = exec(&mut heap, "obj list class=GcNode");
    assert!(
        has_row(&listed, "1 ", "GcReporter /Engine/Transient.Stray")
            && has_row(&listed, "6 ", "in all"),
        "{listed}"
    );
    assert!(exec(&mut heap, "obj list GcNod").contains("did you mean `GcNode`"));

    let chain = heap.why_alive(nodes[1]).unwrap().to_string();
    assert_eq!(exec(&mut heap, "obj refs name=/Engine/Transient.Second"), chain);
    assert_eq!(exec(&mut heap, "obj refs second"), chain);
    assert!(exec(&mut heap, "obj refs Stray").starts_with("no root reaches"));
    assert!(exec(&mut heap, "obj refs Nobody").starts_with("error: there is no object `Nobody`"));
    let clusters = exec(&mut heap, "gc.ListClusters");
    assert!(
        clusters.contains("keeps 2 that no root needs") && clusters.contains("Second"),
        "{clusters}"
    );

    assert!(exec(&mut heap, "obj gc").contains(" 1 freed") && !heap.is_valid(stray));
    assert!(exec(&mut heap, "gc.CollectGarbage").contains(" 0 freed"));
}
