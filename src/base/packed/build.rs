//! The package's build script: compresses the texts that `packed!` can name.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

const FOLDERS: [&str; 3] = ["src/page/js", "src/browser/extension/js", "src/viewer"];
const GUIDE: &str = "AGENTS.md";

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?).join("packed");
    // A file that is gone must not go on being found.
    let _ = fs::remove_dir_all(&out);
    println!("cargo::rerun-if-changed={GUIDE}");
    pack(Path::new(GUIDE), &out)?;
    for folder in FOLDERS {
        println!("cargo::rerun-if-changed={folder}");
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if path.extension().is_some_and(|kind| ["js", "json", "css", "html"].iter().any(|it| *it == kind)) {
                pack(&path, &out)?;
            }
        }
    }
    Ok(())
}

fn pack(path: &Path, out: &Path) -> io::Result<()> {
    let (text, packed) = (fs::read_to_string(path)?, out.join(path));
    fs::create_dir_all(packed.parent().unwrap_or(out))?;
    fs::write(packed, miniz_oxide::deflate::compress_to_vec(text.as_bytes(), 10))
}
