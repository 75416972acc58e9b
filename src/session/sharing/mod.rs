//! Sharing a session with a person through the live view.

mod handover;
mod share;

pub use handover::{Sharing, attend_to_person, end_for_site, hand_over, wait_for_person};
pub use share::{Control, DoneCheck, EndReason, Share, ShareState, Shares};
