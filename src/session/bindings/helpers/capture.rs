//! The helpers that save the page, or something from it, as a file.

use super::{Group, Helper};
use crate::bail;
use crate::base::Result;
use crate::page::{Action, Screenshot, ScreenshotOptions};
use crate::script::Value;
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::{Kind, Param, values};
use crate::session::request::Request;
use crate::session::{files, video};
use std::path::PathBuf;

pub const HELPERS: &[Helper] = &[
    Helper {
        name: "shot",
        group: Group::Capture,
        doc: "Save a PNG or JPEG, with password and payment fields masked. annotate draws the \
             refs. Returns the path.",
        params: &[
            Param::text("name", "browser.png", "The file to write"),
            Param::flag("full_page", false, "The whole page, not only what is in view"),
            Param::optional("target", Kind::Target, "Only this element"),
            Param::flag("annotate", false, "Draw each control's ref on the picture"),
            Param::optional("mask", Kind::Targets, "More elements to cover up"),
            Param::count("max_side", 0, "Shrink the longer side to so many pixels"),
        ],
        example: "shot('page.png', full_page=True)",
        command: Some("page.png --full-page"),
        run: shot,
    },
    Helper {
        name: "pdf",
        group: Group::Capture,
        doc: "Save the page as a PDF. Returns the path.",
        params: &[Param::text("name", "page.pdf", "The file to write")],
        example: "pdf('page.pdf')",
        command: Some("page.pdf"),
        run: pdf,
    },
    Helper {
        name: "download",
        group: Group::Capture,
        doc: "Save a URL, a picture or a link, or click t and wait for its download. Returns the \
             path.",
        params: &[
            Param::optional(
                "t_or_url",
                Kind::Target,
                "A URL, or a link, picture or button; by default the PDF on show",
            ),
            Param::optional("name", Kind::Text, "The file to copy it to"),
        ],
        example: "download('e12')",
        command: Some("e12 report.csv"),
        run: download,
    },
    Helper {
        name: "video",
        group: Group::Capture,
        doc: "Record the tab as MP4, until stop. Nothing in it is masked. Returns the path.",
        params: &[
            Param::text("name", "session.mp4", "The file to write"),
            Param::flag("stop", false, "End the recording"),
        ],
        example: "video('checkout.mp4')",
        command: Some("checkout.mp4"),
        run: record_video,
    },
    Helper {
        name: "viewport",
        group: Group::Capture,
        doc: "Resize the page.",
        params: &[
            Param::required("w", Kind::Count, "The width in CSS pixels"),
            Param::required("h", Kind::Count, "The height in CSS pixels"),
        ],
        example: "viewport(390, 844)",
        command: Some("390 844"),
        run: viewport,
    },
];

/// Lists a file that was written in the answer, and gives its path as the helper's value.
fn report_file(request: &mut Request, path: PathBuf) -> Value {
    let shown = path.to_string_lossy().into_owned();
    request.outcome.files.push(path);
    shown.into()
}

fn shot(request: &mut Request, args: &Arguments) -> Result<Value> {
    let path = request.page().file("write", args.get("name")?)?;
    let longest_side = match args.get::<usize>("max_side")? {
        0 => None,
        pixels @ 100..=16_000 => Some(pixels as u32),
        pixels => bail!(Usage, "max_side is from 100 to 16,000 pixels, not {pixels}."),
    };
    let options = ScreenshotOptions {
        full_page: args.get("full_page")?,
        unfolds: true,
        target: args.optional_target("target")?,
        annotate: args.get("annotate")?,
        mask: args.targets("mask")?,
        longest_side,
    };
    let picture = request.browse(|page| page.screenshot(&options))?;
    let is_jpeg = Screenshot::is_jpeg_name(args.get("name")?);
    let bytes = if is_jpeg { picture.to_jpeg(Screenshot::USUAL_QUALITY)? } else { picture.png };
    files::write(&path, &bytes)?;
    Ok(report_file(request, path))
}

fn pdf(request: &mut Request, args: &Arguments) -> Result<Value> {
    let path = request.page().file("write", args.get("name")?)?;
    files::write(&path, &request.browse(|page| page.pdf())?)?;
    Ok(report_file(request, path))
}

fn download(request: &mut Request, args: &Arguments) -> Result<Value> {
    let name: Option<&str> = args.get("name")?;
    let wanted = name.map(|name| request.page().file("write", name)).transpose()?;
    let source: &Value = args.get("t_or_url")?;
    let saved = request.browse(|page| match source.as_str() {
        Some(url) if is_address(url) => page.download_url(url),
        _ if source.is_none() => page.download_shown_pdf(),
        _ => page.download(&values::target(source)?),
    })?;
    if let Some(wanted) = &wanted {
        files::copy(&saved, wanted)?;
    }
    Ok(report_file(request, wanted.unwrap_or(saved)))
}

fn record_video(request: &mut Request, args: &Arguments) -> Result<Value> {
    if args.get("stop")? {
        let path = video::stop(request)?;
        return Ok(report_file(request, path));
    }
    Ok(video::start(request, args.get("name")?)?.to_string_lossy().as_ref().into())
}

pub fn is_address(text: &str) -> bool {
    ["http://", "https://", "blob:", "data:"].iter().any(|scheme| text.starts_with(scheme))
        || (text.starts_with('/') && !text.starts_with("//"))
}

fn viewport(request: &mut Request, args: &Arguments) -> Result<Value> {
    let width = u32::try_from(args.get::<usize>("w")?).unwrap_or(u32::MAX);
    let height = u32::try_from(args.get::<usize>("h")?).unwrap_or(u32::MAX);
    request.browse(|page| {
        page.perform(&Action::SetViewport { width, height })?;
        Ok(page.changes()?.into())
    })
}
