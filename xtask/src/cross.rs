//! Type-checks and lints the code for Windows and macOS on Linux, with a toolchain from
//! conda-forge.

use crate::packages;
use crate::run::{cargo_at, root, step};
use novi_browser::base::{ErrorKind, Result};
use std::path::{Path, PathBuf};
use std::process::Command;

pub const WINDOWS: &str = "x86_64-pc-windows-msvc";
const MACOS: &str = "aarch64-apple-darwin";

pub fn check() -> Result<()> {
    let ring = ring_links()?;
    for target in [WINDOWS, MACOS] {
        let mut clippy = cargo()?;
        clippy.args(["clippy", "--workspace", "--locked", "--target", target]);
        clippy.args(["--target-dir", "target/cross"]);
        // Replaces ring's build script, which would need the target's C compiler. Nothing is
        // linked.
        clippy.args(["--config", &format!("target.{target}.{ring}.rustc-link-lib=[]")]);
        if target == MACOS {
            // Its standard library is checked from source.
            clippy.env("RUSTC_BOOTSTRAP", "1").arg("-Zbuild-std=std");
        }
        step(target, clippy.args(["--", "-D", "warnings"]))?;
    }
    Ok(())
}

/// The cargo of a toolchain that has Windows' standard library.
pub fn cargo() -> Result<Command> {
    let programs = toolchain()?.join("bin");
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let folders = [programs.clone()].into_iter().chain(std::env::split_paths(&inherited));
    let path = std::env::join_paths(folders)
        .map_err(|cause| ErrorKind::Failed.error(format!("PATH cannot be extended: {cause}.")))?;
    let mut cargo = cargo_at(programs.join("cargo"));
    // `cargo run` points this at its own toolchain, whose compiler would be loaded instead.
    cargo.env("PATH", path).env_remove("LD_LIBRARY_PATH");
    Ok(cargo)
}

fn toolchain() -> Result<PathBuf> {
    let version = env!("CARGO_PKG_RUST_VERSION");
    let folder = root().join(format!("target/tools/rust-{version}"));
    let has = |part: &str| folder.join(Path::new("lib/rustlib").join(part)).is_dir();
    if !has(WINDOWS) || !has("src") {
        let names = ["rust", &format!("rust-std-{WINDOWS}"), "rust-src"]
            .map(|name| format!("{name}={version}"));
        packages::from_conda_forge(&folder, &names)?;
    }
    Ok(folder)
}

/// The name by which Cargo's configuration knows ring's build script. It holds the version.
fn ring_links() -> Result<String> {
    let lock = std::fs::read_to_string(root().join("Cargo.lock")).unwrap_or_default();
    let version = lock.split_once("name = \"ring\"").and_then(|(_, rest)| rest.split('"').nth(1));
    let version =
        version.ok_or_else(|| ErrorKind::Failed.error("Cargo.lock names no version of ring."))?;
    Ok(format!("ring_core_{}_", version.replace('.', "_")))
}
