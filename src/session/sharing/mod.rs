//! Sharing a session with a person through the live view.

mod done;
mod handover;
mod share;
mod waiting;

pub use handover::{Sharing, attend_to_person, end_for_site, hand_over, report_visit};
pub use share::{DoneCheck, EndReason, Share, ShareState, Shares};
pub use waiting::{StepKind, begin_step, sleep, wait_for_condition, wait_on_page, wait_to_begin};
