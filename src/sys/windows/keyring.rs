//! The system's keyring: generic credentials in the Credential Manager, with UTF-16 values as its
//! own tools write them.
//!
//! A secret's target is `NAME@novi-browser`. Python's `keyring` uses those too, but keeps its newest
//! secret under the bare `novi-browser`, with the name as the user.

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

const SERVICE: &str = "novi-browser";

struct Credential {
    user: String,
    value: Secret,
}

/// `None` if the keyring has no such secret; `Unavailable` if there is no keyring to ask.
pub fn get(name: &str) -> Result<Option<Secret>> {
    Service(SERVICE).get(name)
}

pub fn set(name: &str, value: &Secret) -> Result<()> {
    Service(SERVICE).set(name, value)
}

/// Whether there was such a secret.
pub fn remove(name: &str) -> Result<bool> {
    Service(SERVICE).remove(name)
}

struct Service<'a>(&'a str);

impl Service<'_> {
    fn get(&self, name: &str) -> Result<Option<Secret>> {
        if let Some(value) = self.pythons_newest(name)? {
            return Ok(Some(value));
        }
        Ok(read(&self.target(name))?.map(|credential| credential.value))
    }

    fn set(&self, name: &str, value: &Secret) -> Result<()> {
        write(&self.target(name), name, value)?;
        self.remove_pythons_newest(name)?;
        Ok(())
    }

    fn remove(&self, name: &str) -> Result<bool> {
        let was_pythons = self.remove_pythons_newest(name)?;
        Ok(delete(&self.target(name))? || was_pythons)
    }

    fn target(&self, name: &str) -> String {
        format!("{name}@{}", self.0)
    }

    fn pythons_newest(&self, name: &str) -> Result<Option<Secret>> {
        Ok(read(self.0)?.filter(|newest| newest.user == name).map(|newest| newest.value))
    }

    fn remove_pythons_newest(&self, name: &str) -> Result<bool> {
        Ok(self.pythons_newest(name)?.is_some() && delete(self.0)?)
    }
}

fn read(target: &str) -> Result<Option<Credential>> {
    let mut found = null_mut::<CREDENTIALW>();
    // SAFETY: the target ends in a zero.
    let outcome = unsafe { CredReadW(wide(target).as_ptr(), CRED_TYPE_GENERIC, 0, &mut found) };
    if !was_found(checked(outcome))? {
        return Ok(None);
    }
    // SAFETY: after a success `found` and what it points to are valid until they are freed. A user
    // name ends in a zero.
    let (user, bytes) = unsafe {
        let CREDENTIALW { UserName, CredentialBlob, CredentialBlobSize, .. } = *found;
        let mut user = Vec::new();
        while !UserName.is_null() && *UserName.add(user.len()) != 0 {
            user.push(*UserName.add(user.len()));
        }
        let bytes = match CredentialBlobSize {
            0 => Vec::new(),
            size => std::slice::from_raw_parts(CredentialBlob, size as usize).to_vec(),
        };
        CredFree(found.cast());
        (user, bytes)
    };
    let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
    let value = Secret::new(String::from_utf16_lossy(&units));
    Ok(Some(Credential { user: String::from_utf16_lossy(&user), value }))
}

fn write(target: &str, user: &str, value: &Secret) -> Result<()> {
    let mut bytes: Vec<u8> = value.expose().encode_utf16().flat_map(u16::to_le_bytes).collect();
    if bytes.len() > CRED_MAX_CREDENTIAL_BLOB_SIZE as usize {
        bail!(
            Unavailable,
            "The keyring takes at most {} characters.",
            CRED_MAX_CREDENTIAL_BLOB_SIZE / 2
        );
    }
    let (mut target, mut user) = (wide(target), wide(user));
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

fn delete(target: &str) -> Result<bool> {
    // SAFETY: the target ends in a zero.
    was_found(checked(unsafe { CredDeleteW(wide(target).as_ptr(), CRED_TYPE_GENERIC, 0) }))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pythons_newest_secret_is_read_replaced_and_removed() {
        let name = format!("novi-browser-test-{}", std::process::id());
        let service = Service(&name);
        let secret = |text: &str| Secret::new(text.to_owned());
        // What Python leaves after it has stored `shop` twice.
        write(&service.target("shop"), "shop", &secret("older")).unwrap();
        write(&name, "shop", &secret("새 암호")).unwrap();
        assert_eq!(service.get("shop"), Ok(Some(secret("새 암호"))));
        assert_eq!((service.get("blog"), service.remove("blog")), (Ok(None), Ok(false)));
        service.set("shop", &secret("ours")).unwrap();
        assert_eq!(service.get("shop"), Ok(Some(secret("ours"))));
        write(&name, "shop", &secret("again")).unwrap();
        assert_eq!((service.remove("shop"), service.get("shop")), (Ok(true), Ok(None)));
    }
}
