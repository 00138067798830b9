"""Reads a rule's fields as people type them. Flags and files both come here."""

import re
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any, get_args

from scheduler_tui.errors import BadInput
from scheduler_tui.model.alerts.event import EventKind
from scheduler_tui.model.alerts.rule import (
    FAILURE_KINDS,
    LOOP_KINDS,
    MESSAGE_WAYS,
    RESULT_KINDS,
    Rule,
    Via,
)
from scheduler_tui.model.fields.kinds import read_tags
from scheduler_tui.model.fields.spec_input import Origin, build_spec
from scheduler_tui.model.fields.values import (
    ALL_FAILURES,
    read_label,
    read_list,
    read_number,
    read_outcomes,
    read_switch,
    read_text,
    read_words,
    suggestion,
)
from scheduler_tui.model.fields.when_input import is_blank
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.spec import Spec

RULE_FIELDS = ("on", "schedule", "after_failures", "if_output", *get_args(Via), "env")
# Records have these after all that they had before there were any.
LATER_RULE_FIELDS = ("of_env", "tag", "one_by_one")
EVENT_WORDS: tuple[str, ...] = (ALL_FAILURES, *get_args(EventKind))
# No leading dash, slash or bar: sendmail would take those for an option, a file or a program.
_ADDRESS = re.compile(r"\w[\w.+=%'-]*(@\w[\w.-]*)?", re.ASCII)


def read_rule(
    typed: Mapping[str, Any],
    origin: Origin,
    find: Callable[[str], Schedule] | None,
    now: datetime,
    owner: str,
    source: str | None = None,
) -> Rule:
    """`find` gives the schedule that a reference names. A rule that names none needs none."""
    for name in typed:
        if name not in (known := RULE_FIELDS + LATER_RULE_FIELDS):
            raise BadInput(f"is not part of a rule{suggestion(name, known)}", field=name)
    given = {name: value for name, value in typed.items() if not is_blank(value)}
    ways: list[Via] = [via for via in get_args(Via) if via in given]
    if len(ways) != 1:
        raise BadInput(f"give exactly one of {', '.join(get_args(Via))}", field="target")
    (via,) = ways
    target = _read_target(via, given[via])
    after = given.get("after_failures")
    if "schedule" in typed and isinstance(typed["schedule"], str) and "schedule" not in given:
        raise BadInput("is empty; name one, or leave it out for all", field="schedule")
    kinds = read_kinds(given.get("on", ()), "on")
    heard = find(given["schedule"]) if find and "schedule" in given else None
    environment = _read_environment(via, given)
    rule = Rule(
        kinds=kinds,
        schedule_id=heard.id if heard else None,
        # Then it has only said which schedule of that name is meant.
        environment=None if heard and heard.qualifier == environment else environment,
        tags=tuple(read_tags(given.get("tag", ()))),
        one_by_one=read_switch(given.get("one_by_one", False), "one_by_one"),
        after_failures=None if after is None else read_number(after, "after_failures", least=1),
        if_output=read_switch(given.get("if_output", False), "if_output"),
        via=via,
        target="" if via == "run" else target,
        runs_id=find(target).id if find and via == "run" else None,
        spec=_read_work(via, given, origin, now),
        owner=owner,
        created_at=now,
        source=source,
    )
    _check_can_match(rule)
    return rule


def read_kinds(value: object, field: str) -> tuple[EventKind, ...]:
    return read_outcomes(read_words(value, field), field, get_args(EventKind))


def _read_target(via: Via, value: object) -> str:
    if via != "mail":
        return read_text(value, via).strip()
    text = ",".join(read_text(item, via) for item in read_list(value))
    addresses = [address.strip() for address in text.split(",") if address.strip()]
    for address in addresses or [text]:
        if len(address) > 254 or not _ADDRESS.fullmatch(address):
            raise BadInput(
                f"{address[:60]!r} is not an address; write ops@example.com or a user's name,"
                " with commas between several",
                field=via,
            )
    return ",".join(addresses)


def _read_environment(via: Via, given: Mapping[str, Any]) -> str | None:
    """With a command or a flow, `env` is where that runs, so only `of_env` chooses the events."""
    names = ("of_env",) if via in ("command", "flow") else ("of_env", "env")
    found = {read_label(given[name], name) for name in names if name in given}
    if len(found) > 1:
        raise BadInput("means the same as env here; give only one of them", field="of_env")
    return next(iter(found), None)


def _read_work(via: Via, given: Mapping[str, Any], origin: Origin, now: datetime) -> Spec | None:
    if via not in ("command", "flow"):
        return None
    work = {name: given[name] for name in (via, "env") if name in given}
    return build_spec({"name": "rule", "now": True, "zone": "UTC", **work}, now, origin)


def _check_can_match(rule: Rule) -> None:
    kinds = set(rule.kinds)
    if not kinds:
        raise BadInput("is missing; name the events, as in failures,overdue", field="on")
    if rule.after_failures and kinds.isdisjoint((*FAILURE_KINDS, "back_to_normal")):
        raise BadInput("needs failed, timed_out or lost among the events", field="after_failures")
    if rule.if_output and kinds.isdisjoint(RESULT_KINDS):
        raise BadInput("needs an event that ends a run, such as succeeded", field="if_output")
    if rule.one_by_one and rule.via not in MESSAGE_WAYS:
        raise BadInput("goes only with a URL or mail; leave it out", field="one_by_one")
    narrowed = not rule.covers(None)
    if rule.schedule_id and narrowed:
        raise BadInput("cannot go with an environment or a tag to hear of", field="schedule")
    if (rule.schedule_id or narrowed) and (general := sorted(kinds.intersection(LOOP_KINDS))):
        raise BadInput(f"{general[0]} is about no schedule; give it a rule of its own", field="on")
