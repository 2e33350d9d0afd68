//! A plan's steps as they were written, one a line.

use consa_mind::{Logic, NodeId, PlanId, Seats, Step};

use crate::Blueprint;

impl<D: ?Sized> Blueprint<D> {
    /// Each step of a plan, before those within it: its number, its depth and its label.
    pub fn outline(&self, plan: PlanId) -> Vec<(usize, u32, String)> {
        let (mut lines, mut pending) = (Vec::new(), vec![(self.library.plans[plan].body, 0)]);
        while let Some((node, depth)) = pending.pop() {
            let step = &self.library.nodes[node.index()].step;
            if self.library.nodes[node.index()].stretch.is_some() {
                pending.extend(step.parts().into_iter().rev().map(|part| (part, depth)));
            } else if !self.is_nothing(node) {
                lines.push((node.index(), depth, self.label(step)));
                pending.extend(step.parts().into_iter().rev().map(|part| (part, depth + 1)));
            }
        }
        lines
    }

    fn is_nothing(&self, node: NodeId) -> bool {
        matches!(&self.library.nodes[node.index()].step, Step::Seq(steps) if steps.is_empty())
    }

    /// The text of a goal or a call, on one line.
    pub fn written(&self, logic: &Logic) -> String {
        let (start, end) = (logic.place.start as usize, logic.place.end as usize);
        match self.sources.get(logic.place.source).and_then(|(_, text)| text.get(start..end)) {
            Some(text) => text.split_whitespace().collect::<Vec<_>>().join(" "),
            None => logic.term.to_string(),
        }
    }

    fn label(&self, step: &Step) -> String {
        let (word, logic) = match step {
            Step::Do(call) => ("Do", call),
            Step::Achieve(goal) => ("Achieve", goal),
            Step::Maintain(goal, _) => ("Maintain", goal),
            Step::Wait(goal) => ("Wait", goal),
            Step::If(goal, _, None) => ("Test", goal),
            Step::If(goal, ..) => ("If", goal),
            Step::Inquire(inquiry) if inquiry.otherwise.is_none() => ("Find", &inquiry.goal),
            Step::Inquire(inquiry) => ("Whether", &inquiry.goal),
            Step::While(goal, _) => ("While", goal),
            Step::ForEach(goal, _) => ("ForEach", goal),
            Step::ForAll(goal, ..) => ("ForAll", goal),
            Step::Repeat(times, _) => ("Repeat", &times.given),
            Step::Within(frames, _) => ("Within", &frames.given),
            Step::Pause(frames) => ("Pause", &frames.given),
            Step::Believe(fact) => ("Believe", fact),
            Step::Forget(fact) => ("Forget", fact),
            Step::Fail(reason) => ("Fail", reason),
            Step::Finally(..) => return "Finally".to_owned(),
            Step::Seq(_) => return "Seq".to_owned(),
            Step::Choice(_) => return "Choice".to_owned(),
            Step::Together(needed, steps) if *needed == steps.len() => return "All".to_owned(),
            Step::Together(1, _) => return "Any".to_owned(),
            Step::Together(needed, _) => return format!("AtLeast {needed}"),
            Step::Role(role) => match (role.title(), &role.actor, &role.needs) {
                (Some(title), ..) => return format!("Role {title}"),
                (_, Some(_), Some(who)) if role.seats != Seats::Everyone => ("By", who),
                _ => return "Each".to_owned(),
            },
        };
        format!("{word} {}", self.written(logic))
    }
}
