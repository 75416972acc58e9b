//! The feed of releases: for each platform, a signed manifest that names an archive and its hash.

use super::fetch::{Url, download};
use crate::api::settings;
use crate::bail;
use crate::base::release::{Release, Version};
use crate::base::{ErrorKind, Result};
use crate::store::sha256;
use data_encoding::HEXLOWER_PERMISSIVE as HEX;
use ring::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use std::env::consts::{ARCH, OS};

/// Such as `linux-x86_64`.
pub fn platform() -> String {
    format!("{OS}-{ARCH}")
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Manifest {
    pub version: Version,
    pub platform: String,
    /// The file's name.
    pub archive: String,
    pub sha256: String,
}

/// The signature is over the bytes of `release`, exactly as they stand in the file.
#[derive(Deserialize)]
struct Signed<'a> {
    #[serde(borrow)]
    release: &'a RawValue,
    signature: String,
}

/// The private half of a release key.
pub struct Signer(Ed25519KeyPair);

impl Signer {
    /// From 32 bytes in hex.
    pub fn new(seed: &str) -> Result<Self> {
        let pair = HEX
            .decode(seed.trim().as_bytes())
            .ok()
            .and_then(|it| Ed25519KeyPair::from_seed_unchecked(&it).ok());
        pair.map(Self).ok_or_else(|| ErrorKind::Usage.error("A release key is 64 hex digits."))
    }

    pub fn public_key(&self) -> String {
        HEX.encode(self.0.public_key().as_ref())
    }

    /// The text of the manifest's file.
    pub fn sign(&self, manifest: &Manifest) -> String {
        let release = serde_json::json!(manifest).to_string();
        let signature = HEX.encode(self.0.sign(release.as_bytes()).as_ref());
        format!("{{\"release\":{release},\"signature\":\"{signature}\"}}\n")
    }
}

pub struct Feed {
    pub url: Url,
    /// A build from source has none. It believes a manifest only as far as to announce it.
    public_key: Option<String>,
}

impl Feed {
    /// `None` if this build knows no feed and was given none.
    pub fn own() -> Option<Self> {
        let (built_in, public_key) =
            Release::own().map(|release| (release.feed, release.public_key)).unzip();
        Some(Self { url: Url(settings::VERSION_URL.text().or(built_in.flatten())?), public_key })
    }

    pub fn latest(&self) -> Result<Manifest> {
        let (url, body) =
            (&self.url, download(&self.url, 1 << 20, settings::VERSION_URL.variable)?);
        let unreadable =
            |cause| ErrorKind::Failed.error(format!("{url} is not a release manifest: {cause}."));
        let signed: Signed = serde_json::from_slice(&body).map_err(unreadable)?;
        let bytes = |hex: &str| HEX.decode(hex.as_bytes()).unwrap_or_default();
        let verify = |key| {
            UnparsedPublicKey::new(&ED25519, bytes(key))
                .verify(signed.release.get().as_bytes(), &bytes(&signed.signature))
        };
        if self.public_key.as_deref().is_some_and(|key| verify(key).is_err()) {
            bail!(
                Failed,
                "The signature of {url} is not that of this program's releases. Nothing was \
                 installed."
            );
        }
        let manifest: Manifest = serde_json::from_str(signed.release.get()).map_err(unreadable)?;
        if manifest.platform != platform() {
            bail!(
                Failed,
                "{url} is for {:?}, and this is {}. Nothing was installed.",
                manifest.platform,
                platform()
            );
        }
        Ok(manifest)
    }

    /// The archive that `manifest` vouches for. It lies beside the manifest, unless the settings
    /// say otherwise.
    pub fn archive(&self, manifest: &Manifest) -> Result<Vec<u8>> {
        let source = settings::UPDATE_SOURCE.text().map_or_else(|| self.url.folder(), Url);
        let url = if source.without_query().ends_with(".zip") {
            source
        } else {
            source.join(&manifest.archive)
        };
        let archive = download(&url, 256 << 20, settings::UPDATE_SOURCE.variable)?;
        if sha256(&archive) != manifest.sha256 {
            bail!(
                Failed,
                "The hash of {url} is not the one that was signed. Nothing was installed; try \
                 again later."
            );
        }
        Ok(archive)
    }
}
