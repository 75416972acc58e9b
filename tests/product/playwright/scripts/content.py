## a document of our own, with synthetic events and styles
page.set_content("""<title>Made</title><p id=a style="color: red" onclick="this.textContent = event.shiftKey">x</p>
<p id=far style="margin-top: 5000px">far</p><select><option>One<option>Two</select>""")
from playwright.sync_api import expect
page.dispatch_event("#a", "click", {"shiftKey": True})
expect(page.locator("#a")).to_have_css("color", "rgb(255, 0, 0)")
expect(page.locator("#a")).to_be_in_viewport()
expect(page.locator("#far")).not_to_be_in_viewport()
print(page.title(), page.inner_text("#a"), page.get_by_role("option").all_inner_texts())
print(page.pdf(format="A4", landscape=True)[:5], "Two" in page.locator("select").aria_snapshot())
#> Made true ['One', 'Two']
#> b'%PDF-' True

## combined locators, and text inside selector lists
page.set_content("<ul><li hidden>Gone<li class=x><b>Tea</b> <a>Buy</a><li><b>Cup</b> <i>Out</i><li class=x>Pot</ul>")
def texts(found): return found.all_text_contents()
print(texts(page.locator("i").or_(page.get_by_text("Tea"))), texts(page.locator(".x").and_(page.get_by_text("Pot"))))
print(texts(page.locator("i:has-text('Out'), b:has-text('Tea')")), texts(page.locator("li:has(b:text('Cup')) i")))
print(texts(page.locator("b:not(:has-text('Tea'))")), texts(page.locator("li:not(:has(a:has-text('Buy'))):visible")))
print(page.is_visible("li"), page.is_hidden("li"))
#> ['Tea', 'Out'] ['Pot']
#> ['Tea', 'Out'] ['Out']
#> ['Cup'] ['Cup Out', 'Pot']
#> False True

## elements inside an argument
page.set_content("<p>a</p><p>b</p><h1>c</h1>")
first, second = page.query_selector_all("p")
print(page.evaluate("([x, o]) => x.textContent + o.y.textContent + o.n", [first, {"y": second, "n": 1}]))
print(page.locator("h1").evaluate("(el, other) => el.textContent + other.textContent", second))
print(page.locator("p").evaluate_all("(all, [one]) => all.indexOf(one)", [second]))
#> ab1
#> cb
#> 1

## uploads from bytes, and of nothing
page.set_content("<input type=file multiple onchange='changes++'><script>changes = 0</script>")
page.set_input_files("input", {"name": "a.txt", "mimeType": "text/plain", "buffer": b"hi"})
print(page.locator("input").evaluate("async el => [el.files[0].name, el.files[0].type, await el.files[0].text()]"))
page.set_input_files("input", [])
print(page.locator("input").evaluate("el => [el.files.length, changes]"))
#> ['a.txt', 'text/plain', 'hi']
#> [0, 2]

## listeners
page.goto(base + "/done.html")
seen = []
page.on("console", lambda m: seen.append(f"{m.type} {m.text}") if m.type == "warning" else None)
page.on("pageerror", lambda e: seen.append(f"{e.name} {e.message}"))
page.on("request", lambda r: seen.append(f"{r.method} {r.resource_type}") if "json" in r.url else None)
page.once("response", lambda r: seen.append(f"status {r.status}"))
page.on("requestfailed", lambda r: seen.append(r.failure) if ":1/" in r.url else None)
page.on("popup", lambda p: seen.append(p.url.split("/")[-1]))
page.on("download", lambda d: seen.append(d.suggested_filename))
page.evaluate("""async () => { await fetch('products.json'); await fetch('http://127.0.0.1:1/').catch(() => {});
  console.warn('careful'); document.body.append(Object.assign(document.createElement('script'), {text: 'throw new TypeError(`late`)'}));
  Object.assign(document.createElement('a'), {href: 'report.csv', download: ''}).click();
  document.body.insertAdjacentHTML('beforeend', '<a id=more href=item.html target=_blank>More</a>') }""")
page.click("#more")
for _ in range(200):
    if len(seen) < 7: page.wait_for_timeout(50)
print(sorted(seen))
#> ['GET fetch', 'TypeError late', 'item.html', 'net::ERR_UNSAFE_PORT', 'report.csv', 'status 200', 'warning careful']

## keys by their place, and the start of the history
print(page.go_back())
page.set_content("<input onkeydown='keys.push(event.key + `/` + event.code)'><script>keys = []</script>")
for key in ["ShiftLeft", "ControlRight", "Numpad1", "NumpadAdd"]:
    page.press("input", key)
print(page.evaluate("keys"), page.input_value("input"))
#> None
#> ['Shift/ShiftLeft', 'Control/ControlRight', 'End/Numpad1', '+/NumpadAdd'] +
