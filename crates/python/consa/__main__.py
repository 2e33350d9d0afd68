"""The `consa` command."""

import signal
import sys

from . import _core


def main() -> int:
    """Runs the command, and gives its exit status."""
    # Python's own handler would only take note, since no Python runs until the command is over.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # With -P, nothing in the working folder can be taken for this package.
    return _core.command([sys.executable, "-P", "-m", "consa"], sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
