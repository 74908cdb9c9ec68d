class SessionDB:
    def create_session(self, session_id: str, source: str) -> None:
        pass
