"""Opening and closing sandboxes."""

from __future__ import annotations

import inspect
import json
import logging
import sys
import threading
from typing import Any, Callable

from .checkout import TERMINAL, Fatal, Json, Refused, Unsupported, find, load


class Warnings(logging.Handler):
    """Collects what the terminal code warns of on the current thread."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.owner = threading.get_ident()
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self.owner:
            self.messages.append(record.getMessage())
            print(record.getMessage(), file=sys.stderr)


class Sandboxes:
    """The requests about containers."""

    def __init__(self) -> None:
        # The tools turn an empty id into "default", so such a sandbox is made directly.
        self.unnamed: Any = None
        # Closed environments, whose teardown may still run on a thread.
        self.closing: list[Any] = []
        self.subagents: set[str] = set()

    def introduce(self, params: Json) -> None:
        """Does what Hermes does for this kind of caller before its first tool call."""
        task, terminal = params.get("task"), load(TERMINAL)
        if params.get("subagent"):
            if task and task not in self.subagents:
                # As delegate_task does, in the revisions that have these.
                parent = params.get("parent") or "default"
                if hasattr(terminal, "record_session_cwd"):
                    terminal.record_session_cwd(task, terminal.get_session_cwd(parent))
                if hasattr(terminal, "register_container_alias"):
                    terminal.register_container_alias(task, parent)
                self.subagents.add(task)
        elif params.get("plain"):
            if params.get("cwd"):
                # As the TUI and the desktop do for an attached folder.
                overrides = {"cwd": params["cwd"], "cwd_source": "session"}
                find(TERMINAL, "register_task_env_overrides")(task_id=task, overrides=overrides)
        elif task:
            # As a batch run does. A task with no image of its own names the backend instead.
            overrides = {"docker_image": params["image"]} if params.get("image") else {"env_type": "docker"}
            find(TERMINAL, "register_task_env_overrides")(task_id=task, overrides=overrides)

    def environment(self, params: Json) -> Any:
        if is_unnamed(params):
            return self.unnamed
        return find(TERMINAL, "get_active_env")(task_id=params.get("task"))

    def open(self, params: Json) -> Json:
        if params.get("forward"):
            find("tools.env_passthrough", "register_env_passthrough")(params["forward"])
        if params.get("credentials"):
            find("tools.credential_files", "register_credential_files")(params["credentials"])
        self.introduce(params)
        warnings = Warnings()
        logger = logging.getLogger("tools")
        logger.addHandler(warnings)
        try:
            answer = self.first_use(params)
        finally:
            logger.removeHandler(warnings)
        if params.get("answer"):
            return {"warnings": warnings.messages, "answer": answer}
        environment = self.environment(params)
        if environment is None and answer.get("error"):
            raise Refused(answer["error"])
        if environment is not None and is_own(params) and params.get("task") != "default" and not params.get("image"):
            if environment is self.environment({"task": "default"}):
                raise Fatal(
                    "the adapter's hook for a task of its own has no effect on this checkout: after "
                    "register_task_env_overrides the task still got the sandbox of the task default. "
                    "Either the checkout broke that call, or Sandboxes.introduce needs its new way (see print-adapter)."
                )
        return {"warnings": warnings.messages}

    def first_use(self, params: Json) -> Json:
        task = params.get("task")
        if is_unnamed(params):
            config = find(TERMINAL, "_get_env_config")()
            self.unnamed = find(TERMINAL, "_create_environment")(
                env_type=config["env_type"], image=config["docker_image"], cwd=config["cwd"],
                timeout=config["timeout"], container_config=config, task_id=task,
            )
            return {}
        if params.get("tool") == "file":
            text = find("tools.file_tools", "read_file_tool")(path="/etc/hostname", task_id=task)
        elif params.get("tool") == "code":
            # The sandbox opens before the tool looks for a Python in it, which the test image lacks.
            approval = load("tools.approval")
            if hasattr(approval, "check_execute_code_guard"):
                # The gateway asks its user before a script runs beside a host folder. This one says yes.
                approval.approve_session(approval.get_current_session_key(), "execute_code")
            text = find("tools.code_execution_tool", "execute_code")(code="pass", task_id=task)
        else:
            text = find(TERMINAL, "terminal_tool")(command="true", task_id=task)
        return dict(json.loads(text))

    def close(self, params: Json) -> None:
        task, way = params.get("task") or "", params.get("way")
        if is_own(params):
            # It may not have been opened in this process.
            self.introduce(params)
        environment = self.environment(params)
        self.closing.append(environment)
        if is_unnamed(params):
            if environment is not None:
                call_cleanup(environment.cleanup, params)
        elif way == "agent":
            agent_of(task).close()
        elif way == "turn":
            agent_of(task)._cleanup_task_resources(task)
        else:
            call_cleanup(find(TERMINAL, "cleanup_vm"), params, task_id=task)

    def idle_sweep(self, _: Json) -> None:
        self.closing.extend(getattr(load(TERMINAL), "_active_environments", {}).copy().values())
        lifetime = find(TERMINAL, "_get_env_config")()["lifetime_seconds"]
        find(TERMINAL, "_cleanup_inactive_envs")(lifetime_seconds=lifetime)

    def settle(self, _: Json) -> None:
        while self.closing:
            wait = getattr(self.closing.pop(), "wait_for_cleanup", None)
            if wait is not None:
                wait(timeout=70)


def is_own(params: Json) -> bool:
    return not params.get("plain") and not params.get("subagent")


def is_unnamed(params: Json) -> bool:
    return is_own(params) and not params.get("task")


def call_cleanup(cleanup: Callable[..., Any], params: Json, **keywords: Any) -> None:
    # A default close leaves the keyword out, because its default is itself under test.
    if params.get("force"):
        if "force_remove" not in inspect.signature(cleanup).parameters:
            raise Unsupported("this checkout has no forced close")
        keywords["force_remove"] = True
    cleanup(**keywords)


def agent_of(task: str) -> Any:
    """Returns an agent with no model, and just enough state to be closed."""
    agent_class = find("run_agent", "AIAgent")
    agent = agent_class.__new__(agent_class)
    agent.session_id, agent.verbose_logging = task, False
    return agent
