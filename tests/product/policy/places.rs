//! `domains` and `files`.

use super::*;
use std::os::unix::fs::symlink;

#[test]
fn no_request_leaves_the_domains_however_a_tab_is_sent_there() {
    let (server, sandbox) = (Server::new(), Sandbox::new());
    server.page("/away", "<h1>Away</h1>");
    server.page("/embedded", "<h1>Embedded</h1>");
    server.page("/near", "<h1>Near</h1>");
    let (away, embedded) =
        (server.url_on("other.test", "/away"), server.url_on("other.test", "/embedded"));
    let target = away.clone();
    server
        .route("/hop", |_| Response::redirect("/hop2"))
        .route("/hop2", move |_| Response::redirect(&target));
    server.page(
        "/",
        &format!(
            "<h1>Home</h1><a id=link href={away} style='position: fixed; left: 600px; top: 300px; padding: 30px'>Link</a>
            <a id=hop href=/hop>Hop</a><a id=blank target=_blank href={away}>Blank</a>
            <a id=blankhop target=_blank href=/hop>Blank hop</a><a id=near target=_blank href=/near>Near</a>
            <button id=popup onclick=\"window.open('{away}')\">Popup</button>
            <button id=script onclick=\"location = '{away}'\">Script</button>
            <form action={away} method=post><input id=field></form><iframe src={embedded}></iframe>"
        ),
    );
    let home = server.url_on("www.shop.test", "/");
    // The tab is there before the policy is.
    sandbox.ok(&["goto", &home]);
    set_policy(&sandbox, json!({ "domains": ["shop.test"] }));
    assert_holds(&sandbox.ok(&["goto", &home]), &["Home", "Embedded"]);

    for way in [
        &format!("goto({away:?})"),
        "goto('/hop')",
        "page.goto('/hop')",
        &format!("download({away:?})"),
        "goto('data:text/html,x')",
    ] {
        refused(&sandbox, way, "outside the policy's domains (shop.test)");
    }
    for way in [
        "click('#link')",
        "page.get_by_text('Link').click()",
        "page.mouse.click(640, 340)",
        "press('Enter', '#link')",
        "press('Enter', '#field')",
        "click('#hop')",
        "click('#script')",
        "click('#popup')",
        "click('#blank')",
        "click('#blankhop')",
        "click('#link', modifiers=['ControlOrMeta'])",
        "click('#hop', button='middle')",
        "click('#hop', modifiers=['Shift'])",
    ] {
        let mut said = sandbox.exec(way);
        wait_until(&format!("{way} is reported"), || {
            said += &sandbox.exec("print(len(ctx.pages), page.url)");
            said.contains("outside the policy's domains")
                || !server.requests("GET", "/away").is_empty()
        });
        assert_eq!(
            server.requests("GET", "/away").len() + server.requests("POST", "/away").len(),
            0,
            "{way}"
        );
        assert_eq!(sandbox.output("print(len(ctx.pages), page.url)"), format!("1 {home}"), "{way}");
    }
    assert_holds(&sandbox.exec("click('#near')"), &["/near]"]);

    set_policy(&sandbox, json!({ "domains": "any" }));
    assert_holds(&sandbox.ok(&["goto", "/hop"]), &["Away"]);
}

#[test]
fn sites_stand_for_their_hosts_and_their_login_hosts() {
    let (server, sandbox) = (Server::new(), Sandbox::new());
    server.page("/", "<h1>Here</h1>");
    let [shop, login, other] =
        ["shop.test", "login.test", "other.test"].map(|host| server.url_on(host, "/"));
    let site =
        ["--check", &shop, "--signed-out", "/in", "--login-url", &login, "--password-field", "#p"];
    sandbox.ok(&[&["add", "No1", "--site", "Shop"], &site[..]].concat());
    sandbox.ok(&["policy", "--preset", "strict"]);
    sandbox.ok(&["exec", "No1", "-c", &format!("goto({shop:?}); goto({login:?})")]);
    refused(&sandbox, &format!("new_tab({other:?})"), "(login.test, shop.test)");
    assert!(
        server.requests("GET", "/").iter().all(|seen| !seen.header("host").starts_with("other"))
    );
}

#[test]
fn paths_outside_the_free_folders_fall_under_files() {
    let (server, sandbox) = (Server::new(), Sandbox::new());
    let outside = sandbox.path("../user").canonicalize().unwrap();
    fs::write(outside.join("diary.txt"), "dear diary").unwrap();
    fs::write(sandbox.path(".env"), "dear diary").unwrap();
    symlink(outside.join("diary.txt"), sandbox.path("link.txt")).unwrap();
    server.route("/data", |_| Response::new("text/plain", "data"));
    sandbox.ok(&["goto", &server.page("/", "<input type=file onchange=\"fetch('/uploaded')\">")]);
    sandbox.exec(
        "open('a.txt', 'w').write('a'); open('../tmp/b.txt', 'w').write('b'); \
         open(download('/data')).read()",
    );

    let show = format!("goto('file://{}/diary.txt')", outside.display());
    let ways = [
        "open('../user/diary.txt').read()",
        "open('link.txt').read()",
        "open('.env').read()",
        "open('../user/new.txt', 'w')",
        "upload('input', 'link.txt')",
        "fill_form({'input': '../user/diary.txt'})",
        "page.set_input_files('input', '.env')",
        "shot('../user/new.png')",
        "page.screenshot(path='../user/new.png')",
        "pdf('../user/new.pdf')",
        "evidence('../user/new')",
        "download('/data', '../user/new.txt')",
        &show,
    ];
    ways.iter().for_each(|way| drop(asks(&sandbox, way, "the file")));
    set_policy(&sandbox, json!({ "files": "deny" }));
    ways.iter().for_each(|way| refused(&sandbox, way, "files: deny"));
    let made = |name: &str| outside.join(name).exists();
    assert!(
        !["new", "new.txt", "new.png", "new.pdf"].into_iter().any(made)
            && server.requests("GET", "/uploaded").is_empty()
    );

    // The user's home is not free for being the caller's folder.
    let mut from_home = sandbox.command(&["exec", "-c", "open('diary.txt')"]);
    crate::harness::Started::new(from_home.current_dir(&outside)).finish().fails(1, "files: deny");
    set_policy(&sandbox, json!({ "files": "deny", "file_roots": ["~"] }));
    assert_eq!(sandbox.output("open('link.txt').read()"), "dear diary");

    set_policy(&sandbox, json!({}));
    assert_eq!(allow(&sandbox, &asks(&sandbox, ways[1], "user/diary.txt")), "dear diary");
    assert_eq!(
        allow(&sandbox, &asks(&sandbox, &format!("{show}; text()"), "user/diary.txt")),
        "dear diary"
    );
}

#[test]
fn no_page_shows_the_data_home() {
    let sandbox = Sandbox::new();
    set_policy(&sandbox, json!({ "files": "allow" }));
    let (home, work) =
        (sandbox.home().display().to_string(), sandbox.path("").display().to_string());
    fs::write(sandbox.home().join("private.txt"), "the private word").unwrap();
    fs::write(sandbox.home().join("private.js"), "document.title = 'the private word'").unwrap();
    fs::write(sandbox.home().join("private.bin"), "\0the private word").unwrap();
    fs::write(sandbox.path("free.txt"), "a free word").unwrap();
    symlink(sandbox.home(), sandbox.path("door")).unwrap();
    let private = format!("file://{home}/private.txt");
    let markup = format!(
        "<h1>Local</h1><iframe src=free.txt></iframe><iframe src={private}></iframe><object data={private}></object>
        <script src=door/private.js></script><a id=link href={private}>Link</a>
        <a id=blank target=_blank href=door/private.txt>Blank</a><a id=source href=view-source:{private}>Source</a>
        <a id=data href=door/private.bin>Data</a><a id=save download href={private}>Save</a>\
        <button id=popup onclick=\"window.open('{private}')\">Popup</button>"
    );
    fs::write(sandbox.path("page.html"), markup).unwrap();
    for url in [
        &private,
        &format!("FILE:{home}/"),
        &format!("file://{work}door/private.txt"),
        &format!("file://{work}%2e%2e/home/private.txt"),
        &format!("file://{work}..\\home\\private.txt"),
        &format!("file://{work}../ho\tme/private.txt"),
    ] {
        refused(&sandbox, &format!("goto({url:?})"), "data home");
    }
    sandbox.run(&["goto", &format!("view-source:{private}")]).fails(2, "not an address");

    let mut said = sandbox.ok(&["goto", &format!("file://{work}page.html")]);
    assert_holds(&said, &["Local", "a free word", "Blocked by the policy"]);
    for way in [
        "click('#link')",
        "click('#blank')",
        "click('#source')",
        "click('#save')",
        "click('#popup')",
        "click('#link', modifiers=['Alt'])",
        "click('#data', button='middle')",
        "click('#link', button='middle')",
    ] {
        said += &sandbox
            .exec(&format!("use(0); {way}; print([it.inner_text('body') for it in ctx.pages])"));
    }
    wait_until("the last tab has opened", || sandbox.ok(&["pages"]).contains("private.txt"));
    refused(
        &sandbox,
        "use([it['index'] for it in pages() if 'private.txt' in it['url']][0])",
        "cannot be taken",
    );
    let downloads =
        || fs::read_dir(sandbox.home().join("-/downloads")).into_iter().flatten().count();
    wait_until("no copy is left", || downloads() == 0);
    assert!(!said.contains("private word") && !said.contains("Downloaded"), "{said}");
    refused(&sandbox, "open('door/policy.json', 'w')", "data home");
}

#[test]
fn a_blocked_new_tab_is_told_only_to_the_session_that_opened_it() {
    let (server, sandbox) = (Server::new(), Sandbox::new());
    let (release, released) = std::sync::mpsc::channel::<()>();
    let released = std::sync::Mutex::new(released);
    let away = server.url_on("other.test", "/away");
    server.route("/hop", move |_| {
        released.lock().unwrap().recv().unwrap();
        Response::redirect(&away)
    });
    server.page("/", "<a href=/hop#top>Hop</a>");
    set_policy(&sandbox, json!({ "domains": ["shop.test"] }));
    let home = server.url_on("shop.test", "/");
    sandbox.ok(&["add", "No1", "--site", "Shop", "--check", &home, "--signed-out", "/login"]);
    let run = |session, code| sandbox.ok(&["exec", "No1", "--session", session, "-c", code]);
    let goto = format!("goto({home:?})");
    run("other", &goto);
    run("opener", &goto);
    run("opener", "click('a', modifiers=['ControlOrMeta'])");
    release.send(()).unwrap();
    let mut heard = String::new();
    wait_until("the new tab is closed", || {
        let answer = run("other", "len(pages())");
        heard += &answer;
        answer.lines().any(|line| line == "2")
    });
    heard += &run("other", "1");
    assert!(!heard.contains("domains"), "{heard}");
    assert_holds(&run("opener", "1"), &["outside the policy's domains"]);
}
