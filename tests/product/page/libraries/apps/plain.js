// Libraries with no framework.
import flatpickr from "flatpickr";
import "flatpickr/dist/flatpickr.css";
import "bootstrap";
import "bootstrap/dist/css/bootstrap.css";
import $ from "jquery";
import select2 from "select2";
import "select2/dist/css/select2.css";
import TomSelect from "tom-select";
import "tom-select/dist/css/tom-select.css";
import Sortable from "sortablejs";
import IMask from "imask";
import { OPTIONS, TASKS, chosen, root, search, set } from "./common.js";

select2(window, $);
const html = (text) => ((root.innerHTML = text), root.querySelector("#f"));
const input = (label) => html(`<label for=f>${label}</label> <input id=f>`);
const select = (more = "", options = OPTIONS) =>
  html(
    `<label for=f>Country</label> <select id=f style="width:300px" ${more}>${more ? "" : "<option value=''>Choose"}${options.map((o) => `<option value=${o.value}>${o.label}`).join("")}</select>`,
  );
const list = (id, items) =>
  `<ul id=${id} class="list-group col" style="min-height:60px">${items.map((t) => `<li class=list-group-item data-id=${t}>${t}`).join("")}</ul>`;
const s2 = (field, options) =>
  $(field)
    .select2(options)
    .on("change", () => set($(field).val()));
const sortable = (options) => {
  const s = Sortable.create(html(list("f", TASKS)), {
    animation: 150,
    onEnd: () => set(s.toArray()),
    ...options,
  });
};
({
  flatpickr: () =>
    flatpickr(input("Due"), { defaultDate: "2026-03-01", onChange: (_, text) => set(text) }),
  "flatpickr-typed": () =>
    flatpickr(input("Due"), { allowInput: true, onChange: (_, text) => set(text) }),
  "bs-modal"() {
    html(`<button class="btn btn-primary" data-bs-toggle=modal data-bs-target=#f>Rename</button><div class="modal fade" id=f tabindex=-1><div class=modal-dialog><div class=modal-content>
      <div class=modal-header><h5>Rename</h5><button class=btn-close data-bs-dismiss=modal aria-label=Close></button></div>
      <div class="modal-body"><div class=form-floating><input id=n class=form-control placeholder=x><label for=n>Title</label></div></div>
      <div class=modal-footer><button id=ok class=btn data-bs-dismiss=modal>Save</button></div></div></div></div>`);
    root.querySelector("#ok").onclick = () => set(root.querySelector("#n").value);
  },
  "bs-toggle"() {
    html(
      `<input type=checkbox class=btn-check id=f><label class="btn btn-outline-primary" for=f>Bold</label>`,
    ).onchange = (e) => set(e.target.checked);
  },
  "bs-dropdown"() {
    html(`<div class=dropdown><button class="btn dropdown-toggle" data-bs-toggle=dropdown aria-expanded=false>Actions</button><ul id=f class=dropdown-menu>
      <li><button class=dropdown-item>Copy</button><li><button class=dropdown-item>Move</button></ul></div>`).onclick =
      (e) => set(e.target.textContent);
  },
  select2: () => s2(select()),
  "select2-multi": () => s2(select("multiple")),
  "select2-ajax": () =>
    s2(select("", []), {
      minimumInputLength: 2,
      ajax: {
        delay: 250,
        transport: (p, ok) =>
          search(p.data.q).then((r) =>
            ok({ results: r.map((o) => ({ id: o.value, text: o.label })) }),
          ),
      },
    }),
  tom: () => new TomSelect(select(), { onChange: set }),
  "tom-multi": () => new TomSelect(select("multiple"), { onChange: (v) => set([...v]) }),
  "tom-remote": () =>
    new TomSelect(select("", []), {
      labelField: "label",
      searchField: "label",
      load: (q, done) => search(q).then(done),
      onChange: set,
    }),
  sortable: () => sortable({}),
  "sortable-fallback": () => sortable({ forceFallback: true }),
  "sortable-across"() {
    html(
      `<div class=row><section class=col aria-label=Todo><h2>Todo</h2>${list("f", TASKS.slice(0, 3))}</section><section class=col aria-label=Done><h2>Done</h2>${list("g", TASKS.slice(3))}</section></div>`,
    );
    const [, done] = ["f", "g"].map((id) =>
      Sortable.create(document.getElementById(id), {
        group: "all",
        animation: 150,
        onEnd: () => set(done.toArray().sort()),
      }),
    );
  },
  "mask-phone"() {
    const m = IMask(input("Phone"), { mask: "+{1} (000) 000-0000", lazy: false }).on("accept", () =>
      set(m.unmaskedValue),
    );
  },
  "mask-money"() {
    const m = IMask(input("Price"), {
      mask: Number,
      thousandsSeparator: ".",
      radix: ",",
      mapToRadix: [],
    }).on("accept", () => set(m.typedValue));
  },
})[chosen]();
