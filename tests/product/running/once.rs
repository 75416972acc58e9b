use super::{Cms, FORM};
use crate::harness::{Ran, Response, Sandbox, assert_holds};
use std::time::Duration;

fn run(cms: &Cms, recipe: &str, title: &str, more: &[&str]) -> Ran {
    cms.sandbox.run(&[&["run", recipe, "--arg", &format!("title={title}")], more].concat())
}

#[test]
fn a_recipe_runs_once_for_each_key_and_is_shown_with_its_site() {
    let cms = Cms::new();
    cms.keep_committing();
    let title = "주간 \"52\" \\ >> a=b";
    // Another session, which finds the profile by the recipe's address.
    let printed = run(&cms, "add-page", title, &["--session", "other"]).ok();
    assert_eq!(printed, format!("{title}\n(profile No1)\n[{}]\n", cms.shop.url("/save")));
    run(&cms, "add-page", title, &[]).fails(1, "ALREADY_DONE");
    run(&cms, "add-page", "a", &["--arg", "titel=b"]).fails(2, "Did you mean title?");
    run(&cms, "add-pgae", "a", &[]).fails(78, "Did you mean add-page?");
    run(&cms, "add-page", "a", &["--from", "99"]).fails(2, "No step of add-page starts at line 99");
    cms.sandbox.run(&["run", "add-page"]).fails(2, "needs title");
    assert_eq!((cms.saved(), cms.requests("GET", "/new")), (vec![title.to_owned()], 1));

    let script = "title = 'mine'; print(run_recipe('add-page', title=53), title, recipes())";
    assert_eq!(cms.sandbox.output(script), "53 mine add-page(title): Add a page");
    run(&cms, "add-page", "53", &[]).fails(1, "ALREADY_DONE");

    let visit = ["goto", &cms.shop.url("/new"), "--session", "new"];
    assert_holds(&cms.sandbox.ok(&visit), &["Note on Shop: recipe add-page(title): Add a page"]);
    assert_holds(&cms.sandbox.ok(&["memory", "No1"]), &["recipe add-page(title)"]);
    assert_holds(&cms.sandbox.ok(&["recipe", "list"]), &["add-page(title): Add a page", "127.0"]);
    cms.write("copy.py", cms.sandbox.ok(&["recipe", "show", "add-page"]).replace('\n', "\r\n"));
    cms.sandbox.ok(&["recipe", "remove", "add-page"]);
    cms.sandbox.run(&["recipe", "show", "add-page"]).fails(78, "There is no recipe");
    cms.sandbox.run(&["recipe", "remove", "../No1/account"]).fails(2, "not a recipe's name");
    run(&cms, "copy.py", "by path", &[]).ok();
    assert_eq!(cms.saved()[1..], ["53", "by path"]);
}

#[test]
fn a_recipe_stops_at_the_step_that_does_not_hold() {
    let cms = Cms::new();
    cms.keep_committing();
    cms.show(&FORM.replace("</form>", "<button>Save</button></form>"));
    run(&cms, "add-page", "a", &[]).fails(1, "matches 2 visible elements");
    cms.show(&FORM.replace("Save<", "Publish<"));
    let stop = run(&cms, "add-page", "a", &[]).fails(1, "add-page stopped at line 6: commit(");
    assert_holds(&stop.stderr, &["nothing matches", "run add-page --from 7", "\"Publish\" [ref="]);
    assert_eq!(cms.requests("POST", "/save"), 0);
    cms.sandbox.ok(&["click", "text=Publish"]);
    assert_holds(&run(&cms, "add-page", "a", &["--from", "7"]).ok(), &["a\n"]);
    run(&cms, "add-page", "a", &[]).fails(1, "ALREADY_DONE");

    cms.show(FORM);
    let stop = run(&cms, "add-page", "taken", &[]).fails(1, "stopped at line 6");
    assert_holds(&stop.stderr, &["That title is taken", "its key stays open", "resolve No1 --key"]);
    run(&cms, "add-page", "taken", &[]).fails(1, "UNKNOWN_OUTCOME");

    // With no check of its own, and a next step that would work.
    cms.keep("twice", "click('button')\npage.click('button')");
    let before = cms.requests("POST", "/save");
    run(&cms, "twice", "taken", &[]).fails(1, "twice stopped at line 6");
    run(&cms, "twice", "vague", &[]).fails(1, "Try again later");
    run(&cms, "twice", "expired", &[]).fails(77, "twice stopped at line 6");
    assert_eq!((cms.requests("POST", "/save") - before, cms.shop.login_attempts()), (3, 1));
    cms.keep("probe", "page.click('button')");
    run(&cms, "probe", "taken", &[]).fails(1, "probe stopped at line 6");
    cms.keep("probe", "click('button')\ntolerate('is taken')");
    run(&cms, "probe", "taken", &[]).ok();

    cms.shop.expire_sessions();
    let loads = cms.requests("GET", "/new");
    run(&cms, "add-page", "b", &[]).fails(77, "no step of add-page ran");
    assert_eq!((cms.saved(), cms.requests("GET", "/new")), (vec!["a".to_owned()], loads));
}

#[test]
fn a_slow_save_is_waited_for_and_its_failure_stops_the_recipe() {
    let sandbox = Sandbox::new().with("NOVI_BROWSER_SETTLE_TIMEOUT_MS", "300");
    let server = crate::harness::Server::new();
    let url =
        server.page("/", "<button onclick=\"fetch('/save', {method: 'POST'})\">Save</button>");
    server.route("/save", |_| {
        std::thread::sleep(Duration::from_secs(1));
        Response::html("").status(500)
    });
    let recipe = format!("goto('{url}')\nclick('button')\nclick('button')");
    std::fs::write(sandbox.path("slow.py"), recipe).unwrap();
    let stop = sandbox.run(&["run", "slow.py"]).fails(1, "slow stopped at line 2");
    assert_holds(&stop.stderr, &["Request failed: POST"]);
    assert_eq!(server.requests("POST", "/save").len(), 1);

    let code = "import os\nprint(arg('a'), arg('b', 2), arg('c', None), dict(os.environ))";
    let given = sandbox.json(&["exec", "--arg", "a=1=한", "-c", code]);
    assert_eq!(given["output"], "1=한 2 None {'a': '1=한'}");
    let code = "arg('a') + arg('b', '!')";
    assert_eq!(sandbox.json(&["exec", "--python", "--arg", "a=x", "-c", code])["output"], "x!");
    sandbox.run(&["exec", "-c", "arg('a')"]).fails(2, "Add --arg a=VALUE");
    sandbox.run(&["exec", "--arg", "a", "-c", "1"]).fails(2, "needs NAME=VALUE");
}
