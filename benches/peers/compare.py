"""Runs consa and each peer in turn, checks that they agree, and prints the ratios. run.sh calls it."""

import json
import math
import resource
import subprocess
import sys
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

HERE = Path(__file__).parent
CONSA, CROWD_PEER, PASSES = sys.argv[1], sys.argv[2], int(sys.argv[3])
SPEAK = [sys.executable, str(HERE / "speak.py")]

# Each workload's peer, its command, and the measure of consa's that its result must be within some share of.
# The crowds are drawn apart, and krABMaga's search does not wrap at the edges.
PEERS: dict[str, tuple[str, list[str], tuple[str, float] | None]] = {
    "commitments": ("python-agentspeak", [*SPEAK, "commitments"], None),
    "auction": ("python-agentspeak", [*SPEAK, "auction"], ("price", 0)),
    "closure": ("SWI-Prolog", ["swipl", "-O", "-g", "measure(closure)", "-t", "halt", str(HERE / "queries.pl")], None),
    "join": ("SWI-Prolog", ["swipl", "-O", "-g", "measure(join)", "-t", "halt", str(HERE / "queries.pl")], None),
    "crowd": ("krABMaga", [CROWD_PEER], ("breaches", 0.02)),
}


def output_of(command: list[str]) -> Any:
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def rates(workload: str) -> tuple[float, float]:
    peer, command, check = PEERS[workload]
    ours, theirs = output_of([CONSA, "bench", workload, "--json"])["benchmarks"][0], output_of(command)
    if ours["units"] != theirs["units"] or check and not math.isclose(ours["measures"][check[0]], theirs["result"], rel_tol=check[1]):
        sys.exit(f"{workload}: consa and {peer} disagree\n{ours}\n{theirs}")
    return ours["rate"], theirs["units"] / theirs["cpu_seconds"]


def whole_rate(command: list[str]) -> float:
    """The answers that a process counts, for each CPU second of its life."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    count, after = output_of(command), resource.getrusage(resource.RUSAGE_CHILDREN)
    if count != 1000 * 999 // 2:
        sys.exit(f"{command} counts {count}")
    return float(count / (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime))


def whole_rates() -> tuple[float, float]:
    clauses = "path(X, Y) :- edge(X, Y).\npath(X, Z) :- path(X, Y), edge(Y, Z).\n"
    clauses += "".join(f"edge({node}, {node + 1}).\n" for node in range(1, 1000))
    with TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "ours.pl"), Path(folder, "theirs.pl")
        ours.write_text(clauses)
        theirs.write_text(":- table path/2.\n" + clauses)
        count = "aggregate_all(count, path(_, _), N), print(N)"
        return (
            whole_rate([CONSA, "query", str(ours), "path(X, Y)", "--count"]),
            whole_rate(["swipl", "-O", "-g", count, "-t", "halt", str(theirs)]),
        )


ROWS = [(name, rival, partial(rates, name)) for name, (rival, *_) in PEERS.items()]
print("| workload | consa | peer | the peer's rate | ratio |\n|---|---|---|---|---|")
for name, rival, measure in [*ROWS, ("closure, as a whole process", "SWI-Prolog", partial(whole_rates))]:
    pairs = [measure() for _ in range(PASSES)]
    own, other, ratio = (median(column) for column in zip(*((a, b, a / b) for a, b in pairs), strict=True))
    print(f"| {name} | {own:,.0f} | {rival} | {other:,.0f} | {ratio:.2f}× |", flush=True)
