//! Sends SIGKILL to workers, browsers, renderers and callers of the run's own home, as many of
//! each.

use super::processes::{self, Role};
use super::verdict::Check;
use super::{PROFILES, Random, Run, SESSIONS, lock, profile_sessions, remains};
use novi_browser::sys::process;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::sleep;
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(100);
const POLL: Duration = Duration::from_millis(20);
const LONGEST_DELAY_MS: usize = 200;
/// `None` is a caller.
const VICTIMS: [Option<Role>; 4] =
    [Some(Role::Worker), Some(Role::Browser), Some(Role::Renderer), None];

/// Spreads the kills over the first `actions`.
pub fn kill(run: &Run, kills: usize, actions: usize, mut random: Random) {
    let mut plan: Vec<_> =
        (0..kills).map(|turn| (random.below(actions), turn, random.split())).collect();
    plan.sort_by_key(|(due, ..)| *due);
    for (due, turn, mut random) in plan {
        while run.actions.load(SeqCst) < due {
            sleep(POLL);
        }
        sleep(Duration::from_millis(random.below(LONGEST_DELAY_MS) as u64));
        let (victim, start) = (VICTIMS[turn % VICTIMS.len()], Instant::now());
        let name = victim.map_or("Caller".into(), |role| format!("{role:?}"));
        let mut attempt = || match victim {
            Some(role) => kill_part(run, role, &mut random),
            None => kill_caller(run, &mut random),
        };
        // The last kill may have left none of this kind.
        while attempt().is_none() {
            if start.elapsed() > PATIENCE {
                return run
                    .verdict
                    .require(Check::NoHang, false, || format!("no {name} came back to be killed"));
            }
            sleep(POLL);
        }
        run.verdict.count(format!("kills: {name}"));
        remains::read_files(run, &run.home);
    }
}

fn kill_part(run: &Run, role: Role, random: &mut Random) -> Option<()> {
    let profile = PROFILES[random.below(PROFILES.len())];
    let mut found = processes::of_home(&run.home);
    found.retain(|it| it.role() == role && it.serves(profile));
    let pid = found.get(random.below(found.len()))?.pid;
    // The list took time to make, and a number can pass to another process.
    process::inspect(pid)
        .filter(|it| it.arguments.join(" ").contains(&*run.home.to_string_lossy()))?;
    strike(run, pid, &profile_sessions(profile), &format!("a {role:?} of {profile}"));
    Some(())
}

fn kill_caller(run: &Run, random: &mut Random) -> Option<()> {
    let session = random.below(SESSIONS);
    lock(&run.callers[session])
        .map(|pid| strike(run, pid, &[session], &format!("the caller of session {session}")))
}

fn strike(run: &Run, pid: u32, sessions: &[usize], victim: &str) {
    let upset =
        || sessions.iter().for_each(|session| _ = run.upsets[*session].fetch_add(1, SeqCst));
    upset();
    run.verdict.log(&format!("KILL {victim} ({pid})"));
    process::kill(pid);
    process::wait_until_gone(pid, PATIENCE);
    upset();
}
