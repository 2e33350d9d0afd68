"""The calls that take a world by name."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from ._core import Term
from ._episode import Domain
from ._record import Run
from ._world import Configs, Path, Values, World, changed

if TYPE_CHECKING:
    from .env import TeamEnv


def run(
    world: World | Path,
    seed: int = 1,
    case: str | None = None,
    set: Values | None = None,
    *,
    config: Configs = (),
    domain: Domain | None = None,
    frames: int | None = None,
    log: bool = True,
) -> Run:
    """Runs one episode to its end, as `consa run` does. See `load` and `World.run`."""
    return changed(world, case, set, config).run(seed, domain=domain, frames=frames, log=log)


def sweep(
    world: World | Path,
    vary: Mapping[str, Iterable[object]] | None = None,
    seeds: int = 20,
    case: str | None = None,
    set: Values | None = None,
    *,
    config: Configs = (),
    frames: int | None = None,
    threads: int | None = None,
) -> dict[str, list[Any]]:
    """Runs a sweep, and gives its columns. See `load` and `World.sweep`."""
    return changed(world, case, set, config).sweep(vary, seeds, frames=frames, threads=threads)


def parallel_env(
    world: World | Path,
    agents: Sequence[str] | None = None,
    case: str | None = None,
    set: Values | None = None,
    *,
    config: Configs = (),
    control: Literal["actions", "talk"] = "actions",
    reward: str | Mapping[str, str] | None = None,
    actions: Sequence[Term | str] | None = None,
    observe: Sequence[str] | None = None,
    domain: Domain | None = None,
    frames: int | None = None,
    log: bool = False,
) -> "TeamEnv":
    """A PettingZoo environment in which `agents` are driven from outside, and the rest are consa's.

    `control` says which of their choices are the learner's. `reward` names a measure, or one for each
    agent, with `-` in front if less is better. `actions` and `observe` take the place of those that a
    rehearsal finds.
    """
    # PettingZoo is slow to import, and the command has no use for it.
    from .env import TeamEnv

    loaded = changed(world, case, set, config)
    return TeamEnv(loaded, agents, control, reward, actions, observe, domain, frames, log)
