//! The policy at work in a request: its rules, approvals, intents and secrets.
//!
//! The page engine asks its [`Guard`] before each step, and [`PolicyGuard`] answers.

mod approval;
mod claim;
mod intents;
mod redact;
mod secrets;
mod tokens;

pub use claim::RowClaim;
pub use intents::UnspentIntents;
pub use redact::{Redactor, placeholder};
pub use secrets::BoundSecret;
pub use tokens::{HIDDEN, hide_tokens, is_credential_name};

use super::audit::AuditRecord;
use super::output::Output;
use super::queue::RequestQueue;
use super::{Caller, WorkerState};
use crate::api::wire::Run;
use crate::base::{Origin, Result, text};
use crate::page::{Control, Guard, GuardedStep, PlannedInput, Tabs, Verdict};
use crate::refuse;
use crate::store::{Action, FileAccess, Places, Policy, Rule};

/// Longer JavaScript is more than a person can be asked to read.
const LONGEST_SOURCE_ASKED: usize = 4000;

pub struct PolicyGuard<'a> {
    worker: &'a WorkerState,
    /// `None` for work that no request asked for, and that none could resume.
    queue: Option<&'a RequestQueue>,
    run: &'a Run,
    caller: &'a Caller,
    /// A pause for approval answers the request, so it needs the output and the audit record.
    output: Output,
    audit: AuditRecord,
    policy: Policy,
    secrets: Vec<BoundSecret>,
    /// During a saved login, the one origin that gets its secret.
    sign_in_origin: Option<Origin>,
    /// JavaScript that is being polled, and was allowed when the wait began.
    polled_source: Option<String>,
    intents: UnspentIntents,
    row_claim: Option<RowClaim>,
    inputs_allowed: u64,
}

impl Guard for PolicyGuard<'_> {
    fn before(&mut self, step: &GuardedStep) -> Result<Verdict> {
        let question = match *step {
            GuardedStep::Input { input, is_approved } => {
                return self.judge_input(input, is_approved);
            }
            GuardedStep::JavaScript { source, argument, page } => {
                let question = self.judge_javascript(source, argument, page)?;
                self.claim_row(None)?;
                question
            }
            GuardedStep::Body { url } => {
                let what = format!("read the response from {url}");
                self.policy.bodies.needs_yes("bodies", &what)?.then_some(what)
            }
        };
        Ok(Verdict { question, ..Verdict::default() })
    }

    fn wait_for_yes(&mut self, what: &str, tabs: &mut Tabs) -> Result<()> {
        self.pause_for_approval(what, tabs)
    }

    fn spend_intent(&mut self) {
        self.intents.spend_newest();
    }

    fn has_open_intent(&mut self) -> bool {
        self.intents.has_open(&self.worker.profile)
    }

    fn has_secrets(&self) -> bool {
        self.worker.has_secrets()
    }

    fn holds_secret(&self, text: &str) -> bool {
        let mut redacted = text.to_owned();
        self.worker.redact(&mut redacted);
        redacted != text
    }

    fn has_input_rules(&self) -> bool {
        self.policy.has_input_rules()
    }
}

impl<'a> PolicyGuard<'a> {
    pub fn new(
        worker: &'a WorkerState,
        queue: Option<&'a RequestQueue>,
        run: &'a Run,
        caller: &'a Caller,
        output: Output,
        intents: UnspentIntents,
    ) -> Self {
        Self {
            worker,
            queue,
            run,
            caller,
            output,
            audit: AuditRecord::new(worker.profile.name(), run),
            policy: Policy::default(),
            secrets: Vec::new(),
            sign_in_origin: None,
            polled_source: None,
            intents,
            row_claim: None,
            inputs_allowed: 0,
        }
    }

    /// The files are read for each request, so that a change holds at once.
    pub fn read_policy(&mut self, tabs: &mut Tabs) -> Result<()> {
        let worker = self.worker;
        let policy = worker.profile.policy()?;
        let places = Places {
            folder: &self.run.folder,
            temporary: &self.run.temporary,
            audit_log: &self.run.audit_log,
            downloads: &worker.settings.downloads,
        };
        let hosts = policy.domains.hosts(|| worker.profile.account())?;
        // The other tabs of a browser that we did not start are a person's own.
        if worker.owns_browser() {
            worker.unowned_tabs.confine(&worker.connection, hosts.clone())?;
        }
        tabs.set_url_policy(hosts, FileAccess::new(&policy, &worker.profile, &places));
        self.policy = policy;
        Ok(())
    }

    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    pub fn audit(&mut self) -> &mut AuditRecord {
        &mut self.audit
    }

    pub fn unspent_intents(&mut self) -> &mut UnspentIntents {
        &mut self.intents
    }

    pub fn set_row_claim(&mut self, claim: RowClaim) {
        self.row_claim = Some(claim);
    }

    pub fn row_claim(&mut self) -> Option<&mut RowClaim> {
        self.row_claim.as_mut()
    }

    fn claim_row(&mut self, action: Option<Action>) -> Result<()> {
        self.row_claim().map_or(Ok(()), |claim| claim.before_input(action))
    }

    /// How often input has been let through in this request.
    pub fn inputs_allowed(&self) -> u64 {
        self.inputs_allowed
    }

    /// While set, input counts as signing in, and secrets are typed only on this origin.
    pub fn set_sign_in_origin(&mut self, origin: Option<Origin>) {
        self.sign_in_origin = origin;
    }

    /// While set, this JavaScript runs without being asked about again.
    pub fn set_polled_source(&mut self, source: Option<&str>) {
        self.polled_source = source.map(String::from);
    }

    /// Gives the question for a person, if the policy wants one.
    fn judge_javascript(
        &self,
        source: &str,
        argument: &serde_json::Value,
        page: &str,
    ) -> Result<Option<String>> {
        if self.polled_source.as_deref() == Some(source)
            || !self.policy.javascript.needs_yes("javascript", "run JavaScript")?
        {
            return Ok(None);
        }
        let with = if argument.is_null() { String::new() } else { format!(" with {argument}") };
        if source.chars().count() + with.chars().count() > LONGEST_SOURCE_ASKED {
            refuse!(
                "a person has to read this JavaScript, so keep it within \
                 {LONGEST_SOURCE_ASKED} characters."
            );
        }
        Ok(Some(format!("run the JavaScript {source:?}{with} on {page}")))
    }

    fn judge_input(&mut self, input: &PlannedInput, is_approved: bool) -> Result<Verdict> {
        let PlannedInput { reach, target, .. } = input;
        if self.policy.secrets_only && input.is_plain_text && reach.is_sensitive {
            refuse!(
                "the policy has secrets_only, so {target} takes only a secret(name). \
                 A person stores one with `secret set NAME`."
            );
        }
        let is_sign_in = reach.is_sign_in || self.sign_in_origin.is_some();
        let mut uses_intent = false;
        if !is_sign_in && let Some(what) = describe_if_covered(&self.policy.irreversible, input) {
            self.intents.require_one(&self.worker.profile, &what)?;
            uses_intent = true;
        }
        let mut questions = Vec::new();
        if !is_approved && let Some(mut what) = describe_if_covered(&self.policy.confirm, input) {
            if let Some(typed) = &input.typed {
                what +=
                    &format!(" while typing {:?}", text::clip(&self.worker.redacted(typed), 400));
            }
            if !matches!(reach.around.as_str(), "" | "[here]") {
                what += &format!(", where the page shows {:?}", reach.around);
            }
            questions.push(what);
        }
        if let Some((name, origin)) = &input.secret {
            questions.extend(self.allow_secret(name, Origin::of(origin), is_approved)?);
        }
        if questions.is_empty() {
            if self.sign_in_origin.is_none() {
                self.claim_row(Some(input.action))?;
            }
            self.inputs_allowed += 1;
            return Ok(Verdict { question: None, uses_intent });
        }
        Ok(Verdict { question: Some(questions.join(", and ")), uses_intent })
    }
}

/// What the input does, in words, if one of the rules applies to it.
fn describe_if_covered(rules: &[Rule], input: &PlannedInput) -> Option<String> {
    let PlannedInput { action, target, page, files, reach, .. } = input;
    let applies = |action, name: &str| rules.iter().any(|rule| rule.covers(action, name));
    let is_click_covered = |control: &&Control| {
        applies(Action::Click, &control.name)
            || control.text.as_ref().is_some_and(|text| applies(Action::Click, text))
    };
    if let Some(control) = reach.clicks.iter().find(is_click_covered) {
        let by_key = if matches!(action, Action::Fill | Action::Press) { ", by a key" } else { "" };
        return Some(format!("click {control} on {page}{by_key}"));
    }
    let verb = match action {
        Action::Click => return None,
        _ if !applies(*action, &target.name) => return None,
        Action::Fill => "type into",
        Action::Press => "press a key in",
        Action::Select => "choose in",
        Action::Upload => &format!("upload {} to", text::clip(&format!("{files:?}"), 2000)),
        Action::Dialog => "accept the",
        Action::Drag => "drag",
        Action::Hover => "hover over",
        Action::Scroll => "scroll",
        Action::Focus => "focus",
    };
    Some(format!("{verb} {target} on {page}"))
}
