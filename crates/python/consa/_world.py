"""Loading a world, and running it."""

import dataclasses
import operator
import os
import warnings
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, SupportsIndex, TypeAlias

from . import _core
from ._columns import columns, written
from ._episode import Domain, Episode
from ._errors import WorldWarning, slip
from ._record import Run

Path: TypeAlias = str | os.PathLike[str]
Values: TypeAlias = Mapping[str, object]
Configs: TypeAlias = Path | Iterable[Path]


class World:
    """A compiled world, ready to run with any seed. `load` and `loads` make one. It keeps its files as they were read."""

    def __init__(self, core: _core.World) -> None:
        self._core = core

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
        return dataclasses.replace(run, _text=partial(self._rerun, seed, frames))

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
        seeds = _whole("seeds", seeds, 1, 64)
        frames = None if frames is None else _whole("frames", frames, 0, 32)
        threads = None if threads is None else _whole("threads", threads, 1, 12)
        axes = [
            (name, values if isinstance(values, str) else ",".join(map(written, values)))
            for name, values in (vary or {}).items()
        ]
        return columns(*self._core.sweep(axes, seeds, frames, threads))

    def _begin(
        self, seed: int, domain: Domain | None, frames: int | None, has_host: bool, has_log: bool
    ) -> Episode:
        seed = _whole("seed", seed, 0, 64)
        frames = None if frames is None else _whole("frames", frames, 0, 32)
        if not isinstance(domain, Domain | None):
            raise slip(f"{domain!r} is no domain", "give an instance of a subclass of `consa.Domain`")
        if domain is not None and not self._core.is_hosted:
            raise slip(f"`{self.name}` has bodies of its own", "give it `domain: Host(…)`")
        core = self._core.start(seed, frames, has_host, has_log)
        episode = Episode(core, self._core, seed, domain)
        if domain is not None:
            domain._episode = episode._core
            domain.start(episode)
        return episode

    def _rerun(self, seed: int, frames: int | None) -> str:
        return self._begin(seed, None, frames, has_host=False, has_log=True).finish().log.text

    def __getstate__(self) -> str:
        return self._core.pack()

    def __setstate__(self, packed: str) -> None:
        self._core = _core.World.unpack(packed)

    def __repr__(self) -> str:
        return f"<consa.World {self.name}>"


def changed(
    world: World | Path, case: str | None, values: Values | None, config: Configs, text: str | None = None
) -> World:
    """A world with some changes. One that is loaded already is compiled again only if there are any."""
    configs = [config] if isinstance(config, str | os.PathLike) else list(config)
    changes = case, configs, [(name, written(value)) for name, value in (values or {}).items()]
    if not isinstance(world, World):
        core, known = _core.World(os.fspath(world), text, changes), ""
    elif changes == (None, [], []):
        return world
    else:
        core, known = world._core.changed(changes), world._core.warnings
    if core.warnings not in ("", known):
        warnings.warn(core.warnings.rstrip(), WorldWarning, stacklevel=3)
    return World(core)


def _whole(name: str, value: object, least: int, bits: int) -> int:
    if not isinstance(value, SupportsIndex) or not least <= operator.index(value) < 2**bits:
        raise slip(f"`{name}` cannot be {value!r}", f"give a whole number from {least} to {2**bits - 1}")
    return operator.index(value)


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
    return changed(path, case, set, config, text)
