"""Entry points and settings."""

from __future__ import annotations

import argparse

from .checkout import TERMINAL, Json, Unsupported, find, load
from .process import Transcript
from .tui import start_tui

ENTRY_MODULES = {"cli": "cli", "gateway": "gateway.run"}


def start(params: Json) -> None:
    if params["entry_point"] == "tui":
        start_tui()
    else:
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


def config_command(transcript: Transcript, params: Json) -> Json:
    command = find("hermes_cli.config", "config_command")
    transcript.of_thread.text = ""
    command(argparse.Namespace(config_command=params["verb"], key=params["key"], value=params.get("value")))
    return {"output": transcript.of_thread.text}
