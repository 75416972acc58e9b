//! Random tokens and ids.

use super::{ErrorKind, Result};

/// `bytes` random bytes from the operating system, as lower-case hex.
pub fn random_hex(bytes: usize) -> Result<String> {
    let mut buffer = vec![0; bytes];
    getrandom::fill(&mut buffer).map_err(|cause| {
        ErrorKind::Failed.error(format!("The system gave no random bytes: {cause}."))
    })?;
    Ok(data_encoding::HEXLOWER.encode(&buffer))
}
