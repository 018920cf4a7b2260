"""The two ways in which work fails. Each message names the cause and, where there is one, the cure."""


class StfiltersError(Exception):
    """The run cannot start or finish."""


class BadRecord(ValueError):
    """One record cannot be used. The rest of the stream can."""


def missing_extra(what: str, extra: str) -> StfiltersError:
    """`what` cannot be done without the libraries of one of the package's extras."""
    return StfiltersError(f"{what} needs the {extra} extra; run pip install '.[{extra}]' in a clone of stfilters")


def no_room(what: str, cause: object) -> StfiltersError:
    """A temporary file for `what` cannot be written."""
    return StfiltersError(f"cannot keep {what} in a temporary file: {cause}; point TMPDIR to a folder with free space")
