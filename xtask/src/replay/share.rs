//! The share of recorded tasks that replay.

use novi_browser::bail;
use novi_browser::base::Result;

const TARGET_PERCENT: usize = 95;

#[derive(Clone, Copy, PartialEq)]
pub enum Replay {
    Same,
    /// It could not be saved, or its run failed.
    Stopped,
    /// Its run succeeded, and the page holds something else.
    Wrong,
}

#[derive(Default)]
pub struct Share(Vec<(String, Replay)>);

impl Share {
    pub fn add(&mut self, name: &str, replay: Replay) {
        self.0.push((name.into(), replay));
    }

    fn names(&self, wanted: Replay) -> Vec<&str> {
        let found = self.0.iter().filter(|(_, replay)| *replay == wanted);
        found.map(|(name, _)| name.as_str()).collect()
    }

    pub fn judge(&self) -> Result<()> {
        let (same, all) = (self.names(Replay::Same).len(), self.0.len());
        if all == 0 {
            bail!(Failed, "Nothing was replayed.");
        }
        println!("{same} of {all} replayed: {:.1}%", 100.0 * same as f64 / all as f64);
        for name in self.names(Replay::Stopped) {
            println!("Stopped: {name}");
        }
        let wrong = self.names(Replay::Wrong);
        if !wrong.is_empty() {
            bail!(Failed, "These succeeded and reached another state: {}.", wrong.join("; "));
        }
        if 100 * same < TARGET_PERCENT * all {
            bail!(Failed, "That is below the target of {TARGET_PERCENT}%.");
        }
        Ok(())
    }
}
