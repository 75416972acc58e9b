//! What a page can find out about the managed browser.

use crate::harness::{Outside, Response, Sandbox, Server, wait_until};
use serde_json::Value;
use std::collections::BTreeMap;

/// Every realm reports the same facts about itself. The page does so again when it is clicked, by
/// which time it has been read, typed into and given JavaScript.
const PROBE: &str = "async function probe(realm) {
    let inspected = false;
    Error.prepareStackTrace = () => { inspected = true; return ''; };
    console.debug(new Error());
    delete Error.prepareStackTrace;
    const detailed = ['architecture', 'bitness', 'formFactors', 'fullVersionList', 'model', 'platformVersion', 'uaFullVersion', 'wow64'];
    const { locale, timeZone } = Intl.DateTimeFormat().resolvedOptions();
    const facts = { inspected, webdriver: navigator.webdriver ?? false, agent: navigator.userAgent, locale, timeZone,
        languages: navigator.languages, hints: await navigator.userAgentData.getHighEntropyValues(detailed),
        globals: Reflect.ownKeys(self).map(String).sort(), marks: self.document ? Reflect.ownKeys(document).map(String) : [] };
    await fetch('/facts?realm=' + realm, { method: 'POST', body: JSON.stringify(facts) });
}";
const REALMS: [&str; 4] = ["frame", "page", "service", "worker"];

fn serve() -> (Server, String) {
    let server = Server::new();
    let script = |realm: &str| format!("{PROBE}; onmessage = () => probe('{realm}')");
    for realm in ["worker", "service"] {
        let source = script(realm);
        server.route(&format!("/{realm}.js"), move |_| {
            Response::new("text/javascript", source.clone())
        });
    }
    server.page("/frame", &format!("<button>Inner</button><script>{}</script>", script("frame")));
    let page = format!(
        "<input><button id=go>Go</button><iframe src='{}'></iframe><script>{PROBE}
        const worker = new Worker('/worker.js'); navigator.serviceWorker.register('/service.js');
        go.onclick = async () => {{ probe('page');
            for (const other of [frames[0], worker, (await navigator.serviceWorker.ready).active]) other.postMessage(1, other === frames[0] ? '*' : []); }}
        </script>",
        server.url_on("localhost", "/frame")
    );
    server.route("/", move |_| {
        Response::html(&page).header("Accept-CH", "Sec-CH-UA-Full-Version-List, Sec-CH-UA-Arch")
    });
    let url = server.url("/");
    (server, url)
}

/// By realm, with the headers that each report came with.
fn facts(server: &Server) -> BTreeMap<String, Value> {
    wait_until("every realm has reported", || {
        server.requests("POST", "/facts").len() == REALMS.len()
    });
    let read = |request: crate::harness::Request| {
        let mut facts: Value = serde_json::from_str(&request.body).unwrap();
        for name in [
            "user-agent",
            "accept-language",
            "sec-ch-ua",
            "sec-ch-ua-full-version-list",
            "sec-ch-ua-arch",
        ] {
            facts[name] = request.header(name).into();
        }
        (request.field("realm").unwrap(), facts)
    };
    server.requests("POST", "/facts").into_iter().map(read).collect()
}

#[test]
fn the_managed_browser_says_of_itself_what_one_that_nobody_drives_says() {
    let sandbox = Sandbox::new().with("TZ", "Asia/Seoul");
    let (server, url) = serve();
    sandbox.exec(&format!(
        "goto({url:?}); snap(); fill('input', 'a'); page.evaluate('1'); click('text=Inner'); \
         click('#go')"
    ));
    let ours = facts(&server);
    sandbox.ok(&["close"]);

    let (server, url) = serve();
    let outside = Outside::start(&sandbox, &[&url]);
    wait_until("the page has loaded", || {
        outside.urls() == [url.as_str()]
            && outside.evaluate(&url, "self.go && document.readyState") == "complete"
    });
    outside.evaluate(&url, "setTimeout(() => go.click())");
    let ordinary = facts(&server);

    for realm in REALMS {
        let ours = ours[realm].as_object().unwrap();
        assert_eq!([&ours["inspected"], &ours["webdriver"]], [false, false], "{realm}");
        assert_eq!(ours["timeZone"], "Asia/Seoul");
        for (fact, value) in ours {
            assert!(!value.to_string().contains("Headless"), "{realm}: {value}");
            let mut expected: Value =
                ordinary[realm][fact].to_string().replace("Headless", "").parse().unwrap();
            // A debug port sets the first. A service worker belongs to no page, so its detailed
            // hints stay blank.
            match (realm, fact.as_str()) {
                (_, "webdriver") => {}
                ("service", "hints") => assert_eq!(value["brands"], expected["brands"].take()),
                _ => assert_eq!(*value, expected, "{fact} in the {realm}"),
            }
        }
    }
    assert_eq!(outside.with_runtime_enabled(&url, "probe('inspected')"), Value::Null);
    let control = server.requests("POST", "/facts").pop().unwrap().body;
    assert!(control.contains("\"inspected\":true"), "the probe cannot see Runtime.enable");
}
