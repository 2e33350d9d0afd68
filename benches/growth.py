"""Scales each dimension of a world tenfold, and prints what that does to time, memory and packets.

Usage: python3 benches/growth.py PATH_TO_CONSA [DIMENSION…]. It exits with 1 if any grows fifteenfold.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

LIMIT, PASSES = 15, 7
WORK = '(head: "work(N)")'


def each(n: int, item: str) -> str:
    """`item` n times over, with `#` for its number and `$` for the next."""
    return ", ".join(item.replace("#", str(i)).replace("$", str(i + 1)) for i in range(1, n + 1))


def team(
    body: str, members: int = 3, laws: str = f"actions: [{WORK}]", plans: str = "", more: str = ""
) -> str:
    return f"""domain: Tabletop({laws}), plans: [Team(head: "job", {body}), {plans}], {more}
        agents: [(name: "a", count: {members})], teams: [(name: "t", members: ["a"], intends: "job")],
        expect: ["achieved(job)"]"""


def alone(step: str, laws: str = f"actions: [{WORK}]", plans: str = "") -> str:
    return f"""domain: Tabletop({laws}), plans: [Plan(head: "job", body: {step}), {plans}],
        agents: [(name: "a", intends: [Do("job")])], expect: ["achieved(job)"]"""


# Each dimension's smaller size, and its world at any size.
DIMENSIONS: dict[str, tuple[int, Callable[[int], str]]] = {
    "members": (100, lambda n: team('body: Repeat(20, Do("work(1)"))', n)),
    "members who all see an end": (
        300,
        lambda n: team(
            'achieved: "bell", body: Each(Wait("false"))',
            n,
            more='events: [(at: 10, happens: Perceive("t", "bell"))],',
        ),
    ),
    "roles in turn": (
        300,
        lambda n: team(f"""body: Seq([{each(n, 'Role(name: "r#", does: Do("work(#)"))')}])"""),
    ),
    "roles at once": (
        300,
        lambda n: team(
            f"""body: All([{each(n, 'Role(name: "r#", exclusive: false, does: Do("work(#)"))')}])"""
        ),
    ),
    "roles in a queue": (
        100,
        lambda n: team(f'body: ForAll("between(1, {n}, N)", Role(name: "r(N)", does: Do("work(N)")))', 10),
    ),
    "steps of a team": (300, lambda n: team(f"""body: Seq([{each(n, 'Do("work(#)")')}])""")),
    "steps of one agent": (1000, lambda n: alone(f"""Seq([{each(n, 'Do("work(#)")')}])""")),
    "depth of team plans": (
        10,
        lambda n: team(
            'body: Do("p1")',
            plans=each(n, 'Team(head: "p#", body: Do("p$"))')
            + f', Team(head: "p{n + 1}", body: Repeat(100, Do("work(0)")))',
        ),
    ),
    "depth of one agent's": (
        10,
        lambda n: alone(
            'Do("p1")',
            plans=each(n, 'Plan(head: "p#", body: Do("p$"))')
            + f', Plan(head: "p{n + 1}", body: Repeat(3000, Do("work(0)")))',
        ),
    ),
    "depth and steps of team plans": (
        10,
        lambda n: team(
            'body: Repeat(10, Do("p1"))',
            plans=each(n, 'Team(head: "p#", body: Seq([Do("work(#)"), Do("p$")]))')
            + f', Team(head: "p{n + 1}", body: Do("work(0)"))',
        ),
    ),
    "depth and steps of one agent's": (
        10,
        lambda n: alone(
            'Repeat(200, Do("p1"))',
            plans=each(n, 'Plan(head: "p#", body: Seq([Do("work(#)"), Do("p$")]))')
            + f', Plan(head: "p{n + 1}", body: Do("work(0)"))',
        ),
    ),
    "facts believed": (
        3000,
        lambda n: alone(
            f'ForEach("between(1, {n}, N)", Do("work(N)"))',
            'actions: [(head: "work(N)", effects: ["worked(N)"])]',
        ),
    ),
    "facts in view": (
        300,
        lambda n: team(
            f'body: ForEach("between(1, {n}, N)", Role(name: "w", does: Do("work(N)")))',
            laws='actions: [(head: "work(N)", effects: ["worked(N)"])], senses: [(fact: "worked(_)")]',
        ),
    ),
    "facts told": (
        300,
        lambda n: (
            f"""agents: [(name: "b"), (name: "a", believes: "{each(n, "seen(#)").replace(",", ".")}.",
            intends: [ForEach("seen(N)", Do("inform(b, seen(N))"))])], expect: ["believes(b, seen({n}))"]"""
        ),
    ),
    "facts used up": (
        500,
        lambda n: alone(
            f"""Seq([ForEach("between(1, {n}, N)", Believe("todo(N)")),
            While("todo(N)", Seq([Do("work(N)"), Forget("todo(N)")]))])"""
        ),
    ),
    "tellers of one fact": (
        30,
        lambda n: (
            f"""agents: [(name: "b"), (name: "a", count: {n}, believes: "fire.", intends: [Do("inform(b, fire)")])],
            expect: ["believes(b, fire)"]"""
        ),
    ),
    "branches that end in turn": (
        200,
        lambda n: alone(f'ForAll("between(1, {n}, N)", Seq([Pause("N"), Do("work(N)")]))'),
    ),
    "branches that wait, each for its own event": (
        300,
        lambda n: (
            alone(f'ForAll("between(1, {n}, N)", Seq([Wait("bell(N)"), Do("work(N)")]))')
            + f""", events: [{each(n, '(at: #, happens: Perceive("a", "bell(#)"))')}]"""
        ),
    ),
    "events that wait, each for its own fact": (
        300,
        lambda n: (
            alone(
                f'ForEach("between(1, {n}, N)", Do("work(N)"))',
                'actions: [(head: "work(N)", effects: ["worked(N)"])]',
            )
            + f""", events: [{each(n, '(when: "worked(#)", happens: Change("paid(#)"))')}]"""
        ),
    ),
    "members, each with a role": (
        60,
        lambda n: team(f'body: ForAll("between(1, {n}, N)", Role(name: "r(N)", does: Do("work(N)")))', n),
    ),
    "senses": (
        30,
        lambda n: alone(
            'Repeat(3000, Seq([Do("set"), Do("clear")]))',
            f"""actions: [(head: "set", effects: ["lit1"]), (head: "clear", effects: ["~lit1"])],
                state: "{each(n, "lit#").replace(",", ".")}.", senses: [{each(n, '(fact: "lit#")')}]""",
        ),
    ),
    "disputes": (
        100,
        lambda n: (
            f"""rules: "medium :: wet(N) :- damp(N).  high :: ~wet(N) :- dry(N).",
            agents: [
                (name: "a", believes: "{each(n, "damp(#)").replace(",", ".")}.",
                 intends: [ForEach("damp(N)", Try(Do("inform(b, wet(N))")))]),
                (name: "b", believes: "{each(n, "dry(#)").replace(",", ".")}."),
            ], expect: ["measure(negotiations, {n})"]"""
        ),
    ),
    "frames": (
        1000,
        lambda n: team(f'body: Repeat({n}, Do("round"))', plans='Team(head: "round", body: Do("work(1)"))'),
    ),
}


def cost(file: str) -> tuple[float, float, float]:
    """The CPU seconds, the peak memory and the packets of one run of a world."""
    with subprocess.Popen([sys.argv[1], "run", file, "--json"], stdout=subprocess.PIPE) as run:
        assert run.stdout
        packets = json.load(run.stdout)["measures"]["transmissions"]
        usage = os.wait4(run.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss, packets


def costs(*worlds: str) -> list[tuple[float, float, float]]:
    """Each world's median cost, when they are run in turn. Each must do as it expects."""
    with tempfile.TemporaryDirectory() as folder:
        files = [os.path.join(folder, f"{n}.ron") for n in range(len(worlds))]
        for file, fields in zip(files, worlds, strict=True):
            Path(file).write_text(f"World(format: 1, frames: 10000000, {fields})")
            subprocess.run([sys.argv[1], "test", file], check=True, stdout=subprocess.DEVNULL)
        passes = [[cost(file) for file in files] for _ in range(PASSES)]
    return [sorted(runs)[PASSES // 2] for runs in zip(*passes, strict=True)]


def main() -> int:
    # What an empty world costs is taken off the time. Memory comes in too large steps for that.
    start, worst = costs("")[0][0], 0.0
    print("| tenfold | from | CPU seconds then | time | memory | packets |\n|---|---|---|---|---|---|")
    for name, (size, world) in DIMENSIONS.items():
        if any(word in name for word in sys.argv[2:] or [""]):
            small, large = ((time - start, *rest) for time, *rest in costs(world(size), world(10 * size)))
            ratios = [after / before if before else 1 for before, after in zip(small, large, strict=True)]
            worst = max(worst, *ratios)
            print(f"| {name} | {size:,} | {large[0]:.2f} |", *(f"{it:.1f} |" for it in ratios), flush=True)
    return int(worst >= LIMIT)


if __name__ == "__main__":
    sys.exit(main())
