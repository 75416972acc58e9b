//! Scripts, parsed and then run under a budget.

use novi_browser::bail;
use novi_browser::base::{Budget, Result};
use novi_browser::script::{Access, Args, Failure, Host, Interpreter, Outcome, STACK_SIZE, Value};
use std::path::PathBuf;
use std::time::Duration;

const IMPORTS: &str = "import base64, csv, json, math, random, re, time, urllib.parse
import collections, hashlib, itertools, logging, os, pathlib, statistics, sys, traceback
from datetime import date, datetime, timedelta, timezone";
/// A loop that never ends then costs little. One that ignores its budget shows as the fuzzer's
/// timeout.
const SHORT: Duration = Duration::from_millis(50);
const LONG: Duration = Duration::from_secs(60);

pub fn check(bytes: &[u8]) {
    let Ok(source) = str::from_utf8(bytes) else { return };
    let lines = 1..=source.split(['\n', '\r']).count() as u32 + 1;
    with_session(|session| {
        match session.run(source, SHORT) {
            Ok(value) => drop((value.repr(), value.to_json())),
            Err(Failure::Rejected(rejection)) => {
                assert!(lines.contains(&rejection.line) && rejection.column > 0, "{rejection:?}");
                assert!(!session.has_printed, "a part of a rejected script ran");
            }
            Err(Failure::Uncaught(uncaught)) => {
                assert!(lines.contains(&uncaught.line), "{uncaught:?}")
            }
            Err(Failure::Stopped { line, .. }) => {
                assert!(lines.contains(&line) && session.budget.check().is_err())
            }
        }
        // However it ended, the session goes on.
        assert_eq!(session.run("(lambda n: [n + 1])(1)[0]", LONG).unwrap().as_int(), Some(2));
    });
}

pub(crate) struct Session {
    pub interpreter: Option<Interpreter>,
    budget: Budget,
    has_printed: bool,
}

/// On a thread like a session's, with every module imported.
pub(crate) fn with_session(work: impl FnOnce(&mut Session) + Send) {
    let run = || {
        let mut session =
            Session { interpreter: None, budget: Budget::new(LONG), has_printed: false };
        session.run(IMPORTS, LONG).unwrap();
        work(&mut session);
    };
    let thread = std::thread::Builder::new().stack_size(STACK_SIZE);
    std::thread::scope(|scope| drop(thread.spawn_scoped(scope, run).unwrap()));
}

impl Session {
    pub fn run(&mut self, source: &str, allowed: Duration) -> std::result::Result<Value, Failure> {
        let mut interpreter = self.interpreter.take().unwrap_or_default();
        self.budget = Budget::new(allowed);
        let ended = interpreter.run(source, self);
        self.interpreter = Some(interpreter);
        ended
    }
}

/// It has no files, and one helper, which gives back its arguments.
impl Host for Session {
    fn budget(&self) -> Budget {
        self.budget.clone()
    }

    fn names(&self) -> Vec<&'static str> {
        vec!["click"]
    }

    fn call(&mut self, _name: &str, args: Args) -> Outcome<Value> {
        Ok(Value::list(args.positional))
    }

    fn print(&mut self, _text: &str) {
        self.has_printed = true;
    }

    fn sleep(&mut self, _span: Duration, _in_loop: bool) -> Result<()> {
        self.budget.check()
    }

    fn open(&mut self, _path: &str, _access: Access) -> Result<PathBuf> {
        bail!(Refused, "There are no files here.")
    }

    fn help(&mut self, _topic: Option<&str>) -> Result<String> {
        Ok(String::new())
    }
}
