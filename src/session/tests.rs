//! A session's thread, against a stand-in browser that agrees to everything.

use super::*;
use crate::api::wire::{self, FromWorker, Outcome, Reply, Run, Window, Work};
use crate::base::{Budget, ErrorKind, id};
use crate::browser::Browser;
use crate::cdp::Connection;
use crate::store::{Home, ProfileName, ProviderKind};
use serde_json::{Value, json};
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::time::Duration;

/// Printing this panics, in this build alone.
pub(super) const FAULT: &str = "a fault for the test\n";

fn agreeable_browser() -> Browser {
    let ((calls, to_browser), (from_browser, mut replies)) =
        (io::pipe().unwrap(), io::pipe().unwrap());
    std::thread::spawn(move || {
        BufReader::new(calls).split(0).try_for_each(|call| {
            let id = serde_json::from_slice::<Value>(&call?)?["id"].take();
            write!(
                replies,
                "{}\0",
                json!({ "id": id, "result": { "product": "", "browserContextId": "jar" } })
            )
        })
    });
    let connection = Connection::over_pipe(from_browser, to_browser, "gone").unwrap();
    Browser::new(connection, ProviderKind::Managed, Window::Headless)
}

fn exec(session: &Session, run: &Run, code: &str) -> Outcome {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let stream = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    stream.set_read_timeout(Some(run.timeout)).unwrap();
    let caller = Arc::new(Caller::new(listener.accept().unwrap().0, Budget::new(run.timeout)));
    session.submit(Run { work: Work::Script(code.into()), ..run.clone() }, caller).unwrap();
    match wire::receive(&mut BufReader::new(stream), 1 << 20).unwrap() {
        FromWorker::Reply(Reply::Ran(outcome)) => *outcome,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_panic_fails_its_request_and_the_session_goes_on() {
    let folder = std::env::temp_dir().join(format!("novi-{}", id::random_hex(5).unwrap()));
    let profile = Home::locate(Some(&folder)).unwrap().profile(&ProfileName::guest());
    let worker = Arc::new(
        WorkerState::new(&profile, &agreeable_browser(), PageSettings::read(&profile).unwrap())
            .unwrap(),
    );
    let run: Run = serde_json::from_value(json!({
        "session": "s", "isolated": false, "focus": false, "folder": folder, "temporary": folder,
        "audit_log": folder.join("audit.jsonl"), "timeout": Duration::from_secs(90),
        "wants_progress": false, "work": "check",
    }))
    .unwrap();
    let session = Session::start(&run, &worker).unwrap();

    let failed = exec(
        &session,
        &run,
        &format!("kept = 7\ndef inner(): print('before'); print({:?})\ninner()", FAULT.trim()),
    );
    assert_eq!(
        (failed.error.unwrap().kind, failed.output.as_str()),
        (ErrorKind::Uncertain, "before")
    );
    let next = exec(&session, &run, "kept * 6");
    assert_eq!((next.error, next.output.as_str()), (None, "42"));
    std::fs::remove_dir_all(folder).unwrap();
}
