"""Records docs/pictures/first-job.svg: the real app, its loop and a real job, in a temporary home.

Run it from the project's folder: python -m scripts.record_app
"""

import asyncio
import time
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.model.fields.spec_input import Origin, build_spec
from scheduler_tui.workspace.schedules.edits import add_schedule
from scripts.film import Film
from tests.support.app.pilot import using

RECORDING = Path(__file__).parents[1] / "docs" / "pictures" / "first-job.svg"
_SIZE = (104, 24)
_ZONE = "Europe/Rome"
_JOB = r"""#!/bin/sh
for folder in etc home srv var; do
    printf 'saving /%s ... ' "$folder"; sleep 1; printf '\033[32mok\033[0m\n'
done
echo "snapshot $SCHEDULER_RUN_ID saved"
"""
_OTHERS = {"clean-tmp": "15 * * * *", "sales-report": "0 9 * * 1-5", "vacuum": "0 3 * * 0"}
_KEYSTROKE = 0.08


class Camera:
    """Keys take a set time in the film, however busy this machine is. A job takes its own."""

    def __init__(self, user) -> None:
        self.user = user
        self.film = Film(user.app)

    def say(self, caption: str) -> None:
        self.film.caption = caption

    def hold(self, seconds: float) -> None:
        self.film.shoot(seconds)

    async def press(self, *keys: str, each: float = _KEYSTROKE) -> None:
        for key in keys:
            await self.user.press(key)
            self.hold(each)

    async def watch_until(self, words: str) -> None:
        last = time.monotonic()

        def shot_them() -> bool:
            nonlocal last
            before, last = last, time.monotonic()
            self.hold(last - before)
            return words in self.user.text

        await self.user.until(shot_them, pause=0.1)


async def record() -> str:
    with (
        TemporaryDirectory() as folder,
        chdir(folder),
        # The run's page names the host.
        patch("socket.gethostname", return_value="web-1"),
        patch.dict("os.environ", TZ=_ZONE),
    ):
        job = Path("backup.sh")
        job.write_text(_JOB, encoding="ascii")
        job.chmod(0o755)
        with closing(open_workspace(home=Path(folder, "home"))) as ws:
            async with using(ws, _SIZE, zone=_ZONE, run_loop=True) as user:
                await user.until("loop: this app")
                camera = Camera(user)
                await _add_the_job(camera)
                await _run_it(camera)
                _add_others(ws, folder)
                await _see_the_week(camera)
                return camera.film.svg()


async def _add_the_job(camera: Camera) -> None:
    camera.say("The app, on a new store. Press n to make a schedule.")
    camera.hold(2.5)
    camera.say("Say what runs, and when. The preview shows the next runs.")
    await camera.press("n", each=1)
    await camera.press(*"backup", "enter", *"./backup.sh")
    camera.hold(0.5)
    for _ in range(8):
        if "›At" not in camera.user.text:
            await camera.press("enter", each=0.3)
    await camera.press("ctrl+u", *"02:30", each=0.15)
    await camera.user.until("Daily at 02:30")
    camera.hold(2.5)
    camera.say("Ctrl+S saves it. Press r to run it now, and l to follow its output.")
    await camera.user.press("ctrl+s")
    await camera.user.until("Repeats 1")
    camera.hold(3)


async def _run_it(camera: Camera) -> None:
    await camera.user.press("r")
    await camera.user.until("Running")
    camera.hold(1)
    camera.say("Every run is kept, with its output and how it ended.")
    await camera.user.press("l")
    await camera.watch_until("Succeeded")
    await camera.user.until("snapshot 1 saved")
    camera.hold(2.5)
    await camera.user.press("escape")


def _add_others(ws, folder: str) -> None:
    with ws.transaction() as now:
        for name, cron in _OTHERS.items():
            typed = {"name": name, "cron": cron, "zone": _ZONE, "command": f"echo {name}"}
            add_schedule(ws, build_spec(typed, now, Origin(folder)))


async def _see_the_week(camera: Camera) -> None:
    camera.say("Three schedules later. Press 5 for the week ahead.")
    await camera.user.refresh()
    camera.hold(2.5)
    camera.film.keep_as_still()
    await camera.press("5", each=1.5)
    await camera.press(*"]]]", each=0.8)
    camera.hold(1.5)


if __name__ == "__main__":
    RECORDING.write_text(asyncio.run(record()), encoding="utf-8")
