"""The failures that hoopcast explains to its user in one message, without a traceback."""


class HoopcastError(Exception):
    """Something the user can put right. The message names the cause and, where there is one, the fix."""


class UnavailableError(HoopcastError):
    """A server cannot be reached. The only kind of failure that is worth trying again."""
