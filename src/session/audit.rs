//! A request's line in the audit log. The worker writes it, so a caller that is killed half-way
//! still leaves one.

use crate::api::wire::{Outcome, Run};
use crate::store::{AuditLine, ProfileName};
use std::path::PathBuf;
use std::time::Instant;

pub struct AuditRecord {
    path: PathBuf,
    line: AuditLine,
    began: Instant,
}

impl AuditRecord {
    pub fn new(profile: &ProfileName, run: &Run) -> Self {
        let line = AuditLine { profile: Some(profile.to_string()), ..AuditLine::default() };
        let mut record = Self { path: PathBuf::new(), line, began: Instant::now() };
        record.restart(run);
        record
    }

    /// Begins the line of `run`. A paused script that is resumed gets a second line in this way.
    pub fn restart(&mut self, run: &Run) {
        self.path = run.audit_log.clone();
        self.began = Instant::now();
        self.line = AuditLine {
            profile: self.line.profile.take(),
            session: run.session.clone(),
            call: run.work.name().into(),
            chars_in: run.work.chars() as u64,
            ..AuditLine::default()
        };
    }

    pub fn add_helper(&mut self, helper: &'static str) {
        if self.line.helpers.iter().all(|known| known != helper) {
            self.line.helpers.push(helper.into());
        }
    }

    /// Gives the outcome back, with a notice if its line could not be written.
    pub fn write(&self, mut outcome: Outcome) -> Outcome {
        let Outcome { restored, output, notices, notes, error, .. } = &outcome;
        let texts = [restored, notices, notes].into_iter().flatten().chain([output]);
        let chars_out = texts
            .chain(error.iter().map(|error| &error.message))
            .map(|text| text.chars().count() as u64)
            .sum();
        let line = AuditLine { chars_out, ..self.line.clone() }.ended(self.began, error.as_ref());
        if let Err(error) = line.append_to(&self.path) {
            outcome.notices.push(error.to_string());
        }
        outcome
    }
}
