//! Authenticators' keys and `otpauth://` links.

use novi_browser::base::{ErrorKind, Secret};
use novi_browser::store::Totp;

pub fn check(bytes: &[u8]) {
    match Totp::parse(&Secret::new(String::from_utf8_lossy(bytes))) {
        Ok(totp) => {
            let code = totp.code_at(u64::MAX);
            assert!((6..=9).contains(&code.expose().len()));
            assert!(code.expose().bytes().all(|byte| byte.is_ascii_digit()));
        }
        Err(error) => assert_eq!(error.kind, ErrorKind::Usage),
    }
}
