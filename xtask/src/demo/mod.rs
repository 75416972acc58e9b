//! The main job from end to end, through the real binary, in a temporary home.

mod site;

use crate::trial::Trial;
use novi_browser::bail;
use novi_browser::base::{ErrorKind, Result};
use site::Site;
use std::io::Write;
use std::time::Instant;

const SIGN_IN: &str = "\
fill('[name=name]', 'mina')
fill('[name=password]', secret('board-password'))
click('text=Sign in')";

const POST: &str = "\
notice = 'Book swap on Friday'
key = fingerprint('No1', notice)
fill('#notice', notice)
print(commit('#post', key, 'Post the book swap'))
done(key)";

pub fn run() -> Result<()> {
    main_job(Trial::new()?)
}

pub fn main_job(trial: Trial) -> Result<()> {
    let demo = Demo(trial);
    let site = Site::start()?;
    let board = format!("{}/board", site.url);

    let add = ["add", "No1", "--site", "Board", "--check", &board, "--signed-out", "/login"];
    demo.show("Register a profile and its site", &add, 0)?;
    demo.show("Go to the board. It wants a sign-in", &["goto", &board, "-p", "No1"], 0)?;
    demo.show("Sign in. The script never sees the password", &["exec", "No1", "-c", SIGN_IN], 0)?;
    demo.show(
        "Post a notice, through the ledger. The late result is in the answer",
        &["exec", "No1", "-c", POST],
        0,
    )?;
    demo.show("Close the browser", &["close", "No1"], 0)?;
    demo.show("Come back. The session-only login is still there", &["check", "No1"], 0)?;
    demo.show("Read the board", &["snap", "-p", "No1"], 0)?;
    demo.show("Try the same post again. The ledger blocks it", &["exec", "No1", "-c", POST], 1)?;

    let record = site.record.lock().expect("no handler panics");
    if record.sign_ins != 1 || record.posts != ["Book swap on Friday"] {
        bail!(
            Failed,
            "The site saw {} sign-ins and these posts: {:?}.",
            record.sign_ins,
            record.posts
        );
    }
    println!("\nThe site saw one sign-in and one post.");
    Ok(())
}

struct Demo(Trial);

impl Demo {
    fn show(&self, title: &str, arguments: &[&str], expected: i32) -> Result<()> {
        let quoted = |word: &&str| {
            if word.contains(' ') { format!("\"\n{word}\"") } else { (*word).to_owned() }
        };
        println!(
            "\n# {title}\n$ novi-browser {}",
            arguments.iter().map(quoted).collect::<Vec<_>>().join(" ")
        );
        let start = Instant::now();
        let output = self
            .0
            .program()
            .env("NOVI_BROWSER_SECRET_BOARD_PASSWORD", site::PASSWORD)
            .args(arguments)
            .output();
        let output = output.map_err(|cause| {
            ErrorKind::Failed.error(format!("novi-browser did not run: {cause}."))
        })?;
        let _ = std::io::stdout().write_all(&[output.stdout, output.stderr].concat());
        println!("({}, {} ms)", output.status, start.elapsed().as_millis());
        if output.status.code() != Some(expected) {
            bail!(Failed, "The demo stopped: that step should have exited with {expected}.");
        }
        Ok(())
    }
}
