//! Whether an argument is worth its cost (CONSA, steps 2b and 3d of figure 3).

use consa_logic::{Stop, Term};

use crate::interpreter::turn::Turn;
use crate::{Appraisal, ArgumentPolicy, JointId, Note};

/// The rest of an exchange: its name in the log, the messages that each member is to send, and
/// how many must follow one another.
#[derive(Clone, Copy)]
pub(crate) struct Talk(&'static str, f64, f64);

/// Propose, agree, begin, reply, end and confirm.
pub(crate) const OPENING: Talk = Talk("open", 4.0, 6.0);
/// One more objection, and the replies to it.
pub(crate) const CONTINUING: Talk = Talk("continue", 1.0, 2.0);
pub(crate) const IMPROVING: Talk = Talk("improve", 1.0, 1.0);

impl Turn<'_> {
    /// Whether to go on with an exchange among `members` agents, about a claim that arose in
    /// the joint commitment `about`.
    pub(crate) fn worth_arguing(
        &mut self,
        about: JointId,
        Talk(stage, messages, hops): Talk,
        members: usize,
        claim: &Term,
    ) -> Result<bool, Stop> {
        let (mut harm, mut price, mut deadline) = (None, None, None);
        if self.find_joint(about).is_some() {
            let (stakes, env) = (
                &self.teamwork(about).stakes,
                self.occasion_bindings(about, &consa_logic::term!("conflict"), claim),
            );
            harm = self.figure(stakes.conflict.as_ref(), &env)?;
            price = self.figure(stakes.message.as_ref(), &env)?;
            deadline = self.figure(stakes.deadline.as_ref(), &env)?;
        }
        let benefit = harm.unwrap_or(10.0) * members as f64;
        // On a shared channel every second hop is a round of replies, one after another.
        let turns =
            if self.settings.is_broadcast { (members as f64 - 2.0).max(0.0) / 2.0 } else { 0.0 };
        let lateness = deadline.map_or(0.0, |frames| {
            hops * (f64::from(self.settings.delay) + turns) / frames.max(1.0)
        });
        let cost = messages * members as f64 * price.unwrap_or(1.0) + benefit * lateness;
        let policy = self.settings.argument_policy;
        let argue = match policy {
            ArgumentPolicy::Selective => benefit > self.settings.argument_threshold * cost,
            _ => policy == ArgumentPolicy::Always,
        };
        self.note(Note::Appraised {
            stage,
            claim: claim.clone(),
            appraisal: Appraisal { policy, benefit, cost, argue },
        });
        Ok(argue)
    }
}
