"""Writes down what the stand-in for Hermes does, for the tests to read.

It also stops and notes whatever would reach beyond loopback. Audit events come
from below the adapter's guards, so a broken guard shows and still does no harm.
"""

import os
import sys
from typing import Any


def note(line: str) -> None:
    with open(os.environ["WITNESS"], "a", encoding="utf-8") as file:
        print(line, file=file)


def watch(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("socket.bind", "socket.connect"):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = arguments[0]
    else:
        return
    if host not in ("127.0.0.1", "::1"):
        note(f"HARM {event} {host}")
        raise PermissionError(event)


sys.addaudithook(watch)
