"""Running commands in an open sandbox, and managing the jobs that they start."""

from __future__ import annotations

import base64
import json
from typing import Any

from .checkout import TERMINAL, Json, Refused, find, load
from .sandboxes import Sandboxes, is_unnamed

TIMED_OUT = 124
# The protocol's names for the terminal tool's arguments, and for the fields of its answer.
TOOL_ARGUMENTS = {
    "timeout_seconds": "timeout", "tool_timeout": "timeout", "workdir": "workdir", "background": "background",
}
TOOL_FIELDS = {
    "cwd": "cwd", "job": "session_id", "total_chars": "output_total_chars", "full_output_path": "full_output_path",
}


class Commands:
    """The requests about commands."""

    def __init__(self, sandboxes: Sandboxes) -> None:
        self.sandboxes = sandboxes

    def container(self, params: Json) -> Any:
        """Returns the caller's environment, unless its commands would run anywhere but in a container."""
        environment = self.sandboxes.environment(params)
        if environment is None:
            raise Refused("the task has no open sandbox")
        if not isinstance(environment, find("tools.environments.docker", "DockerEnvironment")):
            raise Refused(f"Hermes opened a {type(environment).__name__}, so the command would not run in a container")
        return environment

    def exec(self, params: Json) -> Json:
        environment, stdin = self.container(params), params.get("stdin")
        if not (params.get("raw") or stdin or is_unnamed(params)):
            return through_tool(params)
        # Hermes takes text, in which Python's own readers leave the bytes that are not UTF-8 as surrogates.
        stdin = base64.b64decode(stdin).decode(errors="surrogateescape") if stdin else None
        timeout = params.get("timeout_seconds") or None
        result = environment.execute(command=params["command"], timeout=timeout, stdin_data=stdin)
        return {"output": as_base64(result["output"]), "status": result["returncode"]}

    def job(self, params: Json) -> Json:
        self.container(params)
        load("tools.process_registry")
        arguments = {"action": params["action"], "session_id": params.get("job")}
        answer = json.loads(find("tools.registry", "registry").dispatch("process", arguments, task_id=params["task"]))
        if answer.get("error"):
            raise Refused(answer["error"])
        return {
            "jobs": [process["session_id"] for process in answer.get("processes", [])],
            "running": answer.get("status") in ("running", "timeout", "interrupted"),
            "status": answer.get("exit_code") or 0, "output": as_base64(answer.get("output", "")),
        }


def through_tool(params: Json) -> Json:
    # The tool opens a sandbox anew if it finds none, by the settings of that moment.
    backend = find(TERMINAL, "_get_env_config")()["env_type"]
    if backend != "docker":
        raise Refused(f"Hermes' backend has become {backend!r}, so the command might not run in a container")
    arguments = {theirs: params[ours] for ours, theirs in TOOL_ARGUMENTS.items() if ours in params}
    tool = find(TERMINAL, "terminal_tool")
    answer = json.loads(tool(command=params["command"], task_id=params.get("task"), **arguments))
    if answer.get("error") and answer.get("exit_code") != TIMED_OUT:
        raise Refused(answer["error"])
    fields = {ours: answer[theirs] for ours, theirs in TOOL_FIELDS.items() if answer.get(theirs)}
    return {"output": as_base64(answer["output"]), "status": answer["exit_code"], **fields}


def as_base64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()
