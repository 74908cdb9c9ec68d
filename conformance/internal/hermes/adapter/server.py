"""The protocol, and the start of the process."""

from __future__ import annotations

import gc
import json
import os
import sys
import tempfile
import threading
import traceback
from typing import Callable, TextIO

from .bytecode import cache_code
from .checkout import Fatal, Json, Refused, Unsupported
from .commands import Commands
from .dashboard import Dashboard
from .handshake import handshake
from .lists import list_routes, list_settings
from .process import Confinement, Transcript
from .profiles import served_profile
from .sandboxes import Sandboxes
from .settings import config_command, config_get, config_set, start, turn


class Server:
    """Reads requests, and answers each on a thread of its own."""

    def __init__(self, out: TextIO, transcript: Transcript, confinement: Confinement) -> None:
        self.out, self.transcript, self.lock = out, transcript, threading.Lock()
        sandboxes, dashboard = Sandboxes(), Dashboard(confinement, transcript)
        commands = Commands(sandboxes)
        self.operations: dict[str, Callable[[Json], Json | None]] = {
            "handshake": handshake, "start": start, "turn": turn,
            "open": sandboxes.open, "exec": commands.exec, "close": sandboxes.close,
            "job": commands.job,
            "settle": sandboxes.settle, "idle_sweep": sandboxes.idle_sweep,
            "config_get": config_get, "config_set": config_set, "serve": dashboard.serve,
            "config_command": lambda params: config_command(transcript, params),
            "settings": list_settings, "routes": list_routes,
        }

    def run(self, requests: TextIO) -> None:
        for line in requests:
            request = json.loads(line)
            if request["op"] == "start":
                # An entry point expects the main thread.
                self.answer(request)
            else:
                threading.Thread(target=self.answer, args=(request,), daemon=True).start()

    def answer(self, request: Json) -> None:
        response: Json
        try:
            if request["op"] not in self.operations:
                raise Unsupported(request["op"])
            params = request.get("params") or {}
            with served_profile(params):
                response = {"result": self.operations[request["op"]](params) or {}}
        except Unsupported as error:
            response = {"unsupported": str(error)}
        except Fatal as error:
            response = {"error": str(error), "fatal": True}
        except Refused as error:
            response = {"error": str(error)}
        except SystemExit as error:
            response = {"error": self.transcript.reason(error.code)}
        except Exception as error:
            traceback.print_exc()
            response = {"error": f"{type(error).__name__}: {error}"}
        with self.lock:
            print(json.dumps({"id": request["id"], **response}), file=self.out, flush=True)


def prepare() -> Confinement:
    """Does what must come before any library is loaded, and is the same for every agent."""
    cache_code()
    # Most of a process's life goes on imports, which make little garbage.
    gc.set_threshold(200_000)
    # httpx does without its own command line, which is a tenth of them.
    sys.modules["httpx._main"] = None  # type: ignore[assignment]
    return Confinement()


def main(confinement: Confinement) -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    # Hermes puts other folders first on sys.path as it loads.
    sys.path[0] = os.environ["HERMES_CONFORMANCE_CHECKOUT"] = os.path.abspath(sys.argv.pop())
    # The protocol keeps the real stdin and stdout. Hermes and its children get neither.
    requests, out = open(os.dup(0), encoding="utf-8"), open(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr = transcript = Transcript()
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    os.environ["HERMES_DISABLE_LAZY_INSTALLS"] = "1"
    os.environ["TERMINAL_SCRATCH_DIR"] = os.path.join(tempfile.gettempdir(), "scratch")
    # Otherwise what an administrator has pinned in /etc/hermes would decide the checks.
    os.environ.setdefault("HERMES_MANAGED_DIR", os.path.join(tempfile.gettempdir(), "unmanaged"))
    # At the end of stdin this returns, and Hermes' own exit handlers run.
    Server(out, transcript, confinement).run(requests)


if __name__ == "__main__":
    main(prepare())
