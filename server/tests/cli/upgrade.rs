//! Data folders that released versions wrote. Never write one again: a new format adds a file of its own.

use std::process::Command;

use crate::*;

/// Version 0.1.0 imported `numbered(0..300)` from a file, and made the viewer's token `reader`.
#[test]
fn a_folder_of_format_1_opens_whole_and_takes_more() {
    let folder = Folder::new();
    let archive = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/format-1.tar.gz");
    assert!(Command::new("tar").args(["-xzf", archive, "-C", &folder.path("")]).status().unwrap().success());
    assert_eq!(folder.messages(&["--limit", "all"]), lines(0..300));
    assert_eq!(
        folder.messages(&["level:error", "--instance", "run", "--node", "1"]),
        lines((0..300).step_by(10))
    );
    assert!(folder.out(&["token", "list"]).contains("reader"));

    folder.write("taskmanager.log", numbered(0..400));
    folder.out(&["import", "taskmanager.log"]);
    assert_eq!(folder.messages(&["--limit", "all"]), lines(0..400), "it knew how far the file was read");
}
