import pytest

from scripts.draw_app import PICTURE, draw
from tests.support.app.pilot import SIZES, using
from tests.support.app.seeded_flows import seed_with_flows

SCREENS = {
    "repeats": [],
    "repeats-filtered": ["slash", *"status:failing", "enter"],
    "one-off": ["2"],
    "scheduled": ["3"],
    "waiting": ["4"],
    "help": ["question_mark"],
    "palette": ["ctrl+p", *"sk"],
    "delete-marked": ["space", "space", "d"],
    "pause": ["p", *"monday 9am"],
}


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("name", SCREENS)
async def test_screen(ws, clock, name, size):
    seed_with_flows(ws, clock)
    async with using(ws, size) as user:
        await user.until("weekly is held")
        if name != "repeats":
            await user.press("escape", *SCREENS[name])
        await user.snapshot(name)


@pytest.mark.parametrize("size", SIZES)
async def test_first_start(ws, size):
    async with using(ws, size) as user:
        await user.snapshot("empty")


async def test_the_readmes_picture_is_current():
    assert await draw() == PICTURE.read_text(encoding="utf-8"), "run python -m scripts.draw_app"
