//! Where a step stands.

use std::sync::Arc;

use consa_logic::{Bindings, Term, term};

/// Where a step stands after a pass.
#[derive(Clone, Debug)]
pub(crate) enum Status {
    Running,
    Done,
    Failed(Term),
}

/// A test's result: the values of its step's variables, which are none if the goal is false, or else
/// why it could not be settled.
pub(crate) type Decision = Result<Arc<[Term]>, Term>;

/// Which answers a test wants.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Want {
    Best,
    /// The best, once there is one.
    Eventually,
    All,
}

impl Status {
    /// A recorded result, binding the `variables` that it gives values for.
    pub(crate) fn replay(
        result: &Result<Term, Term>,
        variables: &Term,
        env: &mut Bindings,
    ) -> Self {
        match result {
            Ok(values) => {
                env.unify_foreign(variables, values);
                Self::Done
            }
            Err(cause) => Self::Failed(cause.clone()),
        }
    }

    /// The same, for a step that may have no result yet.
    pub(crate) fn of(
        result: Option<Result<Term, Term>>,
        variables: &Term,
        env: &mut Bindings,
    ) -> Self {
        result.map_or(Self::Running, |result| Self::replay(&result, variables, env))
    }

    /// The same, for a step whose caller may have said what the result must be like.
    pub(crate) fn matching(
        result: Option<Result<Term, Term>>,
        pattern: &Term,
        env: &mut Bindings,
    ) -> Self {
        let Some(Ok(found)) = result else { return Self::of(result, pattern, env) };
        let mark = env.mark();
        if env.unify_foreign(pattern, &found) {
            return Self::Done;
        }
        env.undo(mark);
        Self::Failed(term!("\\=", found, env.resolve(pattern).canonical()))
    }

    /// The result to record, if the step is over.
    pub(crate) fn result(&self, variables: &Term, env: &Bindings) -> Option<Result<Term, Term>> {
        match self {
            Self::Running => None,
            Self::Done => Some(Ok(env.resolve(variables).canonical())),
            Self::Failed(cause) => Some(Err(cause.clone())),
        }
    }

    pub(crate) fn is_running(&self) -> bool {
        matches!(self, Self::Running)
    }
}
