//! How much of a page fits in a view.

use super::Line;

/// The longest that a line of running text may grow, so that a view can always be cut between
/// lines.
pub fn wrap_width(limit: usize) -> usize {
    if limit == 0 { 1500 } else { (limit / 3).clamp(40, 1500) }
}

/// How many of `lines` fit in `room` characters. At least one place in the page is always passed,
/// so that reading on makes progress.
pub fn fitting(lines: &[Line], room: usize) -> usize {
    let mut used = 0;
    let fits = lines.iter().take_while(|line| {
        used += line.width();
        used <= room || line.key == lines[0].key
    });
    fits.count()
}
