"""Runs steps.py with another driver: `runners.py playwright|floor|answered BROWSER URL`.

`start` prints instead the milliseconds from starting the browser to the page's accessibility tree,
and `load` those that each URL after the first takes to load and to be laid out.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any


class Chrome:
    """A bare CDP client on Chrome's pipe, with one tab."""

    def __init__(self, program: str) -> None:
        (theirs_in, ours_out), (ours_in, theirs_out) = os.pipe(), os.pipe()
        flags = ["--headless", "--remote-debugging-pipe", "--no-first-run", "--no-startup-window"]
        flags += ["--disable-gpu-compositing", "--disable-background-networking", f"--user-data-dir={tempfile.mkdtemp()}"]
        flags += ["--disable-features=BackForwardCache", "--window-size=1440,900"]
        line = ["bash", "-c", f'exec "$@" 3<&{theirs_in} 4>&{theirs_out}', "-", program, *flags]
        self.process = subprocess.Popen(line, pass_fds=[theirs_in, theirs_out], stderr=subprocess.DEVNULL)
        os.close(theirs_in)
        os.close(theirs_out)
        self.ours_in, self.ours_out, self.unread, self.sent = ours_in, ours_out, b"", 0
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Page.enable")

    def call(self, method: str, **params: Any) -> Any:
        self.sent += 1
        message = {"id": self.sent, "method": method, "params": params, **self.session}
        os.write(self.ours_out, json.dumps(message).encode() + b"\0")
        return self.until("id", self.sent)["result"]

    def until(self, field: str, value: object) -> Any:
        while True:
            while b"\0" not in self.unread:
                self.unread += os.read(self.ours_in, 1 << 16) or sys.exit("The browser has ended.")
            text, self.unread = self.unread.split(b"\0", 1)
            message = json.loads(text)
            if message.get(field) == value:
                return message

    def close(self) -> None:
        os.close(self.ours_out)
        self.process.wait()


class FloorPage:
    """The least that does each step of steps.py. It checks nothing, and waits for no outcome."""

    def __init__(self, chrome: Chrome, element: str = "") -> None:
        self.chrome, self.element = chrome, element

    def evaluate(self, expression: str) -> Any:
        answer = self.chrome.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        return answer["result"].get("value")

    def goto(self, url: str) -> None:
        self.chrome.call("Page.navigate", url=url)
        self.chrome.until("method", "Page.loadEventFired")

    def get_by_role(self, role: str, name: str) -> "FloorPage":
        return self.get_by_label(name)

    def get_by_label(self, label: str) -> "FloorPage":
        return self.locator(f"[name='{label}']")

    def locator(self, selector: str) -> "FloorPage":
        return type(self)(self.chrome, f"document.querySelector({json.dumps(selector)})")

    def click(self) -> None:
        box = self.evaluate(f"{self.element}.getBoundingClientRect().toJSON()")
        place = {"x": box["x"] + 5, "y": box["y"] + 5}
        for kind in ["mousePressed", "mouseReleased"]:
            self.chrome.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)

    def fill(self, text: str) -> None:
        self.evaluate(f"{self.element}.focus()")
        self.chrome.call("Input.insertText", text=text)

    def inner_text(self) -> Any:
        return self.evaluate(f"{self.element}.innerText")


class AnsweredPage(FloorPage):
    """The least that lets a page answer: text comes with key events, its next task runs, and a new page is drawn."""

    NEXT_TASK = "new Promise((resolve) => setTimeout(resolve))"

    def goto(self, url: str) -> None:
        super().goto(url)
        self.evaluate(f"new Promise(requestAnimationFrame).then(() => {self.NEXT_TASK})")

    def click(self) -> None:
        super().click()
        self.evaluate(self.NEXT_TASK)

    def fill(self, text: str) -> None:
        self.evaluate(f"{self.element}.focus()")
        self.chrome.call("Input.dispatchKeyEvent", type="rawKeyDown", key="Unidentified")
        self.chrome.call("Input.insertText", text=text)
        self.chrome.call("Input.dispatchKeyEvent", type="keyUp", key="Unidentified")
        self.evaluate(self.NEXT_TASK)


def run_steps(page: object, url: str) -> None:
    exec(Path(__file__).with_name("steps.py").read_text(), {"page": page, "url": url})


def time_start(browser: str, url: str) -> None:
    start = time.perf_counter()
    with closing(Chrome(browser)) as chrome:
        FloorPage(chrome).goto(url)
        chrome.call("Accessibility.getFullAXTree")
        print((time.perf_counter() - start) * 1000)


def time_loads(browser: str, warm_up: str, *urls: str) -> None:
    with closing(Chrome(browser)) as chrome:
        page, times = FloorPage(chrome), []
        page.goto(warm_up)
        for url in urls:
            start = time.perf_counter()
            page.goto(url)
            page.evaluate("document.body.offsetHeight")
            times.append((time.perf_counter() - start) * 1000)
        print(json.dumps(times))


def on_the_floor(browser: str, url: str, kind: type[FloorPage] = FloorPage) -> None:
    with closing(Chrome(browser)) as chrome:
        run_steps(kind(chrome), url)


def in_playwright(browser: str, url: str) -> None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        run_steps(playwright.chromium.launch(executable_path=browser).new_page(), url)


RUNNERS: dict[str, Callable[..., None]] = {
    "start": time_start,
    "load": time_loads,
    "floor": on_the_floor,
    "answered": partial(on_the_floor, kind=AnsweredPage),
    "playwright": in_playwright,
}
RUNNERS[sys.argv[1]](*sys.argv[2:])
