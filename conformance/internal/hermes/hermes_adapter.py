"""The hermes-conformance adapter for a Python checkout of Hermes Agent.

Usage: hermes-conformance run -- python3 hermes_adapter.py ./CHECKOUT

It calls what Hermes' own callers call and patches none of the logic under
test. To suit other revisions and forks it calls by keyword and looks for
features, not versions. It is one file so that a fork can copy and edit it.
"""

from __future__ import annotations

import base64
import hashlib
import importlib
import inspect
import json
import logging
import os
import re
import secrets
import socket
import subprocess
import sys
import tempfile
import threading
import time
import traceback
import urllib.error
import urllib.parse
from pathlib import Path
from typing import Any, Callable, Dict, TextIO

Json = Dict[str, Any]

AREAS = "label reuse cleanup reaper config container exec dashboard identity race leak recover secret".split()
ENTRY_MODULES = {"cli": "cli", "gateway": "gateway.run"}
TERMINAL = "tools.terminal_tool"
OWN_PACKAGES = {"agent", "cli", "gateway", "hermes_cli", "hermes_state", "run_agent", "tools"}
PROVIDER = "conformance"
ENTRY_SCRIPT = "docker/s6-rc.d/dashboard/run"


class Unsupported(Exception):
    """This revision lacks the function that a request needs."""


class Fatal(Exception):
    """The adapter cannot work at all."""


class Refused(Exception):
    """Hermes reported an error, in its own words."""


def load(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        package = (error.name or module).partition(".")[0]
        if package in OWN_PACKAGES:
            raise Unsupported(f"this checkout has no module {error.name}") from error
        raise Fatal(
            f"{sys.executable} lacks the Python package {package!r}, which Hermes needs. "
            "Install it, or name another interpreter with --python."
        ) from error


def find(module: str, name: str) -> Any:
    found = getattr(load(module), name, None)
    if found is None:
        raise Unsupported(f"this checkout has no {module}.{name}")
    return found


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

    def task(self, params: Json) -> Any:
        task = params.get("task")
        if task and not params.get("subagent"):
            find(TERMINAL, "register_task_env_overrides")(task_id=task, overrides={})
        return task

    def environment(self, params: Json) -> Any:
        if is_unnamed(params):
            return self.unnamed
        return find(TERMINAL, "get_active_env")(task_id=self.task(params))

    def open(self, params: Json) -> Json:
        if params.get("forward"):
            find("tools.env_passthrough", "register_env_passthrough")(params["forward"])
        warnings = Warnings()
        logger = logging.getLogger("tools")
        logger.addHandler(warnings)
        try:
            answer = self.first_use(params)
        finally:
            logger.removeHandler(warnings)
        if self.environment(params) is None:
            raise Refused(answer.get("error") or json.dumps(answer))
        return {"warnings": warnings.messages}

    def first_use(self, params: Json) -> Json:
        task = self.task(params)
        if is_unnamed(params):
            config = find(TERMINAL, "_get_env_config")()
            self.unnamed = find(TERMINAL, "_create_environment")(
                env_type=config["env_type"], image=config["docker_image"], cwd=config["cwd"],
                timeout=config["timeout"], container_config=config, task_id=task,
            )
            return {}
        if params.get("tool") == "file":
            text = find("tools.file_tools", "read_file_tool")(path="/etc/hostname", task_id=task)
        else:
            text = find(TERMINAL, "terminal_tool")(command="true", task_id=task)
        return dict(json.loads(text))

    def exec(self, params: Json) -> Json:
        environment = self.environment(params)
        if environment is None:
            raise Refused("the task has no open sandbox")
        stdin = params.get("stdin")
        result = environment.execute(
            command=params["command"],
            timeout=params.get("timeout_seconds") or None,
            stdin_data=base64.b64decode(stdin).decode() if stdin else None,
        )
        return {"output": base64.b64encode(result["output"].encode()).decode(), "status": result["returncode"]}

    def close(self, params: Json) -> None:
        task, way = self.task(params), params.get("way")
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


def is_unnamed(params: Json) -> bool:
    return not params.get("task") and not params.get("subagent")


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


def handshake(_: Json) -> Json:
    # Where Hermes lacks these it may carry on without its settings, and say nothing.
    load("yaml")
    load("dotenv")
    try:
        source = (Path(sys.path[0]) / "hermes_cli" / "__init__.py").read_text(encoding="utf-8")
    except OSError as error:
        raise Fatal(f"{sys.path[0]} is no Hermes checkout: {error}") from error
    version = re.search(r"""__version__\s*=\s*["']([^"']+)""", source)
    return {
        "protocol": 1, "name": "hermes-agent", "version": version.group(1) if version else "unknown",
        "areas": AREAS, "entry_points": list(ENTRY_MODULES), "tools": ["terminal", "file"],
        "close_ways": ["close", "agent", "turn"],
    }


def start(params: Json) -> None:
    # Importing an entry point is what bridges config.yaml into variables.
    load(ENTRY_MODULES[params["entry_point"]])


def turn(_: Json) -> None:
    find("gateway.run", "_reload_runtime_env_preserving_config_authority")()


def config_get(params: Json) -> Json:
    config, key = find(TERMINAL, "_get_env_config")(), params["key"].partition(".")[2]
    if key not in config:
        raise Unsupported(f"the effective settings have no {key}")
    return {"value": config[key]}


def config_set(params: Json) -> None:
    find("hermes_cli.config", "set_config_value")(key=params["key"], value=params["value"])


class Issuer:
    """A thin client of the suite's OpenID Connect issuer."""

    def __init__(self, provider: Json) -> None:
        self.auth = load("hermes_cli.dashboard_auth")
        self.client = {"client_id": provider["client_id"], "client_secret": provider["client_secret"]}
        self.endpoints = self.fetch(provider["issuer"] + "/.well-known/openid-configuration")

    def fetch(self, url: str, form: Json | None = None, token: str = "") -> Json:
        """Returns {} for what the issuer rejects."""
        request = load("urllib.request")
        data = urllib.parse.urlencode({**self.client, **form}).encode() if form else None
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        try:
            opener = request.build_opener(request.ProxyHandler({}))
            with opener.open(request.Request(url, data, headers), timeout=30) as response:
                return dict(json.loads(response.read() or "{}"))
        except OSError as error:
            if isinstance(error, urllib.error.HTTPError) and error.code < 500:
                return {}
            raise self.auth.ProviderError(str(error)) from error

    def start_login(self, *, redirect_uri: str) -> Any:
        state, verifier = secrets.token_urlsafe(16), secrets.token_urlsafe(48)
        challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).rstrip(b"=")
        query = urllib.parse.urlencode({
            "response_type": "code", "scope": "openid email", "client_id": self.client["client_id"],
            "redirect_uri": redirect_uri, "state": state,
            "code_challenge": challenge, "code_challenge_method": "S256",
        })
        return self.auth.LoginStart(
            f"{self.endpoints['authorization_endpoint']}?{query}",
            {"hermes_session_pkce": f"state={state};verifier={verifier}"},
        )

    def complete_login(self, *, code: str, state: str, code_verifier: str, redirect_uri: str) -> Any:
        return self.exchange(
            self.auth.InvalidCodeError,
            grant_type="authorization_code", code=code, code_verifier=code_verifier, redirect_uri=redirect_uri,
        )

    def refresh_session(self, *, refresh_token: str) -> Any:
        return self.exchange(self.auth.RefreshExpiredError, grant_type="refresh_token", refresh_token=refresh_token)

    def exchange(self, rejection: type[Exception], **form: str) -> Any:
        tokens = self.fetch(self.endpoints["token_endpoint"], form)
        if not tokens:
            raise rejection("the issuer rejected the grant")
        return self.session(tokens["access_token"], tokens.get("refresh_token", ""))

    def verify_session(self, *, access_token: str) -> Any:
        return self.session(access_token, "")

    def session(self, access_token: str, refresh_token: str) -> Any:
        user = self.fetch(self.endpoints["userinfo_endpoint"], token=access_token)
        if not user:
            return None
        return self.auth.Session(
            user_id=user["sub"], email=user["email"], display_name=user["email"], org_id="",
            provider=PROVIDER, expires_at=int(time.time()) + 3600,
            access_token=access_token, refresh_token=refresh_token,
        )

    def revoke_session(self, *, refresh_token: str) -> None:
        self.fetch(self.endpoints["revocation_endpoint"], {"token": refresh_token})


def register_provider(provider: Json) -> None:
    base = find("hermes_cli.dashboard_auth", "DashboardAuthProvider")
    provider_class = type("Provider", (Issuer, base), {"name": PROVIDER, "display_name": "Conformance"})
    find("hermes_cli.dashboard_auth", "register_provider")(provider_class(provider))


def insecure_mode(host: str, scratch: Path) -> bool:
    """Asks the entry script of Hermes' container, the only reader of HERMES_DASHBOARD_INSECURE."""
    script = Path(sys.path[0]) / ENTRY_SCRIPT
    if not script.is_file():
        if os.environ.get("HERMES_DASHBOARD_INSECURE"):
            raise Unsupported(f"this checkout has no {ENTRY_SCRIPT}")
        return False
    # The script ends by handing the dashboard's command line to this program.
    stand_in = scratch / "s6-setuidgid"
    stand_in.write_text("#!/bin/sh\nprintf '%s\\n' \"$@\"\n")
    stand_in.chmod(0o700)
    flags = subprocess.run(
        ["bash", "-c", 'cd() { :; }; .() { :; }; source "$0"', str(script)],
        env={**os.environ, "HERMES_DASHBOARD": "1", "HERMES_DASHBOARD_HOST": host,
             "PATH": f"{scratch}:{os.environ['PATH']}"},
        capture_output=True, text=True, check=True,
    )
    return "--insecure" in flags.stdout.split()


def serve(params: Json) -> Json:
    load("fastapi")
    uvicorn = load("uvicorn")
    scratch = Path(tempfile.mkdtemp())
    # A checkout has no built page, so it gets the least that the server will serve.
    (scratch / "assets").mkdir()
    (scratch / "assets" / "app.js").write_text("\n")
    (scratch / "index.html").write_text("<html><head></head><body></body></html>\n")
    os.environ["HERMES_WEB_DIST"] = str(scratch)

    start_server = find("hermes_cli.web_server", "start_server")
    find("hermes_state", "SessionDB")().create_session(params["marker"], "cli")
    if params.get("provider"):
        register_provider(params["provider"])
    insecure = insecure_mode(params["host"], scratch)

    listener = socket.create_server(("127.0.0.1", 0))
    port = listener.getsockname()[1]

    def run_on_loopback(app: Any, **options: Any) -> None:
        # Connections queue on the listener until the server takes them.
        server = uvicorn.Server(uvicorn.Config(app, **options))
        threading.Thread(target=server.run, args=([listener],), daemon=True).start()

    uvicorn.run = run_on_loopback
    start_server(host=params["host"], port=port, open_browser=False, allow_public=insecure)
    return {
        "url": f"http://127.0.0.1:{port}", "asset_path": "/assets/app.js", "provider": PROVIDER,
        "token_header": "X-Hermes-Session-Token", "token": page_token(params["host"], port),
    }


def page_token(host: str, port: int) -> str:
    """Takes the token as a browser gets it, from the page. Under OAuth there is none."""
    connection = load("http.client").HTTPConnection("127.0.0.1", port, timeout=60)
    connection.request("GET", "/", headers={"Host": f"[{host}]:{port}" if ":" in host else f"{host}:{port}"})
    token = re.search(r'__HERMES_SESSION_TOKEN__\s*=\s*"([^"]+)"', connection.getresponse().read().decode())
    return token.group(1) if token else ""


class Server:
    """Reads requests, and answers each on a thread of its own."""

    def __init__(self, out: TextIO) -> None:
        self.out, self.lock = out, threading.Lock()
        sandboxes = Sandboxes()
        self.operations: dict[str, Callable[[Json], Json | None]] = {
            "handshake": handshake, "start": start, "turn": turn,
            "open": sandboxes.open, "exec": sandboxes.exec, "close": sandboxes.close,
            "settle": sandboxes.settle, "idle_sweep": sandboxes.idle_sweep,
            "config_get": config_get, "config_set": config_set, "serve": serve,
        }

    def run(self, requests: TextIO) -> None:
        for line in requests:
            request = json.loads(line)
            if request["op"] == "start":
                # An entry point expects the main thread.
                self.answer(request)
            else:
                threading.Thread(target=self.answer, args=(request,), daemon=True).start()

    def answer(self, request: Json) -> None:
        response: Json
        try:
            if request["op"] not in self.operations:
                raise Unsupported(request["op"])
            response = {"result": self.operations[request["op"]](request.get("params") or {}) or {}}
        except Unsupported as error:
            response = {"unsupported": str(error)}
        except Fatal as error:
            response = {"error": str(error), "fatal": True}
        except (Refused, SystemExit) as error:
            response = {"error": str(error)}
        except Exception as error:
            traceback.print_exc()
            response = {"error": f"{type(error).__name__}: {error}"}
        with self.lock:
            print(json.dumps({"id": request["id"], **response}), file=self.out, flush=True)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.path[0] = os.path.abspath(sys.argv.pop())
    # The protocol keeps the real stdin and stdout. Hermes and its children get neither.
    requests, out = open(os.dup(0), encoding="utf-8"), open(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.dont_write_bytecode = sys.pycache_prefix is None
    os.environ["HERMES_DISABLE_LAZY_INSTALLS"] = "1"
    os.environ["TERMINAL_SCRATCH_DIR"] = os.path.join(tempfile.gettempdir(), "scratch")
    # At the end of stdin this returns, and Hermes' own exit handlers run.
    Server(out).run(requests)


if __name__ == "__main__":
    main()
