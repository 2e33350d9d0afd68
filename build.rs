//! Lists the files that the binary embeds, so that a new world or mechanism needs no Rust.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let root = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets it"));
    let mut entries = Vec::new();
    for folder in ["worlds", "config"] {
        println!("cargo::rerun-if-changed={folder}");
        for entry in fs::read_dir(root.join(folder))? {
            let path = entry?.path();
            if path.is_dir() {
                for inner in fs::read_dir(&path)? {
                    entries.extend(line(&format!("{}/", name(&path)), &inner?.path()));
                }
            } else if folder == "worlds" {
                entries.extend(line("", &path));
            }
        }
    }
    entries.sort();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    fs::write(out.join("files.rs"), format!("&[{}]", entries.concat()))
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn line(prefix: &str, path: &Path) -> Option<String> {
    let shipped = format!("{prefix}{}", name(path));
    (path.extension()? == "ron").then(|| format!("({shipped:?}, include_str!({path:?})),\n"))
}
