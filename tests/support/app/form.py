"""Opens the form in the real app, and finds its rows by Tab."""

from contextlib import asynccontextmanager
from dataclasses import replace

from textual.events import Key, Paste

from scheduler_tui.formats.files.flow_file import parse_flow
from scheduler_tui.workspace.flows.deploys import deploy_flows
from screens.form.screen import ScheduleForm
from tests.support.app.pilot import SMALL, User, using


class FormUser(User):
    async def start(self, mode, schedule, **more):
        self.form, self.answers = ScheduleForm(mode, schedule, **more), []
        await self.open(self.form, self.answers.append)

    @property
    def saved(self):
        assert self.answers, f"the form is still open:\n{self.text}"
        return self.answers[0]

    @property
    def focused(self):
        return self.form.sheet.row.key

    async def go_to(self, key):
        keys = list(self.form.sheet.rows)
        assert key in keys, f"there is no row {key}:\n{self.text}"
        while steps := keys.index(key) - keys.index(self.focused):
            await self.burst(*["tab" if steps > 0 else "shift+tab"] * abs(steps))
            keys = list(self.form.sheet.rows)

    async def type(self, text):
        await self.burst(*text)

    async def burst(self, *keys):
        """With no pause between them, as keys arrive over a slow link."""
        for key in keys:
            single = len(key) == 1
            self.app.post_message(Key("space" if key == " " else key, key if single else None))
        await self.settle()

    async def fill(self, **texts):
        """`data_0` stands for the row `data.0`."""
        for name, text in texts.items():
            key = name if name in self.form.sheet.rows else name.replace("_", ".", 1)
            await self.go_to(key)
            await self.type(text)

    async def unfold(self, name):
        await self.go_to(f"fold.{name}")
        await self.press("enter")

    async def paste(self, text):
        self.app.post_message(Paste(text))
        await self.settle()


def deploy(ws, text, env, message=""):
    deploy_flows(ws, [replace(parse_flow(text, "flow.toml", "/"), message=message)], env)


@asynccontextmanager
async def filling_in(ws, mode="new", schedule=None, size=SMALL, run_loop=False, **more):
    async with using(ws, size, run_loop=run_loop) as user:
        user = FormUser(user.pilot)
        await user.start(mode, schedule, **more)
        yield user
