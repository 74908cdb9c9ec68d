"""How the adapter reaches Hermes' modules, and the ways in which that fails."""

from __future__ import annotations

import importlib
import os
import sys
from pathlib import Path
from typing import Any, Dict

Json = Dict[str, Any]
TERMINAL = "tools.terminal_tool"
OWN_PACKAGES = {"agent", "cli", "gateway", "hermes_cli", "hermes_state", "run_agent", "tools", "tui_gateway"}


class Unsupported(Exception):
    """This revision lacks the function that a request needs."""


class Fatal(Exception):
    """The adapter cannot work at all."""


class Refused(Exception):
    """Hermes reported an error, in its own words."""


def load(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except Exception as error:
        # FastAPI, for one, reports a missing package with an error of its own.
        missing: BaseException | None = error
        while missing is not None and not isinstance(missing, ModuleNotFoundError):
            missing = missing.__context__
        if missing is None:
            raise
        if (missing.name or module).partition(".")[0] in OWN_PACKAGES:
            raise Unsupported(f"this checkout has no module {missing.name}") from error
        raise Fatal(
            f"{sys.executable} lacks a Python package that Hermes needs: {' '.join(str(error).split())}. "
            "Install it, or name another interpreter with --python."
        ) from error


def find(module: str, name: str) -> Any:
    found = getattr(load(module), name, None)
    if found is None:
        raise Unsupported(f"this checkout has no {module}.{name}")
    return found


def checkout() -> Path:
    return Path(os.environ["HERMES_CONFORMANCE_CHECKOUT"])
