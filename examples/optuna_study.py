"""Optuna tunes a threshold: `pip install optuna`, then `python optuna_study.py`."""

from statistics import mean

import optuna

import consa


def objective(trial: optuna.Trial) -> float:
    threshold = trial.suggest_float("teamwork.threshold", 0, 4)
    # Every trial has the same seeds, so that luck does not choose the winner.
    runs = consa.sweep("escort", seeds=200, set={"teamwork.threshold": threshold})
    return float(mean(runs["reward"]))


study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=1))
study.optimize(objective, n_trials=15)
print("best:", study.best_params)
