//! A real application: the Django admin, whose session ends when the browser closes.

use crate::harness::shop::{PASSWORD, USER};
use crate::harness::{Sandbox, Started, assert_holds, python, ref_of, wait_until};
use serde_json::{Value, json};
use std::io::Write;
use std::process::Stdio;

struct Django {
    address: String,
    _server: Started,
}

impl Django {
    /// Also registers it as the site `Admin` of `No1`.
    fn start(sandbox: &Sandbox) -> Self {
        let mut server = python(sandbox, "django_admin.py", &[USER, PASSWORD]);
        let address = server.first_line();
        sandbox.ok(&[
            "add",
            "No1",
            "--site",
            "Admin",
            "--check",
            &format!("{address}/admin/"),
            "--signed-out",
            "/login",
        ]);
        Self { address, _server: server }
    }

    fn save_login(&self, sandbox: &Sandbox) {
        let url = format!("{}/admin/login/", self.address);
        let site = [
            "add",
            "No1",
            "--site",
            "Admin",
            "--user",
            USER,
            "--secret",
            "admin-password",
            "--login-url",
            &url,
        ];
        sandbox.ok(&[
            &site[..],
            &["--user-field", "#id_username", "--password-field", "#id_password"],
        ]
        .concat());
    }

    fn state(&self) -> Value {
        serde_json::from_slice(
            minreq::get(format!("{}/state", self.address)).send().unwrap().as_bytes(),
        )
        .unwrap()
    }
}

#[test]
fn it_is_signed_in_to_by_refs_a_record_is_added_and_the_login_outlives_the_browser() {
    let sandbox = Sandbox::new();
    let django = Django::start(&sandbox);
    let view = sandbox.ok(&[
        "exec",
        "No1",
        "--site",
        "Admin",
        "-c",
        &format!("goto('{}/admin/'); snap()", django.address),
    ]);
    sandbox.ok(&["fill", &ref_of(&view, "textbox \"Username"), USER]);
    sandbox.ok(&["fill", &ref_of(&view, "textbox \"Password"), PASSWORD]);
    let view = sandbox.ok(&["click", &ref_of(&view, "button \"Log in")]);
    let view = sandbox.ok(&["click", &ref_of(&view, "Groups")]);
    let view = sandbox.ok(&["click", &ref_of(&view.to_lowercase(), "add group")]);
    sandbox.ok(&["fill", &ref_of(&view, "textbox \"Name"), "편집자 & co"]);
    assert_holds(
        &sandbox.ok(&["click", &ref_of(&view, "button \"Save\"")]),
        &["was added successfully"],
    );
    sandbox.ok(&["close", "No1"]);
    wait_until("no process is left", || sandbox.processes().is_empty());

    assert_holds(&sandbox.ok(&["check", "No1"]), &["Admin is READY"]);
    assert_holds(&sandbox.ok(&["snap", "--full"]), &["편집자 & co"]);
    assert_eq!(django.state(), json!({"attempts": ["accepted"], "groups": ["편집자 & co"]}));
}

fn check_saved_login(sandbox: &Sandbox, source: &str) {
    let django = Django::start(sandbox);
    django.save_login(sandbox);
    assert_eq!(sandbox.json(&["secret", "list"])["secrets"][0]["source"], source);
    let answer = sandbox.ok(&["open", "No1"]);
    assert_holds(
        &answer,
        &["Admin is READY", "its saved login signed it in", "/admin/] Site administration"],
    );
    assert_eq!(django.state()["attempts"], json!(["accepted"]));
    let holders: Vec<_> = sandbox
        .files()
        .into_iter()
        .filter(|(_, bytes)| String::from_utf8_lossy(bytes).contains("battery"))
        .collect();
    assert!(
        holders.iter().all(|(path, _)| source == "file" && path.ends_with("secrets.json")),
        "{holders:?}"
    );
}

#[test]
fn a_saved_login_signs_in_from_the_environment() {
    check_saved_login(
        &Sandbox::new().with("NOVI_BROWSER_SECRET_ADMIN_PASSWORD", PASSWORD),
        "environment",
    );
}

#[test]
fn a_saved_login_signs_in_from_the_secrets_file() {
    let sandbox = Sandbox::new();
    sandbox
        .run_with_input(&["secret", "set", "admin-password"], format!("{PASSWORD}\n").as_bytes())
        .ok();
    check_saved_login(&sandbox, "file");
}

#[test]
fn a_saved_login_signs_in_from_the_keyring() {
    let sandbox = Sandbox::new();
    // With no services to start on demand, the keyring below is the only one that can answer.
    let configuration = format!(
        "<busconfig><type>session</type><listen>unix:dir={}</listen><policy \
         context='default'><allow send_destination='*'/><allow receive_sender='*'/><allow \
         own='*'/></policy></busconfig>",
        sandbox.path("").display()
    );
    std::fs::write(sandbox.path("bus.conf"), configuration).unwrap();
    let mut bus = Started::new(sandbox.program("dbus-daemon").args([
        "--config-file=bus.conf",
        "--nofork",
        "--print-address",
    ]));
    let sandbox = sandbox.with("DBUS_SESSION_BUS_ADDRESS", bus.first_line());
    let mut daemon = sandbox.program("gnome-keyring-daemon");
    let mut keyring = Started::new(
        daemon.args(["--foreground", "--unlock", "--components=secrets"]).stdin(Stdio::piped()),
    );
    keyring.child().stdin.take().unwrap().write_all(b"unlock").unwrap();
    wait_until("the keyring takes the secret", || {
        sandbox
            .run_with_input(&["secret", "set", "admin-password"], PASSWORD.as_bytes())
            .ok()
            .contains("keyring")
    });
    let listed =
        Started::new(sandbox.program("secret-tool").args(["search", "service", "novi-browser"]))
            .finish();
    assert_holds(&listed.stdout, &[PASSWORD]);
    check_saved_login(&sandbox, "keyring");
}

#[test]
fn a_wrong_password_is_tried_once_only() {
    let sandbox = Sandbox::new().with("NOVI_BROWSER_SECRET_ADMIN_PASSWORD", "not the password");
    let django = Django::start(&sandbox);
    django.save_login(&sandbox);
    sandbox.run(&["open", "No1"]).fails(77, "Please enter the correct username and password");
    sandbox.ok(&["restart", "No1"]);
    assert_holds(
        &sandbox.ok(&["exec", "--site", "Admin", "-c", "check(), login()"]),
        &["(False, False)", "was not tried"],
    );
    sandbox.run(&["login", "No1"]).fails(77, "was not tried");
    sandbox.run(&["exec", "-c", "intent('k')"]).fails(77, "was not tried");
    assert_eq!(django.state()["attempts"], json!(["refused"]));
}
