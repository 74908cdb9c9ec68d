"""One gateway that serves several profiles."""

from __future__ import annotations

import contextlib
from pathlib import Path
from typing import Iterator

from .checkout import Json, find


@contextlib.contextmanager
def served_profile(params: Json) -> Iterator[None]:
    """Puts a request that names a profile where the gateway puts that profile's turn."""
    if not params.get("profile_home"):
        yield
        return
    # As the gateway's runner does when it starts, given multiplex_profiles.
    find("agent.secret_scope", "set_multiplex_active")(True)
    with find("gateway.run", "_profile_runtime_scope")(Path(params["profile_home"])):
        yield
