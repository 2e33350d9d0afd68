import copy
import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy
import pytest

import consa
from consa import Term


@pytest.mark.parametrize(
    ("world", "case", "values", "flags"),
    [
        ("battlefield", "scout-down", {"radio.loss": 1e-05}, ["radio.loss=0.00001"]),
        ("lights", None, {"blue_on": True, "guests": numpy.int64(1)}, ["blue_on=true", "guests=1"]),
        ("auction", None, {"values": (3, 9), "mechanism": "vickrey"}, ["values=[3,9]", "mechanism=vickrey"]),
        ("formation", None, {"costs": numpy.array([[1, 2], [4, 3]])}, ["costs=[[1,2],[4,3]]"]),
    ],
)
def test_a_run_and_its_log_are_the_commands(command, world, case, values, flags):
    flags = [f"--set={flag}" for flag in flags] + ([f"--case={case}"] if case else [])
    summary = json.loads(command("run", world, "--seed=4", "--json", "--log=log", *flags))
    run = consa.run(world, 4, case, values)
    assert (run.digest, run.frames, run.measures) == tuple(map(summary.get, ["digest", "frames", "measures"]))
    assert run.log.text == Path("log").read_text()
    assert consa.Log.read("log").events == run.events
    assert pickle.loads(pickle.dumps(run)).events == run.events


def test_why_and_the_page_are_the_commands(command):
    run = consa.run("lights")
    run.log.save("log")
    run.log.save_report("ours.html")
    command("report", "log")
    command("replay", "log")
    assert Path("ours.html").read_bytes() == Path("log.html").read_bytes()
    assert run.why("harry", "switch_on(bluelight)") == command(
        "why", "log", "--agent=harry", "switch_on(bluelight)"
    )
    assert run._repr_html_().count("<") == 2


def test_reading_an_episode_changes_nothing_and_a_fork_has_its_past():
    world = consa.load("battlefield")
    episode, events = world.start(2), []
    for _ in range(60):
        episode.step()
        events += episode.events
        assert episode.measures["survivors"] >= len(episode.mind("m1").ask("me(Me)")) == 1
    fork = episode.fork()
    assert episode.finish() == fork.finish() == world.run(2)
    assert fork.result().log.text == world.run(2).log.text
    said = [
        [it["text"] for it in told if it["kind"] == "said" and it["frame"] <= 60]
        for told in (events, fork.result().events)
    ]
    assert said[0] == said[1] != []


def test_a_log_that_a_program_had_a_hand_in_is_explained_but_not_replayed(command):
    episode = consa.load("lights").start()
    episode.destroy("bob")
    episode.finish().log.save("log")
    command("report", "log")
    replay = subprocess.run(
        [sys.executable, "-m", "consa", "replay", "log"], capture_output=True, text=True, check=False
    )
    assert (replay.returncode, "only that program can repeat" in replay.stderr) == (2, True)


def test_the_command_comes_with_it_and_can_start_itself(command):
    script = Path(sys.executable).with_name("consa")
    Path("consa.py").write_text("raise SystemExit('not the package')")
    assert subprocess.check_output([script, "run", "lights"], text=True) == command("run", "lights")
    results = json.loads(subprocess.check_output([script, "bench", "auction", "join", "--json"]))
    assert [it["name"] for it in results["benchmarks"]] == ["auction", "join"]


def test_an_error_has_its_place_and_remedy():
    Path("w.ron").write_text(
        'World(format: 1,\n  agents: [(name: "é", intends: [Wiat("x")])])', encoding="utf-16"
    )
    with pytest.raises(consa.Error) as caught:
        consa.run(Path("w.ron"))
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.file, error.line, error.column, error.is_fatal) == ("w.ron", 2, 34, True)
    assert error.remedy == "did you mean `Wait`?" and error.remedy in str(error)
    with pytest.raises(consa.Error, match="did you mean `pilots`"):
        consa.load("battlefield", set={"pilot": 5})
    with pytest.raises(consa.Error, match="its agents are bob, harry"):
        consa.load("lights").start().mind("ann")
    with pytest.raises(consa.Error, match="bodies of its own"):
        consa.run("lights", domain=consa.Domain())


def test_an_error_in_a_frame_has_its_rule_and_ends_the_episode():
    text = (
        'World(format: 1,\nrules: "bad(X) :- X is 1 / 0.", agents: [(name: "a", intends: [Test("bad(_)")])])'
    )
    episode = consa.loads(text).start()
    for _ in range(2):
        with pytest.raises(consa.Error) as caught:
            episode.step()
        assert (caught.value.line, caught.value.is_fatal) == (2, True)


def test_what_is_suspect_is_a_warning():
    with pytest.warns(consa.WorldWarning, match="nothing"):
        consa.loads('World(format: 1, agents: [(name: "a", intends: [Wait("rain")])])')


def test_a_panic_is_an_exception_and_one_in_a_turn_is_undone():
    with pytest.raises(consa.Panic, match="oh dear"):
        consa._core.panic("oh dear")
    text = """World(format: 1, agents: [(name: "a", intends: [Pause(5)])], events: [(at: 1, happens: Panic("a", 1))])"""
    assert [it["frame"] for it in consa.loads(text).run().events if it["kind"] == "panicked"] == [1]


def test_terms_are_built_from_values_and_text_stays_a_name():
    term = Term("at", "x), evil(Y", [1, 2.5, 2**60 + 1], Term("f", True), numpy.float32(0.5))
    assert term.args == ("x), evil(Y", [1, 2.5, 2**60 + 1], Term.parse("f(true)"), 0.5)
    assert term.is_ground and Term.parse(str(term)) == term == pickle.loads(pickle.dumps(term))
    assert ~Term("rain") == Term.parse("~rain") and len({term, ~~term}) == 1
    for value in None, {1: 2}, {1}, b"x":
        with pytest.raises(TypeError):
            Term("f", value)
    ring = []
    ring.append(ring)
    with pytest.raises(ValueError, match="nests"):
        Term("f", ring)
    with pytest.raises(ValueError, match="nests"):
        for _ in range(1000):
            term = Term("f", term)


def test_a_world_keeps_its_files_as_they_were_read(monkeypatch):
    Path("part.ron").write_text('World(format: 1, rules: "rate(10).")')
    Path("c.ron").write_text('Config(format: 1, set: {"q": 5})')
    Path("w.ron").write_text(
        'World(format: 1, uses: ["part.ron"], params: {"p": 1, "q": 0},'
        ' measures: {"m": "R * param(p) + param(q) where rate(R)"})'
    )
    world = consa.load("w.ron", set={"p": 7}, config="c.ron")
    Path("part.ron").write_text('World(format: 1, rules: "rate(99).")')
    Path("c.ron").unlink()
    assert pickle.loads(pickle.dumps(world)).set({"p": 2}).run().measures["m"] == 25
    monkeypatch.chdir("..")
    assert world.sweep({"p": [3, 4]}, 1)["m"] == [35, 45]


def test_nothing_happens_after_the_end():
    episode = consa.load("lights").start(frames=5)
    run = episode.finish()
    episode.step()
    assert episode.result() == run == copy.deepcopy(episode).finish()
    assert (run.frames, run.ending, run.waits != []) == (5, "out_of_frames", True)


def test_ordinary_slips_are_named():
    world, domain = consa.loads('World(format: 1, domain: Host(), agents: [(name: "a")])'), consa.Domain()
    first, second = world.start(domain=domain), world.start(numpy.int64(2), domain=domain)
    assert type(second.seed) is int and second.actions == []
    for slip, words in [
        (first.step, "give each episode its own"),
        (lambda: world.run(-1), "`seed` cannot be -1"),
        (lambda: world.sweep(seeds=range(3)), "`seeds` cannot be"),
        (lambda: world.run(domain=consa.Domain), "give an instance"),
        (lambda: second.mind("a").ask("agnet(X)"), "did you mean `agent/1`"),
    ]:
        with pytest.raises(consa.Error, match=words):
            slip()
