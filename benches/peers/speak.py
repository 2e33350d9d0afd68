"""python-agentspeak's side: `speak.py commitments|auction` prints its result and CPU time as JSON."""

import json
import sys
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import agentspeak  # type: ignore[import-not-found, import-untyped, unused-ignore]
from agentspeak import Literal, runtime, stdlib

ACTIONS = agentspeak.Actions(stdlib.actions)
WORLD = runtime.Environment()
tallies: list[None] = []
results: list[float] = []


def tally(*_: object) -> Iterator[None]:
    tallies.append(None)
    yield


def finish(_: object, term: Any, intention: Any) -> Iterator[None]:
    results.append(agentspeak.grounded(term.args[0], intention.scope))
    yield


ACTIONS.add(".tally", 0, tally)
ACTIONS.add(".finish", 1, finish)


@cache
def compiled(program: str) -> Any:
    with Path(__file__).with_name(f"{program}.asl").open() as source:
        return runtime.Environment().build_agent(source, ACTIONS)


def add(name: str, program: str, **beliefs: object) -> Any:
    agent = WORLD.agents[name] = runtime.Agent(WORLD, name, None, compiled(program).rules, compiled(program).plans)
    for predicate, value in beliefs.items():
        agent.add_belief(Literal(predicate, (value,)), {})
    return Literal(name)


def main(workload: str) -> None:
    if workload == "commitments":
        starters = [f"captain{team}" for team in range(200)]
        for captain in starters:
            crew = tuple(add(f"{captain}_{n}", "hand", captain=Literal(captain)) for n in range(4))
            add(captain, "captain", crew=crew, rounds=20)
    else:
        starters = ["clerk"]
        add("clerk", "clerk", buyers=tuple(add(f"buyer{n}", "buyer", worth=10 * n) for n in range(1, 101)))
    began = time.process_time()
    for name in starters:
        goal = agentspeak.Trigger.addition, agentspeak.GoalType.achievement, Literal("start")
        WORLD.agents[name].call(*goal, runtime.Intention(), delayed=True)
    WORLD.run()
    print(json.dumps({"units": len(tallies), "cpu_seconds": time.process_time() - began, "result": results[-1]}))


main(sys.argv[1])
