//! Which of a client's calls reach Chrome.
//!
//! A page's session may use the browser-wide domains too, so they are judged by name and not by
//! where the call was sent. What is not listed here is refused.

use super::client::{CallId, Client, OnReply, raw};
use crate::bail;
use crate::base::Result;
use crate::cdp::SessionId;
use serde_json::value::RawValue;
use serde_json::{Value, json};

const BROWSER_WIDE: [&str; 7] = [
    "Browser.",
    "Target.",
    "Extensions.",
    "Storage.getCookies",
    "Storage.setCookies",
    "Storage.clearCookies",
    "Page.setDownloadBehavior",
];

const CLEARS_COOKIES: [&str; 2] = ["Storage.clearCookies", "Network.clearBrowserCookies"];

impl Client<'_> {
    /// On `Ok`, the call has been answered or will be.
    pub(super) fn dispatch(
        &mut self,
        call: &CallId,
        method: &str,
        params: Box<RawValue>,
    ) -> Result<()> {
        let session = call.session_id.clone().unwrap_or_else(|| self.root.clone());
        if self.answer_as_tab(call, &session, method) {
            return Ok(());
        }
        let is_page = self.targets.has_session(&session);
        if !is_page && session != self.root && !self.targets.is_browser_session(&session) {
            bail!(Refused, "Session with given id not found.");
        }
        if self.scope.owner.holds_logins && CLEARS_COOKIES.contains(&method) {
            bail!(
                Refused,
                "that would sign this profile out of every site, in every session. Name a domain \
                 or a cookie, or use an --isolated session"
            );
        }
        let is_browser_wide = BROWSER_WIDE.iter().any(|start| method.starts_with(start));
        if is_page && (!is_browser_wide || method == "Target.setAutoAttach") {
            let is_answered =
                method == "Page.handleJavaScriptDialog" && self.alerted.remove(&session);
            let on_reply = if is_answered { OnReply::Replace(json!({})) } else { OnReply::PassOn };
            self.forward(call, method, params, on_reply);
            return Ok(());
        }
        match serde_json::from_str(params.get()) {
            Ok(params @ Value::Object(_)) => self.call_browser(call, &session, method, params),
            _ => bail!(Usage, "params must be an object"),
        }
    }

    fn call_browser(
        &mut self,
        call: &CallId,
        session: &SessionId,
        method: &str,
        mut params: Value,
    ) -> Result<()> {
        let is_root = *session == self.root;
        match method {
            "Target.setAutoAttach" if is_root => self.set_auto_attach(call, &params),
            "Target.setDiscoverTargets" if is_root => self.set_discovery(call, &params),
            "Target.createTarget" => self.open_tab(call, &params),
            "Target.closeTarget" => self.close_tab(call, self.targets.named_in(&params)?),
            "Target.createBrowserContext" => self.create_context(call, &params)?,
            "Target.disposeBrowserContext" => self.dispose_context(call, &params)?,
            "Target.getBrowserContexts" => {
                self.answer(call, Ok(json!({ "browserContextIds": self.targets.contexts() })));
            }
            "Target.getTargets" => {
                self.forward(call, method, raw(&json!({})), OnReply::KeepOwnTargets);
            }
            "Target.attachToTarget" => {
                let target = self.targets.named_in(&params)?;
                let params = json!({ "targetId": target, "flatten": true });
                self.targets.expect_attachment(target);
                self.forward(call, method, raw(&params), OnReply::PassOn);
            }
            "Target.detachFromTarget" => {
                let params = json!({ "sessionId": self.targets.session_in(&params)? });
                self.forward(call, method, raw(&params), OnReply::PassOn);
            }
            "Target.getTargetInfo" | "Target.activateTarget" | "Browser.getWindowForTarget" => {
                if params.get("targetId").is_some() {
                    params["targetId"] = json!(self.targets.named_in(&params)?);
                }
                self.forward(call, method, raw(&params), OnReply::PassOn);
            }
            "Browser.getVersion" | "Browser.getWindowBounds" | "Target.attachToBrowserTarget" => {
                self.forward(call, method, raw(&params), OnReply::PassOn);
            }
            "Storage.getCookies"
            | "Storage.setCookies"
            | "Storage.clearCookies"
            | "Browser.grantPermissions"
            | "Browser.setPermission"
            | "Browser.resetPermissions" => {
                if let Some(fields) = params.as_object_mut() {
                    fields.remove("browserContextId");
                }
                if let Some(context) = &self.scope.owner.context {
                    params["browserContextId"] = json!(context);
                }
                self.forward_to_browser(call, method, raw(&params), OnReply::PassOn);
            }
            "Browser.setDownloadBehavior" | "Page.setDownloadBehavior" => {
                self.downloads.set_behavior(&params);
                self.answer(call, Ok(json!({})));
            }
            // The window is shared with other sessions. Clients also set the page's own size.
            "Browser.setWindowBounds"
            | "Browser.setContentsSize"
            | "Runtime.runIfWaitingForDebugger" => {
                self.answer(call, Ok(json!({})));
            }
            "Browser.close" => {
                self.answer(call, Ok(json!({})));
                self.is_connected = false;
            }
            _ => bail!(
                Refused,
                "novi-browser refuses {method}: it reaches beyond this session's tabs"
            ),
        }
        Ok(())
    }
}
