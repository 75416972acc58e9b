//! Scripts, pages and the guide, which the program carries compressed to a third. `build.rs` packs them.

#[derive(Clone, Copy)]
pub struct Packed(pub &'static [u8]);

impl Packed {
    pub fn text(self) -> String {
        let bytes = miniz_oxide::inflate::decompress_to_vec(self.0).ok();
        bytes.and_then(|bytes| String::from_utf8(bytes).ok()).expect("the build script packs only text")
    }
}

/// A file of the package, by its path from the top: `packed!("src/page/js/dom.js")`.
macro_rules! packed {
    ($path:literal) => {
        $crate::base::Packed(include_bytes!(concat!(env!("OUT_DIR"), "/packed/", $path)))
    };
}
pub(crate) use packed;

#[cfg(test)]
mod tests {
    #[test]
    fn a_packed_file_is_the_file() {
        assert_eq!(packed!("src/page/js/dom.js").text(), include_str!("../../page/js/dom.js"));
        assert_eq!(packed!("AGENTS.md").text(), include_str!("../../../AGENTS.md"));
    }
}
