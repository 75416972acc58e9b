//! Everything on disk. `docs/data-home.md` describes the files.
//!
//! Start from a [`Home`]; a [`Profile`] is one folder in it. Nothing is cached: each call reads its
//! file, and each change is made under a lock and lands whole. A file that does not parse is named
//! and never overwritten.

mod account;
mod approvals;
mod audit;
mod carried;
mod cookie_formats;
mod cookies;
mod digest;
mod disk;
mod extension;
mod file_access;
mod home;
mod leases;
mod ledger;
mod ledger_index;
mod lenient;
mod lines;
mod local_storage;
mod lock;
mod marker;
mod name;
mod name_pattern;
mod notes;
mod policy;
mod provider;
mod recipes;
mod rows;
mod runs;
mod secrets;
mod sessions;
mod setup;
mod site;
mod state;
mod totp;

pub use account::{Account, Added};
pub use approvals::{APPROVAL_LIFETIME, Approval, Approvals, nothing_waits};
pub use audit::{AuditLine, OK as AUDIT_OK};
pub use cookie_formats::{CookieFile, SkippedCookie};
pub use cookies::{Cookie, SameSite, is_cookie_domain_for, storage_state};
pub use digest::{fingerprint, sha256, short_digest};
pub use disk::{
    broken, create_dir, failure as file_error, read, read_json, remove, remove_old_drafts,
    write_atomic, write_json, write_unsynced,
};
pub use extension::{Announcement, HostAddress};
pub use file_access::{Checked, FileAccess, Places};
pub use home::{Home, Profile};
pub use leases::{HeldLease, LeaseRecord};
pub use ledger::{Entry, KeyState, Ledger};
pub use local_storage::{OriginStorage, StorageItem, StoredOrigins};
pub use lock::FileLock;
pub use name::ProfileName;
pub use notes::{FoundNotes, Note, Notes, Subject};
pub use policy::{Action, Domains, Permission, Policy, Rule, write_preset};
pub use provider::{Capabilities, Provider, ProviderKind};
pub use recipes::{Recipe, Recipes};
pub use rows::{Row, RowFile};
pub use runs::{RunRecord, Stats};
pub use secrets::{ListedSecret, SecretKind, SecretSource, Secrets, secret_variable};
pub use sessions::{Place, SessionMemory};
pub use site::{SavedLogin, Site, SiteChange};
pub use state::{Auth, BrowserRecord, Keychain, LoginAttempt, Refusal, SiteState, State};
pub use totp::Totp;
