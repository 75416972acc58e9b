// Radix, Headless UI, react-select and cmdk, with the least CSS that their documentation asks for.
import { useState } from "react";
import {
  Select as S,
  Slider,
  Switch,
  DropdownMenu as D,
  Tabs,
  Dialog,
  ContextMenu as C,
  unstable_OneTimePasswordField as Otp,
} from "radix-ui";
import * as H from "@headlessui/react";
import Select from "react-select";
import AsyncSelect from "react-select/async";
import Creatable from "react-select/creatable";
import { Command } from "cmdk";
import { Popover } from "radix-ui";
import { COUNTRIES, OPTIONS, search, set } from "./common.js";
import { mount, useApp } from "./react.jsx";

const panel = { background: "white", border: "1px solid", padding: 4 };
const label = <label htmlFor="f">Country</label>;
const Listbox = ({ initial, multiple }) => {
  const [v, s] = useApp(initial);
  return (
    <H.Field>
      <H.Label>Country</H.Label>
      <H.Listbox value={v} onChange={s} multiple={multiple}>
        <H.ListboxButton>{multiple ? `${v.length} chosen` : v}</H.ListboxButton>
        <H.ListboxOptions anchor="bottom" style={panel}>
          {COUNTRIES.map((c) => (
            <H.ListboxOption key={c} value={c}>
              {c}
            </H.ListboxOption>
          ))}
        </H.ListboxOptions>
      </H.Listbox>
    </H.Field>
  );
};
mount({
  "radix-select": () => (
    <>
      {label}
      <S.Root onValueChange={set}>
        <S.Trigger id="f">
          <S.Value placeholder="Choose" />
        </S.Trigger>
        <S.Portal>
          <S.Content style={panel}>
            <S.ScrollUpButton>^</S.ScrollUpButton>
            <S.Viewport>
              {OPTIONS.map((o) => (
                <S.Item key={o.value} value={o.value} style={{ height: 25 }}>
                  <S.ItemText>{o.label}</S.ItemText>
                </S.Item>
              ))}
            </S.Viewport>
            <S.ScrollDownButton>v</S.ScrollDownButton>
          </S.Content>
        </S.Portal>
      </S.Root>
    </>
  ),
  "radix-slider": () => (
    <Slider.Root
      defaultValue={[20]}
      onValueChange={([v]) => set(v)}
      style={{
        position: "relative",
        display: "flex",
        alignItems: "center",
        width: 300,
        height: 20,
      }}
    >
      <Slider.Track style={{ background: "gray", flexGrow: 1, height: 3 }} />
      <Slider.Thumb
        aria-label="Volume"
        style={{ display: "block", width: 20, height: 20, background: "blue" }}
      />
    </Slider.Root>
  ),
  "radix-switch": () => (
    <form>
      <label htmlFor="f">Alerts</label>
      <Switch.Root id="f" onCheckedChange={set} style={{ width: 42, height: 25 }}>
        <Switch.Thumb />
      </Switch.Root>
    </form>
  ),
  "radix-menu": () => (
    <D.Root>
      <D.Trigger>File</D.Trigger>
      <D.Portal>
        <D.Content style={panel}>
          <D.Item>New</D.Item>
          <D.Sub>
            <D.SubTrigger>Export</D.SubTrigger>
            <D.Portal>
              <D.SubContent style={panel}>
                {["CSV", "HTML", "PDF"].map((t) => (
                  <D.Item key={t} onSelect={() => set(t)}>
                    {t}
                  </D.Item>
                ))}
              </D.SubContent>
            </D.Portal>
          </D.Sub>
          <D.Item>Print</D.Item>
        </D.Content>
      </D.Portal>
    </D.Root>
  ),
  "radix-context": () => (
    <C.Root>
      <C.Trigger style={{ display: "block", padding: 30 }}>report.txt</C.Trigger>
      <C.Portal>
        <C.Content style={panel}>
          <C.Item onSelect={() => set("Rename")}>Rename</C.Item>
        </C.Content>
      </C.Portal>
    </C.Root>
  ),
  "radix-tabs": () => (
    <Tabs.Root defaultValue="Account" onValueChange={set}>
      <Tabs.List>
        {["Account", "Billing"].map((t) => (
          <Tabs.Trigger key={t} value={t}>
            {t}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      {["Account", "Billing"].map((t) => (
        <Tabs.Content key={t} value={t}>
          About {t}
        </Tabs.Content>
      ))}
    </Tabs.Root>
  ),
  "radix-dialog": () => (
    <>
      <button>Behind</button>
      <Dialog.Root defaultOpen onOpenChange={set}>
        <Dialog.Portal>
          <Dialog.Overlay style={{ position: "fixed", inset: 0, background: "#0008" }} />
          <Dialog.Content style={{ ...panel, position: "fixed", top: "40%", left: "40%" }}>
            <Dialog.Title>News</Dialog.Title>
            <Dialog.Description>Join us</Dialog.Description>
            <Dialog.Close aria-label="Close">x</Dialog.Close>
          </Dialog.Content>
        </Dialog.Portal>
      </Dialog.Root>
    </>
  ),
  "radix-otp": () => (
    <Otp.Root onValueChange={set}>
      {[0, 1, 2, 3, 4, 5].map((i) => (
        <Otp.Input key={i} style={{ width: 30 }} />
      ))}
      <Otp.HiddenInput />
    </Otp.Root>
  ),
  // shadcn/ui's combobox
  cmdk() {
    const [v, s] = useApp(),
      [open, setOpen] = useState(false);
    return (
      <>
        {label}
        <Popover.Root open={open} onOpenChange={setOpen}>
          <Popover.Trigger id="f" role="combobox" aria-expanded={open}>
            {v ?? "Choose"}
          </Popover.Trigger>
          <Popover.Portal>
            <Popover.Content style={panel}>
              <Command>
                <Command.Input placeholder="Search" />
                <Command.List style={{ maxHeight: 300, overflow: "auto" }}>
                  {COUNTRIES.map((c) => (
                    <Command.Item
                      key={c}
                      onSelect={() => {
                        s(c === v ? null : c);
                        setOpen(false);
                      }}
                    >
                      {c}
                    </Command.Item>
                  ))}
                </Command.List>
              </Command>
            </Popover.Content>
          </Popover.Portal>
        </Popover.Root>
      </>
    );
  },
  "hui-listbox": () => <Listbox initial="Chile" />,
  "hui-multi": () => <Listbox multiple initial={["Chile"]} />,
  "hui-combo"() {
    const [v, s] = useApp("Chile"),
      [q, setQ] = useState("");
    return (
      <H.Field>
        <H.Label>Country</H.Label>
        <H.Combobox value={v} onChange={s} onClose={() => setQ("")}>
          <H.ComboboxInput onChange={(e) => setQ(e.target.value)} />
          <H.ComboboxOptions anchor="bottom" style={panel}>
            {COUNTRIES.filter((c) => c.toLowerCase().includes(q.toLowerCase())).map((c) => (
              <H.ComboboxOption key={c} value={c}>
                {c}
              </H.ComboboxOption>
            ))}
          </H.ComboboxOptions>
        </H.Combobox>
      </H.Field>
    );
  },
  "rs-single": () => (
    <>
      {label}
      <Select
        inputId="f"
        options={OPTIONS}
        defaultValue={OPTIONS[8]}
        onChange={(o) => set(o.value)}
      />
    </>
  ),
  "rs-held"() {
    const [v, s] = useApp(["chile"]);
    return (
      <>
        {label}
        <Select
          inputId="f"
          isMulti
          options={OPTIONS}
          defaultValue={[OPTIONS[8]]}
          onChange={(all) => s(all.map((o) => o.value))}
        />
      </>
    );
  },
  "rs-stubborn": () => (
    <>
      {label}
      <Select inputId="f" options={OPTIONS} value={null} />
    </>
  ),
  "rs-fixed": () => (
    <>
      {label}
      <Select inputId="f" isSearchable={false} options={OPTIONS} onChange={(o) => set(o.value)} />
    </>
  ),
  "rs-multi": () => (
    <>
      {label}
      <Select
        inputId="f"
        isMulti
        options={OPTIONS}
        onChange={(all) => set(all.map((o) => o.value))}
      />
    </>
  ),
  "rs-async": () => (
    <>
      {label}
      <AsyncSelect inputId="f" loadOptions={search} onChange={(o) => set(o.value)} />
    </>
  ),
  "rs-create": () => (
    <>
      {label}
      <Creatable inputId="f" options={OPTIONS} onChange={(o) => set(o.value)} />
    </>
  ),
});
