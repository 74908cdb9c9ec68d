"""Keeps the start of a process cheap."""

from __future__ import annotations

import _imp
import contextlib
import importlib.machinery
import importlib.util
import marshal
import os
import pwd
import secrets
import sys
import tempfile
import time
from pathlib import Path
from types import CodeType
from typing import Any


class CodeCache:
    """Keeps compiled modules between runs, outside the checkout.

    An entry is named after its source. Python's own cache goes by path, size and
    the second of the last change, which two revisions of a file can share.
    """

    KEEP_SECONDS = 14 * 24 * 3600

    def __init__(self, folder: Path) -> None:
        self.folder, self.pruned = folder, False

    def code(self, path: str) -> CodeType:
        with open(path, "rb") as file:
            source = file.read()
        digest: Any = importlib.util.source_hash(source)  # Bytes, though older type stubs say int.
        name = f"{sys.implementation.cache_tag}-{len(source)}-{digest.hex()}"
        code: CodeType
        try:
            with open(f"{self.folder}/{name}", "rb") as file:
                code = marshal.loads(file.read())
            getattr(_imp, "_fix_co_filename")(code, path)
        except (OSError, EOFError, ValueError, TypeError):
            code = compile(source, path, "exec", dont_inherit=True, optimize=0)
            with contextlib.suppress(OSError):
                self.store(name, code)
        return code

    def store(self, name: str, code: CodeType) -> None:
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        draft = self.folder / secrets.token_hex(8)
        draft.write_bytes(marshal.dumps(code))
        draft.replace(self.folder / name)
        if not self.pruned:
            self.pruned = True
            for entry in self.folder.iterdir():
                if entry.stat().st_mtime < time.time() - self.KEEP_SECONDS:
                    entry.unlink()


def cache_code() -> None:
    sys.dont_write_bytecode = True
    try:
        # HOME is the check's own, and does not last.
        root = os.environ.get("HERMES_CONFORMANCE_CACHE") or pwd.getpwuid(os.getuid()).pw_dir + "/.cache"
    except KeyError:
        root = tempfile.gettempdir()
    cache = CodeCache(Path(root, "hermes-conformance", "bytecode"))
    setattr(importlib.machinery.SourceFileLoader, "get_code", lambda loader, _: cache.code(loader.path))
