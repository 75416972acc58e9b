//! Profile names. A valid one is also a safe folder name.

use crate::bail;
use crate::base::{Error, Result, text};
use crate::sys::files;
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;
use std::fmt;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct ProfileName(String);

impl ProfileName {
    pub fn guest() -> Self {
        Self("-".into())
    }

    pub fn numbered(number: u32) -> Self {
        Self(format!("No{number}"))
    }

    pub fn parse(name: &str) -> Result<Self> {
        if let Some(number) = number_in(name) {
            return Ok(Self::numbered(number));
        }
        let is_slug = (2..=41).contains(&name.len())
            && !name.starts_with('-')
            && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
        if !is_slug && name != "-" {
            bail!(
                Usage,
                "{:?} is not a profile name. Use No and a number (No1), 2 to 41 lower-case \
                 letters, digits and hyphens (my-shop), or - for the guest.",
                text::clip(name, 60)
            );
        }
        if files::is_device_name(name) {
            bail!(Usage, "Windows keeps the name {name:?} for a device. Choose another.");
        }
        Ok(Self(name.into()))
    }

    pub fn is_guest(&self) -> bool {
        self.0 == "-"
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

fn number_in(name: &str) -> Option<u32> {
    let (prefix, digits) = name.split_at_checked(2)?;
    let fits = prefix.eq_ignore_ascii_case("no")
        && digits.len() <= 6
        && digits.bytes().all(|b| b.is_ascii_digit());
    if fits { digits.parse().ok() } else { None }
}

impl TryFrom<String> for ProfileName {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        Self::parse(&name)
    }
}

impl fmt::Display for ProfileName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// Numbered profiles by number, then the others by name.
impl Ord for ProfileName {
    fn cmp(&self, other: &Self) -> Ordering {
        let number = |name: &Self| number_in(&name.0).unwrap_or(u32::MAX);
        number(self).cmp(&number(other)).then_with(|| self.0.cmp(&other.0))
    }
}

impl PartialOrd for ProfileName {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
