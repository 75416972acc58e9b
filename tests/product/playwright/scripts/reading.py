## a table to JSON
import json
page.goto(base + "/orders.html")
headers = page.locator("#orders th").all_inner_texts()
rows = [dict(zip(headers, row.locator("td").all_inner_texts())) for row in page.locator("#orders tbody tr").all()]
print(json.dumps(rows, ensure_ascii=False))
#> [{"Id": "17", "Customer": "Ann Lee", "Total": "$1,200.50", "Status": "Late", "Action": "Cancel"}, {"Id": "18", "Customer": "Bo \"B\" O'Neil", "Total": "$35.00", "Status": "Paid", "Action": "Cancel"}, {"Id": "19", "Customer": "김민수", "Total": "$410.25", "Status": "Late", "Action": "Cancel"}]

## a table by element handles, to a CSV file
import csv
page.goto(base + "/orders.html", wait_until="domcontentloaded")
with open("orders.csv", "w", newline="") as file:
    writer = csv.writer(file)
    for row in page.query_selector_all("tbody tr"):
        cells = row.query_selector_all("td")
        writer.writerow([row.get_attribute("data-id"), cells[1].inner_text(), row.query_selector(".late") is not None])
print(open("orders.csv").read().splitlines())
#> ['17,Ann Lee,True', '18,"Bo ""B"" O\'Neil",False', '19,김민수,True']

## summing a column by index
page.goto(base + "/orders.html")
rows = page.locator("tbody tr")
total = 0
for i in range(rows.count()):
    total += float(rows.nth(i).locator("td").nth(2).text_content().strip("$").replace(",", ""))
print(f"{total:,.2f}", rows.first.get_attribute("data-id"), rows.last.get_attribute("data-id"))
#> 1,645.75 17 19

## filters
import re
page.goto(base + "/orders.html")
rows = page.locator("tbody tr")
print(rows.filter(has_text="late").count(), rows.filter(has_not_text="Late").count())
print(rows.filter(has=page.locator(".late")).filter(has_not=page.locator(":disabled")).get_attribute("data-id"))
print(page.locator("tr", has_text=re.compile(r"O'Neil")).locator("td").first.inner_text())
print(page.locator("#note span").filter(visible=True).count(), page.locator("#note span").count())
#> 2 1
#> 17
#> 18
#> 0 1

## roles, names and states
import re
page.goto(base + "/orders.html")
print(page.get_by_role("heading", level=2).all_text_contents())
print(page.get_by_role("row").count(), page.get_by_role("columnheader").count(), page.get_by_role("cell", name="Paid").count())
print(page.get_by_role("link", name=re.compile("^(catalog|sign)", re.I)).all_inner_texts())
print(page.get_by_role("link", name="sign").count(), page.get_by_role("link", name="sign", exact=True).count())
print(page.get_by_role("button", disabled=True).count(), page.get_by_role("img", name="logo").count())
#> ['This week', 'Notes']
#> 4 5 1
#> ['Catalog', 'Sign up']
#> 1 0
#> 1 1

## the other ways to find
page.goto(base + "/orders.html")
print(page.get_by_test_id("note").inner_text(), page.get_by_test_id("not").count())
print(page.get_by_title("Create an").get_attribute("href"), page.get_by_alt_text("company LOGO").get_attribute("width"))
print(page.get_by_text("Late").count(), page.get_by_text("late", exact=True).count(), page.get_by_text("김민수").inner_text())
#> Ships Monday 0
#> form.html 40
#> 2 0 김민수

## selector engines
page.goto(base + "/orders.html")
print(page.inner_text("xpath=//tr[@data-id='18']/td[2]"), page.text_content("text=Monday"))
print(page.locator("tr:has-text('Ann') >> .badge").inner_text(), page.locator("td:text-is('35')").count())
print(page.get_by_text("Paid").locator("xpath=ancestor::tr").get_attribute("data-id"), page.get_by_text("Monday").locator("..").get_attribute("id"))
print(page.inner_text("tbody td"), page.get_attribute("nav a", "href"), page.get_attribute("nav a", "rel"))
#> Bo "B" O'Neil Monday
#> Late 0
#> 18 note
#> 17 catalog.html None

## text, markup and the document
page.goto(base + "/orders.html")
note = page.locator("#note")
print([note.inner_text(), note.text_content(), note.inner_html(), page.inner_html("h1")])
print(page.title(), page.url == base + "/orders.html", page.content()[:21], "<h2>Notes</h2>" in page.content())
#> ['Ships Monday', 'Ships Monday (internal)', 'Ships <b>Monday</b><span hidden=""> (internal)</span>', 'Orders']
#> Orders True <!DOCTYPE html><html> True

## links
from urllib.parse import urljoin
page.goto(base + "/orders.html")
for link in page.locator("nav").get_by_role("link").all():
    print(link.inner_text(), urljoin(page.url, link.get_attribute("href")).removeprefix(base))
#> Catalog /catalog.html
#> Sign up /form.html
#> Archive /missing.html

## JavaScript
page.goto(base + "/orders.html")
print(page.evaluate("shop"), page.evaluate("1 + 1"), page.evaluate("() => undefined"))
print(page.evaluate("([a, b]) => a.n * b", [{"n": 6}, 7]), page.evaluate("text => text", "it's \"x\"\n</script>") == "it's \"x\"\n</script>")
print(page.evaluate("async () => (await (await fetch('products.json')).json())[0]"))
print(page.evaluate("el => el.tagName", page.query_selector("h1")))
#> {'currency': 'USD', 'rates': [1, 1.5]} 2 None
#> 42 True
#> {'name': 'Lamp', 'price': 25}
#> H1

## JavaScript on elements
page.goto(base + "/orders.html")
print(page.locator("tbody tr").evaluate_all("rows => rows.map(row => row.dataset.id)"), page.locator("video").evaluate_all("all => all.length"))
print(page.locator("h1").evaluate("(el, suffix) => el.textContent + suffix", "!"))
print(page.eval_on_selector("td", "el => el.cellIndex"), page.eval_on_selector_all("h2", "all => all.map(h => h.innerText)"))
#> ['17', '18', '19'] 0
#> Orders!
#> 0 ['This week', 'Notes']

## JavaScript that gives an element which refers to itself
page.goto(base + "/orders.html")
page.evaluate("() => { orders.fiber = { node: orders }; shop.self = shop; }")
page.wait_for_function("document.querySelector('#orders')")
page.wait_for_function("window.shop")
print(page.evaluate("orders"), page.evaluate("[shop.rates, shop.rates]"), page.evaluate("shop")["currency"])
#> ref: <Node> [[1, 1.5], [1, 1.5]] USD

## a JavaScript error
from playwright.sync_api import Error
page.goto(base + "/orders.html")
try:
    page.evaluate("missing.call()")
except Error as error:
    print("missing is not defined" in str(error))
#> True

## shadow roots
page.goto(base + "/orders.html")
print(page.locator("price-tag .amount").inner_text())
page.get_by_role("button", name="Add").click()
print(page.locator("price-tag button").inner_text())
#> $9
#> Added

## a loop over pages
page.goto(base + "/catalog.html")
found = []
while True:
    page.wait_for_selector(".product")
    for product in page.locator(".product").all():
        found.append((product.locator("h3").inner_text(), product.locator(".price").inner_text()))
    following = page.get_by_role("link", name="Next")
    if not following.is_visible():
        break
    with page.expect_navigation():
        following.click()
print(found, page.url.removeprefix(base))
#> [('Lamp', '$25'), ('Desk', '$140'), ('Desk mat', '$12.5'), ('Chair', '$89'), ('Shelf', '$60')] /catalog.html?page=3

## detail pages, and history
page.goto(base + "/catalog.html", wait_until="networkidle")
for i in range(2):
    page.get_by_role("link", name="Details").nth(i).click()
    page.wait_for_url("**/item.html?name=*")
    print(page.locator("h1").inner_text())
    page.go_back()
page.go_forward()
page.reload()
print(page.url.removeprefix(base))
#> Lamp
#> Desk
#> /item.html?name=Desk

## statuses
for path in ["/orders.html", "/missing.html"]:
    response = page.goto(base + path, timeout=20000)
    print(response.status, response.ok, response.url.removeprefix(base))
#> 200 True /orders.html
#> 404 False /missing.html

## waiting for content
page.goto(base + "/catalog.html")
page.locator("#spinner").wait_for(state="detached")
page.wait_for_function("() => window.ready === true")
page.wait_for_function("n => document.querySelectorAll('li').length === n", arg=2, timeout=5000)
page.wait_for_load_state("networkidle")
page.wait_for_timeout(20)
print(page.wait_for_selector("h3", state="attached").inner_text(), page.wait_for_selector("#spinner", state="hidden"))
#> Lamp None

## what is not there
page.goto(base + "/orders.html")
absent = page.locator(".absent")
print(absent.count(), absent.is_visible(), absent.is_hidden(), absent.all(), absent.all_inner_texts())
print(page.query_selector(".absent"), page.query_selector_all(".absent"), page.is_visible("#note span"), page.is_hidden("h1"))
#> 0 False True [] []
#> None [] False False

## cookies
page.goto(base + "/orders.html")
ctx.add_cookies([{"name": "plan", "value": "pro", "url": base}, {"name": "far", "value": "1", "domain": "shop.test", "path": "/"}])
page.evaluate("document.cookie = 'seen=yes'")
print(sorted((c["name"], c["value"], c["domain"], c["path"], c["expires"]) for c in ctx.cookies()))
print(sorted(c["name"] for c in page.context.cookies(base)))
ctx.clear_cookies(name="seen")
print(page.evaluate("document.cookie"))
ctx.clear_cookies()
print(ctx.cookies())
#> [('far', '1', 'shop.test', '/', -1), ('plan', 'pro', '127.0.0.1', '/', -1), ('seen', 'yes', '127.0.0.1', '/', -1)]
#> ['plan', 'seen']
#> plan=pro
#> []

## pictures and sizes
page.goto(base + "/board.html")
page.set_viewport_size({"width": 800, "height": 600})
print(page.viewport_size, page.evaluate("innerWidth"), page.locator("#pad").bounding_box(), page.locator("#menu a").bounding_box())
def size(png):
    return png[18] * 256 + png[19], png[22] * 256 + png[23]
print(size(page.screenshot(path="shots/board.png")), size(page.locator("#pad").screenshot()), size(page.screenshot(full_page=True)))
#> {'width': 800, 'height': 600} 800 {'x': 20, 'y': 20, 'width': 200, 'height': 100} None
#> (800, 600) (200, 100) (800, 1900)
