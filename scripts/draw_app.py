"""Draws docs/pictures/app.svg, the tour's picture, from the real app on the tests' sample store.

Run it from the project's folder: python -m scripts.draw_app
"""

import asyncio
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from scheduler_tui.cli.workspace import open_workspace
from tests.support.app.pilot import using
from tests.support.app.seeded_flows import seed_with_flows
from tests.support.app.svg import screen_svg
from tests.support.clock import FakeClock

PICTURE = Path(__file__).parents[1] / "docs" / "pictures" / "app.svg"
_SIZE = (104, 24)


async def draw() -> str:
    with TemporaryDirectory() as folder:
        clock = FakeClock()
        ws = open_workspace(home=Path(folder), clock=clock)
        with closing(ws.store):
            seed_with_flows(ws, clock)
            async with using(ws, _SIZE) as user:
                await user.until("weekly is held")
                await user.press("escape")
                await user.until("snapshot 4f1c saved")
                return screen_svg(user.app)


if __name__ == "__main__":
    PICTURE.write_text(asyncio.run(draw()), encoding="utf-8")
