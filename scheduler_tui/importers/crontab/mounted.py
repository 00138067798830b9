"""A crontab that a daemon is started with, and which stays the source of its schedules."""

import os
import re
from dataclasses import replace
from pathlib import Path

from scheduler_tui.importers.crontab.dialects import find_dialect
from scheduler_tui.importers.crontab.places import place_of
from scheduler_tui.importers.crontab.review import review_crontab
from scheduler_tui.importers.review import Review, import_jobs
from scheduler_tui.model.schedule import ScheduleFilter
from scheduler_tui.model.spec import Spec
from scheduler_tui.workspace.reports.selections import select_schedules
from scheduler_tui.workspace.schedules.enable import delete_schedule
from scheduler_tui.workspace.workspace import Workspace


def follow_crontab(ws: Workspace, file: str) -> Review:
    """Adds its new lines, turned on, and deletes the schedules of lines that have gone."""
    place = place_of(file)
    tag = "crontab:" + re.sub(r"[^\w.-]", "-", Path(file).name.lower())[:50]
    with ws.transaction():
        review = review_crontab(ws, place)
        review.require_readable()
        wanted = {each.source for each in review.candidates}
        for schedule in list(select_schedules(ws, ScheduleFilter(tags=(tag,))).each()):
            if (schedule.source or "").startswith("crontab:") and schedule.source not in wanted:
                delete_schedule(ws, schedule.id)
        # Again, so that a line that has changed can have its old name.
        review = review_crontab(ws, place)
        new = [
            replace(each, spec=_as_mounted(each.spec, tag, find_dialect().path))
            for each in review.candidates
            if not (each.existing and tag in each.existing.spec.tags)
        ]
        import_jobs(ws, new, on=True)
    return review


def _as_mounted(spec: Spec, tag: str, crons_path: str) -> Spec:
    """An image's programs are on its own PATH, and seldom on cron's."""
    path = os.environ.get("PATH", crons_path) if spec.job.path == crons_path else spec.job.path
    return replace(spec, tags=(tag,), job=replace(spec.job, path=path))
