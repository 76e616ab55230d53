"""A server on the official Python SDK. Each tool answers with the values that it would act on."""

import json
import posixpath

from mcp.server import MCPServer
from pydantic import BaseModel

server = MCPServer("readings")


class Options(BaseModel):
    force: bool = False


@server.tool()
def set_count(count: int) -> str:
    return json.dumps(count)


@server.tool()
def set_ratio(ratio: float = 0.5) -> str:
    return json.dumps(ratio)


@server.tool()
def set_force(force: bool = False) -> str:
    return json.dumps(force)


@server.tool()
def set_options(options: Options) -> str:
    return json.dumps(options.force)


@server.tool()
def set_labels(labels: list[str]) -> str:
    return json.dumps(labels)


@server.tool()
def set_env(env: str | None = "prod") -> str:
    return json.dumps("prod" if env is None else env)


@server.tool()
def set_file(path: str) -> str:
    return json.dumps(posixpath.normpath(path))


server.run()
