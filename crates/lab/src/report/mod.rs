//! `report.html`: one page, with no script and nothing to fetch.

mod charts;
mod tables;

use std::cmp::Reverse;

use html_escape::encode_text;
use itertools::Itertools;

use self::charts::{Scale, Series};
use crate::sweep::{Figures, Manifest};
use crate::{Estimate, Merged};

/// A grid with more points than this is not drawn.
const MAX_POINTS: usize = 20_000;
const MAX_SERIES: u64 = 8;
const MAX_PANELS: usize = 12;
const MAX_MEASURES: usize = 8;

const STYLE: &str = "body{font:15px/1.5 system-ui,sans-serif;margin:2rem auto;padding:0 1rem;max-width:76rem;color:#1b1f23;background:#fff}\
h2{margin-top:2.2rem;border-bottom:1px solid #d0d7de}figure{display:inline-block;margin:0 1rem 1rem 0;max-width:100%}\
figcaption,small{color:#57606a}svg{max-width:100%;height:auto}table{border-collapse:collapse;font-variant-numeric:tabular-nums}\
td,th{padding:.15rem .7rem;text-align:right;border-bottom:1px solid #eaeef2;white-space:nowrap}.wide{overflow-x:auto}\
.warning{background:#fff8c5;padding:.5rem 1rem}";

/// A sweep's results: for each point, each measure's estimate.
struct Results<'a> {
    manifest: &'a Manifest,
    estimates: Vec<&'a [Option<Estimate>]>,
    /// What the figures are of, after a measure's name.
    suffix: &'a str,
}

pub(crate) fn page(
    manifest: &Manifest,
    figures: &[Figures],
    merged: &Merged,
    front: Option<(&[u64], usize)>,
) -> String {
    let estimates = figures.iter().map(|it| &it.estimates[..]).collect();
    let (results, world) =
        (Results { manifest, estimates, suffix: "" }, encode_text(&manifest.world));
    let baseline = manifest.reading.baseline.join(" and ");
    let changes = (!baseline.is_empty()).then(|| {
        let estimates = figures.iter().map(|it| &it.changes[..]).collect();
        Results { manifest, estimates, suffix: ", less the baseline's" }
    });
    let case = manifest
        .case
        .as_ref()
        .map_or_else(String::new, |case| format!(", case {}", encode_text(case)));
    let mut page = format!(
        "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">\
         <title>{world}: a sweep</title><style>{STYLE}</style>\n<h1>{world}{case}</h1><p>{}</p>\
         <p>{} runs: seeds 1 to {} at each of {} points. Bands, bars and brackets are 95% intervals of the mean. \
         There is none for one run, nor for runs that all agree unless the measure is only ever 0 or 1.</p><ul>{}</ul>\n",
        encode_text(&manifest.about),
        merged.runs,
        manifest.seeds,
        manifest.points(),
        manifest
            .vary
            .0
            .iter()
            .map(|axis| format!("<li><code>{}</code></li>", encode_text(&axis.to_string())))
            .join(""),
    );
    if merged.missing + merged.failed > 0 {
        page += &format!(
            "<p class=\"warning\">{} runs are missing, and {} failed. The figures leave them out.</p>\n",
            merged.missing, merged.failed
        );
    }
    // The first measure, and the others that differ anywhere.
    let shown = (0..manifest.measures.len())
        .filter(|&measure| measure == 0 || merged.overall[measure].varies())
        .collect_vec();
    if manifest.points() > MAX_POINTS as u64 {
        page += "<p class=\"warning\">The grid is too large to draw. All of its figures are in summary.csv.</p>\n";
    } else if !manifest.vary.0.is_empty() {
        for &measure in shown.iter().take(MAX_MEASURES) {
            page += &format!(
                "<h2>{}</h2>\n{}{}{}",
                encode_text(&manifest.measures[measure]),
                results.curves(measure),
                results.heat_maps(measure),
                changes.iter().map(|it| it.curves(measure)).join(""),
            );
        }
        page += &results.trade_off(&shown);
    }
    page.extend(front.map(|front| tables::front(&results, front)));
    page += &tables::all(&results, "Figures", &shown);
    let title = format!("Changes from {baseline}, seed by seed");
    page.extend(changes.map(|it| tables::all(&it, &title, &shown)));
    let fixed = manifest.fixed.iter().map(|(name, value)| format!("{name}={value}")).join(", ");
    page + &format!("<h2>Held fixed</h2><p><small>{}</small></p></html>\n", encode_text(&fixed))
}

fn figure(chart: &str, caption: &str) -> String {
    format!("<figure>{chart}<figcaption>{}</figcaption></figure>\n", encode_text(caption))
}

impl Results<'_> {
    fn at(&self, places: &[u64], measure: usize) -> Option<Estimate> {
        self.estimates.get(self.manifest.vary.point(places) as usize)?[measure]
    }

    /// The axes, those that make the best scales first.
    fn ranked_axes(&self) -> Vec<usize> {
        let axes = &self.manifest.vary.0;
        (0..axes.len())
            .sorted_by_key(|&axis| {
                (axes[axis].len() == 1, axes[axis].numbers().is_none(), Reverse(axes[axis].len()))
            })
            .collect()
    }

    /// Places on the grid for some combinations of the axes that a chart does not show, with captions.
    fn panels(&self, drawn: &[usize]) -> Vec<(Vec<u64>, String)> {
        let axes = &self.manifest.vary.0;
        let ranges = axes
            .iter()
            .enumerate()
            .map(|(position, axis)| 0..if drawn.contains(&position) { 1 } else { axis.len() });
        let all = ranges.multi_cartesian_product().collect_vec();
        let stride = all.len().div_ceil(MAX_PANELS);
        let caption = |places: &[u64]| {
            let rest = (0..axes.len()).filter(|position| !drawn.contains(position));
            rest.map(|position| {
                format!("{} = {}", axes[position].name, axes[position].value(places[position]))
            })
            .join(", ")
        };
        all.into_iter().step_by(stride).map(|places| (places.clone(), caption(&places))).collect()
    }

    fn scale(&self, axis: usize) -> Scale {
        let axis = &self.manifest.vary.0[axis];
        Scale {
            name: axis.name.clone(),
            labels: (0..axis.len()).map(|place| axis.value(place)).collect(),
            numbers: axis.numbers(),
        }
    }

    fn curves(&self, measure: usize) -> String {
        let (axes, ranked) = (&self.manifest.vary.0, self.ranked_axes());
        // Lines of different colours suit an axis of a few words best.
        let (across, colour) =
            (ranked[0], ranked[1..].iter().copied().rfind(|&axis| axes[axis].len() > 1));
        let count = colour.map_or(1, |axis| axes[axis].len());
        let chosen = (0..count.min(MAX_SERIES))
            .map(|step| step * (count - 1) / (count.min(MAX_SERIES) - 1).max(1))
            .collect_vec();
        let panels = self.panels(&[across].into_iter().chain(colour).collect_vec());
        let series = |places: &[u64]| {
            let one = |&line: &u64| {
                let mut places = places.to_vec();
                colour.into_iter().for_each(|axis| places[axis] = line);
                let along = |place| {
                    places[across] = place;
                    self.at(&places, measure)
                };
                Series {
                    name: colour.map(|axis| axes[axis].value(line)),
                    points: (0..axes[across].len()).map(along).collect(),
                }
            };
            chosen.iter().map(one).collect_vec()
        };
        let drawn = panels.iter().map(|(places, _)| series(places)).collect_vec();
        let ends = drawn
            .iter()
            .flatten()
            .flat_map(|series| series.points.iter().flatten())
            .flat_map(|it| [it.low, it.high].map(|end| end.unwrap_or(it.mean)));
        let (range, legend) = (
            charts::span(ends),
            colour.map(|axis| format!("One line for each {}", axes[axis].name)),
        );
        let chart = |(series, (_, caption)): (&Vec<Series>, &(Vec<u64>, String))| {
            let caption = legend.iter().chain([caption]).filter(|part| !part.is_empty()).join("; ");
            figure(
                &charts::curves(
                    &self.scale(across),
                    &format!("{}{}", self.manifest.measures[measure], self.suffix),
                    series,
                    range.clone(),
                ),
                &caption,
            )
        };
        drawn.iter().zip(&panels).map(chart).collect()
    }

    fn heat_maps(&self, measure: usize) -> String {
        let axes = &self.manifest.vary.0;
        let [across, up, ..] =
            self.ranked_axes().into_iter().filter(|&axis| axes[axis].len() > 1).collect_vec()[..]
        else {
            return String::new();
        };
        let range =
            charts::span(self.estimates.iter().filter_map(|point| Some(point[measure]?.mean)));
        let chart = |(places, caption): (Vec<u64>, String)| {
            let cell = |x: usize, y: usize| {
                let mut places = places.clone();
                (places[across], places[up]) = (x as u64, y as u64);
                Some(self.at(&places, measure)?.mean)
            };
            let caption = format!(
                "Mean {}{}{caption}",
                self.manifest.measures[measure],
                if caption.is_empty() { "" } else { "; " }
            );
            figure(
                &charts::heat_map(&self.scale(across), &self.scale(up), &cell, range.clone()),
                &caption,
            )
        };
        self.panels(&[across, up]).into_iter().map(chart).collect()
    }

    /// The first measure that tells anything, against the messages that it took.
    fn trade_off(&self, shown: &[usize]) -> String {
        let (Manifest { measures, vary, .. }, ranked) = (self.manifest, self.ranked_axes());
        let Some(messages) = self.manifest.messages() else {
            return String::new();
        };
        let colour =
            ranked.iter().copied().rfind(|&axis| (2..=MAX_SERIES).contains(&vary.0[axis].len()));
        let chart = |&outcome: &usize| {
            let mut groups = vec![Vec::new(); colour.map_or(1, |axis| vary.0[axis].len() as usize)];
            for (point, own) in (0..).zip(&self.estimates) {
                let group = colour.map_or(0, |axis| vary.places(point)[axis] as usize);
                groups[group].extend(
                    own[messages].zip(own[outcome]).map(|(talk, result)| (talk.mean, result.mean)),
                );
            }
            let groups = (0..)
                .zip(groups)
                .map(|(place, points)| (colour.map(|axis| vary.0[axis].value(place)), points))
                .collect_vec();
            let key = colour
                .map_or_else(String::new, |axis| format!(", coloured by {}", vary.0[axis].name));
            figure(
                &charts::scatter("messages", &measures[outcome], &groups, &[]),
                &format!("One dot for each point of the grid{key}"),
            )
        };
        let charts: String =
            shown.iter().filter(|&&measure| measure < messages).take(3).map(chart).collect();
        if charts.is_empty() {
            charts
        } else {
            format!("<h2>The trade-off against messages</h2>\n{charts}")
        }
    }
}
