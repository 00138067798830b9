"""The keeper's program. It is run by its path and without site-packages, to be small and quick."""

import os
import sys

if __name__ == "__main__":
    sys.path.append(os.path.dirname(os.path.dirname(os.path.dirname(__file__))))
    from scheduler_tui.keeper.server import Server

    # A loop that has run since before an upgrade passes one more.
    folder, lock, stops, grace = sys.argv[1:5]
    for inherited in (lock, stops):
        os.set_inheritable(int(inherited), False)
    os.umask(0o022)
    Server(folder, int(stops), float(grace)).serve()
