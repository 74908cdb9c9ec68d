"""Running commands in an open sandbox."""

from __future__ import annotations

import base64
import json

from .checkout import TERMINAL, Json, Refused, find
from .sandboxes import Sandboxes, is_unnamed

TIMED_OUT = 124


class Commands:
    """The requests about commands."""

    def __init__(self, sandboxes: Sandboxes) -> None:
        self.sandboxes = sandboxes

    def exec(self, params: Json) -> Json:
        environment = self.sandboxes.environment(params)
        if environment is None:
            raise Refused("the task has no open sandbox")
        if not isinstance(environment, find("tools.environments.docker", "DockerEnvironment")):
            raise Refused(f"Hermes opened a {type(environment).__name__}, so the command would not run in a container")
        command, timeout, stdin = params["command"], params.get("timeout_seconds") or None, params.get("stdin")
        if params.get("raw") or stdin or is_unnamed(params):
            stdin = base64.b64decode(stdin).decode() if stdin else None
            result = environment.execute(command=command, timeout=timeout, stdin_data=stdin)
            output, status = result["output"], result["returncode"]
        else:
            output, status = through_tool(command, timeout, params.get("task"))
        return {"output": base64.b64encode(output.encode()).decode(), "status": status}


def through_tool(command: str, timeout: int | None, task: str | None) -> tuple[str, int]:
    # The tool opens a sandbox anew if it finds none, by the settings of that moment.
    backend = find(TERMINAL, "_get_env_config")()["env_type"]
    if backend != "docker":
        raise Refused(f"Hermes' backend has become {backend!r}, so the command might not run in a container")
    answer = json.loads(find(TERMINAL, "terminal_tool")(command=command, timeout=timeout, task_id=task))
    if answer.get("error") and answer.get("exit_code") != TIMED_OUT:
        raise Refused(answer["error"])
    return answer["output"], answer["exit_code"]
