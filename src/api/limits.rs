//! Input past these is refused.

use std::time::Duration;

pub const SCRIPT_BYTES: usize = crate::script::MAX_SOURCE;
/// One MCP line or HTTP body.
pub const MESSAGE_BYTES: u64 = 32 << 20;
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);
pub const LONGEST_TIMEOUT: Duration = Duration::from_secs(3600);
pub const SESSIONS_PER_WORKER: usize = 32;
pub const SESSION_ID_CHARS: usize = 200;
/// Longer output shows its head and tail.
pub const OUTPUT_CHARS: usize = 20_000;
/// A longer address is cut in `--json` fields. Servers seldom take more.
pub const URL_CHARS: usize = 8_000;
/// The same for the line that ends every answer.
pub const SHOWN_URL_CHARS: usize = 500;
