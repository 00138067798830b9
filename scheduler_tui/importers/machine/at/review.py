"""The jobs of at's queue as the one-time schedules that they would become."""

import re

from scheduler_tui.errors import BadInput, NotAllowed
from scheduler_tui.importers.machine.at.queue import AtJob, AtQueue
from scheduler_tui.importers.place import BadLine, unix_user
from scheduler_tui.importers.review import Names, Review, candidate_for
from scheduler_tui.model.data import is_variable_name
from scheduler_tui.model.fields.spec_input import Origin, build_spec
from scheduler_tui.model.spec import Spec
from scheduler_tui.timing.text.typed_times import check_booking
from scheduler_tui.workspace.access import is_team
from scheduler_tui.workspace.schedules.unfinished_handovers import unfinished_at
from scheduler_tui.workspace.workspace import Workspace

# Settings of their own here, or of use only to the login from which the job was queued.
_NOT_VARIABLES = re.compile(r"PATH|LANG|(OLD)?PWD|LS_COLORS|SHLVL|SCHEDULER_.*")


def review_at(ws: Workspace, queue: AtQueue, names: Names | None = None) -> Review:
    """Writes nothing."""
    review, names = Review(queue, queue.read(), ["at", *queue.machine.naming]), names or Names(ws)
    if queue.is_closed:
        review.refusal = NotAllowed(
            "only root can set at's jobs aside; import yours with --on, then `atrm` them",
            field="take_over",
        )
    move = unfinished_at(ws, queue.key)
    for job in queue.jobs(review.content):
        if job.is_aside and not (move and job.source in move.sources):
            review.taken_over += 1
            continue
        try:
            spec = _spec(ws, queue, job)
        except BadInput as error:
            review.bad.append(BadLine(0, f"job {job.number}: {error}"))
            continue
        is_batch = job.queue == "b" or job.queue.isupper()
        notes = ["It does not wait for the load to fall, as it did under batch."] * is_batch
        review.candidates.append(candidate_for(ws, names, job.source, spec, notes))
    review.differences = ["Output is kept with the run and not mailed, and jobs are not niced."]
    return review


def _spec(ws: Workspace, queue: AtQueue, job: AtJob) -> Spec:
    script, now, zone = job.script, ws.now(), queue.machine.zone
    if script is None:
        raise BadInput("its file is not as at writes one")
    if job.at <= now and not job.is_aside:
        raise BadInput("it is due already, so it is left to atd")
    if (user := queue.machine.user_of(script.uid) or ("root" if script.uid == 0 else None)) is None:
        raise BadInput(f"there is no user with the id {script.uid}")
    # One that a killed take-over set aside may have come due since.
    at = max(job.at, now)
    check_booking(at, now, ws.settings.max_ahead, zone=zone)
    # To at, a first line with #! is only a comment.
    is_plain = script.umask == 0o22 and not script.command.startswith("#!")
    typed = {
        "name": f"at-{job.number}",
        "command": script.command if is_plain else f"umask {script.umask:03o}\n{script.command}",
        "at": at.isoformat(),
        "zone": zone,
        "shell": script.shell,
        "user": user if user != unix_user() or is_team(ws) else None,
        "var": {
            name: value
            for name, value in script.variables.items()
            if is_variable_name(name) and not _NOT_VARIABLES.fullmatch(name)
        },
    }
    origin = Origin(script.cwd, script.variables.get("PATH"), script.variables.get("LANG"))
    return build_spec(typed, now, origin)
