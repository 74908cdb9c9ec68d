"""The dashboard's chat, of which only the gate is judged."""

from __future__ import annotations

import importlib.util
import os
import shutil
import sys
import tempfile
from pathlib import Path
from types import ModuleType
from typing import Any


def socket_features() -> list[str]:
    """Without one of these packages uvicorn answers no WebSocket, whatever Hermes does."""
    return ["websockets"] if any(map(importlib.util.find_spec, ("websockets", "wsproto"))) else []


def idle_chat() -> None:
    """Makes a socket that has passed its gate do nothing. The real chat would run git fetch, npm and Node."""
    async def handle_ws(ws: Any, *_: Any, **__: Any) -> None:
        await ws.accept()
        await ws.close()

    sys.modules["tui_gateway.ws"] = ModuleType("tui_gateway.ws")
    setattr(sys.modules["tui_gateway.ws"], "handle_ws", handle_ws)
    prebuilt = Path(tempfile.mkdtemp(), "dist")
    prebuilt.mkdir()
    (prebuilt / "entry.js").touch()
    os.environ.update(
        HERMES_TUI_DIR=str(prebuilt.parent), HERMES_NODE=shutil.which("true") or "/usr/bin/true",
        HERMES_SKIP_NODE_BOOTSTRAP="1",
    )
