use uobject::ErrorKind;
use uobject::prelude::*;

use super::{Tome, edit_json, library, mounted};

#[test]
fn a_request_publishes_on_poll_and_keeps_its_result_until_dropped() {
    let content = library();
    let mut heap = mounted(&content);
    let mut request = SoftObjectPtr::<Tome>::new("/Game/A.Tome").load_async(&mut heap);
    assert!(heap.is_empty());
    let a = loop {
        assert!((0.0..=1.0).contains(&request.progress()));
        match request.poll(&mut heap) {
            Some(result) => break result.unwrap(),
            None => std::thread::yield_now(),
        }
    };
    heap.collect();
    assert_eq!((heap[heap[a].cites].pages, request.progress()), (2, 1.0));
    assert!(heap.dirty_packages().is_empty());
    drop(request);
    heap.collect();
    assert!(heap.is_empty());
}

#[test]
fn the_caller_reads_no_file() {
    let content = library();
    let mut heap = mounted(&content);
    let mut first = heap.load_async::<Tome>("/Game/A.Tome");
    // Jobs run in order, so the files of the first are read once the second is done.
    heap.load_async::<Tome>("/Game/C.Tome").wait(&mut heap).unwrap();
    content.close().unwrap();
    let a = first.poll(&mut heap).unwrap().unwrap();
    assert_eq!(heap[heap[a].cites].pages, 2);
}

#[test]
fn requests_for_one_package_share_one_copy() {
    let content = library();
    let mut heap = mounted(&content);
    let mut requests =
        ["/Game/A.Tome", "/Game/Shelf/B.Tome"].map(|path| heap.load_async::<Tome>(path));
    let [a, b] = requests.each_mut().map(|request| request.wait(&mut heap).unwrap());
    assert_eq!((heap[a].cites, heap[b].cites), (b, a));
    assert_eq!(heap.load_async::<Tome>("/Game/A.Tome").poll(&mut heap).unwrap().unwrap(), a);
}

#[test]
fn a_cancelled_or_failed_request_leaves_nothing() {
    let content = library();
    let mut heap = mounted(&content);
    let mut request = heap.load_async::<Tome>("/Game/A.Tome");
    request.cancel();
    assert_eq!(request.wait(&mut heap).unwrap_err().kind(), ErrorKind::Cancelled);

    let import = content.path().join("Shelf/B.uobj");
    std::fs::write(&import, &std::fs::read(&import).unwrap()[..40]).unwrap();
    let error = heap.load_async::<Tome>("/Game/A.Tome").wait(&mut heap).unwrap_err();
    assert_eq!((error.kind(), error.file()), (ErrorKind::Corrupt, Some(&*import)));
    assert_eq!(heap.load_package("/Game/A").unwrap_err().file(), Some(&*import));
    assert!(heap.is_empty());
}

#[test]
fn a_file_that_changes_before_the_poll_is_read_again() {
    let content = library();
    let mut heap = mounted(&content);
    let mut first = heap.load_async::<Tome>("/Game/A.Tome");
    heap.load_async::<Tome>("/Game/C.Tome").wait(&mut heap).unwrap();
    edit_json(&content, "\"pages\": 1,", "\"pages\": 7,");
    let a = first.poll(&mut heap).unwrap().unwrap();
    assert_eq!(heap[a].pages, 7);
}
