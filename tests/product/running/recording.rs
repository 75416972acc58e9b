//! Saving a session's steps as a recipe, and replaying that on a page that has changed.

use super::Cms;
use crate::harness::{Ran, Response, assert_holds, ref_of};

/// Ids and classes differ with `build`.
fn list(build: u32, names: &[&str]) -> String {
    let rows = names.iter().enumerate().map(|(at, name)| {
        let name = name.replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;");
        format!(
            "<tr class=css-{build}x{at}><td>{name}<td><form method=post action=/archive>\
             <input type=hidden name=name value=\"{name}\">\
             <button id=':r{build}{at}:' class=sc-{build}ab>Archive</button></form>"
        )
    });
    format!("<meta charset=utf-8><table><tr><th>Name<th>Action{}</table>", String::from_iter(rows))
}

impl Cms {
    fn run(&self, recipe: &str, argument: &str) -> Ran {
        self.sandbox.run(&["run", "No1", recipe, "--arg", argument])
    }

    fn step(&self, code: &str) -> String {
        self.sandbox.ok(&["exec", "No1", "--session", "author", "-c", code])
    }

    fn save(&self, recipe: &str, argument: &str) -> Ran {
        let session = ["-p", "No1", "--session", "author"];
        self.sandbox.run(&[&["recipe", "save", recipe, "--arg", argument][..], &session].concat())
    }
}

#[test]
fn steps_done_with_refs_replay_with_other_values() {
    let cms = Cms::new();
    let view = cms.step(&format!("goto('{}'); snap()", cms.shop.url("/new")));
    cms.step(&format!("fill('{}', 'Week 52'); snap()", ref_of(&view, "textbox")));
    let key = "fingerprint('anything')";
    cms.step(&format!("commit('{}', {key}); done({key})", ref_of(&view, "button")));
    cms.step("text('h1')");
    cms.save("add-page", "title=Week 99").fails(2, "Week 99");
    cms.save("add-page", "title=Week 52").ok();
    let code = cms.sandbox.ok(&["recipe", "show", "add-page"]);
    assert_holds(&code, &["arg('title')", "role=button \"Save\"", "Page created"]);
    assert!(!code.contains("snap(") && !code.contains("anything"), "{code}");

    cms.sandbox.ok(&["close", "No1"]);
    let title = "주간 '53' \"a\" \\ >> {b}";
    assert_holds(&cms.run("add-page", &format!("title={title}")).ok(), &[title]);
    cms.run("add-page", &format!("title={title}")).fails(1, "ALREADY_DONE");
    cms.run("add-page", "title=taken").fails(1, "That title is taken");
    assert_eq!(cms.saved(), ["Week 52", title]);
}

#[test]
fn a_script_that_was_tried_with_arguments_is_saved_as_it_is() {
    let cms = Cms::new();
    let code = format!(
        "goto('{}')\nfill('label=Title', arg('title'))\nclick('text=Save')\nwait(text='Page created')",
        cms.shop.url("/new")
    );
    cms.sandbox.ok(&["exec", "No1", "--arg", "title=Tried", "-c", &code]);
    cms.step(&format!("save_recipe('by-hand', code={code:?})"));
    assert_holds(&cms.sandbox.ok(&["recipe", "show", "by-hand"]), &[code.trim()]);
    cms.run("by-hand", "title=Saved").ok();
    assert_eq!(cms.saved(), ["Tried", "Saved"]);
}

#[test]
fn a_row_is_found_by_its_text_whatever_its_place_and_ids() {
    let cms = Cms::new();
    let server = &cms.shop.server;
    server.route("/archive", |_| Response::html("<p role=status>Archived</p>"));
    let archived = || {
        let requests = server.requests("POST", "/archive");
        Vec::from_iter(requests.iter().filter_map(|request| request.field("name")))
    };
    cms.show(&list(1, &["Ann", "Bob", "Cy"]));
    let view = cms.step(&format!("goto('{}'); snap()", cms.shop.url("/new")));
    cms.step(&format!("click('{}')", ref_of(&view, "Bob")));
    cms.save("archive", "name=Bob").ok();

    let odd = ["김 \"O'Neil\" \\ >> x", "a/b[1]=<c>"];
    cms.show(&list(2, &["Annabel", odd[1], "Bob", odd[0], "Ann", "Twin", "Twin"]));
    for name in ["Ann", odd[0], odd[1]] {
        cms.run("archive", &format!("name={name}")).ok();
    }
    cms.run("archive", "name=Twin").fails(1, "matches 2");
    cms.run("archive", "name=Anna").fails(1, "nothing matches");
    assert_eq!(archived(), ["Bob", "Ann", odd[0], odd[1]]);
}

#[test]
fn frames_popups_dialogs_and_files_are_recorded_and_a_password_is_not() {
    let cms = Cms::new();
    let server = &cms.shop.server;
    server.route("/note", |_| Response::html(""));
    server.route("/report.csv", |_| {
        Response::new("text/csv", "a,b").header("Content-Disposition", "attachment")
    });
    let note = "<meta charset=utf-8><script>function note(what) { const r = new XMLHttpRequest(); \
        r.open('POST', '/note', false); r.send(what); }</script>";
    server.page(
        "/inner",
        &format!("{note}<label>Memo <textarea onchange='note(value)'></textarea></label>"),
    );
    server.page("/popup", &format!("{note}<button onclick=\"note('agreed')\">Agree</button>"));
    cms.show(&format!(
        "{note}<iframe title=Editor src='{}'></iframe><label>Memo <input></label>\
         <button onclick=\"window.open('/popup')\">Terms</button><a href=/report.csv>Report</a>\
         <label>File <input type=file onchange='note(files[0].name)'></label>\
         <label>Password <input type=password onchange='note(value)'></label>\
         <button onclick=\"note(confirm('Sure?'))\">Send</button>",
        server.url_on("other.test", "/inner")
    ));
    cms.write("a.txt", "a");
    let view = cms.step(&format!("goto('{}'); snap()", cms.shop.url("/new")));
    let at = |label| ref_of(&view, label);
    cms.step(&format!("fill('{}', 'first'); press('Tab')", at("  - textbox \"Memo\"")));
    let popup = cms.step(&format!("click('{}')", at("Terms")));
    cms.step(&format!("click('{}'); close_tab()", ref_of(&popup, "Agree")));
    cms.step(&format!("upload('{}', 'a.txt'); download('{}', 'r.csv')", at("File"), at("Report")));
    cms.step(&format!("click('{}')", at("Send")));
    cms.step("dialog(True)");
    cms.save("all", "memo=first").ok();

    std::fs::remove_file(cms.sandbox.path("r.csv")).unwrap();
    cms.run("all", "memo=two\nlines").ok();
    let notes = Vec::from_iter(server.requests("POST", "/note").into_iter().map(|it| it.body));
    assert_eq!(notes[..4], ["first", "agreed", "a.txt", "true"]);
    assert_eq!(notes[4..], ["two\nlines", "agreed", "a.txt", "true"]);
    assert!(cms.sandbox.path("r.csv").exists());

    cms.step(&format!("fill('{}', 'hunter2hunter2')", at("Password")));
    cms.step("press('Tab')");
    assert_holds(&cms.save("login", "memo=first").ok(), &["secret set login-password --origin"]);
    let written = cms.sandbox.ok(&["recipe", "show", "login"]) + &cms.step("history()");
    assert!(written.contains("secret(") && !written.contains("hunter2"), "{written}");
    let set = ["secret", "set", "login-password", "--origin", &cms.shop.url("")];
    cms.sandbox.run_with_input(&set, b"another-password").ok();
    cms.run("login", "memo=third").ok();
    assert_eq!(server.requests("POST", "/note").last().unwrap().body, "another-password");
}

#[test]
fn a_message_that_is_gone_before_its_step_ends_is_not_checked_for() {
    let cms = Cms::new();
    cms.show(
        "<label>Title <input oninput=\"said.textContent = 'Keep typing'\"></label>\
         <button onclick=\"said.textContent = 'All saved'\">Save</button><p id=said role=status>",
    );
    let url = cms.shop.url("/new");
    cms.step(&format!("goto('{url}'); fill_form({{'input': 'Week 52'}}, submit='button')"));
    cms.save("note", "title=Week 52").ok();
    let code = cms.sandbox.ok(&["recipe", "show", "note"]);
    assert!(code.contains("All saved") && !code.contains("Keep typing"), "{code}");
    cms.run("note", "title=Week 53").ok();
}
