from scheduler_tui.model.team.people import Person, Team
from storage.database import Database
from storage.table import NamedTable
from storage.trip import Trip


def is_runner(database: Database, name: str) -> bool:
    """In a store of any format."""
    return bool(database.query("SELECT 1 FROM people WHERE name = ? AND role = 'runner'", (name,)))


class PeopleTable(NamedTable[Person]):
    def team_for(self, name: str) -> Team:
        found = self.select("WHERE name = ? OR id = (SELECT MIN(id) FROM people)", name)
        return {person.name: person for person in found}

    def can_log_in(self, name: str) -> bool:
        return self.database.knows_person(name)

    def admit(self) -> list[str]:
        return self.database.admit_people()

    def other_writer(self) -> str | None:
        trip = Trip()
        found = self.database.other_writers(trip)
        self.database.send(trip)
        return next(iter(found), None)
