"""A team on PostgreSQL, set up as the manual says: two environments, each with a member and a loop.

It goes by the real clock, since the database dates history by its own.
"""

from contextlib import ExitStack, closing, contextmanager
from unittest.mock import patch

from scheduler_tui.cli.workspace import open_workspace
from scheduler_tui.engine.loop import Loop
from scheduler_tui.formats.files.flow_file import parse_flow
from scheduler_tui.model.fields.spec_input import Origin
from scheduler_tui.workspace.flows.trial import try_file
from scheduler_tui.workspace.workspace import system_clock
from tests.support.cli import Cli
from tests.support.keeper import eventually
from tests.support.storage.postgres import OWNER, database_of

MEMBERS = {"staging": "dev", "production": "ops"}
LOOPS = {"staging": "staging_loop", "production": "production_loop"}


class Team:
    """`team("dev", "list")` is that command with that login."""

    def __init__(self, server, url, folder, stack):
        self.server = server
        self.folder = folder
        self._url = url
        self._stack = stack
        self._urls = {}
        self._loops = {}

    def __call__(self, role, line, *more, **options):
        with self._at_home():
            return Cli(self.url(role), system_clock)(line, *more, **options)

    def json(self, role, line, *more, **options):
        with self._at_home():
            return Cli(self.url(role), system_clock).json(line, *more, **options)

    def _at_home(self):
        """For fixtures that outlast a test's own home."""
        return patch.dict("os.environ", SCHEDULER_HOME=str(self.folder / "home"))

    def url(self, role):
        if role not in self._urls:
            self._urls[role] = self.server.as_role(self._url, role)
        return self._urls[role]

    def sql(self, role, statement, *parameters):
        return self.server.sql(statement, *parameters, url=self.url(role))

    def admit(self, role, flags=""):
        self.url(role)
        return self(OWNER, f"user add {role} {flags}")

    def found(self):
        self(OWNER, "team init")
        for name in MEMBERS:
            self(OWNER, f"env add {name} --var TOKEN=token-of-{name}")
            self.admit(MEMBERS[name], f"--env {name}")
            self.admit(LOOPS[name], f"--env {name}")

    def enforce(self):
        return self.json(OWNER, "team enforce --yes")

    def add(self, environment, line, command="true", **options):
        """As that environment's member. With no time in `line`, it runs only by hand."""
        timed = any(flag in line for flag in ("--now", "--every", "--after-", "--on-", "--in "))
        work = () if "--flow" in line else ("--command", command)
        line = f"add {line} --env {environment} --cwd {self.folder} {'' if timed else '--manual'}"
        return self(MEMBERS[environment], line, *work, **options)

    def deploy(self, environment, name, *steps, role=None, **options):
        path = self.folder / f"{name}.toml"
        path.write_text(f'name = "{name}"\n' + "".join(f"[[steps]]\n{each}\n" for each in steps))
        line = f"flow deploy {path} --env {environment}"
        return self(role or MEMBERS[environment], line, **options)

    def test_flow(self, environment, name, step, role=None):
        """As `flow test`, without waiting."""
        file = parse_flow(f'name = "{name}"\n[[steps]]\n{step}', "flow.toml", str(self.folder))
        ws = self.workspace(role or MEMBERS[environment])
        return try_file(ws, file, {"env": environment}, Origin(str(self.folder)))

    def workspace(self, role):
        return self._stack.enter_context(
            closing(open_workspace(self.url(role), self.folder / role))
        )

    def loop(self, role, host=None):
        """A role's loop, or an environment's. Its host has that name, unless one is given."""
        role, host = LOOPS.get(role, role), host or role
        if (role, host) not in self._loops:
            loop = self._loops[role, host] = Loop(self.workspace(role), host, "daemon")
            self._stack.callback(loop.let_keeper_go)
        return self._loops[role, host]

    def work_until(self, condition, *roles):
        def step_all():
            for role in roles or LOOPS:
                self.loop(role).look_again()
                self.loop(role).step()
            return condition()

        return eventually(step_all)

    def states(self, environment, name):
        """Oldest first."""
        sql = "SELECT state FROM runs WHERE environment = %s AND name = %s ORDER BY id"
        return [state for (state,) in self.sql(OWNER, sql, environment, name)]

    def work_to(self, environment, name, *states):
        self.work_until(lambda: self.states(environment, name) == list(states), environment)


def not_root():
    """Root runs no loop on a team's store."""
    return patch("scheduler_tui.engine.peers._refuse_root")


@contextmanager
def new_team(server, folder, like=None):
    """Copying the database of another team, which nobody has open, is quicker than founding one."""
    url = server.new_database(f"TEMPLATE {database_of(like.url(OWNER))}" if like else "")
    with ExitStack() as stack:
        stack.callback(server.drop_database, url)
        stack.callback((folder / "gate").touch)
        team = Team(server, url, folder, stack)
        if like is None:
            team.found()
        yield team
