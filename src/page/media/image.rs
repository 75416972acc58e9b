//! Painting over a screenshot's pixels, which leaves the page itself untouched.

use crate::base::{Error, ErrorKind, Result};

/// The glyphs of `0` to `9` and `e`, three pixels wide and five high, row by row.
const GLYPHS: [u16; 11] = [
    0b111_101_101_101_111,
    0b010_110_010_010_111,
    0b111_001_111_100_111,
    0b111_001_111_001_111,
    0b101_101_111_001_001,
    0b111_100_111_001_111,
    0b111_100_111_101_111,
    0b111_001_010_010_010,
    0b111_101_111_101_111,
    0b111_101_111_001_111,
    0b000_011_111_100_011,
];
const GLYPH_SCALE: f64 = 2.0;
const MASK: [u8; 3] = [0xFF, 0x00, 0xFF];
const MARK: [u8; 3] = [0xD0, 0x10, 0x10];
const WHITE: [u8; 3] = [0xFF; 3];

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rect {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

pub struct Image {
    width: usize,
    height: usize,
    color: png::ColorType,
    pixels: Vec<u8>,
}

fn broken(cause: impl std::fmt::Display) -> Error {
    ErrorKind::Failed.error(format!("The browser's capture cannot be read: {cause}."))
}

pub fn from_base64(text: &str) -> Result<Vec<u8>> {
    data_encoding::BASE64.decode(text.as_bytes()).map_err(broken)
}

impl Image {
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let mut decoder = png::Decoder::new_with_limits(
            std::io::Cursor::new(bytes),
            png::Limits { bytes: 1 << 30 },
        );
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().map_err(broken)?;
        let mut pixels =
            vec![0; reader.output_buffer_size().ok_or_else(|| broken("it is too large"))?];
        let frame = reader.next_frame(&mut pixels).map_err(broken)?;
        Ok(Self {
            width: frame.width as usize,
            height: frame.height as usize,
            color: frame.color_type,
            pixels,
        })
    }

    pub fn encode(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width as u32, self.height as u32);
        encoder.set_color(self.color);
        encoder
            .write_header()
            .and_then(|mut writer| writer.write_image_data(&self.pixels))
            .map_err(broken)?;
        Ok(bytes)
    }

    pub fn encode_jpeg(&self, quality: u8) -> Result<Vec<u8>> {
        use jpeg_encoder::ColorType::{Rgb, Rgba};
        let color = if self.color == png::ColorType::Rgba { Rgba } else { Rgb };
        let mut bytes = Vec::new();
        jpeg_encoder::Encoder::new(&mut bytes, quality)
            .encode(&self.pixels, self.width as u16, self.height as u16, color)
            .map_err(broken)?;
        Ok(bytes)
    }

    pub fn width(&self) -> f64 {
        self.width as f64
    }

    pub fn mask(&mut self, zone: Rect) {
        self.fill(
            Rect {
                left: zone.left - 1.0,
                top: zone.top - 1.0,
                right: zone.right + 1.0,
                bottom: zone.bottom + 1.0,
            },
            MASK,
        );
    }

    /// Outlines a box and writes a ref at its corner.
    pub fn label(&mut self, zone: Rect, name: &str) {
        let Rect { left, top, right, bottom } = zone;
        for edge in [
            Rect { bottom: top + 1.0, ..zone },
            Rect { top: bottom - 1.0, ..zone },
            Rect { right: left + 1.0, ..zone },
            Rect { left: right - 1.0, ..zone },
        ] {
            self.fill(edge, MARK);
        }
        let (height, advance) = (7.0 * GLYPH_SCALE, 4.0 * GLYPH_SCALE);
        let (left, top) =
            (left.max(0.0).floor(), if top >= height { top - height } else { top }.floor());
        self.fill(
            Rect {
                left,
                top,
                right: left + advance * name.len() as f64 + GLYPH_SCALE,
                bottom: top + height,
            },
            MARK,
        );
        for (place, c) in name.chars().enumerate() {
            let glyph = GLYPHS[c.to_digit(10).unwrap_or(10) as usize];
            for bit in (0..15u8).filter(|bit| glyph & (1 << (14 - bit)) != 0) {
                let x = left + advance * place as f64 + GLYPH_SCALE * f64::from(1 + bit % 3);
                let y = top + GLYPH_SCALE * f64::from(1 + bit / 3);
                self.fill(
                    Rect { left: x, top: y, right: x + GLYPH_SCALE, bottom: y + GLYPH_SCALE },
                    WHITE,
                );
            }
        }
    }

    /// Whether some of the zone is in the picture, and all of that has one colour.
    pub fn is_flat(&self, zone: Rect) -> bool {
        let (samples, across) = (self.color.samples(), span(zone.left, zone.right, self.width));
        let row = |y: usize| {
            &self.pixels[(y * self.width + across.start) * samples..][..across.len() * samples]
        };
        let mut rows = span(zone.top, zone.bottom, self.height).map(row);
        rows.next().is_some_and(|first| {
            !first.is_empty()
                && first[samples..] == first[..first.len() - samples]
                && rows.all(|row| row == first)
        })
    }

    fn fill(&mut self, zone: Rect, color: [u8; 3]) {
        let samples = self.color.samples();
        for y in span(zone.top, zone.bottom, self.height) {
            for x in span(zone.left, zone.right, self.width) {
                let pixel = &mut self.pixels[(y * self.width + x) * samples..][..samples];
                for (sample, value) in pixel.iter_mut().zip(color.into_iter().chain([0xFF])) {
                    *sample = value;
                }
            }
        }
    }
}

/// The pixels from one edge to another that lie inside the picture.
fn span(from: f64, to: f64, most: usize) -> std::ops::Range<usize> {
    (from.floor() as usize).min(most)..(to.ceil() as usize).min(most)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_zone_is_flat_until_one_pixel_differs() {
        let rect = |left, top, right, bottom| Rect { left, top, right, bottom };
        for (x, y) in [(0.0, 0.0), (3.0, 0.0), (1.0, 1.0), (3.0, 2.0)] {
            let mut image =
                Image { width: 4, height: 3, color: png::ColorType::Rgb, pixels: vec![7; 36] };
            assert!(image.is_flat(rect(-5.0, -5.0, 9.0, 9.0)));
            let dot = rect(x, y, x + 1.0, y + 1.0);
            image.fill(dot, MARK);
            assert!(image.is_flat(dot) && !image.is_flat(rect(0.0, 0.0, 4.0, 3.0)));
            assert!(
                !image.is_flat(rect(4.0, 0.0, 9.0, 3.0))
                    && !image.is_flat(rect(0.0, 3.0, 4.0, 9.0))
            );
        }
    }
}
