//! What must hold, what did not, and a log of all that happened.

use super::lock;
use crate::run::target_dir;
use novi_browser::bail;
use novi_browser::base::Result;
use novi_browser::store;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::sync::Mutex;
use std::time::Instant;

const LOG: &str = "chaos.log";
const FAULTS_SHOWN: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Check {
    LoginKept,
    TimerTokensKept,
    NothingRepeated,
    AnswersTrue,
    OnlyKillsFail,
    NoHang,
    NoOrphan,
    FilesReadable,
    FlatMemory,
}

#[derive(Default)]
struct Score {
    times: usize,
    faults: Vec<String>,
}

pub struct Verdict {
    scores: Mutex<BTreeMap<Check, Score>>,
    counts: Mutex<BTreeMap<String, usize>>,
    log: Mutex<File>,
    start: Instant,
}

impl Verdict {
    pub fn new() -> Result<Self> {
        let path = target_dir().join(LOG);
        let log = Mutex::new(
            File::create(&path).map_err(|cause| store::file_error("create", &path, &cause))?,
        );
        Ok(Self { scores: Mutex::default(), counts: Mutex::default(), log, start: Instant::now() })
    }

    pub fn require(&self, check: Check, holds: bool, fault: impl FnOnce() -> String) {
        let fault = (!holds).then(fault);
        fault.iter().for_each(|fault| self.log(&format!("FAULT {check:?}: {fault}")));
        let mut scores = lock(&self.scores);
        let score = scores.entry(check).or_default();
        score.times += 1;
        score.faults.extend(fault);
    }

    /// Adds to a figure of the report.
    pub fn count(&self, what: impl Into<String>) {
        *lock(&self.counts).entry(what.into()).or_default() += 1;
    }

    pub fn log(&self, line: &str) {
        let _ = writeln!(lock(&self.log), "{:9.3} {line}", self.start.elapsed().as_secs_f64());
    }

    pub fn pronounce(&self) -> Result<()> {
        lock(&self.counts).iter().for_each(|(what, count)| println!("{count:>7}  {what}"));
        let scores = lock(&self.scores);
        for (check, Score { times, faults }) in scores.iter() {
            println!("{:<16} failed {} of {times}", format!("{check:?}"), faults.len());
            faults.iter().take(FAULTS_SHOWN).for_each(|fault| println!("    {fault}"));
        }
        if scores.values().any(|score| !score.faults.is_empty()) {
            bail!(
                Failed,
                "The chaos run failed. {} has every call and kill.",
                target_dir().join(LOG).display()
            );
        }
        Ok(())
    }
}
