//! The viewer: one page that holds its script, its style and an episode. `page/data.js` has the data's types.

use std::io::{self, BufWriter, Write};

use base64::engine::general_purpose::STANDARD;
use base64::write::EncoderWriter;
use consa_logic::{Term, sym};
use consa_mind::Library;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::Serialize;
use serde_json::{Value, json};

use crate::Log;
use crate::log::{Header, What};
use crate::story::{Link, Story};
use crate::terms::read;
use crate::threads::{Thread, Threads};

/// The page's modules, each after those that it imports.
const MODULES: [&str; 19] = [
    include_str!("../page/data.js"),
    include_str!("../page/dom.js"),
    include_str!("../page/state.js"),
    include_str!("../page/feed.js"),
    include_str!("../page/filter.js"),
    include_str!("../page/labels.js"),
    include_str!("../page/pen.js"),
    include_str!("../page/facts.js"),
    include_str!("../page/plane.js"),
    include_str!("../page/battlefield.js"),
    include_str!("../page/soccer.js"),
    include_str!("../page/tabletop.js"),
    include_str!("../page/map.js"),
    include_str!("../page/timeline.js"),
    include_str!("../page/talk.js"),
    include_str!("../page/inspector.js"),
    include_str!("../page/debates.js"),
    include_str!("../page/why.js"),
    include_str!("../page/main.js"),
];

#[derive(Serialize)]
struct Data<'s, 'a> {
    run: Value,
    links: &'s [Link<'a>],
    tracks: Value,
    facts: Vec<Value>,
    beliefs: Vec<Value>,
    stacks: Vec<Value>,
    plans: Value,
    talk: Vec<Value>,
    threads: Vec<Thread<'a>>,
    outcomes: Vec<Value>,
    arguments: Vec<Value>,
    choices: Vec<Value>,
    events: Vec<Value>,
}

/// Writes the page for a log. `library` gives its English.
///
/// # Errors
/// If `out` cannot be written.
pub fn write_page(log: &Log, library: &Library, out: &mut dyn Write) -> io::Result<()> {
    let story = Story::of(log, library);
    // In one script the modules share a scope, and have no need to import each other.
    let lines = MODULES
        .iter()
        .flat_map(|module| module.lines())
        .filter(|line| !line.starts_with("import "));
    let script: Vec<&str> =
        lines.map(|line| line.strip_prefix("export ").unwrap_or(line)).collect();
    let title = html_escape::encode_text(&log.header.world.name);
    let style = include_str!("../page/page.css");
    let mut parts = include_str!("../page/page.html").split("<!-- here -->");
    for filling in [&title, &*format!("<style>\n{style}</style>")] {
        write!(out, "{}{filling}", parts.next().unwrap_or_default())?;
    }
    write!(
        out,
        "{}<script id=\"data\" type=\"application/gzip\">",
        parts.next().unwrap_or_default()
    )?;
    // As base64, nothing that a user has named can end the element.
    let mut packed = BufWriter::new(GzEncoder::new(
        EncoderWriter::new(&mut *out, &STANDARD),
        Compression::default(),
    ));
    serde_json::to_writer(&mut packed, &story.data())?;
    packed.into_inner()?.finish()?.finish()?;
    write!(out, "</script>\n<script type=\"module\">\n{}\n</script>", script.join("\n"))?;
    parts.try_for_each(|rest| out.write_all(rest.as_bytes()))
}

impl<'a> Story<'a> {
    fn data(&self) -> Data<'_, 'a> {
        let plans = self.log.entries.iter().filter_map(|entry| match &entry.what {
            What::Plan { plan, steps } => Some((plan.to_string(), steps.clone())),
            _ => None,
        });
        let threads = Threads::of(self);
        Data {
            run: self.run(),
            links: &self.links,
            tracks: self.tracks(),
            facts: self.facts(),
            beliefs: self.held(),
            stacks: self.stacks(),
            plans: plans.collect(),
            talk: self.talk(&threads),
            outcomes: self.outcomes(&threads),
            arguments: self.arguments(&threads),
            choices: self.choices(&threads),
            events: self.events(&threads),
            threads: threads.all,
        }
    }

    fn run(&self) -> Value {
        let Header { world, case, settings, seed, version, .. } = &self.log.header;
        let summary = self.log.entries.last().and_then(|entry| match &entry.what {
            What::Summary { ending, digest, measures } => {
                Some(json!({"ending": ending, "digest": digest, "measures": measures}))
            }
            _ => None,
        });
        json!({
            "name": world.name, "about": world.about, "case": case, "seed": seed.to_string(), "version": version,
            "agents": world.agents, "stage": world.stage, "params": world.params, "settings": settings,
            "last": self.log.last_frame(), "summary": summary,
        })
    }

    /// Each belief. One that puts a thing at a point has both, and one of a loss has who is lost.
    fn held(&self) -> Vec<Value> {
        let beliefs = self.beliefs.iter().map(|held| {
            let (belief, fact) = (held.belief, read(&held.belief.fact));
            let place = match (fact.args().first().and_then(Term::as_atom), fact.args().get(1).and_then(Term::as_list).as_deref()) {
                (Some(thing), Some([x, y])) => x.as_f64().zip(y.as_f64()).map(|(x, y)| json!([thing, x, y])),
                _ => None,
            };
            json!({
                "link": held.link, "text": self.words.of(&belief.fact), "strength": belief.strength, "origin": belief.origin,
                "by": belief.by, "until": held.until, "place": place,
                "lost": fact.split(sym!("lost")).and_then(|[who]| who.as_atom()),
            })
        });
        beliefs.collect()
    }

    /// Each change to a stack, with links for its reasons.
    fn stacks(&self) -> Vec<Value> {
        let changes = self.log.entries.iter().filter_map(|entry| {
            let What::Stack { stack, lines } = &entry.what else { return None };
            let lines = lines.iter().filter_map(|(depth, id, steps)| {
                let &(reason, link) = self.reasons.get(id)?;
                Some(json!({"depth": depth, "link": link?, "ground": reason.ground, "plan": reason.plan, "steps": steps}))
            });
            Some(json!({"frame": entry.frame, "agent": entry.agent, "stack": stack, "lines": Value::from_iter(lines)}))
        });
        changes.collect()
    }

    /// What a narrator would tell, and the mark that each has on the timeline.
    fn events(&self, threads: &Threads<'_>) -> Vec<Value> {
        let is_match = self.log.header.world.stage["kind"] == "soccer";
        let events = self.log.entries.iter().zip(&self.link_of).filter_map(|(entry, link)| {
            let kind = match &entry.what {
                What::Said { .. } | What::Weighed(_) | What::Appraised(_) => return None,
                What::Conflict | What::Breached => "conflict",
                What::Vacant { .. } | What::Repaired { .. } | What::Recruited { .. } | What::Succeeded { .. } => "repair",
                What::Lost => "loss",
                What::Violated => "violation",
                What::Happened { fact } if is_match && fact.starts_with("goal(") => "goal",
                What::Happened { .. } => "world",
                What::Started { .. } => "action",
                _ => "note",
            };
            let own = link.filter(|_| ["repair", "action"].contains(&kind));
            let text = own.map(|link| &self.links[link].text).or(entry.text.as_ref())?;
            let thread = threads.place_of(entry);
            Some(json!({"frame": entry.frame, "agent": entry.agent, "kind": kind, "text": text, "link": link, "thread": thread}))
        });
        events.collect()
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    #[test]
    fn no_two_modules_declare_one_name() {
        let lines = super::MODULES.iter().flat_map(|module| module.lines());
        let names = lines.filter_map(|line| {
            let (keyword, rest) = line.strip_prefix("export ").unwrap_or(line).split_once(' ')?;
            let name = rest.split([' ', '(']).next().filter(|it| !it.starts_with(['[', '{']));
            name.filter(|_| ["const", "let", "function", "class"].contains(&keyword))
        });
        assert_eq!(names.duplicates().collect_vec(), [""; 0]);
    }
}
