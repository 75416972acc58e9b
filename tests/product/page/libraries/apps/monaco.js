import * as monaco from "monaco-editor/esm/vs/editor/edcore.main.js";
import "monaco-editor/esm/vs/basic-languages/javascript/javascript.contribution.js";
import "monaco-editor/esm/vs/basic-languages/python/python.contribution.js";
import { chosen, root, set } from "./common.js";

self.MonacoEnvironment = { getWorker: () => new Worker("monaco-worker.js") };
root.style.height = "300px";
const editor = monaco.editor.create(
  root,
  chosen === "python"
    ? { language: "python" }
    : {
        language: "javascript",
        value: Array.from({ length: 40 }, (_, i) => `let old${i} = ${i};`).join("\n"),
      },
);
editor.onDidChangeModelContent(() => set(editor.getValue()));
