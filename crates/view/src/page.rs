//! The viewer: one page that holds its script, its style and an episode. `page/data.js` has the data's types.

use std::io::{self, BufWriter, Write};

use base64::engine::general_purpose::STANDARD;
use base64::write::EncoderWriter;
use consa_logic::Term;
use consa_mind::Library;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::Serialize;
use serde_json::{Value, json};

use crate::Log;
use crate::log::{Header, What};
use crate::story::{Link, Story};
use crate::terms::read;

/// The page's modules, each after those that it imports.
const MODULES: [&str; 16] = [
    include_str!("../page/data.js"),
    include_str!("../page/dom.js"),
    include_str!("../page/state.js"),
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
    threads: Vec<Value>,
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
        Data {
            run: self.run(),
            links: &self.links,
            tracks: self.tracks(),
            facts: self.facts(),
            beliefs: self.held(),
            stacks: self.stacks(),
            plans: plans.collect(),
            talk: self.talk(),
            threads: self.threads(),
            arguments: self.arguments(),
            choices: self.choices(),
            events: self.events(),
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

    /// Each belief. One that puts a thing at a point has both.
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
    fn events(&self) -> Vec<Value> {
        let words = &self.words;
        let events = self.log.entries.iter().zip(&self.link_of).filter_map(|(entry, link)| {
            let (kind, text) = match &entry.what {
                What::Said { .. } | What::Weighed(_) | What::Appraised(_) => return None,
                What::Conflict | What::Breached { .. } => ("conflict", None),
                What::Vacant => ("repair", None),
                What::Repaired { role } => ("repair", Some(format!("takes over as {}", words.of(role)))),
                What::Recruited { role, recruit } => ("repair", Some(format!("recruits {recruit} as {}", words.of(role)))),
                What::Succeeded { plan } => ("note", Some(format!("now leads the plan to {}", words.of(plan)))),
                What::Lost => ("loss", None),
                What::Violated => ("violation", None),
                What::Happened => ("world", None),
                What::Started { .. } => ("action", link.map(|link| self.links[link].text.clone())),
                _ => ("note", None),
            };
            let with = if let What::Breached { with } = &entry.what { Some(with) } else { None };
            let text = text.or_else(|| entry.text.clone())?;
            Some(json!({"frame": entry.frame, "agent": entry.agent, "kind": kind, "text": text, "link": link, "with": with}))
        });
        events.collect()
    }
}
