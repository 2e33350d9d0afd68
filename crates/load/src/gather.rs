//! Finding and reading a world's files.

use std::path::{Path, PathBuf};

use consa_logic::Place;
use serde::de::DeserializeOwned;

use super::file::{ConfigFile, WorldFile};
use super::{Catalog, FORMAT, Loader, Request, Text, source, suggest};

/// What starts the path of a shipped file in `uses` or `--config`.
pub(super) const SHIPPED: &str = "consa:";

/// The shipped parts whose rules read what a world may or may not define.
const PROTOCOLS: &str = "protocols/";

/// A world's files, each after those that it uses.
pub(crate) struct Gathering<'a, D: ?Sized + 'static> {
    catalog: &'a Catalog<D>,
    kept: &'a [(String, String)],
    pub(crate) files: Vec<WorldFile>,
    done: Vec<Origin>,
    open: Vec<Origin>,
}

#[derive(Clone, PartialEq)]
enum Origin {
    Shipped(String),
    Disk(PathBuf),
}

impl<'a, D: ?Sized> Gathering<'a, D> {
    /// Reads the world `name` and all that it uses.
    pub(crate) fn of(
        catalog: &'a Catalog<D>,
        request: &'a Request,
        loader: &mut Loader,
    ) -> Option<Self> {
        let (name, kept) = (&request.world, &request.files[..]);
        let mut gathering =
            Self { catalog, kept, files: Vec::new(), done: Vec::new(), open: Vec::new() };
        let (path, shipped) = (Path::new(name), format!("{name}.ron"));
        let origin = if let Some((first, _)) = kept.first() {
            first
                .strip_prefix(SHIPPED)
                .map_or_else(|| Origin::Disk(first.into()), |path| Origin::Shipped(path.into()))
        } else if catalog.worlds().any(|world| world == name) {
            Origin::Shipped(shipped)
        } else if path.exists() {
            Origin::Disk(path.to_owned())
        } else {
            let help = if Path::new(&shipped).is_file() {
                format!("did you mean `{shipped}`?")
            } else if name.ends_with(".ron") || name.contains(std::path::is_separator) {
                "check the path, which starts from the current folder".to_owned()
            } else {
                suggest(name, catalog.worlds(), "shipped worlds")
            };
            loader.error_at(
                Place::default(),
                format!("there is no shipped world or file called `{name}`"),
                help,
            );
            return None;
        };
        gathering.read(origin, Place::default(), loader);
        (!loader.has_errors()).then_some(gathering)
    }

    fn read(&mut self, origin: Origin, named_at: Place, loader: &mut Loader) -> Option<()> {
        let (name, identity) = match &origin {
            Origin::Shipped(path) => (format!("{SHIPPED}{path}"), origin.clone()),
            Origin::Disk(path) if self.kept.len() <= 1 => (
                path.display().to_string(),
                Origin::Disk(path.canonicalize().unwrap_or_else(|_| path.clone())),
            ),
            Origin::Disk(path) => (path.display().to_string(), origin.clone()),
        };
        if self.open.contains(&identity) {
            loader.error_at(
                named_at,
                format!("a cycle of `uses`: `{name}` leads back to itself"),
                "move what both need into a third file",
            );
            return None;
        }
        if self.done.contains(&identity) {
            return Some(());
        }
        let text = match (self.kept.iter().find(|(kept, _)| *kept == name), &origin) {
            (Some((_, text)), _) => Ok(text.clone()),
            (None, Origin::Shipped(path)) => shipped(self.catalog, path),
            // A log keeps every file, and one that was named in two ways once. A host gives only the world's text.
            (None, _) if self.kept.len() > 1 => return Some(()),
            (None, Origin::Disk(path)) => source::read(path),
        };
        let text = text
            .map_err(|problem| loader.error_at(named_at, format!("cannot read `{name}`"), problem))
            .ok()?;
        let file = world_file(loader, &name, &text)?;
        if matches!(&origin, Origin::Shipped(path) if path.starts_with(PROTOCOLS)) {
            loader.trust_latest();
        }
        self.open.push(identity);
        for used in &file.uses {
            let target = match (used.value.strip_prefix(SHIPPED), &origin) {
                (None, Origin::Disk(path)) => {
                    Origin::Disk(path.with_file_name("").join(&used.value))
                }
                (shipped, _) => Origin::Shipped(shipped.unwrap_or(&used.value).to_owned()),
            };
            consa_logic::deep(|| self.read(target, loader.place(used), loader));
        }
        self.done.extend(self.open.pop());
        self.files.push(file);
        Some(())
    }
}

/// The text of a shipped file, or else the nearest names.
pub(super) fn shipped(catalog: &Catalog<impl ?Sized>, path: &str) -> Result<String, String> {
    let known = || suggest(path, catalog.files.iter().map(|(path, _)| path), "shipped files");
    catalog.file(path).map(str::to_owned).ok_or_else(known)
}

/// Reads a part that comes with the engine.
pub(crate) fn built_in(loader: &mut Loader, name: &str, text: &str) -> Option<WorldFile> {
    let file = world_file(loader, &format!("{SHIPPED}{name}"), text);
    loader.trust_latest();
    file
}

fn world_file(loader: &mut Loader, name: &str, text: &str) -> Option<WorldFile> {
    versioned(loader, name, text, "World", |file: &WorldFile| file.format.as_ref())
}

/// Reads a config.
pub(crate) fn config(loader: &mut Loader, name: &str, text: &str) -> Option<ConfigFile> {
    versioned(loader, name, text, "Config", |file: &ConfigFile| file.format.as_ref())
}

fn versioned<T: DeserializeOwned>(
    loader: &mut Loader,
    name: &str,
    text: &str,
    kind: &str,
    format: impl Fn(&T) -> Option<&Text>,
) -> Option<T> {
    let (source, text) = loader.sources.add(name, text);
    let start = format!("start it with `{kind}(format: {FORMAT}, …)`");
    if text.trim().is_empty() {
        loader.error_at(Place::default(), format!("`{name}` is empty"), start);
        return None;
    }
    let file = loader.section(&Text::of(&text))?;
    match format(&file) {
        None => {
            loader.error_at(Place::new(source, 0..0), "this file does not state its format", start)
        }
        Some(stated) if loader.whole(stated, 1..=u32::MAX) > FORMAT => {
            loader.error(
                stated,
                format!("this version of consa reads format {FORMAT}, not {}", stated.value),
                "use a newer consa",
            );
        }
        Some(_) => return Some(file),
    }
    None
}
