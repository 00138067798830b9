from scheduler_tui.model.team import Person
from storage.table import NamedTable


class PeopleTable(NamedTable[Person]):
    def look_up(self, name: str) -> tuple[bool, Person | None]:
        found = self.select("WHERE name = ? OR id = (SELECT MIN(id) FROM people)", name)
        return bool(found), next((person for person in found if person.name == name), None)

    def can_log_in(self, name: str) -> bool:
        return self.database.knows_person(name)

    def admit(self) -> list[str]:
        return self.database.admit_people()

    def other_writer(self) -> str | None:
        return self.database.other_writer()
