// Real widgets, each on the page that names it in `widget`. `state()` gives what the widget itself believes.
import { useEffect, useState, useTransition } from "react";
import { createRoot } from "react-dom/client";
import Select from "react-select";
import AsyncSelect from "react-select/async";
import IMask from "imask";
import flatpickr from "flatpickr";
import "flatpickr/dist/flatpickr.css";
import Quill from "quill";
import "quill/dist/quill.snow.css";
import { EditorView, basicSetup } from "codemirror";
import Sortable from "sortablejs";
import "@shoelace-style/shoelace/dist/themes/light.css";
import "@shoelace-style/shoelace/dist/components/button/button.js";
import "@shoelace-style/shoelace/dist/components/checkbox/checkbox.js";
import "@shoelace-style/shoelace/dist/components/dialog/dialog.js";
import "@shoelace-style/shoelace/dist/components/input/input.js";
import "@shoelace-style/shoelace/dist/components/option/option.js";
import "@shoelace-style/shoelace/dist/components/select/select.js";
import "@shoelace-style/shoelace/dist/components/switch/switch.js";

const app = $("#app");
const find = (selector) => app.querySelector(selector);
const options = (...labels) => labels.map((label) => ({ label, value: label.toLowerCase() }));

function Slow({ query }) {
  const [answer, setAnswer] = useState("");
  useEffect(() => {
    if (query) fetch(`/after?ms=100&say=Found+${query}`).then(async (reply) => setAnswer(await reply.text()));
  }, [query]);
  // Long enough that React yields, and goes on from its scheduler.
  const Row = () => {
    for (const until = performance.now() + 2; performance.now() < until; );
    return null;
  };
  return <p>{answer}{query && Array.from({ length: 40 }, (_, at) => <Row key={at} />)}</p>;
}

function Form() {
  const [form, setForm] = useState({ name: "old", day: "", level: "5", colour: "#000000", agreed: false, fixed: "same" });
  const [query, setQuery] = useState("");
  const [, startTransition] = useTransition();
  window.state = () => form;
  const put = (key) => (value) => setForm((last) => ({ ...last, [key]: value }));
  const bind = (key) => ({ "aria-label": key, value: form[key], onChange: (event) => put(key)(event.target.value) });
  const cities = async (typed) => (await fetch("/after?ms=150"), options("Seoul", "Busan").filter(({ label }) => label.includes(typed)));
  return (
    <>
      <input {...bind("name")} />
      <input type="date" {...bind("day")} />
      <input type="range" {...bind("level")} />
      <input type="color" {...bind("colour")} />
      <input {...bind("fixed")} onChange={() => {}} />
      <input type="checkbox" aria-label="agreed" checked={form.agreed} onChange={(event) => put("agreed")(event.target.checked)} />
      <Select aria-label="Flavour" options={options("Vanilla", "Vanilla bean", "Mint")} onChange={({ value }) => put("flavour")(value)} />
      <Select aria-label="Toppings" isMulti options={options("Nuts", "Honey", "Jam")} onChange={(all) => put("toppings")(all.map(({ value }) => value))} />
      <AsyncSelect aria-label="City" loadOptions={cities} onChange={({ value }) => put("city")(value)} />
      <div onClick={() => startTransition(() => setQuery(form.name))}>Search</div>
      <Slow query={query} />
    </>
  );
}

function Composer() {
  const [post, setPost] = useState({ tags: [], alt: "", public: false });
  const [picture, setPicture] = useState(null);
  const [status, setStatus] = useState("");
  const put = (change) => setPost((last) => ({ ...last, ...change }));
  useEffect(() => {
    const quill = new Quill(find("#editor"), { theme: "snow", placeholder: "What is new?" });
    quill.on("text-change", () => put({ text: quill.getText().slice(0, -1) }));
    flatpickr(find("#until"), { defaultDate: "2026-03-01", onChange: (_, until) => put({ until }) });
  }, []);
  const publish = async () => {
    const bytes = (await picture.arrayBuffer()).byteLength;
    await fetch("/posts", { method: "POST", body: JSON.stringify({ ...post, picture: `${picture.name} ${bytes}` }) });
    setStatus("Published");
  };
  return (
    <>
      <div><div id="editor" /></div>
      <input type="file" hidden onChange={(event) => setPicture(event.target.files[0])} />
      <button onClick={() => find("[type=file]").click()}>Add image</button>
      {picture && <button onClick={() => find("dialog").showModal()}><img src={URL.createObjectURL(picture)} alt="" width="60" />Describe {picture.name}</button>}
      <dialog aria-label="Alt text">
        <form method="dialog"><textarea aria-label="Description" onChange={(event) => put({ alt: event.target.value })} /><button>Done</button></form>
      </dialog>
      <Select aria-label="Tags" isMulti options={options("Travel", "Food", "News")} onChange={(all) => put({ tags: all.map(({ value }) => value) })} />
      <button role="switch" aria-checked={post.public} onClick={() => put({ public: !post.public })}>Public</button>
      <label>From <input type="date" onChange={(event) => put({ from: event.target.value })} /></label>
      <label>Until <input id="until" /></label>
      <button onClick={publish}>Publish</button>
      <p role="status">{status}</p>
    </>
  );
}

const pages = {
  react: () => createRoot(app).render(<Form />),
  composer: () => createRoot(app).render(<Composer />),
  imask() {
    app.innerHTML = "<input aria-label=Phone value=5550000000><input aria-label=Price>";
    const masks = [IMask(app.firstChild, { mask: "+1 (000) 000-0000" }), IMask(app.lastChild, { mask: Number, thousandsSeparator: ",", radix: "." })];
    window.state = () => masks.map((mask) => mask.unmaskedValue);
  },
  flatpickr() {
    app.innerHTML = "<input aria-label=Arrival><input aria-label=Typed>";
    const fields = [...app.children];
    const pickers = [flatpickr(fields[0], { defaultDate: "2026-03-01" }), flatpickr(fields[1], { allowInput: true })];
    window.state = () => pickers.map((picker) => picker.selectedDates.map((date) => flatpickr.formatDate(date, "Y-m-d")).join());
  },
  quill() {
    app.innerHTML = "<div><p>Old <b>text</b></p><p>More</p></div>";
    const quill = new Quill(app.firstChild, { theme: "snow" });
    window.state = () => quill.getText();
  },
  codemirror() {
    const view = new EditorView({ doc: "old line\n".repeat(500), extensions: [basicSetup, EditorView.theme({ "&": { height: "200px" } })], parent: app });
    window.state = () => view.state.doc.toString();
  },
  sortable() {
    const list = (names) => `<ul>${names.map((name) => `<li data-id=${name} style="padding:12px">${name}</li>`).join("")}</ul>`;
    app.innerHTML = list(["Ant", "Bee", "Cat", "Dog"]) + list(["Elk", "Fox", "Gnu"]);
    const lists = [Sortable.create(app.firstChild, { animation: 150 }), Sortable.create(app.lastChild, { forceFallback: true })];
    window.state = () => lists.map((sortable) => sortable.toArray().join());
  },
  shoelace() {
    app.innerHTML = `<sl-input label=Name value=old></sl-input><sl-checkbox>Remember</sl-checkbox><sl-switch>Alerts</sl-switch>
      <sl-select label=Plan><sl-option value=free>Free</sl-option><sl-option value=pro>Pro</sl-option></sl-select>
      <sl-select label=Days multiple><sl-option value=mon>Monday</sl-option><sl-option value=tue>Tuesday</sl-option></sl-select>
      <sl-button>Review</sl-button><sl-dialog label=Summary>All set<sl-button slot=footer>Finish</sl-button></sl-dialog>`;
    const [name, remember, alerts, plan, days, review, dialog] = app.children;
    review.onclick = () => dialog.show();
    dialog.lastChild.onclick = () => ((dialog.finished = true), dialog.hide());
    window.state = () => [name.value, remember.checked, alerts.checked, plan.value, days.value, dialog.finished];
  },
};
pages[widget]();
