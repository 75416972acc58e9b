//! Popups, background tabs, crashes, and the tabs of other sessions.

use super::{Bench, EVERYWHERE, has, lacks};
use crate::harness::wait_until;

#[test]
fn a_popup_becomes_current_and_hands_back_when_it_closes() {
    let bench = Bench::new();
    let popup = bench.serve(
        "<h1>Consent</h1><button onclick=\"opener?.postMessage('granted', '*'); \
         window.close()\">Allow</button>",
    );
    let far = bench.server.url_on("other.test", &popup);
    let markup = format!(
        "<button onclick=\"window.open('{far}', 'w', 'width=400,height=400')\">Sign in</button>\
        <a href='{popup}' target=_blank>Help</a><p id=out></p>
        <button onclick=\"const w = window.open(); setTimeout(() => w.location = '{far}', 500)\">Two steps</button>
        <button onclick=\"window.open().document.write('<h1>Written</h1>')\">Write</button>"
    );
    for place in EVERYWHERE {
        bench.open_in(
            place,
            &markup,
            "onmessage = ({data}) => setTimeout(() => $('#out').textContent = data, 600)",
        );
        has(&bench.exec("click('<Sign in>')"), &["new tab opened", "heading \"Consent\""]);
        bench.fails("click('<Help>')", "use(0)");
        has(&bench.exec("click('<Allow>')"), &["The tab closed", "granted"]);
        for (opener, heading) in
            [("Help", "Consent"), ("Two steps", "Consent"), ("Write", "Written")]
        {
            has(&bench.exec(&format!("click('<{opener}>')")), &[&format!("heading \"{heading}\"")]);
            assert_eq!(
                bench
                    .sandbox
                    .output("close_tab(); [(tab['index'], tab['current']) for tab in pages()]"),
                "[(0, True)]"
            );
        }
    }
}

#[test]
fn a_tab_in_the_background_works_as_one_in_front() {
    let bench = Bench::new();
    bench.open(
        "<button onclick=\"requestAnimationFrame(() => setTimeout(() => note(this.textContent = \
        document.visibilityState), 50))\">Go</button>",
    );
    has(
        &bench.exec(&format!("new_tab({:?})", bench.server.url(&bench.serve("<h1>Front</h1>")))),
        &["Front"],
    );
    has(&bench.ok(&["pages"]), &["0: [", "1 (current): ["]);
    has(&bench.exec("use(0); print(click('<Go>')); shot('back.png')"), &["visible", "back.png"]);
    bench.noted(&["visible"]);
    bench.try_exec("use(5)").fails(2, "no tab 5");
    bench.exec(DRAW_100_FRAMES);
}

/// A tab that Chrome holds to a frame a second would run out of time.
const DRAW_100_FRAMES: &str = "page.evaluate('''(function draw(frame) {
    document.body.append(` Frame ${frame}`);
    if (frame < 100) requestAnimationFrame(() => draw(frame + 1));
})(1)'''); wait(text='Frame 100', timeout=60)";

#[test]
fn another_sessions_tab_is_taken_only_by_force() {
    let bench = Bench::new();
    bench.ok(&[
        "add",
        "team",
        "--site",
        "Team",
        "--check",
        &bench.server.url("/after?ms=0"),
        "--signed-out",
        "/login",
    ]);
    let inner = bench
        .server
        .url_on("other.test", &bench.serve("<button onclick=\"note('inner')\">Inner</button>"));
    let url = bench.server.url(&bench.serve(&format!(
        "<title>Draft</title><input aria-label=Text><iframe src='{inner}'></iframe>"
    )));
    let as_other = |code: &str| bench.ok(&["exec", "team", "--session", "other", "-c", code]);
    as_other(&format!("goto({url:?}); fill('input', 'theirs')"));
    has(&bench.ok(&["pages", "-p", "team"]), &["1 (another session's): [", "Draft"]);
    as_other(DRAW_100_FRAMES);
    bench.fails("use(1)", "belongs to another session");
    has(&bench.exec("use(1, force=True)"), &["theirs", "Inner"]);
    bench.exec("click('<Inner>')");
    bench.noted(&["inner"]);
    let theirs = as_other("snap()");
    has(&theirs, &["taken by another session"]);
    has(&bench.exec("snap()"), &["theirs"]);
    lacks(&theirs, &["theirs"]);
}

#[test]
fn a_crashed_tab_is_rebuilt_with_a_notice_and_no_form_is_sent_twice() {
    let bench = Bench::new();
    let crash = || {
        let renderers = || {
            bench
                .sandbox
                .processes()
                .into_iter()
                .filter(|(_, line)| {
                    line.contains("--type=renderer") && !line.contains("--extension-process")
                })
                .map(|(pid, _)| pid)
        };
        let doomed: Vec<u32> = renderers().collect();
        assert!(!doomed.is_empty());
        for pid in &doomed {
            bench.sandbox.program("kill").args(["-KILL", &pid.to_string()]).status().unwrap();
        }
        wait_until("the renderers are gone", || renderers().all(|pid| !doomed.contains(&pid)));
    };
    bench.server.route("/order", |_| crate::harness::Response::html("<h1>Thanks</h1>"));
    bench.open("<form method=post action=/order><button>Order</button></form>");
    let old = bench.ref_of("Order");
    bench.exec("viewport(500, 400)");
    crash();
    has(&bench.ok(&["snap"]), &["crashed and was opened again", "button \"Order\""]);
    bench.fails(&format!("click('{old}')"), "is stale");
    has(&bench.exec("page.evaluate('[innerWidth, innerHeight]')"), &["[500, 400]"]);
    bench.exec("click('text=Order')");
    crash();
    has(&bench.ok(&["snap"]), &["never sent twice"]);

    // A script that has typed into the page must not go on in the fresh one.
    bench.open("<form method=post action=/order><input name=amount><button>Order</button></form>");
    let script = "fill('input', '5'); open('typed', 'w')\nwhile not open('typed').read(): \
         pass\nclick('button')";
    let caller = bench.sandbox.start(&["exec", "-c", script]);
    wait_until("the script has typed", || bench.sandbox.path("typed").exists());
    crash();
    std::fs::write(bench.sandbox.path("typed"), "go on").unwrap();
    caller.finish().fails(1, "The tab crashed after this call had sent it input");
    assert_eq!(bench.server.requests("POST", "/order").len(), 1);
}

#[test]
fn a_discarded_tab_is_rebuilt_with_a_notice() {
    let sandbox = crate::harness::Sandbox::new();
    let extension = sandbox.path("discarder");
    std::fs::create_dir(&extension).unwrap();
    let manifest = r#"{"manifest_version": 3, "name": "Discarder", "version": "1", "permissions": ["tabs"], "background": {"service_worker": "main.js"}}"#;
    let discard = "chrome.tabs.onUpdated.addListener(async (id, {title}, {url}) => {
        if (title !== 'Front') return;
        const [tab] = await chrome.tabs.query({title: 'Behind'});
        const {discarded} = await chrome.tabs.discard(tab.id);
        fetch(new URL('/note', url), {method: 'POST', mode: 'no-cors', body: 'discarded ' + discarded});
    });";
    std::fs::write(extension.join("manifest.json"), manifest).unwrap();
    std::fs::write(extension.join("main.js"), discard).unwrap();
    let flags =
        format!("{} --load-extension={}", crate::harness::LOOPBACK_ONLY, extension.display());
    let bench = Bench::of(
        sandbox.with("NOVI_BROWSER_CHROME_ARGS", flags).with("NOVI_BROWSER_PROFILE", "team"),
    );
    bench.ok(&[
        "add",
        "team",
        "--site",
        "Team",
        "--check",
        &bench.server.url("/after?ms=0"),
        "--signed-out",
        "/login",
    ]);
    // An extension does not see the guest's tabs.
    bench.ok(&["exec", "team", "-c", "1"]);
    bench.open("<title>Behind</title><button onclick=\"note('clicked')\">Go</button>");
    bench.ok(&[
        "goto",
        &bench.server.url(&bench.serve("<title>Front</title>")),
        "--session",
        "other",
    ]);
    wait_until("the tab is discarded", || bench.notes() == ["discarded true"]);
    has(&bench.exec("click('text=Go')"), &["was opened again"]);
    bench.noted(&["clicked"]);
}

#[test]
fn chromes_own_bubbles_never_cover_the_page() {
    let (sandbox, _display) = crate::harness::with_display(crate::harness::Sandbox::new());
    let bench = Bench::of(sandbox.with("NOVI_BROWSER_HEADED", "1"));
    bench.ok(&[
        "add",
        "team",
        "--site",
        "Team",
        "--check",
        &bench.server.url("/after?ms=0"),
        "--signed-out",
        "/login",
    ]);
    let french =
        "Bienvenue dans votre espace personnel, où vous retrouverez toutes vos commandes. "
            .repeat(20);
    let welcome =
        bench.serve(&format!("<html lang=fr style='background:#0f0;color:#0f0'><p>{french}"));
    let form = bench.serve(&format!(
        "<form method=post action={welcome}><input name=user>\
        <input name=password type=password><button>Go</button></form>"
    ));
    let sign_in =
        "fill_form({'[name=user]': 'ann', '[name=password]': 'long enough 1'}, submit='button')";
    // A bubble comes within a moment of the sign-in, and nothing tells that it has not.
    bench.ok(&[
        "exec",
        "team",
        "-c",
        &format!("goto({:?}); {sign_in}; wait(seconds=2)", bench.server.url(&form)),
    ]);
    wait_until("the screen shows the page, and nothing over it", || {
        let screen = std::fs::read(bench.sandbox.path("Xvfb_screen0")).unwrap();
        let pixels = screen[screen.len() - 1440 * 900 * 4..].chunks(4).enumerate();
        let green: Vec<_> = pixels
            .filter(|(_, pixel)| pixel[..3] == [0, 255, 0])
            .map(|(at, _)| (at % 1440, at / 1440))
            .collect();
        let span = |of: fn(&(usize, usize)) -> usize| {
            green.iter().map(of).max().unwrap_or(0) + 1 - green.iter().map(of).min().unwrap_or(0)
        };
        // The page's corners are rounded.
        green.len() > 500_000 && span(|at| at.0) * span(|at| at.1) - green.len() < 500
    });
}
