"""These test the installed package. CONSA names the binary that it is compared with."""

import os
import subprocess

import pytest


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command():
    def run(*words):
        return subprocess.check_output([os.environ["CONSA"], *words], text=True)

    return run
