//! On whose absence a walk has come to rest.
//!
//! A step whose result holds only because some agents do not answer names them here. That result is
//! then provisional, and so is that of each step around it, and any failure that comes after it.

use std::mem::take;

use crate::program::AgentId;
use crate::wire::Group;

#[derive(Clone, Debug, Default)]
pub(crate) struct Doubt {
    /// Those on whom the step being walked rests, so far.
    pub(crate) own: Group,
    /// Those on whom the steps before it rest.
    pub(crate) earlier: Group,
}

impl Doubt {
    /// Goes into a step. What this gives is for [`Self::leave`].
    #[inline]
    pub(crate) fn enter(&mut self) -> Option<Box<Self>> {
        self.enter_after(&[])
    }

    /// The same, for a step that comes after something which rests on these agents' absence.
    #[inline]
    pub(crate) fn enter_after(&mut self, absent: &[AgentId]) -> Option<Box<Self>> {
        (!self.own.is_empty() || !absent.is_empty()).then(|| self.set_aside(absent))
    }

    #[cold]
    fn set_aside(&mut self, absent: &[AgentId]) -> Box<Self> {
        let outer = Box::new(self.clone());
        self.earlier.add_all(absent);
        self.earlier.add_all(&take(&mut self.own));
        outer
    }

    /// Comes out of a step, whose own doubt is that of the step around it if it `counts`.
    #[inline]
    pub(crate) fn leave(&mut self, outer: Option<Box<Self>>, counts: bool) {
        if !counts && !self.own.is_empty() {
            self.own = Group::default();
        }
        if let Some(outer) = outer {
            self.take_up(*outer);
        }
    }

    #[cold]
    fn take_up(&mut self, outer: Self) {
        self.own.add_all(&outer.own);
        self.earlier = outer.earlier;
    }

    /// The step has failed, which it might not have done if the earlier ones had been firm.
    pub(crate) fn fail(&mut self) {
        self.own.add_all(&self.earlier);
    }
}
