use uobject::ErrorKind;
use uobject::asset::write_file;
use uobject::serial::{Limits, LoadOptions};

use super::{Tome, edit_json, library, mounted};

#[test]
fn no_name_leaves_its_mount() {
    let content = library();
    let mut heap = uobject::Heap::new();
    heap.mount("/Game", content.path().join("Shelf")).unwrap();
    for name in ["/Game/../A", "/Game/..\\A", "/Game//A", "/Game/C:/A", "/Game/./B", "../A"] {
        assert_eq!(heap.package_file(name).unwrap_err().kind(), ErrorKind::InvalidName, "{name}");
    }
    edit_json(&content, "/Game/Shelf/B.Tome", "/Game/../C.Tome");
    let loaded = heap.load_file::<uobject::Package>(content.path().join("A.uobj"));
    assert!(loaded.map_or(true, |loaded| loaded.report.has_losses()));
    assert!(heap.objects::<Tome>().all(|tome| heap[tome].pages != 3));
}

#[test]
fn a_file_over_the_limit_is_refused_before_it_is_read() {
    let content = library();
    let options = LoadOptions::new().limits(Limits::new().size(16));
    let error = mounted(&content).load_package_with("/Game/C", &options).unwrap_err();
    assert_eq!(
        (error.kind(), error.file()),
        (ErrorKind::LimitExceeded, Some(&*content.path().join("C.uobj")))
    );
}

#[test]
fn a_read_only_file_is_left_alone() {
    let content = library();
    let path = content.path().join("C.uobj");
    let mut permissions = std::fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(&path, permissions).unwrap();
    assert!(write_file(&path, b"new").unwrap_err().message().contains("read-only"));
    assert!(mounted(&content).load_package("/Game/C").is_ok());
}

#[cfg(unix)]
mod unix {
    use std::io::{BufRead, BufReader};
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::path::Path;
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn no_link_leaves_its_mount() {
        let (content, outside) = (tempfile::tempdir().unwrap(), library());
        symlink(&outside, content.path().join("Out")).unwrap();
        symlink(outside.path().join("C.uobj"), content.path().join("C.uobj")).unwrap();
        let mut heap = mounted(&content);
        for name in ["/Game/Out/C", "/Game/Out/New/Deep", "/Game/C"] {
            assert_eq!(
                heap.load_package(name).unwrap_err().kind(),
                ErrorKind::NotAllowed,
                "{name}"
            );
        }
    }

    #[test]
    fn a_replaced_file_keeps_its_permissions_and_its_links() {
        let folder = tempfile::tempdir().unwrap();
        let (real, link) = (folder.path().join("real"), folder.path().join("link"));
        write_file(&real, b"old").unwrap();
        std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
        symlink(&real, &link).unwrap();
        write_file(&link, b"new").unwrap();
        assert_eq!(std::fs::read(&real).unwrap(), b"new");
        assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    }

    const TARGET: &str = "UOBJECT_TEST_WRITE_TO";
    const SIZE: usize = 1 << 20;

    /// Runs the test `name` again as a child process, after the shell command `first`.
    fn child(name: &str, first: &str, path: &Path) -> Command {
        let module = module_path!().split_once("::").unwrap().1;
        let mut command = Command::new("sh");
        command
            .args(["-c", &format!("{first}; exec \"$@\""), "sh"])
            .arg(std::env::current_exe().unwrap());
        command.args(["--exact", &format!("{module}::{name}"), "--nocapture"]).env(TARGET, path);
        command
    }

    #[test]
    fn a_kill_at_any_moment_leaves_a_whole_file() {
        if let Some(path) = std::env::var_os(TARGET) {
            for fill in (0..=u8::MAX).cycle().take(5_000) {
                write_file(&path, &vec![fill; SIZE]).unwrap();
                println!("written");
            }
            return;
        }
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("save");
        for round in 0..12 {
            let mut writer = child("a_kill_at_any_moment_leaves_a_whole_file", ":", &path);
            let mut writer = writer.stdout(Stdio::piped()).spawn().unwrap();
            let mut lines = BufReader::new(writer.stdout.take().unwrap()).lines();
            assert!(lines.any(|line| line.unwrap().ends_with("written")));
            std::thread::sleep(std::time::Duration::from_micros(round * 350));
            writer.kill().unwrap();
            writer.wait().unwrap();
            let bytes = std::fs::read(&path).unwrap();
            assert!(bytes == vec![bytes[0]; SIZE]);
        }
    }

    #[test]
    fn a_full_disk_leaves_the_old_file_and_no_litter() {
        if let Some(path) = std::env::var_os(TARGET) {
            let error = write_file(&path, &vec![1; SIZE]).unwrap_err();
            return println!("refused: {error}");
        }
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("save");
        write_file(&path, b"old").unwrap();
        // A limit on the size of files fails a write part of the way through, as a full disk does.
        let name = "a_full_disk_leaves_the_old_file_and_no_litter";
        let output = child(name, "trap '' XFSZ; ulimit -f 64", &path).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("left as it was"), "{output:?}");
        assert_eq!(std::fs::read(&path).unwrap(), b"old");
        assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);
    }
}
