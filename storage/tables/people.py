from typing import Any

from scheduler_tui.model.team.people import Person
from storage.table import NamedTable


class PeopleTable(NamedTable[Person]):
    def look_up(self, name: str) -> tuple[bool, Person | None]:
        memory = self.database.memory
        found: list[Person] | None = memory.recall(self.name, name)
        if found is None:
            found = self.select("WHERE name = ? OR id = (SELECT MIN(id) FROM people)", name)
            memory.keep(self.name, name, found)
        return bool(found), next((person for person in found if person.name == name), None)

    def can_log_in(self, name: str) -> bool:
        return self.database.knows_person(name)

    def admit(self) -> list[str]:
        return self.database.admit_people()

    def other_writer(self) -> str | None:
        return self.database.other_writer()

    def _added(self, value: Person) -> None:
        self.database.memory.forget()

    def _updated(self, before: Person, changes: dict[str, Any], after: Person) -> None:
        self.database.memory.forget()
