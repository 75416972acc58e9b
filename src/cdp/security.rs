//! The Security domain. These methods are deprecated, but their successor ignores the bad
//! certificates of every origin at once.

use super::Empty;

method!("Security.enable", Enable {} -> Empty);
method!("Security.disable", Disable {} -> Empty);
method!("Security.setOverrideCertificateErrors", AskAboutCertificates { r#override: bool } -> Empty);
method!("Security.handleCertificateError", HandleCertificateError { event_id: i64, action: &'static str } -> Empty);

received!(CertificateError {
    event_id: i64,
    error_type: String,
    #[serde(rename = "requestURL")]
    request_url: String,
});
