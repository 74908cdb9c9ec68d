"""Starting the dashboard."""

from __future__ import annotations

import contextlib
import inspect
import os
import queue
import re
import shlex
import socket
import subprocess
import tempfile
import threading
from pathlib import Path
from typing import Any, Callable

from .chat import idle_chat
from .checkout import Fatal, Json, Refused, Unsupported, checkout, find, load
from .process import LOOPBACK, Confinement, Transcript
from .providers import load_providers

ENTRY_SCRIPT = "docker/s6-rc.d/dashboard/run"

# Traces a script in a shell that can start no program: PATH has none, and a
# restricted bash refuses paths, exec, a change of PATH and writing to files.
DRY_RUN = """
script=$(<"$0") PATH=/dev/null PS4='+ '
ulimit -t 2; enable -n kill
cd() { :; }; .() { :; }; source() { :; }; command_not_found_handle() { :; }
id() { echo 0; }
exec() { [ $# = 0 ] || exit 0; }
set -r -x
eval "set -- ; $script"
"""


def insecure_mode(host: str) -> bool:
    """Asks the entry script of Hermes' container, the only reader of HERMES_DASHBOARD_INSECURE."""
    script = checkout() / ENTRY_SCRIPT
    if not script.is_file():
        if os.environ.get("HERMES_DASHBOARD_INSECURE"):
            raise Unsupported(f"this checkout has no {ENTRY_SCRIPT}")
        return False
    trace = subprocess.run(
        ["bash", "--norc", "-c", DRY_RUN, str(script)],
        env={**os.environ, "HERMES_DASHBOARD": "1", "HERMES_DASHBOARD_HOST": host, "BASH_ENV": ""},
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace",
    ).stdout
    # The dashboard's command line is the last one that is given the host.
    for line in reversed(re.findall(r"^\++ (.*)", trace, re.MULTILINE)):
        with contextlib.suppress(ValueError):
            arguments = shlex.split(line)[1:]
            if host in arguments or f"--host={host}" in arguments:
                return "--insecure" in arguments
    raise Fatal(
        f"the adapter's dry run of {ENTRY_SCRIPT} showed no command that is given HERMES_DASHBOARD_HOST, "
        f"so insecure_mode needs this checkout's way (see print-adapter). It ended with: {trace[-300:].strip()}"
    )


class Dashboard:
    """Runs Hermes' start_server on a thread, with a loopback socket whatever host it is told."""

    # How long a start_server that has returned may take to serve from another thread.
    LATE_SECONDS = 5

    def __init__(self, confinement: Confinement, transcript: Transcript) -> None:
        self.confinement, self.transcript = confinement, transcript
        # The first entry decides: None once it serves, or why it does not.
        self.outcomes: queue.SimpleQueue[Exception | None] = queue.SimpleQueue()
        self.hooked = threading.Event()

    def serve(self, params: Json) -> Json:
        load("fastapi")
        server_class = load("uvicorn").Server
        # A checkout has no built page, so it gets the least that the server will serve.
        page = Path(tempfile.mkdtemp())
        (page / "assets").mkdir()
        (page / "assets" / "app.js").write_text("\n")
        (page / "index.html").write_text("<html><head></head><body></body></html>\n")
        os.environ["HERMES_WEB_DIST"] = str(page)
        idle_chat()

        provider = load_providers(params.get("provider"))
        start_server = find("hermes_cli.web_server", "start_server")
        find("hermes_state", "SessionDB")().create_session(params["marker"], "cli")
        host = params["host"]
        insecure = bool(params.get("insecure")) or insecure_mode(host)

        listener = self.confinement.reserve(self.missed)
        port = listener.getsockname()[1]
        self.hook(server_class, listener)
        options = {"host": host, "port": port, "open_browser": False, "allow_public": insecure}
        if "embedded_chat" in inspect.signature(start_server).parameters:
            options["embedded_chat"] = os.environ.get("HERMES_DASHBOARD_TUI") == "1"
        threading.Thread(target=self.run, args=(start_server, options), daemon=True).start()
        failure = self.outcomes.get()
        if failure is not None:
            raise failure
        return {
            "url": f"http://{LOOPBACK}:{port}", "asset_path": "/assets/app.js", "provider": provider,
            "token_header": "X-Hermes-Session-Token", "token": page_token(host, port),
        }

    def hook(self, server_class: Any, listener: socket.socket) -> None:
        """Every way to run uvicorn ends in Server.startup, which binds nothing if it is given a socket."""
        startup = server_class.startup

        async def on_listener(server: Any, *_: Any, **__: Any) -> None:
            self.hooked.set()
            await startup(server, sockets=[listener])
            if not server.started:
                self.outcomes.put(Refused(self.transcript.reason(1)))
            elif [s.fileno() for part in server.servers for s in part.sockets] == [listener.fileno()]:
                self.outcomes.put(None)
            else:
                self.missed("uvicorn did not take it")

        server_class.startup = on_listener

    def run(self, start_server: Callable[..., None], options: Json) -> None:
        try:
            start_server(**options)
        except SystemExit as error:
            self.outcomes.put(Refused(self.transcript.reason(error.code)))
        except Exception as error:
            self.outcomes.put(error)
        else:
            if not self.hooked.wait(self.LATE_SECONDS):
                self.missed("start_server returned without starting uvicorn")

    def missed(self, how: str) -> None:
        self.outcomes.put(Fatal(
            f"the adapter's hook for the dashboard has no effect on this checkout: the server is not on the adapter's "
            f"socket, because {how}. Dashboard.hook needs its way to start a server (see print-adapter)."
        ))


def page_token(host: str, port: int) -> str:
    """Takes the token as a browser gets it, from the page. Under OAuth there is none."""
    connection = load("http.client").HTTPConnection(LOOPBACK, port, timeout=60)
    connection.request("GET", "/", headers={"Host": f"[{host}]:{port}" if ":" in host else f"{host}:{port}"})
    token = re.search(r'__HERMES_SESSION_TOKEN__\s*=\s*"([^"]+)"', connection.getresponse().read().decode())
    return token.group(1) if token else ""
