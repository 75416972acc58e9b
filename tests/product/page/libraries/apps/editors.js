import { Editor } from "@tiptap/core";
import StarterKit from "@tiptap/starter-kit";
import Quill from "quill";
import "quill/dist/quill.snow.css";
import { EditorView, basicSetup } from "codemirror";
import { chosen, root, set } from "./common.js";

root.innerHTML = "<div></div>";
const box = root.firstChild;
({
  tiptap: () =>
    new Editor({
      element: box,
      extensions: [StarterKit],
      content: "<h2>Old</h2><ul><li>old text</li></ul>",
      onUpdate: ({ editor }) => set(editor.getText({ blockSeparator: "\n" }).trim()),
    }),
  quill() {
    box.innerHTML = "<p>old text</p>";
    const quill = new Quill(box, { theme: "snow" });
    quill.on("text-change", () => set(quill.getText().trim()));
  },
  "quill-heading"() {
    box.innerHTML = "<p>old text</p>";
    const quill = new Quill(box, { theme: "snow" });
    quill.on("text-change", () => set(quill.getFormat(0).header));
  },
  codemirror: () =>
    new EditorView({
      doc: "old\ntext",
      parent: box,
      extensions: [basicSetup, EditorView.updateListener.of((u) => set(u.state.doc.toString()))],
    }),
})[chosen]();
