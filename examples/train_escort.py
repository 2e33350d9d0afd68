"""Learns when the escort should speak, by trial and error through PettingZoo: `python train_escort.py`."""

import math
import random
from collections import defaultdict
from collections.abc import Callable
from statistics import fmean

import consa

SIGHT, COST = 0.8, 0.4
env = consa.parallel_env(
    "escort",
    agents=["escort"],
    control="talk",
    # Without estimates the escort has no figures of its own to go by.
    set={"observability": SIGHT, "message_cost": COST, "estimates": False},
)
State = tuple[float, ...]
returns: defaultdict[tuple[State, int], list[float]] = defaultdict(list)


def play(seed: int, policy: Callable[[State, list[int]], int]) -> list[tuple[State, int]]:
    """Plays one episode, and gives each choice that was made."""
    (seen, _), choices = env.reset(seed=seed), []
    while env.agents:
        state, mask = tuple(seen["escort"]["observation"]), seen["escort"]["action_mask"]
        # Action 0 would leave the choice to the escort.
        action = policy(state, [action for action in range(1, len(mask)) if mask[action]] or [0])
        choices.append((state, action))
        seen, *_ = env.step({"escort": action})
    return choices


def best(state: State, allowed: list[int]) -> int:
    return max(allowed, key=lambda action: fmean(returns[state, action] or [0]))


def explore(state: State, allowed: list[int]) -> int:
    return luck.choice(allowed) if luck.random() < 0.7 else best(state, allowed)


luck = random.Random(1)
for seed in range(1, 6001):
    # A choice is credited only if the later ones were the best known.
    for state, action in reversed(play(seed, explore)):
        tried = [other for (known, other) in returns if known == state]
        returns[state, action].append(env.episode.measures["reward"])
        if action != best(state, [*tried, action]):
            break

rewards = []
for seed in range(100_001, 104_001):
    play(seed, best)
    rewards.append(env.episode.measures["reward"])


def worth(epoch: int) -> float:
    """The team's reward if the transport speeds up then. docs/lab.md derives this and what follows."""
    return 1.2 + 0.1 * (22 - epoch - math.ceil(10 - epoch / 2))


def optimum(epoch: int) -> float:
    seen = SIGHT * math.exp((SIGHT - 1) * epoch / 2)
    waiting = seen * worth(epoch) + (1 - seen) * max(worth(epoch + 1) - COST, 1.4)
    return max(worth(epoch) - COST, waiting)


print(f"learned: {fmean(rewards):.3f}")
print(f"optimum: {fmean(map(optimum, range(2, 10))):.3f}")
