import random

import pytest

from scheduler_tui.workspace.team.environments import add_environment
from tests.support.app.form import deploy, filling_in
from tests.support.app.seeded import add

FLOW = """
name = "digest"
inputs.region = { type = "text", required = true }
inputs.limit = { type = "number", default = 20 }
inputs.loud = { type = "boolean" }
steps = [{ name = "fetch", run = "true" }, { name = "send", run = ["echo", "%s {region}"] }]
"""


@pytest.fixture(autouse=True)
def two_versions(ws):
    add_environment(ws, "staging")
    for word in ("first", "second"):
        deploy(ws, FLOW % word, "staging", message=f"The {word} draft")


async def test_a_pinned_flow_with_typed_inputs(ws):
    async with filling_in(ws) as user:
        await user.fill(name="job", work=" ", flow="dig")
        await user.press("enter")
        assert user.focused == "input.region"
        assert "staging" in user.line_with("Environment")
        assert "20" in user.line_with("limit")
        assert "required" in user.line_with("region*")
        await user.fill(pin="first")
        assert f"26 Mar 2027 · {ws.actor}" in user.line_with("The first draft")
        await user.press("tab", *"send", "enter")
        await user.press("ctrl+s")
        assert user.focused == "input.region"
        await user.fill(input_region="eu", input_loud="yes", input_limit="x")
        assert "must be a number" in user.text
        await user.press("backspace", "5", "ctrl+t")
        await user.until("back to the form")
        assert "first eu" in user.text
        await user.press("escape")
        await user.press("ctrl+s")
        spec = user.saved.spec
    assert (spec.flow, spec.env, spec.pin, spec.start_step) == ("digest", "staging", 1, "send")
    assert spec.data == {"region": "eu", "limit": 5, "loud": True}


async def test_a_flow_reopens_with_its_inputs_in_their_rows(ws):
    data = {"region": "eu", "limit": 2.5, "extra": [1]}
    schedule = add(ws, "job", daily="9", flow="digest", env="staging", pin="1", data=data)
    async with filling_in(ws, "edit", schedule) as user:
        assert "pinned to v1" in user.text
        assert "2.5" in user.line_with("limit")
        await user.fill(flow="another")
        await user.press("escape")
        await user.press("ctrl+s")
        assert user.saved == schedule
        await user.start("edit", schedule)
        await user.fill(input_region="x", pin="follow")
        await user.press("ctrl+s")
        assert (user.saved.spec.pin, user.saved.spec.data) == (None, data | {"region": "eux"})


async def test_a_flows_own_schedule_says_where_to_change_it(ws):
    own = 'schedules = [{ name = "own", daily = "09:00", data = { region = "eu" } }]'
    deploy(ws, FLOW % "third" + own, "staging")
    async with filling_in(ws, "edit", ws.store.schedules.named("digest/staging/own")) as user:
        assert "comes from the file of flow digest" in user.text


@pytest.mark.parametrize("size", [(80, 24), (30, 10)], ids=str)
async def test_any_keys_leave_the_form_standing(ws, size):
    moves = ["down", "tab", "enter", "up", "left", "right", "pagedown", "backspace", "ctrl+u"]
    keys = [*moves * 3, *"019 *-,/:=@#{dfacow語"]
    async with filling_in(ws, size=size) as user:
        await user.burst(*random.Random(size[0]).choices(keys, k=400))
        assert user.app.screen is user.form
        assert "Preview" in user.text
