import "@shoelace-style/shoelace/dist/themes/light.css";
import "@shoelace-style/shoelace/dist/shoelace.js";
import { OPTIONS, chosen, root, set } from "./common.js";

const options = OPTIONS.map((o) => `<sl-option value=${o.value}>${o.label}</sl-option>`).join("");
root.innerHTML = {
  select: `<sl-select label=Country>${options}</sl-select>`,
  multi: `<sl-select label=Country multiple value=chile>${options}</sl-select>`,
  input: `<sl-input label=Title clearable></sl-input>`,
  switch: `<sl-switch>Alerts</sl-switch>`,
  range: `<sl-range label=Volume></sl-range>`,
  rating: `<sl-rating label=Stars></sl-rating>`,
  radio: `<sl-radio-group label=Plan value=free><sl-radio value=free>Free</sl-radio><sl-radio value=pro>Pro</sl-radio></sl-radio-group>`,
  tree: `<sl-tree><sl-tree-item expanded id=docs>Documents<sl-tree-item id=a>Letters</sl-tree-item><sl-tree-item id=b>Taxes</sl-tree-item></sl-tree-item></sl-tree>`,
}[chosen];
for (const type of ["sl-input", "sl-change"])
  root.addEventListener(type, (e) => set(e.target.checked ?? e.target.value));
root.addEventListener("sl-selection-change", (e) => set(e.detail.selection[0].id));
