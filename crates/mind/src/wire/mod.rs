//! Messages, with the records that they carry and how those merge.

pub(crate) mod argument;
pub(crate) mod group;
pub(crate) mod group_message;
pub(crate) mod message;
pub(crate) mod progress;
pub(crate) mod replica;
pub(crate) mod trade;
