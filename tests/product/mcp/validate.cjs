// Checks messages against MCP's JSON Schemas. Arguments: the schemas' folder; a file of [version, type, value] lists.
const fs = require("node:fs");
const Ajv = require("ajv/dist/2020");

const [folder, cases] = process.argv.slice(2);
const ajv = require("ajv-formats")(new Ajv({ strict: false }));
for (const [version, type, value] of JSON.parse(fs.readFileSync(cases, "utf8"))) {
  if (!ajv.getSchema(version)) ajv.addSchema(JSON.parse(fs.readFileSync(`${folder}/schema-${version}.json`, "utf8")), version);
  if (!ajv.validate(`${version}#/$defs/${type}`, value)) {
    throw new Error(`${version} ${type}: ${ajv.errorsText()} in ${JSON.stringify(value).slice(0, 500)}`);
  }
  console.log(version, type);
}
