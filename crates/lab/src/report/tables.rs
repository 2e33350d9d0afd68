//! The report's tables.

use html_escape::encode_text;
use itertools::Itertools;

use super::{Results, charts, figure};
use crate::Estimate;
use crate::sweep::config_path;

const MAX_ROWS: usize = 500;

/// Every point's figures.
pub(super) fn all(results: &Results<'_>, title: &str, measures: &[usize]) -> String {
    let has_figures = |&point: &u64| results.estimates[point as usize].iter().any(Option::is_some);
    let points = (0..results.estimates.len() as u64).filter(has_figures).collect_vec();
    let is_marked = measures.iter().any(|&measure| results.best(measure).is_some());
    let note =
        "<p>Each measure's highest is marked, or its lowest if the sweep was to minimize it.</p>";
    let table = table(results, &points, measures, false);
    format!("<h2>{}</h2>{}{table}", encode_text(title), if is_marked { note } else { "" })
}

/// The measures that have one value in every run.
pub(super) fn constant(results: &Results<'_>, measures: &[usize]) -> String {
    let row = |&measure: &usize| {
        let (name, (_, value)) =
            (&results.manifest.measures[measure], results.extreme(measure, true)?);
        Some(format!("<tr><th>{}</th><td>{}</td></tr>", encode_text(name), charts::label(value)))
    };
    match String::from_iter(measures.iter().filter_map(row)) {
        rows if rows.is_empty() => rows,
        rows => format!("<h2>The same in every run</h2><table>{rows}</table>\n"),
    }
}

/// The points on the front for a measure, among the others and then each with its config.
pub(super) fn front(results: &Results<'_>, (points, aim): (&[u64], usize)) -> String {
    let Some(messages) = results.manifest.messages() else { return String::new() };
    let place = |own: &&[Option<Estimate>]| Some((own[messages]?.mean, own[aim]?.mean));
    let best = points.iter().filter_map(|&it| place(&results.estimates[it as usize])).collect_vec();
    let all = results.estimates.iter().filter_map(place).collect_vec();
    let groups = [("every point", all), ("the front", best.clone())];
    let groups = groups.map(|(name, points)| (Some(name.to_owned()), points));
    let chart = charts::scatter("messages", &results.manifest.measures[aim], &groups, &best);
    let caption = "No other point does better with as few messages. These are means, so a point may be here by luck";
    let table = table(results, points, &[messages, aim], true);
    format!("<h2>The front</h2>\n{}{table}", figure(&chart, caption))
}

fn table(results: &Results<'_>, points: &[u64], measures: &[usize], has_configs: bool) -> String {
    let manifest = results.manifest;
    let names = manifest.vary.0.iter().map(|axis| axis.name.as_str());
    let names = names.chain(measures.iter().map(|&measure| manifest.measures[measure].as_str()));
    let names = names.chain(has_configs.then_some("config"));
    let head = names.map(|name| format!("<th>{}</th>", encode_text(name))).join("");
    let best = measures
        .iter()
        .map(|&measure| results.best(measure).filter(|_| !has_configs))
        .collect_vec();
    let row = |&point: &u64| {
        let values =
            manifest.vary.values(point).into_iter().map(|it| encode_text(&it).into_owned());
        let own = measures.iter().zip(&best).map(|(&measure, &best)| {
            let figures = results.estimates[point as usize][measure].map(cell).unwrap_or_default();
            if best == Some(point) { format!("<mark>{figures}</mark>") } else { figures }
        });
        let config = has_configs.then(|| format!("<a href=\"{0}\">{0}</a>", config_path(point)));
        let cells = values.chain(own).chain(config);
        format!("<tr>{}</tr>\n", cells.map(|cell| format!("<td>{cell}</td>")).join(""))
    };
    let is_listed = |&(at, &point): &(usize, &u64)| at < MAX_ROWS || best.contains(&Some(point));
    let rows: String =
        points.iter().enumerate().filter(is_listed).map(|(_, point)| row(point)).collect();
    let file = if has_configs { "front.csv" } else { "summary.csv" };
    let rest = (points.len() > MAX_ROWS).then(|| format!("<p>The rest are in {file}.</p>"));
    format!(
        "<div class=\"wide\"><table><tr>{head}</tr>\n{rows}</table></div>{}\n",
        rest.unwrap_or_default()
    )
}

fn cell(estimate: Estimate) -> String {
    let (mean, decimals) = (estimate.mean, estimate.decimals());
    match estimate.interval() {
        Some((low, high)) => {
            format!("{mean:.decimals$} <small>({low:.decimals$} to {high:.decimals$})</small>")
        }
        None => charts::label(mean),
    }
}
