"""The Python package beside the command, and its environments beside PettingZoo's own.

Usage: python python.py PATH_TO_CONSA, with `consa` and `mpe2` installed.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from statistics import median
from typing import Any

from mpe2 import simple_spread_v4

import consa


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def sweep_ratio(world: str, seeds: int) -> float:
    """The time of a whole Python process that sweeps, over the command's."""
    script = [sys.executable, "-c", f"import consa; consa.sweep({world!r}, seeds={seeds})"]
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.argv[1], "sweep", world, f"--seeds={seeds}", f"--out={folder}"]
        ours, theirs = (seconds(lambda: subprocess.check_output(it)) for it in (script, command))  # noqa: B023
    return ours / theirs


def steps_a_second(env: Any, steps: int = 10_000) -> float:
    """With actions at random, whatever the mask says, and counting resets."""
    env.reset(seed=1)
    for agent in env.possible_agents:
        env.action_space(agent).seed(1)

    def play() -> None:
        for _ in range(steps):
            env.step({agent: env.action_space(agent).sample() for agent in env.agents})
            if not env.agents:
                env.reset()

    return steps / seconds(play)


for world, seeds in ("battlefield", 200), ("escort", 50_000):
    ratio = median(sweep_ratio(world, seeds) for _ in range(5))
    print(f"a sweep of {world}, over the command's: {ratio:.2f}")
for name, env in {
    "simple_spread, 3 agents": simple_spread_v4.parallel_env(),
    "lights, both agents": consa.parallel_env("lights"),
    "search, 3 of 7": consa.parallel_env("search", ["drone1", "drone2", "medic"]),
    "soccer, 3 of 22": consa.parallel_env("soccer", ["l9", "l10", "l11"]),
}.items():
    print(f"{name}: {steps_a_second(env):.0f} steps a second")
