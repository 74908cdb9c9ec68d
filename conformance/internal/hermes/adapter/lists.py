"""The settings and routes that a checkout has today."""

from __future__ import annotations

import re
from typing import Any

from .checkout import Json, Unsupported, checkout, find, load

BRIDGES = ["cli.py", "gateway/run.py", "hermes_cli/config.py"]


def list_settings(_: Json) -> Json:
    """Takes the keys from Hermes' defaults and from its bridges' maps, which are mostly local to a function."""
    defaults = find("hermes_cli.config", "DEFAULT_CONFIG")["terminal"]
    variables = {key: f"TERMINAL_{key.upper()}" for key in defaults}
    for bridge in (checkout() / name for name in BRIDGES):
        source = bridge.read_text(encoding="utf-8") if bridge.is_file() else ""
        variables.update(re.findall(r"""["'](?:terminal\.)?([a-z_0-9]+)["']\s*:\s*["'](TERMINAL_\w+)["']""", source))
    return {"settings": [
        {"key": f"terminal.{key}", "variable": variable, "default": defaults.get(key)}
        for key, variable in sorted(variables.items()) if key not in ("backend", "env_type")
    ]}


def list_routes(params: Json) -> Json:
    return {"routes": stub_routes(find("hermes_cli.web_server", "app"), params.get("keep") or [])}


def stub_routes(app: Any, kept: list[str], prefix: str = "") -> list[Json]:
    """Lists the HTTP routes, and makes all but the kept ones do nothing once their middleware and dependencies pass."""
    api, plain, response = load("fastapi.routing"), load("starlette.routing"), load("starlette.responses").Response

    async def nothing() -> Any:
        return response(status_code=204)

    listed: list[Json] = []
    for route in app.routes:
        if isinstance(route, plain.WebSocketRoute):
            continue
        if not isinstance(route, (plain.Route, plain.Mount)):
            # Its handlers would stay real.
            raise Unsupported(f"the adapter cannot replace the handlers of the route type {type(route).__name__}")
        if getattr(route, "routes", None):
            listed += stub_routes(route, kept, prefix + route.path)
            continue
        path = prefix + route.path_format
        listed.append({"path": path, "methods": sorted(getattr(route, "methods", None) or ["GET"])})
        if path in kept:
            continue
        if isinstance(route, api.APIRoute):
            stub = api.APIRoute(route.path, nothing, response_model=None)
            stub.dependant.dependencies[:] = route.dependant.dependencies
            route.app, route.dependant = stub.app, stub.dependant
        else:
            route.app = response(status_code=204)
    return listed
