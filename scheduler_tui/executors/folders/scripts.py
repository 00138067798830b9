"""The shell text that turns into a job on the far side. Every value in it is quoted."""

import re
from pathlib import Path
from shlex import join, quote

from scheduler_tui.executors.executor import Launch

FUNCTIONS = Path(__file__).with_name("functions.sh").read_text("utf-8")
WATCHER = Path(__file__).with_name("watcher.sh").read_text("utf-8")


def job_script(launch: Launch) -> str:
    """Its one argument is the attempt's folder. It leaves `refused` there if it cannot start."""
    # A shell drops variables with other names anyway.
    variables = (
        each for each in launch.env.items() if re.fullmatch(r"[A-Za-z_]\w*", each[0], re.A)
    )
    program, cwd = launch.argv[0], launch.cwd

    def or_refuse(test: str, why: str) -> str:
        return f'{test} >/dev/null 2>&1 || {{ printf %s {quote(why)} >"$1/refused"; exit 126; }}'

    lines = (
        or_refuse(f"cd {quote(cwd)}", f"cannot enter the folder {cwd}")
        if cwd
        else "cd 2>/dev/null || cd /",
        *(f"export {name}={quote(value)}" for name, value in variables),
        'export SCHEDULER_DATA="$1/data.json" SCHEDULER_OUTPUT="$1/report.json"',
        or_refuse(f"command -v {quote(program)}", f"cannot run {program}: it is not there"),
        "umask 022",
        f"exec {join(launch.argv)}" + ("" if launch.script is None else ' "$1/script"'),
    )
    return "\n".join(lines) + "\n"


def files_of(launch: Launch) -> dict[str, str]:
    files = {
        "job": job_script(launch),
        "data.json": launch.data,
        "stdin": launch.stdin or "",
        "secrets": launch.secrets,
        "output": "",
    }
    return files if launch.script is None else files | {"script": launch.script}
