"""A terminal tool whose commands print the name of their sandbox. QUIRK names a way to misbehave."""

import json
import os
from typing import Any, Optional

from tools.environments.docker import DockerEnvironment, Environment
from witness import note

QUIRK = os.environ.get("QUIRK")
settings = {"env_type": "docker"}
keys: dict[str, str] = {}
active: dict[str, Environment] = {}


def _get_env_config() -> dict[str, str]:
    return settings


def register_task_env_overrides(task_id: str, overrides: dict[str, str]) -> None:
    note(f"register {task_id} {json.dumps(overrides)}")
    if "env_type" in overrides and QUIRK != "ignores-overrides":
        keys[task_id] = task_id.lower() if QUIRK == "folds-case" else task_id


def register_container_alias(child: str, parent: str) -> None:
    note(f"alias {child} {parent}")


def get_active_env(task_id: str) -> Optional[Environment]:
    return active.get(keys.get(task_id, "default"))


def terminal_tool(command: str, task_id: str, timeout: Optional[int] = None) -> str:
    answer: dict[str, Any] = {"output": "", "exit_code": -1}
    if QUIRK == "no-daemon":
        return json.dumps({**answer, "error": "the daemon is away"})
    if command.endswith("&"):
        return json.dumps({**answer, "error": "no jobs in the foreground"})
    key = keys.get(task_id, "default")
    kind = Environment if QUIRK == "falls-back-to-host" else DockerEnvironment
    result = active.setdefault(key, kind(key)).execute(command, timeout)
    if QUIRK == "forgets-backend":
        settings["env_type"] = "local"
    return json.dumps({"output": result["output"].strip(), "exit_code": result["returncode"], "error": None})


def cleanup_vm(task_id: str, force_remove: bool = False) -> None:
    if active.pop(task_id, None):
        note(f"cleanup {task_id} force_remove={force_remove}")
