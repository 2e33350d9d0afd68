"""Optuna tunes a threshold through `consa run --json`.

Usage: python3 optuna_study.py [PATH_TO_CONSA]
"""

import json
import statistics
import subprocess
import sys

import optuna

CONSA = sys.argv[1] if len(sys.argv) > 1 else "consa"


def reward(threshold: float, seed: int) -> float:
    command = [CONSA, "run", "escort", "--json", f"--seed={seed}"]
    command.append(f"--set=teamwork.threshold={threshold:.4f}")
    return float(json.loads(subprocess.check_output(command))["measures"]["reward"])


def objective(trial: optuna.Trial) -> float:
    threshold = trial.suggest_float("teamwork.threshold", 0, 4)
    # Every trial has the same seeds, so that luck does not choose the winner.
    return statistics.mean(reward(threshold, seed) for seed in range(1, 21))


study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=1))
study.optimize(objective, n_trials=15)
print("best:", study.best_params)
