//! The Linux end of `relay.c`. Each start of that program gets a new Linux Chromium, so the Windows
//! code that starts, drives and ends a browser runs against a real one.

use super::{Prefix, chromium};
use novi_browser::base::{ErrorKind, Result, lock};
use novi_browser::sys::{process, spawn};
use std::io::{self, BufRead, BufReader, Read};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

/// More browsers than a tour starts.
const MOST_STARTS: usize = 8;

pub struct Relay {
    pub port: u16,
    starts: Arc<Mutex<Vec<Start>>>,
}

struct Start {
    command_line: String,
    /// Ends when the Windows program has.
    thread: JoinHandle<io::Result<()>>,
}

impl Relay {
    pub fn listen(prefix: &Prefix) -> Result<Self> {
        let failed = |cause| ErrorKind::Failed.error(format!("The relay cannot listen: {cause}."));
        let listener = TcpListener::bind("127.0.0.1:0").map_err(failed)?;
        let port = listener.local_addr().map_err(failed)?.port();
        let browsers = (0..MOST_STARTS)
            .map(|number| chromium::command(prefix, &format!("relayed-{number}")))
            .collect::<Result<Vec<_>>>()?;
        let starts = Arc::<Mutex<Vec<Start>>>::default();
        let recorded = starts.clone();
        thread::spawn(move || {
            for (browser, program) in browsers.into_iter().zip(listener.incoming().flatten()) {
                let (mut program, mut line) = (BufReader::new(program), Vec::new());
                let _ = program.read_until(0, &mut line);
                let command_line = String::from_utf8_lossy(&line).into_owned();
                let thread = thread::spawn(move || join(program, browser));
                lock(&recorded).push(Start { command_line, thread });
            }
        });
        Ok(Self { port, starts })
    }

    /// Of each start so far.
    pub fn command_lines(&self) -> Vec<String> {
        lock(&self.starts).iter().map(|start| start.command_line.clone()).collect()
    }

    pub fn is_idle(&self) -> bool {
        lock(&self.starts).iter().all(|start| start.thread.is_finished())
    }
}

fn join(mut program: BufReader<TcpStream>, mut browser: Command) -> io::Result<()> {
    let mut to_program = program.get_ref().try_clone()?;
    browser.args(["--remote-debugging-pipe", "--no-startup-window"]);
    let (mut child, mut pipe) = spawn::with_debug_pipe(browser)?;
    thread::spawn(move || {
        let _ = io::copy(&mut pipe.from_browser, &mut to_program);
        to_program.shutdown(Shutdown::Write)
    });
    // `dyn` keeps this from becoming a splice, which locks the pipe while it waits for the socket.
    // It fails when the program is killed.
    let _ = io::copy(&mut program as &mut dyn Read, &mut pipe.to_browser);
    process::kill_group(child.id());
    child.wait()?;
    Ok(())
}
