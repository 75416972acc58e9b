//! The cookies of the jar that the session's tabs use.

use crate::base::Result;
use crate::cdp::network::{GetAllCookies, GetCookies, SetCookies};
use crate::cdp::storage::Cookie;
use crate::page::runtime::calls;
use crate::page::targets::switch;
use crate::page::{Page, input};
use crate::refuse;

/// The cookies that would be sent to any of `urls`; all of them if there is none.
pub fn cookies(page: &mut Page, urls: &[String]) -> Result<Vec<Cookie>> {
    switch::current_tab(page)?;
    let session = input::input_session(page)?;
    Ok(match urls {
        [] => calls::call_browser(page, Some(&session), &GetAllCookies {})?.cookies,
        urls => calls::call_browser(page, Some(&session), &GetCookies { urls })?.cookies,
    })
}

pub fn set_cookies(page: &mut Page, cookies: &[Cookie]) -> Result<()> {
    if page.tabs.has_borrowed_cookies() {
        refuse!("the cookies of a browser that we did not start are never overwritten.");
    }
    switch::current_tab(page)?;
    let session = input::input_session(page)?;
    page.tabs.activity.touch();
    calls::call_browser(page, Some(&session), &SetCookies { cookies })?;
    Ok(())
}
