//! The WebAuthn domain. While it is enabled, a passkey request opens no prompt and is not answered.

use super::Empty;

method!("WebAuthn.enable", Enable {} -> Empty);
method!("WebAuthn.disable", Disable {} -> Empty);
