//! When Python is missing, crashes or will not stop, the error is clear and the browser is as it
//! was.

use super::{output, run, sandbox};
use crate::harness::{PATIENCE, Sandbox, Shop, assert_holds, tool, wait_until};
use novi_browser::sys::process;
use std::fs;

#[test]
fn each_failure_is_named_and_the_tabs_and_logins_stay() {
    let (shop, sandbox) = Shop::signed_in();
    let with_python = |program: &str, code: &str| {
        let mut command = sandbox.command(&["exec", "--python", "-c", code]);
        crate::harness::Started::new(command.env("NOVI_BROWSER_PYTHON", program)).finish()
    };
    with_python("./no-python", "1").fails(69, "Install Python 3.10 or later");

    // A real interpreter that gives its version as 3.8.
    let python = tool("venv/bin/python");
    let old = format!(
        "#!/bin/sh\nexec {python:?} -c 'import sys; sys.version_info = (3, 8, 2); \
         sys.version = \"3.8.2 x\"; exec(sys.argv[-1])' \"$@\"\n"
    );
    fs::write(sandbox.path("old"), old).unwrap();
    assert!(sandbox.program("chmod").args(["+x", "old"]).status().unwrap().success());
    with_python("./old", "1").fails(69, "it is Python 3.8.2, and 3.10 or later is needed");

    let mut make_bare = sandbox.program(&python);
    assert!(make_bare.args(["-m", "venv", "--without-pip", "bare"]).status().unwrap().success());
    let sandbox = sandbox.with("VIRTUAL_ENV", "bare");
    assert_eq!(output(&sandbox, "text('h1')"), "Hello, ann");
    run(&sandbox, "page.title()").fails(1, "bare/bin/python -m pip install playwright");

    let sandbox = sandbox.with("NOVI_BROWSER_PYTHON", python);
    assert_holds(&run(&sandbox, "kept = 1").ok(), &["new process"]);
    let stopped = |code: &str| sandbox.run(&["exec", "--python", "--timeout", "2", "-c", code]);
    assert_holds(&stopped("time.sleep(600)").stderr, &["time.sleep(600)", "time limit"]);
    assert_holds(&stopped("wait(seconds=600)").stderr, &["time limit"]);
    run(&sandbox, "while True: print('x' * 100_000)").fails(1, "output is over the limit");

    // The click that was cut off must not happen when its button comes.
    output(&sandbox, "page.title()");
    let cut_off = stopped("page.click('#late', timeout=0)");
    assert_holds(&cut_off.stdout, &["Playwright was disconnected"]);
    let late = "page.evaluate(\"document.body.innerHTML += '<a id=late href=/logout>x</a>'\")\n\
        page.wait_for_timeout(700)\nkept, page.title()";
    assert_eq!(output(&sandbox, late), "(1, 'Account')");

    let deaf = "while True:\n  try: time.sleep(600)\n  except BaseException: pass";
    assert_holds(&stopped(deaf).stderr, &["time limit", "did not stop", "variables are gone"]);
    let crash = "import os; print('last words'); page.title(); os.abort()";
    let crashed = run(&sandbox, crash).fails(1, "Python ended in the middle of the script");
    assert_holds(&crashed.stdout, &["last words"]);

    let after = "reload(); text('h1'), 'kept' in globals()";
    assert_eq!(output(&sandbox, after), "('Hello, ann', False)");
    assert_eq!(shop.login_attempts(), 1);
}

/// Starts Python with Playwright's driver and a child of its own, and gives all their pids.
fn start_processes(sandbox: &Sandbox) -> Vec<u32> {
    let code =
        "import os, subprocess; page.title(); subprocess.Popen(['sleep', '600']); os.getpid()";
    let members = process::group_members(output(sandbox, code).parse().unwrap());
    assert!(members.len() >= 3, "{members:?}");
    members
}

#[track_caller]
fn assert_all_end(pids: Vec<u32>) {
    assert!(pids.into_iter().all(|pid| process::wait_until_gone(pid, PATIENCE)));
}

#[test]
fn no_python_process_outlives_its_session_or_a_killed_worker() {
    let sandbox = sandbox();
    sandbox.ok(&["exec", "--session", "other", "-c", "page.url"]);
    let pids = start_processes(&sandbox);
    sandbox.ok(&["close"]);
    assert_all_end(pids);

    let pids = start_processes(&sandbox);
    // The search holds the GIL, so none of Python's threads can notice anything.
    let busy = "open('busy', 'w'); re.match('(a+)+$', 'a' * 99 + 'b')";
    let _running = sandbox.start(&["exec", "--python", "-c", busy]);
    wait_until("the script is busy", || sandbox.path("busy").exists());
    process::kill(sandbox.worker_pid("-"));
    assert_all_end(pids);
}
