//! The browser's clipboard. It is reached by copying and pasting in a blank tab, which works on
//! every provider, and gives no site the permission to read it.

use crate::bail;
use crate::base::Result;
use crate::cdp::input::DispatchKeyEvent;
use crate::page::runtime::documents;
use crate::page::runtime::operations::NO_ARGS;
use crate::page::{Page, input};

/// Sets it to `text`, if that is given. Gives what it then holds.
pub fn clipboard(page: &mut Page, text: Option<&str>) -> Result<String> {
    let held = page.in_scratch_tab(|page| {
        documents::with_document(page, |page, top| {
            page.js::<()>(top, "openClipboardField", [text])?;
            let session = input::input_session(page)?;
            for command in text.map(|_| "copy").into_iter().chain(["paste"]) {
                let key = DispatchKeyEvent {
                    r#type: "rawKeyDown",
                    modifiers: 0,
                    key: "",
                    code: "",
                    text: "",
                    windows_virtual_key_code: 0,
                    commands: &[command],
                };
                page.call(&session, &key)?;
            }
            page.js::<Option<String>>(top, "pastedText", NO_ARGS)
        })
    })?;
    // Some systems change line ends.
    let lines = |text: &str| text.replace('\r', "");
    match held {
        Some(held) if text.is_none_or(|text| lines(text) == lines(&held)) => Ok(held),
        _ => bail!(Failed, "The browser did not give access to its clipboard. Try again."),
    }
}
