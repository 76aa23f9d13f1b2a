//! Keeps the dashboard's imports pointing one way. `docs/architecture.md` describes the layers.

use std::{
    fs,
    path::{Path, PathBuf},
};

/// A line for each layer, from the top. A module may use only those that come after it.
const MODULES: &str = "
    lib document sign_in root
    pages
    frame
    panel widgets
    poll calls boot preferences navigation text clock format address browser
";

/// What `lib.rs` exports, and from where.
const EXPORTS: [(&str, &str); 8] = [
    ("Address", "address"),
    ("App", "root"),
    ("AssetUrls", "document"),
    ("Boot", "boot"),
    ("Page", "address"),
    ("Preferences", "preferences"),
    ("Preloaded", "boot"),
    ("SignInPage", "sign_in"),
];

#[test]
fn a_module_uses_only_those_below_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = files_under(&source);
    assert!(files.len() > 100);
    for file in files {
        let path = file.strip_prefix(&source).unwrap().to_str().unwrap();
        let upward = used_from_above(path, &fs::read_to_string(&file).unwrap());
        assert!(upward.is_empty(), "{path} uses {upward:?}, from above it; move what both need below both");
    }
}

#[test]
fn an_upward_import_is_found_however_it_is_written() {
    let found = |path, text| used_from_above(path, text);
    assert_eq!(found("frame/jump.rs", "let view = crate::pages::draw(page);"), ["pages"]);
    assert_eq!(
        found("panel/mod.rs", "use crate::{\n text::{Lang, pages},\n frame, App};"),
        ["frame", "root"]
    );
    assert_eq!(found("frame/mod.rs", "use super::pages;"), ["pages"]);
    assert_eq!(found("widgets/menu.rs", "use super::super::frame::use_jump;"), ["frame"]);
    assert!(found("text/common.rs", "use super::pages; use crate::{format, Page};").is_empty());
}

fn used_from_above(path: &str, text: &str) -> Vec<&'static str> {
    let own_path: Vec<_> = path.trim_end_matches(".rs").split('/').filter(|part| *part != "mod").collect();
    let modules: Vec<_> = MODULES.split_whitespace().collect();
    let Some(own_rank) = modules.iter().position(|module| *module == own_path[0]) else {
        panic!("give `{}` its place in MODULES", own_path[0]);
    };
    let mut found = Vec::new();
    for way_to_root in ["crate::".into(), "super::".repeat(own_path.len())] {
        for rest in text.split(&way_to_root).skip(1) {
            for name in first_segments(rest) {
                let export = EXPORTS.iter().find(|(export, _)| *export == name);
                let used = export.map_or(name, |(_, module)| module);
                found.extend(modules[..own_rank].iter().find(|module| **module == used));
            }
        }
    }
    found
}

/// Of the path at the start of `text`, or of each path in the braces there.
fn first_segments(text: &str) -> Vec<&str> {
    let Some(list) = text.strip_prefix('{') else { return vec![first_word(text)] };
    let (mut names, mut depth) = (vec![first_word(list)], 0);
    for (at, character) in list.char_indices() {
        match character {
            '{' => depth += 1,
            '}' if depth == 0 => break,
            '}' => depth -= 1,
            ',' if depth == 0 => names.push(first_word(&list[at + 1..])),
            _ => {}
        }
    }
    names
}

fn first_word(text: &str) -> &str {
    text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default()
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(files_under(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
    files
}
