//! `cargo xtask chaos`: sessions work on a site while their processes are killed, and then while
//! they are not.
//!
//! The seed fixes what each session chooses to do and what is killed after which action. Timing is
//! the machine's.

mod agent;
mod caller;
mod killer;
mod processes;
mod remains;
pub mod rows;
mod site;
mod verdict;

use crate::trial::Trial;
use agent::Agent;
use novi_browser::bail;
use novi_browser::base::Result;
use site::Site;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::Instant;
use verdict::{Check, Verdict};

const PROFILES: [&str; 2] = ["No1", "No2"];
/// Numbered from 0, and dealt out to the profiles in turn.
const SESSIONS: usize = 8;
/// Calm actions after which a worker has run, and so loaded, all the code that it will. Shorter
/// runs measure nothing.
const WARM_UP: usize = 300;
/// What a worker may grow by once it is warm.
const MOST_GROWTH_KB: u64 = 2048;

#[derive(Clone, Copy)]
pub struct Plan {
    seed: u64,
    actions: usize,
    kills: usize,
}

impl Plan {
    const FULL: Self = Self { seed: 1, actions: 5000, kills: 200 };
    pub const SHORT: Self = Self { seed: 1, actions: 48, kills: 4 };

    pub fn parse(flags: &[&str]) -> Result<Self> {
        let mut plan = Self::FULL;
        for pair in flags.chunks(2) {
            match (pair[0], pair.get(1).and_then(|number| number.parse::<u32>().ok())) {
                ("--seed", Some(seed)) => plan.seed = seed.into(),
                ("--actions", Some(actions)) => plan.actions = actions as usize,
                ("--kills", Some(kills)) => plan.kills = kills as usize,
                _ => bail!(Usage, "Usage: cargo xtask chaos [--seed N] [--actions N] [--kills N]"),
            }
        }
        Ok(plan)
    }
}

/// What the sessions and the killer share.
struct Run {
    trial: Trial,
    home: PathBuf,
    site: Site,
    verdict: Arc<Verdict>,
    /// Calls of the binary that sessions have begun.
    actions: AtomicUsize,
    /// Goes up before and after each kill that may touch the session.
    upsets: [AtomicUsize; SESSIONS],
    /// The process that each session is waiting for. It is not reaped while it is named here.
    callers: [Mutex<Option<u32>>; SESSIONS],
}

pub fn run(plan: Plan) -> Result<()> {
    let trial = Trial::new()?;
    eprintln!("==> Chaos with seed {}: {} actions, {} kills", plan.seed, plan.actions, plan.kills);
    let (start, verdict) = (Instant::now(), Arc::new(Verdict::new()?));
    let (actions, upsets, callers) = Default::default();
    let run = Run {
        home: trial.data_home(),
        trial,
        site: Site::start(verdict.clone())?,
        verdict,
        actions,
        upsets,
        callers,
    };
    novi_browser::store::create_dir(&run.temporary_folder())?;
    PROFILES.iter().try_for_each(|profile| run.sign_in(profile))?;
    let mut random = Random(plan.seed);
    let mut agents: Vec<_> =
        (0..SESSIONS).map(|number| Agent::new(&run, number, random.split())).collect();

    // Killed workers show no leak, so the last quarter is calm.
    let calm = if plan.kills == 0 { plan.actions } else { plan.actions / 4 };
    let stormy = plan.actions - calm;
    thread::scope(|scope| {
        let killer = scope.spawn(|| killer::kill(&run, plan.kills, stormy, random));
        work(&mut agents, || run.actions.load(SeqCst) < stormy || !killer.is_finished());
    });
    let mut sizes_after = |actions: usize| {
        let end = run.actions.load(SeqCst) + actions;
        work(&mut agents, || run.actions.load(SeqCst) < end);
        thread::scope(|scope| {
            agents.iter_mut().for_each(|agent| drop(scope.spawn(|| agent.come_back())))
        });
        PROFILES.map(|profile| processes::worker_kb(&run.home, profile))
    };
    let warm = (calm > WARM_UP).then(|| sizes_after(WARM_UP));
    let last = sizes_after(if warm.is_some() { calm - WARM_UP } else { calm });
    for (profile, sizes) in PROFILES.iter().zip(warm.into_iter().flatten().zip(last)) {
        let (Some(warm), Some(last)) = sizes else {
            bail!(Failed, "{profile} has no worker to measure.")
        };
        println!("{profile}'s worker: {warm} KB when warm, {last} KB at the end");
        run.verdict.require(Check::FlatMemory, last <= warm + MOST_GROWTH_KB, || {
            format!("{profile}'s worker grew")
        });
    }
    remains::examine(&run);
    println!("{} actions in {} s", run.actions.load(SeqCst), start.elapsed().as_secs());
    run.verdict.pronounce()
}

fn work(agents: &mut [Agent], goes_on: impl Fn() -> bool + Sync) {
    thread::scope(|scope| {
        for agent in agents {
            scope.spawn(|| {
                while goes_on() {
                    agent.do_chore();
                }
            });
        }
    });
}

impl Run {
    fn temporary_folder(&self) -> PathBuf {
        self.home.join("_tmp")
    }

    /// Once only. There is no saved login, which would cover up a lost one.
    fn sign_in(&self, profile: &str) -> Result<()> {
        let (check, door) =
            (self.site.url("/account"), self.site.url(&format!("/enter?profile={profile}")));
        self.ask(&[
            "add",
            profile,
            "--site",
            "Desk",
            "--check",
            &check,
            "--signed-out",
            "/signed-out",
        ])?;
        self.ask(&[
            "goto",
            &door,
            "-p",
            profile,
            "--session",
            &profile_sessions(profile)[0].to_string(),
        ])
        .map(drop)
    }
}

fn profile_of(session: usize) -> &'static str {
    PROFILES[session % PROFILES.len()]
}

fn profile_sessions(profile: &str) -> Vec<usize> {
    (0..SESSIONS).filter(|session| profile_of(*session) == profile).collect()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no thread of the run panics")
}

/// SplitMix64.
struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    fn below(&mut self, bound: usize) -> usize {
        (self.next() % bound.max(1) as u64) as usize
    }

    fn split(&mut self) -> Self {
        Self(self.next())
    }
}
