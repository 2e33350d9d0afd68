"""An episode in motion, and a program's side of it."""

import copy
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from . import _core
from ._core import Term
from ._errors import slip, unknown
from ._record import Run, kept


@dataclass(frozen=True)
class Mind:
    """One agent, as it stands after the last frame."""

    _episode: _core.Episode = field(repr=False)
    name: str

    @property
    def is_alive(self) -> bool:
        """Whether it is not lost."""
        return self._episode.is_alive(self.name)

    @property
    def position(self) -> tuple[float, float] | None:
        """Where it really is, if it has a place."""
        return self._episode.position(self.name)

    @property
    def beliefs(self) -> list[Term]:
        """The facts that it holds, apart from the world's rules and what follows from them."""
        return self._episode.beliefs(self.name)

    @property
    def roles(self) -> list[str]:
        """The names of the roles that it is performing."""
        return self._episode.roles(self.name)

    @property
    def commitments(self) -> list[Term]:
        """The team plans that it is committed to."""
        return self._episode.commitments(self.name)

    def ask(self, goal: Term | str) -> list[dict[str, Any]]:
        """The values of a goal's variables, in each answer that it can prove. `Me` is the agent."""
        return self._episode.ask(self.name, str(goal))


@dataclass(frozen=True)
class Action:
    """An action that an agent has begun. It lasts until it is ended here, or its agent gives it up."""

    _episode: _core.Episode = field(repr=False)
    agent: str
    term: Term
    #: The frame in which it began.
    started: int

    def succeed(self, done: Term | str | None = None) -> None:
        """Ends it as done. `done` is the action with values for any variables: `find(key)` for `find(_)`."""
        self._episode.end(self.agent, (self.term, self.started), True, done or self.term)

    def fail(self, cause: Term | str) -> None:
        """Ends it as failed, for a reason that is a term, such as `jammed(door)`."""
        self._episode.end(self.agent, (self.term, self.started), False, cause)


@dataclass(frozen=True)
class Body:
    """What a program tells one agent. It takes effect in the next frame, unless the agent is lost."""

    _episode: _core.Episode = field(repr=False)
    name: str

    def perceive(self, fact: Term | str) -> None:
        """The agent perceives that a fact is so now."""
        self._episode.perceive(self.name, fact)

    def keep_in_view(self, fact: Term | str) -> None:
        """The agent has a fact in view, and will be told when that changes. Until then it never lapses."""
        self._episode.keep_in_view(self.name, fact)

    def lose_sight_of(self, pattern: Term | str) -> None:
        """Whatever the agent perceived that matches this pattern is no longer known to be so."""
        self._episode.lose_sight_of(self.name, pattern)

    def place(self, point: Sequence[float]) -> None:
        """Where the agent is, in metres."""
        self._episode.place(self.name, point)

    @property
    def actions(self) -> list[Action]:
        """The actions under way, oldest first."""
        return [Action(self._episode, self.name, *it) for it in self._episode.actions(self.name)]


class Domain:
    """The bodies of a world whose domain is `Host`. A fork of an episode has a deep copy of it."""

    # The one that it was last started for.
    _episode: _core.Episode | None = None

    def start(self, episode: "Episode") -> None:
        """Sets up a new episode, perhaps from its `seed`, and tells the agents what they first perceive."""

    def step(self, episode: "Episode") -> None:
        """After each frame: runs the episode's `actions` for one frame, and tells what has changed."""

    def change_luck(self, future: int) -> None:
        """Seeds its own chance afresh, when the episode's `change_luck` is called."""

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_episode": None}


class Episode:
    """One run of a world, a frame at a time. In a notebook it shows as the viewer, as far as it has got."""

    def __init__(self, core: _core.Episode, world: _core.World, seed: int, domain: Domain | None) -> None:
        self._core, self._world, self._agents = core, world, dict.fromkeys(world.agents)
        self.seed, self.domain = seed, domain

    @property
    def frame(self) -> int:
        """How many frames have run."""
        return self._core.frame()

    @property
    def is_over(self) -> bool:
        """Whether every agent has finished, nothing more can happen, or the frames have run out."""
        return self._core.is_over()

    @property
    def events(self) -> list[dict[str, Any]]:
        """The events of the last frame, as the log has them."""
        events = self._core.events()
        return [json.loads(line) | ({"text": text} if text else {}) for line, text in events]

    @property
    def measures(self) -> dict[str, float]:
        """The measures as they stand."""
        return dict(self._core.summary()[2])

    @property
    def actions(self) -> list[Action]:
        """Every agent's actions that are under way."""
        return [action for name in self._agents for action in self.body(name).actions]

    def step(self) -> None:
        """Runs one frame, and then the domain's `step`. Once the episode is over it does nothing, unless a
        `Host` world has frames left, in which its agents may be given more to perceive."""
        if self.domain is not None and self.domain._episode is not self._core:
            raise slip("this episode's domain has since started another", "give each episode its own")
        if self._core.ending() not in ([None, "finished"] if self._world.is_hosted else [None]):
            # If an error ended it, this raises that again.
            self._core.summary()
            return
        self._step()

    def _step(self) -> None:
        self._core.step()
        if self.domain is not None:
            self.domain.step(self)

    def finish(self) -> Run:
        """Runs it until it is over."""
        if self.domain is None:
            self._core.finish()
        while not self.is_over:
            self.step()
        return self.result()

    def result(self) -> Run:
        """What it would come to if it ended here. It can still go on."""
        frames, digest, measures = self._core.summary()
        ending, text = self._core.ending(), kept(self._core.log())
        waits = [] if ending == "finished" else self._core.waits()
        return Run(self._world.name, self.seed, frames, digest, dict(measures), ending, waits, text)

    def mind(self, agent: str) -> Mind:
        """Where to read an agent's beliefs, roles and commitments."""
        return Mind(self._core, self._known(agent))

    def body(self, agent: str) -> Body:
        """Where to give an agent percepts and a place, and to find its actions."""
        return Body(self._core, self._known(agent))

    def change(self, fact: Term | str) -> None:
        """Makes a fact so in the world from the next frame, for its senses, events and measures."""
        self._core.change(fact)

    def place(self, thing: str, point: Sequence[float] | None) -> None:
        """Puts a thing that is no agent at a point, or with `None` takes it away."""
        self._core.place_thing(thing, point)

    def destroy(self, agent: str) -> None:
        """Destroys an agent in the next frame. Its teammates find out as they would any loss."""
        self._core.destroy(self._known(agent))

    def fork(self) -> "Episode":
        """A copy that goes on exactly as this one would, and apart from it."""
        fork = Episode(self._core.fork(), self._world, self.seed, None)
        # Whatever in the domain refers to this episode refers to the fork in its copy.
        fork.domain = copy.deepcopy(self.domain, {id(self): fork, id(self._core): fork._core})
        if fork.domain is not None:
            fork.domain._episode = fork._core
        return fork

    def __copy__(self) -> "Episode":
        return self.fork()

    def __deepcopy__(self, memo: dict[int, object]) -> "Episode":
        return self.fork()

    def change_luck(self, future: int) -> None:
        """From the next frame, chance falls as in another future: the same for every fork given this number."""
        self._core.change_luck(future)
        if self.domain is not None:
            self.domain.change_luck(future)

    def choose(self, agent: str, decision: int, choice: str) -> None:
        """Makes an agent's choice in the decision with this number, in place of any earlier call for it."""
        if not self._core.choose(self._known(agent), decision, choice):
            raise slip(f"`{choice}` is no choice", "give speak, silent, wait, argue or pass")

    def _known(self, agent: str) -> str:
        if agent not in self._agents:
            raise unknown("agent", agent, list(self._agents))
        return agent

    def _repr_html_(self) -> str | None:
        return self.result()._repr_html_()

    def __repr__(self) -> str:
        return f"<consa.Episode of {self._world.name}, seed {self.seed}, frame {self.frame}>"
