//! A download's progress on stderr.

use std::io::IsTerminal;

const WIDTH: usize = 25;

/// One line that is redrawn on a terminal, and a line for every 20 MB in a log.
#[derive(Debug, Default)]
pub struct ProgressBar {
    shown: Option<u64>,
}

impl ProgressBar {
    pub fn show(&mut self, done: u64, total: Option<u64>) {
        let redraws = std::io::stderr().is_terminal();
        let step = if Some(done) == total {
            u64::MAX
        } else {
            (done >> 20) / if redraws { 1 } else { 20 }
        };
        if self.shown.replace(step) != Some(step) {
            if redraws {
                eprint!("\r{}", line(done, total))
            } else {
                eprintln!("{}", line(done, total))
            }
        }
    }
}

impl Drop for ProgressBar {
    fn drop(&mut self) {
        if self.shown.is_some() && std::io::stderr().is_terminal() {
            eprintln!();
        }
    }
}

fn line(done: u64, total: Option<u64>) -> String {
    let Some(total) = total.filter(|&total| total > 0) else { return format!("{} MB", done >> 20) };
    let filled = "#".repeat((done.min(total) as f64 / total as f64 * WIDTH as f64) as usize);
    format!("[{filled:WIDTH$}] {} of {} MB", done >> 20, total >> 20)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bar_fills_with_the_share_that_is_done() {
        assert_eq!(line(40 << 20, Some(200 << 20)), "[#####                    ] 40 of 200 MB");
        assert_eq!(line(3 << 20, None), "3 MB");
    }
}
