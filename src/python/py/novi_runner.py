"""Runs a session's scripts, one after another, in one namespace."""

import ast
import builtins
import importlib
import io
import linecache
import os
import signal
import sys
import textwrap
import traceback
from collections.abc import Callable
from types import ModuleType
from typing import BinaryIO

from novi_channel import Channel, Message
from novi_helpers import EXCEPTIONS, Helper, Helpers
from novi_playwright import install_advice

# As in the built-in interpreter, these need no import.
PRELOADED = ("json", "math", "re", "time")
FINAL_CALL = "__final_call__"


class Builtins(dict[str, object]):
    """Python's built-ins, the helpers, and names whose value is found only when they are read."""

    def __init__(self, lazy: dict[str, Callable[[], object]]) -> None:
        super().__init__(vars(builtins))
        self.lazy = lazy

    def __missing__(self, name: str) -> object:
        if name in PRELOADED:
            return importlib.import_module(name)
        if name in self.lazy:
            return self.lazy[name]()
        return vars(builtins)[name]


class Runner:
    def __init__(self, channel: Channel, helper_names: list[str]) -> None:
        self.channel = channel
        self.helpers = Helpers(channel)
        self.bridge = self.helpers.bridge
        self.script_names: set[str] = set()
        names = Builtins(
            {
                "page": self.bridge.page,
                "ctx": self.bridge.context,
                "context": self.bridge.context,
                "expect": lambda: importlib.import_module("playwright.sync_api").expect,
            }
        )
        names.update({name: Helper(self.helpers, name) for name in helper_names})
        names.update(EXCEPTIONS, ref=self.bridge.ref, help=self.help)
        names[FINAL_CALL] = self.as_final
        # Dataclasses and pickle look a script's classes up in the module of this name.
        module = sys.modules["__main__"] = ModuleType("__main__")
        self.variables = vars(module)
        self.variables["__builtins__"] = names
        sys.path.insert(0, "")
        signal.signal(signal.SIGINT, self.interrupt)

    def serve(self) -> None:
        while True:
            self.bridge.wait_for_worker()
            # An answer may come after its question was interrupted.
            if script := self.channel.inbox.get().get("run"):
                self.channel.finish(self.run(script))

    def interrupt(self, *_: object) -> None:
        if self.helpers.is_script_running:
            self.bridge.interrupt()

    def run(self, script: Message) -> Message:
        ending: Message = {}
        try:
            try:
                self.helpers.is_script_running = True
                self.take_callers_place(script)
                value = self.evaluate(script["code"])
                if value is not None:
                    ending["value"] = printable(str(value))
            finally:
                self.helpers.is_script_running = False
        except BaseException as error:
            if not isinstance(error, SystemExit) or error.code not in (None, 0):
                ending["failure"] = self.describe(error)
        ending["has_disconnected"] = self.bridge.end_script()
        return ending

    def take_callers_place(self, script: Message) -> None:
        os.chdir(script["folder"])
        if script["environment"] != os.environ:
            os.environ.clear()
            os.environ.update(script["environment"])
        file = script["file"]
        sys.argv = [file or "-c"]
        sys.path[0] = os.path.dirname(file) if file else script["folder"]
        # A package may have been installed since the last script.
        importlib.invalidate_caches()
        self.variables.pop("__file__", None)
        if file:
            self.variables["__file__"] = file

    def evaluate(self, code: str) -> object:
        """Gives the value of the last statement, if that is an expression."""
        name = f"<script {len(self.script_names) + 1}>"
        self.script_names.add(name)
        try:
            tree = ast.parse(code, name)
        except IndentationError:
            code = textwrap.dedent(code)
            tree = ast.parse(code, name)
        linecache.cache[name] = (len(code), None, code.splitlines(keepends=True), name)
        if not tree.body or not isinstance(last := tree.body[-1], ast.Expr):
            exec(compile(tree, name, "exec"), self.variables)
            return None
        tree.body.pop()
        if isinstance(call := last.value, ast.Call) and isinstance(call.func, ast.Name):
            marked = ast.Call(ast.Name(FINAL_CALL, ast.Load()), [call.func], [])
            call.func = ast.fix_missing_locations(ast.copy_location(marked, call.func))
        # Both parts are compiled first, so that a syntax error means that nothing ran.
        result = compile(ast.Expression(last.value), name, "eval")
        exec(compile(tree, name, "exec"), self.variables)
        return eval(result, self.variables)

    def as_final(self, function: object) -> object:
        """An action that ends a script reports all that has changed since the agent last looked."""
        if isinstance(function, Helper):
            return Helper(self.helpers, function.__name__, is_final=True)
        return function

    def help(self, topic: object = None) -> None:
        if isinstance(topic, Helper):
            topic = topic.__name__
        if topic is None or isinstance(topic, str):
            print(Helper(self.helpers, "help")(topic))
        else:
            builtins.help(topic)

    def describe(self, error: BaseException) -> Message:
        """A traceback of the scripts' own lines."""
        frames = traceback.extract_tb(error.__traceback__)
        own = [
            (frame.filename, frame.lineno or 0, frame.name, frame.line)
            for frame in frames
            if frame.filename in self.script_names
        ]
        heading = ["Traceback (most recent call last):\n"] if own else []
        summary = "".join(traceback.format_exception_only(error)).removeprefix("novi_helpers.")
        return {
            "traceback": printable("".join(heading + traceback.format_list(own))),
            "summary": printable(summary.rstrip() + install_advice(error)),
            "kind": vars(error).get("kind") if was_raised_by_helper(frames) else None,
        }


def was_raised_by_helper(frames: traceback.StackSummary) -> bool:
    return bool(frames) and frames[-1].filename == "<novi_helpers>"


def printable(text: str) -> str:
    """Without halves of surrogate pairs, which the worker's JSON cannot hold."""
    return text.encode(errors="replace").decode()


def main(from_worker: BinaryIO, mark: str, helper_names: list[str]) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    Runner(Channel(from_worker, mark), helper_names).serve()
