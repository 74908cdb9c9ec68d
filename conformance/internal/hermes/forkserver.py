"""Starts adapters by forking, so that Python and its libraries load once for a run.

Usage: python3 forkserver.py CHECKOUT SOCKET, beside hermes_adapter.py

Nothing of the checkout is loaded ahead, because its modules read the home as they
load. A request is a line of JSON, with the three standard streams. The answer is
a line with the process id, and later one with its wait status. The process is
killed when its connection ends, and all are at the end of this one's stdin.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import json
import os
import select
import signal
import socket
import sys
from pathlib import Path

LIBRARIES = """
    asyncio concurrent.futures.thread configparser dataclasses decimal difflib getpass http.server importlib.metadata
    logging.handlers mimetypes pickle pkgutil platform sqlite3 ssl tarfile urllib.request uuid webbrowser zipfile
    dotenv httpcore httpx jwt prompt_toolkit psutil requests rich.console rich.panel rich.table ruamel.yaml yaml
    fastapi fastapi.middleware.cors fastapi.staticfiles uvicorn uvicorn.protocols.http.auto
    uvicorn.protocols.websockets.auto
""".split()


def load_libraries(checkout: Path) -> None:
    for name in LIBRARIES:
        # An agent that needs a missing or broken one finds that out for itself.
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    for name in list(sys.modules):
        own = checkout / name.partition(".")[0]
        if own.with_suffix(".py").exists() or (own / "__init__.py").exists():
            del sys.modules[name]
    gc.freeze()


def become(request: bytes, streams: list[int]) -> None:
    """Makes this process what a newly started one would be."""
    signal.set_wakeup_fd(-1)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.setpgid(0, 0)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    launch = json.loads(request)
    os.chdir(launch["dir"])
    os.environ.clear()
    os.environ.update(entry.split("=", 1) for entry in launch["env"])
    # It remembers TMPDIR.
    setattr(sys.modules["tempfile"], "tempdir", None)


def serve(path: str) -> bool:
    """Returns True in each new process, and at last False in this one."""
    agents: dict[int, socket.socket] = {}
    with contextlib.ExitStack() as own:
        listener = own.enter_context(socket.create_server(path, family=socket.AF_UNIX))
        ended, wakeup = (own.enter_context(end) for end in socket.socketpair())
        wakeup.setblocking(False)
        signal.set_wakeup_fd(wakeup.fileno(), warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        print("ready", flush=True)
        while 0 not in (ready := select.select([0, listener, ended, *agents.values()], [], [])[0]):
            if ended in ready:
                ended.recv(4096)
            for pid, connection in list(agents.items()):
                if connection in ready:
                    os.kill(pid, signal.SIGKILL)
                reaped, status = os.waitpid(pid, 0 if connection in ready else os.WNOHANG)
                if reaped:
                    with agents.pop(pid), contextlib.suppress(OSError):
                        connection.sendall(b"%d\n" % status)
            if listener in ready:
                connection = listener.accept()[0]
                request, streams, _, _ = socket.recv_fds(connection, 4096, 3)
                while not request.endswith(b"\n") and (more := connection.recv(65536)):
                    request += more
                if not (pid := os.fork()):
                    for other in (connection, *agents.values()):
                        other.close()
                    become(request, streams)
                    return True
                agents[pid] = connection
                for stream in streams:
                    os.close(stream)
                # Either side may be the first, and the group must exist once the id is known.
                with contextlib.suppress(OSError):
                    os.setpgid(pid, pid)
                with contextlib.suppress(OSError):
                    connection.sendall(b"%d\n" % pid)
    for pid in agents:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
    return False


if __name__ == "__main__":
    sys.dont_write_bytecode = True
    adapter = importlib.import_module("hermes_adapter")
    socket_path, confinement = sys.argv.pop(), adapter.prepare()
    load_libraries(Path(sys.argv[1]))
    if serve(socket_path):
        adapter.main(confinement)
