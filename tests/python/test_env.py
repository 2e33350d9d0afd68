import pickle

import numpy
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test

import consa

DRIVEN = [("lights", ["bob", "harry"]), ("search", ["drone1", "medic"]), ("soccer", ["l3", "l9", "r1"])]


def play(env, seed, policy=lambda seen: 0):
    """Each agent's return."""
    (seen, _), returns = env.reset(seed=seed), dict.fromkeys(env.agents, 0.0)
    while env.agents:
        seen, rewards, *_ = env.step({agent: policy(seen[agent]) for agent in env.agents})
        for agent, reward in rewards.items():
            assert env.observation_space(agent).contains(seen[agent])
            returns[agent] += reward
    return returns


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("control", ["actions", "talk"])
@pytest.mark.parametrize(("name", "agents"), DRIVEN)
def test_pettingzoos_own_tests_pass(name, agents, control):
    world = consa.load(name)
    env = consa.parallel_env(world, agents, control=control, frames=200)
    parallel_api_test(env, num_cycles=1000)
    parallel_seed_test([env, pickle.loads(pickle.dumps(env))].pop)


def test_the_spaces_are_the_same_each_time():
    one, other = (consa.parallel_env("lights") for _ in range(2))
    assert (one.action_names, one.observation_names) == (other.action_names, other.observation_names)


@pytest.mark.parametrize(("name", "agents"), DRIVEN)
def test_following_gives_consas_own_result_and_the_rewards_add_up_to_it(name, agents):
    world = consa.load(name)
    own = world.run(5, frames=700)
    for control in "actions", "talk":
        env = consa.parallel_env(
            world, agents, control=control, reward="-messages", observe=["now(T)"], frames=700
        )
        assert play(env, 5) == dict.fromkeys(agents, -own.measures["messages"])
        assert env.episode.measures == own.measures
    assert env.episode.result().digest == own.digest


def test_a_learner_sees_only_what_has_reached_its_agent():
    env = consa.parallel_env(
        "lights",
        ["bob", "harry"],
        actions=["switch_on(redlight)", "switch_on(bluelight)"],
        set={"radio.loss": 1},
    )
    seen, _ = env.reset(seed=1)
    assert [seen[agent]["action_mask"][3:].tolist() for agent in env.agents] == [[1, 0], [1, 1]]
    lit = 0
    for action in [3, 1, 1, 1]:
        seen, rewards, *_ = env.step({"bob": action, "harry": 2})
        lit += rewards["harry"]
    # Harry cannot see the lights, and nothing gets through to him.
    red = env.observation_names.index("on(redlight)")
    assert (lit, seen["bob"]["observation"][red], seen["harry"]["observation"][red]) == (1, 1, 0)


def test_what_a_learner_says_is_heard_and_believed():
    text = """World(format: 1, agents: [(name: "ada", believes: "depth(7)."), (name: "bo")], measures: {"none": "0"}, frames: 9)"""
    env = consa.parallel_env(consa.loads(text), actions=["inform(bo, depth(7))"])
    seen, _ = env.reset()
    assert [seen[agent]["action_mask"][3] for agent in env.agents] == [1, 0]
    env.step({"ada": 3})
    seen, *_ = env.step({})
    named = dict(zip(env.observation_names, seen["bo"]["observation"]))
    assert (named["heard(ada, inform, depth(#)): 1"], named["depth(#): 1"]) == (7, 7)
    *_, terminated, truncated, infos = [env.step({}) for _ in range(7)][-1]
    assert (terminated["bo"], truncated["bo"], infos["bo"], env.agents) == (False, True, {"frame": 9}, [])


def test_an_agent_that_is_lost_is_terminated_and_the_rest_go_on():
    env = consa.parallel_env(
        "battlefield", ["m1", "m2"], set={"scout_lost_at": 20}, actions=[], observe=["position(Me, [X, Y])"]
    )
    env.reset(seed=1)
    while len(env.agents) == 2:
        *_, terminated, truncated, infos = env.step({})
    assert (terminated, any(truncated.values()), infos["m1"], env.agents) == (
        {"m1": True, "m2": False},
        False,
        {"frame": 20},
        ["m2"],
    )


@pytest.mark.parametrize(("choice", "policy"), [("speak", "always"), ("silent", "silent")])
def test_always_making_one_choice_is_that_policy(choice, policy):
    env = consa.parallel_env("escort", control="talk", set={"estimates": False})
    action = env.action_names.index(choice)
    for seed in range(1, 21):
        play(env, seed, lambda seen: action)
        assert env.episode.measures == consa.run("escort", seed, set={"teamwork.policy": policy}).measures


def test_never_arguing_is_that_policy():
    env = consa.parallel_env("firing-position", control="talk", reward="separation")
    passing = env.action_names.index("pass")
    play(env, 1, lambda seen: passing * int(seen["action_mask"][passing]))
    never = consa.run("firing-position", set={"argument.policy": "never"}).measures
    assert env.episode.measures == never != consa.run("firing-position").measures


def test_mistakes_are_refused_with_a_remedy():
    for mistake, words in [
        ({"agents": ["ann"]}, "its agents are bob, harry"),
        ({"reward": "light"}, "its measures are lights_on"),
        ({"actions": ["swich_on(redlight)"]}, "did you mean `switch_on/1`"),
        ({"actions": ["switch_on(X)"]}, "has a variable"),
        ({"observe": ["on("]}, "in `on"),
    ]:
        with pytest.raises(consa.Error, match=words):
            consa.parallel_env("lights", **mistake)
    env = consa.parallel_env("lights", ["bob"])
    with pytest.raises(consa.Error, match="call `reset`"):
        env.step({})
    env.reset()
    for action in -1, 999, 0.5, "stop":
        with pytest.raises(consa.Error, match="there is no action"):
            env.step({"bob": action})
    assert env.step({"bob": numpy.array(0)})[4] == {"bob": {"frame": 2}}
