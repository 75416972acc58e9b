//! The Capture helpers.

use super::{Context, optional_target, unbound};
use crate::api::Call;
use crate::bail;
use crate::base::{ErrorKind, Result};
use crate::page::{Page, Shot, Target};
use crate::script::Value;
use std::fs;
use std::path::{Path, PathBuf};

pub fn call(page: &mut Page, call: &Call, context: &mut Context) -> Result<Value> {
    let path = match call.helper().name {
        "shot" => {
            let path = page.file("write", call.get("name")?)?;
            let picture = page.screenshot(&shot(call)?)?;
            write(&path, |path| fs::write(path, picture.png))?
        }
        "pdf" => {
            let path = page.file("write", call.get("name")?)?;
            let bytes = page.pdf()?;
            write(&path, |path| fs::write(path, bytes))?
        }
        "download" => {
            let wanted = call.get::<Option<&str>>("name")?.map(|name| page.file("write", name)).transpose()?;
            let source: &str = call.get("t_or_url")?;
            let saved =
                if is_address(source) { page.download_url(source)? } else { page.download(&Target::parse(source)?)? };
            wanted.map_or(Ok(saved.clone()), |wanted| write(&wanted, |path| fs::copy(&saved, path).map(drop)))?
        }
        "viewport" => {
            let side = |param| call.get::<usize>(param).map(|pixels| u32::try_from(pixels).unwrap_or(u32::MAX));
            page.viewport(side("w")?, side("h")?)?;
            return Ok(page.outcome()?.into());
        }
        _ => return unbound(call),
    };
    let shown = path.to_string_lossy().into_owned();
    context.files.push(path);
    Ok(shown.into())
}

fn shot(call: &Call) -> Result<Shot> {
    let longest_side = match call.get::<usize>("max_side")? {
        0 => None,
        pixels @ 100..=16_000 => Some(pixels as u32),
        pixels => bail!(Usage, "max_side is from 100 to 16,000 pixels, not {pixels}."),
    };
    Ok(Shot {
        full_page: call.get("full_page")?,
        target: optional_target(call, "target")?,
        annotate: call.get("annotate")?,
        mask: call.get::<Vec<&str>>("mask")?.into_iter().map(Target::parse).collect::<Result<_>>()?,
        longest_side,
    })
}

fn is_address(text: &str) -> bool {
    ["http://", "https://", "blob:", "data:"].iter().any(|scheme| text.starts_with(scheme))
        || (text.starts_with('/') && !text.starts_with("//"))
}

pub fn write(path: &Path, put: impl FnOnce(&Path) -> std::io::Result<()>) -> Result<PathBuf> {
    match path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| put(path)) {
        Ok(()) => Ok(path.to_owned()),
        Err(cause) => {
            Err(ErrorKind::File.error(format!("Cannot write {}: {cause}. Give another name.", path.display())))
        }
    }
}
