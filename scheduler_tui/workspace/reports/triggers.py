"""What a schedule waits for, if not for a time, and what it sets off."""

from dataclasses import field

from scheduler_tui.frozen import frozen
from scheduler_tui.model.schedule import Schedule, awaited
from scheduler_tui.timing.text.phrases import counted, listed
from scheduler_tui.workspace.schedules.links import senders_of
from scheduler_tui.workspace.workspace import Workspace


@frozen
class Links:
    # Each schedule that it runs after, with the run that has succeeded since it last fired.
    after: dict[str, int | None]
    # Those of them that no longer exist, or are off.
    idle: dict[str, str]
    files_waiting: int
    # Why its files cannot be seen.
    troubles: list[str]
    sets_off: list[str]
    # In full, those of `after` that are in another environment.
    elsewhere: dict[str, str] = field(default_factory=dict)

    def shown(self, name: str) -> str:
        return self.elsewhere.get(name, name)


def links_of(ws: Workspace, schedule: Schedule) -> Links:
    store, when, heard = ws.store, schedule.spec.when, schedule.heard or {}
    found = senders_of(ws, schedule)
    followers = [] if schedule.deleted_at else store.triggers.followers(schedule.full_name)
    return Links(
        after={name: heard.get(name) for name in when.after_success},
        idle={
            name: "off" if found[name] else "deleted"
            for name in awaited(schedule)
            # A runner cannot tell a deleted schedule from one that is not its own.
            if (sender.off if (sender := found[name]) else not ws.is_runner)
        },
        files_waiting=store.arrivals.count_waiting(schedule) if when.on_file else 0,
        troubles=[words for words, _ in troubles_of(ws, schedule)] if when.on_file else [],
        sets_off=sorted(each.ref for each in followers),
        elsewhere={
            name: str(sender.full_name)
            for name, sender in found.items()
            if sender and sender.environment != schedule.environment
        },
    )


def troubles_of(ws: Workspace, schedule: Schedule) -> list[tuple[str, str]]:
    """What each host has said of its folder, and when."""
    return [
        (f"on {name} {words}", since)
        for name, (words, since) in ws.store.triggers.troubles(schedule.id).items()
        if not ((host := ws.store.hosts.named(name)) and host.retired_at)
    ]


def waiting_words(schedule: Schedule, links: Links) -> str:
    """Goes on from "it"."""
    when = schedule.spec.when
    if when.on_file:
        words = f"waits for a new file that matches {when.on_file}"
        if links.files_waiting:
            words = f"has {counted(links.files_waiting, 'file')} waiting for a run"
        return f"{words}, but {listed(links.troubles)}" if links.troubles else words
    if not when.after_success:
        return "starts only when a person, a rule or a hook asks for it"
    missing = [
        links.shown(name) + (f" ({links.idle[name]})" if name in links.idle else "")
        for name in awaited(schedule)
    ]
    done = [f"{links.shown(name)} (run {run})" for name, run in links.after.items() if run]
    parts = [f"waits for {listed(missing)} to succeed"] if missing else []
    parts += [f"has the success of {listed(done)}"] if done else []
    return ", and ".join(parts)
