from tools.terminal_tool import QUIRK, cleanup_vm


class AIAgent:
    session_id: str

    def close(self) -> None:
        cleanup_vm(self.session_id, force_remove=QUIRK == "agent-forces")
