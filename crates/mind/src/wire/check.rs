//! Whether a packet that has been decoded could have come from an agent of this world.
//!
//! Whatever a hearer indexes by, counts on from, or takes the first of is checked here. That a
//! message is sound does not make it true: agents trust their teammates.

use consa_logic::Term;

use super::argument::{Argument, Debate};
use super::dispute::Dispute;
use super::group_message::GroupMessage;
use super::message::{Content, Message, Move, TeamMessage};
use super::packet::{Envelope, MAX_DELAY, Numbered, Packet};
use super::progress::{Progress, Slot, Value};
use super::replica::{Business, Replica};
use super::stage::End;
use super::team::{Ballot, Team};
use super::trade::Trade;
use crate::program::{AgentId, Library, NodeId, PlanKind, Step};

pub(super) fn is_sound(
    &Envelope { from, to, delay, ref packet }: &Envelope,
    library: &Library,
) -> bool {
    let world = World(library);
    let numbers = match *packet {
        Packet::Data { number, floor, .. } | Packet::Mark { number, floor, .. } => [number, floor],
        Packet::Ack(number)
        | Packet::Datagram { number, .. }
        | Packet::Broadcast { number, .. } => [number, 0],
        Packet::Probe => [0, 0],
    };
    let is_carried = |(_, message): &Numbered| {
        message.from == from && message.to.contains(&to) && world.has_message(message)
    };
    from != to
        && world.has_agents(&[from, to])
        && (1..=MAX_DELAY).contains(&delay)
        && numbers[1] <= numbers[0]
        && numbers[0] < u64::MAX / 2
        && packet.payload().is_none_or(is_carried)
}

/// Whether a counter has room to go on.
fn has_room(count: u32) -> bool {
    count < u32::MAX / 2
}

#[derive(Clone, Copy)]
struct World<'l>(&'l Library);

impl<'l> World<'l> {
    fn has_agents(self, agents: &[AgentId]) -> bool {
        agents.iter().all(|agent| agent.index() < self.0.roster.names().len())
    }

    fn has_ballot(self, ballot: Ballot) -> bool {
        has_room(ballot.term) && self.has_agents(&[ballot.agent])
    }

    fn step(self, node: NodeId) -> Option<&'l Step> {
        Some(&self.0.nodes.get(node.index())?.step)
    }

    fn has_message(self, Message { to, utterance, content, .. }: &Message) -> bool {
        let is_like = |head: &Term| {
            (head.name(), head.args().len()) == (utterance.call.name(), utterance.call.args().len())
        };
        self.has_agents(to)
            && self.0.acts.get(utterance.act).is_some_and(|act| is_like(&act.head))
            && match content {
                Content::Team(message) => self.has_team_message(message),
                Content::Trade { trade: Trade::Bid(offers, _), .. } => !offers.is_empty(),
                Content::Trade { trade: Trade::Folded(staked), .. } => self.has_agents(staked),
                Content::ForNow { without, .. } | Content::Resumed { without } => {
                    !without.is_empty() && self.has_agents(without)
                }
                Content::Inform { case, .. } => {
                    case.as_ref().is_none_or(|it| self.has_argument(it))
                }
                Content::Trade { .. }
                | Content::Confirm { .. }
                | Content::Request { .. }
                | Content::Agree
                | Content::Plea(_)
                | Content::Outcome { .. }
                | Content::Cancel { .. } => true,
            }
    }

    fn has_team_message(self, TeamMessage { step, replicas, lost, .. }: &TeamMessage) -> bool {
        lost.iter().all(|it| self.has_agents(&[it.0]))
            && replicas.iter().all(|told| self.has_replica(&told.replica))
            && match *step {
                Move::Ask { part: Some((node, ..)) } => {
                    matches!(self.step(node), Some(Step::Role(_)))
                }
                Move::Verdict(ref dispute) => self.has_dispute(dispute),
                Move::Acknowledge(((_, issuer), lead), _) => {
                    self.has_ballot(issuer) && self.has_ballot(lead)
                }
                _ => true,
            }
    }

    fn has_replica(
        self,
        Replica { team, epoch, stage, progress, proviso, grounds, business }: &Replica,
    ) -> bool {
        let Some(kind) = self.kind_of(team) else { return false };
        has_room(*epoch)
            && has_room(proviso.serial)
            && self.has_agents(&proviso.absent)
            && stage.end().is_none_or(|end| self.has_end(end))
            && self.has_progress(progress)
            && grounds.as_ref().is_none_or(|argument| self.has_argument(argument))
            && match business {
                Business::Nothing => true,
                _ if team.parent.is_some() => false,
                Business::Debate(debate) => {
                    kind == PlanKind::Negotiation && self.has_debate(debate)
                }
                Business::Dispute(dispute) => {
                    kind == PlanKind::Negotiation && self.has_dispute(dispute)
                }
                Business::Formation(latest) => {
                    kind == PlanKind::Formation && self.has_group_message(latest)
                }
            }
    }

    /// The kind of a team's plan, if the team is sound.
    fn kind_of(self, team: &Team) -> Option<PlanKind> {
        let groups = [&team.members[..], &team.declined, &team.left, &team.recruits];
        let is_sound = self.0.team_plan(&team.head) == Some(team.plan)
            && !team.members.is_empty()
            && groups.into_iter().all(|group| self.has_agents(group))
            && self.has_ballot(team.lead)
            // Only a whole team recruits, and that keeps a plan from being its own ancestor.
            && (team.recruits.is_empty() || team.parent.is_none());
        is_sound.then(|| self.0.teamwork(team.plan).kind)
    }

    fn has_end(self, end: &End) -> bool {
        self.has_ballot(end.announcer)
            && self.has_agents(&end.without)
            && end.argument.as_ref().is_none_or(|it| self.has_argument(it))
    }

    fn has_argument(self, argument: &Argument) -> bool {
        self.has_agents(&[argument.by]) && argument.claims.iter().all(|claim| has_room(claim.depth))
    }

    fn has_debate(self, Debate { serial, floor, accepted, .. }: &Debate) -> bool {
        has_room(*serial)
            && self.has_agents(accepted)
            && floor.iter().all(|argument| self.has_argument(argument))
    }

    fn has_dispute(self, Dispute { about, moves, answers, .. }: &Dispute) -> bool {
        about.is_none_or(|(_, epoch)| has_room(epoch))
            && !moves.is_empty()
            && moves.iter().all(|argument| self.has_argument(argument))
            && answers.is_sorted_by(|a, b| a.0 < b.0)
    }

    fn has_group_message(self, message: &GroupMessage) -> bool {
        has_room(message.serial.0)
            && has_room(message.attempt)
            && message.appoints.into_iter().chain([message.serial.1]).all(|it| self.has_ballot(it))
            && message.settled.iter().all(|it| has_room(it.depth) && self.has_agents(&it.among))
    }

    fn has_progress(self, progress: &Progress) -> bool {
        let is_part = |(holder, node, value)| {
            self.has_agents(&[holder])
                && matches!((self.step(node), value), (Some(Step::Role(_)), &Value::Result(_)))
        };
        let is_step =
            |(node, slot, value): (NodeId, Slot, &Value)| match (self.step(node), slot, value) {
                (Some(step), Slot::Decision, Value::Decision(ballot, answers)) => {
                    self.has_ballot(*ballot)
                        && !(matches!(step, Step::Wait(_)) && answers.is_empty())
                }
                (Some(_), Slot::Count, &Value::Count(count)) => has_room(count),
                (Some(Step::Role(_)), Slot::Cast, Value::Cast(cast)) => {
                    self.has_ballot(cast.ballot)
                        && self.has_agents(&cast.holders)
                        && self.has_agents(&cast.barred)
                }
                (Some(Step::Do(_)), Slot::Verdict, value) => {
                    matches!(value, Value::Ended(end) if self.has_end(end))
                }
                (Some(_), Slot::Verdict, Value::Result(_)) => true,
                _ => false,
            };
        progress.is_in_order() && progress.steps().all(is_step) && progress.parts().all(is_part)
    }
}
