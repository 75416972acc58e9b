//! The helpers that send the tab to another page.

use super::{Group, Helper};
use crate::base::Result;
use crate::script::Value;
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::{Kind, Param};
use crate::session::network::access;
use crate::session::request::Request;

pub const HELPERS: &[Helper] = &[
    Helper {
        name: "goto",
        group: Group::Navigate,
        doc: "Go to a URL and wait for its first content. Returns the final URL; the command \
             prints the first view.",
        params: &[
            Param::required("url", Kind::Destination, "An address, or a path on the current site"),
            Param::flag("insecure", false, "Accept this origin's bad certificate from now on"),
        ],
        example: "goto('example.com')",
        command: Some("example.com"),
        run: goto,
    },
    Helper {
        name: "back",
        group: Group::Navigate,
        doc: "Go back one page. Returns what is there.",
        params: &[],
        example: "back()",
        command: Some(""),
        run: back,
    },
    Helper {
        name: "forward",
        group: Group::Navigate,
        doc: "Go forward one page. Returns what is there.",
        params: &[],
        example: "forward()",
        command: Some(""),
        run: forward,
    },
    Helper {
        name: "reload",
        group: Group::Navigate,
        doc: "Load the page again, unless that would send a form twice. Returns what is there.",
        params: &[],
        example: "reload()",
        command: Some(""),
        run: reload,
    },
];

fn goto(request: &mut Request, args: &Arguments) -> Result<Value> {
    let url = args.get("url")?;
    if args.get("insecure")? {
        request.prepare_to_browse(Some(url))?;
        access::accept_certificate(request, url)?;
        access::note_if_shared(request, "a connection whose certificate was accepted");
    }
    request.browse_to(Some(url), |page| {
        let result = page.goto(url)?;
        Ok(if args.is_command() { page.first_view()? } else { result.url }.into())
    })
}

fn back(request: &mut Request, _: &Arguments) -> Result<Value> {
    request.browse(|page| {
        page.go_in_history(-1)?;
        Ok(page.changes()?.into())
    })
}

fn forward(request: &mut Request, _: &Arguments) -> Result<Value> {
    request.browse(|page| {
        page.go_in_history(1)?;
        Ok(page.changes()?.into())
    })
}

fn reload(request: &mut Request, _: &Arguments) -> Result<Value> {
    request.browse(|page| {
        page.reload()?;
        Ok(page.changes()?.into())
    })
}
