//! The system's keyring: generic credentials in the Credential Manager, with UTF-16 values as its
//! own tools write them.

use super::checked;
use crate::bail;
use crate::base::{Result, Secret};
use std::io;
use std::ptr::null_mut;
use windows_sys::Win32::Foundation::ERROR_NOT_FOUND;
use windows_sys::Win32::Security::Credentials::{
    CRED_MAX_CREDENTIAL_BLOB_SIZE, CRED_PERSIST_LOCAL_MACHINE, CRED_TYPE_GENERIC, CREDENTIALW,
    CredDeleteW, CredFree, CredReadW, CredWriteW,
};

/// `None` if the keyring has no such secret; `Unavailable` if there is no keyring to ask.
pub fn get(name: &str) -> Result<Option<Secret>> {
    let (target, mut found) = (target(name), null_mut::<CREDENTIALW>());
    // SAFETY: the name ends in a zero. After a success `found` and its value are valid until they
    // are freed.
    let bytes = unsafe {
        if !was_found(checked(CredReadW(target.as_ptr(), CRED_TYPE_GENERIC, 0, &mut found)))? {
            return Ok(None);
        }
        let bytes = match (*found).CredentialBlobSize {
            0 => Vec::new(),
            size => std::slice::from_raw_parts((*found).CredentialBlob, size as usize).to_vec(),
        };
        CredFree(found.cast());
        bytes
    };
    let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
    Ok(Some(Secret::new(String::from_utf16_lossy(&units))))
}

pub fn set(name: &str, value: &Secret) -> Result<()> {
    let mut bytes: Vec<u8> = value.expose().encode_utf16().flat_map(u16::to_le_bytes).collect();
    if bytes.len() > CRED_MAX_CREDENTIAL_BLOB_SIZE as usize {
        bail!(
            Unavailable,
            "The keyring takes at most {} characters.",
            CRED_MAX_CREDENTIAL_BLOB_SIZE / 2
        );
    }
    let (mut target, mut user) = (target(name), wide(name));
    let credential = CREDENTIALW {
        Type: CRED_TYPE_GENERIC,
        TargetName: target.as_mut_ptr(),
        UserName: user.as_mut_ptr(),
        CredentialBlob: bytes.as_mut_ptr(),
        CredentialBlobSize: bytes.len() as u32,
        Persist: CRED_PERSIST_LOCAL_MACHINE,
        ..Default::default()
    };
    // SAFETY: all that `credential` points to outlives the call.
    checked(unsafe { CredWriteW(&credential, 0) }).or_else(unusable)
}

/// Whether there was such a secret.
pub fn remove(name: &str) -> Result<bool> {
    // SAFETY: the name ends in a zero.
    was_found(checked(unsafe { CredDeleteW(target(name).as_ptr(), CRED_TYPE_GENERIC, 0) }))
}

fn target(name: &str) -> Vec<u16> {
    wide(&format!("{name}@novi-browser"))
}

fn wide(text: &str) -> Vec<u16> {
    text.encode_utf16().chain([0]).collect()
}

fn was_found(outcome: io::Result<()>) -> Result<bool> {
    match outcome {
        Ok(()) => Ok(true),
        Err(cause) if cause.raw_os_error() == Some(ERROR_NOT_FOUND as i32) => Ok(false),
        Err(cause) => unusable(cause),
    }
}

fn unusable<T>(cause: io::Error) -> Result<T> {
    bail!(Unavailable, "The keyring cannot be used: {cause}.")
}
