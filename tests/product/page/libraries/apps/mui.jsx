import { useState, useMemo } from "react";
import * as M from "@mui/material";
import { LocalizationProvider, DatePicker } from "@mui/x-date-pickers";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import { DataGrid } from "@mui/x-data-grid";
import { SimpleTreeView, TreeItem } from "@mui/x-tree-view";
import Select from "react-select";
import dayjs from "dayjs";
import { COUNTRIES, OPTIONS, people, search, set } from "./common.js";
import { mount, useApp } from "./react.jsx";

const Pick = ({ multiple, initial }) => {
  const [v, s] = useApp(initial);
  return (
    <M.FormControl fullWidth>
      <M.InputLabel id="l">Country</M.InputLabel>
      <M.Select
        labelId="l"
        label="Country"
        multiple={multiple}
        value={v}
        onChange={(e) => s(e.target.value)}
      >
        {OPTIONS.map((o) => (
          <M.MenuItem key={o.value} value={o.value}>
            {o.label}
          </M.MenuItem>
        ))}
      </M.Select>
    </M.FormControl>
  );
};
const Auto = ({ initial = null, ...rest }) => {
  const [v, s] = useApp(initial);
  return (
    <M.Autocomplete
      options={COUNTRIES}
      value={v}
      onChange={(_, x) => s(x)}
      renderInput={(p) => <M.TextField {...p} label="Country" />}
      {...rest}
    />
  );
};
const rows = people(100);
mount({
  select: () => <Pick initial="" />,
  multi: () => <Pick multiple initial={["chile"]} />,
  auto: () => <Auto />,
  held: () => <Auto initial="Chile" />,
  form: () => (
    <>
      <Auto />
      <M.Button
        sx={{ position: "absolute", top: 0, right: 0 }}
        onClick={() => set(`saved ${window.state}`)}
      >
        Save
      </M.Button>
    </>
  ),
  tags: () => <Auto multiple initial={["Chile"]} />,
  async() {
    const [options, setOptions] = useState([]);
    const ask = useMemo(
      () => M.debounce((q) => search(q).then((r) => setOptions(r.map((o) => o.label))), 400),
      [],
    );
    return (
      <Auto options={options} filterOptions={(x) => x} onInputChange={(_, q) => q && ask(q)} />
    );
  },
  date() {
    return (
      <LocalizationProvider dateAdapter={AdapterDayjs}>
        <DatePicker
          label="Due"
          referenceDate={dayjs("2026-03-01")}
          onChange={(d) => set(d?.format("YYYY-MM-DD"))}
        />
      </LocalizationProvider>
    );
  },
  slider() {
    const [v, s] = useApp(20);
    return <M.Slider aria-label="Volume" value={v} onChange={(_, x) => s(x)} />;
  },
  switch() {
    const [v, s] = useApp(false);
    return (
      <M.FormControlLabel
        label="Alerts"
        control={<M.Switch checked={v} onChange={(_, x) => s(x)} />}
      />
    );
  },
  rating() {
    const [v, s] = useApp(1);
    return <M.Rating name="stars" value={v} onChange={(_, x) => s(x)} />;
  },
  dialog() {
    const [open, setOpen] = useState(true);
    return (
      <>
        <M.Button onClick={() => setOpen(true)}>Edit</M.Button>
        <M.Dialog
          open={open}
          fullWidth
          onClose={() => setOpen(false)}
          slotProps={{ transition: { onExited: () => set("closed") } }}
        >
          <M.DialogTitle>Address</M.DialogTitle>
          <M.DialogContent>
            <Pick initial="" />
          </M.DialogContent>
        </M.Dialog>
      </>
    );
  },
  "dialog-rs"() {
    const [v, s] = useApp("open");
    return (
      <M.Dialog open={v === "open"} fullWidth onClose={() => s("closed")}>
        <M.DialogContent sx={{ height: 420 }}>
          <Select aria-label="Country" options={OPTIONS} />
        </M.DialogContent>
      </M.Dialog>
    );
  },
  drawer() {
    const [v, s] = useApp("open");
    return (
      <>
        <M.Button>Behind</M.Button>
        <M.Drawer open={v === "open"} onClose={() => s("closed")}>
          <M.List>
            {["Inbox", "Trash"].map((t) => (
              <M.ListItemButton key={t} onClick={() => s(t)}>
                {t}
              </M.ListItemButton>
            ))}
          </M.List>
        </M.Drawer>
      </>
    );
  },
  tree: () => (
    <SimpleTreeView onSelectedItemsChange={(_, id) => set(id)} defaultExpandedItems={["docs"]}>
      <TreeItem itemId="docs" label="Documents">
        <TreeItem itemId="a" label="Letters" />
        <TreeItem itemId="b" label="Taxes" />
        <TreeItem itemId="c" label="Recipes" />
      </TreeItem>
      <TreeItem itemId="pics" label="Pictures">
        <TreeItem itemId="d" label="Holiday" />
      </TreeItem>
    </SimpleTreeView>
  ),
  wide: () => (
    <div style={{ height: 420 }}>
      <DataGrid
        rows={rows.slice(0, 3)}
        columns={Array.from({ length: 20 }, (_, i) => ({
          field: `c${i}`,
          headerName: `Q${i}`,
          valueGetter: (_, r) => `${r.id}-${i}`,
        }))}
      />
    </div>
  ),
  grid: () => (
    <div style={{ height: 420 }}>
      <DataGrid
        rows={rows}
        checkboxSelection
        disableRowSelectionOnClick
        columns={[
          { field: "name", headerName: "Name", width: 150 },
          { field: "city", headerName: "City", editable: true, width: 150 },
          { field: "age", headerName: "Age", type: "number" },
        ]}
        onRowSelectionModelChange={(m) => set([...m.ids])}
        onSortModelChange={(m) => set(m[0]?.field)}
        processRowUpdate={(r) => (set(`${r.id}:${r.city}`), r)}
      />
    </div>
  ),
});
