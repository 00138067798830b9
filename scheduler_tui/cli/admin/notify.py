"""`notify`: the rules that send events on."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import product
from typing import Annotated, Any

import typer

from scheduler_tui.cli.admin.notify_mutes import mute_notes
from scheduler_tui.cli.call import Call
from scheduler_tui.cli.command import command
from scheduler_tui.cli.flags import CHANGE, LISTING, REPORT, Flag
from scheduler_tui.cli.output import text
from scheduler_tui.cli.output.columns import difference_words
from scheduler_tui.cli.output.tables import Column
from scheduler_tui.engine.daemon.delivery import send_pending
from scheduler_tui.engine.daemon.rule_trial import trial_advice, try_rule
from scheduler_tui.errors import BadInput
from scheduler_tui.model.alerts.rule import MESSAGE_WAYS, Rule
from scheduler_tui.model.alerts.rule_input import EVENT_WORDS, RULE_FIELDS
from scheduler_tui.model.fields.spec_input import Origin
from scheduler_tui.model.run import Run
from scheduler_tui.timing.text.phrases import counted
from scheduler_tui.workspace.alerts.rule_edits import edit_rule
from scheduler_tui.workspace.alerts.rules import (
    ListedRule,
    add_rule,
    draft_rule,
    find_rule,
    list_rules,
    listed_rule,
    remove_rule,
    rule_advice,
    rule_fields,
)
from scheduler_tui.workspace.reports.selections import all_rules
from scheduler_tui.workspace.spool import host_name
from scheduler_tui.workspace.workspace import Workspace

_TARGET = "Where it goes (give one)"
_EVENTS = f"Events: {', '.join(EVENT_WORDS)}. `failures` stands for failed, timed_out and lost."
RULE_FLAGS = (
    Flag("on", "KIND,...", _EVENTS, "many"),
    Flag("schedule", "REF", "Only this schedule's events. Repeatable.", "many"),
    Flag("tag", "TAG", "Only schedules with this tag, or any of several.", "many"),
    Flag("env", "NAME", "The environment in which --command or --flow runs."),
    Flag("of_env", "NAME", "Only this environment's events."),
    Flag("after_failures", "N", "Send one message, when N runs in a row have failed."),
    Flag("if_output", None, "Only if the run printed something, as cron does.", "pair"),
    Flag("one_by_one", None, "Never sum up a storm of messages in one.", "pair"),
    Flag("url", "URL", "An Apprise URL or a webhook; - reads it from input.", "many", _TARGET),
    Flag("mail", "ADDRESS", "Local mail, through sendmail.", "many", _TARGET),
    Flag("command", "TEXT", "A command, which gets DATA_event_* variables.", section=_TARGET),
    Flag("flow", "NAME", "A flow, which gets the event as data.", section=_TARGET),
    Flag("run", "REF", "Another schedule, which gets the event as data.", section=_TARGET),
)
_RULES = typer.Argument(metavar="RULE", help="The ids of rules.")
_FIELDS = (
    *("id", *RULE_FIELDS, "owner", "source", "pending", "error"),
    *("summed_up", "given_up", "of_env", "tag", "one_by_one", "in_storms"),
)


@command("notify list", LISTING, examples=["scheduler notify list"], default=True)
def show_rules(call: Call) -> None:
    """List the rules, and how their messages are doing."""
    rules = list_rules(call.ws)
    columns: list[Column[ListedRule]] = [
        Column("Id", lambda each: each.rule.id),
        Column("On", _hears, least=20),
        Column("Schedule", lambda each: each.of, least=10),
        Column("Goes to", _target, least=20),
        Column("Unsent", lambda each: each.pending or None),
        Column("Dropped", lambda each: each.summed_up + each.given_up or None),
    ]
    empty = "There are no rules. `scheduler notify add -h` shows how to make one."
    call.listing(rules, _record, columns, empty=empty, header=_FIELDS)
    for each in rules:
        if each.stopped and call.for_people:
            text.warn(f"rule {each.rule.id} is stopped, because {each.stopped}")
        elif each.error and call.for_people:
            text.warn(f"the last message of rule {each.rule.id} failed: {each.error}")
        if each.loss and call.for_people:
            text.warn(f"rule {each.rule.id}: {each.loss}")
    for note in mute_notes(call) if call.for_people else ():
        text.warn(note)


@command(
    "notify add",
    RULE_FLAGS,
    CHANGE,
    everyday=["--on", "--schedule", "--url", "--mail", "--command", "--run"],
    examples=[
        "scheduler notify add --on failures,overdue --url ntfy://my-topic",
        "scheduler notify add --on failures --after-failures 3 --mail root",
        "scheduler notify add --on failures --tag db --mail dba@example.com",
        "scheduler notify add --on succeeded --schedule dump --run upload",
    ],
)
def add(call: Call) -> None:
    """Add a rule: on an event, post to a URL, send mail or start work.

    Several schedules or URLs get a rule each.
    """
    ws, added = call.ws, dict[int, tuple[ListedRule, bool]]()
    wanted = list(_one_for_each(call.given(RULE_FLAGS)))
    with ws.transaction():
        for typed in wanted:
            rule = add_rule(ws, draft := draft_rule(ws, typed, Origin.here()))
            added.setdefault(rule.id, (listed_rule(ws, rule), rule.created_at == draft.created_at))
    lines = [
        f"{'Added rule' if is_new else 'That is already rule'} {id}: {_gist(listed)}."
        for id, (listed, is_new) in added.items()
    ]
    lines.append(f"Try it with `scheduler notify test {' '.join(map(str, added))}`.")
    rules = [listed for listed, _ in added.values()]
    records = [_record(each) for each in rules]
    call.report(records if len(records) > 1 else records[0], "\n".join(lines))
    for warning in dict.fromkeys(words for each in rules for words in rule_advice(ws, each.rule)):
        text.warn(warning)


def _one_for_each(typed: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A rule has one schedule and one URL, and any number of addresses."""
    choices = {name: typed[name] for name in ("schedule", "url") if name in typed}
    if "url" in choices:
        choices["url"] = [_read_url() if url == "-" else url for url in choices["url"]]
    joined = {name: ",".join(typed[name]) for name in ("mail", "tag") if name in typed}
    for chosen in product(*choices.values()):
        yield typed | joined | dict(zip(choices, chosen, strict=True))


def _read_url() -> str:
    return sys.stdin.buffer.readline(1 << 16).decode("utf-8-sig", "replace")


@command(
    "notify edit",
    RULE_FLAGS,
    CHANGE,
    everyday=["--on", "--schedule", "--after-failures", "--url", "--mail"],
    examples=[
        "scheduler notify edit 2 --after-failures 3",
        "scheduler notify edit 2 --url ntfy://new-topic --tag ''",
    ],
)
def edit(call: Call, rule: Annotated[str, typer.Argument(help="A rule's id.")]) -> None:
    """Change a rule. What is not given stays, and an empty value clears it.

    Its messages that have not gone out go to its new target.
    """
    ws = call.ws
    changes, *others = _one_for_each(call.given(RULE_FLAGS))
    if others:
        raise BadInput("a rule has one schedule and one URL; add another rule for more")
    if not changes:
        raise BadInput("say what to change, as in --after-failures 3")
    before, after = edit_rule(ws, rule, changes, Origin.here())
    listed = listed_rule(ws, after)
    done = "Nothing to change in" if before == after else "Changed"
    differences = difference_words(call, rule_fields(ws, before), listed.fields)
    lines = [f"{done} rule {after.id}: {_gist(listed)}.", *differences]
    call.report(_record(listed), "\n  ".join(lines))
    for warning in rule_advice(ws, after):
        text.warn(warning)


@command("notify remove", CHANGE, examples=["scheduler notify remove 2"])
def remove(call: Call, rules: Annotated[list[str], _RULES]) -> None:
    """Remove rules, and their messages that have not gone out."""
    with call.ws.transaction():
        found = [listed_rule(call.ws, rule) for rule in _named(call.ws, rules)]
        for each in found:
            remove_rule(call.ws, each.rule.id)
    words = "\n".join(f"Removed rule {each.rule.id}, to {_target(each)}." for each in found)
    call.report([_record(each) for each in found], words)


@command("notify test", CHANGE, examples=["scheduler notify test", "scheduler notify test 2"])
def try_out(call: Call, rules: Annotated[list[str] | None, _RULES] = None) -> int:
    """Send a made-up event through rules. Exits with 1 if one fails.

    Without ids, it tries every rule that goes to a URL or to mail. A rule's command, flow or
    schedule really runs, so it is tried only when you give the rule's id. If a loop is running,
    it sends the message, as it does real ones.
    """
    ws = call.ws
    messaging = [rule for rule in all_rules(ws) if rule.via in MESSAGE_WAYS]
    chosen = _named(ws, rules) if rules else messaging
    if not chosen:
        raise BadInput("no rule goes to a URL or to mail; give the id of the one to try")
    results = [_tried(ws, rule) for rule in chosen]
    call.report(results, "\n".join(map(_result_words, results)))
    sent = [each["ok"] for rule, each in zip(chosen, results, strict=True) if rule in messaging]
    if sent and (advice := trial_advice(ws, failed=not all(sent))):
        text.warn(advice)
    return int(not all(result["ok"] for result in results))


@command("notify send", REPORT, examples=["scheduler notify send"])
def send(call: Call) -> None:
    """Send the messages that are due. Loops do this by themselves."""
    sent = send_pending(call.ws)
    for rule_id, error in sent.errors.items():
        text.warn(f"a message of rule {rule_id} failed: {error}")
    record = {"sent": sent.count, "failed": len(sent.errors)}
    call.report(record, f"Sent {counted(sent.count, 'message')}.")


def _named(ws: Workspace, refs: list[str]) -> list[Rule]:
    return list({rule.id: rule for rule in (find_rule(ws, ref) for ref in refs)}.values())


def _tried(ws: Workspace, rule: Rule) -> dict[str, Any]:
    from scheduler_tui.engine.daemon.wait import require_can_wait

    # A message is sent outside any transaction, which would hold others up.
    with nullcontext() if rule.via in MESSAGE_WAYS else ws.transaction():
        if isinstance(outcome := try_rule(ws, rule), Run):
            require_can_wait(ws, host_name(), outcome)
    if not isinstance(outcome, Run):
        return {"rule": rule.id, "ok": outcome is None, "error": outcome, "run": None}
    from scheduler_tui.engine.daemon.tick import wait_for_run

    run = wait_for_run(ws, host_name(), outcome.id, lambda run: run.state == "waiting", text.warn)
    return {"rule": rule.id, "ok": run.error is None, "error": run.error, "run": run.id}


def _result_words(result: dict[str, Any]) -> str:
    run = f" (run {result['run']})" if result["run"] else ""
    outcome = "works" if result["ok"] else f"failed: {result['error']}"
    return f"Rule {result['rule']}{run} {outcome}"


def _record(listed: ListedRule) -> dict[str, Any]:
    rule = listed.rule
    return {
        "id": rule.id,
        **{name: listed.fields.get(name) for name in RULE_FIELDS},
        "if_output": rule.if_output,
        "owner": rule.owner,
        "source": rule.source,
        "pending": listed.pending,
        "summed_up": listed.summed_up,
        "given_up": listed.given_up,
        "error": listed.stopped or listed.error,
        "of_env": rule.environment,
        "tag": list(rule.tags),
        "one_by_one": rule.one_by_one,
        "in_storms": listed.in_storms,
    }


def _gist(listed: ListedRule) -> str:
    of = listed.of if listed.rule.schedule_id else listed.of.replace("all", "all schedules", 1)
    return f"on {_hears(listed)}, of {of}, to {_target(listed)}"


def _hears(listed: ListedRule) -> str:
    rule = listed.rule
    streak = f" after {rule.after_failures} in a row" if rule.after_failures else ""
    return ",".join(rule.kinds) + streak + (" with output" if rule.if_output else "")


def _target(listed: ListedRule) -> str:
    via = listed.rule.via
    label = {"url": "", "run": "schedule "}.get(via, f"{via} ")
    return f"{label}{listed.fields[via]}"
