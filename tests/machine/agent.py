"""Runs inside the machine: reads shell commands from a serial port, and answers each."""

import json
import subprocess
import tempfile
import tty

with open("/dev/ttyS1", "rb") as orders, open("/dev/ttyS1", "w", buffering=1) as answers:
    tty.setraw(orders)
    print(json.dumps("ready"), file=answers)
    for order in orders:
        # Not pipes, which a daemon that the command leaves behind would hold open.
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            done = subprocess.run(json.loads(order), stdout=out, stderr=err)
            out.seek(0)
            err.seek(0)
            said = [file.read().decode(errors="replace") for file in (out, err)]
        print(json.dumps([done.returncode, *said]), file=answers)
