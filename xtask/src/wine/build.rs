//! Building for Windows on Linux: Rust's MSVC standard library, linked with mingw's import
//! libraries.

use crate::cross::{self, WINDOWS};
use crate::run::{command, output, root, target_dir};
use novi_browser::base::Result;
use novi_browser::store::{create_dir, file_error};
use std::path::{Path, PathBuf};
use std::process::Command;

pub const COMPILER: &str = "x86_64-w64-mingw32-gcc";
const SYSTEM_LIBRARIES: [&str; 8] =
    ["advapi32", "bcrypt", "dbghelp", "kernel32", "ntdll", "user32", "userenv", "ws2_32"];

pub struct Build {
    rust_flags: Vec<String>,
}

impl Build {
    /// Makes what stands in for Microsoft's libraries.
    pub fn prepare() -> Result<Self> {
        let folder = libraries();
        create_dir(&folder)?;
        for name in SYSTEM_LIBRARIES {
            copy_import_library(name, &folder.join(format!("{name}.lib")))?;
        }
        copy_import_library("ucrtbase", &folder.join("msvcrt.lib"))?;
        for name in ["math", "vcruntime"] {
            let mut tool = command("llvm-dlltool");
            tool.args(["-m", "i386:x86-64", "-d"]).arg(source(&format!("{name}.def")));
            output(tool.arg("-l").arg(folder.join(format!("{name}.lib"))))?;
        }
        let compile = |name: &str, flags: &[&str], made: &str| {
            output(command(COMPILER).arg(source(name)).args(flags).arg("-o").arg(folder.join(made)))
        };
        compile("startup.c", &["-O1", "-c"], "startup.o")?;
        compile("prng.c", &["-shared", "-ladvapi32"], "bcryptprimitives.dll")?;
        compile("relay.c", &["-lws2_32"], "relay.exe")?;

        let link_arguments = [
            "startup.o",
            "math.lib",
            "vcruntime.lib",
            &output(command(COMPILER).arg("-print-libgcc-file-name"))?,
            "/alternatename:__chkstk=___chkstk_ms",
            "/alternatename:??_7type_info@@6B@=type_info_vftable",
        ];
        let mut rust_flags = vec!["-Clinker=rust-lld".into(), format!("-L{}", folder.display())];
        rust_flags.extend(link_arguments.map(|argument| format!("-Clink-arg={argument}")));
        Ok(Self { rust_flags })
    }

    /// A subcommand of cargo, for Windows.
    pub fn cargo(&self, subcommand: &str) -> Result<Command> {
        let mut cargo = cross::cargo()?;
        cargo.args([subcommand, "--locked", "--target", WINDOWS, "--target-dir"]).arg(folder());
        cargo.env("CARGO_ENCODED_RUSTFLAGS", self.rust_flags.join("\x1F"));
        cargo.env("CARGO_PROFILE_DEV_DEBUG", "false");
        // For ring's C code.
        cargo.env(format!("CC_{WINDOWS}"), COMPILER).env(format!("AR_{WINDOWS}"), "llvm-lib");
        Ok(cargo)
    }
}

fn folder() -> PathBuf {
    target_dir().join("wine")
}

/// The import libraries, and the DLL that the programs need beside Wine's own.
pub fn libraries() -> PathBuf {
    folder().join("lib")
}

pub fn program() -> PathBuf {
    folder().join(WINDOWS).join("debug/novi-browser.exe")
}

/// What the tour starts as its browser.
pub fn relay() -> PathBuf {
    libraries().join("relay.exe")
}

/// A Linux path, as a Windows program writes it.
pub fn in_wine(path: &Path) -> String {
    format!("Z:{}", path.display()).replace('/', "\\")
}

fn source(name: &str) -> PathBuf {
    root().join("xtask/src/wine").join(name)
}

fn copy_import_library(name: &str, to: &Path) -> Result<()> {
    let from = output(command(COMPILER).arg(format!("-print-file-name=lib{name}.a")))?;
    std::fs::copy(&from, to).map_err(|cause| file_error("copy", Path::new(&from), &cause))?;
    Ok(())
}
