//! A program as the player, in JSON lines.

use std::io::{self, Write};

use consa_engine::play::{Choice, Play};
use consa_engine::{Blueprint, Episode, Event, Summary};
use serde_json::{Value, json};

use super::{Failure, Player, read_line, summary};

pub(super) struct Program<'a> {
    pub(super) world: &'a Blueprint,
    pub(super) seed: u64,
}

impl Player for Program<'_> {
    fn show(&mut self, events: &[Event], out: &mut impl Write) -> io::Result<()> {
        events.iter().try_for_each(|event| writeln!(out, "{}", event.to_json(&self.world.library)))
    }

    fn choose(
        &mut self,
        play: &Play,
        choices: &[Choice],
        out: &mut impl Write,
    ) -> Result<Option<Choice>, Failure> {
        let option = |(id, choice): (u32, &Choice)| {
            json!({
                "id": id, "text": choice.text, "act": choice.act, "content": choice.content,
                "to": choice.to, "due": choice.is_due, "shortcuts": choice.shortcuts,
            })
        };
        let options: Vec<Value> = (1..).zip(choices).map(option).collect();
        let prompt = json!({"frame": play.now(), "kind": "prompt", "beliefs": play.beliefs(), "options": options});
        loop {
            writeln!(out, "{prompt}")?;
            out.flush()?;
            let Some(line) = read_line()? else { return Ok(None) };
            let understood = text_of(&line).map(|text| play.understand(&text, choices));
            let message = match understood.transpose().map_err(Failure::failed)? {
                Some(Ok(choice)) => return Ok(Some(choice)),
                Some(Err(reason)) => reason,
                None => r#"send {"choose": ID} or {"say": "TEXT"}"#,
            };
            writeln!(
                out,
                "{}",
                json!({"frame": play.now(), "kind": "error", "message": message, "input": line})
            )?;
        }
    }

    fn conclude(
        &mut self,
        episode: &Episode,
        summary: &Summary,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let mut line = json!({"frame": summary.frames, "kind": "summary"});
        if let (Some(line), Value::Object(rest)) =
            (line.as_object_mut(), summary::to_json(self.world, self.seed, episode, summary))
        {
            line.extend(rest);
        }
        writeln!(out, "{line}")
    }
}

/// What a line says, as a person would have typed it.
fn text_of(line: &str) -> Option<String> {
    let value: Value = serde_json::from_str(line).ok()?;
    match value.get("choose").or_else(|| value.get("say")).unwrap_or(&value) {
        Value::String(text) => Some(text.clone()),
        Value::Number(id) => Some(id.to_string()),
        _ => None,
    }
}
