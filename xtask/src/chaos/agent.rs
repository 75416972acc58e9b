//! One session. It believes every answer, and each answer is held against what the site saw.

use super::caller::Ending;
use super::verdict::Check;
use super::{Random, Run, profile_of};
use novi_browser::base::ErrorKind;
use serde_json::Value;
use std::sync::atomic::Ordering::SeqCst;

/// An order is on offer to all of a profile's sessions for about this many actions, so that they
/// race and retry.
const ACTIONS_PER_ORDER: usize = 20;

pub struct Agent<'a> {
    run: &'a Run,
    number: usize,
    random: Random,
    /// The desk as last seen, until something fails or navigates. Kills do not clear it: its refs
    /// must go stale.
    view: Option<String>,
    is_at_desk: bool,
    /// The session's upsets when each of its last two looks began. Chrome takes a moment to notice
    /// a kill, so one from before the last look may still explain a failure.
    upsets_at_looks: [usize; 2],
    names_made: usize,
}

impl<'a> Agent<'a> {
    pub fn new(run: &'a Run, number: usize, random: Random) -> Self {
        Self {
            run,
            number,
            random,
            view: None,
            is_at_desk: false,
            upsets_at_looks: [0; 2],
            names_made: 0,
        }
    }

    pub fn do_chore(&mut self) {
        match self.random.below(20) {
            _ if !self.is_at_desk => self.visit(),
            _ if self.view.is_none() => self.look(&["snap", "--full"]),
            0 => self.visit(),
            1..=3 => self.look(&["snap", "--full"]),
            4..=9 => self.save_note(),
            10..=15 => self.renew_token(),
            _ => self.pay(),
        };
    }

    /// After the kills, every session must get back to its desk, signed in.
    pub fn come_back(&mut self) {
        let is_back = self.visit().or_else(|| self.visit()).is_some();
        self.require(Check::OnlyKillsFail, is_back, "does not get back to its desk");
    }

    fn visit(&mut self) -> Option<()> {
        let visit = self.new_name("visit");
        self.look(&[
            "goto",
            &self.run.site.url(&format!("/desk?session={}&visit={visit}", self.number)),
        ])?;
        self.require(
            Check::AnswersTrue,
            self.is_at_desk && self.run.site.has(&visit),
            "was told of a page in vain",
        );
        Some(())
    }

    fn look(&mut self, arguments: &[&str]) -> Option<()> {
        self.upsets_at_looks = [self.upsets_at_looks[1], self.upsets()];
        self.is_at_desk = false;
        let answer = self.act(arguments).ok()?;
        let view = answer["output"].as_str().unwrap_or_default();
        self.is_at_desk = view.contains("Desk of session");
        let is_own = view.contains(&format!("Desk of session {}.", self.number));
        self.require(
            Check::AnswersTrue,
            is_own == self.is_at_desk,
            "was shown another session's tab",
        );
        self.view = Some(view.into());
        Some(())
    }

    fn save_note(&mut self) -> Option<()> {
        let (note, field, button) =
            (self.new_name("note"), self.ref_of("Note")?, self.ref_of("Save")?);
        self.act(&["fill", &field, &note]).ok()?;
        match self.act(&["click", &button]) {
            Ok(_) => self.require(
                Check::AnswersTrue,
                self.run.site.has(&note),
                "was told of a click in vain",
            ),
            Err(None | Some(ErrorKind::Uncertain)) => {}
            Err(_) => self.require(
                Check::AnswersTrue,
                !self.run.site.has(&note),
                "was not told that a click was sent",
            ),
        }
        Some(())
    }

    fn renew_token(&mut self) -> Option<()> {
        let (button, before) =
            (self.ref_of("Renew")?, self.run.site.record().tokens[self.number].issued);
        let answer = self.act(&["click", &button]).ok()?;
        let token = &mut self.run.site.record().tokens[self.number];
        self.require(Check::AnswersTrue, token.issued > before, "was told of a renewal in vain");
        if answer["notices"].to_string().contains("The cookies were not saved") {
            self.run.verdict.count("answers that warned of unsaved cookies");
        } else {
            token.confirmed = token.issued;
        }
        Some(())
    }

    fn pay(&mut self) -> Option<()> {
        let (profile, round) =
            (profile_of(self.number), self.run.actions.load(SeqCst) / ACTIONS_PER_ORDER);
        let order = format!("order-{profile}-{}", round + self.random.below(2));
        let script = format!(
            "fill('label=Order', '{order}'); commit('text=Pay', '{order}', 'Pay'); done('{order}')"
        );
        match self.act(&["exec", "-c", &script]) {
            Ok(_) | Err(Some(ErrorKind::AlreadyDone)) => {
                self.view = None;
                self.require(
                    Check::AnswersTrue,
                    self.run.site.has(&order),
                    "was told of a payment in vain",
                );
            }
            // An order that the site does not show may yet be on its way, so its key stays open.
            Err(Some(ErrorKind::UnknownOutcome)) if self.run.site.has(&order) => {
                let resolved =
                    self.run.ask(&["resolve", profile, "--key", &order, "--state", "done"]);
                self.require(
                    Check::FilesReadable,
                    resolved.is_ok(),
                    "cannot resolve an open intent",
                );
            }
            Err(_) => {}
        }
        Some(())
    }

    /// The error has no kind if the caller was killed.
    fn act(&mut self, arguments: &[&str]) -> Result<Value, Option<ErrorKind>> {
        let (run, session) = (self.run, self.number.to_string());
        run.actions.fetch_add(1, SeqCst);
        let arguments =
            [&["--session", &session, "-p", profile_of(self.number)], arguments].concat();
        let error = match run.call(&arguments, &run.callers[self.number]) {
            Ending::Succeeded(result) => {
                run.verdict.count("actions that succeeded");
                return Ok(result);
            }
            Ending::Failed(error) => Some(error),
            Ending::Killed => None,
        };
        let kind = error.as_ref().map(|error| error.kind);
        run.verdict.count(format!(
            "actions that ended as {}",
            kind.map_or("killed".into(), |it| format!("{it:?}"))
        ));
        if !matches!(kind, Some(ErrorKind::AlreadyDone | ErrorKind::UnknownOutcome)) {
            let was_upset = self.upsets() != self.upsets_at_looks[0];
            run.verdict.require(Check::OnlyKillsFail, was_upset, || {
                format!("{arguments:?} ended as {error:?}")
            });
            self.view = None;
        }
        Err(kind)
    }

    fn ref_of(&mut self, name: &str) -> Option<String> {
        let line = self.view.as_ref()?.lines().find(|line| line.contains(&format!("\"{name}\"")));
        let found =
            line.and_then(|line| Some(line.split_once("[ref=")?.1.split_once(']')?.0.to_owned()));
        self.require(
            Check::AnswersTrue,
            found.is_some(),
            "was shown a part of its desk as the whole",
        );
        self.view.take_if(|_| found.is_none());
        found
    }

    fn upsets(&self) -> usize {
        self.run.upsets[self.number].load(SeqCst)
    }

    fn new_name(&mut self, kind: &str) -> String {
        self.names_made += 1;
        format!("{kind}-{}-{}", self.number, self.names_made)
    }

    fn require(&self, check: Check, holds: bool, fault: &str) {
        self.run.verdict.require(check, holds, || format!("session {} {fault}", self.number));
    }
}
