from typing import Any, Optional

from witness import note


class Environment:
    def __init__(self, key: str) -> None:
        self.key = key

    def execute(self, command: str, timeout: Optional[int], stdin_data: Optional[str] = None) -> dict[str, Any]:
        note(f"execute {command}")
        return {"output": f"{self.key}\n", "returncode": 3}


class DockerEnvironment(Environment):
    pass
