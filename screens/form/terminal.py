"""What the form asks of the person's terminal: their editor and their clipboard."""

import os
import subprocess
import tempfile
from contextlib import nullcontext, suppress
from pathlib import Path

from textual.app import App

from scheduler_tui.errors import BadInput


def edit_in_editor(app: App[None], text: str, suffix: str) -> str:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    try:
        # A folder, because editors replace the file and leave backups beside it.
        with tempfile.TemporaryDirectory(prefix="scheduler-") as folder:
            path = Path(folder, f"edit{suffix}")
            path.write_text(f"{text}\n", encoding="utf-8")
            with nullcontext() if app.is_headless else app.suspend():
                # Through the shell, as git does: the variable may hold arguments.
                status = subprocess.call(["/bin/sh", "-c", f'{editor} "$1"', "editor", path])
            if status:
                raise BadInput(f"{editor} ended with status {status}; the text is as it was")
            return path.read_text(encoding="utf-8-sig").removesuffix("\n")
    except (OSError, UnicodeError) as error:
        raise BadInput(f"could not pass the text to {editor} and back: {error}") from None


def copy_text(app: App[None], text: str) -> None:
    app.copy_to_clipboard(text)
    if os.environ.get("TMUX") and not app.is_headless:
        # By default tmux drops a program's OSC 52, but sends its own for a buffer loaded with -w.
        with suppress(OSError, subprocess.TimeoutExpired):
            load = ["tmux", "load-buffer", "-w", "-"]
            subprocess.run(load, input=text.encode(), capture_output=True, timeout=2)
