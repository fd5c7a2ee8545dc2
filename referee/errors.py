"""The one error that users see."""


class RefereeError(Exception):
    """Something the user can put right. The message is one line that names the cause and what to do."""
