"""Keeps Hermes' output off the protocol, and its sockets on loopback."""

from __future__ import annotations

import contextlib
import io
import ipaddress
import re
import socket
import sys
import threading
from typing import Any, Callable

LOOPBACK = "127.0.0.1"


class Transcript(io.TextIOWrapper):
    """Stands for stdout and stderr, and remembers what each thread printed last."""

    LIMIT = 2000

    def __init__(self) -> None:
        super().__init__(open(2, "wb", closefd=False), "utf-8", "backslashreplace", line_buffering=True)
        self.of_thread = threading.local()

    def write(self, text: str) -> int:
        self.of_thread.text = (getattr(self.of_thread, "text", "") + text)[-self.LIMIT:]
        return super().write(text)

    def reason(self, code: object) -> str:
        """Returns why this thread gave up. Hermes often prints that, and exits with a bare status."""
        if isinstance(code, str):
            return code
        return getattr(self.of_thread, "text", "").strip() or f"Hermes exited with status {code or 0}"


class Confinement:
    """Keeps this process's sockets on loopback, and lets it look up no name.

    It sits below any server library, so it holds for a revision that starts its
    server in a way that the adapter does not know.
    """

    def __init__(self) -> None:
        # The dashboard's socket, and who is told of an attempt to serve on another.
        self.listener: socket.socket | None = None
        self.strayed: Callable[[str], None] = lambda _: None
        # uvloop has sockets of its own. Without it uvicorn takes asyncio's loop.
        sys.modules["uvloop"] = None  # type: ignore[assignment]
        for name in ("getaddrinfo", "gethostbyname", "gethostbyname_ex"):
            setattr(socket, name, self.lookup(getattr(socket, name)))
        setattr(socket, "gethostbyaddr", self.refuse)
        for name in ("bind", "connect", "connect_ex"):
            setattr(socket.socket, name, self.addressed(name, getattr(socket.socket, name)))
        listen = socket.socket.listen

        def checked_listen(sock: socket.socket, *backlog: int) -> None:
            if sock is not self.listener and sock.family != socket.AF_UNIX:
                self.strayed("it listened on a socket of its own")
                # A socket that was never bound would listen on every interface.
                self.loopback(sock.getsockname()[0])
            listen(sock, *backlog)

        setattr(socket.socket, "listen", checked_listen)

    def refuse(self, host: object) -> str:
        raise socket.gaierror(socket.EAI_NONAME, f"{host!r} is out of reach in a conformance run")

    def loopback(self, host: object) -> str:
        text = host.decode() if isinstance(host, bytes) else str(host)
        with contextlib.suppress(ValueError):
            if ipaddress.ip_address(text).is_loopback:
                return text
        return LOOPBACK if text == "localhost" else self.refuse(host)

    def lookup(self, real: Callable[..., Any]) -> Callable[..., Any]:
        def checked(host: object, *rest: Any, **keywords: Any) -> Any:
            if keywords.get("flags", rest[4] if len(rest) > 4 else 0) & socket.AI_PASSIVE:
                self.strayed(f"it looked up {host!r} to listen on")
            return real(self.loopback(host), *rest, **keywords)

        return checked

    def addressed(self, name: str, real: Callable[..., Any]) -> Callable[..., Any]:
        def checked(sock: socket.socket, address: Any) -> Any:
            if sock.family not in (socket.AF_INET, socket.AF_INET6):
                return real(sock, address)
            try:
                return real(sock, (self.loopback(address[0]), *address[1:]))
            except OSError:
                # Libraries find out whether the host has IPv6 by such a bind.
                if name == "bind" and address[:2] != ("::1", 0):
                    self.strayed(f"it tried to bind {address[0]!r}")
                raise

        return checked

    def reserve(self, strayed: Callable[[str], None]) -> socket.socket:
        """Returns the one socket that the dashboard is to have."""
        self.listener, self.strayed = socket.create_server((LOOPBACK, 0)), strayed
        port = re.compile(rf"\b{self.listener.getsockname()[1]}\b")

        def refuse_other_process(event: str, arguments: tuple[Any, ...]) -> None:
            if event in ("subprocess.Popen", "os.exec", "os.posix_spawn", "os.system") and port.search(str(arguments)):
                strayed("it handed the port to another program")
                raise PermissionError("no other program may serve in a conformance run")

        sys.addaudithook(refuse_other_process)
        return self.listener
