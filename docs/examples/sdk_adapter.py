"""A whole adapter on docker-py, with a small sandbox that passes the label area.

    hermes-conformance run --only label -- python3 docs/examples/sdk_adapter.py

Sandbox stands in for your implementation. It uses a network, a volume, a health check, events, logs and archives,
and gets the same verdict on the fake engine and on Docker. The rest is the adapter: keep that.
"""

from __future__ import annotations

import base64
import io
import json
import os
import re
import sys
import tarfile
import threading
import time
import uuid
from contextlib import closing
from pathlib import Path
from typing import Any

import docker  # type: ignore

NETWORK = "sandboxes"
SECOND = 10**9


def label_value(text: str | None) -> str:
    return re.sub(r"[^A-Za-z0-9_.-]", "_", text or "unknown")[:63]


class Sandbox:
    def __init__(self, task: str | None) -> None:
        home = Path(os.environ["HERMES_HOME"])
        profile = home.name if home.parent.name == "profiles" else "default"
        labels = {"hermes-agent": "1", "hermes-task-id": label_value(task), "hermes-profile": label_value(profile)}
        self.client = docker.from_env(timeout=30)
        found = self.client.containers.list(filters={"label": [f"{name}={value}" for name, value in labels.items()]})
        self.container = found[0] if found else self.start(labels)
        try:
            b"".join(self.container.get_archive("/root/.bashrc")[0])
        except docker.errors.NotFound:
            self.put("/root", ".bashrc", b"export PAGER=cat\n")

    def start(self, labels: dict[str, str]) -> Any:
        try:
            self.client.networks.create(NETWORK, internal=True, check_duplicate=True)
        except docker.errors.APIError as error:
            if error.status_code != 409:
                raise
        volume = self.client.volumes.create("home-" + labels["hermes-task-id"])
        container = self.client.containers.create(
            os.environ["TERMINAL_DOCKER_IMAGE"], ["sh", "-c", "echo ready; exec sleep infinity"],
            init=True, labels=labels, network=NETWORK, volumes={volume.name: {"bind": "/root"}},
            healthcheck={"test": ["CMD", "true"], "interval": SECOND // 2},
        )
        filters = {"container": container.id, "event": ["health_status", "die"]}
        with closing(self.client.events(filters=filters, until=int(time.time()) + 30, decode=True)) as events:
            container.start()
            outcome = next((event["Action"] for event in events), "no event")
        log = container.logs()
        if outcome != "health_status: healthy" or b"ready" not in log:
            raise RuntimeError(f"the sandbox did not come up: {outcome}, {log!r}")
        return container

    def put(self, folder: str, name: str, content: bytes) -> None:
        archive, entry = io.BytesIO(), tarfile.TarInfo(name)
        entry.size = len(content)
        with tarfile.open(fileobj=archive, mode="w") as tar:
            tar.addfile(entry, io.BytesIO(content))
        self.container.put_archive(folder, archive.getvalue())

    def run(self, command: str, stdin: bytes) -> tuple[bytes, int]:
        name = uuid.uuid4().hex
        self.put("/tmp", name, stdin)
        script = f"exec </tmp/{name}; rm /tmp/{name}; . /root/.bashrc\n{command}"
        status, output = self.container.exec_run(["bash", "-c", script])
        return output, status


sandboxes: dict[str | None, Sandbox] = {}
stdout_lock = threading.Lock()


def respond(op: str, params: dict[str, Any]) -> dict[str, Any]:
    if op == "handshake":
        return {"result": {"protocol": 1, "name": "on-sdk", "version": "1", "areas": ["label"], "transport": "api"}}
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
