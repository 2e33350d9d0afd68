//! Finding the few agents for whom a system has work, without reading every agent's mind.

use consa_logic::Frame;

use crate::world::components::Id;

/// The frame in which each agent next has work for one system, as last worked out.
#[derive(Default)]
pub(crate) struct Diary(Vec<Frame>);

impl Diary {
    /// Whether an agent has work now. `next` says when it has, from components which may have `changed`
    /// since the system last ran. A system cannot see its own changes, so those who had work are asked again.
    #[inline]
    pub(crate) fn is_due(
        &mut self,
        (Id(agent), now): (Id, Frame),
        changed: bool,
        next: impl FnOnce() -> Frame,
    ) -> bool {
        if self.0.len() <= agent.index() {
            self.0.resize(agent.index() + 1, Frame(0));
        }
        let due = &mut self.0[agent.index()];
        if changed || *due <= now {
            *due = next();
        }
        *due <= now
    }
}
