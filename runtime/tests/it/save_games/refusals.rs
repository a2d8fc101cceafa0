//! A save that cannot be restored leaves the world as it was.

use super::*;

/// A save, and a run that has every kind of difference from it.
fn diverged() -> (String, Run) {
    let mut run = Run::with(&["Cave", "Town"]);
    run.spawn("Boss");
    (run.at("Cave.A").kills, run.at("Boss").kills) = (7, 77);
    run.at("Cave.A").bag = run.heap.add(SgBag { coins: 777 });
    let (save, mut run) = (run.json(), Run::with(&["Cave"]));
    run.destroy("Cave.B");
    let level = run.heap[run.world].persistent_level();
    let request = NewObject::<SgModded>::new().name("Boss");
    level.spawn_actor_with(&mut run.heap, request, |_, _| Ok(())).unwrap();
    run.world.add_level(&mut run.heap, "Town").unwrap();
    (save, run)
}

/// Returns the error, if there is one, once it has checked that nothing has changed.
#[track_caller]
fn refusal(run: &mut Run, save: &[u8], options: LoadOptions) -> Option<uobject::Error> {
    let state = |run: &Run| (run.json(), run.actors(), run.heap.objects::<Actor>().len());
    let before = state(run);
    log();
    let error = run.heap.load_with::<World>(save, &options.existing(run.world)).err()?;
    assert_eq!((state(run), log()), (before, Vec::new()), "{error}");
    Some(error)
}

#[test]
fn a_fault_in_the_last_value_changes_nothing() {
    let (save, mut run) = diverged();
    let bad = save.replace("777", "\"many\"");
    let error = refusal(&mut run, bad.as_bytes(), LoadOptions::new().strict()).unwrap();
    assert_eq!((error.kind(), error.property_path()), (ErrorKind::DataLoss, Some("coins")));
    let newer = save.replace("\"coins\"", "\"$version\": 9, \"coins\"");
    let error = refusal(&mut run, newer.as_bytes(), LoadOptions::new()).unwrap();
    assert_eq!(error.kind(), ErrorKind::NewerVersion);
    run.restore(&save);
    assert_eq!(run.json(), save);
}

#[test]
fn no_damaged_line_panics_or_is_half_applied() {
    let save = diverged().0;
    let lines: Vec<_> = save.lines().collect();
    let structural = |line: &&str| {
        ["\"key\"", "\"outer\"", "\"class\"", "\"name\"", "\"template\"", "$ref"]
            .iter()
            .any(|it| line.contains(it))
    };
    for (at, line) in lines.iter().enumerate().filter(|it| structural(it.1)) {
        // Without the line, and with the value of the next one that is like it.
        let key = line.split(':').next().unwrap();
        let other =
            lines[at + 1..].iter().chain(&lines).find(|it| it.starts_with(key) && *it != line);
        for replacement in [&"", other.unwrap_or(&"")] {
            let damaged = [&lines[..at], &[*replacement], &lines[at + 1..]].concat().join("\n");
            let mut run = diverged().1;
            if refusal(&mut run, damaged.as_bytes(), LoadOptions::new()).is_none() {
                run.world.tick(&mut run.heap, 0.0);
                run.save(Format::Binary);
            }
        }
    }
}

#[test]
fn a_damaged_binary_save_is_refused() {
    let (mut save, mut run) = (Run::with(&["Town"]).save(Format::Binary), diverged().1);
    let error = refusal(&mut run, &save[..save.len() - 1], LoadOptions::new()).unwrap();
    assert_eq!(error.kind(), ErrorKind::Corrupt);
    save[40] ^= 1;
    assert_eq!(refusal(&mut run, &save, LoadOptions::new()).unwrap().kind(), ErrorKind::Corrupt);
}

#[test]
fn a_save_of_something_else_is_refused() -> Result<()> {
    let (save, mut run) = diverged();
    let foreign = save.replace("/Game/", "/Other/");
    let error = refusal(&mut run, foreign.as_bytes(), LoadOptions::new()).unwrap();
    assert!(error.to_string().contains("none of this game's levels"), "{error}");

    let (cave, town) = (run.find::<Level>("Cave").unwrap(), run.load("Town"));
    let of_cave = run.heap.save_with(cave, &game(Format::Binary))?;
    let error = refusal(&mut run, &of_cave, LoadOptions::new()).unwrap();
    assert_eq!(error.kind(), ErrorKind::TypeMismatch);
    let error =
        run.heap.load_with::<Level>(&of_cave, &LoadOptions::new().existing(town)).unwrap_err();
    assert!(error.message().contains("a copy of `/Game/Cave.Cave`"), "{error}");

    let error = run.heap.save_with(run.world, &game(Format::Text)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    Ok(())
}
