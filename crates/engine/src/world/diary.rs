//! Finding the few agents for whom a system has work, without reading every agent's mind.
//!
//! A small system looks at those whose components have changed, and pipes the agents who are due
//! to the one that does the work.

use bevy_ecs::prelude::*;
use consa_logic::Frame;
use consa_mind::AgentId;

use crate::world::components::{Agents, Beliefs, Commitments, Id, Inbox};
use crate::world::event::Log;

/// How many entries are looked over at once.
const RUN: usize = 32;

/// The frame in which each agent next has work of one kind, as last worked out.
#[derive(Default)]
pub(crate) struct Diary(Vec<Frame>);

/// The living agents who have work now, in order.
pub(crate) type Due = Vec<(AgentId, Entity)>;

/// Picks out the entities of which either component has changed.
pub(crate) type Either<A, B> = Or<(Changed<A>, Changed<B>)>;

impl Diary {
    #[inline]
    pub(crate) fn note(&mut self, &Id(agent): &Id, next: Frame) {
        if self.0.len() <= agent.index() {
            self.0.resize(agent.index() + 1, Frame::NEVER);
        }
        self.0[agent.index()] = next;
    }

    pub(crate) fn due(&self, agents: &Agents, now: Frame) -> Due {
        // An earlier episode on the same schedule may have had more agents.
        let (mut due, known) = (Vec::new(), self.0.len().min(agents.entities.len()));
        for (first, run) in (0..).step_by(RUN).zip(self.0[..known].chunks(RUN)) {
            if run.iter().fold(false, |any, &next| any | (next <= now)) {
                for (agent, &next) in (first..).map(AgentId).zip(run) {
                    if next <= now && agents.is_alive(agent) {
                        due.push((agent, agents.entity(agent)));
                    }
                }
            }
        }
        due
    }
}

/// The agents who have something to react to.
#[expect(clippy::type_complexity, reason = "a query is clearest written out")]
pub(crate) fn woken(
    (agents, log): (Res<Agents>, Res<Log>),
    minds: Query<
        (&Beliefs, &Commitments, &Inbox, &Id),
        Or<(Changed<Beliefs>, Changed<Commitments>, Changed<Inbox>)>,
    >,
    mut diary: Local<Diary>,
) -> Due {
    minds.iter().for_each(|(beliefs, commitments, inbox, id)| {
        diary.note(id, inbox.0.next_turn(&beliefs.0, &commitments.0))
    });
    diary.due(&agents, log.now)
}
