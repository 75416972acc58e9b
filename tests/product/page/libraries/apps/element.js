import { createApp, reactive, watchEffect } from "vue/dist/vue.esm-bundler.js";
import ElementPlus from "element-plus";
import "element-plus/dist/index.css";
import { OPTIONS, chosen, root, search, set } from "./common.js";

const node = (label, ...children) => ({
  label,
  value: label,
  ...(children.length && { children }),
});
const places = [
  node("Asia", node("Korea", node("Seoul"), node("Busan")), node("Japan", node("Tokyo"))),
  node("Europe", node("Spain", node("Madrid"))),
];
const select = (more, from = "all") =>
  `<el-select v-model="value" ${more}><el-option v-for="o in ${from}" :key="o.value" v-bind="o" /></el-select>`;
const date = (more) => `<el-date-picker v-model="value" value-format="YYYY-MM-DD" ${more} />`;
// Each page is its label, its first value and its template.
const [label, value, control] = {
  select: ["Country", "chile", select("")],
  search: ["Country", "chile", select("filterable")],
  multi: ["Country", ["chile"], select("multiple collapse-tags")],
  remote: ["Country", null, select(`filterable remote :remote-method="ask"`, "found")],
  create: ["Country", null, select("filterable allow-create")],
  virtual: ["Country", null, `<el-select-v2 v-model="value" :options="all" />`],
  dialog: [
    "",
    null,
    `<el-dialog :model-value="true" title="Address" @close="value = 'closed'">${select("filterable aria-label=Country")}</el-dialog>`,
  ],
  cascader: ["Place", null, `<el-cascader v-model="value" :options="places" />`],
  tree: ["Place", null, `<el-tree-select v-model="value" :data="places" />`],
  suggest: ["Country", "", `<el-autocomplete v-model="value" :fetch-suggestions="suggest" />`],
  date: ["Due", null, date(`format="DD/MM/YYYY"`)],
  calendar: ["Due", "2026-01-10", date(`:editable="false"`)],
  range: ["Stay", null, date(`type="daterange" start-placeholder="From" end-placeholder="To"`)],
  slider: ["Volume", 20, `<el-slider v-model="value" :step="5" />`],
  rate: ["Stars", 1, `<el-rate v-model="value" />`],
  number: ["Seats", 1, `<el-input-number v-model="value" :max="10" />`],
  switch: ["Alerts", true, `<el-switch v-model="value" />`],
  checkbox: ["", false, `<el-checkbox v-model="value" label="Terms" />`],
  tags: ["Tags", [], `<el-input-tag v-model="value" delimiter="," />`],
  menu: [
    "",
    null,
    `<el-dropdown trigger="click" @command="value = $event"><el-button>Actions</el-button><template #dropdown><el-dropdown-menu>
    <el-dropdown-item command="copy">Copy</el-dropdown-item><el-dropdown-item command="move">Move</el-dropdown-item></el-dropdown-menu></template></el-dropdown>`,
  ],
  upload: [
    "",
    null,
    `<el-upload :auto-upload="false" :on-change="(file) => (value = file.name)"><el-button>Attach</el-button></el-upload>`,
  ],
}[chosen];
const state = reactive({
  value,
  places,
  all: OPTIONS,
  found: [],
  ask: async (query) => (state.found = query ? await search(query) : []),
  suggest: (query, done) =>
    void search(query).then((found) => done(found.map((o) => ({ value: o.label })))),
});
watchEffect(() => set(state.value));
const template = `<el-form @submit.prevent><el-form-item label="${label}">${control}</el-form-item><el-button>Save</el-button></el-form>`;
createApp({ template, setup: () => state })
  .use(ElementPlus)
  .mount(root);
