//! Emulation, permissions, the clipboard and init scripts, by what the server and the page saw.

use super::{Bench, Place, has, lacks};
use crate::harness::{Request, Response, Sandbox, wait_until};
use crate::policy::set_policy;
use novi_browser::sys::process;
use serde_json::json;

/// Notes what its first script finds.
const PROBE: &str = "<meta name=viewport content='width=device-width'><script>note([
    screen.width, devicePixelRatio, navigator.maxTouchPoints, navigator.userAgentData?.mobile ?? '',
    matchMedia('(prefers-color-scheme: dark)').matches, matchMedia('(pointer: coarse)').matches,
    navigator.language, (1.5).toLocaleString(), new Date(0).getHours(), window.early].join(' '))
    </script>";
const EMULATE: &str = "emulate('Pixel 7', color_scheme='dark', locale='de_DE', \
    timezone='asia/seoul'); init_script('window.early = \"early\"')";

fn last_request(bench: &Bench, path: &str) -> Request {
    bench.server.requests("GET", path).pop().unwrap()
}

#[test]
fn settings_reach_popups_and_frames_outlive_a_crash_and_leave_other_sessions_alone() {
    let bench = Bench::as_it_is(Sandbox::new().with("TZ", "UTC"));
    let (frame, popup) = (bench.serve(PROBE), bench.serve(PROBE));
    let [frame_url, popup_url] = [&frame, &popup].map(|at| bench.server.url_on("localhost", at));
    let top = bench.serve(&format!(
        "{PROBE}<iframe src={frame_url}></iframe><button onclick=\"window.open('{popup_url}')\">Open"
    ));
    let url = bench.server.url(&top);
    let emulated = "412 2.625 5 true true true de-DE 1,5 9 early";
    let plain = "1440 1 0 false false false en-US 1.5 0 ";
    bench.ok(&["add", "No1", "--site", "Shop", "--check", &url, "--signed-out", "/login"]);
    bench.ok(&["exec", "No1", "-c", &format!("{EMULATE}; goto('{url}'); click('text=Open')")]);
    // Chrome gives a cross-site frame the real screen.
    bench.noted(&[emulated, &emulated.replace("412 2.625", "1440 1"), emulated]);
    for path in [&top, &frame, &popup] {
        let request = last_request(&bench, path);
        has(request.header("user-agent"), &["Android 14; Pixel 7", "Mobile"]);
        assert_eq!(request.header("accept-language"), "de-DE,de;q=0.9", "{path}");
        assert_eq!(request.header("sec-ch-ua-mobile"), "?1", "{path}");
    }

    bench.ok(&["goto", "-p", "No1", &url, "--session", "other"]);
    assert_eq!(bench.notes()[0], plain);
    lacks(last_request(&bench, &top).header("user-agent"), &["Android", "Headless"]);

    for (bad, advice) in [
        ("'Nokia 3310'", "iPhone 15, "),
        ("locale='german'", "en-GB"),
        ("locale='xx-YY'", "en-GB"),
        ("timezone='Seoul'", "Did you mean Asia/Seoul?"),
        ("timezone='+09:00'", "Europe/Berlin"),
        ("network='5g'", "3g, slow-4g, 4g"),
        ("geolocation=(127, 37)", "-90 to 90"),
        ("viewport=(1, 1)", "100 to 10,000"),
        ("user_agent='a\\nb: c'", "one line"),
    ] {
        let code = format!("emulate({bad}, color_scheme='light', reset=True)");
        bench.try_exec(&code).fails(2, advice);
    }
    bench.try_exec("init_script('if (')").fails(2, "SyntaxError");

    let worker = bench.sandbox.worker_pid("No1");
    process::kill(bench.sandbox.browser_pid("No1"));
    wait_until("the worker has gone", || {
        bench.sandbox.processes().iter().all(|(pid, _)| *pid != worker)
    });
    let ran = bench.run(&["emulate"]);
    has(&(ran.stdout + &ran.stderr), &["Pixel 7", "Asia/Seoul", "emulation; init scripts"]);
    bench.noted(&[emulated]);

    bench.exec("emulate(reset=True); init_script(reset=True); reload()");
    bench.noted(&[plain]);
    let request = last_request(&bench, &popup);
    assert_eq!(request.header("sec-ch-ua-mobile"), "?0");
    has(request.header("accept-language"), &["en-US"]);

    // A profile's sessions share its permissions, until the one that granted them ends.
    let state =
        "page.evaluate(\"navigator.permissions.query({name: 'camera'}).then(p => p.state)\")";
    bench.ok(&["goto", "-p", "No1", &popup_url, "--session", "other"]);
    has(&bench.exec("grant('camera')"), &["every tab of this profile"]);
    has(&bench.ok(&["exec", "-c", state, "--session", "other"]), &["granted"]);
    bench.ok(&["close"]);
    has(&bench.ok(&["exec", "-c", state, "--session", "other"]), &["prompt"]);

    set_policy(&bench.sandbox, json!({"javascript": "deny"}));
    bench.fails("init_script('window.early = 1')", "javascript: deny");
    bench.fails("ctx.add_init_script('window.early = 1')", "javascript: deny");
}

#[test]
fn a_permission_reaches_a_popup_and_its_frame_after_a_kill_and_under_the_strict_policy() {
    let bench = Bench::as_it_is(Sandbox::new());
    let ask = |place: &str| {
        format!(
            "<button onclick=\"navigator.permissions.query({{name: 'camera'}})\
             .then(found => note('{place} ' + found.state))\">Ask the {place}</button>"
        )
    };
    let frame = bench.server.url_on("localhost", &bench.serve(&ask("frame")));
    let popup = bench.serve(&format!("{}<iframe allow=camera src={frame}></iframe>", ask("popup")));
    bench.open(&format!("{}<a href={popup} target=_blank>Open</a>", ask("page")));
    bench.ok(&["policy", "--preset", "strict"]);
    bench.exec("click('button'); grant('camera'); emulate(color_scheme='dark'); clipboard('x')");
    bench.exec("click('button')");
    bench.noted(&["page prompt", "page granted"]);

    // The strict policy lets the guest load no page, so it would keep this one from coming back.
    bench.ok(&["policy", "--preset", "default"]);
    process::kill(bench.sandbox.worker_pid("-"));
    bench.exec("click('button'); click('text=Open')");
    bench.exec("click('<Ask the popup>'); click('<Ask the frame>')");
    bench.noted(&["page granted", "popup granted", "frame granted"]);
}

#[test]
fn clicks_on_a_phone_are_taps_wherever_the_target_is() {
    let bench = Bench::new();
    bench.ok(&["emulate", "iphone 15"]);
    let button = "<button id=go>Go</button><p id=out></p>";
    let script = "for (const type of ['touchstart', 'click']) $('#go').addEventListener(type, \
        (event) => note(type + (event.pointerType ?? '')));
        $('#go').addEventListener('click', () => $('#out').textContent = 'Tapped')";
    let too_wide = format!(
        "<meta name=viewport content='width=device-width,initial-scale=1'>\
         <div style='width:1500px;padding-top:900px;text-align:right'>{button}</div>"
    );
    for (place, markup) in
        [(Place::Page, button), (Place::Page, &too_wide), (Place::CrossSiteFrame, button)]
    {
        bench.open_in(place, markup, script);
        let answer = bench.exec("click('<Go>')");
        if place.is_frame() && super::is_chromium_150() {
            has(&answer, &["no click has followed"]);
            bench.noted(&["touchstart"]);
            has(&bench.exec("press('Enter', '<Go>')"), &["Tapped"]);
            bench.noted(&["click"]);
            continue;
        }
        has(&answer, &["Tapped"]);
        bench.noted(&["touchstart", "clicktouch"]);
    }
    bench.exec("emulate('desktop'); click('<Go>')");
    bench.noted(&["clickmouse"]);
    bench.fails("page.tap('#go')", "no touch screen");
}

#[test]
fn the_page_gets_its_position_network_permissions_and_clipboard() {
    let bench = Bench::as_it_is(Sandbox::new());
    bench.server.route("/api", |_| Response::new("text/plain", "up"));
    let url = bench.server.url(&bench.serve(
        "<input><button onclick=\"navigator.clipboard.writeText('from the page')\">Copy</button>",
    ));
    let position = "page.evaluate('new Promise(say => navigator.geolocation.getCurrentPosition(\
        at => say(at.coords.latitude), error => say(error.message)))')";
    if super::is_headless_shell() {
        bench.exec(&format!("goto('{url}'); grant('clipboard-write')"));
    }
    let output = bench.sandbox.output(&format!(
        "emulate(geolocation=(37.5, 127), reduced_motion=True, media='print')
goto('{url}')
print({position})
print(page.evaluate('matchMedia(\"print and (prefers-reduced-motion)\").matches'))
ask = \"fetch('/api').then(r => r.text(), () => 'down ' + navigator.onLine)\"
ctx.set_offline(True)
print(page.evaluate(ask))
emulate(offline=False, network='Fast 4G', cpu=2, media='default')
print(page.evaluate(ask), page.evaluate('navigator.connection.downlink < 10'))
print(page.evaluate('Notification.permission') == 'granted')
grant('notifications')
print(page.evaluate(\"navigator.permissions.query({{name: 'notifications'}}).then(p => p.state)\"))
clipboard('가을\\n\"x\"')
print(repr(clipboard()))
clipboard('pasted')
press('Control+v', 'input')
print(text('input'))
click('text=Copy')
print(clipboard(), len(pages()))"
    ));
    let lines = ["37.5", "True", "down false", "up True", "False", "granted"];
    let clipboard = ["'가을\\n\"x\"'", "pasted", "from the page 1"];
    assert_eq!(output.lines().collect::<Vec<_>>(), [&lines[..], &clipboard].concat());
    assert_eq!(bench.server.requests("GET", "/api").len(), 1);
    bench.try_exec("grant('notifications', 'everything')").fails(2, "The permissions are");

    // A program's options last until it closes its context.
    let probe = bench.server.url(&bench.serve(PROBE));
    bench.exec(&format!(
        "emulate(reset=True)
with sync_playwright() as p:
    context = p.chromium.launch().new_context(**p.devices['Pixel 7'], locale='de-DE',
        timezone_id='Asia/Seoul')
    context.add_init_script('() => {{ window.early = \"early\" }}')
    tab = context.new_page()
    tab.emulate_media(color_scheme='dark')
    tab.goto('{probe}')
reload()"
    ));
    let notes = bench.notes();
    assert_eq!(notes[0], "412 2.625 5 true true true de-DE 1,5 9 early");
    has(&notes[1], &["1440 1 0 false false false en-US 1.5"]);
    lacks(&notes[1], &["early"]);
}
