"""One message that stands for many. It is shaped as an event, for receivers that know no other."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from scheduler_tui.model.data import Data

# Why a message did not go out by itself.
OVERFLOWED = "a summary stands for it"
IN_A_STORM = "a storm's summary stands for it"

_GOOD_NEWS = ("started", "succeeded", "back_to_normal")
_NAMES = 20
# Keeps a webhook's request under the 100 KB that many servers take.
_GROUPS = 250
_CAUSES = 5


def ref_in(event: Data) -> str | None:
    """Of an event or a group. Those that version 0.1 left in the outbox have only a name."""
    ref: str | None = event.get("ref") or event["schedule"]
    return ref


def groups_of(event: Data) -> list[Data]:
    """What a message tells of, by schedule and kind, each with its count and its latest run."""
    if summary := event.get("summary"):
        return list(summary.get("groups", ()))
    group = {name: event[name] for name in ("schedule", "kind", "run")}
    return [group | {"ref": ref_in(event), "count": 1}]


def count_of(event: Data) -> int:
    return int(event["summary"]["count"]) if "summary" in event else 1


def tally_words(kinds: dict[str, int]) -> str:
    return ", ".join(f"{number:,} {kind.replace('_', ' ')}" for kind, number in kinds.items())


def summary_of(events: list[Data], why: str) -> Data:
    """`events` are oldest first, and may be summaries. `why` follows their number."""
    parts = [event.get("summary") or _part(event) for event in events]
    kinds = sum((Counter(part["kinds"]) for part in parts), Counter[str]())
    names = list(dict.fromkeys(name for part in parts for name in part["schedules"]))
    groups, last = _merged(group for event in events for group in groups_of(event)), events[-1]
    summary = {
        "count": kinds.total(),
        "kinds": dict(kinds),
        "schedules": names[:_NAMES],
        "groups": groups[:_GROUPS],
    }
    message = f"{kinds.total():,} events {why}: {tally_words(kinds)}."
    if names == [ref_in(last)]:
        return last | {"message": f"{message} The latest: {last['message']}", "summary": summary}
    if names:
        message += f" Among their schedules: {', '.join(names[:_NAMES])}."
    no_run = dict.fromkeys(("schedule", "ref", "run", "environment", "planned_at", "exit_code"))
    return {
        **no_run,
        **{name: last[name] for name in ("at", "rule", "host")},
        # A receiver that looks only at this must not take trouble for good news.
        "kind": max(kinds, key=lambda kind: (kind not in _GOOD_NEWS, kinds[kind])),
        "message": f"{message} See `scheduler events`.",
        "streak": 0,
        "output": _commonest_causes(events),
        "summary": summary,
    }


def _part(event: Data) -> Data:
    return {"kinds": {event["kind"]: 1}, "schedules": list(filter(None, [ref_in(event)]))}


def _merged(groups: Iterable[Data]) -> list[Data]:
    merged: dict[tuple[str | None, str], Data] = {}
    for group in groups:
        earlier = merged.get(key := (ref_in(group), group["kind"]), {"count": 0})
        merged[key] = group | {"count": earlier["count"] + group["count"]}
    return list(merged.values())


def _commonest_causes(events: list[Data]) -> str:
    """A storm mostly has one cause. Its lines are grouped as the inbox groups them."""
    # Not at the top: most commands list rules, and only a sender sums them up.
    from scheduler_tui.model.failures.symptom import cause_in
    from scheduler_tui.model.failures.telling_line import telling_line

    alike = defaultdict[str, list[str]](list)
    for each in events:
        is_trouble = "summary" not in each and each["kind"] not in _GOOD_NEWS
        if is_trouble and (line := telling_line(each["output"])):
            alike[cause_in(line.text, each["schedule"] or "")].append(line.text[:200])
    commonest = sorted(alike.values(), key=len, reverse=True)[:_CAUSES]
    return "".join(f"{len(lines):,} × {lines[-1]}\n" for lines in commonest)
