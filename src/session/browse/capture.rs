//! The Capture helpers.

use super::{Context, optional_target, unbound};
use crate::api::Call;
use crate::bail;
use crate::base::Result;
use crate::page::{Page, Shot, Target};
use crate::script::Value;
use crate::session::files;

pub fn call(page: &mut Page, call: &Call, context: &mut Context) -> Result<Value> {
    let path = match call.helper().name {
        "shot" => {
            let path = page.file("write", call.get("name")?)?;
            files::write(&path, &page.screenshot(&shot(call)?)?.png)?;
            path
        }
        "pdf" => {
            let path = page.file("write", call.get("name")?)?;
            files::write(&path, &page.pdf()?)?;
            path
        }
        "download" => {
            let wanted = call
                .get::<Option<&str>>("name")?
                .map(|name| page.file("write", name))
                .transpose()?;
            let source: &str = call.get("t_or_url")?;
            let saved = if is_address(source) {
                page.download_url(source)?
            } else {
                page.download(&Target::parse(source)?)?
            };
            wanted.iter().try_for_each(|wanted| files::copy(&saved, wanted))?;
            wanted.unwrap_or(saved)
        }
        "viewport" => {
            let side = |param| {
                call.get::<usize>(param).map(|pixels| u32::try_from(pixels).unwrap_or(u32::MAX))
            };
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
        mask: call
            .get::<Vec<&str>>("mask")?
            .into_iter()
            .map(Target::parse)
            .collect::<Result<_>>()?,
        longest_side,
    })
}

fn is_address(text: &str) -> bool {
    ["http://", "https://", "blob:", "data:"].iter().any(|scheme| text.starts_with(scheme))
        || (text.starts_with('/') && !text.starts_with("//"))
}
