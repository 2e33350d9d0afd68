import csv
import re
import runpy
from pathlib import Path

import pytest

import consa

ROOT = Path(__file__).resolve().parents[2]


def example(name):
    return runpy.run_path(f"{ROOT}/examples/{name}.py")


def test_the_pages_code_runs():
    names = {}
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    for block in blocks:
        exec(block, names)  # noqa: S102
    assert len(blocks) == 8


def test_the_escort_is_trained_to_its_exact_optimum(capsys):
    example("train_escort")
    printed = {name: float(figure) for name, figure in re.findall(r"(\w+): (.*)", capsys.readouterr().out)}
    with (ROOT / "tests/scenarios/escort-values.tsv").open() as table:
        rows = csv.DictReader((line for line in table if not line.startswith("#")), delimiter="\t")
        exact = next(row for row in rows if (row["observability"], row["message_cost"]) == ("0.8", "0.4"))
    assert printed["optimum"] == round(float(exact["watchful"]), 3)
    assert printed["learned"] == pytest.approx(printed["optimum"], abs=0.02)


def test_optuna_finds_a_threshold_no_worse_than_the_default():
    study = example("optuna_study")["study"]
    default = consa.sweep("escort", seeds=200)["reward"]
    assert study.best_value >= sum(default) / 200 - 0.01


def test_the_mesa_team_puts_fires_out_and_its_runs_repeat_fork_and_explain_themselves():
    wildfire = example("wildfire")["Wildfire"]
    world = consa.load(ROOT / "examples/wildfire.ron")
    run, deaf = (it.run(domain=wildfire()) for it in (world, world.set({"radio.loss": 1})))
    assert (
        run.measures["doused"] > 5 > deaf.measures["doused"]
        and run.measures["burnt"] < deaf.measures["burnt"]
    )
    assert run.measures["violations"] == 0
    episode = world.start(domain=wildfire())
    for _ in range(150):
        episode.step()
    assert episode.fork().finish() == episode.finish() == run
    ranger = next(it["agent"] for it in run.events if it["kind"] == "acted")
    assert "firefighter" in run.why(ranger, "walk_to(_)")
    env = consa.parallel_env(world, ["ranger1"], domain=wildfire(), reward="-burnt")
    env.reset(seed=1)
    while env.agents:
        env.step({})
    assert env.episode.measures == run.measures
