//! Messages, with the records that they carry and how those merge.

pub(crate) mod argument;
pub(crate) mod group;
pub(crate) mod ledger;
pub(crate) mod message;
pub(crate) mod minute;
pub(crate) mod page;
pub(crate) mod trade;
