"""What the adapter says of itself and of the checkout."""

from __future__ import annotations

import os
import re
from pathlib import Path

from .checkout import Fatal, Json, checkout, load
from .chat import socket_features
from .settings import ENTRY_MODULES

AREAS = "label reuse cleanup reaper config container exec dashboard identity race leak recover secret session".split()
FEATURES = [
    "directories", "jobs", "tool-limits", "agent-variables", "profiles",
    "raw", "sessions",
    "own-image", "credential-files", "degraded", "home-mounts", "internal-secrets", "egress",
    "settings", "config-commands", "config-hints", "managed-settings", "messaging-cwd",
    "insecure-flag", "routes", "password-login", "bundled-providers", "native-login", "service-tokens",
    "dashboard-extras", *socket_features(),
]


def handshake(_: Json) -> Json:
    # Where Hermes lacks these it may carry on without its settings, and say nothing.
    load("yaml")
    load("dotenv")
    try:
        source = (checkout() / "hermes_cli" / "__init__.py").read_text(encoding="utf-8")
    except OSError as error:
        raise Fatal(f"{checkout()} is no Hermes checkout: {error}") from error
    found = re.search(r"""__version__\s*=\s*["']([^"']+)""", source)
    version = found.group(1) if found else ""
    release = re.match(r"\d+\.\d+\.\d+", version)
    return {
        "protocol": 1, "name": "hermes-agent", "version": version or "unknown",
        "edition": release.group() if release else "",
        "commit": os.environ.get("HERMES_CONFORMANCE_COMMIT") or head_commit(),
        "areas": AREAS, "features": FEATURES,
        "entry_points": [*ENTRY_MODULES, "tui"], "tools": ["terminal", "file", "code"],
        "close_ways": ["close", "agent", "turn"],
    }


def head_commit() -> str:
    """Reads HEAD from the checkout's own repository. Every process shakes hands, so it runs no git."""
    def read(path: Path) -> str:
        return os.fsdecode(path.read_bytes()).strip() if os.path.isfile(path) else ""

    # In a linked work tree or a submodule, .git is a file that names the folder.
    git = checkout() / (read(checkout() / ".git").partition("gitdir: ")[2] or ".git")
    common, head = git / read(git / "commondir"), read(git / "HEAD")
    ref = head.partition("ref: ")[2]
    if not ref:
        return head
    packed = re.search(rf"^(\w+) {re.escape(ref)}$", read(common / "packed-refs"), re.MULTILINE)
    return read(common / ref) or (packed.group(1) if packed else "")
