"""An engine for teams of agents.

>>> import consa
>>> consa.run("battlefield", set={"scout_lost_at": 130}).measures["repairs"]
1.0
"""

from ._core import Term, __version__
from ._episode import Action, Body, Domain, Episode, Mind
from ._errors import Error, Panic, WorldWarning
from ._record import Log, Run
from ._shortcuts import parallel_env, run, sweep
from ._world import World, load, loads

__all__ = [
    "Action",
    "Body",
    "Domain",
    "Episode",
    "Error",
    "Log",
    "Mind",
    "Panic",
    "Run",
    "Term",
    "World",
    "WorldWarning",
    "__version__",
    "load",
    "loads",
    "parallel_env",
    "run",
    "sweep",
]
