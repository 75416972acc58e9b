// Does the search task through an official TypeScript client, and prints what it saw as JSON.
// Arguments: `v1`, `legacy` or `2026-07-28`; the server's program or URL; the page's URL.
const [era, server, page] = process.argv.slice(2);

function sdk() {
  if (era !== "v1") {
    return { ...require("@modelcontextprotocol/client"), ...require("@modelcontextprotocol/client/stdio") };
  }
  const modules = ["index", "stdio", "streamableHttp"];
  return Object.assign({}, ...modules.map((name) => require(`@modelcontextprotocol/sdk/client/${name}.js`)));
}

async function main() {
  const { Client, StdioClientTransport, StreamableHTTPClientTransport } = sdk();
  const options = era.startsWith("20") ? { versionNegotiation: { mode: { pin: era } } } : {};
  const client = new Client({ name: "test", version: "1" }, { ...options, capabilities: { elicitation: { form: {} } } });
  const asked = [];
  const question = era === "v1" ? require("@modelcontextprotocol/sdk/types.js").ElicitRequestSchema : "elicitation/create";
  client.setRequestHandler(question, ({ params }) => {
    asked.push(params.message);
    return { action: "accept", content: { approve: true } };
  });
  const headers = { Authorization: `Bearer ${process.env.NOVI_BROWSER_HTTP_TOKEN}` };
  await client.connect(
    server.startsWith("http")
      ? new StreamableHTTPClientTransport(new URL(server), { requestInit: { headers } })
      : new StdioClientTransport({ command: server, args: ["mcp"], env: process.env }),
  );
  const text = (result) => result.content.map((part) => part.text ?? "").join("\n");

  const tools = (await client.listTools()).tools.map((tool) => tool.name);
  const view = text(await client.callTool({ name: "open", arguments: { url: page } }));
  const session = view.match(/session="(.+?)"/)?.[1];
  const call = (name, given) => client.callTool({ name, arguments: { ...given, session } });
  const ref = (name) => view.match(new RegExp(`"${name}".*?\\[ref=(e\\d+)\\]`))[1];
  await call("act", { action: "fill", target: ref("Title"), value: era });
  const diff = text(await call("act", { action: "click", target: ref("Search") }));
  const image = (await call("screenshot", {})).content.find((part) => part.type === "image").mimeType;
  const failed = (await call("exec", { code: "1 / 0" })).isError;
  await call("close", {});
  await client.close();
  console.log(JSON.stringify({ tools, handed: session !== undefined, diff, image, failed, asked }));
}

main();
