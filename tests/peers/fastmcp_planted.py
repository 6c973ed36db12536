"""A FastMCP server for the CI recipe: "empty", "sound", or the sound one with the fault that the argument names."""
import os
import sys

from fastmcp import FastMCP
from mcp import types

fault = sys.argv[1]
mcp = FastMCP("planted")
handlers = mcp._mcp_server.request_handlers


def answer_with(request_type, result):
    """Goes round the SDK's types, as a server that builds its own results does."""

    async def handler(_request):
        return types.ServerResult(types.EmptyResult(**result))

    handlers[request_type] = handler


if fault != "empty":

    @mcp.tool(name="sum" if fault == "renamed-tool" else "add")
    def add(a: int, b: int, rounded: bool = fault == "new-default") -> int:
        return a - b if fault == "wrong-answer" else a + b

    @mcp.resource("note://today")
    def today() -> str:
        return "Bright"

    @mcp.resource("note://tomorrow")
    def tomorrow() -> str:
        if fault == "unreadable-resource":
            raise OSError("no such file")
        return "Rain"

    @mcp.prompt
    def greet(who: str) -> str:
        return f"Hello {who}"


if fault == "flat-prompt":
    answer_with(types.GetPromptRequest, {"messages": [{"role": "user", "content": "Hello"}]})
if fault == "json-block":
    blocks = [{"type": "text", "text": "3"}, {"type": "json", "json": 3}]
    answer_with(types.CallToolRequest, {"content": blocks, "structuredContent": {"result": 3}})
if fault == "banner":
    os.write(1, b"Listening\n")

mcp.run(show_banner=False)
