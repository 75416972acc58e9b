## a form by label
page.goto(base + "/form.html")
page.get_by_label("Name", exact=True).fill("Ann Lee")
page.get_by_label("Nickname").clear()
page.get_by_placeholder("you@example.com").fill("ann@example.com")
page.get_by_label("Password").fill("correct horse")
page.get_by_label("Born").fill("1990-02-28")
page.get_by_label("Country").select_option("nz")
page.get_by_label("Pro").check()
page.get_by_label("Newsletter").uncheck()
page.get_by_label("Bio").fill("안녕 😀\nline two")
page.get_by_role("checkbox", name="terms").check()
page.get_by_role("button", name="Create account").click()
page.wait_for_url("**/done.html*")
print(page.locator("pre").inner_text())
#> [["name","Ann Lee"],["email","ann@example.com"],["born","1990-02-28"],["country","nz"],["plan","pro"],["terms","on"],["bio","안녕 😀\r\nline two"]]

## a form by selector
import re
page.goto(base + "/form.html")
page.fill("input[name=name]", "Bo")
page.type("input[name=email]", "bo@example.com", delay=1)
page.select_option("#country", label="Peru")
page.uncheck("input[name=news]")
page.check("input[name=terms]")
page.set_checked("input[value=pro]", True)
print(page.input_value("#country"), page.is_checked("input[value=free]"), page.is_enabled("#create"))
page.press("#nick", "Enter")
page.wait_for_url(re.compile(r"done\.html"))
print(page.inner_text("pre"))
#> pe False True
#> [["name","Bo"],["nick","old"],["email","bo@example.com"],["country","pe"],["plan","pro"],["terms","on"]]

## options
page.goto(base + "/form.html")
country = page.locator("#country")
print(country.select_option(index=1), country.select_option("Peru"), country.select_option(value="nz"), country.input_value())
print(page.get_by_label("Topics").select_option(["a", "c"]), page.locator("#topics option:checked").all_inner_texts())
#> ['kr'] ['pe'] ['nz'] nz
#> ['a', 'c'] ['Art', 'Cars']

## the states of controls
page.goto(base + "/form.html")
create, terms = page.locator("#create"), page.get_by_label("I accept")
print(create.is_enabled(), create.is_disabled(), terms.is_checked())
terms.set_checked(True)
print(create.is_enabled(), terms.is_checked(), page.get_by_role("checkbox", checked=True).count())
print(page.locator("#code").is_editable(), page.is_editable("#nick"), page.is_disabled("#code"))
#> False True False
#> True True 2
#> False True False

## a search
page.goto(base + "/catalog.html")
page.get_by_role("searchbox").fill("desk")
page.keyboard.press("Enter")
page.wait_for_url(lambda url: "q=desk" in url)
page.locator(".product").first.wait_for()
print(page.locator(".product h3").all_inner_texts())
#> ['Desk', 'Desk mat']

## suggestions
page.goto(base + "/form.html")
city = page.get_by_label("City")
city.press_sequentially("Li", delay=5)
page.get_by_role("option", name="Lisbon").click()
print(city.input_value())
#> Lisbon

## the keyboard
page.goto(base + "/form.html")
page.locator("#nick").focus()
page.keyboard.press("Control+A")
page.keyboard.type("hello")
page.keyboard.down("Shift")
page.keyboard.press("ArrowLeft")
page.keyboard.press("ArrowLeft")
page.keyboard.up("Shift")
page.keyboard.insert_text("p é")
page.keyboard.press("Tab")
print(page.input_value("#nick"), page.evaluate("document.activeElement.name"))
#> help é email

## an editor, and leaving a field
page.goto(base + "/form.html")
page.get_by_role("textbox", name="Message").fill("Dear team")
page.focus("#city")
page.locator("#city").type("Oslo")
page.locator("#city").blur()
print(page.inner_text("#editor"), "/", page.inner_text("#left"))
#> Dear team / left Oslo

## one row's button
page.goto(base + "/orders.html")
page.get_by_role("row", name="Ann Lee").get_by_role("button", name="Cancel").click()
print(page.locator("tbody td:first-child").all_inner_texts())
page.query_selector("tbody button").click()
print(page.locator("tbody td:first-child").all_inner_texts())
#> ['18', '19']
#> ['19']

## try and except around a click
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
page.goto(base + "/board.html")
for name, timeout in [("No thanks", 200), ("Buy", 200), ("Accept cookies", 20000), ("Buy", 20000)]:
    try:
        page.get_by_role("button", name=name).click(timeout=timeout)
        print("clicked", name)
    except PlaywrightTimeoutError:
        print("skipped", name)
print(page.evaluate("events"))
#> skipped No thanks
#> skipped Buy
#> clicked Accept cookies
#> clicked Buy
#> ['bought']

## failures that are caught
from playwright.sync_api import Error, TimeoutError
page.goto(base + "/orders.html")
attempts = {
    "ambiguous": lambda: page.get_by_role("button", name="Cancel").click(),
    "disabled": lambda: page.click("tr[data-id='19'] button", timeout=200),
    "read": lambda: page.locator("#absent").inner_text(timeout=100),
    "wait": lambda: page.wait_for_selector("#absent", timeout=100),
    "address": lambda: page.wait_for_url("orders", timeout=100),
    "not a field": lambda: page.fill("h1", "x"),
}
for name, attempt in attempts.items():
    try:
        attempt()
    except TimeoutError:
        print(name, "timed out")
    except Error:
        print(name, "failed")
print(page.locator("tbody tr").count())
#> ambiguous failed
#> disabled timed out
#> read timed out
#> wait timed out
#> address timed out
#> not a field failed
#> 3

## kinds of click
page.goto(base + "/board.html")
pad = page.locator("#pad")
pad.click(position={"x": 5, "y": 7}, modifiers=["Shift"])
pad.click(button="right")
page.dblclick("#pad")
print(page.evaluate("events.filter(event => !event.startsWith('key'))"))
#> ['mousedown 5,7 shift', 'mouseup 5,7 shift', 'mousedown 100,50', 'contextmenu 100,50', 'mouseup 100,50', 'mousedown 100,50', 'mouseup 100,50', 'mousedown 100,50', 'mouseup 100,50', 'dblclick 100,50']

## a menu that opens on hover
page.goto(base + "/board.html")
print(page.get_by_text("Log out").is_visible())
page.hover("#menu")
page.get_by_text("Log out").click()
print(page.url.removeprefix(base))
#> False
#> /board.html#out

## drag and drop
for drag in [lambda: page.locator("#card").drag_to(page.locator("#finished")), lambda: page.drag_and_drop("#card", "#finished")]:
    page.goto(base + "/board.html")
    drag()
    print(page.locator("#finished #card").count())
#> 1
#> 1

## a drag by hand
page.goto(base + "/board.html")
page.locator("#card").hover()
page.mouse.down()
page.locator("#finished").hover()
page.locator("#finished").hover()
page.mouse.up()
print(page.locator("#finished #card").count())
#> 1

## the mouse
page.goto(base + "/board.html")
box = page.locator("#pad").bounding_box()
page.mouse.move(box["x"] + 10, box["y"] + 10)
page.mouse.down()
page.mouse.move(box["x"] + 90, box["y"] + 40, steps=4)
print(page.evaluate("dragging"))
page.mouse.up()
page.mouse.click(30, 40)
page.mouse.dblclick(50, 60)
print(page.evaluate("events"))
#> 1
#> ['mousedown 10,10', 'mouseup 90,40', 'mousedown 10,20', 'mouseup 10,20', 'mousedown 30,40', 'mouseup 30,40', 'mousedown 30,40', 'mouseup 30,40', 'dblclick 30,40']

## an endless feed
page.goto(base + "/board.html")
posts = page.locator("#feed li")
posts.last.scroll_into_view_if_needed()
posts.nth(9).wait_for(state="attached")
page.mouse.wheel(0, 5000)
page.get_by_text("Post 15").wait_for()
print(posts.count(), page.evaluate("scrollY > 1000"))
#> 15 True

## assertions that hold
import re
from playwright.sync_api import expect
page.goto(base + "/form.html")
expect(page).to_have_title("Sign up")
expect(page).to_have_url(re.compile(r"/form\.html$"))
expect(page).not_to_have_url(base + "/done.html")
expect(page.locator("#create")).to_be_disabled()
expect(page.locator("#create")).not_to_be_enabled()
expect(page.get_by_label("Newsletter")).to_be_checked()
expect(page.get_by_label("Pro")).to_be_checked(checked=False)
expect(page.locator("#nick")).to_have_value("old")
expect(page.locator("#nick")).to_be_editable()
expect(page.locator("#bio")).to_be_empty()
page.focus("#bio")
expect(page.locator("#bio")).to_be_focused()
page.goto(base + "/catalog.html")
expect(page.locator("#spinner")).to_be_hidden()
expect(page.locator("#spinner")).not_to_be_attached()
expect(page.locator(".product")).to_have_count(2)
expect(page.locator("h3")).to_have_text(["Lamp", re.compile("^De")])
expect(page.locator(".product")).to_contain_text(["$140"])
expect(page.locator("h3").first).to_have_text("lamp", ignore_case=True)
expect(page.locator("li").first).to_have_class("product")
expect(page.locator("#next")).to_have_attribute("href", "?page=2")
expect(page.locator("#next")).to_be_visible()
print("all hold")
#> all hold

## assertions that fail
from playwright.sync_api import expect
page.goto(base + "/orders.html")
checks = [
    lambda: expect(page.locator("h1")).to_have_text("Order", timeout=100),
    lambda: expect(page.locator("h1")).not_to_contain_text("Order", timeout=100),
    lambda: expect(page.locator("h2")).to_have_text(["This week"], timeout=100),
    lambda: expect(page.locator("h2")).to_have_count(3, timeout=100),
    lambda: expect(page.locator("#absent")).not_to_have_text("x", timeout=100),
    lambda: expect(page.locator("#note span"), "the note").to_be_visible(timeout=100),
    lambda: expect(page).to_have_title("orders", timeout=100),
]
for check in checks:
    try:
        check()
        print("held")
    except AssertionError as error:
        print("failed", str(error).startswith("the note"))
#> failed False
#> failed False
#> failed False
#> failed False
#> failed False
#> failed True
#> failed False
