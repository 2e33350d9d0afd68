"""What can go wrong."""


class Error(Exception):
    """Bad input, or reasoning that could not finish.

    `file`, `line` and `column` are the place of the first mistake, if it has one, and `remedy` says
    what to do. Unless it `is_fatal`, only the thing at fault was left out, and an episode can go on.
    """

    __module__ = "consa"

    def __init__(
        self,
        message: str,
        file: str | None = None,
        line: int | None = None,
        column: int | None = None,
        remedy: str | None = None,
        is_fatal: bool = False,
    ) -> None:
        super().__init__(message)
        self.file, self.line, self.column = file, line, column
        self.remedy, self.is_fatal = remedy, is_fatal


class Panic(Error):
    """A fault in consa itself. The episode that had it is over, and all else can go on."""

    __module__ = "consa"

    def __init__(self, message: str) -> None:
        super().__init__(message, remedy="report it, with the world and the seed", is_fatal=True)


class WorldWarning(UserWarning):
    """Something in a world that is suspect but not wrong."""

    __module__ = "consa"


def slip(problem: str, remedy: str) -> Error:
    """A mistake in a call, worded as the engine's own are."""
    return Error(f"error: {problem}\n  = help: {remedy}", remedy=remedy)


def unknown(kind: str, name: object, known: list[str]) -> Error:
    """The error for a name that a world lacks."""
    listed = ", ".join(known[:24]) + (" and more" if len(known) > 24 else "")
    return slip(f"the world has no {kind} `{name}`", f"its {kind}s are {listed}")
