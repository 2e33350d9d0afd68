//! What agents say of waiting for each other.

use consa_logic::{Frame, Term};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Plea {
    /// Each of some agents waits for the next, and the last for the hearer.
    Chain(Chain),
    /// The speaker is the one who has what the hearer asked everybody for.
    Claim,
    /// The speaker has no work in hand that would free it, and cannot make way.
    Refusal { want: Term },
    /// The speaker is not in the way. It holds only these, as of this frame.
    Denial { holdings: Term, as_of: Frame },
    /// The speaker is making these conditions so for another, who is to have that long to use them.
    Promise { conditions: Term, frames: u16 },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Chain {
    /// A list of `has_need/4`.
    pub(crate) needs: Term,
    /// Since when the first has waited, and when it said so.
    pub(crate) since: Frame,
    pub(crate) sent: Frame,
    /// Whether it has said so before.
    pub(crate) is_repeated: bool,
    /// Whether the last does not know who is in its way.
    pub(crate) is_guess: bool,
}
