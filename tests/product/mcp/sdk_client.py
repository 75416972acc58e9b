"""Does the search task through the official Python client, and prints what it saw as JSON.

Arguments: `legacy` or `auto`; the server's program or URL; the page's URL.
"""

import asyncio
import json
import os
import re
import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitResult

era, server, page = sys.argv[1:]


def transport():
    if not server.startswith("http"):
        return StdioServerParameters(command=server, args=["mcp"], env=dict(os.environ))
    headers = {"Authorization": "Bearer " + os.environ["NOVI_BROWSER_HTTP_TOKEN"]}
    return streamable_http_client(server, http_client=httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False))


def text(result):
    return "\n".join(part.text for part in result.content if part.type == "text")


async def main():
    asked = []

    async def approve(_context, params):
        asked.append(params.message)
        return ElicitResult(action="accept", content={"approve": True})

    async with Client(transport(), mode=era, elicitation_callback=approve) as client:
        tools = [tool.name for tool in (await client.list_tools()).tools]
        view = text(await client.call_tool("open", {"url": page}))
        handed = re.search(r'session="(.+?)"', view)

        async def call(name, **given):
            return await client.call_tool(name, {**given, "session": handed[1]} if handed else given)

        def ref(name):
            return re.search(rf'"{name}".*?\[ref=(e\d+)\]', view)[1]

        await call("act", action="fill", target=ref("Title"), value=era)
        diff = text(await call("act", action="click", target=ref("Search")))
        image = next(part for part in (await call("screenshot")).content if part.type == "image").mime_type
        failed = (await call("exec", code="1 / 0")).is_error
        await call("close")
    seen = {"tools": tools, "handed": bool(handed), "diff": diff, "image": image, "failed": failed, "asked": asked}
    print(json.dumps(seen))


asyncio.run(main())
