"""What is left of an episode: its figures, and its log."""

import html
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any

from . import _core
from ._core import Term
from ._errors import slip

# The lines that explain and picture the events.
_NOT_EVENTS = {"reason", "stack", "plan", "scene", "summary"}


class Log:
    """All that happened in an episode, and why. In a notebook it shows as the viewer."""

    def __init__(self, text: str) -> None:
        self.text = text

    @classmethod
    def read(cls, path: str | PathLike[str]) -> "Log":
        """Reads a file that `save` or `consa run --log` wrote."""
        parsed = _core.Log.read(path)
        log = cls(parsed.text())
        log._parsed = parsed
        return log

    @cached_property
    def _parsed(self) -> _core.Log:
        return _core.Log(self.text)

    @cached_property
    def events(self) -> list[dict[str, Any]]:
        """Each event, with its `frame`, its `kind` and its other fields. A torn last line is left out."""
        lines = [line for line in self.text.split("\n")[:-1] if line.strip()][1:]
        return [line for line in map(json.loads, lines) if line["kind"] not in _NOT_EVENTS]

    def why(self, agent: str, term: Term | str, frame: int | None = None) -> str:
        """Why an agent believed, said or did something, or why not: by default, the last time that it did."""
        return self._parsed.why(agent, str(term), frame)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes it for `consa why` and the other commands."""
        Path(path).write_bytes(self.text.encode())

    def save_report(self, path: str | PathLike[str]) -> None:
        """Writes the viewer's page."""
        Path(path).write_bytes(self._parsed.page().encode())

    def _repr_html_(self) -> str:
        page = html.escape(self._parsed.page())
        look = "width: 100%; height: 680px; border: 0"
        return f'<iframe title="consa" sandbox="allow-scripts" style="{look}" srcdoc="{page}"></iframe>'

    def __reduce__(self) -> tuple[type["Log"], tuple[str]]:
        return type(self), (self.text,)


@dataclass(frozen=True)
class Run:
    """The result of an episode. In a notebook it shows as the viewer."""

    world: str
    seed: int
    frames: int
    #: A hash of all that happened. It compares within one version.
    digest: str
    #: The world's own measures, then those that every world has.
    measures: dict[str, float]
    #: `finished`, `stalled` or `out_of_frames`; or `None`, if the episode could go on.
    ending: str | None
    #: Who was waiting for what, in English.
    waits: list[str]
    _text: Callable[[], str] | None = field(repr=False, compare=False)

    @cached_property
    def log(self) -> Log:
        """Its log. A run that needs no program to repeat is run again for that, when it is first asked for."""
        if self._text is None:
            raise slip("this episode has no log", "start it with `log=True`")
        return Log(self._text())

    @property
    def events(self) -> list[dict[str, Any]]:
        """Each event of its log."""
        return self.log.events

    def why(self, agent: str, term: Term | str, frame: int | None = None) -> str:
        """Why an agent believed, said or did something, or why not."""
        return self.log.why(agent, term, frame)

    def _repr_html_(self) -> str | None:
        return None if self._text is None else self.log._repr_html_()


def kept(text: str | None) -> Callable[[], str] | None:
    """A source of a log that is written already. It can be pickled, as a lambda cannot."""
    return None if text is None else partial(str, text)
