//! One call of the binary.

use super::verdict::Check;
use super::{Run, lock};
use novi_browser::bail;
use novi_browser::base::{Error, Result};
use novi_browser::sys::process;
use serde_json::Value;
use std::process::Stdio;
use std::sync::Mutex;
use std::time::Duration;

/// Every call here needs about a second of work. This is short of the limit at which a call would
/// stop itself.
const HANG: Duration = Duration::from_secs(100);
/// A busy machine must not pass for a page that does not react.
const PAGE_PATIENCE_MS: &str = "60000";

pub enum Ending {
    /// With the `result` of `--json`.
    Succeeded(Value),
    Failed(Error),
    Killed,
}

impl Run {
    /// While the call runs, `exposed` names its process to the killer.
    pub(super) fn call(&self, arguments: &[&str], exposed: &Mutex<Option<u32>>) -> Ending {
        let mut program = self.trial.program();
        program.arg("--json").args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped());
        program.env("NOVI_BROWSER_ACTION_TIMEOUT_MS", PAGE_PATIENCE_MS);
        program
            .env("NOVI_BROWSER_SETTLE_TIMEOUT_MS", PAGE_PATIENCE_MS)
            .env("NOVI_BROWSER_MIN_FREE_MB", "0");
        program.env("TMPDIR", self.temporary_folder());
        self.verdict.log(&format!("{arguments:?} begins"));
        let mut child = program.spawn().expect("the binary was just built");
        *lock(exposed) = Some(child.id());
        let has_ended = process::wait_until_gone(child.id(), HANG);
        *lock(exposed) = None;
        self.verdict
            .require(Check::NoHang, has_ended, || format!("{arguments:?} ran for over {HANG:?}"));
        if !has_ended {
            let _ = child.kill();
        }
        let ended = child.wait_with_output().expect("it is our child");
        let printed = String::from_utf8_lossy(&[ended.stdout, ended.stderr].concat()).into_owned();
        self.verdict.log(&format!("{arguments:?} {}: {}", ended.status, printed.trim_end()));
        if ended.status.code().is_none() {
            return Ending::Killed;
        }
        let mut answer: Value = serde_json::from_str(&printed).unwrap_or_default();
        let is_sound = answer["ok"] == ended.status.success();
        self.verdict.require(Check::AnswersTrue, is_sound, || {
            format!("{arguments:?} {}: {printed}", ended.status)
        });
        match serde_json::from_value(answer["error"].take()) {
            Ok(error) => Ending::Failed(error),
            Err(_) => Ending::Succeeded(answer["result"].take()),
        }
    }

    /// A call that the killer leaves alone.
    pub(super) fn ask(&self, arguments: &[&str]) -> Result<Value> {
        match self.call(arguments, &Mutex::default()) {
            Ending::Succeeded(result) => Ok(result),
            Ending::Failed(error) => Err(error),
            Ending::Killed => bail!(Failed, "{arguments:?} did not end by itself."),
        }
    }
}
