//! The helpers that read and drive pages.

use super::{Group, Helper, Kind, Param};

pub const HELPERS: &[Helper] = &[Helper {
    name: "goto",
    group: Group::Navigate,
    params: &[Param::required("url", Kind::Text)],
    doc: "Go to a URL and wait for its first content. Returns the final URL.",
    example: "goto('example.com')",
    command: Some("example.com"),
}];
