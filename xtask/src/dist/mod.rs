//! A release for this platform in `target/dist/`: the archive, its checksum and the manifest.
//! `.github/sign-release.sh` signs that, so the private key is never near the compiler.

mod man;
mod rehearse;

pub use rehearse::rehearse;

use crate::run::{cargo, command, output, root, step, target_dir};
use novi_browser::bail;
use novi_browser::base::release::{Release, Version};
use novi_browser::base::{Result, id};
use novi_browser::setup::feed::{self, Manifest, Signer};
use novi_browser::setup::swap::NAMES;
use novi_browser::store::{self, file_error, sha256};
use novi_browser::sys::files;
use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};
use zip::write::SimpleFileOptions;

const TARGET_BYTES: usize = 13_000_000;

/// For a release that installed ones are to update to.
pub struct Publication<'a> {
    /// The URL of the folder where the files will be.
    pub folder: &'a str,
    pub public_key: &'a str,
}

pub fn run(publication: Option<Publication>) -> Result<()> {
    let (version, platform) = (Version::own(), feed::platform());
    let release = match publication {
        Some(Publication { folder, public_key }) => {
            if public_key.len() != 64 || !public_key.bytes().all(|it| it.is_ascii_hexdigit()) {
                bail!(Usage, "--public-key takes what `.github/sign-release.sh public` prints.");
            }
            let feed = format!("{}/latest-{platform}.json", folder.trim_end_matches('/'));
            Release { version, feed: Some(feed), public_key: public_key.into() }
        }
        None => {
            // Nobody keeps the private half, so this release accepts no update.
            let public_key = Signer::new(&id::random_hex(32)?)?.public_key();
            Release { version, feed: None, public_key }
        }
    };
    let manifest_name = format!("unsigned-{platform}.json");
    let program = released(&build()?, &release)?;
    let archive = archive(&program).map_err(|cause| file_error("make", &archive_path(), &cause))?;
    let name = archive_path().file_name().unwrap_or_default().to_string_lossy().into_owned();
    let manifest = Manifest { version, platform, archive: name.clone(), sha256: sha256(&archive) };
    let checksum = format!("{}  {name}\n", manifest.sha256);
    let _ = fs::remove_dir_all(folder());
    for (name, bytes) in [
        (format!("{name}.sha256"), checksum.into()),
        (manifest_name, serde_json::json!(manifest).to_string().into()),
        (name, archive),
    ] {
        let path = folder().join(name);
        fs::create_dir_all(folder())
            .and_then(|()| fs::write(&path, bytes))
            .map_err(|it| file_error("write", &path, &it))?;
        println!("{}", path.display());
    }
    let verdict = if program.len() > TARGET_BYTES { "misses" } else { "meets" };
    println!(
        "The program has {} bytes, which {verdict} the target of {TARGET_BYTES}.",
        program.len()
    );
    Ok(())
}

fn folder() -> PathBuf {
    target_dir().join("dist")
}

fn archive_path() -> PathBuf {
    folder().join(format!("novi-browser-{}-{}.zip", Version::own(), feed::platform()))
}

/// As static as the system allows: macOS always links its own library.
pub fn build() -> Result<PathBuf> {
    let musl = format!("{ARCH}-unknown-linux-musl");
    let musl_libraries =
        output(command("rustc").args(["--print", "target-libdir", "--target", &musl]));
    let has_musl = OS == "linux" && musl_libraries.is_ok_and(|folder| Path::new(&folder).is_dir());
    let target =
        if has_musl { musl } else { output(command("rustc").args(["--print", "host-tuple"]))? };
    let mut flags = vec!["-Ctarget-feature=+crt-static".to_owned()];
    if target == "x86_64-unknown-linux-gnu" {
        // Rust brings its own linker for this target, and glibc reads packed relocations from 2.36.
        flags.push("-Clink-arg=-Wl,--icf=all".into());
        if glibc_minor().is_some_and(|minor| minor >= 36) {
            flags.push("-Clink-arg=-Wl,-z,pack-relative-relocs".into());
        }
    }
    // Panic messages name source files, and would carry the builder's folders.
    let cargo_home = std::env::var_os("CARGO_HOME")
        .map(PathBuf::from)
        .or(std::env::home_dir().map(|it| it.join(".cargo")));
    let registries =
        cargo_home.and_then(|home| home.join("registry/src").read_dir().ok()).into_iter().flatten();
    flags.extend(
        registries.flatten().map(|it| format!("--remap-path-prefix={}=", it.path().display())),
    );
    let mut build = cargo();
    build.args(["build", "--release", "--locked", "--bin", NAMES[0], "--target", &target]);
    build.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1F"));
    step(&format!("Building for {target}"), &mut build)?;
    Ok(target_dir().join(target).join("release").join(format!("{}{EXE_SUFFIX}", NAMES[0])))
}

/// The bytes of the built program as this release, once they have been seen to run as it.
fn released(built: &Path, release: &Release) -> Result<Vec<u8>> {
    let read = |path: &Path| fs::read(path).map_err(|cause| file_error("read", path, &cause));
    let (mut program, copy) = (read(built)?, built.with_file_name(format!("released{EXE_SUFFIX}")));
    release.write_into(&mut program)?;
    store::write_unsynced(&copy, &program)?;
    files::make_executable(&copy).map_err(|cause| file_error("write", &copy, &cause))?;
    if OS == "macos" {
        // The change broke the linker's signature.
        step("codesign", command("codesign").args(["--force", "--sign", "-"]).arg(&copy))?;
    }
    let doctor = command(&copy)
        .arg("doctor")
        .env("NOVI_BROWSER_HOME", built.with_file_name("home"))
        .output();
    if !doctor.is_ok_and(|it| {
        String::from_utf8_lossy(&it.stdout).contains(&format!("{}, a release", release.version))
    }) {
        bail!(Failed, "{} does not run as a release. Try its `doctor`.", copy.display());
    }
    read(&copy)
}

fn archive(program: &[u8]) -> io::Result<Vec<u8>> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let with_mode = |mode| SimpleFileOptions::default().unix_permissions(mode);
    let [main, second] = NAMES.map(|name| format!("{name}{EXE_SUFFIX}"));
    let (manual, licence) = (man::page(), fs::read(root().join("LICENSE"))?);
    let mut entries = vec![
        (&*main, program, 0o755),
        ("novi-browser.1", manual.as_bytes(), 0o644),
        ("LICENSE", &licence, 0o644),
    ];
    if OS == "windows" {
        entries.push((&second, program, 0o755));
    } else {
        zip.add_symlink(&second, &main, with_mode(0o777))?;
    }
    for (name, bytes, mode) in entries {
        zip.start_file(name, with_mode(mode))?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

fn glibc_minor() -> Option<u32> {
    output(command("getconf").arg("GNU_LIBC_VERSION")).ok()?.split('.').nth(1)?.parse().ok()
}
