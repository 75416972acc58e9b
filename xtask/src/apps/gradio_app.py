import sys
from collections.abc import Iterator

import gradio as gr
import work

Chat = list[dict[str, str]]


def chat(question: str) -> Iterator[Chat]:
    said = ""
    for word in work.answer(question):
        said += word
        yield [{"role": "user", "content": question}, {"role": "assistant", "content": said}]


with gr.Blocks(analytics_enabled=False) as app:
    gr.Markdown("# Workshop")
    result = gr.Textbox(label="Result")
    gr.Button("Compute").click(lambda: work.compute(1.5), outputs=result)
    gr.Button("Long job").click(lambda: work.compute(7), outputs=result)

    fields = [gr.Textbox(label=label) for label in work.FIELDS]
    gr.Button("Save").click(lambda *values: work.save(list(values)), fields, gr.Markdown())

    question = gr.Textbox(label="Question")
    question.submit(chat, question, gr.Chatbot())

app.launch(server_name="127.0.0.1", server_port=int(sys.argv[1]))
