"""An outside agent: plays Bob in `lights`, and switches the red light himself.

Usage: python3 outside_agent.py [PATH_TO_CONSA]
"""

import json
import subprocess
import sys
from typing import Any


def choose(options: list[dict[str, Any]]) -> int:
    """Volunteer when asked who will act. Otherwise do what is due, or else wait."""
    volunteering = [option for option in options if "I will" in option["shortcuts"]]
    usual = [option for option in options if "ok" in option["shortcuts"]]
    return int((volunteering + usual)[0]["id"])


consa = sys.argv[1] if len(sys.argv) > 1 else "consa"
command = [consa, "play", "lights", "--as", "bob", "--json"]
with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as game:
    assert game.stdin and game.stdout
    for event in map(json.loads, game.stdout):
        if event["kind"] == "said":
            print(f"{event['agent']}: {event['text']}")
        elif event["kind"] == "prompt":
            print(json.dumps({"choose": choose(event["options"])}), file=game.stdin, flush=True)
        elif event["kind"] == "summary":
            print("lights on:", event["measures"]["lights_on"])
sys.exit(game.returncode)
