import signal
import subprocess
import sys
import threading

import pandas
import polars
import pytest

import consa


def test_a_sweep_is_the_commands(command):
    command(
        "sweep",
        "escort",
        "--vary=teamwork.policy=silent,always",
        "--vary=message_cost=0:1:0.5",
        "--vary=estimates=true,false",
        "--seeds=5",
        "--out=out",
    )
    vary = {"teamwork.policy": ["silent", "always"], "message_cost": [0, 0.5, 1], "estimates": [True, False]}
    ours, theirs = consa.sweep("escort", vary, 5), pandas.read_csv("out/runs.csv", keep_default_na=False)
    pandas.testing.assert_frame_equal(pandas.DataFrame(ours), theirs, check_dtype=False)
    assert polars.DataFrame(ours)["message_cost"].dtype == polars.Float64
    assert consa.sweep("escort", vary | {"message_cost": "0:1:0.5"}, 5, threads=1) == ours


def test_a_run_that_fails_is_a_row_and_a_wrong_name_is_an_error():
    world = consa.loads(
        'World(format: 1, params: {"n": (default: 1)}, rules: "inverse(X) :- X is 1 / param(n).", measures: {"m": "X where inverse(X)"})'
    )
    table = polars.DataFrame(world.sweep({"n": [0, 2]}, 1))
    assert (table["status"].to_list(), table["m"].to_list()) == (["failed", "ok"], [None, 0.5])
    assert "zero" in table["reason"][0]
    with pytest.raises(consa.Error) as caught:
        consa.sweep("escort", {"radio.los": [0]})
    assert caught.value.remedy == "did you mean `radio.loss`?"


def test_other_threads_run_during_a_sweep():
    # With so long an interval, this thread runs again only if the other gives up the lock.
    before, tables = sys.getswitchinterval(), []
    world = consa.load("battlefield")
    worker = threading.Thread(target=lambda: tables.append(world.sweep(seeds=4)))
    sys.setswitchinterval(1000)
    try:
        worker.start()
        assert tables == []
    finally:
        sys.setswitchinterval(before)
        worker.join()
    assert tables[0]["seed"] == [1, 2, 3, 4]


@pytest.mark.parametrize("call", ["sweep(seeds=10**6)", "run()"])
def test_ctrl_c_stops_it_within_an_episode_and_python_goes_on(call):
    script = f"""
import consa, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
endless = consa.load("commitments", set={{"rounds": 10**7, "teams": 1}})
threading.Timer(0.3, print, ["going"], {{"flush": True}}).start()
try:
    endless.{call}
except KeyboardInterrupt:
    print(consa.run("lights").measures["lights_on"])
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "going\n"
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[0] == "2.0\n"
        finally:
            child.kill()
