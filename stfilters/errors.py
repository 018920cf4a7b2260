"""The two ways in which work fails. Each message names the cause and, where there is one, the cure."""


class StfiltersError(Exception):
    """The run cannot start or finish."""


class BadRecord(ValueError):
    """One record cannot be used. The rest of the stream can."""
