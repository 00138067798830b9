import sys
from pathlib import Path

from scheduler_tui.executors.relay.desk import Desk
from scheduler_tui.executors.relay.server import serve

if __name__ == "__main__":
    folder, lock, wakeup = sys.argv[1:4]
    serve(Desk(Path(folder)), int(lock), Path(wakeup))
