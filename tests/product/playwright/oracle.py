"""Runs the scripts beside this file under real Playwright, and compares what they print with their `#>` lines.

Usage: oracle.py BROWSER [--bless]. With --bless it writes those lines instead.
"""

import contextlib
import functools
import http.server
import io
import os
import pathlib
import re
import sys
import tempfile
import threading
import time
import traceback

from playwright.sync_api import sync_playwright

HERE = pathlib.Path(__file__).resolve().parent
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"


class Pages(http.server.SimpleHTTPRequestHandler):
    """Answers as the server in mod.rs does."""

    def do_GET(self):
        if self.path.endswith("?slow"):
            time.sleep(0.1)
        super().do_GET()

    do_POST = do_GET

    def log_message(self, *_):
        pass


def run(browser, base, code):
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed):
        try:
            exec(code, {"base": base, "ctx": context, "page": context.new_page()})
        except Exception:
            traceback.print_exc(file=printed)
    context.close()
    return "".join(f"#> {line}\n" for line in printed.getvalue().splitlines())


def main(executable, *flags):
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Pages, directory=HERE / "pages"))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    same = different = 0
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        os.chdir(folder)
        home = {**os.environ, "HOME": folder}
        browser = playwright.chromium.launch(executable_path=executable, args=[LOOPBACK_ONLY], env=home)
        for path in sorted((HERE / "scripts").glob("*.py")):
            blessed = []
            for script in re.split(r"(?m)^(?=## )", path.read_text("utf-8"))[1:]:
                code = script.split("#> ")[0].rstrip() + "\n"
                printed = run(browser, f"http://127.0.0.1:{server.server_port}", code)
                blessed.append(code + printed)
                if printed and blessed[-1].strip() == script.strip():
                    same += 1
                else:
                    different += 1
                    print(f"{path.name}, {code.splitlines()[0][3:]}: Playwright prints\n{printed}")
            if "--bless" in flags:
                path.write_text("\n".join(blessed), "utf-8")
        browser.close()
    print(f"Under Playwright, {same} scripts print what is expected and {different} do not.")
    return bool(different) and "--bless" not in flags


sys.exit(main(*sys.argv[1:]))
