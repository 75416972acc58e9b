"""The helpers as Python functions. Each call is carried out by the worker, under its guards."""

import base64
import os
import re
import threading
from collections.abc import Mapping
from typing import Any

from novi_channel import Channel, Message
from novi_playwright import Bridge


class BrowserError(Exception):
    """Any failure of a helper."""

    # The worker's name for it, which decides the exit code.
    kind: str | None = None

    @property
    def message(self) -> str:
        return str(self)


class StaleRef(BrowserError):
    """The ref's element is gone. Nothing was sent."""


class Refused(BrowserError):
    """The action was turned down. Nothing was sent."""


class Uncertain(BrowserError):
    """Input was sent, and its result is unknown."""


# Scripts catch it under the built-in's name, as they do without --python.
HelperTimeout = type("TimeoutError", (BrowserError, TimeoutError), {})

EXCEPTIONS: dict[str, type[BaseException]] = {
    kind.__name__: kind for kind in (BrowserError, StaleRef, Refused, Uncertain)
}


class Text(str):
    """A result that is a string and also has attributes."""


class Helpers:
    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.bridge = Bridge(channel, self.ask)
        self.is_script_running = False
        self.is_asking = False
        self.turn = threading.RLock()

    def ask(self, question: object) -> Any:
        with self.turn:
            if self.is_asking or not self.is_script_running:
                raise Refused("A handler cannot call a helper now. Use Playwright's methods in it.")
            self.is_asking = True
            try:
                self.channel.send(question)
                self.bridge.wait_for_worker()
                answer = self.channel.inbox.get()
            finally:
                self.is_asking = False
        if "error" in answer:
            raise exception(answer["error"])
        if answer["answer"]["has_changed_tab"]:
            self.bridge.current_page = None
        return self.decode(answer["answer"]["value"])

    def call(self, callee: Message, *args: object, **kwargs: object) -> Any:
        keywords = [[name, self.encode(value)] for name, value in kwargs.items()]
        arguments = [self.encode(value) for value in args]
        return self.ask({"call": {**callee, "args": arguments, "keywords": keywords}})

    def encode(self, value: object) -> object:
        match value:
            case None:
                return "none"
            case str():
                # Raises for half of a surrogate pair, which the worker's JSON cannot hold.
                value.encode()
                return {"json": value}
            case int() | float():
                return {"json": value}
            case bytes() | bytearray():
                return {"bytes": base64.b64encode(value).decode()}
            case os.PathLike():
                return {"json": os.fspath(value)}
            case re.Pattern():
                return {"pattern": {"source": value.pattern, "flags": value.flags}}
            case Remote():
                return {"object": {"id": value._id, "repr": ""}}
            case Mapping():
                return {"dict": [[self.key(key), self.encode(item)] for key, item in value.items()]}
            case list() | tuple() | set():
                return {"list": [self.encode(item) for item in value]}
        if target := self.bridge.as_target(value):
            return {"locator": target}
        # numpy's and pandas' numbers.
        if hasattr(value, "tolist"):
            return self.encode(value.tolist())
        raise TypeError(f"A helper cannot take a {type(value).__name__}.")

    def key(self, key: object) -> str:
        target = self.bridge.as_target(key)
        return str(target["selector"] if target else key)

    def decode(self, value: Any) -> Any:
        match value:
            case {"json": plain}:
                return plain
            case {"text": {"text": string, "attributes": attributes}}:
                text = Text(string)
                vars(text).update((name, self.decode(item)) for name, item in attributes)
                return text
            case {"bytes": encoded}:
                return base64.b64decode(encoded)
            case {"list": items}:
                return [self.decode(item) for item in items]
            case {"dict": pairs}:
                return {key: self.decode(item) for key, item in pairs}
            case {"object": {"id": number, "repr": description}}:
                return Remote(self, number, description)
        return None


class Helper:
    def __init__(self, helpers: Helpers, name: str, *, is_final: bool = False) -> None:
        self.helpers = helpers
        self.__name__ = name
        self.is_final = is_final

    def __call__(self, *args: object, **kwargs: object) -> Any:
        callee = {"callee": {"helper": self.__name__}, "is_final": self.is_final}
        return self.helpers.call(callee, *args, **kwargs)

    def __repr__(self) -> str:
        return f"<helper {self.__name__}>"


class Remote:
    """A value that stays in the worker, such as what `secret()` gives."""

    def __init__(self, helpers: Helpers, number: int, description: str) -> None:
        self._helpers = helpers
        self._id = number
        self._description = description

    def __repr__(self) -> str:
        return self._description

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._helpers.ask({"attribute": {"id": self._id, "name": name}})

    def __call__(self, *args: object, **kwargs: object) -> Any:
        return self._helpers.call({"callee": {"object": self._id}}, *args, **kwargs)


def exception(error: Message) -> BaseException:
    others = (HelperTimeout, KeyboardInterrupt, TypeError, AttributeError, OSError, RuntimeError)
    known = EXCEPTIONS | {kind.__name__: kind for kind in others}
    raised: BaseException = known.get(error["class"], BrowserError)(error["message"])
    vars(raised)["kind"] = error["kind"]
    return raised
