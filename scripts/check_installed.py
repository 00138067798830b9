"""For check_package.sh: the installed product has every file of the checkout's, and draws."""

import asyncio
import sysconfig
from pathlib import Path

from scheduler_tui.cli.workspace import open_workspace
from screens.app import SchedulerApp

_PROJECT = Path(__file__).parents[1]
_PACKAGES = ("scheduler_tui", "screens", "storage")


def missing_files() -> list[Path]:
    installed = Path(sysconfig.get_path("purelib"))
    paths = (path for package in _PACKAGES for path in (_PROJECT / package).rglob("[!.]*.*"))
    wanted = (path.relative_to(_PROJECT) for path in paths if path.suffix != ".pyc")
    return [path for path in wanted if not (installed / path).exists()]


async def await_first_screen() -> None:
    app = SchedulerApp(open_workspace(), run_loop=False)
    async with app.run_test() as pilot, asyncio.timeout(60):
        while "packaged" not in app.export_screenshot():
            await pilot.pause(0.1)


if __name__ == "__main__":
    if missing := missing_files():
        raise SystemExit(f"The wheel lacks {', '.join(map(str, missing))}")
    asyncio.run(await_first_screen())
    print("The installed app drew its first screen.")
