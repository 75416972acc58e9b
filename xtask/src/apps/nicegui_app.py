import sys

import work
from nicegui import run, ui


@ui.page("/")
def page() -> None:
    async def compute(seconds: float) -> None:
        result.text = await run.io_bound(work.compute, seconds)

    async def chat() -> None:
        words = work.answer(question.value)
        ui.chat_message(question.value, sent=True)
        reply = ui.label()
        while word := await run.io_bound(next, words, None):
            reply.text += word

    ui.label("Workshop")
    ui.button("Compute", on_click=lambda: compute(1.5))
    ui.button("Long job", on_click=lambda: compute(7))
    result = ui.label()

    fields = [ui.input(label) for label in work.FIELDS]
    ui.button("Save", on_click=lambda: ui.label(work.save([field.value for field in fields])))

    question = ui.input("Question").on("keydown.enter", chat)


ui.run(host="127.0.0.1", port=int(sys.argv[1]), show=False, reload=False)
