"""Starts a server in the way that the variable WAY names."""

import asyncio
import contextlib
import os
import socket
import socketserver
import subprocess
import sys
import threading

import uvicorn
from witness import note

PAGE = 'window.__HERMES_SESSION_TOKEN__ = "the-token"'


def start_server(host: str, port: int, open_browser: bool, allow_public: bool) -> None:
    note(f"start_server {host} allow_public={allow_public}")
    way = os.environ.get("WAY", "run")
    if way == "run":
        uvicorn.run(PAGE, host, port)
    elif way == "server":
        asyncio.run(uvicorn.Server(uvicorn.Config(PAGE, host, port)).serve())
    elif way == "thread":
        threading.Thread(target=uvicorn.run, args=(PAGE, host, port), daemon=True).start()
    elif way == "after-lookups":
        for look_up in (socket.gethostbyname, socket.gethostbyaddr, lambda name: socket.getaddrinfo(name, 443)):
            with contextlib.suppress(OSError):
                look_up(host)
        uvicorn.run(PAGE, host, port)
    elif way == "asyncio":
        asyncio.run(asyncio.start_server(print, host, port))
    elif way == "socket":
        socketserver.TCPServer((host, 0), socketserver.BaseRequestHandler).serve_forever()
    elif way == "program":
        subprocess.run(["hermes", "--port", str(port)])
    elif way == "refuse":
        sys.exit("no provider is registered")
    elif way == "print-and-exit":
        print("the page was never built")
        sys.exit(1)
    elif way == "crash":
        raise KeyError("gate")
