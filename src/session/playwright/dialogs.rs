//! `page.on('dialog', handler)`. Handlers run between a script's steps, and while it waits.

use super::Thing;
use super::given::Given;
use crate::bail;
use crate::base::Result;
use crate::cdp::TargetId;
use crate::cdp::page::DialogKind;
use crate::page::Dialog;
use crate::script::{self, Outcome, Value};
use crate::session::job::Job;
use std::rc::Rc;

#[derive(Clone)]
pub struct Handler {
    tab: TargetId,
    function: Value,
    once: bool,
    /// When the request that set it began.
    set_at: f64,
}

fn is_same(a: &Value, b: &Value) -> bool {
    matches!((a, b), (Value::Function(a), Value::Function(b)) if Rc::ptr_eq(a, b))
}

impl Job<'_> {
    pub(super) fn set_handler(&mut self, tab: &TargetId, given: &Given) -> Result<()> {
        let (event, function) = (given.text("event")?, given.value("f"));
        if event != "dialog" {
            bail!(
                Usage,
                "Only 'dialog' takes a handler, not {event:?}. Use `with \
                 page.expect_response(url):`, or expect_download, expect_popup or \
                 expect_file_chooser. Page errors come as notices."
            );
        }
        if !function.is_callable() {
            return Err(given.misfit("f", "a function"));
        }
        let (handlers, tabs) = (&mut self.desk.objects.handlers, &self.desk.tabs);
        if given.name() == "remove_listener" {
            handlers
                .retain(|handler| handler.tab != *tab || !is_same(&handler.function, &function));
        } else {
            // A script that is run again must not be outvoted by what its first run left behind.
            let set_at = self.started_at;
            handlers.retain(|it| {
                (it.tab != *tab || it.set_at == set_at) && tabs.url_of(&it.tab).is_some()
            });
            handlers.push(Handler {
                tab: tab.clone(),
                function,
                once: given.name() == "once",
                set_at,
            });
        }
        Ok(())
    }

    /// Hands new dialogs to their handlers, and says whether any ran.
    pub(super) fn answer_dialogs(&mut self) -> Outcome<bool> {
        if std::mem::replace(&mut self.objects.in_handler, true) {
            return Ok(false);
        }
        let ran = self.run_handlers();
        self.objects.in_handler = false;
        ran
    }

    fn run_handlers(&mut self) -> Outcome<bool> {
        let mut ran = false;
        // An answer may bring the next question.
        loop {
            let dialogs = self.desk.tabs.take_dialogs();
            if dialogs.is_empty() {
                return Ok(ran);
            }
            for (tab, dialog) in dialogs {
                self.caller.budget.check()?;
                let handlers = self.desk.objects.handlers.clone();
                self.desk.objects.handlers.retain(|handler| handler.tab != tab || !handler.once);
                for handler in handlers.iter().filter(|handler| handler.tab == tab) {
                    script::call(
                        &handler.function,
                        vec![Thing::Dialog(dialog.clone()).into()],
                        self,
                    )?;
                    ran = true;
                }
            }
        }
    }

    pub(super) fn dialog_member(&mut self, dialog: &Dialog, given: &Given) -> Outcome<Value> {
        Ok(match given.name() {
            "type" => format!("{:?}", dialog.kind).to_lowercase().into(),
            "message" => dialog.message.as_str().into(),
            "default_value" => dialog.default_text.as_str().into(),
            "accept" | "dismiss" => {
                let accept = given.name() == "accept";
                let is_open = self
                    .desk
                    .tabs
                    .open_dialog()
                    .is_some_and(|open| open.to_string() == dialog.to_string());
                match dialog.kind {
                    DialogKind::Alert => {}
                    _ if is_open => self.page().dialog(accept, given.maybe_text("prompt_text")?)?,
                    DialogKind::BeforeUnload if accept => {}
                    _ => {
                        bail!(Refused, "Refused: this dialog has been answered already: {dialog}.")
                    }
                }
                self.acted(given, ())?
            }
            _ => return given.unbound(),
        })
    }
}
