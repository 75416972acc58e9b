import { useState } from "react";
import * as A from "antd";
import { OPTIONS, people, search, set } from "./common.js";
import { mount, useApp } from "./react.jsx";

const Item = ({ label, children }) => (
  <A.Form>
    <A.Form.Item label={label} name="field">
      {children}
    </A.Form.Item>
  </A.Form>
);
const node = (title, ...children) => ({
  title,
  label: title,
  key: title,
  value: title,
  ...(children.length ? { children } : {}),
});
const PLACES = [
  node("Asia", node("Korea", node("Seoul"), node("Busan")), node("Japan", node("Tokyo"))),
  node("Europe", node("Spain", node("Madrid"))),
];
let timer;
mount({
  select: () => (
    <Item label="Country">
      <A.Select options={OPTIONS} onChange={set} placeholder="Choose" />
    </Item>
  ),
  plain: () => (
    <Item label="Country">
      <A.Select virtual={false} options={OPTIONS} onChange={set} />
    </Item>
  ),
  search: () => (
    <Item label="Country">
      <A.Select showSearch optionFilterProp="label" options={OPTIONS} onChange={set} />
    </Item>
  ),
  multi: () => (
    <Item label="Country">
      <A.Select mode="multiple" optionFilterProp="label" options={OPTIONS} onChange={set} />
    </Item>
  ),
  async() {
    const [options, setOptions] = useState([]);
    const ask = (q) => {
      clearTimeout(timer);
      timer = setTimeout(() => search(q).then(setOptions), 800);
    };
    return (
      <Item label="Country">
        <A.Select showSearch filterOption={false} onSearch={ask} options={options} onChange={set} />
      </Item>
    );
  },
  cascader: () => (
    <Item label="Place">
      <A.Cascader options={PLACES} onChange={(v) => set(v.join("/"))} />
    </Item>
  ),
  treeselect: () => (
    <Item label="Place">
      <A.TreeSelect showSearch treeDefaultExpandAll treeData={PLACES} onChange={set} />
    </Item>
  ),
  date: () => (
    <Item label="Due">
      <A.DatePicker onChange={(_, text) => set(text)} />
    </Item>
  ),
  dateform: () => (
    <A.Form onFinish={(v) => set(v.due?.format("YYYY-MM-DD") ?? "none")}>
      <A.Form.Item label="Due" name="due">
        <A.DatePicker />
      </A.Form.Item>
      <A.Button htmlType="submit">Save</A.Button>
    </A.Form>
  ),
  range: () => (
    <A.Form onFinish={(v) => set(v.stay?.map((d) => d.format("MM-DD")).join() ?? "none")}>
      <A.Form.Item label="Stay" name="stay">
        <A.DatePicker.RangePicker />
      </A.Form.Item>
      <A.Button htmlType="submit">Save</A.Button>
    </A.Form>
  ),
  time: () => (
    <A.Form onFinish={(v) => set(v.at?.format("HH:mm:ss") ?? "none")}>
      <A.Form.Item label="Start" name="at">
        <A.TimePicker />
      </A.Form.Item>
      <A.Button htmlType="submit">Save</A.Button>
    </A.Form>
  ),
  number: () => (
    <Item label="Seats">
      <A.InputNumber min={1} max={10} onChange={set} />
    </Item>
  ),
  slider: () => (
    <Item label="Volume">
      <A.Slider onChange={set} />
    </Item>
  ),
  switch: () => (
    <Item label="Alerts">
      <A.Switch onChange={set} />
    </Item>
  ),
  rate: () => (
    <Item label="Stars">
      <A.Rate onChange={set} />
    </Item>
  ),
  segmented: () => <A.Segmented options={["Daily", "Weekly", "Monthly"]} onChange={set} />,
  otp: () => (
    <Item label="Code">
      <A.Input.OTP onChange={set} />
    </Item>
  ),
  menu: () => (
    <A.Dropdown menu={{ items: PLACES, onClick: (e) => set(e.key) }}>
      <A.Button>Places</A.Button>
    </A.Dropdown>
  ),
  tree: () => <A.Tree checkable defaultExpandAll treeData={PLACES} onCheck={set} />,
  modal() {
    const [v, s] = useApp("open");
    return (
      <A.Modal title="News" open={v === "open"} onCancel={() => s("closed")} onOk={() => s("ok")}>
        Join us
      </A.Modal>
    );
  },
  tabs: () => (
    <A.Tabs
      onChange={set}
      items={OPTIONS.map((o) => ({ key: o.value, label: o.label, children: `About ${o.label}` }))}
    />
  ),
  popconfirm: () => (
    <A.Popconfirm
      title="Delete it?"
      onConfirm={() => {
        set("deleted");
        A.message.error("Could not delete");
      }}
    >
      <A.Button>Delete</A.Button>
    </A.Popconfirm>
  ),
  upload: () => (
    <A.Upload beforeUpload={(f) => (set(f.name), false)}>
      <A.Button>Attach</A.Button>
    </A.Upload>
  ),
  table: () => (
    <A.Table
      rowKey="id"
      dataSource={people(30)}
      scroll={{ y: 240 }}
      rowSelection={{ onChange: set }}
      onChange={(_, __, s) => set(s.field)}
      columns={[
        { title: "Name", dataIndex: "name" },
        { title: "City", dataIndex: "city" },
        { title: "Age", dataIndex: "age", sorter: (a, b) => a.age - b.age },
      ]}
    />
  ),
  form: () => (
    <A.Form onFinish={set}>
      <A.Form.Item label="Email" name="email" rules={[{ type: "email" }]}>
        <A.Input />
      </A.Form.Item>
      <A.Form.Item label="Plan" name="plan">
        <A.Radio.Group optionType="button" options={["Free", "Pro"]} />
      </A.Form.Item>
      <A.Form.Item name="terms" valuePropName="checked">
        <A.Checkbox>Terms</A.Checkbox>
      </A.Form.Item>
      <A.Button htmlType="submit">Save</A.Button>
    </A.Form>
  ),
});
