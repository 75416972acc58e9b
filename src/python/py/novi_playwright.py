"""Real Playwright on the session's tabs: `page`, `ctx` and `ref`, and what `launch()` gives.

Playwright is imported only when a script needs it. All sync code shares one driver and one
connection, because a thread can run only one, and two would both answer a page's dialogs.
"""

import contextlib
import importlib.machinery
import itertools
import os
import shlex
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Any

from novi_channel import Channel

if TYPE_CHECKING:
    from playwright.sync_api import Browser, BrowserContext, Dialog, Locator, Page, Playwright

NEW_TAB_SECONDS = 10
TARGET_ATTRIBUTE = "data-novi-target"


class Bridge:
    def __init__(self, channel: Channel, ask: Callable[[object], Any]) -> None:
        self.channel = channel
        self.ask = ask
        self.playwright: Playwright | None = None
        self.connection: Browser | None = None
        self.current_page: Page | None = None
        self.tab_ids: dict[Page, str] = {}
        # The script is waiting for the worker, or none is running.
        self.is_waiting = False
        # An interrupt came in the middle of a Playwright call.
        self.was_interrupted = False
        self.marks = itertools.count(1)
        # Playwright's own methods, which `patch_sync` replaces.
        self.start_driver: Callable[..., Playwright]
        self.disconnect: Callable[..., None]
        patches = {"playwright.sync_api": self.patch_sync, "playwright.async_api": self.patch_async}
        sys.meta_path.insert(0, PatchOnImport(patches))

    def driver(self) -> "Playwright":
        if self.playwright is None or self.playwright._dispatcher_fiber.dead:
            from playwright.sync_api import sync_playwright

            self.connection = None
            self.playwright = self.start_driver(sync_playwright())
        return self.playwright

    def browser(self) -> "Browser":
        driver = self.driver()
        if self.connection is None or not self.connection.is_connected():
            self.connection = driver.chromium.connect_over_cdp(self.ask("endpoint"))
            self.current_page = None
            self.connection.contexts[0].on("dialog", self.dismiss_if_unhandled)
        return self.connection

    def context(self) -> "BrowserContext":
        return self.browser().contexts[0]

    def page(self) -> "Page":
        """Stays on its tab until a helper changes tabs, as a popup does not change Playwright's."""
        self.browser()
        if self.current_page is None or self.current_page.is_closed():
            self.current_page = self.page_of(self.ask("current_tab"))
        return self.current_page

    def page_of(self, tab: str) -> "Page":
        deadline = time.monotonic() + NEW_TAB_SECONDS
        while time.monotonic() < deadline:
            for context in self.browser().contexts:
                for page in context.pages:
                    if self.tab_of(page) == tab:
                        return page
            self.driver()._sync(sys.modules["asyncio"].sleep(0.01))
        raise TimeoutError("Playwright did not attach to the current tab. Is a dialog open?")

    def tab_of(self, page: "Page") -> str | None:
        from playwright.sync_api import Error

        if page not in self.tab_ids:
            self.tab_ids = {old: tab for old, tab in self.tab_ids.items() if not old.is_closed()}
            # It may close meanwhile.
            with contextlib.suppress(Error):
                session = page.context.new_cdp_session(page)
                self.tab_ids[page] = session.send("Target.getTargetInfo")["targetInfo"]["targetId"]
                session.detach()
        return self.tab_ids.get(page)

    def ref(self, ref: str) -> "Locator":
        """A Locator for the element that a snapshot's ref stands for."""
        selector = self.ask({"mark_ref": ref})
        for frame in self.page_of(self.ask("current_tab")).frames:
            if frame.locator(selector).count():
                return frame.locator(selector)
        raise LookupError(f"Playwright cannot reach {ref}, which is in a closed shadow root.")

    def as_target(self, value: object) -> dict[str, str | None] | None:
        """How a helper finds the element of a Locator. None for any other value."""
        api = sys.modules.get("playwright.sync_api")
        if api is None or not isinstance(value, api.Locator):
            return None
        mark = f"{os.getpid()}-{next(self.marks)}"
        value.evaluate("(node, pair) => node.setAttribute(...pair)", [TARGET_ATTRIBUTE, mark])
        return {"selector": f'[{TARGET_ATTRIBUTE}="{mark}"]', "tab": self.tab_of(value.page)}

    def dismiss_if_unhandled(self, dialog: "Dialog") -> None:
        """Does as Playwright does, but leaves a dialog that a helper opened for `dialog()`."""
        from playwright.sync_api import Error

        page = dialog.page
        if self.is_waiting or page is None:
            return
        if len(page._impl_obj.listeners("dialog") + page.context._impl_obj.listeners("dialog")) > 1:
            return
        # It may have been answered already.
        with contextlib.suppress(Error):
            if dialog.type == "beforeunload":
                dialog.accept()
            else:
                dialog.dismiss()

    def running_loop(self) -> Any:
        """Sync Playwright's event loop, if this code may run it."""
        if self.playwright is None or self.playwright._dispatcher_fiber.dead:
            return None
        loop = self.playwright._loop
        return loop if sys.modules["asyncio"]._get_running_loop() is loop else None

    def wait_for_worker(self) -> None:
        """Lets routes and event handlers run while a helper works, and between scripts."""
        loop = self.running_loop()
        if loop is None or self.playwright is None:
            return
        resume = sys.modules["greenlet"].getcurrent().switch
        dispatcher = self.playwright._dispatcher_fiber
        self.is_waiting = True
        self.channel.on_message = lambda: loop.call_soon_threadsafe(resume)
        try:
            while self.channel.inbox.empty() and not dispatcher.dead:
                dispatcher.switch()
        finally:
            self.is_waiting = False
            self.channel.on_message = None

    def interrupt(self) -> None:
        """Raises KeyboardInterrupt in the script. In Playwright's loop, it would end the loop."""
        loop = self.running_loop()
        if loop is not None:
            script = sys.modules["greenlet"].getcurrent()
            if script.parent is not None:
                while script.parent is not None:
                    script = script.parent
                self.was_interrupted = True
                loop.call_soon_threadsafe(script.throw, KeyboardInterrupt)
                return
        raise KeyboardInterrupt

    def end_script(self) -> bool:
        """Disconnects after an interrupt, or the call that was cut off could still act later."""
        self.current_page = None
        if not self.was_interrupted or self.connection is None:
            return False
        self.was_interrupted = False
        self.disconnect(self.connection)
        return True

    def close_contexts(self, *_: object, **__: object) -> None:
        if self.connection is not None and self.connection.is_connected():
            for context in self.connection.contexts[1:]:
                context.close()

    def patch_sync(self, api: Any) -> None:
        import asyncio

        manager = type(api.sync_playwright())
        real_new_context = api.Browser.new_context
        real_new_page = api.Browser.new_page
        real_close_context = api.BrowserContext.close
        real_save_as = api.Download.save_as
        real_run = asyncio.run
        real_start = manager.__enter__
        self.disconnect = api.Browser.close

        def start_driver(instance: object) -> Any:
            playwright = real_start(instance)
            playwright.stop = self.close_contexts
            return playwright

        def launch(kind: Any, **options: Any) -> "Browser":
            check_launch(kind, options)
            return self.browser()

        def launch_persistent(kind: Any, user_data_dir: object, **options: Any) -> Any:
            return launch(kind, **options).new_context(**accepted_by(real_new_context, options))

        def new_context(browser: "Browser", **options: Any) -> Any:
            context = real_new_context(browser, **options)
            context.on("dialog", self.dismiss_if_unhandled)
            return context

        def new_page(browser: "Browser", **options: Any) -> Any:
            page = real_new_page(browser, **options)
            page.context.on("dialog", self.dismiss_if_unhandled)
            return page

        def close(browser: "Browser", **options: Any) -> None:
            if browser is self.connection:
                self.close_contexts()
            else:
                self.disconnect(browser, **options)

        def close_context(context: "BrowserContext", **options: Any) -> None:
            if self.connection is None or [context] != self.connection.contexts[:1]:
                real_close_context(context, **options)

        def save_as(download: object, path: str) -> None:
            # The driver stays in the folder where the first script started it.
            real_save_as(download, os.path.abspath(path))

        def run(*arguments: Any, **options: Any) -> Any:
            # Sync Playwright leaves its loop marked as running, also for later scripts.
            loop = self.running_loop()
            if loop is None:
                return real_run(*arguments, **options)
            asyncio._set_running_loop(None)
            try:
                return real_run(*arguments, **options)
            finally:
                asyncio._set_running_loop(loop)

        self.start_driver = start_driver
        manager.__enter__ = lambda _: self.driver()
        manager.__exit__ = self.close_contexts
        api.BrowserType.launch = launch
        api.BrowserType.launch_persistent_context = launch_persistent
        api.Browser.new_context = new_context
        api.Browser.new_page = new_page
        api.Browser.close = close
        api.BrowserContext.close = close_context
        api.Download.save_as = save_as
        asyncio.run = run

    def patch_async(self, api: Any) -> None:
        """An async program has a driver and a connection of its own, which end with it."""

        async def launch(kind: Any, **options: Any) -> Any:
            check_launch(kind, options)
            return await kind.connect_over_cdp(self.ask("endpoint"), slow_mo=options.get("slow_mo"))

        async def launch_persistent(kind: Any, user_data_dir: object, **options: Any) -> Any:
            browser = await launch(kind, **options)
            return await browser.new_context(**accepted_by(api.Browser.new_context, options))

        api.BrowserType.launch = launch
        api.BrowserType.launch_persistent_context = launch_persistent


def check_launch(kind: Any, options: dict[str, Any]) -> None:
    if kind.name != "chromium":
        raise ValueError(f"The session's browser is not {kind.name}. Use chromium.launch().")
    if options.get("proxy"):
        raise ValueError("The browser is running already. Set its proxy with NOVI_BROWSER_PROXY.")


def accepted_by(function: Callable[..., object], options: dict[str, Any]) -> dict[str, Any]:
    import inspect

    names = inspect.signature(function).parameters
    return {name: value for name, value in options.items() if name in names}


class PatchOnImport:
    """Runs a function on each of some modules, as soon as it has been imported."""

    def __init__(self, patches: Mapping[str, Callable[[Any], None]]) -> None:
        self.patches = patches

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name not in self.patches:
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        if spec is None or spec.loader is None:
            return None
        load = spec.loader.exec_module

        def load_and_patch(module: ModuleType) -> None:
            load(module)
            self.patches[name](module)

        spec.loader.exec_module = load_and_patch  # type: ignore[method-assign]
        return spec


def install_advice(error: BaseException) -> str:
    if not isinstance(error, ModuleNotFoundError) or error.name != "playwright":
        return ""
    command = f"{shlex.quote(sys.executable)} -m pip install playwright"
    return f"\nInstall it with: {command}\nIt needs no browser download."
