//! A tabletop's `map`, as a world file gives it. docs/maps.md describes each field.

use consa_load::{Loader, Text, plan_variables, suggest};
use consa_logic::{Sym, Term};
use consa_mind::{Logic, Quantity, Roster};
use glam::DVec2;
use serde::Deserialize;

use super::chart::{Chart, MEDIA, Patch};
use super::grid::{Grid, OPEN};
use super::shape::Shape;
use crate::world::terrain::{Terrain, point_of};

const FAR: f64 = 1e9;
const MAX_SHAPES: usize = 2_000;
const MAX_CORNERS: usize = 200;
const MAX_THINGS: u32 = 100_000;

#[derive(Deserialize)]
#[serde(rename = "Map", deny_unknown_fields)]
pub(in crate::domains) struct MapFile {
    size: Option<Text>,
    #[serde(default)]
    wraps: bool,
    grid: Option<Text>,
    cell: Option<Text>,
    grain: Option<Text>,
    #[serde(default)]
    areas: Vec<AreaFile>,
    #[serde(default)]
    bodies: Vec<BodyFile>,
    #[serde(default)]
    things: Vec<ThingFile>,
}

#[derive(Deserialize)]
#[serde(rename = "Area", deny_unknown_fields)]
struct AreaFile {
    name: Text,
    shape: ShapeFile,
    #[serde(default)]
    blocks: Vec<Text>,
}

#[derive(Deserialize)]
#[serde(rename = "shape")]
enum ShapeFile {
    Circle(Text, Text),
    Box(Text, Text),
    Polygon(Vec<Text>),
    Cells(Text),
}

#[derive(Deserialize)]
#[serde(rename = "Body", deny_unknown_fields)]
struct BodyFile {
    when: Option<Text>,
    at: Option<Text>,
    speed: Option<Text>,
}

#[derive(Deserialize)]
#[serde(rename = "Thing", deny_unknown_fields)]
struct ThingFile {
    name: Text,
    count: Option<Text>,
    at: Option<Text>,
}

/// An entry of `bodies`. It applies to each agent `Me` for whom `when` holds, and later entries win.
pub(super) struct Fitting {
    pub(super) when: Option<Logic>,
    pub(super) at: Option<Logic>,
    pub(super) speed: Option<Quantity>,
    pub(super) variables: u32,
}

/// A body that is no agent.
pub(super) struct Thing {
    pub(super) name: Sym,
    pub(super) kind: Sym,
    pub(super) at: Option<Logic>,
}

impl MapFile {
    /// `section` is where to report what has no place of its own.
    pub(super) fn chart(&self, section: &Text, roster: &Roster, loader: &mut Loader) -> Chart {
        let grid = self.grid(loader);
        let size = match (&self.size, &grid) {
            (Some(text), None) if text.value.starts_with('[') => loader.point(text).into(),
            (Some(text), None) => DVec2::splat(loader.number(text, 1e-3..=FAR)),
            (None, Some(grid)) => grid.size(),
            (size, _) => {
                let help = "write `size: [600, 400]`, or type the map as a `grid`";
                let message = "a map has either a `size` or a `grid`";
                loader.error(size.as_ref().unwrap_or(section), message, help);
                DVec2::ONE
            }
        };
        let sizing = self.size.as_ref().or(self.grid.as_ref()).unwrap_or(section);
        if size.min_element() <= 0.0 {
            loader.error(sizing, "this map has no room", "give it a width and a height above 0");
        } else if self.wraps && size.x != size.y {
            loader.error(sizing, "a map that wraps is a square", "give it one number as its size");
        }
        let mut patches = Vec::new();
        for AreaFile { name, shape, blocks } in &self.areas {
            let area = Sym::new(&name.value);
            if roster.id(&area.into()).is_some() {
                loader.error(name, format!("the name `{area}` is taken"), "an agent has it");
            }
            if let Some(text) = blocks.first().filter(|_| self.wraps) {
                loader.error(text, "a map that wraps has no obstacles", "leave out `wraps`");
            }
            let blocks = Vec::from_iter(
                blocks.iter().filter_map(|it| loader.word(it, &MEDIA, "things to block")),
            );
            let shapes = shape.compile(name, grid.as_ref(), loader).into_iter();
            patches.extend(shapes.map(|shape| Patch { area, shape, blocks: blocks.clone() }));
            if patches.len() > MAX_SHAPES {
                let help = "use a coarser grid: each block of like cells is one shape";
                loader.error(name, format!("a map has at most {MAX_SHAPES} shapes"), help);
                patches.clear();
                break;
            }
        }
        Chart::new(size.max(DVec2::splat(1e-3)), self.wraps, patches)
    }

    fn grid(&self, loader: &mut Loader) -> Option<Grid> {
        let cell = self.cell.as_ref().map_or(1.0, |text| loader.number(text, 1e-3..=1e6));
        if let (Some(text), None) = (&self.cell, &self.grid) {
            loader.error(text, "this map has no cells", "give it a `grid`, or leave this out");
        }
        let (text, grid) = self.grid.as_ref().map(|text| (text, Grid::read(&text.value, cell)))?;
        let is_meant = |&mark: &char| {
            let is_its = |area: &AreaFile| matches!(&area.shape, ShapeFile::Cells(it) if it.value.contains(mark));
            mark == OPEN || self.areas.iter().any(is_its)
        };
        for (number, row) in (1..).zip(&grid.rows) {
            let (length, width) = (row.len(), grid.rows[0].len());
            let (message, help) = match row.iter().find(|mark| !is_meant(mark)) {
                Some(mark) => (
                    format!("no area has the `{mark}` in row {number} of the grid"),
                    format!(
                        "add an area with `shape: Cells(\"{mark}\")`, or write `{OPEN}` for open ground"
                    ),
                ),
                None if length != width => (
                    format!(
                        "row {number} of the grid has {length} cells, and the first has {width}"
                    ),
                    format!("write `{OPEN}` for open ground: a space is no cell"),
                ),
                None => continue,
            };
            loader.error(text, message, help);
            break;
        }
        Some(grid)
    }

    /// How far a body moves before that is reported.
    pub(super) fn grain(&self, chart: &Chart, loader: &mut Loader) -> f64 {
        let stated = self.grain.as_ref().map(|text| loader.number(text, 0.0..=FAR));
        stated.unwrap_or(chart.size.max_element() / 100.0)
    }

    pub(super) fn fittings(&self, chart: &Chart, loader: &mut Loader) -> Vec<Fitting> {
        let fitting = |BodyFile { when, at, speed }: &BodyFile| {
            let mut variables = plan_variables();
            let when = loader.condition(when.as_ref(), &mut variables);
            let at = at
                .as_ref()
                .map(|text| start(text, loader.term(text, &mut variables), chart, loader));
            let speed = speed.as_ref().map(|text| loader.within(text, &mut variables, 0.0..=FAR));
            Fitting { when, at, speed, variables: variables.0.len() as u32 }
        };
        self.bodies.iter().map(fitting).collect()
    }

    pub(super) fn things(&self, chart: &Chart, roster: &Roster, loader: &mut Loader) -> Vec<Thing> {
        let (mut things, mut taken) = (Vec::new(), rustc_hash::FxHashSet::default());
        for ThingFile { name: stem, count, at } in &self.things {
            let kind = Sym::new(&stem.value);
            let at = at
                .as_ref()
                .map(|text| start(text, loader.term(text, &mut plan_variables()), chart, loader));
            let names = match count.as_ref().map(|text| loader.whole(text, 0..=MAX_THINGS)) {
                Some(count) => (1..=count).map(|n| Sym::new(&format!("{kind}{n}"))).collect(),
                None => vec![kind],
            };
            let is_taken = |&&name: &&Sym| {
                roster.id(&name.into()).is_some()
                    || chart.areas().contains(&name)
                    || !taken.insert(name)
            };
            if let Some(name) = names.iter().find(is_taken) {
                let help = "each agent, area and thing needs a name of its own";
                loader.error(stem, format!("the name `{name}` is taken"), help);
            }
            things.extend(names.into_iter().map(|name| Thing { name, kind, at: at.clone() }));
        }
        things
    }
}

/// Where a body starts. If that is fixed, it must be a point on which one can stand, or an area.
fn start(text: &Text, at: Logic, chart: &Chart, loader: &mut Loader) -> Logic {
    let at = match at.term.is_ground() && at.term.as_list().is_some() {
        true => Logic { term: Term::list(loader.point(text).map(Term::from)), ..at },
        false => at,
    };
    match point_of(&at.term) {
        Some(point) if !chart.is_free(point.into()) => {
            let help = format!("the map runs from [0, 0] to {}", chart.size);
            loader.error(text, format!("`{}` is off the map or in an obstacle", at.term), help);
        }
        None if at.term.is_ground() && !chart.areas().iter().any(|&it| at.term == it.into()) => {
            let help = suggest(&text.value, chart.areas().iter().map(|it| it.as_str()), "areas");
            loader.error(text, format!("there is no area `{}`", at.term), help);
        }
        _ => {}
    }
    at
}

impl ShapeFile {
    fn compile(&self, name: &Text, grid: Option<&Grid>, loader: &mut Loader) -> Vec<Shape> {
        let mut point = |text| DVec2::from(loader.point(text));
        let (text, message, help) = match self {
            Self::Circle(at, radius) => {
                return vec![Shape::circle(point(at), loader.number(radius, 0.0..=FAR))];
            }
            Self::Box(from, to) => return vec![Shape::rectangle(point(from), point(to))],
            Self::Polygon(corners) if (3..=MAX_CORNERS).contains(&corners.len()) => {
                return vec![Shape::polygon(corners.iter().map(point).collect())];
            }
            Self::Polygon(_) => (
                name,
                format!("a polygon has from 3 to {MAX_CORNERS} corners"),
                "write them in order, as in `Polygon([[0, 0], [40, 0], [20, 30]])`",
            ),
            Self::Cells(marks) => match grid.map(|grid| grid.cover(&marks.value)) {
                Some(shapes) if !shapes.is_empty() => return shapes,
                _ => (
                    marks,
                    format!("no cell of this map is `{}`", marks.value),
                    "type it in the map's `grid`",
                ),
            },
        };
        loader.error(text, message, help);
        Vec::new()
    }
}
