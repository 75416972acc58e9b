// React Aria Components, with the least CSS that makes them visible.
import * as A from "react-aria-components";
import { COUNTRIES, TASKS, set } from "./common.js";
import { mount, useApp } from "./react.jsx";

const panel = { background: "white", border: "1px solid", maxHeight: 240, overflow: "auto" };
const items = COUNTRIES.map((name) => (
  <A.ListBoxItem key={name} id={name}>
    {name}
  </A.ListBoxItem>
));
const list = (
  <A.Popover style={panel}>
    <A.ListBox>{items}</A.ListBox>
  </A.Popover>
);
const segments = (slot) => (
  <A.DateInput slot={slot} style={{ display: "inline-flex" }}>
    {(part) => <A.DateSegment segment={part} />}
  </A.DateInput>
);
const Combo = (more) => {
  const [value, setValue] = useApp("Chile");
  return (
    <A.ComboBox selectedKey={value} onSelectionChange={setValue} {...more}>
      <A.Label>Country</A.Label>
      <A.Input />
      <A.Button>▼</A.Button>
      {list}
    </A.ComboBox>
  );
};
const thumb = { width: 20, height: 20, top: 10, background: "blue" };
mount({
  select() {
    const [value, setValue] = useApp("Chile");
    return (
      <A.Select value={value} onChange={setValue}>
        <A.Label>Country</A.Label>
        <A.Button>
          <A.SelectValue />
        </A.Button>
        {list}
      </A.Select>
    );
  },
  combo: () => <Combo />,
  dialog() {
    const [value, setValue] = useApp("open");
    return (
      <A.Modal
        isOpen={value === "open"}
        onOpenChange={() => setValue("closed")}
        isDismissable
        style={{ ...panel, position: "fixed", inset: 100 }}
      >
        <A.Dialog aria-label="Address">
          <A.ComboBox>
            <A.Label>Country</A.Label>
            <A.Input />
            {list}
          </A.ComboBox>
        </A.Dialog>
      </A.Modal>
    );
  },
  search() {
    const { contains } = A.useFilter({ sensitivity: "base" });
    return (
      <A.Select onChange={set}>
        <A.Label>Country</A.Label>
        <A.Button>
          <A.SelectValue />
        </A.Button>
        <A.Popover style={panel}>
          <A.Autocomplete filter={contains}>
            <A.SearchField aria-label="Search" autoFocus>
              <A.Input />
            </A.SearchField>
            <A.Virtualizer layout={A.ListLayout} layoutOptions={{ rowHeight: 24 }}>
              <A.ListBox style={{ height: 160, width: 200 }}>{items}</A.ListBox>
            </A.Virtualizer>
          </A.Autocomplete>
        </A.Popover>
      </A.Select>
    );
  },
  listbox() {
    const [value, setValue] = useApp(["Chile"]);
    return (
      <A.ListBox
        aria-label="Country"
        selectionMode="multiple"
        selectedKeys={value}
        onSelectionChange={(keys) => setValue([...keys])}
        style={panel}
      >
        {items}
      </A.ListBox>
    );
  },
  menu() {
    const [value, setValue] = useApp(["Alpha"]);
    return (
      <A.MenuTrigger>
        <A.Button>Columns</A.Button>
        <A.Popover style={panel}>
          <A.Menu
            selectionMode="multiple"
            selectedKeys={value}
            onSelectionChange={(keys) => setValue([...keys])}
          >
            {TASKS.map((task) => (
              <A.MenuItem key={task} id={task}>
                {task}
              </A.MenuItem>
            ))}
          </A.Menu>
        </A.Popover>
      </A.MenuTrigger>
    );
  },
  submenu: () => (
    <A.MenuTrigger>
      <A.Button>File</A.Button>
      <A.Popover style={panel}>
        <A.Menu>
          <A.MenuItem>New</A.MenuItem>
          <A.SubmenuTrigger>
            <A.MenuItem>Export</A.MenuItem>
            <A.Popover style={panel}>
              <A.Menu onAction={set}>
                <A.MenuItem id="csv">CSV</A.MenuItem>
                <A.MenuItem id="pdf">PDF</A.MenuItem>
              </A.Menu>
            </A.Popover>
          </A.SubmenuTrigger>
        </A.Menu>
      </A.Popover>
    </A.MenuTrigger>
  ),
  date: () => (
    <A.DateField onChange={(day) => set(day?.toString())}>
      <A.Label>Due</A.Label>
      {segments()}
    </A.DateField>
  ),
  german: () => (
    <A.I18nProvider locale="de-DE">
      <A.DateField onChange={(day) => set(day?.toString())}>
        <A.Label>Due</A.Label>
        {segments()}
      </A.DateField>
    </A.I18nProvider>
  ),
  time: () => (
    <A.TimeField onChange={(time) => set(time?.toString())}>
      <A.Label>Start</A.Label>
      {segments()}
    </A.TimeField>
  ),
  range: () => (
    <A.DateRangePicker onChange={(days) => set(days && `${days.start} ${days.end}`)}>
      <A.Label>Stay</A.Label>
      <A.Group>
        {segments("start")} – {segments("end")}
      </A.Group>
    </A.DateRangePicker>
  ),
  slider: () => (
    <A.Slider defaultValue={20} onChange={set}>
      <A.Label>Volume</A.Label>
      <A.SliderTrack style={{ height: 20, width: 300, background: "silver" }}>
        <A.SliderThumb style={thumb} />
      </A.SliderTrack>
    </A.Slider>
  ),
  number: () => (
    <>
      <A.NumberField formatOptions={{ style: "currency", currency: "USD" }} onChange={set}>
        <A.Label>Price</A.Label>
        <A.Input />
      </A.NumberField>
      <button>Save</button>
    </>
  ),
  switch: () => <A.Switch onChange={set}>Alerts</A.Switch>,
  radio: () => (
    <A.RadioGroup onChange={set}>
      <A.Label>Plan</A.Label>
      <A.Radio value="free">Free</A.Radio>
      <A.Radio value="pro">Pro</A.Radio>
    </A.RadioGroup>
  ),
  file: () => (
    <A.FileTrigger onSelect={(files) => set(files[0].name)}>
      <A.Button>Attach</A.Button>
    </A.FileTrigger>
  ),
});
