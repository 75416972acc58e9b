//! `run --each --jobs` over several leases. They run in the order of their names, and the last
//! leaves the Grid with one node.

use super::{assert_every_slot_is_free, sessions, url};
use crate::harness::{Response, Sandbox, Shop, assert_holds, wait_until};
use serde_json::Value;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

const FORM: &str = "<form method=post action=/order><label>Item <input name=item></label>\
    <input type=hidden name=token id=token><button>Pay now</button></form>\
    <script>token.value = localStorage.token</script>";

/// A profile that signed in on this machine and then moved to the Grid, and a recipe for its shop.
struct Desk {
    shop: Shop,
    sandbox: Sandbox,
    /// While it is set, the shop takes orders and does not answer them.
    is_holding: Arc<AtomicBool>,
}

impl Desk {
    fn new(rows: usize) -> Self {
        let (shop, sandbox) = Shop::signed_in();
        sandbox.exec("page.evaluate('localStorage.token = `t1`')");
        sandbox.ok(&["add", "No1", "--grid", &url()]);
        shop.server.page("/new", FORM);
        let is_holding = Arc::new(AtomicBool::new(false));
        let holding = is_holding.clone();
        shop.server.route("/order", move |request| {
            wait_until("orders are answered", || !holding.load(Ordering::SeqCst));
            Response::html(&format!("<h1>Ordered {}</h1>", request.field("item").unwrap()))
        });
        let recipe = format!(
            "item = arg('item')\ngoto('{}')\nfill('label=Item', item)\n\
             commit('button', fingerprint('order', item))\nwait(text=f'Ordered {{item}}')\n",
            shop.url("/new")
        );
        let items: String = (0..rows).map(|number| format!("item-{number}\n")).collect();
        std::fs::write(sandbox.path("order.py"), recipe).unwrap();
        std::fs::write(sandbox.path("rows.csv"), format!("item\n{items}")).unwrap();
        let sandbox = sandbox.with("NOVI_BROWSER_ACTION_TIMEOUT_MS", "60000");
        Self { shop, sandbox, is_holding }
    }

    /// Each must have come with the profile's cookie and stored token.
    fn orders(&self) -> Vec<String> {
        let item = |order: crate::harness::Request| {
            assert!(order.cookie("sid").is_some());
            assert_eq!(order.field("token").unwrap(), "t1");
            order.field("item").unwrap()
        };
        self.shop.server.requests("POST", "/order").into_iter().map(item).collect()
    }
}

fn each(jobs: &str) -> [&str; 8] {
    ["run", "order.py", "--each", "rows.csv", "--out", "out.json", "--jobs", jobs]
}

#[test]
#[ignore = "needs a Grid: cargo xtask grid"]
fn a_full_grid_gives_75_and_a_small_one_does_every_row() {
    let mut desk = Desk::new(9);
    let others = Sandbox::new().with("NOVI_BROWSER_GRID_URL", url());
    for profile in ["No1", "No2", "No3", "No4"] {
        others.ok(&["add", profile, "--provider", "grid"]);
        others.ok(&["open", profile]);
    }
    desk.sandbox = desk.sandbox.with("NOVI_BROWSER_GRID_WAIT_SECONDS", "3");
    let refused = desk.sandbox.run(&each("2")).fails(75, "had no browser free");
    assert_holds(&refused.stdout, &["0 of 9 rows done, 9 to do"]);

    // The jobs that get no browser neither hold a row nor keep the command waiting.
    others.ok(&["close", "No1"]);
    others.ok(&["close", "No2"]);
    desk.sandbox = desk.sandbox.with("NOVI_BROWSER_GRID_WAIT_SECONDS", "3600");
    assert_holds(&desk.sandbox.run(&each("4")).fails(0, "").stdout, &["9 of 9 rows done"]);
    assert_eq!(desk.orders().len(), 9);
    others.ok(&["close", "--all"]);
    desk.sandbox.ok(&["close"]);
    assert_every_slot_is_free(&desk.sandbox);
}

#[test]
#[ignore = "needs a Grid: cargo xtask grid"]
fn a_step_that_waits_for_a_yes_is_resumed_in_its_own_browser() {
    let desk = Desk::new(2);
    desk.sandbox.ok(&["policy", "--preset", "strict"]);
    let loaded = Arc::new(std::sync::Barrier::new(2));
    desk.shop.server.route("/new", move |_| {
        loaded.wait();
        Response::html(FORM)
    });
    let stopped = desk.sandbox.run(&each("2"));
    assert_ne!(stopped.code, Some(0));
    let asked = desk.sandbox.home().join("_approvals").read_dir().unwrap();
    let asked = asked.map(|file| file.unwrap().path());
    for file in Vec::from_iter(asked.filter(|it| it.extension().is_some_and(|it| it == "json"))) {
        let id = file.file_stem().unwrap().to_str().unwrap();
        desk.sandbox.ok(&["approve", id]);
        desk.sandbox.ok(&["exec", "--resume", id]);
    }
    assert_eq!(desk.orders().len(), 2);
    desk.sandbox.ok(&["close", "--all"]);
    assert_every_slot_is_free(&desk.sandbox);
}

#[test]
#[ignore = "needs a Grid: cargo xtask grid"]
fn when_a_node_dies_its_sent_rows_are_unknown_and_the_others_go_on() {
    const ROWS: usize = 12;
    let desk = Desk::new(ROWS);
    // Three browsers have sent an order, and the fourth is still loading its form.
    desk.is_holding.store(true, Ordering::SeqCst);
    let (holding, is_first) = (desk.is_holding.clone(), AtomicBool::new(true));
    desk.shop.server.route("/new", move |_| {
        if is_first.swap(false, Ordering::SeqCst) {
            wait_until("forms are served", || !holding.load(Ordering::SeqCst));
        }
        Response::html(FORM)
    });
    let running = desk.sandbox.start(&each("4"));
    wait_until("three orders have come", || desk.orders().len() == 3);
    assert_eq!(sessions().len(), 4);
    let group = format!("-{}", std::env::var("NOVI_BROWSER_TEST_GRID_NODE").unwrap());
    assert!(desk.sandbox.program("kill").args(["-9", "--", &group]).status().unwrap().success());
    desk.is_holding.store(false, Ordering::SeqCst);
    running.finish().fails(1, "is unknown");

    let rows: Vec<Value> =
        serde_json::from_slice(&std::fs::read(desk.sandbox.path("out.json")).unwrap()).unwrap();
    let mut orders = desk.orders();
    let unknown = Vec::from_iter(rows.iter().filter(|row| row["outcome"] != "done"));
    // The node had two browsers, and at most one of them had sent nothing.
    assert!(matches!(unknown.len(), 1 | 2), "{rows:#?}");
    for row in unknown {
        assert_eq!(row["outcome"], "unknown");
        assert!(orders[..3].iter().any(|item| row["arguments"]["item"] == **item), "{row}");
    }
    orders.sort();
    orders.dedup();
    assert_eq!((orders.len(), desk.orders().len()), (ROWS, ROWS));
}
