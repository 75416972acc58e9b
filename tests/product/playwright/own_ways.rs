//! Where the objects go beyond Playwright, or differ from it on purpose.

use super::site;
use crate::harness::{Response, Sandbox};

#[track_caller]
fn refused(sandbox: &Sandbox, code: &str, words: &str) {
    let ran = sandbox.run(&["exec", "-c", code]);
    assert!(
        ran.code != Some(0) && ran.stderr.contains(words),
        "{code} should fail with {words:?}: {ran:#?}"
    );
}

#[track_caller]
fn shows(sandbox: &Sandbox, code: &str, words: &str) {
    let printed = sandbox.exec(code);
    assert!(printed.contains(words), "{code} should print {words:?}:\n{printed}");
}

#[test]
fn objects_and_helpers_work_together() {
    let (sandbox, _server) = site();
    shows(&sandbox, "page.goto(base + '/orders.html')", "heading \"Orders\"");
    shows(&sandbox, "page.get_by_role('row', name='Ann').get_by_role('button').click()", "Ann Lee");
    assert_eq!(
        sandbox
            .output("print(page.locator('h1').click(), len(table(page.locator('#orders'))))")
            .trim(),
        "None 2"
    );
    shows(&sandbox, "click(page.locator('tr', has_text='Neil').locator('button'))", "Neil");
    assert_eq!(sandbox.output("text(page.locator('tbody td').nth(1))").trim(), "김민수");
    sandbox.exec("wait(gone=page.get_by_text('Ann Lee')); held = page.query_selector('h1')");
    let by_ref =
        "name = re.search(r'Sign up\" \\[ref=(e\\d+)', snap())[1]\nref(name).get_attribute('href')";
    assert_eq!(sandbox.output(by_ref).trim(), "form.html");

    sandbox.exec(
        "ref(name).click(); fill_form({page.get_by_label('Nickname'): 'Bo', \
             page.get_by_label('terms'): True})",
    );
    assert_eq!(
        sandbox.output("page.input_value('#nick'), page.is_enabled('#create')").trim(),
        "('Bo', True)"
    );
    refused(&sandbox, "held.inner_text()", "stale");
    refused(&sandbox, "fill('#nick', page.locator('#code'))", "A locator cannot be typed");

    // A helper works in the tab of its locator, and `page` follows use() but not a popup.
    sandbox.exec("nick = page.locator('#nick'); new_tab(base + '/desk.html'); fill(nick, 'Cy')");
    assert_eq!(sandbox.output("nick.input_value()").trim(), "Cy");
    let popup = "a = page.title(); use(1); b = page.title(); click('text=Manual'); a, b, text('h1'), \
         page.title()";
    assert_eq!(sandbox.output(popup).trim(), "('Sign up', 'Desk', 'Manual', 'Desk')");
    refused(&sandbox, "nick.page.close(); nick.fill('x')", "tab is closed");

    // A question stays open unless a handler answers it, and a new handler replaces an earlier
    // call's.
    shows(&sandbox, "use(0); page.click('text=Delete')", "Dialog open");
    sandbox.exec("dialog(False); page.on('dialog', lambda d: d.dismiss())");
    shows(&sandbox, "page.on('dialog', lambda d: d.accept()); click('text=Delete')", "deleted");

    shows(&sandbox, "page.keyboard.down('Shift')", "Shift is still held");
    assert!(!sandbox.exec("page.keyboard.up('Shift')").contains("held"));
    refused(&sandbox, "page.mouse.click(10, 5000)", "outside the view");
    refused(
        &sandbox,
        "gone = page.query_selector('output'); gone.evaluate('el => el.remove()'); gone.count()",
        "StaleRef",
    );

    // A locator never strays into a frame, as a helper's selector may.
    sandbox.exec("goto(base + '/checkout.html'); page.set_default_timeout(100)");
    refused(&sandbox, "click(page.get_by_text('Apply').first)", "nothing matches");
    refused(&sandbox, "page.click('#result')", "Timeout 100ms exceeded");
}

#[test]
fn mistakes_are_refused_with_a_way_round() {
    let (sandbox, server) = site();
    sandbox.exec("goto(base + '/orders.html'); row = page.locator('tr')");
    for (code, words) in [
        ("row.inner_txt()", "Did you mean 'inner_text'?"),
        ("page.getByRole('button')", "Use get_by_role(role"),
        ("page.route_from_har('a.har')", "add --python"),
        ("page.on('worker', print)", "add --python"),
        ("page.clock", "add --python"),
        ("row.click(trial=True)", "no argument \"trial\""),
        ("row.click(timout=5)", "Did you mean timeout?"),
        ("row.click(5)", "takes 0 argument(s) by position"),
        ("row.click(timeout=-1)", "a number of milliseconds"),
        ("row.click(delay=2000)", "long press"),
        ("row.fill(None)", "needs value"),
        ("row.wait_for(state='gone')", "'hidden' or 'detached'"),
        ("row.inner_text()", "matches 4 visible elements"),
        ("page.click('button:enabled')", "Use the ref of the one you mean"),
        ("page.get_by_role('link', name='Catalogue').click(timeout=1)", "link \"Catalog\""),
        ("page.locator('a[').count()", "Bad selector"),
        ("page.goto(base, wait_until='idle')", "'networkidle'"),
        ("page.screenshot(type='webp')", "png or jpeg"),
        ("page.expect_download().value", "inside the block"),
        ("ctx.add_cookies([{'name': 'a'}])", "url or domain"),
        ("expect(5)", "Use assert"),
        (
            "expect(page.locator('h1')).to_have_text('Bills', timeout=1)",
            "to have text 'Bills'. Found: \"Orders\"",
        ),
    ] {
        refused(&sandbox, code, words);
    }
    assert_eq!(sandbox.output("row.count()").trim(), "4");
    shows(
        &sandbox,
        "help('Page.goto')",
        "Page.goto(url, *, wait_until=None, timeout=None)\nGo to a URL",
    );
    shows(&sandbox, "help(page.click)", "Page.click(selector, *, button=");
    shows(&sandbox, "help('ctx')", "add_cookies");

    server.route("/never", |_| {
        std::thread::sleep(crate::harness::PATIENCE);
        Response::html("")
    });
    refused(&sandbox, "page.goto(base + '/never', timeout=200)", "TimeoutError");
    shows(&sandbox, "page.goto(base + '/form.html')", "Create account");
}

#[test]
fn passwords_secrets_and_cookies_stay_in() {
    let (sandbox, server) = site();
    let mirror = "oninput=\"this.setAttribute('value', this.value)\"";
    let url = server.page(
        "/login",
        &format!("<form><input id=user><input id=word type=password {mirror}></form>"),
    );
    sandbox.exec(&format!(
        "page.goto({url:?}); page.fill('#word', 'plain-words'); page.fill('#user', 'ann')"
    ));
    refused(&sandbox, "page.input_value('#word')", "never given out");
    refused(&sandbox, "page.get_attribute('#word', 'VALUE')", "never given out");
    let markup =
        "page.input_value('#user'), 'plain-words' in page.content() + page.inner_html('form')";
    assert_eq!(sandbox.output(markup).trim(), "('ann', False)");

    sandbox
        .run_with_input(&["secret", "set", "word", "--origin", &server.url("")], b"hunter-two")
        .ok();
    sandbox.exec("page.locator('#word').fill(secret('word'))");
    for code in [
        "page.evaluate('1')",
        "page.input_value('#user')",
        "page.locator('input').evaluate_all('all => 1')",
        "page.locator('#user').evaluate('el => 1')",
        "page.wait_for_function('true')",
        "expect(page.locator('#user')).to_have_value('ann')",
    ] {
        refused(&sandbox, code, "holds a secret");
    }
    assert_eq!(sandbox.output("page.locator('#word').clear(); page.evaluate('1 + 1')").trim(), "2");
    sandbox.exec(&format!(
        "page.goto({:?}); page.focus('#word')",
        server.url_on("localhost", "/login")
    ));
    for code in ["page.fill('#word', secret('word'))", "page.keyboard.insert_text(secret('word'))"]
    {
        refused(&sandbox, code, "was not typed");
    }
    let foreign = "with page.expect_response('**/products.json') as info:\n    page.evaluate('url => void \
         fetch(url, {mode: `no-cors`})', base + '/products.json')\ninfo.value.text()";
    refused(&sandbox, foreign, "own site");

    sandbox.ok(&["add", "work", "--site", "Shop", "--check", &url, "--signed-out", "/in"]);
    std::fs::write(sandbox.home().join("work/policy.json"), r#"{"cookies": "deny"}"#).unwrap();
    let in_profile = |code: &str| sandbox.run(&["exec", "work", "-c", code]);
    let listed = in_profile(&format!(
        "goto({url:?}); page.evaluate('document.cookie = `id=s3`; 0'); ctx.cookies()"
    ))
    .ok();
    assert!(listed.contains("'name': 'id', 'value': '(hidden)'"), "{listed}");
    in_profile("ctx.clear_cookies()").fails(1, "sign this profile out");
    let apart = "print(len(ctx.cookies())); ctx.clear_cookies(); ctx.add_cookies([{'name': 'a', 'value': \
         'b', 'domain': 'a.test'}])";
    assert_eq!(
        sandbox.json(&["exec", "work", "--session", "apart", "--isolated", "-c", apart])["output"],
        "0"
    );
    assert!(in_profile("len(ctx.cookies())").ok().lines().any(|line| line == "1"));
}

#[test]
fn a_whole_program_runs_in_the_sessions_browser_and_leaves_one_tab() {
    let (sandbox, _server) = site();
    sandbox.exec("goto(base + '/done.html')");
    let program = "import asyncio
from playwright.async_api import Page, async_playwright
async def main():
    p = await async_playwright().start()
    browser = await p.chromium.launch(headless=True)
    context = await browser.new_context(viewport={'width': 500, 'height': 400})
    context.set_default_timeout(20_000)
    first, second = await context.new_page(), await context.new_page()
    await second.goto(base + '/orders.html')
    print(len(context.pages), await second.evaluate('innerWidth'))
    await browser.close()
    await p.stop()
asyncio.run(main())";
    for _ in 0..2 {
        assert_eq!(sandbox.output(program), "2 500");
    }
    let left = "[tab['url'].split('/')[-1] for tab in pages()]";
    assert_eq!(sandbox.output(left), "['done.html', 'orders.html']");
}
