"""What in the store a set of files answers for, and so may prune."""

from scheduler_tui.errors import BadInput
from scheduler_tui.model.alerts.rule import Rule
from scheduler_tui.model.fields.file_entries import FILE_SOURCE, split_source
from scheduler_tui.model.flow_records import Deployment
from scheduler_tui.model.schedule import Schedule, ScheduleFilter
from scheduler_tui.workspace.files.file_set import FileSet
from scheduler_tui.workspace.workspace import Workspace

Declared = Schedule | Rule | Deployment


class Scope:
    """It is made before anything is applied."""

    def __init__(self, ws: Workspace, files: FileSet) -> None:
        self._ws = ws
        self._files = files
        self._paths = {path for source in files.sources for path in (source.path, source.alias)}
        schedules = ws.store.schedules
        # By source and environment, the ids and names of the schedules that these files made.
        self._made: dict[tuple[str, str], dict[int, str]] = {
            (source, env): schedules.sort_values(
                ScheduleFilter(source=source, environment=env), "name"
            )
            for source, env in schedules.sources(FILE_SOURCE)
            if self.holds(source) and files.env in (None, env)
        }
        self._copies = self._find_copies()
        self.names_its_environments = all(file.env for file in files.schedule_files)

    def holds(self, source: str | None) -> bool:
        """Whether it is one of the files, or was in one of the folders, in any environment."""
        path, _ = split_source(source)
        return bool(path) and (path in self._paths or path.startswith(tuple(self._files.folders)))

    def covers(self, source: str | None, env: str | None) -> bool:
        """For what a source made in an environment. A rule may be in none."""
        if not self.holds(source):
            return False
        _, applied_to = split_source(source)
        places = {applied_to, env} - {None}
        if self._files.env:
            return places == {self._files.env}
        if not places:
            return not self._copies
        if places <= self._files.names.keys():
            return True
        # A file may have dropped the last schedule that it had in an environment.
        return not (applied_to or self.names_its_environments or env in self._copies)

    def environment_of(self, item: Declared) -> str | None:
        if isinstance(item, Rule) and item.schedule_id:
            heard = self._ws.store.schedules.get(item.schedule_id)
            return heard.environment if heard else None
        return item.environment

    def dropped_schedules(self) -> list[int]:
        """The ids of those that the files made, and no longer hold."""
        return sorted(
            id
            for (source, env), made in self._made.items()
            if self.covers(source, env)
            for id, name in made.items()
            if name not in self._files.names.get(env, ())
        )

    def dropped_flows(self) -> list[Deployment]:
        kept = {file.document["name"] for file, _ in self._files.flows}
        live = self._ws.store.deployments.live(environment=self._files.flow_env)
        return [e for e in live if e.flow not in kept and self.covers(e.source, e.environment)]

    def left_behind(self) -> dict[str, str]:
        """Names that the files have in one environment, and once had in this other one."""
        return {
            name: env
            for (source, env), made in self._made.items()
            if env in self._copies and not split_source(source)[1]
            for name in made.values()
        }

    def require_dropped(self, item: Declared) -> None:
        """A file that is there but unrecognised is more likely damaged than meant to be empty."""
        if label := self._files.passed_over.get(split_source(item.source)[0]):
            raise BadInput(
                f"{label} no longer has [[schedules]], [[rules]] or [[steps]];"
                " fix it, or delete it to prune what it made"
            )

    def _find_copies(self) -> set[str]:
        """Environments that the files do not name, whose schedules have namesakes in another.

        Those came from that environment's own file of the same name.
        """
        names = {env: set(declared) for env, declared in self._files.names.items()}
        if all(env in names for _, env in self._made):
            return set()
        for (source, env), made in self._made.items():
            if not split_source(source)[1]:
                names.setdefault(env, set()).update(made.values())
        return {
            env
            for env in names.keys() - self._files.names.keys()
            if any(names[env] & names[other] for other in names if other != env)
        }
