"""Why a session ended unfinished, as its session file says."""

DECLINED = "consent declined"


class Stopped(Exception):
    """The session ends here, unfinished. `reason` goes into the session file."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason
