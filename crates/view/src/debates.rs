//! Who argued what, how each dispute came out, and who chose to say nothing, as a page shows them.

use consa_logic::{Strength, Term};
use consa_mind::Ground;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use crate::decisions::Decided;
use crate::log::{Argued, Entry, Reason, What};
use crate::story::{LinkId, Story};
use crate::terms::read;
use crate::threads::Threads;
use crate::warrant::warrant;

/// An argument's proof, if the log has it, and its link.
type Case<'a> = (&'a Reason, LinkId);

/// A claim of an argument: its depth, the claim, its strength, and the rule for it if the log has that.
type Claim<'t> = (u32, &'t String, &'t String, Option<&'t String>);

impl Story<'_> {
    /// How each negotiation came out: by a verdict, with all the arguments and defeats, or else by its end.
    pub(crate) fn outcomes(&self, threads: &Threads<'_>) -> Vec<Value> {
        let (mut outcomes, mut judged_ones) = (Vec::new(), FxHashSet::default());
        for (entry, link) in self.linked() {
            let What::Judged(judged) = &entry.what else { continue };
            let arguments = judged.arguments.iter().map(|it| {
                let grounds = Vec::from_iter(it.grounds().map(|ground| self.words.of(ground)));
                json!({"by": it.by, "text": self.words.of(&it.claim), "grounds": grounds, "strength": it.strength, "status": it.status})
            });
            let verdict = if judged.upheld { "upholds" } else { "rejects" };
            let text =
                format!("The team {verdict} the claim that {}.", self.words.of(&judged.claim));
            let defeats = Vec::from_iter(judged.defeats().map(|it| (it.0, it.1)).unique());
            judged_ones.insert(threads.place_of(entry));
            outcomes.push(json!({
                "frame": entry.frame, "thread": threads.place_of(entry), "text": text, "link": link,
                "winners": judged.winners(), "arguments": Value::from_iter(arguments), "defeats": defeats,
            }));
        }
        for (place, thread) in threads.all.iter().enumerate() {
            if let Some(ending) = thread.ending.as_ref().filter(|_| thread.kind == "negotiation")
                && !judged_ones.contains(&Some(place))
            {
                let text = self.words.library.capitalise(format!("{ending}."));
                outcomes.push(json!({
                    "frame": thread.until, "thread": place, "text": text, "link": null, "winners": [], "arguments": [], "defeats": [],
                }));
            }
        }
        outcomes
    }

    /// Each argument as a tree, with the place of the one that it answers.
    pub(crate) fn arguments(&self, threads: &Threads<'_>) -> Vec<Value> {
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
                        let tree = case.0.proof.iter().map(|step| (step.0, &step.1, &step.2, Some(&step.4).filter(|_| step.3 == "rule")));
                        Some(json!({"frame": said.frame, "agent": said.agent, "link": case.1, "tree": self.toulmin(said, tree)}))
                    });
                    let case = cases.get(&(entry.agent.as_str(), argued.claim.as_str())).copied();
                    let tree = argued
                        .tree
                        .iter()
                        .map(|(depth, claim, strength)| (*depth, claim, strength, None));
                    arguments.push(json!({
                        "frame": entry.frame, "agent": entry.agent, "thread": threads.place_of(entry), "reply": argued.reply,
                        "target": target.map(|term| json!({"term": term, "text": self.words.of(term)})),
                        "answers": answers, "opening": opening, "link": case.map(|it| it.1), "tree": self.toulmin(entry, tree),
                    }));
                    made.push((entry, argued));
                }
                _ => {}
            }
        }
        arguments
    }

    /// Claims, each with its qualifier and its warrant.
    fn toulmin<'t>(&self, made: &Entry, tree: impl Iterator<Item = Claim<'t>>) -> Value {
        let tree = Vec::from_iter(tree);
        let level = |name: &str| Strength::named(&Term::atom(name)).unwrap_or(Strength::Low);
        let qualified = Vec::from_iter(tree.iter().map(|it| (read(it.1), level(it.2))));
        let claims = tree.iter().enumerate().map(|(at, &(depth, claim, strength, rule))| {
            let below = tree.iter().zip(&qualified).skip(at + 1).take_while(|it| it.0.0 > depth);
            let grounds = Vec::from_iter(below.filter(|it| it.0.0 == depth + 1).map(|it| it.1));
            let found = || warrant(&self.words.library.program, made, &qualified[at], &grounds);
            let warrant = rule.cloned().or_else(|| found().map(ToString::to_string));
            json!({"depth": depth, "term": claim, "text": self.words.of(claim), "strength": strength, "warrant": warrant})
        });
        claims.collect()
    }

    /// Each choice to speak or not, with its figures.
    pub(crate) fn choices(&self, threads: &Threads<'_>) -> Vec<Value> {
        let choices = self.log.entries.iter().filter_map(|entry| {
            let Decided { number, question, choice, rule, .. } = Decided::of(entry, &self.words)?;
            let (policy, speaks, gain, cost, wait_cost) = match &entry.what {
                What::Weighed(it) => (&it.policy, it.speak, it.gain, it.cost, it.wait_cost),
                What::Appraised(it) => (&it.policy, it.argue, it.benefit, it.cost, None),
                _ => return None,
            };
            Some(json!({
                "frame": entry.frame, "agent": entry.agent, "text": question, "policy": policy,
                "number": number, "rule": rule, "thread": threads.place_of(entry), "verb": Decided::verbs(choice)[0],
                "speaks": speaks, "gain": gain, "cost": cost, "waitCost": wait_cost,
            }))
        });
        choices.collect()
    }
}
