## a download
page.goto(base + "/desk.html")
with page.expect_download() as info:
    page.get_by_role("link", name="Report").click()
download = info.value
download.save_as("saved/" + download.suggested_filename)
print(download.suggested_filename, download.url.removeprefix(base), download.failure(), open("saved/report.csv").read().split())
#> report.csv /report.csv None ['id,total', '17,1200.50', '18,35.00']

## a download that the page makes
page.goto(base + "/desk.html")
with page.expect_download(timeout=10000) as info:
    page.click("text=Export")
print(info.value.suggested_filename, open(info.value.path()).read())
#> export.csv a,b

## an event that never comes
from playwright.sync_api import TimeoutError
page.goto(base + "/desk.html")
for expecting in [page.expect_download, page.expect_popup, page.expect_file_chooser]:
    try:
        with expecting(timeout=150):
            page.hover("output")
    except TimeoutError:
        print("none")
#> none
#> none
#> none

## a link to a new tab
page.goto(base + "/desk.html")
with page.expect_popup() as info:
    page.get_by_role("link", name="Manual").click()
popup = info.value
popup.wait_for_load_state()
print(popup.locator("h1").inner_text(), popup.url.removeprefix(base), "/", page.title(), len(ctx.pages), ctx.pages[1] == popup)
popup.close()
print(popup.is_closed(), page.is_closed(), len(ctx.pages))
#> Manual /item.html?name=Manual / Desk 2 True
#> True False 1

## a popup that answers its opener
from playwright.sync_api import expect
page.goto(base + "/desk.html")
with ctx.expect_page() as info:
    page.click("text=Connect")
info.value.get_by_role("button", name="Approve").click(no_wait_after=True)
expect(page.locator("output")).to_have_text("approved")
print(page.inner_text("output"))
#> approved

## two pages side by side
page.goto(base + "/orders.html")
second = ctx.new_page()
second.goto(base + "/form.html")
customer, name = page.locator("tbody td").nth(1), second.get_by_label("Nickname")
name.fill(customer.inner_text())
page.bring_to_front()
print([tab.title() for tab in ctx.pages], name.input_value(), name.page == second, page == second)
#> ['Orders', 'Sign up'] Ann Lee True False

## an alert
seen = []
def remember(dialog):
    seen.append((dialog.type, dialog.message))
    dialog.accept()
page.goto(base + "/desk.html")
page.on("dialog", remember)
page.click("text=Save")
page.click("text=Wipe")
print(seen, page.inner_text("output"))
page.remove_listener("dialog", remember)
page.once("dialog", lambda dialog: dialog.dismiss())
page.click("text=Delete")
print(len(seen))
#> [('alert', 'Saved'), ('confirm', 'Sure?'), ('confirm', 'Really?')] true
#> 3

## a confirm, both ways
page.goto(base + "/desk.html")
page.once("dialog", lambda dialog: dialog.dismiss())
page.get_by_role("button", name="Delete").click()
print(page.inner_text("output"))
page.once("dialog", lambda dialog: dialog.accept())
page.get_by_role("button", name="Delete").click()
print(page.inner_text("output"))
#> kept
#> deleted

## a prompt
page.goto(base + "/desk.html")
page.on("dialog", lambda dialog: dialog.accept(dialog.default_value + " 2"))
page.click("text=Rename")
print(page.inner_text("output"))
#> draft 2

## a dialog on a timer
page.goto(base + "/desk.html")
page.on("dialog", lambda dialog: dialog.accept())
page.evaluate("void setTimeout(() => say(confirm('Still there?') && 'yes'), 150)")
page.wait_for_selector("output:has-text('yes')")
print(page.inner_text("output"))
#> yes

## uploads
from playwright.sync_api import expect
for name in "ab":
    with open(name + ".txt", "w") as file:
        file.write(name.upper())
page.goto(base + "/desk.html")
page.get_by_label("Attachments").set_input_files(["a.txt", "b.txt"])
expect(page.locator("output")).to_have_text("a.txt=A b.txt=B")
page.set_input_files("input[type=file]", "b.txt")
expect(page.locator("output")).to_have_text("b.txt=B")
print(page.inner_text("output"))
#> b.txt=B

## a file chooser
with open("photo.txt", "w") as file:
    file.write("pixels")
page.goto(base + "/desk.html")
with page.expect_file_chooser() as info:
    page.get_by_text("Pick photo").click()
info.value.set_files("photo.txt")
print(info.value.is_multiple(), page.wait_for_selector("text=photo.txt").inner_text())
#> False photo.txt=pixels

## a response by glob
page.goto(base + "/desk.html")
with page.expect_response("**/products.json*") as info:
    page.click("text=Sync")
response = info.value
print(response.status, response.ok, response.request.method, response.headers["content-type"], response.json()[1])
#> 200 True POST application/json {'name': 'Desk', 'price': 140}

## a response by predicate, during a load
with page.expect_response(lambda response: "products" in response.url and response.status == 200) as info:
    page.goto(base + "/catalog.html")
print(info.value.text()[:16], info.value.request.url.removeprefix(base))
#> [{"name":"Lamp", /products.json?slow

## a slow job
page.goto(base + "/desk.html")
page.click("text=Start job")
page.get_by_text("finished").wait_for(timeout=20000)
page.get_by_text("working").wait_for(state="hidden")
print(page.inner_text("output"))
#> finished

## a change of address within the page
page.goto(base + "/desk.html")
with page.expect_navigation(url="**?tab=billing"):
    page.click("text=Billing")
print(page.url.removeprefix(base), page.title())
#> /desk.html?tab=billing Desk

## frame locators
page.goto(base + "/checkout.html")
for name in ["address", "gift"]:
    frame = page.frame_locator("#" + name)
    frame.get_by_label("Note").fill("ring twice")
    frame.get_by_role("button", name="Apply").click()
    print(frame.locator("#result").inner_text())
print(page.get_by_role("button").count(), page.get_by_text("Apply").is_visible())
#> address: ring twice
#> gift: ring twice
#> 0 False

## nested frames
page.goto(base + "/checkout.html")
inner = page.locator("#address").content_frame.frame_locator("iframe")
inner.locator("input").fill("deep")
inner.get_by_text("Apply").click()
print(inner.locator("#result").inner_text(), page.frame_locator("iframe").last.locator("body").evaluate("() => kind"))
#> inner: deep gift

## frames as objects
import re
page.goto(base + "/checkout.html", wait_until="load")
print(sorted((frame.name, frame.url.split("/")[-1]) for frame in page.frames), page.main_frame.title())
gift = page.frame(name="gift")
gift.fill("input", "for Ann")
gift.click("button")
print(gift.inner_text("#result"), gift.evaluate("location.hostname"), gift.title(), len(gift.query_selector_all("button")))
print(page.frame(url=re.compile("inner")).evaluate("n => kind + n", 1), page.frame("absent"))
#> [('', 'checkout.html'), ('', 'widget.html?inner'), ('address', 'widget.html?address'), ('gift', 'widget.html?gift')] Checkout
#> gift: for Ann localhost Widget 1
#> inner1 None
