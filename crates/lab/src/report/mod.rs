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
const MAX_MEASURES: usize = 24;

const STYLE: &str = "body{font:15px/1.5 system-ui,sans-serif;margin:2rem auto;padding:0 1rem;max-width:76rem;color:#1b1f23;background:#fff}\
h2{margin-top:2.2rem;border-bottom:1px solid #d0d7de}figure{display:inline-block;margin:0 1rem 1rem 0;max-width:100%}\
figcaption,small{color:#57606a}svg{max-width:100%;height:auto}table{border-collapse:collapse;font-variant-numeric:tabular-nums}\
td,th{padding:.15rem .7rem;text-align:right;border-bottom:1px solid #eaeef2;white-space:nowrap}.wide{overflow-x:auto}\
mark{background:#fff8c5;font-weight:600}.warning{background:#fff8c5;padding:.5rem 1rem}";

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
    let (shown, constant): (Vec<_>, Vec<_>) = (0..manifest.measures.len())
        .partition(|&measure| measure == 0 || merged.overall[measure].varies());
    let violations = manifest.measures.iter().position(|name| name == "violations");
    if violations.and_then(|it| results.extreme(it, true)).is_some_and(|(_, most)| most > 0.0) {
        page += "<p class=\"warning\">Invariants were violated in these runs. See the measure <code>violations</code>.</p>\n";
    }
    if manifest.points() > MAX_POINTS as u64 {
        page += "<p class=\"warning\">The grid is too large to draw. All of its figures are in summary.csv.</p>\n";
    } else if !manifest.vary.0.is_empty() {
        for &measure in shown.iter().take(MAX_MEASURES) {
            page += &format!(
                "<h2>{}</h2>\n{}{}{}{}",
                encode_text(&manifest.measures[measure]),
                results.extremes(measure),
                results.curves(measure),
                results.heat_maps(measure),
                changes.iter().map(|it| it.curves(measure)).join(""),
            );
        }
        if shown.len() > MAX_MEASURES {
            page +=
                &format!("<p>The table has {} more measures.</p>\n", shown.len() - MAX_MEASURES);
        }
        page += &results.trade_off(&shown);
    }
    page.extend(front.map(|front| tables::front(&results, front)));
    page += &tables::all(&results, "Figures", &shown);
    let title = format!("Changes from {baseline}, seed by seed");
    page.extend(changes.map(|it| tables::all(&it, &title, &shown)));
    page += &tables::constant(&results, &constant);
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

    /// The first point with the highest mean of a measure, or the lowest, and that mean.
    fn extreme(&self, measure: usize, is_highest: bool) -> Option<(u64, f64)> {
        let means = (0..)
            .zip(&self.estimates)
            .filter_map(|(point, it)| Some((point, (*it.get(measure)?)?.mean)));
        let sign = if is_highest { -1.0 } else { 1.0 };
        means.min_by(|a, b| (sign * a.1).total_cmp(&(sign * b.1)))
    }

    /// Whether more of a measure is better, if the sweep was told.
    fn aim(&self, measure: usize) -> Option<bool> {
        let aim = self.manifest.reading.aim.as_ref();
        Some(aim.filter(|it| it.0 == self.manifest.measures[measure])?.1)
    }

    /// The best point for a measure, if the sweep was told which way is better, and otherwise its highest.
    fn best(&self, measure: usize) -> Option<u64> {
        let [high, low] = [true, false].map(|is_highest| self.extreme(measure, is_highest));
        let best = if self.aim(measure).unwrap_or(true) { high } else { low };
        (high?.1 > low?.1 && self.suffix.is_empty()).then_some(best?.0)
    }

    /// Where a measure is highest and lowest.
    fn extremes(&self, measure: usize) -> String {
        let Some(best) = self.best(measure) else { return String::new() };
        let has_aim = self.aim(measure).is_some();
        let sentence = |(name, is_highest)| {
            let (point, mean) = self.extreme(measure, is_highest)?;
            let values = self.manifest.vary.0.iter().zip(self.manifest.vary.values(point));
            let place = values.map(|(axis, value)| format!("{} = {value}", axis.name)).join(", ");
            let mark = match (point == best, has_aim) {
                (true, true) => ", which is best and is ringed",
                (true, false) => ", which is ringed",
                _ => "",
            };
            Some(format!("{name}: {} at {}{mark}. ", charts::label(mean), encode_text(&place)))
        };
        let sentences = String::from_iter(
            [("Highest", true), ("Lowest", false)].into_iter().filter_map(sentence),
        );
        format!("<p>{sentences}<small>These are means, so either may be luck.</small></p>\n")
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
    /// The best point's is among them.
    fn panels(&self, drawn: &[usize], measure: usize) -> Vec<(Vec<u64>, String)> {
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
        let best = self.best(measure).map(|point| self.manifest.vary.places(point));
        let is_best = |places: &[u64]| {
            best.as_ref().is_some_and(|best| {
                (0..axes.len()).all(|it| drawn.contains(&it) || best[it] == places[it])
            })
        };
        let note = if stride > 1 {
            format!(" (one of {} combinations, not all drawn)", all.len())
        } else {
            String::new()
        };
        let chosen =
            all.into_iter().enumerate().filter(|(at, places)| at % stride == 0 || is_best(places));
        chosen.map(|(_, places)| (places.clone(), caption(&places) + &note)).collect()
    }

    fn scale(&self, axis: usize) -> Scale {
        let axis = &self.manifest.vary.0[axis];
        Scale::new(
            &axis.name,
            (0..axis.len()).map(|place| axis.value(place)).collect(),
            axis.numbers(),
        )
    }

    fn curves(&self, measure: usize) -> String {
        let (axes, ranked) = (&self.manifest.vary.0, self.ranked_axes());
        // Lines of different colours suit an axis of a few words best.
        let (across, colour) =
            (ranked[0], ranked[1..].iter().copied().rfind(|&axis| axes[axis].len() > 1));
        let count = colour.map_or(1, |axis| axes[axis].len());
        let (along, lines) = (self.scale(across), colour.map(|axis| self.scale(axis)));
        let best = self.best(measure).map(|point| self.manifest.vary.places(point));
        let series = |places: &[u64], line: u64| {
            let mut places = places.to_vec();
            colour.into_iter().for_each(|axis| places[axis] = line);
            let is_its =
                |best: &&Vec<u64>| (0..axes.len()).all(|it| it == across || best[it] == places[it]);
            let best = best.as_ref().filter(is_its).map(|best| best[across] as usize);
            let point = |place| {
                places[across] = place;
                self.at(&places, measure)
            };
            let name = lines.as_ref().map(|it| it.labels[line as usize].clone());
            Series { name, best, points: (0..axes[across].len()).map(point).collect() }
        };
        // More lines than there are colours go on to another chart, with the same scale.
        let panels = self.panels(&[across].into_iter().chain(colour).collect_vec(), measure);
        let all_lines =
            |(places, _): &(Vec<u64>, _)| (0..count).map(|line| series(places, line)).collect_vec();
        let drawn = panels.iter().map(all_lines).collect_vec();
        let points = drawn.iter().flatten().flat_map(|series| series.points.iter().flatten());
        let range =
            charts::span(points.flat_map(|it| [it.low, it.high].map(|end| end.unwrap_or(it.mean))));
        let legend = lines.as_ref().map(|it| format!("One line for each {}", it.name));
        let glossaries = lines.iter().chain([&along]).map(|it| &it.glossary);
        let title = format!("{}{}", self.manifest.measures[measure], self.suffix);
        let charts = drawn.iter().zip(&panels).flat_map(|(all, (_, panel))| {
            let caption = legend
                .iter()
                .chain([panel])
                .chain(glossaries.clone())
                .filter(|it| !it.is_empty())
                .join("; ");
            let chart =
                |series| figure(&charts::curves(&along, &title, series, range.clone()), &caption);
            all.chunks(MAX_SERIES as usize).map(chart).collect_vec()
        });
        charts.collect()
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
            let (along, upward) = (self.scale(across), self.scale(up));
            let title = format!("Mean {}", self.manifest.measures[measure]);
            let parts = [&title, &caption, &along.glossary, &upward.glossary];
            let caption = parts.into_iter().filter(|it| !it.is_empty()).join("; ");
            figure(&charts::heat_map(&along, &upward, &cell, range.clone()), &caption)
        };
        self.panels(&[across, up], measure).into_iter().map(chart).collect()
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
            let scale = colour.map(|axis| self.scale(axis));
            let name = |place: usize| scale.as_ref().map(|it| it.labels[place].clone());
            let groups = (0..groups.len()).map(name).zip(groups).collect_vec();
            let key = scale
                .iter()
                .flat_map(|it| [format!(", coloured by {}", it.name), it.glossary.clone()]);
            let key = key.filter(|it| !it.is_empty()).join("; ");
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
