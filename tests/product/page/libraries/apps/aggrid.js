import { AllCommunityModule, ModuleRegistry, createGrid } from "ag-grid-community";
import { chosen, people, root, set } from "./common.js";

ModuleRegistry.registerModules([AllCommunityModule]);
root.style.height = "420px";
createGrid(root, {
  rowData: people(chosen === "long" ? 500 : 6),
  columnDefs: [
    { field: "name", pinned: chosen === "pinned" ? "left" : null },
    { field: "city", editable: true },
    { field: "age" },
    ...Array.from({ length: chosen === "wide" ? 17 : 0 }, (_, i) => ({
      headerName: `Q${i}`,
      valueGetter: (p) => `${p.data.id}-${i}`,
    })),
  ],
  rowSelection: { mode: "multiRow" },
  onCellValueChanged: (e) => set(`${e.data.id}:${e.newValue}`),
  onSortChanged: (e) => set(e.columns[0].getColId()),
  onSelectionChanged: (e) => set(e.api.getSelectedRows().map((r) => r.id)),
});
