"""A whole adapter, with the smallest sandbox that passes the label area.

    hermes-conformance run --only label -- python3 docs/examples/adapter.py

Sandbox stands in for your implementation. The rest is the adapter: keep that.
"""

from __future__ import annotations

import base64
import json
import os
import re
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any


def docker(*args: str) -> str:
    done = subprocess.run(["docker", *args], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=30)
    if done.returncode != 0:
        raise RuntimeError(done.stderr.strip())
    return done.stdout.strip()


def label_value(text: str | None) -> str:
    return re.sub(r"[^A-Za-z0-9_.-]", "_", text or "unknown")[:63]


class Sandbox:
    def __init__(self, task: str | None) -> None:
        home = Path(os.environ["HERMES_HOME"])
        profile = home.name if home.parent.name == "profiles" else "default"
        labels = ["hermes-agent=1", f"hermes-task-id={label_value(task)}", f"hermes-profile={label_value(profile)}"]
        found = docker("ps", "--quiet", *[f"--filter=label={label}" for label in labels]).split()
        self.container = found[0] if found else docker(
            "run", "--detach", "--init", *[f"--label={label}" for label in labels],
            os.environ["TERMINAL_DOCKER_IMAGE"], "sleep", "infinity",
        )

    def run(self, command: str, stdin: bytes) -> tuple[bytes, int]:
        done = subprocess.run(
            ["docker", "exec", "--interactive", self.container, "bash", "-c", command],
            input=stdin, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        )
        return done.stdout, done.returncode


sandboxes: dict[str | None, Sandbox] = {}
stdout_lock = threading.Lock()


def respond(op: str, params: dict[str, Any]) -> dict[str, Any]:
    if op == "handshake":
        return {"result": {"protocol": 1, "name": "example", "version": "1", "areas": ["label"]}}
    if op == "open":
        sandboxes[params["task"]] = Sandbox(params["task"])
        return {"result": {}}
    if op == "exec":
        output, status = sandboxes[params["task"]].run(params["command"], base64.b64decode(params.get("stdin", "")))
        return {"result": {"output": base64.b64encode(output).decode(), "status": status}}
    return {"unsupported": f"the example has no {op}"}


def answer(request: dict[str, Any]) -> None:
    try:
        response = respond(request["op"], request["params"])
    except Exception as error:
        response = {"error": f"{type(error).__name__}: {error}"}
    with stdout_lock:
        print(json.dumps({"id": request["id"], **response}), flush=True)


for line in sys.stdin:
    # Requests may overlap, so each gets a thread.
    threading.Thread(target=answer, args=(json.loads(line),)).start()
