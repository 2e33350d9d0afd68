//! Charts, as SVG. The backend escapes their text.

use std::error::Error;
use std::ops::Range;

use itertools::Itertools;
use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

use crate::Estimate;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
    RGBColor(140, 140, 140),
];
const FONT: (&str, u32) = ("sans-serif", 15);
const SIZE: (u32, u32) = (580, 340);
/// The width of the strip on the right that holds the key.
const KEY: u32 = 100;
/// The most characters of a label.
const LABEL: usize = 11;

/// One of the grid's axes.
pub(super) struct Scale {
    pub(super) name: String,
    pub(super) labels: Vec<String>,
    /// What any labels that are cut short stand for.
    pub(super) glossary: String,
    /// The values, if they are numbers.
    pub(super) numbers: Option<Vec<f64>>,
}

pub(super) struct Series {
    /// The place along the scale at which it has the best of all the points, if it does.
    pub(super) best: Option<usize>,
    pub(super) name: Option<String>,
    /// By place along the scale.
    pub(super) points: Vec<Option<Estimate>>,
}

type Area<'s> = DrawingArea<SVGBackend<'s>, Shift>;
type Chart<'a, 's> = ChartContext<'a, SVGBackend<'s>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
type Drawn<T = ()> = Result<T, Box<dyn Error>>;

/// A figure to four significant digits.
pub(super) fn label(value: f64) -> String {
    format!("{value:.3e}")
        .parse()
        .map_or(value, |rounded: f64| if rounded.abs() < 1e-9 { 0.0 } else { rounded })
        .to_string()
}

/// A range that holds the values, and has some width.
pub(super) fn span(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (low, high) =
        values.filter(|value| value.abs() < 1e100).minmax().into_option().unwrap_or_default();
    let slack = if high - low > 1e-9 * high.abs() { 0.0 } else { 0.5_f64.max(high.abs() / 100.0) };
    low - slack..high + slack
}

fn padded(Range { start, end }: Range<f64>) -> Range<f64> {
    start - (end - start) * 0.04..end + (end - start) * 0.04
}

impl Scale {
    /// A range with a slot for each value.
    fn slots(&self) -> Range<f64> {
        -0.5..self.labels.len() as f64 - 0.5
    }

    fn slot_label(&self, place: f64) -> String {
        let is_slot = (place - place.round()).abs() < 1e-6 && place > -0.5;
        self.labels.get(place.round() as usize).filter(|_| is_slot).cloned().unwrap_or_default()
    }

    /// If any value is too long to draw, each is given a number and the part that is its own.
    pub(super) fn new(name: &str, values: Vec<String>, numbers: Option<Vec<f64>>) -> Self {
        let (name, fits) = (name.to_owned(), |it: &String| it.chars().count() <= LABEL);
        if values.iter().all(fits) {
            return Self { name, labels: values, glossary: String::new(), numbers };
        }
        let is_shared = |&at: &usize| values.iter().map(|it| it.chars().nth(at)).all_equal();
        let shared = (0..values[0].chars().count()).take_while(is_shared).count();
        let shorten = |(number, value): (usize, &String)| {
            let own = value.chars().skip(if values.len() > 1 { shared } else { 0 });
            format!("#{number} ").chars().chain(own).take(LABEL).collect()
        };
        let glossary =
            (1..).zip(&values).map(|(number, value)| format!("#{number} is {value}")).join(", ");
        let (labels, glossary) =
            ((1..).zip(&values).map(shorten).collect(), format!("in {name}, {glossary}"));
        Self { name, labels, glossary, numbers }
    }
}

/// A chart on the left, and its key on the right.
fn svg(draw: impl for<'s> FnOnce(&Area<'s>, &Area<'s>) -> Drawn) -> String {
    let mut text = String::new();
    {
        let area = SVGBackend::with_string(&mut text, SIZE).into_drawing_area();
        let (plot, key) = area.split_horizontally(SIZE.0 - KEY);
        area.fill(&WHITE)
            .map_err(Box::from)
            .and_then(|()| draw(&plot, &key))
            .expect("drawing into a string cannot fail");
    }
    text
}

/// An axis: its name, its range and how a tick is labelled.
type Axis<'a> = (&'a str, Range<f64>, &'a dyn Fn(&f64) -> String);

fn frame<'a, 's>(area: &'a Area<'s>, [x, y]: [Axis; 2]) -> Drawn<Chart<'a, 's>> {
    let mut chart = ChartBuilder::on(area)
        .margin(10)
        .x_label_area_size(42)
        .y_label_area_size(70)
        .build_cartesian_2d(x.1, y.1)?;
    let mut mesh = chart.configure_mesh();
    mesh.x_desc(x.0)
        .y_desc(y.0)
        .x_label_formatter(x.2)
        .y_label_formatter(y.2)
        .label_style(FONT)
        .axis_desc_style(FONT);
    mesh.x_labels(11).y_labels(11).max_light_lines(0).bold_line_style(BLACK.mix(0.08)).draw()?;
    Ok(chart)
}

fn key_entry(key: &Area<'_>, place: usize, colour: RGBColor, name: &str) -> Drawn {
    let top = 14 + 20 * place as i32;
    key.draw(&Rectangle::new([(0, top), (12, top + 12)], colour.filled()))?;
    Ok(key.draw(&Text::new(name, (17, top), FONT))?)
}

pub(super) fn curves(scale: &Scale, measure: &str, series: &[Series], range: Range<f64>) -> String {
    svg(|plot, key| {
        let across = scale
            .numbers
            .as_ref()
            .map_or_else(|| scale.slots(), |numbers| padded(span(numbers.iter().copied())));
        let tick = |&x: &f64| if scale.numbers.is_some() { label(x) } else { scale.slot_label(x) };
        let mut chart =
            frame(plot, [(&scale.name, across, &tick), (measure, padded(range), &|&y| label(y))])?;
        for (place, (own, colour)) in series.iter().zip(COLOURS).enumerate() {
            // Words have no order, so their points stand apart, each with a bar.
            let x = |slot: usize| {
                scale.numbers.as_ref().map_or(
                    slot as f64 + 0.06 * (place as f64 - (series.len() - 1) as f64 / 2.0),
                    |numbers| numbers[slot],
                )
            };
            let points = own
                .points
                .iter()
                .enumerate()
                .filter_map(|(slot, point)| Some((x(slot), (*point)?)));
            let points = points.sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
            // A band joins neighbours that both have an interval, and a lone interval is a bar.
            let is_line = scale.numbers.is_some();
            let intervals = points.iter().map(|(x, it)| Some((*x, it.interval()?))).collect_vec();
            for stretch in intervals.chunk_by(|a, b| is_line && a.is_some() && b.is_some()) {
                let highs = stretch.iter().flatten().map(|&(x, (_, high))| (x, high));
                let lows = stretch.iter().flatten().map(|&(x, (low, _))| (x, low));
                let outline = highs.chain(lows.rev()).collect_vec();
                match outline.len() {
                    0 => {}
                    2 => {
                        _ = chart
                            .draw_series([PathElement::new(outline, colour.stroke_width(2))])?
                    }
                    _ => _ = chart.draw_series([Polygon::new(outline, colour.mix(0.18))])?,
                }
            }
            if is_line {
                chart.draw_series([PathElement::new(
                    points.iter().map(|(x, it)| (*x, it.mean)).collect_vec(),
                    colour.stroke_width(2),
                )])?;
            }
            chart.draw_series(
                points
                    .iter()
                    .filter(|_| !is_line || points.len() <= 40)
                    .map(|(x, it)| Circle::new((*x, it.mean), 3, colour.filled())),
            )?;
            let best = own.best.and_then(|slot| Some((x(slot), own.points[slot]?.mean)));
            chart.draw_series(best.map(|point| Circle::new(point, 9, BLACK.stroke_width(2))))?;
            own.name.iter().try_for_each(|name| key_entry(key, place, colour, name))?;
        }
        Ok(())
    })
}

pub(super) fn heat_map(
    across: &Scale,
    up: &Scale,
    cell: &dyn Fn(usize, usize) -> Option<f64>,
    range: Range<f64>,
) -> String {
    let colour = |value: f64| {
        ViridisRGB::get_color(((value - range.start) / (range.end - range.start)).clamp(0.0, 1.0))
    };
    svg(|plot, key| {
        let mut chart = frame(
            plot,
            [
                (&across.name, across.slots(), &|&x| across.slot_label(x)),
                (&up.name, up.slots(), &|&y| up.slot_label(y)),
            ],
        )?;
        chart.draw_series(
            (0..across.labels.len()).cartesian_product(0..up.labels.len()).filter_map(|(x, y)| {
                let corners = [-0.5, 0.5].map(|side| (x as f64 + side, y as f64 + side));
                Some(Rectangle::new(corners, colour(cell(x, y)?).filled()))
            }),
        )?;
        (0..=8).try_for_each(|step| {
            let value = range.end - (range.end - range.start) * step as f64 / 8.0;
            key_entry(key, step, colour(value), &label(value))
        })
    })
}

/// Groups of points, each perhaps with a name.
pub(super) type Groups = [(Option<String>, Vec<(f64, f64)>)];

/// A line goes through the points of `path`.
pub(super) fn scatter(across: &str, up: &str, groups: &Groups, path: &[(f64, f64)]) -> String {
    let all = || groups.iter().flat_map(|(_, points)| points);
    svg(|plot, key| {
        let [x, y] =
            [padded(span(all().map(|point| point.0))), padded(span(all().map(|point| point.1)))];
        let mut chart = frame(plot, [(across, x, &|&x| label(x)), (up, y, &|&y| label(y))])?;
        if !path.is_empty() {
            chart.draw_series([PathElement::new(path, COLOURS[1].stroke_width(2))])?;
        }
        for (place, ((name, points), colour)) in groups.iter().zip(COLOURS).enumerate() {
            chart.draw_series(
                points.iter().map(|&point| Circle::new(point, 4, colour.mix(0.65).filled())),
            )?;
            name.iter().try_for_each(|name| key_entry(key, place, colour, name))?;
        }
        Ok(())
    })
}
