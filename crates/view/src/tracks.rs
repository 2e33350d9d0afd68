//! Scenes, turned from a list of changes into a track for each thing, which a page can search by frame.

use std::collections::BTreeMap;

use consa_engine::number;
use serde_json::{Value, json};

use crate::log::What;
use crate::story::Story;

impl Story<'_> {
    /// For each layer and name, the frames at which it changed and the row that it had from each.
    pub(crate) fn tracks(&self) -> Value {
        let mut tracks = BTreeMap::<_, BTreeMap<_, (Vec<u32>, Vec<Value>)>>::new();
        for entry in &self.log.entries {
            let What::Scene { layers, .. } = &entry.what else { continue };
            for (layer, rows) in layers {
                for (name, row) in rows {
                    let (frames, rows) = tracks.entry(layer).or_default().entry(name).or_default();
                    frames.push(entry.frame);
                    rows.push(row.iter().copied().map(number).collect());
                }
            }
        }
        let tracks = tracks.into_iter().flat_map(|(layer, named)| {
            named.into_iter().map(move |(name, (frames, rows))| {
                // Steps between frames repeat, and so compress far better than the frames do.
                let steps: Vec<u32> = frames
                    .iter()
                    .scan(0, |last, &frame| Some(frame - std::mem::replace(last, frame)))
                    .collect();
                json!({"layer": layer, "name": name, "steps": steps, "rows": Value::Array(rows)})
            })
        });
        tracks.collect()
    }

    /// Each spell for which a fact of the world was true.
    pub(crate) fn facts(&self) -> Vec<Value> {
        let (mut spells, mut open) = (Vec::<Value>::new(), BTreeMap::new());
        for entry in &self.log.entries {
            let What::Scene { facts, .. } = &entry.what else { continue };
            for (fact, &is_true) in facts {
                if is_true && !open.contains_key(fact) {
                    open.insert(fact, spells.len());
                    spells.push(
                        json!({"term": fact, "text": self.words.of(fact), "from": entry.frame}),
                    );
                } else if let Some(spell) = (!is_true).then(|| open.remove(fact)).flatten() {
                    spells[spell]["until"] = entry.frame.into();
                }
            }
        }
        spells
    }
}
