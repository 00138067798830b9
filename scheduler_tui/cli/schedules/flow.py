"""`flow`: deploying flows, and looking at them."""

import json
from dataclasses import replace
from typing import Annotated

import typer

from scheduler_tui.cli.arguments import RunId
from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import CHANGE, CONFIRM, LISTING, REPORT
from scheduler_tui.cli.output import text
from scheduler_tui.cli.output.flow_words import print_flow, print_steps, report_deploys
from scheduler_tui.cli.output.tables import Column
from scheduler_tui.cli.runs.run import ask_for, report_run
from scheduler_tui.cli.schedules.flags import JOB, OPTIONS, WHAT, WHEN
from scheduler_tui.errors import BadInput
from scheduler_tui.formats import flow_values as values
from scheduler_tui.formats.files.flow_file import read_flow_file, with_commit
from scheduler_tui.model.fields.spec_input import Origin
from scheduler_tui.model.fields.values import read_label, read_version
from scheduler_tui.model.flow_records import FlowVersion
from scheduler_tui.model.spec import DEFAULT_ENVIRONMENT
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.access import find_environment
from scheduler_tui.workspace.flows import catalog, deploys
from scheduler_tui.workspace.flows.trial import try_file
from scheduler_tui.workspace.flows.versions import find_deployments, find_version
from scheduler_tui.workspace.lookup import find_run, run_or_latest
from scheduler_tui.workspace.reports.selections import live_deployments

Name = Annotated[str, typer.Argument(metavar="NAME", help="A flow's name.")]
Files = Annotated[list[str], typer.Argument(metavar="FILE...", help="A flow's TOML file.")]
Env = Annotated[str, typer.Option(metavar="NAME", help="The environment.")]
OnlyEnv = Annotated[str | None, typer.Option(metavar="NAME", help="Only this environment.")]

_FOR_A_TEST = ("start_step", "zone", "env", "data", "set", "channel", "timeout")
_SURROUNDINGS = tuple(flag.name for flag in JOB if flag.name not in ("lang", "user", "host"))
_TEST = [flag for flag in (*WHAT, *WHEN, *OPTIONS) if flag.name in _FOR_A_TEST + _SURROUNDINGS]


@command("flow deploy", CHANGE, examples=["scheduler flow deploy booking.toml --env staging"])
def deploy(
    call: Call,
    paths: Files,
    env: Env = DEFAULT_ENVIRONMENT,
    message: Annotated[
        str | None, typer.Option(metavar="TEXT", help="About this version (default: its commit's).")
    ] = None,
    dry_run: Annotated[
        bool,
        typer.Option(
            "--dry-run", help="As `flow check`, but also name the schedules that would be held."
        ),
    ] = False,
) -> None:
    """Check a flow's file, and make it the version that runs in an environment.

    If anything is wrong, nothing changes. Give flows that remind each other together.
    """
    files = [with_commit(read_flow_file(path), path) for path in paths]
    files = [replace(file, message=message or file.message) for file in files]
    with call.trying("flow check") if dry_run else call.ws.transaction():
        done = deploys.deploy_flows(call.ws, files, read_label(env, "env"))
    report_deploys(call, done, only_checked=dry_run, dry_run=dry_run)


@command("flow check", REPORT, examples=["scheduler flow check booking.toml"])
def check(call: Call, paths: Files, env: Env = DEFAULT_ENVIRONMENT) -> None:
    """Check a flow's file for mistakes, and change nothing.

    A viewer may run it. `flow deploy --dry-run` needs the right to deploy, and also names the
    schedules that would be held.
    """
    files, env = [read_flow_file(path) for path in paths], read_label(env, "env")
    report_deploys(call, deploys.check_flows(call.ws, files, env), only_checked=True)


@command(
    "flow test",
    _TEST,
    CHANGE,
    everyday=["--set", "--data", "--env", "--start-step", "--timeout", "--var", "--env-file"],
    examples=["scheduler flow test booking.toml --set appointmentId=7"],
)
def test(
    call: Call, path: Annotated[str, typer.Argument(metavar="FILE", help="A flow's TOML file.")]
) -> int:
    """Run a flow's file now, without deploying it. It needs no loop.

    Commands and HTTP calls really happen. Waits are skipped, reminders are shown instead of
    booked, and the variable is_test is true.
    """
    file, typed = read_flow_file(path), call.given(_TEST)
    run = ask_for(call.ws, lambda: try_file(call.ws, file, typed, Origin.here()), wait=True)
    code = report_run(call, run, wait=True)
    if call.for_people:
        print_steps(call, find_run(call.ws, run.id))
    return code


@command("flow list", LISTING, examples=["scheduler flow list --env staging"], default=True)
def list_flows(
    call: Call,
    env: OnlyEnv = None,
    operation: Annotated[
        str | None, typer.Option(metavar="LABEL", help="Only flows with this operation.")
    ] = None,
) -> None:
    """List the deployed flows."""
    columns: list[Column[catalog.ListedFlow]] = [
        Column("Name", lambda each: each.name),
        Column(
            "Deployed",
            lambda each: ", ".join(f"{d.environment} v{d.version}" for d in each.deployments),
            least=24,
        ),
        Column("Operation", lambda each: each.latest.operation, optional=True),
        Column("Description", lambda each: each.latest.description, least=16, optional=True),
    ]
    found = catalog.list_flows(call.ws, _environment(call, env), operation)
    empty = "No flows yet; `scheduler flow deploy FILE` adds one."
    empty = "No flow matches." if env or operation else empty
    call.listing(found, values.flow_record, columns, empty=empty, header=values.FLOW_FIELDS)


@command("flow show", REPORT, examples=["scheduler flow show booking --version 2 --source"])
def show(
    call: Call,
    name: Name,
    env: Annotated[
        str | None, typer.Option(metavar="NAME", help="The version in this environment.")
    ] = None,
    version: Annotated[str | None, typer.Option(metavar="N", help="This version.")] = None,
    source: Annotated[bool, typer.Option("--source", help="Print its file instead.")] = False,
) -> None:
    """Show a flow's inputs and steps; by default, of its newest deployed version."""
    ws, name = call.ws, read_label(name, "flow")
    if version is None:
        live = find_deployments(ws, name, _environment(call, env))
        number = max(each.version for each in live)
    else:
        catalog.versions_of(ws, name)
        number = read_version(version, "version")
    found = find_version(ws, name, number)
    listed = catalog.ListedFlow(name, found, live_deployments(ws, name))
    if source:
        record = values.full_flow_record(listed) | {"source": found.source}
        call.report(record, lambda: text.print_file(found.source))
    else:
        call.report(values.full_flow_record(listed), lambda: print_flow(call, listed))


@command("flow versions", LISTING, examples=["scheduler flow versions booking"])
def versions(call: Call, name: Name, env: OnlyEnv = None) -> None:
    """List a flow's versions, newest first."""
    name = read_label(name, "flow")
    found = catalog.versions_of(call.ws, name, _environment(call, env))
    live = live_deployments(call.ws, name)
    columns: list[Column[FlowVersion]] = [
        Column("Version", lambda each: each.number),
        Column(
            "Live in", lambda each: ", ".join(values.version_record(each, live)["environments"])
        ),
        Column("Date", lambda each: call.time(each.at)),
        Column("Author", lambda each: each.author, least=10),
        Column("Message", lambda each: each.message, least=16),
    ]
    call.listing(
        found,
        lambda each: values.version_record(each, live),
        columns,
        empty=f"{name} has never been deployed there.",
        header=values.VERSION_FIELDS,
    )


@command("flow steps", REPORT, examples=["scheduler flow steps 812"])
def steps(call: Call, run_id: RunId) -> None:
    """Show how far a flow's run has come, step by step."""
    run = run_or_latest(call.ws, run_id)
    if not run.spec.flow:
        raise BadInput(f"run {run.id} is of a command, and has no steps", field="run")
    call.report(values.progress_record(call.ws, run), lambda: print_steps(call, run))


@command("flow rollback", CHANGE, examples=["scheduler flow rollback booking --env staging"])
def rollback(
    call: Call,
    name: Name,
    env: Env = DEFAULT_ENVIRONMENT,
    to: Annotated[
        str | None, typer.Option(metavar="N", help="This version (default: the one before).")
    ] = None,
) -> None:
    """Deploy an earlier version again, with its own schedules."""
    number = None if to is None else read_version(to, "to")
    done = deploys.roll_back(call.ws, read_label(name, "flow"), read_label(env, "env"), number)
    report_deploys(call, [done])


@command("flow remove", CHANGE, CONFIRM, examples=["scheduler flow remove booking --env staging"])
def remove(call: Call, name: Name, env: OnlyEnv = None) -> None:
    """Take a flow out of every environment, or one, and delete its own schedules.

    Runs that have begun go on, and its versions are kept.
    """
    ws, name, env = call.ws, read_label(name, "flow"), _environment(call, env)
    places = ", ".join(each.environment for each in find_deployments(ws, name, env))
    users = [each.name for each in deploys.dependents(ws, name, env)]
    if users:
        some = ", ".join(users[:5]) + (", …" if len(users) > 5 else "")
        text.warn(f"without it, {counted(len(users), 'schedule')} cannot start: {some}")
    call.confirm(f"Remove {name} from {places}?")
    removed = [each.environment for each in deploys.remove_flow(ws, name, env)]
    record = {"flow": name, "environments": removed, "dependents": users}
    call.report(record, f"Removed {name} from {places}.")


@command(
    "flow schema",
    REPORT,
    hidden=["--json", "--store"],
    examples=["scheduler flow schema > flow.schema.json"],
)
def schema(call: Call) -> None:
    """Print the JSON Schema of flow files, for an editor to check them."""
    from scheduler_tui.formats.files.schemas import flow_schema

    print(json.dumps(flow_schema(), indent=2))


def _environment(call: Call, name: str | None) -> str | None:
    return None if name is None else find_environment(call.ws, read_label(name, "env")).name
