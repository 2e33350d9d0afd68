//! The source keeps to the structure that docs/architecture.md describes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use consa_mind::word;

/// Each file of a crate, by its path from `src`, without its comments and its tests.
fn files(name: &str) -> BTreeMap<PathBuf, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("crates").join(name).join("src");
    let (mut pending, mut files) = (vec![root.clone()], BTreeMap::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if !path.ends_with("tests.rs") && !path.ends_with("fixture.rs") {
            let text = std::fs::read_to_string(&path).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
            let code = Vec::from_iter(code.filter(|line| !line.trim_start().starts_with("//")));
            files.insert(path.strip_prefix(&root).unwrap().to_owned(), code.join("\n"));
        }
    }
    files
}

/// The name that follows each `prefix`. It is empty where a list follows.
fn names_after<'t>(text: &'t str, prefix: &'t str) -> impl Iterator<Item = &'t str> {
    text.split(prefix)
        .skip(1)
        .map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap())
}

/// The imports that do not come from the same layer or an earlier one. `lib.rs` lists the layers.
fn upward_imports(files: &BTreeMap<PathBuf, String>) -> Vec<String> {
    let layers = Vec::from_iter(names_after(&files[Path::new("lib.rs")], "mod "));
    let mut found = Vec::new();
    for (path, text) in files {
        let Some(own) = layers.iter().position(|layer| path.starts_with(layer)) else { continue };
        let out_of_folder =
            "super::".repeat(path.components().count() - usize::from(path.ends_with("mod.rs")));
        let imported = names_after(text, "crate::").chain(names_after(text, &out_of_folder));
        found.extend(
            imported
                .filter(|it| !layers[..=own].contains(it))
                .map(|it| format!("{}: {it}", path.display())),
        );
    }
    found
}

#[test]
fn no_folder_imports_from_a_later_one() {
    for name in ["mind", "engine"] {
        assert_eq!(upward_imports(&files(name)), [""; 0], "in {name}");
    }
    let mut planted = files("mind");
    let import = "use crate::team::Teams; use super::super::agent::Mind; use crate::{Input};";
    planted.insert("protocols/toy.rs".into(), import.into());
    assert_eq!(
        upward_imports(&planted),
        ["team", "", "agent"].map(|it| format!("protocols/toy.rs: {it}"))
    );
}

#[test]
fn no_files_of_a_folder_import_each_other_in_a_ring() {
    for name in ["mind", "engine"] {
        let files = files(name);
        let imports = |path: &Path, text: &str| {
            let folder = path.parent().unwrap();
            let from_root = format!(
                "crate::{}::",
                Vec::from_iter(folder.iter().map(|it| it.to_str().unwrap())).join("::")
            );
            let siblings = names_after(text, "super::").chain(names_after(text, &from_root));
            BTreeSet::from_iter(siblings.map(|it| folder.join(it).with_extension("rs")))
        };
        let mut left = BTreeMap::from_iter(
            files.iter().map(|(path, text)| (path.clone(), imports(path, text))),
        );
        while let Some((leaf, _)) =
            left.iter().find(|(_, uses)| !uses.iter().any(|it| left.contains_key(it)))
        {
            left.remove(&leaf.clone());
        }
        assert!(left.is_empty(), "in {name}: {left:#?}");
    }
}

#[test]
fn no_type_of_the_mind_has_methods_in_more_than_six_files() {
    let mut homes = BTreeMap::<String, BTreeSet<PathBuf>>::new();
    for (path, text) in files("mind") {
        for line in text.lines().filter(|line| line.starts_with("impl") && !line.contains(" for "))
        {
            let name = line
                .rsplit("> ")
                .find(|it| it.starts_with(char::is_uppercase))
                .unwrap_or(&line[5..]);
            homes
                .entry(name.split(['<', ' ']).next().unwrap().to_owned())
                .or_default()
                .insert(path.clone());
        }
    }
    assert!(homes["Walker"].len() > 1 && homes["Cx"].len() > 1);
    homes.retain(|_, files| files.len() > 6);
    assert!(homes.is_empty(), "{homes:#?}");
}

#[test]
fn the_vocabulary_is_spelled_in_one_place() {
    // These are the reasoner's own.
    let is_logic =
        |name: &str| ["", "true", "findall", "forall", "aggregate_all", "pi"].contains(&name);
    for name in ["mind", "load", "engine"] {
        for (path, text) in files(name) {
            let text = String::from_iter(text.split_whitespace());
            for literal in names_after(&text, "term!(\"").chain(names_after(&text, "sym!(\"")) {
                let is_reserved =
                    word::ALL.contains(&literal) || name == "mind" && !is_logic(literal);
                assert!(!is_reserved, "{name}/{}: take `{literal}` from word.rs", path.display());
            }
        }
    }
}
