"""What the "Alert me" row knows of the rules, read once as the form opens."""

from dataclasses import replace

from scheduler_tui.model.fields.masks import mask_url
from scheduler_tui.model.schedule import Schedule
from scheduler_tui.model.spec import DEFAULT_ENVIRONMENT, Spec
from scheduler_tui.timing.when import When
from scheduler_tui.workspace.alerts.alert_me import failure_alerts, known_places, own_alert
from scheduler_tui.workspace.workspace import Workspace
from screens.form.rows.search import SearchRow
from screens.form.values import Values
from screens.widgets.options import Option, matching

KEY = "alert"
_UNNAMED = Spec("", When("cron", "UTC"))


class AlertFacts:
    def __init__(self, ws: Workspace, schedule: Schedule | None) -> None:
        rule = schedule and own_alert(ws, schedule.id)
        # Where the schedule's own alert goes.
        self.place = rule.target if rule else ""
        self._shared = failure_alerts(ws, None)
        self._known = [Option(each.target, each.shown_target) for each in known_places(ws)]

    def row(self, values: Values) -> SearchRow:
        place, tags = values.get(KEY, ""), values.get("tags", "").lower().replace(",", " ").split()
        spec = replace(_UNNAMED, env=values["env"] or DEFAULT_ENVIRONMENT, tags=tuple(tags))
        shared = next((rule for rule in self._shared if rule.covers(spec)), None)
        idle = shared and f"rule {shared.id} does already, at {shared.shown_target}"
        return SearchRow(
            KEY,
            "Alert me",
            place,
            search=self._options,
            placeholder=idle or "if it fails: a mail address, or a URL",
            shown=mask_url(place) if "://" in place else "",
        )

    def _options(self, query: str) -> list[Option[str]]:
        if not (query := query.strip()):
            return [Option("", "None; or type a mail address or a URL"), *self._known]
        typed = Option(query, query, "a URL" if "://" in query else "by mail")
        return [typed, *(each for each in matching(self._known, query) if each.value != query)]
