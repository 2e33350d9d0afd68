//! Who said what, argued what, and chose to say nothing, as a page shows them.

use std::collections::BTreeMap;

use consa_logic::Key;
use consa_mind::{Ground, PlanKind};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use crate::decisions::Decided;
use crate::log::{Argued, Entry, Reason, What};
use crate::story::{LinkId, Story};
use crate::terms::{fits, mentions, read};

/// An argument's proof, if the log has it, and its link.
type Case<'a> = (&'a Reason, LinkId);

impl Story<'_> {
    /// Each utterance, with when each hearer had it and what was lost on the way.
    pub(crate) fn talk(&self) -> Vec<Value> {
        let (mut talk, mut places) = (Vec::<Value>::new(), FxHashMap::default());
        for entry in &self.log.entries {
            let (message, list, item) = match &entry.what {
                What::Said { to, message, act, .. } => {
                    places.insert(message, talk.len());
                    talk.push(json!({
                        "link": self.messages[message], "frame": entry.frame, "agent": entry.agent, "to": to,
                        "act": act, "text": entry.text, "thread": entry.instance, "heard": [], "lost": [],
                    }));
                    continue;
                }
                What::Heard { message, .. } => {
                    (message, "heard", json!([entry.agent, entry.frame]))
                }
                What::Expired { to, message } => {
                    (message, "lost", json!([to, entry.frame, "expired"]))
                }
                What::Transmitted { to, fate, message: Some(message) }
                    if fate != "carried" && fate != "duplicated" =>
                {
                    (message, "lost", json!([to, entry.frame, fate.replace('_', " ")]))
                }
                _ => continue,
            };
            if let Some(list) = places.get(message).and_then(|&at| talk[at][list].as_array_mut()) {
                list.push(item);
            }
        }
        talk
    }

    /// Each run of a team plan. The engine's own plans are its negotiations and repairs.
    pub(crate) fn threads(&self) -> Vec<Value> {
        let (mut threads, mut places) = (Vec::<Value>::new(), BTreeMap::new());
        for (entry, id) in
            self.log.entries.iter().filter_map(|entry| Some((entry, entry.instance.as_ref()?)))
        {
            match (&entry.what, places.get(id).map(|&at: &usize| &mut threads[at])) {
                (What::Committed { plan }, None) => {
                    let kind = match PlanKind::of(&read(plan)) {
                        PlanKind::Negotiation => "negotiation",
                        PlanKind::Repair => "repair",
                        PlanKind::Ordinary | PlanKind::Formation => "plan",
                    };
                    places.insert(id, threads.len());
                    threads.push(json!({"id": id, "kind": kind, "text": self.words.of(plan), "agent": entry.agent, "from": entry.frame}));
                }
                (What::Ended { outcome, .. }, Some(thread)) if thread["until"].is_null() => {
                    (thread["until"], thread["outcome"]) =
                        (entry.frame.into(), outcome.as_str().into());
                }
                _ => {}
            }
        }
        threads
    }

    /// Each argument as a tree, with the place of the one that it answers.
    pub(crate) fn arguments(&self) -> Vec<Value> {
        let (mut arguments, mut made) = (Vec::new(), Vec::<(&Entry, &Argued)>::new());
        let mut cases = FxHashMap::<(&str, &str), Case>::default();
        let mut stated = FxHashMap::<&str, Vec<(&Entry, Case)>>::default();
        for (entry, link) in self.log.entries.iter().zip(&self.link_of) {
            match (&entry.what, link) {
                (What::Reason(reason), Some(link)) if reason.ground == Ground::Argument => {
                    cases.insert((&entry.agent, &reason.about), (reason, *link));
                }
                (What::Said { .. }, _) => {
                    if let Some((reason, Some(link))) = self.behind(entry)
                        && reason.ground != Ground::Argument
                    {
                        reason.proof.iter().for_each(|step| {
                            stated.entry(&step.1).or_default().push((entry, (reason, link)))
                        });
                    }
                }
                (What::Argued(argued), _) => {
                    let target = argued
                        .against
                        .as_ref()
                        .or(Some(&argued.claim).filter(|_| argued.reply == "improve"));
                    let is_answered = |(earlier, it): &(&Entry, &Argued)| {
                        earlier.instance == entry.instance
                            && earlier.agent != entry.agent
                            && it.tree.iter().any(|(_, claim, _)| Some(claim) == target)
                    };
                    let answers = made.iter().rposition(is_answered);
                    let opening = target.filter(|_| answers.is_none()).and_then(|claim| {
                        let (said, case) = stated.get(claim.as_str())?.iter().rfind(|(said, _)| said.agent != entry.agent)?;
                        let tree = case.0.proof.iter().map(|step| (step.0, &step.1, &step.2));
                        Some(json!({"frame": said.frame, "agent": said.agent, "link": case.1, "tree": self.toulmin(tree)}))
                    });
                    let case = cases.get(&(entry.agent.as_str(), argued.claim.as_str())).copied();
                    let tree = argued
                        .tree
                        .iter()
                        .map(|(depth, claim, strength)| (*depth, claim, strength));
                    arguments.push(json!({
                        "frame": entry.frame, "agent": entry.agent, "thread": entry.instance, "reply": argued.reply,
                        "target": target.map(|term| json!({"term": term, "text": self.words.of(term)})),
                        "answers": answers, "opening": opening, "link": case.map(|it| it.1), "tree": self.toulmin(tree),
                    }));
                    made.push((entry, argued));
                }
                _ => {}
            }
        }
        arguments
    }

    /// Claims, each with its qualifier. Warrants are not sent, so each is put back as a hearer would.
    fn toulmin<'t>(&self, tree: impl Iterator<Item = (u32, &'t String, &'t String)>) -> Value {
        let tree: Vec<_> = tree.collect();
        let claims = tree.iter().enumerate().map(|(at, &(depth, claim, strength))| {
            let below = tree[at + 1..].iter().take_while(|it| it.0 > depth).filter(|it| it.0 == depth + 1);
            let (fact, grounds) = (read(claim), below.map(|it| read(it.1)).collect::<Vec<_>>());
            let rules = Key::of(&fact).map_or(&[][..], |key| self.words.library.program.rules(key));
            let warrant = rules.iter().filter(|_| !grounds.is_empty()).find(|rule| {
                fits(&fact, &rule.head) && grounds.iter().all(|ground| mentions(ground, &rule.body))
            });
            json!({"depth": depth, "term": claim, "text": self.words.of(claim), "strength": strength, "warrant": warrant.map(|rule| rule.to_string())})
        });
        claims.collect()
    }

    /// Each choice to speak or not, with its figures.
    pub(crate) fn choices(&self) -> Vec<Value> {
        let choices = self.log.entries.iter().filter_map(|entry| {
            let Decided { number, question, choice, rule, .. } = Decided::of(entry, &self.words)?;
            let (policy, speaks, gain, cost, wait_cost) = match &entry.what {
                What::Weighed(it) => (&it.policy, it.speak, it.gain, it.cost, it.wait_cost),
                What::Appraised(it) => (&it.policy, it.argue, it.benefit, it.cost, None),
                _ => return None,
            };
            Some(json!({
                "frame": entry.frame, "agent": entry.agent, "text": question, "policy": policy,
                "number": number, "rule": rule, "verb": Decided::verbs(choice)[0],
                "speaks": speaks, "gain": gain, "cost": cost, "waitCost": wait_cost,
            }))
        });
        choices.collect()
    }
}
