//! Who a profile is signed in as: login checks, the saved login, and keeping its cookies and
//! local storage.

mod check;
pub mod cookies;
mod open;
mod saved_login;
pub mod signed_out;
mod storage;

pub use check::{
    IsolatedChecks, LoginChecks, check_as_it_is, check_once, is_signed_in, report_login,
    require_signed_in,
};
pub use cookies::CookieKeeper;
pub use open::{open, show_sign_in};
pub use saved_login::SignInTurn;
pub use storage::StorageKeeper;
