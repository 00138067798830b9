"""Ctrl+P: any action or schedule, by name."""

from collections.abc import Callable, Iterator
from functools import partial

from scheduler_tui.model.schedule import Schedule, ScheduleFilter
from scheduler_tui.timing.zones import zone_names
from scheduler_tui.workspace.alerts.mutes import list_mutes
from scheduler_tui.workspace.reports.selections import select_schedules
from scheduler_tui.workspace.schedules.pauses import windows
from scheduler_tui.workspace.settings import save_setting
from screens.actions import maintenance_windows, mutes
from screens.actions.due_now import run_all_due
from screens.base import navigation
from screens.base.key_bar import offers
from screens.base.text import clock_words
from screens.home import PLACES, TITLES, Home
from screens.runtime.actions_taken import Action
from screens.runtime.base_app import BaseApp
from screens.widgets.chooser import Chooser
from screens.widgets.options import Option, likeliest_first, matching
from screens.widgets.row_list import RowList

Command = Option[Callable[[], object]]

_MOST_SCHEDULES = 50
_MACHINE_ZONE = "This machine's zone"
# Keys that only move about, or that `_places` offers from everywhere.
_NOT_OFFERED = ("palette", "back", "tab(", "step(", "go(")


def open_palette(app: BaseApp, home: Home) -> None:
    commands = [*_keys(app), *_places(app, home), *_other_commands(app)]

    def find(typed: str) -> list[Command]:
        return likeliest_first(matching(commands, typed) + _schedules(app, home, typed), typed)

    app.ask(Chooser("Find", "an action or a schedule", find), lambda command: command())


def _keys(app: BaseApp) -> Iterator[Command]:
    for offer in offers(app.screen):
        action = offer.binding.action
        if not action.startswith(_NOT_OFFERED) and (
            offer.binding.show or not isinstance(offer.node, RowList)
        ):
            run = partial(app.call_later, app.run_action, action, offer.node)
            yield Option(run, offer.words[:1].upper() + offer.words[1:], offer.keys[0])


def _places(app: BaseApp, home: Home) -> Iterator[Command]:
    for index, title in enumerate(TITLES):
        go = partial(_at_home, app, home, partial(home.action_tab, index))
        holds = ": reminders" if title == "Scheduled" else ""
        yield Option(go, f"Go to {title}{holds}", str(index + 1))
    for name, place in PLACES.items():
        yield Option(partial(app.open, name), f"Go to {name.capitalize()}", place.key)


def _other_commands(app: BaseApp) -> Iterator[Command]:
    yield Option(partial(_choose_zone, app), "Show times in another zone")
    yield Option(partial(app.open, "quiet"), "Find quiet times, for a maintenance window")
    if app.read_only:
        return
    yield Option(partial(run_all_due, app), "Run all that is due now")
    if not app.is_demo:
        yield Option(lambda: app.route("import")(app), "Import my crontab")
    yield Option(partial(maintenance_windows.plan_window, app), "Open a maintenance window")
    yield Option(partial(mutes.mute_everything, app), "Mute all alerts")
    for each in list_mutes(app.ws)[:_MOST_SCHEDULES]:
        yield Option(partial(mutes.end_mute, app, each), f"End the mute of {each.subject}")
    for window in windows(app.ws):
        words = maintenance_windows.window_words(app, window)
        yield Option(
            partial(maintenance_windows.end_window, app, window), f"End maintenance window {words}"
        )


def _schedules(app: BaseApp, home: Home, typed: str) -> list[Command]:
    found = select_schedules(app.ws, ScheduleFilter(search=typed)).first(_MOST_SCHEDULES)
    return [Option(partial(_go_to, app, home, each), each.ref, each.kind) for each in found]


def _go_to(app: BaseApp, home: Home, schedule: Schedule) -> None:
    if app.screen is home:
        app.call_later(home.go_to, schedule)
    else:
        navigation.open_schedule(app, schedule.id)


def _at_home(app: BaseApp, home: Home, then: Callable[[], object]) -> None:
    if any(getattr(screen, "unsaved", False) for screen in app.screen_stack):
        app.notify("Save or leave the open form first.", severity="warning")
        return
    while app.screen is not home:
        app.pop_screen()
    app.call_later(then)


def _choose_zone(app: BaseApp) -> None:
    zones = [Option(name, name.replace("_", " ")) for name in zone_names()]
    options = [Option(_MACHINE_ZONE, _MACHINE_ZONE), *zones]

    def chosen(name: str) -> None:
        zone = None if name == _MACHINE_ZONE else name
        app.ws.settings = save_setting(app.ws.settings_path, "display_zone", zone)
        app.actions_taken.append(Action(app.scope, app.now(), "choosing a zone"))
        app.zone = app.ws.settings.shown_zone
        app.reload()
        clock = clock_words(app.now(), app.zone)
        app.notify(f"Times are shown in {app.zone}, where it is {clock}. No schedule has moved.")

    app.ask(Chooser("Show times in", "a city, such as Rome", partial(matching, options)), chosen)
