"""The entry point tui."""

from __future__ import annotations

import contextlib
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from .checkout import Fatal, find, load


class Handover(BaseException):
    """Ends the launcher where it would start Node."""


def start_tui() -> None:
    """Runs the launcher, and then becomes the agent that Node would start, with the environment that it would get."""
    # The agent looks for updates as it loads, by a git fetch in the user's checkout.
    os.environ["GIT_ALLOW_PROTOCOL"] = "none"
    given = launch_tui()
    os.environ.clear()
    os.environ.update(given)
    setattr(load("hermes_cli.banner"), "prefetch_update_check", lambda: None)
    load("tui_gateway.entry")


def launch_tui() -> dict[str, str]:
    """Offers the launcher a prebuilt front end, and lets it start no program: it would install Node and packages."""
    bundle = Path(tempfile.mkdtemp(), "dist", "entry.js")
    bundle.parent.mkdir()
    bundle.touch()
    os.environ.update(HERMES_TUI_DIR=str(bundle.parents[1]), HERMES_NODE=sys.executable, HERMES_SKIP_NODE_BOOTSTRAP="1")
    given: dict[str, str] = {}

    def intercept(event: str, arguments: tuple[Any, ...]) -> None:
        if given or event not in ("subprocess.Popen", "os.exec", "os.posix_spawn", "os.system"):
            return
        if event == "os.system" or str(bundle) not in str(arguments[1]):
            raise PermissionError("the TUI's launcher may start no program in a conformance run")
        given.update(os.environ if arguments[-1] is None else arguments[-1])
        raise Handover

    sys.addaudithook(intercept)
    with contextlib.suppress(Handover, PermissionError):
        find("hermes_cli.main", "_launch_tui")()
    if not given:
        raise Fatal(
            "the adapter's hook for the TUI has no effect on this checkout: _launch_tui did not start the front end "
            "in HERMES_TUI_DIR, so launch_tui needs its way (see print-adapter)."
        )
    return given
