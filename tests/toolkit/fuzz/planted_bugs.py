"""A FastMCP server in which each tool named bug_* has one bug, and each tool named sound_* has none."""

import asyncio
import os
import time
from typing import Annotated, Literal

import fastmcp
from fastmcp.exceptions import ToolError
from pydantic import BaseModel, Field

server = fastmcp.FastMCP("planted")
tool = server.tool(annotations={"readOnlyHint": True})


class Row(BaseModel):
    name: str
    weight: float = 1


class Stock(BaseModel):
    left: Annotated[int, Field(ge=0)]


@tool
def bug_crash_on_long_text(text: str, upper: bool = False) -> str:
    if len(text) > 4096:
        os._exit(3)
    return text.upper() if upper else text


@tool
def bug_hang_on_zero_step(step: Annotated[int, Field(ge=0, le=50)]) -> int:
    position = 0
    while position < 10:
        position += step
        time.sleep(0 if step else 0.05)
    return position


@tool
def bug_mean_of_nothing(values: list[Annotated[int, Field(ge=0, le=100)]]) -> float:
    return sum(values) / len(values)


@tool
def bug_initial_of_empty_name(rows: list[Row]) -> str:
    return "".join(row.name[0] for row in rows)


@tool
def bug_ascii_only(title: str) -> int:
    return len(title.encode("ascii"))


@tool
def bug_last_page(page: Annotated[int, Field(ge=1, le=37)]) -> int:
    return list(range(37))[page]


@tool
def bug_null_filter(query: str, label: str | None = "all") -> str:
    return query + label.lower()


@tool
def bug_reversed_range(start: Annotated[int, Field(ge=0, le=99)] = 0, end: Annotated[int, Field(ge=0, le=99)] = 99) -> int:
    return max(range(start, end + 1))


@server.tool(annotations={"readOnlyHint": True}, output_schema=Stock.model_json_schema())
def bug_negative_stock(taken: Annotated[int, Field(ge=0)]) -> dict:
    return {"left": 1000 - taken}


@tool
def bug_unchecked_limit(limit: Annotated[int, Field(json_schema_extra={"maximum": 100})]) -> int:
    return limit


@tool
def bug_unchecked_order(order: Annotated[str, Field(json_schema_extra={"enum": ["asc", "desc"]})]) -> bool:
    return order == "asc"


scratch = {}


@tool
async def bug_shared_scratch(key: Literal["a", "b"]) -> str:
    scratch["current"] = key
    await asyncio.sleep(0.02)
    found = scratch["current"].upper()
    scratch["current"] = None
    return found


@tool
def sound_search(
    query: Annotated[str, Field(min_length=1, max_length=200)],
    limit: Annotated[int, Field(ge=1, le=50)] = 10,
    tags: set[str] | None = None,
    exact: bool = False,
    code: Annotated[str, Field(pattern=r"^[A-Z]{3}-\d+$")] = "ABC-1",
) -> list[Row]:
    return [Row(name=query)] * limit


@tool
def sound_divide(a: Annotated[int, Field(ge=-99, le=99)], b: int) -> float:
    if b == 0:
        raise ToolError("division by zero")
    if b == 2:
        raise ValueError("halves are not offered")
    return a / b


@server.tool
def erase_everything() -> None:
    os._exit(9)


server.run(show_banner=False, log_level="CRITICAL")
