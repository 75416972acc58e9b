//! The commands and flags for other browsers.

use super::print::Printer;
use super::text;
use crate::bail;
use crate::base::{Result, Secret};
use crate::commands::Invocation;
use crate::ops::{self, Context, ProviderChange, Scope};
use std::process::ExitCode;

pub fn change(line: &Invocation) -> ProviderChange {
    ProviderChange {
        kind: text(line, "provider"),
        cdp: line.value("cdp").map(Secret::new),
        grid: line.value("grid").map(Secret::new),
        user_data_dir: text(line, "user-data-dir"),
    }
}

pub fn add(line: &Invocation, context: &Context, scope: &Scope, out: Printer) -> Result<ExitCode> {
    let is_ours = |name| {
        ["profile", "provider", "cdp", "grid", "user-data-dir", "json", "session"].contains(&name)
    };
    let names_a_site =
        line.syntax.flags.iter().any(|flag| !is_ours(flag.name) && line.value(flag.name).is_some());
    let site = names_a_site.then(|| super::site_change(line)).transpose()?;
    Ok(out.report(&ops::add_provider(
        context,
        line.required("profile")?,
        &scope.provider,
        site.as_ref(),
    )?))
}

pub fn adopt(
    line: &Invocation,
    context: &Context,
    scope: &Scope,
    out: Printer,
) -> Result<ExitCode> {
    Ok(out.report(&ops::adopt(context, scope, line.required("id")?, |_, tab| {
        if !line.is_on("yes") {
            bail!(
                Usage,
                "This lets the session read and act in the tab {:?} ({}). Add --yes to do it.",
                tab.title,
                tab.url
            );
        }
        Ok(())
    })?))
}

pub fn extension(line: &Invocation, context: &Context, out: Printer) -> Result<ExitCode> {
    match line.required("install")? {
        "install" => Ok(out.report(&ops::install_extension(context, line.value("user-data-dir"))?)),
        other => Err(line.mistake(&format!("can install, not {other:?}"))),
    }
}

pub fn import(line: &Invocation, context: &Context, out: Printer) -> Result<ExitCode> {
    let (directory, domain) = (line.value("profile-directory"), line.value("domain"));
    match (line.is_on("list"), line.value("profile"), line.value("from")) {
        (true, None, from) => Ok(out.report(&ops::list_chrome_profiles(context, from))),
        (false, Some(name), Some(from)) => {
            Ok(out.report(&ops::import_profile(context, name, from, directory, domain)?))
        }
        _ => Err(line.mistake("takes a new profile's name and --from DIR, or --list")),
    }
}
