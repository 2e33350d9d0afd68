//! A person as the player, at a terminal or through a script.

use std::io::{self, IsTerminal, Write};

use consa_engine::play::{Choice, Play};
use consa_engine::{Blueprint, Episode, Event, Summary, Transcript, What};
use consa_logic::{Sym, term};
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{CompletionType, Config, Context, Editor};

use super::{Failure, Player, read_line, summary};

pub(super) struct Person<'a> {
    world: &'a Blueprint,
    prompt: String,
    /// The line editor, if the input is a terminal.
    editor: Option<Editor<Completions, DefaultHistory>>,
}

/// The lines that would be understood now.
struct Completions(Vec<String>);

impl<'a> Person<'a> {
    pub(super) fn greet(world: &'a Blueprint, name: Sym, out: &mut impl Write) -> io::Result<Self> {
        let config =
            Config::builder().auto_add_history(true).completion_type(CompletionType::List).build();
        let editor = io::stdin().is_terminal().then(|| Editor::with_config(config));
        let editor = editor.transpose().map_err(io::Error::other)?;
        write_line(&format!("{}. {}", world.name, world.about), out)?;
        write_line(
            &format!(
                "You are {name}. `?` lists all that you can say or do, and `look` what you believe."
            ),
            out,
        )?;
        writeln!(out)?;
        Ok(Self { world, prompt: format!("{name}> ").replace(char::is_control, " "), editor })
    }

    fn read(&mut self, choices: &[Choice], out: &mut impl Write) -> io::Result<Option<String>> {
        out.flush()?;
        let Some(editor) = &mut self.editor else {
            let line = read_line()?;
            write_line(&format!("{}{}", self.prompt, line.as_deref().unwrap_or_default()), out)?;
            return Ok(line);
        };
        let lines = choices.iter().flat_map(|choice| {
            let is_ambiguous = choices.iter().filter(|other| other.text == choice.text).count() > 1;
            [if is_ambiguous { choice.line() } else { choice.text.clone() }]
                .into_iter()
                .chain(choice.shortcuts.clone())
        });
        editor.set_helper(Some(Completions(
            lines.chain(["look".into()]).map(|line| line.to_lowercase()).collect(),
        )));
        match editor.readline(&self.prompt) {
            Ok(line) => Ok(Some(line)),
            Err(ReadlineError::Eof | ReadlineError::Interrupted) => Ok(None),
            Err(error) => Err(io::Error::other(error)),
        }
    }
}

impl Player for Person<'_> {
    fn show(&mut self, events: &[Event], out: &mut impl Write) -> io::Result<()> {
        let shown = events.iter().map(|event| match &event.what {
            What::Believed(belief) => Event {
                agent: None,
                what: What::Happened { fact: term!("notices", &belief.fact) },
                ..*event
            },
            _ => event.clone(),
        });
        let mut transcript = Transcript::new(self.world, out, false);
        transcript.write(&shown.collect::<Vec<_>>())?;
        transcript.finish().map(drop)
    }

    fn choose(
        &mut self,
        play: &Play,
        choices: &[Choice],
        out: &mut impl Write,
    ) -> Result<Option<Choice>, Failure> {
        let due = choices.iter().take_while(|choice| choice.is_due).count();
        list(if due == 0 { choices } else { &choices[..due] }, out)?;
        while let Some(line) = self.read(choices, out)? {
            match line.trim().to_lowercase().as_str() {
                "" | "?" | "help" | "options" => list(choices, out)?,
                "look" => play.beliefs().iter().try_for_each(|fact| {
                    write_line(&format!("       {}", self.world.library.english(fact)), out)
                })?,
                _ => match play.understand(&line, choices).map_err(Failure::failed)? {
                    Ok(choice) => return Ok(Some(choice)),
                    Err(reason) => {
                        writeln!(out, "That was not understood: {reason}. You can say or do:")?;
                        list(choices, out)?;
                    }
                },
            }
        }
        Ok(None)
    }

    fn conclude(
        &mut self,
        episode: &Episode,
        summary: &Summary,
        out: &mut impl Write,
    ) -> io::Result<()> {
        summary::write(episode, summary, out)
    }
}

fn list(choices: &[Choice], out: &mut impl Write) -> io::Result<()> {
    (1..).zip(choices).try_for_each(|(number, choice)| {
        let shortcuts = match &choice.shortcuts[..] {
            [] => String::new(),
            shortcuts => format!("  ({})", shortcuts.join(", ")),
        };
        write_line(&format!("{:>10} {}{shortcuts}", format!("[{number}]"), choice.line()), out)
    })
}

/// Names come from files, and must not steer a terminal.
fn write_line(text: &str, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{}", text.replace(char::is_control, " ").trim_end())
}

impl Completer for Completions {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = line[..cursor].trim_start().to_lowercase();
        Ok((0, self.0.iter().filter(|known| known.starts_with(&typed)).cloned().collect()))
    }
}

impl rustyline::hint::Hinter for Completions {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Completions {}

impl rustyline::validate::Validator for Completions {}

impl rustyline::Helper for Completions {}
