//! What the page engine must ask before it acts, answered by the policy's rules.

use super::output::Output;
use super::secrets::Bound;
use super::trail::Trail;
use super::{Board, Caller, Shared};
use crate::api::wire::Run;
use crate::bail;
use crate::base::{Origin, Result, text};
use crate::page::{Guard, Input, Step, Tabs, Verdict};
use crate::store::{Action, FileAccess, Places, Policy, Rule};
use std::sync::Mutex;

/// Longer JavaScript is more than a person can be asked to read.
const LONGEST_SOURCE_ASKED: usize = 4000;

pub(super) struct Gate<'a> {
    pub shared: &'a Shared,
    /// `None` for work that no request asked for, and that none could resume.
    pub board: Option<&'a Mutex<Board>>,
    pub run: &'a Run,
    pub caller: &'a Caller,
    pub output: Output,
    pub trail: Trail,
    pub policy: Policy,
    pub secrets: Vec<Bound>,
    /// During a saved login, the one origin that gets its secret.
    pub only_origin: Option<Origin>,
    /// JavaScript that is being polled, and was allowed when the wait began.
    pub polled_source: Option<String>,
    /// Keys that this session has opened and that cover no action yet; the newest is last.
    pub unspent_intents: Vec<String>,
    /// How often input has been let through.
    pub inputs_allowed: u64,
}

impl Guard for Gate<'_> {
    fn before(&mut self, step: &Step) -> Result<Verdict> {
        let question = match *step {
            Step::Input { input, is_approved } => return self.judge_input(input, is_approved),
            Step::JavaScript { source, .. } if self.polled_source.as_deref() == Some(source) => {
                None
            }
            Step::JavaScript { source, argument, page } => {
                let needs_yes = self.policy.javascript.needs_yes("javascript", "run JavaScript")?;
                let given = if needs_yes && !argument.is_null() {
                    format!(" with {argument}")
                } else {
                    String::new()
                };
                if needs_yes
                    && source.chars().count() + given.chars().count() > LONGEST_SOURCE_ASKED
                {
                    bail!(
                        Refused,
                        "Refused: a person has to read this JavaScript, so keep it within \
                         {LONGEST_SOURCE_ASKED} characters."
                    );
                }
                needs_yes.then(|| format!("run the JavaScript {source:?}{given} on {page}"))
            }
            Step::Body { url } => {
                let what = format!("read the response from {url}");
                self.policy.bodies.needs_yes("bodies", &what)?.then_some(what)
            }
        };
        Ok(Verdict { question, uses_intent: false })
    }

    fn wait_for_yes(&mut self, what: &str, tabs: &mut Tabs) -> Result<()> {
        self.park(what, tabs)
    }

    fn spend_intent(&mut self) {
        self.unspent_intents.pop();
    }

    fn has_input_rules(&self) -> bool {
        self.policy.has_input_rules()
    }
}

impl<'a> Gate<'a> {
    pub fn new(
        shared: &'a Shared,
        board: Option<&'a Mutex<Board>>,
        run: &'a Run,
        caller: &'a Caller,
    ) -> Self {
        let (output, policy, secrets, only_origin, polled_source, unspent_intents, inputs_allowed) =
            Default::default();
        let trail = Trail::new(shared.profile.name(), run);
        Self {
            shared,
            board,
            run,
            caller,
            output,
            trail,
            policy,
            secrets,
            only_origin,
            polled_source,
            unspent_intents,
            inputs_allowed,
        }
    }

    /// The files are read for each request, so that a change holds at once.
    pub fn read_policy(&mut self, tabs: &mut Tabs) -> Result<()> {
        let (shared, run) = (self.shared, self.run);
        let policy = shared.profile.policy()?;
        let (folder, temporary, audit_log) = (&run.folder, &run.temporary, &run.audit_log);
        let places = Places { folder, temporary, audit_log, downloads: &shared.settings.downloads };
        let hosts = policy.domains.hosts(|| shared.profile.account())?;
        // The other tabs of a browser that we did not start are a person's own.
        if shared.provider.is_managed() {
            shared.strays.confine(&shared.connection, hosts.clone())?;
        }
        tabs.set_fence(hosts, FileAccess::new(&policy, &shared.profile, &places));
        self.policy = policy;
        Ok(())
    }

    fn judge_input(&mut self, input: &Input, is_approved: bool) -> Result<Verdict> {
        let (reach, target) = (&input.reach, &input.target);
        if self.policy.secrets_only && input.is_plain_text && reach.is_sensitive {
            bail!(
                Refused,
                "Refused: the policy has secrets_only, so {target} takes only a secret(name). \
                 A person stores one with `secret set NAME`."
            );
        }
        let is_sign_in = reach.is_sign_in || self.only_origin.is_some();
        let irreversible = covered(&self.policy.irreversible, input).filter(|_| !is_sign_in);
        if let Some(what) = &irreversible {
            self.require_intent(what)?;
        }
        let mut asked: Vec<_> =
            covered(&self.policy.confirm, input).into_iter().filter(|_| !is_approved).collect();
        if let Some((name, origin)) = &input.secret {
            asked.extend(self.allow_secret(name, Origin::of(origin), is_approved)?);
        }
        self.inputs_allowed += u64::from(asked.is_empty());
        Ok(Verdict {
            question: (!asked.is_empty()).then(|| asked.join(", and ")),
            uses_intent: irreversible.is_some(),
        })
    }

    fn require_intent(&mut self, what: &str) -> Result<()> {
        let open = self.shared.profile.ledger().open_intents()?;
        self.unspent_intents.retain(|key| open.iter().any(|entry| entry.key == *key));
        if self.unspent_intents.is_empty() {
            bail!(
                Refused,
                "Refused: the policy says that it cannot be undone to {what}, so that needs an \
                 open intent of its own. Use commit(target, key, what), or intent(key, what) \
                 first."
            );
        }
        Ok(())
    }
}

/// What the input does, in words, if one of the rules applies to it.
fn covered(rules: &[Rule], input: &Input) -> Option<String> {
    let Input { action, target, page, files, reach, .. } = input;
    let applies = |action, name: &str| rules.iter().any(|rule| rule.covers(action, name));
    if let Some(control) = reach.clicks.iter().find(|control| {
        applies(Action::Click, &control.name)
            || control.text.as_ref().is_some_and(|it| applies(Action::Click, it))
    }) {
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
