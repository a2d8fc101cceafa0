use uobject::ErrorKind;
use uobject::prelude::*;
use uobject::serial::SaveOptions;

use super::{Tome, edit_json, library, mounted, tome};

#[test]
fn imports_load_with_their_importer_even_in_a_cycle() {
    let content = library();
    let mut heap = mounted(&content);
    let a = heap.load_object::<Tome>("/Game/A.Tome").unwrap();
    let b = heap[a].cites;
    assert_eq!((heap[b].pages, heap[b].cites), (2, a));
    assert_eq!(heap.load_object::<Tome>("/game/shelf/b.tome").unwrap(), b);
    assert_eq!(heap.objects::<Package>().count(), 2);
}

#[test]
fn a_soft_reference_is_pending_until_it_is_loaded_and_keeps_nothing() {
    let content = library();
    let mut heap = mounted(&content);
    let a = heap.load_object::<Tome>("/Game/A.Tome").unwrap();
    heap.add_to_root(a);
    let sequel = heap[a].sequel;
    assert!(sequel.is_pending(&heap));
    let c = sequel.load(&mut heap).unwrap();
    assert_eq!((sequel.get(&heap), heap[c].pages), (Some(c), 3));
    heap.collect();
    assert!(sequel.is_pending(&heap));
    assert_eq!(
        SoftObjectPtr::<Tome>::null().load(&mut heap).unwrap_err().kind(),
        ErrorKind::InvalidHandle
    );

    let class = SoftClassPtr::<DataAsset>::new("/Script/Assets.Tome");
    assert_eq!(class.load(&mut heap).unwrap().get(), Some(Tome::class()));
    assert!(SoftClassPtr::<Tome>::new("/Script/Engine.DataAsset").load(&mut heap).is_err());
    assert!(SoftClassPtr::<Tome>::new("/Script/Assets.Gone").is_pending(&heap));
}

#[test]
fn what_is_missing_is_named_with_a_cure() {
    let content = library();
    let mut heap = mounted(&content);
    for (path, cure) in [
        ("/Game/Shelf/D.Tome", "did you mean `/Game/Shelf/B`"),
        ("/Game/A.Tom", "did you mean `/Game/A.Tome`"),
        ("/Mods/A.Tome", "heap.mount(\"/Mods\", folder)"),
    ] {
        let error = heap.load_object::<Tome>(path).unwrap_err();
        assert!(error.kind() == ErrorKind::NotFound && error.message().contains(cure), "{error}");
    }
    assert_eq!(
        heap.load_object::<Package>("/Game/A.Tome").unwrap_err().kind(),
        ErrorKind::TypeMismatch
    );
}

#[test]
fn packages_are_listed_and_found_whatever_their_case() {
    let content = library();
    let mut heap = mounted(&content);
    assert_eq!(heap.list_packages("/Game").unwrap(), ["/Game/A", "/Game/C", "/Game/Shelf/B"]);
    assert_eq!(heap.list_packages("/Game/Shelf/").unwrap(), ["/Game/Shelf/B"]);
    assert_eq!(heap.package_file("/GAME/shelf/b").unwrap(), content.path().join("Shelf/B.uobj"));
    heap.mount("/Game/Moved", content.path().join("Shelf")).unwrap();
    assert_eq!(heap.package_file("/Game/Moved/B").unwrap(), content.path().join("Shelf/B.uobj"));
    assert!(heap.unmount("/Game") && heap.package_file("/Game/A").is_err());
}

#[test]
fn any_write_to_what_a_file_holds_makes_its_package_dirty() {
    type Change = fn(&mut Heap, ObjectPtr<Tome>);
    let changes: [(&str, Change); 5] = [
        ("/Game/A.Tome", |heap, it| heap[it].pages += 1),
        ("/Game/A.Tome", |heap, it| heap.set_property(it, "appendix.pages", 0).unwrap()),
        ("/Game/A.Tome", |heap, it| heap.rename(heap[it].appendix, "Other").unwrap()),
        ("/Game/A.Tome", |heap, it| heap.mark_as_garbage(heap[it].appendix)),
        // This object is only embedded: it is not inside the package.
        ("/Game/C.Tome", |heap, it| heap.set_property(it, "cites.pages", 0).unwrap()),
    ];
    for (path, change) in changes {
        let content = library();
        let mut heap = mounted(&content);
        let object = heap.load_object::<Tome>(path).unwrap();
        let package = heap.package_of(object).unwrap();
        heap.add_to_root(package);
        heap.collect();
        assert_eq!(heap.dirty_packages(), []);
        change(&mut heap, object);
        assert_eq!(heap.dirty_packages(), [package]);
        heap.save_package(package).unwrap();
        assert!(!heap.is_dirty(package));
        heap[object].pages += 1;
        assert!(heap.is_dirty(object));
    }
}

#[test]
fn a_new_package_is_dirty_and_the_transient_one_is_never_saved() {
    let content = library();
    let mut heap = mounted(&content);
    let package = heap.new_package("/Game/New").unwrap();
    let loose = heap.add(tome(1));
    assert!(heap.is_dirty(package) && !heap.is_dirty(loose));
    assert_eq!(heap.save_package(heap.transient()).unwrap_err().kind(), ErrorKind::NotAllowed);
}

#[test]
fn a_changed_file_is_reloaded_into_the_live_objects() {
    let content = library();
    let mut heap = mounted(&content);
    let a = heap.load_object::<Tome>("/Game/A.Tome").unwrap();
    let (appendix, b) = (heap[a].appendix, heap[a].cites);
    assert!(heap.reload_changed_packages().is_empty());

    edit_json(&content, "\"pages\": 10", "\"pages\": 11");
    let reloaded = heap.reload_changed_packages();
    assert!(matches!(&reloaded[..], [(_, Ok(report))] if report.is_empty()), "{reloaded:?}");
    assert_eq!((heap[a].appendix, heap[appendix].pages, heap[b].cites), (appendix, 11, a));
    assert!(heap.dirty_packages().is_empty() && heap.reload_changed_packages().is_empty());

    edit_json(&content, "\"pages\": 11", "\"pages\": ]");
    assert!(heap.reload_changed_packages()[0].1.is_err());
    assert_eq!(heap[appendix].pages, 11);
}

#[test]
fn neither_side_of_a_conflict_is_lost_unasked() {
    let content = library();
    let mut heap = mounted(&content);
    let a = heap.load_object::<Tome>("/Game/A.Tome").unwrap();
    let package = heap.package_of(a).unwrap();
    heap[a].pages = 500;
    edit_json(&content, "\"pages\": 10", "\"pages\": 11");
    assert_eq!(
        heap.reload_changed_packages()[0].1.as_ref().unwrap_err().kind(),
        ErrorKind::DataLoss
    );
    assert_eq!(heap.save_package(package).unwrap_err().kind(), ErrorKind::DataLoss);
    assert_eq!(heap[a].pages, 500);
    heap.reload_package(package).unwrap();
    assert_eq!(heap[a].pages, 1);
}

#[test]
fn a_package_that_loaded_with_losses_is_overwritten_only_on_insistence() {
    let content = library();
    edit_json(&content, "\"pages\": 10", "\"pages\": \"retired\"");
    let mut heap = mounted(&content);
    // It is loaded as an import, so no caller has seen its report.
    heap.load_package("/Game/Shelf/B").unwrap();
    let package = heap.find::<Package>("/Game/A").unwrap();
    assert!(heap.load_report(package).unwrap().has_losses());
    let file = content.path().join("A.uobj");
    for refused in [heap.save_file(package, &file, Format::Json), heap.save_package(package)] {
        let error = refused.unwrap_err();
        assert!(
            error.kind() == ErrorKind::DataLoss && error.message().contains("retired"),
            "{error}"
        );
    }
    heap.save_package_with(package, &SaveOptions::new(Format::Json).overwrite()).unwrap();
    heap.save_package(package).unwrap();
    assert!(std::fs::read_to_string(file).is_ok_and(|text| !text.contains("retired")));
}

#[test]
fn a_package_redirect_leads_to_the_moved_file() {
    let content = library();
    std::fs::rename(content.path().join("Shelf/B.uobj"), content.path().join("B2.uobj")).unwrap();
    let mut heap = mounted(&content);
    heap.redirects_mut().add_package("/Game/Shelf/B", "/Game/B2");
    let a = heap.load_object::<Tome>("/Game/A.Tome").unwrap();
    assert_eq!(heap.path_of(heap[a].cites), "/Game/B2.Tome");
    assert_eq!(heap.load_object::<Tome>("/Game/Shelf/B.Tome").unwrap(), heap[a].cites);
}

#[test]
fn a_new_package_does_not_replace_a_file_that_it_never_read() {
    let content = library();
    let mut heap = mounted(&content);
    let package = heap.new_package("/Game/C").unwrap();
    let error = heap.save_package(package).unwrap_err();
    assert!(error.kind() == ErrorKind::DataLoss && error.message().contains("`load_package`"));
    assert!(mounted(&content).load_object::<Tome>("/Game/C.Tome").is_ok());
    heap.save_package_with(package, &SaveOptions::new(Format::Json).overwrite()).unwrap();
    heap.save_package(package).unwrap();
    assert!(mounted(&content).load_object::<Tome>("/Game/C.Tome").is_err());
}

#[test]
fn renaming_an_asset_makes_its_importers_dirty() {
    let content = library();
    let mut heap = mounted(&content);
    let a = heap.load_object::<Tome>("/Game/A.Tome").unwrap();
    let b = heap[a].cites;
    heap[b].pages += 1;
    assert!(!heap.is_dirty(a));
    heap.rename(b, "Volume").unwrap();
    for package in heap.dirty_packages() {
        heap.save_package(package).unwrap();
    }
    assert_eq!(heap.dirty_packages(), []);
    let mut heap = mounted(&content);
    let a = heap.load_object::<Tome>("/Game/A.Tome").unwrap();
    assert_eq!(heap.path_of(heap[a].cites), "/Game/Shelf/B.Volume");
}

#[test]
fn a_package_keeps_the_spelling_of_its_file() {
    let content = library();
    let mut heap = mounted(&content);
    let b = heap.load_object::<Tome>("/game/SHELF/b.tome").unwrap();
    assert_eq!(heap.path_of(b), "/Game/Shelf/B.Tome");
}

#[test]
fn a_strict_load_refuses_a_resident_package_with_losses() {
    let content = library();
    edit_json(&content, "\"pages\"", "\"leaves\"");
    let mut heap = mounted(&content);
    assert!(heap.load_package("/Game/A").unwrap().report.has_losses());
    let error = heap.load_package_with("/Game/A", &LoadOptions::new().strict()).unwrap_err();
    assert_eq!((error.kind(), error.property_path()), (ErrorKind::DataLoss, Some("leaves")));
}

#[test]
fn a_file_that_is_gone_has_nothing_to_lose() {
    let content = library();
    edit_json(&content, "\"pages\": 10", "\"pages\": \"many\"");
    let mut heap = mounted(&content);
    let package = heap.load_package("/Game/A").unwrap().root;
    assert!(heap.save_package(package).is_err());
    std::fs::remove_file(content.path().join("A.uobj")).unwrap();
    heap.save_package(package).unwrap();
}

#[test]
fn a_package_that_was_moved_back_loads_by_each_of_its_names() {
    let content = library();
    for ring in [&["/Game/A", "/Game/X"][..], &["/Game/A", "/Game/X", "/Game/Y"]] {
        for name in ring {
            let mut heap = mounted(&content);
            for (old, new) in ring.iter().zip(ring.iter().cycle().skip(1)) {
                heap.redirects_mut().add_package(old, new);
            }
            heap.load_package(name).unwrap();
            let tome = heap.find::<Tome>("/Game/A.Tome").unwrap();
            assert_eq!((heap[tome].pages, heap[heap[tome].cites].cites), (1, tome));
        }
    }
}
