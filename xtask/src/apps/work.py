"""What each application does on its server. `state.log` is the record that the run believes."""

import time
from collections.abc import Iterator

FIELDS = [f"Field {letter}" for letter in "ABCDEFGHIJ"]


def record(event: str) -> None:
    with open("state.log", "a", encoding="utf-8") as log:
        print(event, file=log)


def compute(seconds: float) -> str:
    time.sleep(seconds)
    record(f"computed {seconds}")
    return f"The result took {seconds} s"


def answer(question: str) -> Iterator[str]:
    record(f"asked {question}")
    for word in "The answer comes one word at a time until it is complete".split():
        time.sleep(0.15)
        yield word + " "


def save(values: list[str]) -> str:
    record("saved " + " ".join(values))
    return f"Saved {sum(map(bool, values))} fields"
