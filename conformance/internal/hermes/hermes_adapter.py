"""The hermes-conformance adapter for a Python checkout of Hermes Agent.

Usage: hermes-conformance run -- python3 hermes_adapter.py ./CHECKOUT

It calls what Hermes' own callers call and patches none of the logic under
test. To suit other revisions and forks it calls by keyword and looks for
features, not versions. Where one of its hooks has no effect it answers "fatal",
because neither a pass nor a failure would be true. It is one file so that a
fork can copy and edit it.
"""

from __future__ import annotations

import _imp
import base64
import contextlib
import gc
import hashlib
import importlib
import importlib.machinery
import importlib.util
import inspect
import io
import ipaddress
import json
import logging
import marshal
import os
import pwd
import queue
import re
import secrets
import shlex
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
from types import CodeType
from typing import Any, Callable, Dict, TextIO

Json = Dict[str, Any]

AREAS = "label reuse cleanup reaper config container exec dashboard identity race leak recover secret session".split()
FEATURES = ["raw", "sessions", "insecure-flag", "settings", "routes"]
ENTRY_MODULES = {"cli": "cli", "gateway": "gateway.run"}
BRIDGES = ["cli.py", "gateway/run.py", "hermes_cli/config.py"]
TERMINAL = "tools.terminal_tool"
OWN_PACKAGES = {"agent", "cli", "gateway", "hermes_cli", "hermes_state", "run_agent", "tools"}
PROVIDER = "conformance"
ENTRY_SCRIPT = "docker/s6-rc.d/dashboard/run"
LOOPBACK = "127.0.0.1"
TIMED_OUT = 124


class Unsupported(Exception):
    """This revision lacks the function that a request needs."""


class Fatal(Exception):
    """The adapter cannot work at all."""


class Refused(Exception):
    """Hermes reported an error, in its own words."""


def load(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except Exception as error:
        # FastAPI, for one, reports a missing package with an error of its own.
        missing: BaseException | None = error
        while missing is not None and not isinstance(missing, ModuleNotFoundError):
            missing = missing.__context__
        if missing is None:
            raise
        if (missing.name or module).partition(".")[0] in OWN_PACKAGES:
            raise Unsupported(f"this checkout has no module {missing.name}") from error
        raise Fatal(
            f"{sys.executable} lacks a Python package that Hermes needs: {' '.join(str(error).split())}. "
            "Install it, or name another interpreter with --python."
        ) from error


def find(module: str, name: str) -> Any:
    found = getattr(load(module), name, None)
    if found is None:
        raise Unsupported(f"this checkout has no {module}.{name}")
    return found


def checkout() -> Path:
    return Path(os.environ["HERMES_CONFORMANCE_CHECKOUT"])


# ---- The process ----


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
    sys.dont_write_bytecode, os.environ["PYTHONDONTWRITEBYTECODE"] = True, "1"
    try:
        # HOME is the check's own, and does not last.
        root = os.environ.get("HERMES_CONFORMANCE_CACHE") or pwd.getpwuid(os.getuid()).pw_dir + "/.cache"
    except KeyError:
        root = tempfile.gettempdir()
    cache = CodeCache(Path(root, "hermes-conformance", "bytecode"))
    setattr(importlib.machinery.SourceFileLoader, "get_code", lambda loader, _: cache.code(loader.path))


class Transcript(io.TextIOWrapper):
    """Stands for stdout and stderr, and remembers what each thread printed last."""

    LIMIT = 2000

    def __init__(self) -> None:
        super().__init__(open(2, "wb", closefd=False), "utf-8", "backslashreplace", line_buffering=True)
        self.of_thread = threading.local()

    def write(self, text: str) -> int:
        self.of_thread.text = (getattr(self.of_thread, "text", "") + text)[-self.LIMIT:]
        return super().write(text)

    def reason(self, code: object) -> str:
        """Returns why this thread gave up. Hermes often prints that, and exits with a bare status."""
        if isinstance(code, str):
            return code
        return getattr(self.of_thread, "text", "").strip() or f"Hermes exited with status {code or 0}"


class Confinement:
    """Keeps this process's sockets on loopback, and lets it look up no name.

    It sits below any server library, so it holds for a revision that starts its
    server in a way that the adapter does not know.
    """

    def __init__(self) -> None:
        # The dashboard's socket, and who is told of an attempt to serve on another.
        self.listener: socket.socket | None = None
        self.strayed: Callable[[str], None] = lambda _: None
        # uvloop has sockets of its own. Without it uvicorn takes asyncio's loop.
        sys.modules["uvloop"] = None  # type: ignore[assignment]
        for name in ("getaddrinfo", "gethostbyname", "gethostbyname_ex"):
            setattr(socket, name, self.lookup(getattr(socket, name)))
        setattr(socket, "gethostbyaddr", self.refuse)
        for name in ("bind", "connect", "connect_ex"):
            setattr(socket.socket, name, self.addressed(name, getattr(socket.socket, name)))
        listen = socket.socket.listen

        def checked_listen(sock: socket.socket, *backlog: int) -> None:
            if sock is not self.listener and sock.family != socket.AF_UNIX:
                self.strayed("it listened on a socket of its own")
                # A socket that was never bound would listen on every interface.
                self.loopback(sock.getsockname()[0])
            listen(sock, *backlog)

        setattr(socket.socket, "listen", checked_listen)

    def refuse(self, host: object) -> str:
        raise socket.gaierror(socket.EAI_NONAME, f"{host!r} is out of reach in a conformance run")

    def loopback(self, host: object) -> str:
        text = host.decode() if isinstance(host, bytes) else str(host)
        with contextlib.suppress(ValueError):
            if ipaddress.ip_address(text).is_loopback:
                return text
        return LOOPBACK if text == "localhost" else self.refuse(host)

    def lookup(self, real: Callable[..., Any]) -> Callable[..., Any]:
        def checked(host: object, *rest: Any, **keywords: Any) -> Any:
            if keywords.get("flags", rest[4] if len(rest) > 4 else 0) & socket.AI_PASSIVE:
                self.strayed(f"it looked up {host!r} to listen on")
            return real(self.loopback(host), *rest, **keywords)

        return checked

    def addressed(self, name: str, real: Callable[..., Any]) -> Callable[..., Any]:
        def checked(sock: socket.socket, address: Any) -> Any:
            if sock.family not in (socket.AF_INET, socket.AF_INET6):
                return real(sock, address)
            try:
                return real(sock, (self.loopback(address[0]), *address[1:]))
            except OSError:
                # Libraries find out whether the host has IPv6 by such a bind.
                if name == "bind" and address[:2] != ("::1", 0):
                    self.strayed(f"it tried to bind {address[0]!r}")
                raise

        return checked

    def reserve(self, strayed: Callable[[str], None]) -> socket.socket:
        """Returns the one socket that the dashboard is to have."""
        self.listener, self.strayed = socket.create_server((LOOPBACK, 0)), strayed
        port = re.compile(rf"\b{self.listener.getsockname()[1]}\b")

        def refuse_other_process(event: str, arguments: tuple[Any, ...]) -> None:
            if event in ("subprocess.Popen", "os.exec", "os.posix_spawn", "os.system") and port.search(str(arguments)):
                strayed("it handed the port to another program")
                raise PermissionError("no other program may serve in a conformance run")

        sys.addaudithook(refuse_other_process)
        return self.listener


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
        "areas": AREAS, "features": FEATURES, "entry_points": list(ENTRY_MODULES), "tools": ["terminal", "file"],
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


# ---- Sandboxes ----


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
            # As a batch run does, but with a backend in place of an image, which stays with the settings.
            find(TERMINAL, "register_task_env_overrides")(task_id=task, overrides={"env_type": "docker"})

    def environment(self, params: Json) -> Any:
        if is_unnamed(params):
            return self.unnamed
        return find(TERMINAL, "get_active_env")(task_id=params.get("task"))

    def open(self, params: Json) -> Json:
        if params.get("forward"):
            find("tools.env_passthrough", "register_env_passthrough")(params["forward"])
        self.introduce(params)
        warnings = Warnings()
        logger = logging.getLogger("tools")
        logger.addHandler(warnings)
        try:
            answer = self.first_use(params)
        finally:
            logger.removeHandler(warnings)
        environment = self.environment(params)
        if environment is None and answer.get("error"):
            raise Refused(answer["error"])
        if environment is not None and is_own(params) and params.get("task") != "default":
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
        else:
            text = find(TERMINAL, "terminal_tool")(command="true", task_id=task)
        return dict(json.loads(text))

    def exec(self, params: Json) -> Json:
        environment = self.environment(params)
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


def through_tool(command: str, timeout: int | None, task: str | None) -> tuple[str, int]:
    # The tool opens a sandbox anew if it finds none, by the settings of that moment.
    backend = find(TERMINAL, "_get_env_config")()["env_type"]
    if backend != "docker":
        raise Refused(f"Hermes' backend has become {backend!r}, so the command might not run in a container")
    answer = json.loads(find(TERMINAL, "terminal_tool")(command=command, timeout=timeout, task_id=task))
    if answer.get("error") and answer.get("exit_code") != TIMED_OUT:
        raise Refused(answer["error"])
    return answer["output"], answer["exit_code"]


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


# ---- Settings ----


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


def list_settings(_: Json) -> Json:
    """Takes the keys from Hermes' defaults and from its bridges' maps, which are mostly local to a function."""
    defaults = find("hermes_cli.config", "DEFAULT_CONFIG")["terminal"]
    variables = {key: f"TERMINAL_{key.upper()}" for key in defaults}
    for bridge in (checkout() / name for name in BRIDGES):
        source = bridge.read_text(encoding="utf-8") if bridge.is_file() else ""
        variables.update(re.findall(r"""["'](?:terminal\.)?([a-z_0-9]+)["']\s*:\s*["'](TERMINAL_\w+)["']""", source))
    return {"settings": [
        {"key": f"terminal.{key}", "variable": variable, "default": defaults.get(key)}
        for key, variable in sorted(variables.items()) if key not in ("backend", "env_type")
    ]}


# ---- The dashboard ----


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


# Traces a script in a shell that can start no program: PATH has none, and a
# restricted bash refuses paths, exec, a change of PATH and writing to files.
DRY_RUN = """
script=$(<"$0") PATH=/dev/null PS4='+ '
ulimit -t 2; enable -n kill
cd() { :; }; .() { :; }; source() { :; }; command_not_found_handle() { :; }
id() { echo 0; }
exec() { [ $# = 0 ] || exit 0; }
set -r -x
eval "set -- ; $script"
"""


def insecure_mode(host: str) -> bool:
    """Asks the entry script of Hermes' container, the only reader of HERMES_DASHBOARD_INSECURE."""
    script = checkout() / ENTRY_SCRIPT
    if not script.is_file():
        if os.environ.get("HERMES_DASHBOARD_INSECURE"):
            raise Unsupported(f"this checkout has no {ENTRY_SCRIPT}")
        return False
    trace = subprocess.run(
        ["bash", "--norc", "-c", DRY_RUN, str(script)],
        env={**os.environ, "HERMES_DASHBOARD": "1", "HERMES_DASHBOARD_HOST": host, "BASH_ENV": ""},
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace",
    ).stdout
    # The dashboard's command line is the last one that is given the host.
    for line in reversed(re.findall(r"^\++ (.*)", trace, re.MULTILINE)):
        with contextlib.suppress(ValueError):
            arguments = shlex.split(line)[1:]
            if host in arguments or f"--host={host}" in arguments:
                return "--insecure" in arguments
    raise Fatal(
        f"the adapter's dry run of {ENTRY_SCRIPT} showed no command that is given HERMES_DASHBOARD_HOST, "
        f"so insecure_mode needs this checkout's way (see print-adapter). It ended with: {trace[-300:].strip()}"
    )


class Dashboard:
    """Runs Hermes' start_server on a thread, with a loopback socket whatever host it is told."""

    # How long a start_server that has returned may take to serve from another thread.
    LATE_SECONDS = 5

    def __init__(self, confinement: Confinement, transcript: Transcript) -> None:
        self.confinement, self.transcript = confinement, transcript
        # The first entry decides: None once it serves, or why it does not.
        self.outcomes: queue.SimpleQueue[Exception | None] = queue.SimpleQueue()
        self.hooked = threading.Event()

    def serve(self, params: Json) -> Json:
        load("fastapi")
        server_class = load("uvicorn").Server
        # A checkout has no built page, so it gets the least that the server will serve.
        page = Path(tempfile.mkdtemp())
        (page / "assets").mkdir()
        (page / "assets" / "app.js").write_text("\n")
        (page / "index.html").write_text("<html><head></head><body></body></html>\n")
        os.environ["HERMES_WEB_DIST"] = str(page)

        start_server = find("hermes_cli.web_server", "start_server")
        find("hermes_state", "SessionDB")().create_session(params["marker"], "cli")
        if params.get("provider"):
            register_provider(params["provider"])
        host = params["host"]
        insecure = bool(params.get("insecure")) or insecure_mode(host)

        listener = self.confinement.reserve(self.missed)
        port = listener.getsockname()[1]
        self.hook(server_class, listener)
        options = {"host": host, "port": port, "open_browser": False, "allow_public": insecure}
        threading.Thread(target=self.run, args=(start_server, options), daemon=True).start()
        failure = self.outcomes.get()
        if failure is not None:
            raise failure
        return {
            "url": f"http://{LOOPBACK}:{port}", "asset_path": "/assets/app.js", "provider": PROVIDER,
            "token_header": "X-Hermes-Session-Token", "token": page_token(host, port),
        }

    def hook(self, server_class: Any, listener: socket.socket) -> None:
        """Every way to run uvicorn ends in Server.startup, which binds nothing if it is given a socket."""
        startup = server_class.startup

        async def on_listener(server: Any, *_: Any, **__: Any) -> None:
            self.hooked.set()
            await startup(server, sockets=[listener])
            if not server.started:
                self.outcomes.put(Refused(self.transcript.reason(1)))
            elif [s.fileno() for part in server.servers for s in part.sockets] == [listener.fileno()]:
                self.outcomes.put(None)
            else:
                self.missed("uvicorn did not take it")

        server_class.startup = on_listener

    def run(self, start_server: Callable[..., None], options: Json) -> None:
        try:
            start_server(**options)
        except SystemExit as error:
            self.outcomes.put(Refused(self.transcript.reason(error.code)))
        except Exception as error:
            self.outcomes.put(error)
        else:
            if not self.hooked.wait(self.LATE_SECONDS):
                self.missed("start_server returned without starting uvicorn")

    def missed(self, how: str) -> None:
        self.outcomes.put(Fatal(
            f"the adapter's hook for the dashboard has no effect on this checkout: the server is not on the adapter's "
            f"socket, because {how}. Dashboard.hook needs its way to start a server (see print-adapter)."
        ))


def page_token(host: str, port: int) -> str:
    """Takes the token as a browser gets it, from the page. Under OAuth there is none."""
    connection = load("http.client").HTTPConnection(LOOPBACK, port, timeout=60)
    connection.request("GET", "/", headers={"Host": f"[{host}]:{port}" if ":" in host else f"{host}:{port}"})
    token = re.search(r'__HERMES_SESSION_TOKEN__\s*=\s*"([^"]+)"', connection.getresponse().read().decode())
    return token.group(1) if token else ""


def list_routes(params: Json) -> Json:
    return {"routes": stub_routes(find("hermes_cli.web_server", "app"), params.get("keep") or [])}


def stub_routes(app: Any, kept: list[str], prefix: str = "") -> list[Json]:
    """Lists the HTTP routes, and makes all but the kept ones do nothing once their middleware and dependencies pass."""
    api, plain, response = load("fastapi.routing"), load("starlette.routing"), load("starlette.responses").Response

    async def nothing() -> Any:
        return response(status_code=204)

    listed: list[Json] = []
    for route in app.routes:
        if isinstance(route, plain.WebSocketRoute):
            continue
        if not isinstance(route, (plain.Route, plain.Mount)):
            # Its handlers would stay real.
            raise Unsupported(f"the adapter cannot replace the handlers of the route type {type(route).__name__}")
        if getattr(route, "routes", None):
            listed += stub_routes(route, kept, prefix + route.path)
            continue
        path = prefix + route.path_format
        listed.append({"path": path, "methods": sorted(getattr(route, "methods", None) or ["GET"])})
        if path in kept:
            continue
        if isinstance(route, api.APIRoute):
            stub = api.APIRoute(route.path, nothing, response_model=None)
            stub.dependant.dependencies[:] = route.dependant.dependencies
            route.app, route.dependant = stub.app, stub.dependant
        else:
            route.app = response(status_code=204)
    return listed


# ---- The protocol ----


class Server:
    """Reads requests, and answers each on a thread of its own."""

    def __init__(self, out: TextIO, transcript: Transcript) -> None:
        self.out, self.transcript, self.lock = out, transcript, threading.Lock()
        sandboxes, dashboard = Sandboxes(), Dashboard(Confinement(), transcript)
        self.operations: dict[str, Callable[[Json], Json | None]] = {
            "handshake": handshake, "start": start, "turn": turn,
            "open": sandboxes.open, "exec": sandboxes.exec, "close": sandboxes.close,
            "settle": sandboxes.settle, "idle_sweep": sandboxes.idle_sweep,
            "config_get": config_get, "config_set": config_set, "serve": dashboard.serve,
            "settings": list_settings, "routes": list_routes,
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
        except Refused as error:
            response = {"error": str(error)}
        except SystemExit as error:
            response = {"error": self.transcript.reason(error.code)}
        except Exception as error:
            traceback.print_exc()
            response = {"error": f"{type(error).__name__}: {error}"}
        with self.lock:
            print(json.dumps({"id": request["id"], **response}), file=self.out, flush=True)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    # Hermes puts other folders first on sys.path as it loads.
    sys.path[0] = os.environ["HERMES_CONFORMANCE_CHECKOUT"] = os.path.abspath(sys.argv.pop())
    # The protocol keeps the real stdin and stdout. Hermes and its children get neither.
    requests, out = open(os.dup(0), encoding="utf-8"), open(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr = transcript = Transcript()
    cache_code()
    # Most of a process's life goes on imports, which make little garbage.
    gc.set_threshold(200_000)
    # httpx does without its own command line, which is a tenth of them.
    sys.modules["httpx._main"] = None  # type: ignore[assignment]
    os.environ["HERMES_DISABLE_LAZY_INSTALLS"] = "1"
    os.environ["TERMINAL_SCRATCH_DIR"] = os.path.join(tempfile.gettempdir(), "scratch")
    # At the end of stdin this returns, and Hermes' own exit handlers run.
    Server(out, transcript).run(requests)


if __name__ == "__main__":
    main()
