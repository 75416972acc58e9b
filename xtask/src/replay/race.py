"""Times the Django task as a recipe, and as the same steps in Playwright's library.

`race.py django BINARY` prints the median milliseconds of each, and of Playwright's steps after the
login check that a recipe makes. Both browsers run and are signed in before the clock starts.
"""

import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path

from drive import as_flags, django, django_holds, novi, sign_in
from playwright.sync_api import Page, sync_playwright
from servers import PASSWORD, USER, Django, Server

RUNS = 5


def by_playwright(page: Page, server: Server, group: str, user: str, first_name: str) -> None:
    page.goto(f"{server.url}/admin/auth/group/add/")
    page.get_by_label("Name:").fill(group)
    for model in ("group", "user", "permission"):
        permission = f"Authentication and Authorization | {model} | Can add {model}"
        page.get_by_role("listbox", name="Available permissions").select_option(label=permission)
        page.get_by_role("button", name="Choose selected").click()
    page.get_by_role("button", name="Save", exact=True).click()
    page.get_by_text("added successfully").wait_for()
    page.goto(f"{server.url}/admin/auth/user/add/")
    page.get_by_label("Username:").fill(user)
    page.get_by_role("radio", name="Disabled").click()
    page.get_by_role("button", name="Save and continue editing").click()
    page.get_by_text("added successfully").wait_for()
    page.get_by_label("First name:").fill(first_name)
    page.get_by_role("checkbox", name="Staff status").check()
    page.get_by_role("listbox", name="Available groups").select_option(label=group)
    page.get_by_role("button", name="Choose selected groups").click()
    page.get_by_role("button", name="Save", exact=True).click()
    page.get_by_text("changed successfully").wait_for()


def by_playwright_with_check(page: Page, server: Server, **values: str) -> None:
    with page.context.new_page() as scratch:
        scratch.goto(server.url + server.check_path)
        assert scratch.url == server.url + server.check_path
    by_playwright(page, server, **values)


def values_for(name: str) -> dict[str, str]:
    return {"group": f"Team {name}", "user": f"user.{name}", "first_name": f"First {name}"}


def timed(server: Server, name: str, task: Callable[[dict[str, str]], object]) -> float:
    values, began = values_for(name), time.monotonic()
    task(values)
    took = time.monotonic() - began
    assert django_holds(server, **values), f"The database does not hold {values}."
    return took * 1000


server = Django(Path.cwd())
server.start()
try:
    sign_in(server)
    django(server, **values_for("recorded"))
    novi("recipe", "save", "task", "-p", "No1", *as_flags(values_for("recorded")))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=os.environ["NOVI_BROWSER_CHROME"])
        page = browser.new_context().new_page()
        page.goto(server.url + server.check_path)
        page.get_by_label("Username").fill(USER)
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Log in").click()
        page.wait_for_url(server.url + server.check_path)
        ours, theirs, checked = [], [], []
        for run in range(RUNS):
            ours.append(timed(server, f"a{run}", lambda values: novi("run", "No1", "task", *as_flags(values))))
            theirs.append(timed(server, f"b{run}", lambda values: by_playwright(page, server, **values)))
            checked.append(timed(server, f"c{run}", lambda values: by_playwright_with_check(page, server, **values)))
    print([statistics.median(times) for times in (ours, theirs, checked)])
finally:
    novi("close", "--all")
    server.stop()
