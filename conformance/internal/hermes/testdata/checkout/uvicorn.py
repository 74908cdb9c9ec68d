"""The outline of uvicorn. Its application is the text of the one page."""

import asyncio
import os
import socket
from dataclasses import dataclass
from typing import Optional


@dataclass
class Config:
    app: str
    host: str
    port: int


class Server:
    def __init__(self, config: Config) -> None:
        self.config, self.started = config, False

    async def startup(self, sockets: Optional[list[socket.socket]] = None) -> None:
        if sockets and not os.environ.get("UVICORN_IGNORES_SOCKETS"):
            self.servers = [await asyncio.start_server(self.answer, sock=sock) for sock in sockets]
        else:
            self.servers = [await asyncio.start_server(self.answer, self.config.host, self.config.port)]
        self.started = True

    async def answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        await reader.readuntil(b"\r\n\r\n")
        writer.write(f"HTTP/1.0 200 OK\r\n\r\n{self.config.app}".encode())
        writer.close()

    async def serve(self) -> None:
        await self.startup()
        await asyncio.Event().wait()


def run(app: str, host: str, port: int) -> None:
    asyncio.run(Server(Config(app, host, port)).serve())
