use memwarden_core::document::Encoding;

use crate::sandbox::{Sandbox, TOO_LITTLE_MEMORY, manifest};

fn before() -> String {
    format!(
        "# Ours\n{}---\nkind:  Other\n",
        manifest("cache", "\n  Replicas: 2  # two")
    )
}

fn after() -> String {
    before().replace("Replicas", "replicas")
}

#[test]
fn a_file_keeps_its_encoding_mark_and_line_ends() {
    for (encoding, mark, newline) in [
        (Encoding::Utf8, "", "\n"),
        (Encoding::Utf8, "\u{feff}", "\r\n"),
        (Encoding::Utf16Le, "\u{feff}", "\r\n"),
        (Encoding::Utf16Be, "\u{feff}", "\n"),
    ] {
        let bytes =
            |text: String| encoding.encode(&format!("{mark}{}", text.replace('\n', newline)));
        let sandbox = Sandbox::new().with("a.yaml", bytes(before()));
        sandbox
            .run("fix .")
            .exits(0)
            .prints("Applied 1 fix to 1 file.");
        assert_eq!(sandbox.read("a.yaml"), bytes(after()), "{encoding:?}");
    }
}

#[cfg(unix)]
#[test]
fn a_file_is_replaced_in_one_step_with_its_mode_and_through_its_link() {
    use std::fs::{self, File, Permissions};
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

    let sandbox = Sandbox::new().with("real/a.yaml", before());
    let real = sandbox.path("real/a.yaml");
    fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
    symlink("real/a.yaml", sandbox.path("link.yaml")).unwrap();
    let reader = File::open(&real).unwrap();

    sandbox.run("fix link.yaml").exits(0);
    assert_eq!(std::io::read_to_string(reader).unwrap(), before());
    assert_eq!(fs::read_to_string(&real).unwrap(), after());
    assert!(sandbox.path("link.yaml").is_symlink());
    assert_eq!(real.metadata().unwrap().mode() & 0o777, 0o640);
    assert_eq!(fs::read_dir(sandbox.path("real")).unwrap().count(), 1);

    let inode = real.metadata().unwrap().ino();
    sandbox
        .run("fix link.yaml")
        .exits(0)
        .prints("No safe fix applies.");
    assert_eq!(real.metadata().unwrap().ino(), inode);
}

#[test]
fn a_diff_is_all_that_is_printed_and_nothing_is_written() {
    let sandbox = Sandbox::new().with("a.yaml", before());
    let outcome = sandbox
        .run("fix --diff a.yaml")
        .exits(1)
        .says("Would apply 1 fix");
    let expected = "--- a.yaml\n+++ a.yaml\n@@ -4,6 +4,6 @@\n metadata:\n   name: cache\n spec: \n\
                    -  Replicas: 2  # two\n+  replicas: 2  # two\n ---\n kind:  Other\n";
    assert_eq!(outcome.stdout, expected);
    assert_eq!(sandbox.read("a.yaml"), before().as_bytes());
}

#[test]
fn standard_input_is_fixed_to_standard_output() {
    assert_eq!(
        Sandbox::new().pipe(&before(), "fix -").exits(0).stdout,
        after()
    );
}

#[test]
fn a_choice_is_offered_and_the_other_files_are_still_fixed() {
    let choice = manifest("cache", TOO_LITTLE_MEMORY);
    let sandbox = Sandbox::new()
        .with("a.yaml", &choice)
        .with("b.yaml", "a: [")
        .with("c.yaml", before());
    sandbox
        .run("fix .")
        .exits(1)
        .prints("= option: ")
        .prints("yaml-syntax");
    assert_eq!(sandbox.read("a.yaml"), choice.as_bytes());
    assert_eq!(sandbox.read("c.yaml"), after().as_bytes());
}
