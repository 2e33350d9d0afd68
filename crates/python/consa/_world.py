"""Loading a world, and running it."""

import dataclasses
import os
import warnings
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, TypeAlias

from . import _core
from ._columns import columns, written
from ._episode import Domain, Episode
from ._errors import WorldWarning, slip
from ._record import Run

Path: TypeAlias = str | os.PathLike[str]
Values: TypeAlias = Mapping[str, object]
Configs: TypeAlias = Path | Iterable[Path]


@dataclasses.dataclass(frozen=True)
class _Source:
    """All that a world is loaded from."""

    name: str
    text: str | None = None
    case: str | None = None
    configs: tuple[str, ...] = ()
    values: tuple[tuple[str, str], ...] = ()


class World:
    """A compiled world, ready to run with any seed. `load` and `loads` make one."""

    def __init__(self, source: _Source) -> None:
        self._source = source
        self._core = _core.World(*dataclasses.astuple(source))

    @property
    def name(self) -> str:
        """The shipped world's name, or the file's stem."""
        return self._core.name

    @property
    def agents(self) -> list[str]:
        """Every agent's name."""
        return self._core.agents

    @property
    def measures(self) -> list[str]:
        """Every measure's name, the world's own first."""
        return self._core.measures

    def set(self, values: Values) -> "World":
        """The same world with these parameters and settings, as `--set` gives them."""
        return changed(self, None, values, ())

    def start(
        self,
        seed: int = 1,
        *,
        domain: Domain | None = None,
        frames: int | None = None,
        log: bool = True,
    ) -> Episode:
        """Begins an episode, to step through. In a `Host` world the caller or `domain` ends each action."""
        return self._begin(seed, domain, frames, has_host=True, has_log=log)

    def run(
        self,
        seed: int = 1,
        *,
        domain: Domain | None = None,
        frames: int | None = None,
        log: bool = True,
    ) -> Run:
        """Runs one episode to its end. Without a `domain` it is what `consa run` gives."""
        has_host = domain is not None
        run = self._begin(seed, domain, frames, has_host, has_log=log and has_host).finish()
        if has_host or not log:
            return run
        return dataclasses.replace(run, _text=partial(self._rerun, seed, frames, run.digest))

    def sweep(
        self,
        vary: Mapping[str, Iterable[object]] | None = None,
        seeds: int = 20,
        *,
        frames: int | None = None,
        threads: int | None = None,
    ) -> dict[str, list[Any]]:
        """Runs every combination of the values on the seeds from 1, and gives the columns of `runs.csv`.

        A name's values may be a string, as `--vary` takes them. It uses all cores, and Ctrl-C stops it.
        """
        if seeds < 1:
            raise slip(f"a sweep cannot have {seeds} seeds", "give 1 or more")
        axes = [
            (name, values if isinstance(values, str) else ",".join(map(written, values)))
            for name, values in (vary or {}).items()
        ]
        return columns(*self._core.sweep(axes, seeds, frames, threads))

    def _begin(
        self, seed: int, domain: Domain | None, frames: int | None, has_host: bool, has_log: bool
    ) -> Episode:
        if domain is not None and not self._core.is_hosted:
            raise slip(f"`{self.name}` has bodies of its own", "give it `domain: Host(…)`")
        core = self._core.start(seed, frames, has_host, has_log)
        episode = Episode(core, self._core, seed, domain)
        if domain is not None:
            domain.start(episode)
        return episode

    def _rerun(self, seed: int, frames: int | None, digest: str) -> str:
        run = self._begin(seed, None, frames, has_host=False, has_log=True).finish()
        if run.digest != digest:
            raise slip("this run no longer repeats", "put the world's files back as they were")
        return run.log.text

    def __reduce__(self) -> tuple[type["World"], tuple[_Source]]:
        return World, (self._source,)

    def __repr__(self) -> str:
        return f"<consa.World {self.name}>"


def changed(world: World | _Source | Path, case: str | None, values: Values | None, config: Configs) -> World:
    """A world with some changes. One that is loaded already is loaded again only if there are any."""
    configs = [config] if isinstance(config, str | os.PathLike) else list(config)
    known = ""
    if isinstance(world, World):
        if case is None and not values and not configs:
            return world
        known = world._core.warnings
        world = world._source
    source = world if isinstance(world, _Source) else _Source(os.fspath(world))
    pairs = [(name, written(value)) for name, value in (values or {}).items()]
    loaded = World(
        dataclasses.replace(
            source,
            case=source.case if case is None else case,
            configs=(*source.configs, *(os.fspath(path) for path in configs)),
            values=(*source.values, *pairs),
        )
    )
    if loaded._core.warnings not in ("", known):
        warnings.warn(loaded._core.warnings.rstrip(), WorldWarning, stacklevel=3)
    return loaded


def load(world: Path, case: str | None = None, set: Values | None = None, *, config: Configs = ()) -> World:
    """Loads a shipped world by name, or a file by path. `set` wins over each `config`, and those over the `case`."""
    return changed(world, case, set, config)


def loads(
    text: str,
    case: str | None = None,
    set: Values | None = None,
    *,
    config: Configs = (),
    path: Path = "world.ron",
) -> World:
    """Loads the world that `text` holds, as if it had been read from `path`."""
    return changed(_Source(os.fspath(path), text), case, set, config)
