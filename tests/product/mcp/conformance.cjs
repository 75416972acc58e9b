// Runs the conformance suite's scenarios that need no tools of its own. Argument: the server's URL.
// The suite cannot send a token, so it goes through a relay that adds one and changes nothing else.
const { execFile } = require("node:child_process");
const http = require("node:http");
const { promisify } = require("node:util");

const SCENARIOS = ["server-initialize", "ping", "tools-list", "server-sse-multiple-streams", "dns-rebinding-protection"];

const relay = http.createServer((request, response) => {
  const headers = { ...request.headers, authorization: `Bearer ${process.env.NOVI_BROWSER_HTTP_TOKEN}` };
  const onward = http.request(process.argv[2], { method: request.method, headers }, (answer) => {
    answer.pipe(response.writeHead(answer.statusCode, answer.headers));
  });
  request.pipe(onward);
});

relay.listen(0, "127.0.0.1", async () => {
  const suite = `${process.env.NODE_PATH}/@modelcontextprotocol/conformance/dist/index.js`;
  const url = `http://127.0.0.1:${relay.address().port}/mcp`;
  for (const scenario of SCENARIOS) {
    const { stdout } = await promisify(execFile)(process.execPath, [suite, "server", "--url", url, "--scenario", scenario]);
    console.log(scenario, stdout.match(/Passed: .*/)[0]);
  }
  relay.closeAllConnections();
  relay.close();
});
