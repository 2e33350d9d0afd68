"""The PettingZoo environment that `consa.parallel_env` makes."""

import copy
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from . import _core
from ._core import Term
from ._episode import Domain, Episode
from ._errors import slip, unknown
from ._world import World

Observation: TypeAlias = dict[str, NDArray[Any]]
Observations: TypeAlias = dict[str, Observation]
Infos: TypeAlias = dict[str, dict[str, Any]]
T = TypeVar("T")

_ORDERS = {
    "actions": ["follow", "carry_on", "stop"],
    "talk": ["follow", "speak", "silent", "wait", "argue", "pass"],
}
# Each half of a rehearsal has at most so many frames and episodes.
_FRAMES, _EPISODES = 2000, 40
_MAX_ACTIONS, _MAX_OUTLINES = 128, 256


class TeamEnv(ParallelEnv[str, Observation, int]):
    """Some of a world's agents, driven from outside. All have the same spaces.

    `action_names` and `observation_names` say what each place stands for, and `episode` is the one in hand.
    """

    render_mode = None
    agents: list[str]
    possible_agents: list[str]

    def __init__(
        self,
        world: World,
        agents: Sequence[str] | None,
        control: str,
        reward: str | Mapping[str, str] | None,
        actions: Sequence[Term | str] | None,
        observe: Sequence[str] | None,
        domain: Domain | None,
        frames: int | None,
        log: bool,
    ) -> None:
        if control not in _ORDERS:
            raise slip(f"`{control}` is no kind of control", "give actions or talk")
        if control == "talk" and actions is not None:
            raise slip("a learner of talk has no actions to choose", "leave out `actions`")
        self.metadata = {"name": f"consa_{world.name}", "render_modes": []}
        self.world, self._domain, self._frames, self._log = world, copy.deepcopy(domain), frames, log
        self.possible_agents = list(dict.fromkeys(world.agents if agents is None else _listed(agents)))
        if not self.possible_agents:
            raise slip("there is no agent to drive", "name one or more")
        for name in set(self.possible_agents).difference(world.agents):
            raise unknown("agent", name, world.agents)
        self._rewards = _rewards(world, self.possible_agents, reward)
        self._only_talk, self._orders = control == "talk", _ORDERS[control]
        self._calls = [Term.parse(str(call)) for call in _listed(actions or [])]
        outlines = self._rehearse(actions is None and not self._only_talk, observe is None)
        self._layout = outlines, _listed(observe or [])
        self._encoder = _core.Encoder(*self._layout)
        self.action_names = self._orders + [str(call) for call in self._calls]
        self.observation_names = self._encoder.names
        choices, places = len(self.action_names), len(self.observation_names)
        self.action_spaces: dict[str, spaces.Space[Any]] = {
            name: spaces.Discrete(choices) for name in self.possible_agents
        }
        self.observation_spaces: dict[str, spaces.Space[Any]] = {
            name: spaces.Dict(
                observation=spaces.Box(-np.inf, np.inf, (places,), np.float32),
                action_mask=spaces.Box(0, 1, (choices,), np.int8),
            )
            for name in self.possible_agents
        }
        # So that a mistake in `actions` or `observe` shows at once.
        self.reset(seed=0)
        self.agents = []

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        """A dict of `observation` and `action_mask`."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        """A place in `action_names`."""
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        """Begins the episode with this seed: by default, the one after the last, from 1."""
        self._begin(self.episode.seed + 1 if seed is None else seed, self._log)
        self._last = self.episode.measures
        self._advance()
        return self._observations(), self._infos()

    def step(
        self, actions: dict[str, int]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Makes the agents' choices, and runs on to their next. An agent that is given none follows its plans."""
        if not self.agents:
            raise slip("no episode is under way", "call `reset`")
        for name in set(actions).difference(self.possible_agents):
            raise slip(f"`{name}` is not driven from outside", "name it in `agents`")
        for choice in actions.values():
            if not isinstance(choice, int | np.integer | np.ndarray) or not 0 <= choice < len(self.action_names):
                last = len(self.action_names) - 1
                raise slip(f"there is no action {choice!r}", f"give a whole number from 0 to {last}")
        self._obey({name: int(actions.get(name, 0)) for name in self.agents})
        before, self._last = self._last, self.episode.measures
        change = {name: self._last[name] - before[name] for name in before}
        rewards = {it: self._rewards[it][0] * change[self._rewards[it][1]] for it in self.agents}
        core, living = self.episode._core, self._living()
        is_cut = self._is_over and core.ending() == "out_of_frames"
        truncated = {it: is_cut and core.is_alive(it) for it in self.agents}
        terminated = {it: it not in living and not truncated[it] for it in self.agents}
        result = self._observations(), rewards, terminated, truncated, self._infos()
        self.agents = living
        return result

    def facts(self, agent: str) -> list[Term]:
        """What an agent's observation is made from, unless `observe` is given."""
        return self.episode._core.facts(self.episode._known(agent))

    def wanted(self, agent: str) -> list[Term]:
        """The actions that its plans call for now, which `follow` would do."""
        return self.episode._core.wanted(self.episode._known(agent))

    def render(self) -> None:
        """Draws nothing. With `log=True`, `episode` shows as the viewer."""

    def __getstate__(self) -> dict[str, Any]:
        """A copy has the same spaces, and no episode under way."""
        return {name: it for name, it in self.__dict__.items() if name not in ("episode", "_encoder")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = state
        self._encoder = _core.Encoder(*self._layout)
        self.reset(seed=0)
        self.agents = []

    def _begin(self, seed: int, log: bool) -> None:
        has_host = self._domain is not None
        self.episode: Episode = self.world._begin(seed, self._domain, self._frames, has_host, log)
        self.agents, self._is_over = list(self.possible_agents), False
        for name in self.agents:
            self.episode._core.take_over(name, self._only_talk)

    def _advance(self) -> None:
        """Runs until there is a choice to make, or the episode is over."""
        core = self.episode._core
        while not core.is_over():
            core.think()
            if not self._only_talk or any(map(core.choices, self.agents)):
                return
            self.episode._step()
        self._is_over = True

    def _obey(self, choices: Mapping[str, int]) -> None:
        core, orders = self.episode._core, len(self._orders)
        for name, choice in choices.items():
            if choice < orders:
                core.order(name, self._orders[choice])
            else:
                core.perform(name, self._calls[choice - orders])
        if not self._only_talk and not self._is_over:
            self.episode._step()
        self._advance()

    def _living(self) -> list[str]:
        return [] if self._is_over else list(filter(self.episode._core.is_alive, self.agents))

    def _mask(self, agent: str) -> NDArray[np.int8]:
        core = self.episode._core
        if self._only_talk:
            offered = core.choices(agent)
            return np.array([it == "follow" or it in offered for it in self._orders], np.int8)
        might = core.might(agent, self._calls) or [False] * len(self._calls)
        return np.array([True] * len(self._orders) + might, np.int8)

    def _observations(self) -> Observations:
        encode, core = self._encoder.encode, self.episode._core
        return {
            name: {
                "observation": np.frombuffer(encode(core, name), np.float32),
                "action_mask": self._mask(name),
            }
            for name in self.agents
        }

    def _infos(self) -> Infos:
        frame = self.episode.frame
        return {name: {"frame": frame} for name in self.agents}

    def _rehearse(self, finds_actions: bool, finds_facts: bool) -> list[tuple[str, int]]:
        """Finds the actions and the outlines of facts that come up: first by the plans, and then at random."""
        calls: Counter[Term] = Counter()
        outlines: Counter[tuple[str, int]] = Counter()
        luck = np.random.RandomState(0)

        def at_random(name: str) -> int:
            return int(luck.choice(np.flatnonzero(self._mask(name))))

        def note(name: str) -> None:
            outlines.update(_core.outline(fact, name) for fact in self.facts(name))

        for name in self._practise(lambda _: 0) if finds_actions or finds_facts else []:
            note(name)
            if finds_actions:
                calls.update(self.wanted(name) + self.episode._core.options(name))
        if finds_actions:
            ground = Counter({call: times for call, times in calls.items() if call.is_ground})
            self._calls = sorted(_commonest(ground, _MAX_ACTIONS), key=str)
        if not finds_facts:
            return []
        for name in self._practise(at_random):
            note(name)
        return sorted(_commonest(outlines, _MAX_OUTLINES))

    def _practise(self, policy: Callable[[str], int]) -> Iterator[str]:
        """Each agent at each of its choices, on seeds of the rehearsal's own."""
        left = _FRAMES
        for seed in range(2**32 - 1, 2**32 - 1 - _EPISODES, -1):
            self._begin(seed, log=False)
            self._advance()
            yield from self.agents
            while self.agents and self.episode.frame < left:
                self._obey({name: policy(name) for name in self.agents})
                yield from self.agents
                self.agents = self._living()
            left -= self.episode.frame
            if left <= 0:
                return


def _listed(names: Iterable[T]) -> list[T]:
    if isinstance(names, str):
        raise TypeError(f"give a list, such as [{names!r}]")
    return list(names)


def _commonest(counts: Counter[T], most: int) -> list[T]:
    return [item for item, _ in counts.most_common(most)]


def _rewards(
    world: World, agents: list[str], reward: str | Mapping[str, str] | None
) -> dict[str, tuple[float, str]]:
    """Each agent's measure, with its sign."""
    if reward is None:
        reward = world.measures[0]
        # The first of those that every world has.
        if reward == "messages":
            raise slip(f"`{world.name}` has no measure of its own", "name one as `reward`")
    named = dict.fromkeys(agents, reward) if isinstance(reward, str) else reward
    for agent in set(agents).symmetric_difference(named):
        raise slip(f"`reward` and `agents` differ over `{agent}`", "give each agent a measure")
    for measure in {it.removeprefix("-") for it in named.values()}.difference(world.measures):
        raise unknown("measure", measure, world.measures)
    return {
        agent: (-1.0 if measure.startswith("-") else 1.0, measure.removeprefix("-"))
        for agent, measure in named.items()
    }
