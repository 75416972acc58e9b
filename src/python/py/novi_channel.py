"""The line to the worker: JSON lines in on stdin, and marked lines out among the script's output.

Sharing stdout keeps what a script or its child processes print in order with its helper calls.
"""

import _thread
import contextlib
import json
import os
import queue
import select
import signal
import sys
import threading
from collections.abc import Callable
from typing import Any, BinaryIO

Message = dict[str, Any]

# With its mark, a piece fits the 512 bytes that any system writes to a pipe in one go.
PIECE_BYTES = 440


class Channel:
    def __init__(self, from_worker: BinaryIO, mark: str) -> None:
        self.input = from_worker
        self.mark = mark.encode()
        self.inbox: queue.Queue[Message] = queue.Queue()
        # Called from the reading thread for each message.
        self.on_message: Callable[[], object] | None = None
        # Copies, because a script may close or redirect its own.
        self.output = os.dup(1)
        self.errors = os.dup(2)
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        if sys.platform != "win32":
            self.start_watchdog()
        threading.Thread(target=self.read, name="novi-browser", daemon=True).start()
        self.write(self.errors, "started")

    def start_watchdog(self) -> None:
        """Ends our process group when the worker goes, even if a C extension holds the GIL.

        On Windows, the worker's job object does this.
        """
        if os.fork() != 0:
            return
        try:
            for descriptor in (1, 2, self.output, self.errors):
                os.close(descriptor)
            poll = select.poll()
            poll.register(self.input, select.POLLHUP)
            poll.poll()
        finally:
            os.killpg(0, signal.SIGKILL)

    def read(self) -> None:
        for line in self.input:
            message = json.loads(line)
            if message == "interrupt":
                interrupt_main_thread()
                continue
            self.inbox.put(message)
            if on_message := self.on_message:
                on_message()
        os._exit(0)

    def send(self, message: object) -> None:
        for stream in (sys.stdout, sys.stderr):
            with contextlib.suppress(OSError, ValueError, AttributeError):
                stream.flush()
        self.write(self.output, message)

    def finish(self, ending: Message) -> None:
        """The worker waits for both streams to say this, and then has all that was printed."""
        self.send({"done": ending})
        self.write(self.errors, "flushed")

    def write(self, descriptor: int, message: object) -> None:
        text = json.dumps(message, allow_nan=False).encode()
        for start in range(0, len(text), PIECE_BYTES):
            end = start + PIECE_BYTES
            flags = b"%d%d" % (start == 0, end >= len(text))
            os.write(descriptor, self.mark + flags + text[start:end] + b"\n")


def interrupt_main_thread() -> None:
    if sys.platform == "win32":
        _thread.interrupt_main()
    elif main := threading.main_thread().ident:
        # A real signal also ends a sleep or a blocking read.
        signal.pthread_kill(main, signal.SIGINT)
