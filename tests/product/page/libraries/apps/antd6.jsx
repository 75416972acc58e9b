import { Form, Select } from "antd6";
import { OPTIONS, set } from "./common.js";
import { mount } from "./react.jsx";

mount({
  select: () => (
    <Form>
      <Form.Item label="Country" name="field">
        <Select options={OPTIONS} onChange={set} />
      </Form.Item>
    </Form>
  ),
});
