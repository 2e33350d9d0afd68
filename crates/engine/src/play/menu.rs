//! What a player can say or do now. Each choice is worded by trying it on a copy of the mind.

use std::sync::Arc;

use consa_load::Report;
use consa_logic::{Stop, Sym, Term, sym};
use consa_mind::{AgentId, Effect, Input, Message, Mind, Reply, Wish};

use super::Play;
use crate::runtime::seat::{Deed, Due};
use crate::runtime::trial::with_copy;

/// One thing that a player can say or do.
#[derive(Clone, Debug)]
pub struct Choice {
    /// It, in English.
    pub text: String,
    /// The speech act's name, or else `do`, `decline`, `wait` or `leave`.
    pub act: Sym,
    /// What the act is about, or the action.
    pub content: Option<Term>,
    /// Whom it is said to.
    pub to: Vec<Sym>,
    /// Whether it is a reply that is owed, or the agent's next step. The first such choice is
    /// what the agent would do by itself.
    pub is_due: bool,
    /// The plain replies that mean it, such as `ok`.
    pub shortcuts: Vec<String>,
    pub(super) pick: Pick,
    pub(super) deed: Option<Deed>,
}

/// Positions are in the seat's list of what is due.
#[derive(Clone, Debug)]
pub(super) enum Pick {
    Allow(usize),
    Decline(usize),
    Steer { wish: Option<Wish>, reply_to: Option<usize> },
    Wait,
    Leave,
}

impl Choice {
    fn plain(text: String, act: Sym, content: Option<Term>, pick: Pick) -> Self {
        let (to, shortcuts, deed) = Default::default();
        Self { text, act, content, to, is_due: false, shortcuts, pick, deed }
    }
}

impl Play {
    /// Everything that the player can say or do now, what is due first.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic.
    pub fn choices(&self) -> Result<Vec<Choice>, Report> {
        let mut choices: Vec<Choice> = Vec::new();
        for position in self.open_positions() {
            let mut due = self.choices_for(position)?;
            // Plain replies are to the oldest matter.
            for choice in &mut due {
                choice.is_due = true;
                choice.shortcuts.retain(|_| choices.is_empty());
            }
            choices.extend(due);
        }
        for wish in self.with_copy(|mind| mind.possibilities())? {
            let is_new = |choice: &Choice| choices.iter().all(|known| known.deed != choice.deed);
            choices.extend(self.unprompted(wish)?.filter(is_new));
        }
        if let Some(cancel) =
            choices.iter_mut().rfind(|choice| choice.act == sym!("cancel") && !choice.is_due)
        {
            cancel.shortcuts.push("cancel".into());
        }
        let mut wait = Choice::plain("Wait.".into(), sym!("wait"), None, Pick::Wait);
        wait.shortcuts
            .extend(choices.first().is_none_or(|first| !first.is_due).then(|| "ok".into()));
        choices.extend([wait, Choice::plain("Leave.".into(), sym!("leave"), None, Pick::Leave)]);
        Ok(choices)
    }

    /// Lets the mind hear each message to which it would make no reply.
    pub(super) fn let_through(&mut self) -> Result<(), Report> {
        for position in self.open_positions() {
            if let Due::Heard(message) = &self.seat().due[position]
                && self.reply(message, None)?.is_none()
            {
                let (heard, mut seat) = (Input::Heard(message.clone()), self.seat_mut());
                seat.due.remove(position);
                seat.inputs.push(heard);
                // The next is tried on a mind that has had this one.
                break;
            }
        }
        Ok(())
    }

    /// What is due and not behind something else: messages keep their order, each way.
    pub(super) fn open_positions(&self) -> Vec<usize> {
        let due = &self.seat().due;
        let is_behind = |earlier: &Due, later: &Due| match (earlier, later) {
            (Due::Heard(a), Due::Heard(b)) => a.from == b.from && !b.is_answer(),
            (Due::Own(Effect::Send(_)), Due::Own(_)) => true,
            _ => false,
        };
        let is_open = |&at: &usize| !due[..at].iter().any(|earlier| is_behind(earlier, &due[at]));
        (0..due.len()).filter(is_open).collect()
    }

    fn choices_for(&self, position: usize) -> Result<Vec<Choice>, Report> {
        let message = match &self.seat().due[position] {
            Due::Heard(message) => message,
            Due::Own(effect) => return Ok(self.own_step(effect, position)),
        };
        let mut choices: Vec<Choice> = Vec::new();
        let others = self.with_copy(|mind| Ok(mind.replies_to(message)))?;
        for reply in [None].into_iter().chain(others.into_iter().map(Some)) {
            let Some(choice) = self.replying(position, reply)? else { continue };
            match choices.iter_mut().find(|known| known.deed == choice.deed) {
                Some(known) if known.shortcuts.len() < 2 => {
                    known.shortcuts.extend(choice.shortcuts)
                }
                Some(_) => {}
                None => choices.push(choice),
            }
        }
        Ok(choices)
    }

    fn own_step(&self, effect: &Effect, position: usize) -> Vec<Choice> {
        let Some(deed) = Deed::of(effect) else { return Vec::new() };
        let mut choices = vec![self.worded(deed, Pick::Allow(position))];
        choices[0].shortcuts = vec!["ok".into(), "yes".into()];
        if let Effect::Start(_, action) = effect {
            let text = format!("I will not {}.", self.world.library.english(action));
            let decline =
                Choice::plain(text, sym!("decline"), Some(action.clone()), Pick::Decline(position));
            choices.push(Choice { shortcuts: vec!["no".into()], ..decline });
        } else if choices[0].content.as_ref().is_some_and(|fact| fact.name() == Some(sym!("~"))) {
            // To report that something is not so is to say no.
            choices[0].shortcuts[1] = "no".into();
        }
        choices
    }

    /// The reply to the message at `position`: the mind's own, or one that it is steered to.
    pub(super) fn replying(
        &self,
        position: usize,
        reply: Option<Reply>,
    ) -> Result<Option<Choice>, Report> {
        let Due::Heard(message) = &self.seat().due[position] else { return Ok(None) };
        let wish = reply.as_ref().map(|reply| reply.wish.clone());
        let Some(deed) = self.reply(message, wish.clone())? else { return Ok(None) };
        let mut choice = self.worded(deed, Pick::Steer { wish, reply_to: Some(position) });
        let roster = &self.world.library.roster;
        choice.shortcuts = match reply {
            None => vec!["ok".into()],
            Some(Reply { polarity: Some(is_yes), .. }) => {
                vec![if is_yes { "yes" } else { "no" }.into()]
            }
            Some(Reply { referent: Some(value), .. }) => match roster.id(&value) {
                Some(who) if who == message.from => {
                    vec!["you will".into(), roster.name(who).to_string()]
                }
                Some(who) if who == self.me => vec!["I will".into(), roster.name(who).to_string()],
                Some(who) => vec![roster.name(who).to_string()],
                None => vec![self.world.library.english(&value), value.to_string()],
            },
            Some(_) => Vec::new(),
        };
        choice.shortcuts.dedup();
        Ok(Some(choice))
    }

    /// Something that the agent does of its own accord, if it would come to anything.
    pub(super) fn unprompted(&self, wish: Wish) -> Result<Option<Choice>, Report> {
        let library = &self.world.library;
        let deed = match &wish {
            // It may first have to make way for the action, and its player is then asked about that.
            Wish::Do(call)
                if !matches!(library.callees(call), [consa_mind::Callee::Act(_), ..]) =>
            {
                Some(Deed::Do(call.clone()))
            }
            _ => self.try_out(&[Input::Wish(wish.clone())])?.iter().find_map(Deed::of),
        };
        Ok(deed.map(|deed| self.worded(deed, Pick::Steer { wish: Some(wish), reply_to: None })))
    }

    /// The first thing that the mind would say to a message's speaker on hearing it.
    fn reply(&self, message: &Arc<Message>, wish: Option<Wish>) -> Result<Option<Deed>, Report> {
        let inputs: Vec<Input> =
            wish.map(Input::Wish).into_iter().chain([Input::Heard(message.clone())]).collect();
        let is_reply = |deed: &Deed| matches!(deed, Deed::Say(to, _) if to.contains(&message.from));
        Ok(self.try_out(&inputs)?.iter().filter_map(Deed::of).find(is_reply))
    }

    fn worded(&self, deed: Deed, pick: Pick) -> Choice {
        let library = &self.world.library;
        let choice = match &deed {
            Deed::Say(to, utterance) => Choice {
                to: to.iter().map(|&hearer: &AgentId| library.roster.name(hearer)).collect(),
                ..Choice::plain(
                    library.sentence(self.name(), utterance),
                    utterance.name(),
                    Some(utterance.content()),
                    pick,
                )
            },
            Deed::Do(action) => {
                let text = library.capitalise(library.english(action));
                Choice::plain(text, sym!("do"), Some(action.clone()), pick)
            }
        };
        Choice { deed: Some(deed), ..choice }
    }

    fn try_out(&self, inputs: &[Input]) -> Result<Vec<Effect>, Report> {
        let mut effects = Vec::new();
        self.with_copy(|mind| mind.turn(inputs, &mut effects))?;
        Ok(effects)
    }

    fn with_copy<T>(&self, ask: impl FnOnce(Mind<'_>) -> Result<T, Stop>) -> Result<T, Report> {
        with_copy(self.episode.world(), self.me, ask)
    }
}
