//! What a script can reach: each helper is bound to the table here, and sent to the code that does
//! it.

use super::job::Job;
use super::{browse, output, playwright, redact};
use crate::api::helpers::{self, Group};
use crate::api::{Arg, Call, objects};
use crate::bail;
use crate::base::{Budget, ErrorKind, Origin, Result};
use crate::page;
use crate::script::{self, Access, Args, Host, Object, Value};
use crate::store::{self, Site};
use std::path::PathBuf;
use std::time::Duration;

/// No helper takes data that is nested deeper, and a list may contain itself.
const DEEPEST_ARGUMENT: usize = 4;

/// A sleep up to this long, straight after an action, is a guess at how long the action takes.
const LONGEST_NEEDLESS_SLEEP: Duration = Duration::from_secs(5);

/// Where a call was made, which decides whether its value will be printed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum CalledAs {
    Command,
    FinalExpression,
    /// Anywhere else in a script.
    Step,
}

/// The payload of what `secret()` returns.
struct SecretName(String);

impl Host for Job<'_> {
    fn budget(&self) -> Budget {
        self.caller.budget.clone()
    }

    fn names(&self) -> Vec<&'static str> {
        // `help` is the interpreter's own.
        let helpers = helpers::all().map(|helper| helper.name).filter(|name| *name != "help");
        helpers.chain(objects::GLOBALS.iter().map(|(name, ..)| *name)).collect()
    }

    fn global(&mut self, name: &str) -> script::Outcome<Option<Value>> {
        Ok(self.global_object(name)?)
    }

    fn attribute(&mut self, object: &Object, name: &str) -> script::Outcome<Value> {
        self.member(object, name)
    }

    fn call_method(&mut self, object: &Object, name: &str, args: Args) -> script::Outcome<Value> {
        self.wait_for_person(ErrorKind::Deadline)?;
        self.call_member(object, name, args)
    }

    fn enter(&mut self, object: &Object) -> script::Outcome<Value> {
        self.enter_object(object)
    }

    fn exit(&mut self, object: &Object, failed: bool) -> script::Outcome<()> {
        self.exit_object(object, failed)
    }

    fn call(&mut self, name: &str, args: Args) -> script::Outcome<Value> {
        match name {
            "fingerprint" => return fingerprint(args),
            "ref" => return self.ref_object(args),
            "expect" => return self.expect_object(args),
            _ => {}
        }
        let positional =
            args.positional.iter().map(|value| to_arg(value, 0)).collect::<Result<_>>()?;
        let keywords =
            args.keywords.iter().map(|(key, value)| Ok((key.to_string(), to_arg(value, 0)?)));
        let call = Call::bind(helpers::named(name)?, positional, keywords.collect::<Result<_>>()?)?;
        let called_as = if args.is_final { CalledAs::FinalExpression } else { CalledAs::Step };
        self.among_objects(call.helper(), &args, |job| job.helper(&call, called_as))
    }

    fn print(&mut self, text: &str) {
        #[cfg(test)]
        assert_ne!(text, super::tests::FAULT);
        self.desk.tabs.mark_shown(text);
        self.output.push(text);
    }

    fn sleep(&mut self, span: Duration, in_loop: bool) -> Result<()> {
        if std::mem::take(&mut self.just_settled) && !in_loop && span <= LONGEST_NEEDLESS_SLEEP {
            self.notice(
                "A sleep was skipped: the action before it had already waited. wait(seconds=…) \
                 always sleeps.",
            );
            return Ok(());
        }
        self.has_waited = true;
        self.page().sleep(span)
    }

    fn tick(&mut self) -> Result<()> {
        self.desk.tabs.drain();
        Ok(())
    }

    fn open(&mut self, path: &str, access: Access) -> Result<PathBuf> {
        let path =
            self.page().file(if access == Access::Write { "write" } else { "read" }, path)?;
        if access == Access::Write && !self.outcome.files.contains(&path) {
            self.outcome.files.push(path.clone());
        }
        Ok(path)
    }

    fn help(&mut self, topic: Option<&str>) -> Result<String> {
        let Some(topic) = topic else {
            let targets = "A target t is a ref ('e12') or a selector (CSS, text=, role=, xpath=), or a \
                 locator. Playwright's page, ctx and expect are there too: see help('Page').";
            return Ok(format!(
                "{}\n{targets} help('click') explains one helper.",
                helpers::overview()
            ));
        };
        if let Some(text) = objects::help(topic).filter(|_| helpers::find(topic).is_none()) {
            return Ok(text);
        }
        let helper = helpers::named(topic)?;
        Ok(format!("{helper}\n{}\nExample: {}", helper.doc, helper.example))
    }
}

impl Job<'_> {
    pub(super) fn helper(&mut self, call: &Call, called_as: CalledAs) -> Result<Value> {
        self.caller.budget.check()?;
        self.wait_for_person(ErrorKind::Deadline)?;
        let helper = call.helper();
        self.progress(helper.name);
        self.gate.trail.used(helper.name);
        self.has_waited |= helper.group == Group::Wait;
        if helper.group == Group::Debug {
            return self.debug_helper(call, called_as);
        }
        if !matches!(helper.group, Group::Identity | Group::Ledger | Group::Script) {
            return self.page_helper(call, called_as);
        }
        Ok(match helper.name {
            "sites" => self.sites()?,
            "check" => self.is_signed_in(&self.site(call.get("site")?)?, false)?.into(),
            "login" => self.is_signed_in(&self.site(call.get("site")?)?, true)?.into(),
            "secret" => {
                let name = self.secret(call.get("name")?)?.name;
                Value::object("Secret", redact::placeholder(&name), SecretName(name))
            }
            "intent" => self.intent(call)?.into(),
            "done" => self.done(call)?.into(),
            "failed" => self.free_key(call)?.into(),
            "commit" => self.commit(call, called_as)?,
            "more" => {
                let part = output::next_part(&mut self.desk.cut_output);
                self.output.allow(&part);
                part.into()
            }
            name => bail!(Usage, "{name}() can only be called from a script."),
        })
    }

    fn page_helper(&mut self, call: &Call, called_as: CalledAs) -> Result<Value> {
        let mut secrets = Vec::new();
        call.helper()
            .params
            .iter()
            .try_for_each(|param| self.secrets_in(call.get(param.name)?, &mut secrets))?;
        let going_to =
            (call.helper().name == "goto").then(|| call.get::<&str>("url")).transpose()?;
        self.prepare_to_browse(going_to)?;
        let context = &mut browse::Context {
            as_command: called_as == CalledAs::Command,
            is_final: called_as != CalledAs::Step,
            secrets: &secrets,
            files: Vec::new(),
        };
        let value = browse::call(
            &mut self.desk.tabs.page(&self.caller.budget, &mut self.gate),
            call,
            context,
        );
        self.outcome.files.append(&mut context.files);
        self.just_settled = self.desk.tabs.take_settled();
        let value = value?;
        self.show_notes_here();
        if let Some(text) = value.as_str().filter(|_| call.given("limit")) {
            self.output.allow(text);
        }
        Ok(value)
    }

    pub(super) fn prepare_to_browse(&mut self, going_to: Option<&str>) -> Result<()> {
        // A path by itself is on the site where the tab was.
        if going_to.is_some_and(|url| !url.starts_with('/')) {
            self.skip_reopening();
        }
        self.choose_settling(going_to.and_then(|url| page::complete_url(url).ok()));
        self.reopen_page()
    }

    fn sites(&self) -> Result<Value> {
        let state = self.shared.profile.state()?;
        Ok(Value::dict(self.account()?.sites.into_iter().map(|site| {
            let last = state.site(&site.name);
            let facts = [
                ("check_url", site.check_url.as_str().into()),
                ("home", site.home_url().into()),
                ("user", site.user.clone().into()),
                ("secret", site.secret.clone().into()),
                ("auth", last.auth.to_string().into()),
                ("checked_at", last.checked_at.into()),
            ];
            (site.name, Value::dict(facts))
        })))
    }

    /// On a site that was added with `--untracked`, actions wait for quiet.
    fn choose_settling(&mut self, going_to: Option<String>) {
        let origin = going_to.as_deref().or(self.desk.tabs.url()).and_then(Origin::of);
        let sites = self.account().map(|account| account.sites).unwrap_or_default();
        let mut untracked = sites.iter().filter(|site| site.untracked).flat_map(Site::origins);
        self.desk.tabs.set_untracked(untracked.any(|own| Some(own) == origin));
    }
}

/// Its parts count as Python prints them, so they stay script values.
fn fingerprint(args: Args) -> script::Outcome<Value> {
    let parts =
        args.rest("fingerprint")?.iter().map(Value::to_str).collect::<script::Outcome<Vec<_>>>()?;
    if parts.is_empty() {
        bail!(
            Usage,
            "fingerprint() needs the parts that make this action unique, such as a site, a title \
             and a date."
        );
    }
    Ok(store::fingerprint(&parts).into())
}

pub(super) fn to_arg(value: &Value, depth: usize) -> Result<Arg> {
    if depth > DEEPEST_ARGUMENT {
        bail!(Usage, "A helper cannot take data that is nested so deeply.");
    }
    let inner = |value: &Value| to_arg(value, depth + 1);
    Ok(match value {
        Value::None => Arg::None,
        Value::Bool(on) => Arg::Bool(*on),
        Value::Int(number) => Arg::Int(*number),
        Value::Float(number) => Arg::Float(*number),
        _ if let Some(text) = value.as_str() => text.into(),
        _ if let Some(SecretName(name)) = value.payload() => Arg::Secret(name.clone()),
        _ if let Some(target) = playwright::packed(value) => Arg::Text(target),
        _ if let Some(pattern) = value.as_pattern() => Arg::Regex(pattern.portable()),
        _ if let Some(items) = value.items() => {
            Arg::List(items.iter().map(inner).collect::<Result<_>>()?)
        }
        _ if let Some(pairs) = value.entries() => Arg::Map(
            pairs
                .iter()
                .map(|(key, value)| Ok((inner(key)?, inner(value)?)))
                .collect::<Result<_>>()?,
        ),
        _ => {
            return Err(
                ErrorKind::Usage.error(format!("A helper cannot take a {}.", value.type_name()))
            );
        }
    })
}
