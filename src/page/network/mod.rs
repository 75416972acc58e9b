//! Requests: which are open, which may go out, and their cookies and bodies.

pub mod cookies;
pub mod interceptor;
pub mod one_time;
pub mod requests;
pub mod response;
pub mod unowned_tabs;
pub mod url_policy;
