use super::{Cms, FORM};
use crate::harness::{Response, assert_holds, wait_until};
use novi_browser::sys::process;

#[test]
fn rows_are_done_once_and_the_rest_are_named() {
    let cms = Cms::new();
    cms.keep_committing();
    let each =
        |more: &[&str]| cms.sandbox.run(&[&["run", "add-page", "--each", "in.csv"], more].concat());
    cms.write("in.csv", "name,note\na,b\n");
    each(&[]).fails(2, "it has no column title");
    cms.write(
        "in.csv",
        "Pages\r\n\r\nID;Title\r\n1;가, \"b\"\r\n2;taken\r\n;\r\n3;=1+1\r\n3;=1+1\r\n",
    );
    each(&["--arg", "colour=red"]).fails(2, "has no argument \"colour\"");
    each(&["--out", "in.csv"]).fails(2, "would overwrite the input");
    assert_eq!(cms.requests("GET", "/new"), 0);

    let first = each(&["--jobs", "2"]).fails(1, "The outcome of 1 row is unknown");
    assert_holds(&first.stdout, &["2 of 4 rows done, 1 unknown, 1 repeated", "line 5", "is taken"]);
    let again = each(&["--out", "out.csv"]).fails(1, "unknown");
    assert_holds(&again.stdout, &["(2 before this run)"]);
    let out = std::fs::read_to_string(cms.sandbox.path("out.csv")).unwrap();
    let rows =
        ["title,outcome,result", "\"\"b\"\"\",done,\"가,", "taken,unknown", "'=1+1,done,'=1+1"];
    assert_holds(&out, &rows);
    assert_eq!((cms.saved().len(), cms.requests("POST", "/save")), (2, 3));
    assert!(!cms.sandbox.ok(&["sessions"]).contains("job"));

    let key = again.stdout.split("the key ").nth(1).unwrap().split(':').next().unwrap();
    cms.sandbox.ok(&["resolve", "No1", "--key", key, "--state", "done"]);
    each(&[]).ok();

    // Fingerprints ignore case, so the second row cannot run, and must not pass for done.
    cms.write("in.csv", "title\nbig\nBIG\n");
    assert_holds(&each(&[]).fails(1, "Not every row").stdout, &["same ledger key as line 2"]);

    cms.show(&FORM.replace("</form>", "<button>Save</button></form>"));
    cms.write("in.csv", "title\n1\n2\n3\n4\n5\n6\n7\n");
    let stopped = each(&[]).fails(1, "5 failures in a row");
    assert_holds(&stopped.stdout, &["0 of 7 rows done, 5 failed, 2 to do", "stopped at line 6"]);
}

#[test]
fn a_row_with_no_commit_is_not_sent_again_after_a_kill() {
    let cms = Cms::new();
    cms.keep("plain", "click('button')");
    cms.write(
        "in.jsonl",
        "{\"title\": \"a\"}\n{\"title\": \"A\"}\n{\"title\": \"hang\"}\n{\"title\": 4}\n",
    );
    let command = ["run", "plain", "--each", "in.jsonl"];
    let titles = || {
        let posts = cms.shop.server.requests("POST", "/save");
        Vec::from_iter(posts.iter().map(|post| post.field("title").unwrap()))
    };
    // Rows that only filled a field are free to be tried again.
    cms.show(&FORM.replace("</form>", "<button>Save</button></form>"));
    assert_holds(&cms.sandbox.run(&command).fails(1, "Not every row").stdout, &["4 failed"]);

    cms.show(FORM);
    cms.shop.server.route("/save", |request| {
        if request.field("title").as_deref() == Some("hang") {
            std::thread::sleep(crate::harness::PATIENCE);
        }
        Response::html("Saved")
    });
    let mut running = cms.sandbox.start(&command);
    wait_until("the third row is sent", || titles().len() == 3);
    running.child().kill().unwrap();
    let worker = cms.sandbox.worker_pid("No1");
    process::kill(worker);
    process::wait_until_gone(worker, crate::harness::PATIENCE);
    let again = cms.sandbox.run(&command).fails(1, "unknown");
    assert_holds(&again.stdout, &["3 of 4 rows done (2 before this run), 1 unknown", "\"hang\""]);
    assert_eq!(titles(), ["a", "A", "hang", "4"]);

    cms.write("in.jsonl", "{\"title\": \"a\"}");
    assert_holds(&cms.sandbox.ok(&command), &["Nothing ran", "--round"]);
    cms.sandbox.ok(&[&command[..], &["--round", "week 2"]].concat());
    assert_eq!(titles()[4..], ["a"]);
}
