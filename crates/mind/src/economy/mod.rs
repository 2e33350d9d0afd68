//! Whether to speak, and whether to argue.

pub(crate) mod appraisal;
pub(crate) mod policy;
